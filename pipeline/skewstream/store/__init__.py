"""The Parquet results."""
