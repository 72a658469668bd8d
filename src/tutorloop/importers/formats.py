"""The table of importers, and how one is chosen for a source."""

from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from typing import TypeVar

from tutorloop.files import Progress
from tutorloop.importers.banks.sheet import read_sheet
from tutorloop.importers.gsm8k import import_gsm8k
from tutorloop.importers.items import Item
from tutorloop.importers.oatutor import import_oatutor
from tutorloop.importers.result import Imported, Remark
from tutorloop.importers.sources import (
    BankFile,
    BankImporter,
    Importer,
    Items,
    Source,
    SourceImporter,
)
from tutorloop.importers.xml import MalformedXml
from tutorloop.plugins import PluginTable

T = TypeVar("T", bound=Importer)


def _reader(module: str) -> Callable[[BankFile], Items]:
    """Imports a bank's module only when it is used, so that a web process has no HTML parser."""
    return lambda file: import_module(f"tutorloop.importers.banks.{module}").read(file)


IMPORTERS = PluginTable(
    "tutorloop.importers",
    Importer,
    {
        "moodle": BankImporter(
            title="Moodle XML",
            suffixes=(".xml", ".qti"),
            recognises=lambda file: file.xml.tag == "quiz" and bool(file.xml.findall("question")),
            read=_reader("moodle"),
        ),
        "gift": BankImporter(
            title="GIFT",
            suffixes=(".gift", ".txt"),
            recognises=lambda file: file.is_alone or b"{" in file.data,
            read=_reader("gift"),
        ),
        "canvas": BankImporter(
            title="a Canvas QTI package",
            suffixes=(".xml", ".qti"),
            recognises=lambda file: file.xml.tag in ("questestinterop", "assessmentItem"),
            read=_reader("canvas"),
        ),
        "spreadsheet": SourceImporter(
            title="a spreadsheet",
            suffixes=(".csv", ".tsv", ".xlsx", ".parquet"),
            read=lambda source: read_sheet(source.path),
        ),
        "oatutor": SourceImporter(
            title="OATutor content",
            recognises=lambda source: any("content-pool/" in name for name in source.names),
            read=lambda source: import_oatutor(source.path, source.progress),
        ),
        "gsm8k": SourceImporter(
            title="GSM8K's word problems",
            suffixes=(".jsonl",),
            read=lambda source: import_gsm8k(source.path),
        ),
    },
)


def format_list() -> str:
    """Lists every format's title, for use in a sentence."""
    *others, last = (importer.title for importer in IMPORTERS.values())
    return f"{', '.join(others)} or {last}"


def open_source(path: Path, progress: Progress = iter, limit: int = 0) -> Source:
    """Describes a path. A file whose suffix no importer knows is taken for an archive."""
    known = path.is_file() and any(_has_suffix(path.name, one) for one in IMPORTERS.values())
    return Source(path, known, progress, limit)


def _has_suffix(name: str, importer: Importer) -> bool:
    return name.lower().removesuffix(".gz").endswith(importer.suffixes)


def _of_kind(kind: type[T]) -> dict[str, T]:
    """Returns the importers of one kind, installed ones first so that they can claim a dialect."""
    return {name: one for name, one in [*IMPORTERS.items()][::-1] if isinstance(one, kind)}


def importer_for(source: Source) -> str | None:
    """Returns the name of the importer that takes the source as a whole, if one does."""
    for name, importer in _of_kind(SourceImporter).items():
        named = _has_suffix(source.path.name, importer)
        suits = named if source.is_lone_file else not importer.suffixes
        with IMPORTERS.running(name):
            if suits and importer.recognises(source):
                return name
    return None


def read_source(source: Source) -> Imported | Items:
    """Reads a source with the importer that takes it whole, or else one file at a time."""
    IMPORTERS.check()  # since a broken one might be the one that was meant
    if not (name := importer_for(source)):
        return _read_banks(source)
    with IMPORTERS.running(name):
        found = _of_kind(SourceImporter)[name].read(source)
    return found if isinstance(found, Imported) else _items(name, found)


def _items(name: str, items: Items) -> Iterator[Item | Remark]:
    with IMPORTERS.running(name):
        yield from items


def _read_banks(source: Source) -> Iterator[Item | Remark]:
    importers = _of_kind(BankImporter)
    for file in source.bank_files(tuple(s for one in importers.values() for s in one.suffixes)):
        try:
            for name, importer in importers.items():
                with IMPORTERS.running(name):
                    if _has_suffix(file.name, importer) and importer.recognises(file):
                        yield from importer.read(file)
                        break
        except MalformedXml as error:
            yield Remark(file.name, str(error))
