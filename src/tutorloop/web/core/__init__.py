"""What every feature builds on: SQL, jobs, forms, middleware and the pages' frame."""
