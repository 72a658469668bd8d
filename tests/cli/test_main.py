"""What every command shares, run as a user would."""

import subprocess
import sys

import pytest
from helpers import run


def test_help_imports_nothing_heavy():
    code = (
        "import sys, tutorloop.cli; print(*{'django', 'numpy', 'polars', 'rich'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["chat", "sequenses"], "Did you mean “sequences”?"),
        (["chat", "sequences", "--lesson", "term"], "Did you mean “terms”?"),
        (["import", "nowhere.zip", "-o", "nowhere"], "There is no file or folder nowhere.zip"),
        (["mark", "maths", "nowhere.csv", "-o", "out.csv"], "nowhere.csv: No such file"),
        (["mark", "maths", "a.csv", "-o", "out.pdf"], "Use .csv, .tsv, .xlsx or .parquet"),
        (["mark", "maths", "a.csv", "-o", "a.csv"], "would overwrite"),
    ],
)
def test_bad_input_gets_a_message_and_no_traceback(arguments, message):
    done = run(*arguments)
    assert (done.returncode, done.stdout) == (1, "")
    assert message in done.stderr
    assert "Traceback" not in done.stderr
