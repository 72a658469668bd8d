"""The table of importers, and how one is chosen."""

import json
import zipfile

import pytest
from helpers import run
from in_process import run_here
from installing import installed
from samples.plugins import IMPORTER_PLUGIN

from tutorloop.authoring.importing import import_source
from tutorloop.errors import InputError
from tutorloop.importers.formats import IMPORTERS
from tutorloop.plugins import PluginError

CARDS = "What is 6 × 7? = 42\nno answer here\n"
BOOKS = """
    from tutorloop.importers.result import Imported
    from tutorloop.importers.sources import BankImporter, SourceImporter

    BOOK = SourceImporter(
        title="a book",
        recognises=lambda source: "book/contents.json" in source.names,
        read=lambda source: Imported({"a.md": source.files(bool)["book/text"]}),
    )
    DIALECT = SourceImporter(
        title="a dialect",
        suffixes=(".csv",),
        recognises=lambda source: source.path.read_text().startswith("dialect"),
        read=lambda source: Imported(questions=99),
    )
    FAILS = BankImporter(title="faults", suffixes=(".bad",), read=lambda file: file.missing)
    FAILS_LATE = SourceImporter(title="faults", suffixes=(".bad",), read=lambda _: map(int, "x"))
"""


def zipped(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return path


def test_the_command_uses_an_installed_importer_and_lists_it(tmp_path):
    (cards := tmp_path / "Sums.CARDS").write_text(CARDS, encoding="utf-8")
    with installed(IMPORTERS, IMPORTER_PLUGIN, cards="CARDS"):
        found = json.loads(run("import", cards, "-o", tmp_path / "out", "--json").stdout)
        assert "or flash cards." in " ".join(run_here("import", "--help").stdout.split())
        with pytest.raises(InputError, match=r"Give Moodle XML, GIFT, .* or flash cards"):
            import_source(zipped(tmp_path / "a.zip", {"notes.doc": ""}))
    assert (found["questions"], found["skipped"][0]["source"]) == (1, "Sums.CARDS, line 2")
    assert "- right `42`" in (tmp_path / "out" / "sums.md").read_text("utf-8")


def test_an_archive_may_mix_installed_and_built_in_banks(tmp_path):
    source = zipped(tmp_path / "a.zip", {"a.cards": CARDS, "b.gift": "One?{#1}", "c.xml": "<a"})
    assert import_source(source).questions == 1
    with installed(IMPORTERS, IMPORTER_PLUGIN, cards="CARDS"):
        found = import_source(source)
    assert (found.questions, [r.source for r in found.skipped]) == (2, ["a.cards, line 2", "c.xml"])


def test_an_installed_importer_may_take_a_whole_archive_or_a_dialect(tmp_path):
    book = zipped(tmp_path / "a.zip", {"book/contents.json": "", "book/text": "Hello"})
    (tmp_path / "own.csv").write_text("dialect")
    (tmp_path / "usual.csv").write_text("question,answer\nOne?,1")
    with installed(IMPORTERS, BOOKS, book="BOOK", dialect="DIALECT"):
        assert import_source(book).files == {"a.md": b"Hello"}
        assert [import_source(tmp_path / f"{n}.csv").questions for n in ("own", "usual")] == [99, 1]


@pytest.mark.parametrize(
    ("source", "points"),
    [
        (BOOKS, {"mine": "FAILS"}),
        (BOOKS, {"mine": "FAILS_LATE"}),
        (BOOKS, {"gift": "BOOK"}),
        (BOOKS.replace(".csv", ".zip"), {"mine": "DIALECT"}),
        ("import nowhere_at_all", {"mine": "BOOK"}),
    ],
    ids=["fails", "fails part way", "clashes", "claims every zip", "does not load"],
)
def test_a_faulty_importer_is_named(tmp_path, source, points):
    (tmp_path / "a.bad").write_text("")
    with installed(IMPORTERS, source, **points), pytest.raises(PluginError, match=repr(*points)):
        import_source(tmp_path / "a.bad")


def test_a_quiz_that_a_canvas_course_holds_twice_is_read_once(tmp_path):
    text = "<item><presentation><material><mattext>Hi</mattext></material></presentation></item>"
    quiz = f'<questestinterop><assessment ident="q">{text}</assessment></questestinterop>'
    files = {"a/assessment_qti.xml": quiz, "z/q.xml.qti": quiz, "b.gift": "One?{#1}"}
    skipped = import_source(zipped(tmp_path / "a.zip", files)).skipped
    assert [remark.source for remark in skipped] == ["q.xml.qti, question 1 ()"]
