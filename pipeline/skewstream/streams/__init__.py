"""Readers, generators, and the operations and noise that apply to any stream."""
