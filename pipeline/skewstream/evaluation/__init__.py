"""The test-then-train loop and its metrics."""
