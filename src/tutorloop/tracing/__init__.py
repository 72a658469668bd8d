"""Who knows what: models of students' knowledge, and exam forecasts.

Its modules are imported by name, so that showing mastery does not load what fits a model.
"""
