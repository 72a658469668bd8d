"""The server: the only code that knows a database or a request."""
