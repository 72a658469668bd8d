"""Runs the `tutorloop` command inside the test's process, which saves a second or so a run.

`helpers.run` starts a real process, for what depends on being one.
"""

import io
from contextlib import redirect_stderr, redirect_stdout
from subprocess import CompletedProcess
from unittest.mock import patch

import pytest

from tutorloop.cli import main


def run_here(*arguments):
    argv, out, err = ["tutorloop", *map(str, arguments)], io.StringIO(), io.StringIO()
    with (
        patch("sys.argv", argv),
        patch.dict("os.environ"),
        redirect_stdout(out),
        redirect_stderr(err),
        pytest.raises(SystemExit) as stop,
    ):
        main()
    code = stop.value.code
    if isinstance(code, str):  # as Python does with a message
        code, _ = 1, err.write(f"{code}\n")
    return CompletedProcess(argv, code or 0, out.getvalue(), err.getvalue())
