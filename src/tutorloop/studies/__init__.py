"""Experiments: assigning conditions, their statistics, and their report."""
