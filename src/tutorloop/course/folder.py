"""Reads a course from its folder."""

import hashlib
from dataclasses import replace
from pathlib import Path

from tutorloop.course import language
from tutorloop.course.findings import Finding, suggest
from tutorloop.course.linking import INDEX, MEDIA, build_course, media_path
from tutorloop.course.model import Course
from tutorloop.course.rehearsal import rehearse
from tutorloop.display.render import IMAGES, VIDEOS, is_remote
from tutorloop.errors import InputError

BUNDLED = Path(__file__).parent.parent / "courses"
MAX_FILE_BYTES = 2_000_000
MAX_COURSE_BYTES = 50_000_000
_NOT_LESSONS = ("readme", "license", "licence", "changelog")


def bundled_courses() -> list[Path]:
    return sorted(path.parent for path in BUNDLED.glob(f"*/{INDEX}"))


def find_course(name: str | Path) -> Path:
    """Returns the folder for a path, or for the name of a bundled course."""
    path = Path(name)
    bundled = {folder.name: folder for folder in bundled_courses()}
    if path.is_dir():
        return path
    if str(name) in bundled:
        return bundled[str(name)]
    if path.is_file():
        raise InputError(f"{name} is a file. Give the course's folder: {path.parent.resolve()}")
    usual = f"Give a course's folder, or one of: {', '.join(bundled)}."
    raise InputError(f"There is no course “{name}”. {suggest(str(name), bundled, usual)}")


def read_course(folder: Path, untitled: str = "") -> Course:
    """Reads a course as far as it can, and lists what is wrong in its `findings`."""
    files, media, findings = read_folder(folder)
    course = build_course(files, media, untitled or folder.resolve().name)
    # Whatever else seems wrong may only follow from a file that could not be read.
    unread = any(finding.file not in files for finding in findings)
    return replace(course, findings=(*findings, *(() if unread else course.findings)))


def read_folder(folder: Path) -> tuple[dict[str, str], dict[str, str], list[Finding]]:
    """Returns each file's text, each image's or video's stored name, and what is unreadable."""
    files: dict[str, str] = {}
    findings: list[Finding] = []
    paths = [p for p in sorted(folder.iterdir()) if _is_lesson(p) or p.name == language.FILE]
    if sum(path.stat().st_size for path in paths) > MAX_COURSE_BYTES:
        raise InputError(f"{folder} has over {MAX_COURSE_BYTES // 10**6} MB of lessons. Split it.")
    for path in paths:
        name = INDEX if path.name.lower() == INDEX else path.name
        if path.stat().st_size > MAX_FILE_BYTES:
            message = f"The file is over {MAX_FILE_BYTES // 10**6} MB."
            findings.append(Finding(name, 1, message, "Split it into several lessons."))
            continue
        try:
            files[name] = path.read_text(encoding="utf-8-sig")
        except UnicodeDecodeError as error:
            line = error.object[: error.start].count(b"\n") + 1
            fix = "Save it again, choosing the UTF-8 encoding."
            findings.append(Finding(name, line, "The file is not UTF-8 text.", fix))
    return files, _media(folder, files, findings), findings


def load_course(name: str | Path) -> Course:
    """Reads a course to be played. Raises `InputError` if it has errors."""
    course = read_course(find_course(name))
    refuse_errors(name, list(course.findings))
    refuse_errors(name, [found for found in rehearse(course, 1) if isinstance(found, Finding)])
    return course


def refuse_errors(name: str | Path, findings: list[Finding]) -> None:
    if errors := [finding for finding in findings if finding.level == "error"]:
        more = [f"“tutorloop check” lists the other {len(errors) - 5:,}."] if errors[5:] else []
        raise InputError("\n".join([f"{name} can't be played yet.", *map(str, errors[:5]), *more]))


def _is_lesson(path: Path) -> bool:
    hidden = path.name.startswith((".", "~")) or path.stem.lower() in _NOT_LESSONS
    return path.suffix.lower() == ".md" and not hidden and path.is_file()


def _media(folder: Path, files: dict[str, str], findings: list[Finding]) -> dict[str, str]:
    media: dict[str, str] = {}
    for file, text in files.items():
        for found in MEDIA.finditer(text):
            name = media_path(found)
            if name in media:
                continue
            path = folder / name
            if fault := _media_fault(name, path, folder):
                line = text.count("\n", 0, found.start()) + 1
                finding = Finding(file, line, *fault, "warning" if is_remote(name) else "error")
                findings.append(finding)
                continue
            with path.open("rb") as stream:
                digest = hashlib.file_digest(stream, "sha256").hexdigest()
            media[name] = digest[:32] + path.suffix.lower()
    return media


def _media_fault(name: str, path: Path, folder: Path) -> tuple[str, str] | None:
    if is_remote(name):
        why = "Media from another site is shown as a link, so that the site can't track students."
        return why, "Copy the file into the course's folder to show it in the chat."
    if path.suffix.lower() not in IMAGES | VIDEOS:
        return f"“{name}” is not an image or a video.", f"Use {', '.join(sorted(IMAGES | VIDEOS))}."
    if "\0" in name or len(name) > 250 or not path.resolve().is_relative_to(folder.resolve()):
        return f"“{name[:80]}” is outside the course's folder.", "Copy the file into the folder."
    if not path.is_file():
        others = [other.name for other in path.parent.glob("*")]
        return f"Broken link: there is no file “{name}”.", suggest(path.name, others, "Add it.")
    return None
