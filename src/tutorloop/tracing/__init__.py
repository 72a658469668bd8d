"""Models what students know, and forecasts their exam scores.

Its modules are imported by name, so that showing mastery does not load what fits a model.
"""
