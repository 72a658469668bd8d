"""The stored courses: their versions, uploads and downloads."""
