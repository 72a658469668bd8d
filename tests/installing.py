"""Installs a plug-in as pip would: a module and a dist-info folder, on the path."""

import os
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from textwrap import dedent
from unittest.mock import patch


def write_package(folder, group, source, points, package="extras"):
    """Returns the environment in which another program finds the package."""
    Path(folder, f"{package}.py").write_text(dedent(source), encoding="utf-8")
    (info := Path(folder, f"{package}-1.0.dist-info")).mkdir()
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: 1.0\n")
    lines = (f"{name} = {package}:{value}\n" for name, value in points.items())
    (info / "entry_points.txt").write_text(f"[{group}]\n{''.join(lines)}")
    paths = filter(None, [str(folder), os.environ.get("PYTHONPATH")])
    return {"PYTHONPATH": os.pathsep.join(paths)}


@contextmanager
def installed(table, source, *, package="extras", **points):
    """Adds `source` as the module `package`. `points` maps entry points' names to names in it."""
    with tempfile.TemporaryDirectory() as folder:
        env = write_package(folder, table.group, source, points, package)
        with patch("sys.path", [folder, *sys.path]), patch.dict(os.environ, env):
            table.reload()
            try:
                yield
            finally:
                sys.modules.pop(package, None)
                table.reload()
