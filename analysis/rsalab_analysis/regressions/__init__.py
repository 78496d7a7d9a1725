"""Runs over time: trends, change points and the comparison of two runs."""
