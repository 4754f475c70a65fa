"""From configs to runs, to a task graph, to a cluster."""
