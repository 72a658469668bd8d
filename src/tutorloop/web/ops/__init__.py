"""Running a server: its processes, storage, backups and checks."""
