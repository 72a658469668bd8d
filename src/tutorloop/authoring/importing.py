"""Imports a source as a course, making a bank's items into lessons that pass `check`."""

from collections import defaultdict
from itertools import islice
from pathlib import Path

from tutorloop.authoring.check import check_course
from tutorloop.course import build_course
from tutorloop.course.findings import Mistake
from tutorloop.display.render import escape
from tutorloop.errors import InputError
from tutorloop.files import Progress
from tutorloop.importers import formats, items
from tutorloop.importers.result import Imported, Remark
from tutorloop.importers.sources import Items

MAX_ITEMS, PER_LESSON = 20_000, 50


def import_source(path: Path, progress: Progress = iter, limit: int = 0) -> Imported:
    """Converts a file, folder or archive. `limit` is on an archive's size once unpacked."""
    found = formats.read_source(formats.open_source(path, progress, limit))
    return found if isinstance(found, Imported) else _assemble(path, found, progress)


def fault_in(text: str) -> str:
    """Returns the first error that `check` finds in a lesson's text, or an empty string."""
    errors = check_course(build_course({"item.md": text}, {})).errors
    return errors[0].message if errors else ""


def _assemble(path: Path, read: Items, progress: Progress) -> Imported:
    if len(found := list(islice(read, MAX_ITEMS + 1))) > MAX_ITEMS:
        raise InputError(f"{path} has over {MAX_ITEMS:,} questions. Import it in parts.")
    result, groups, taken = Imported(), defaultdict(list), set[str]()
    stem = path.resolve().name.partition(".")[0]
    title = stem.replace("_", " ").replace("-", " ").strip() or "Questions"
    for item in progress(found):
        if isinstance(item, Remark):
            result.skipped.append(item)
            continue
        item.name = items.new_name(item.name or item.prompt, taken)
        try:
            fault = fault_in(text := items.write(item, "Question" if item.type else "Say"))
        except Mistake as unknown_type:
            fault = unknown_type.message
        if fault:
            result.skipped.append(Remark(item.source, fault))
            continue
        groups[" ".join(item.group.split()) or title].append(text)
        result.files |= item.media
        result.questions += bool(item.type)
        result.notes += [Remark(item.source, note) for note in dict.fromkeys(item.notes)]
    if not groups:
        why = [f"{remark.source}: {remark.reason}" for remark in result.skipped[:5]]
        why = why or [f"Give {formats.format_list()}."]
        raise InputError("\n".join([f"{path} has no question that can be imported.", *why]))
    lessons, taken = [], {"course", "readme", "license", "licence", "changelog"}
    for group, texts in groups.items():
        for start in range(0, len(texts), PER_LESSON):
            heading = group + f" {start // PER_LESSON + 1}" * (len(texts) > PER_LESSON)
            lessons.append(items.new_name(heading, taken))
            body = "\n".join(texts[start : start + PER_LESSON])
            result.files[f"{lessons[-1]}.md"] = f"---\ntitle: {heading}\n---\n\n{body}".encode()
    credit = f"credit: Imported from {escape(path.resolve().name)}"
    index = f"---\ntitle: {title}\n{credit}\nlessons: [{', '.join(lessons)}]\n---\n"
    result.files |= {"course.md": index.encode(), "README.md": result.readme().encode()}
    return result
