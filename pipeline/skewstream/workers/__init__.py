"""Clusters, and the processes in which their workers compute. None of it knows what a run is."""
