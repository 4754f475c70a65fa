"""Synthetic streams."""
