"""A PostgreSQL server of our own, on a loopback port."""

import os
import shutil
import subprocess
import tempfile
import zlib
from pathlib import Path

import psycopg


class Postgres:
    def __init__(self, port):
        found = shutil.which("pg_ctl") or max(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"))
        self.program, self.port, self.folder = found, port, tempfile.mkdtemp()
        self.user = "postgres" if os.geteuid() == 0 else None  # it won't run as root
        if self.user:
            shutil.chown(self.folder, self.user)
        self.control("initdb", "-o", "-U tutor -A trust -E UTF8 --no-sync")
        self.start()

    def control(self, *arguments):
        command = [self.program, "-D", self.folder, "-s", *arguments]
        subprocess.run(command, user=self.user, cwd="/", check=True, stdout=subprocess.DEVNULL)

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k {self.folder}"
        self.control("start", "-l", f"{self.folder}/log", "-o", options)

    def crash(self):
        self.control("stop", "-m", "immediate")

    def remove(self):
        self.crash()
        shutil.rmtree(self.folder)

    def url_for(self, data):
        """Of the database that goes with a data folder."""
        name, base = f"t{zlib.crc32(bytes(data))}", f"postgresql://tutor@127.0.0.1:{self.port}"
        with psycopg.connect(f"{base}/postgres", autocommit=True) as admin:
            if not admin.execute("SELECT 1 FROM pg_database WHERE datname = %s", [name]).fetchone():
                admin.execute(f"CREATE DATABASE {name}")
        return f"{base}/{name}"
