"""Chooses the importer for a file, and makes a bank's items into lessons that pass `check`."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Any

from tutorloop.authoring.check import check_course
from tutorloop.course import build_course
from tutorloop.display.render import IMAGES, escape
from tutorloop.errors import InputError
from tutorloop.importers import items
from tutorloop.importers.archive import read_files
from tutorloop.importers.banks.sheet import read_sheet
from tutorloop.importers.gsm8k import import_gsm8k
from tutorloop.importers.items import Item
from tutorloop.importers.oatutor import import_oatutor
from tutorloop.importers.result import Imported, Remark
from tutorloop.importers.xml import Malformed, parse_xml

Progress = Callable[[Sequence[Any]], Iterable[Any]]
MAX_ITEMS, PER_LESSON, MAX_BANK = 20_000, 50, 100_000_000
_BANKS = (".xml", ".qti", ".gift", ".txt")
_TABLES = (".csv", ".tsv", ".xlsx", ".parquet")
SINGLE_FILES = (*_BANKS, *(kind + gz for kind in (*_TABLES, ".jsonl") for gz in ("", ".gz")))


def import_source(path: Path, progress: Progress = iter, limit: int = 0) -> Imported:
    """`limit` is on an archive's size once unpacked."""
    if not path.exists():
        raise InputError(f"There is no file or folder {path}.")
    kind = Path(path.name.lower().removesuffix(".gz")).suffix if path.is_file() else ""
    if kind == ".jsonl":
        return import_gsm8k(path)
    if kind in _TABLES:
        return _assemble(path, read_sheet(path), progress)
    if kind in _BANKS:
        if path.stat().st_size > MAX_BANK:
            raise InputError(f"{path} is over {MAX_BANK // 10**6} MB. Export it in parts.")
        return _assemble(path, _read_banks({path.name: path.read_bytes()}, alone=True), progress)
    names: list[str] = []

    def wanted(name: str) -> bool:
        names.append(name)
        return (
            "content-pool/" not in name
            and "__MACOSX" not in name
            and name.lower().endswith((*_BANKS, *IMAGES))
        )

    files = read_files(path, wanted, limit)
    if any("content-pool/" in name for name in names):
        return import_oatutor(path, progress)
    return _assemble(path, _read_banks(files, alone=False), progress)


def _read_banks(files: Mapping[str, bytes], *, alone: bool) -> Iterator[Item | Remark]:
    # Here, so that a web process doesn't carry an HTML parser.
    from tutorloop.importers.banks.canvas import read_canvas
    from tutorloop.importers.banks.gift import read_gift
    from tutorloop.importers.banks.moodle import read_moodle

    by_name = defaultdict(list)
    for name in files:
        by_name[PurePosixPath(name).name].append(name)

    def find(address: str) -> bytes | None:
        """Each system has its own prefix, so the path that ends most like the address wins."""
        tail = re.sub(r"^(?:\$[\w-]+\$|@@\w+@@)/", "", address)
        found = by_name.get(PurePosixPath(tail).name, [])
        found = [name for name in found if f"/{name}".endswith(f"/{tail}")] or found * (
            len(found) == 1
        )
        return files[found[0]] if found else None

    seen: set[str | None] = set()
    # A whole Canvas course has each quiz twice, and the .qti one is the fuller.
    for name in sorted(files, key=lambda name: (not name.endswith(".qti"), name)):
        data, short = files[name], PurePosixPath(name).name
        if name.lower().endswith((".xml", ".qti")):
            try:
                root = parse_xml(name, data)
            except Malformed as error:
                yield Remark(short, str(error))
                continue
            if root.tag == "quiz" and root.find("question") is not None:
                yield from read_moodle(short, root, find)
            elif root.tag == "questestinterop":
                quizzes = {quiz.get("ident") for quiz in root.findall("assessment")}
                if not (short == "assessment_qti.xml" and quizzes and quizzes <= seen):
                    yield from read_canvas(short, root, find)
                seen |= quizzes
            elif root.tag == "assessmentItem":
                yield Remark(short, "It is QTI 2, and only QTI 1.2 is read. Export it as that.")
        elif name.lower().endswith((".gift", ".txt")) and (alone or b"{" in data):
            try:
                yield from read_gift(short, data.decode("utf-8-sig"), find)
            except UnicodeDecodeError:
                raise InputError(
                    f"{name} is not UTF-8 text. Save it again, choosing the UTF-8 encoding."
                ) from None


def fault_in(text: str) -> str:
    """The first error that `check` finds in a lesson's text."""
    return next(
        (error.message for error in check_course(build_course({"item.md": text}, {})).errors), ""
    )


def _assemble(path: Path, read: Iterable[Item | Remark], progress: Progress) -> Imported:
    if len(found := list(islice(read, MAX_ITEMS + 1))) > MAX_ITEMS:
        raise InputError(f"{path} has over {MAX_ITEMS:,} questions. Import it in parts.")
    result, groups, taken = Imported(), defaultdict(list), set[str]()
    title = (
        path.resolve().name.partition(".")[0].replace("_", " ").replace("-", " ").strip()
        or "Questions"
    )
    for item in progress(found):
        if isinstance(item, Remark):
            result.skipped.append(item)
            continue
        item.name = items.new_name(item.name or item.prompt, taken)
        text = items.write(item, "Question" if item.type else "Say")
        if fault := fault_in(text):
            result.skipped.append(Remark(item.source, fault))
            continue
        groups[" ".join(item.group.split()) or title].append(text)
        result.files |= item.media
        result.questions += bool(item.type)
        result.notes += [Remark(item.source, note) for note in dict.fromkeys(item.notes)]
    if not groups:
        why = [f"{remark.source}: {remark.reason}" for remark in result.skipped[:5]]
        usual = "Give Moodle XML, GIFT, a Canvas QTI package, a spreadsheet or OATutor content."
        raise InputError(
            "\n".join([f"{path} has no question that can be imported.", *(why or [usual])])
        )
    lessons, taken = [], {"course", "readme", "license", "licence", "changelog"}
    for group, texts in groups.items():
        for start in range(0, len(texts), PER_LESSON):
            heading = group + f" {start // PER_LESSON + 1}" * (len(texts) > PER_LESSON)
            lessons.append(items.new_name(heading, taken))
            body = "\n".join(texts[start : start + PER_LESSON])
            result.files[f"{lessons[-1]}.md"] = f"---\ntitle: {heading}\n---\n\n{body}".encode()
    index = (
        f"title: {title}\ncredit: Imported from {escape(path.resolve().name)}\nlessons:"
        f" [{', '.join(lessons)}]"
    )
    result.files |= {
        "course.md": f"---\n{index}\n---\n".encode(),
        "README.md": result.readme().encode(),
    }
    return result
