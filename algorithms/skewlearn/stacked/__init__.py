"""This project's own learners: a few online experts, weighed by one balanced logistic model."""
