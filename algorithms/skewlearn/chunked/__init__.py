"""Ensembles that train a member on each chunk, and feature selection for them."""
