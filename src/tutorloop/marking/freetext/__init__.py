"""Marks answers given in a student's own words, and learns from labels."""
