"""Experiments on classes: consent, conditions and reports."""
