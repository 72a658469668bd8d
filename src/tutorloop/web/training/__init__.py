"""The jobs that fit models. Only the job processes import this package."""
