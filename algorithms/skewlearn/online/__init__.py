"""Learners that update on every example: bagging ensembles, and two controls."""
