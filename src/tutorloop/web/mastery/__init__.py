"""Who knows what: mastery, the concept map and exam forecasts."""
