"""Reading users' tables."""

import gzip

import polars as pl
import pytest
from xlsxwriter import Workbook

from tutorloop.errors import InputError
from tutorloop.files.tables import read_table

NEEDS = [["expected"], ["reply", "student input"]]


@pytest.mark.parametrize(
    "text",
    [
        'expected,reply\n1.5,"1,5"\n2,x\n',
        '\ufeffExpected, Student_Input\r\n1.5, "1,5"\r\n\r\n,\r\n2, x',
        "sep=;\nexpected;reply\n1.5;1,5\n2;x\n",
        "Year 9, term 1\n\nexpected\treply\t\n1.5\t1,5\t\n2\tx\t\n",
    ],
)
def test_tables_read_the_same_however_they_were_saved(tmp_path, text):
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(text.encode()))
    table = read_table(tmp_path / "t.csv.gz", NEEDS)
    assert [table.column(names) for names in NEEDS] == [["1.5", "2"], ["1,5", "x"]]


def test_numbers_in_a_sheet_are_read_as_typed(tmp_path):
    pl.DataFrame({"expected": [6, 7], "reply": [6.0, 0.5]}).write_excel(tmp_path / "t.xlsx")
    assert read_table(tmp_path / "t.xlsx", NEEDS).column(["reply"]) == ["6", "0.5"]


def test_a_stray_cell_in_a_far_corner_is_named(tmp_path):
    with Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["expected", "reply"])
        sheet.write("AZ1000000", "x")
    with pytest.raises(InputError, match="reaches cell AZ1000000"):
        read_table(tmp_path / "t.xlsx", NEEDS)


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("t.csv", b"expected,reply\n1.5,1,5\n", "row 2: there are more cells than columns"),
        (
            "t.csv",
            b"expected,given\n1,1\n",
            "no column called “reply”. Its columns are: expected, given",
        ),
        ("t.csv", b"expected,reply\n1,\xbd\n", "line 2: not UTF-8"),
        ("t.csv", b'expected,reply\n1,"1\n2,2\n', "a quote is never closed"),
        ("t.csv", b"", "is empty"),
        ("t.xlsx", b"expected,reply", "not a readable .xlsx file"),
    ],
)
def test_unclear_tables_are_refused(tmp_path, name, data, message):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError, match=message):
        read_table(tmp_path / name, NEEDS)
