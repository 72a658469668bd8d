"""What an importer is, and the sources that it is shown."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from xml.etree.ElementTree import Element

from tutorloop.display.render import IMAGES
from tutorloop.errors import InputError
from tutorloop.files import Progress
from tutorloop.importers.archive import list_files, read_files
from tutorloop.importers.items import Item
from tutorloop.importers.result import Imported, Remark
from tutorloop.importers.xml import parse_xml

MAX_BANK = 100_000_000  # bytes, in a lone file
Items = Iterable[Item | Remark]  # a remark says why a question was skipped


@dataclass
class Source:
    """The file, folder or archive that a user asked to import."""

    path: Path
    is_lone_file: bool  # rather than a folder or an archive
    progress: Progress = iter  # wraps a list, to show a bar as it is worked through
    limit: int = 0  # on an archive's size once unpacked

    @cached_property
    def names(self) -> list[str]:
        """Lists the paths within a folder or archive. A lone file has none."""
        return [] if self.is_lone_file else list_files(self.path, self.limit)

    def files(self, wanted: Callable[[str], bool]) -> dict[str, bytes]:
        """Reads the wanted files of a folder or archive, by their paths, or else the lone file."""
        if not self.is_lone_file:
            return read_files(self.path, wanted, self.limit)
        if self.path.stat().st_size > MAX_BANK:
            raise InputError(f"{self.path} is over {MAX_BANK // 10**6} MB. Export it in parts.")
        return {self.path.name: self.path.read_bytes()}

    def bank_files(self, suffixes: tuple[str, ...]) -> Iterator["BankFile"]:
        """Yields the files that end in one of `suffixes`, each able to find its pictures."""
        kinds = (*suffixes, *IMAGES)
        files = self.files(lambda name: "__MACOSX" not in name and name.lower().endswith(kinds))
        by_name, seen = defaultdict(list), set[object]()
        for name in files:
            by_name[PurePosixPath(name).name].append(name)

        def find(address: str) -> bytes | None:
            # Each system has its own prefix, so the path that ends most like the address wins.
            tail = re.sub(r"^(?:\$[\w-]+\$|@@\w+@@)/", "", address)
            alike = by_name.get(PurePosixPath(tail).name, [])
            found = [name for name in alike if f"/{name}".endswith(f"/{tail}")]
            return files[(found or alike)[0]] if found or len(alike) == 1 else None

        # A whole Canvas course has each quiz twice, and the .qti one is the fuller.
        for name in sorted(files, key=lambda name: (not name.endswith(".qti"), name)):
            if name.lower().endswith(suffixes):
                yield BankFile(name, files[name], self.is_lone_file, find, seen)


@dataclass
class BankFile:
    """One file of questions, given alone or found in a folder or archive."""

    path: str
    data: bytes
    is_alone: bool
    find_picture: Callable[[str], bytes | None]  # by the address that the bank gives
    seen: set[object]  # shared by the files of one source, for an importer to note repeats in

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).name

    @cached_property
    def xml(self) -> Element:
        """Parses it safely. If it is malformed, the import skips the file and says why."""
        return parse_xml(self.path, self.data)


@dataclass(frozen=True, kw_only=True)
class Importer:
    """A format that can be imported. Use one of the two subclasses."""

    title: str  # as it reads in a list of formats
    suffixes: tuple[str, ...] = ()  # of its files, in lower case

    def __post_init__(self) -> None:
        if isinstance(self.suffixes, str) or {".zip", ".tar", ".gz"}.intersection(self.suffixes):
            raise ValueError("suffixes must be a tuple, with no archive's among them")


@dataclass(frozen=True, kw_only=True)
class SourceImporter(Importer):
    """Reads a whole source, into a course's files or into items that are then made into lessons.

    With suffixes it is shown only such lone files, and with none only folders and archives.
    """

    recognises: Callable[[Source], bool] = lambda source: source.is_lone_file
    read: Callable[[Source], Imported | Items]


@dataclass(frozen=True, kw_only=True)
class BankImporter(Importer):
    """Reads one file into items, so that a folder or archive may mix formats."""

    recognises: Callable[[BankFile], bool] = lambda file: True
    read: Callable[[BankFile], Items]
