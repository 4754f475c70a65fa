"""One compiled forest of Hoeffding trees, and the single-tree learners built on it."""
