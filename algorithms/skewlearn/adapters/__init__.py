"""Classifiers from other libraries, and table learners on graphs."""
