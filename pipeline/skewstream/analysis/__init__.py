"""Summaries of stored results."""
