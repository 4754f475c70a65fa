"""Graph batches, subgraph mining and matching, and boosting over subgraphs."""
