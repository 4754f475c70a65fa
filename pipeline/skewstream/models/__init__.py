"""Saved models, and scoring files with them."""
