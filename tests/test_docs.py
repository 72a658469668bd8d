"""The manual's examples run, and its links and lists are complete."""

import doctest
import re
from pathlib import Path

import pytest
from helpers import course_of
from typer.main import get_command

from tutorloop.authoring.check import check_course
from tutorloop.cli import app

ROOT = Path(__file__).parents[1]
PAGES = {
    path: path.read_text("utf-8")
    for path in (ROOT / "README.md", ROOT / "CONTRIBUTING.md", *ROOT.glob("docs/*.md"))
}
MANUAL = "\n".join(PAGES.values())


@pytest.mark.parametrize("page", [page for page, text in PAGES.items() if ">>>" in text], ids=str)
def test_python_examples(page):
    assert doctest.testfile(str(page), module_relative=False, encoding="utf-8").failed == 0


@pytest.mark.parametrize("lesson", re.findall(r"```markdown\n(.*?)```", MANUAL, re.S))
def test_lesson_examples(lesson):
    report = check_course(course_of(lesson))
    assert report.questions
    assert report.errors + report.warnings == []


def test_links_lead_somewhere():
    for page, text in PAGES.items():
        prose = re.sub(r"```.*?```|`[^`]*`", "", text, flags=re.S)
        for target in re.findall(r"\]\((?!http|#)([^)#]+)", prose):
            assert (page.parent / target).exists(), target


def commands(group, prefix="tutorloop"):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{prefix} {name}")
        else:
            yield f"{prefix} {name}", command


def test_every_command_option_and_variable_is_documented():
    for name, command in commands(get_command(app)):
        assert name in MANUAL
        for options in (p.opts for p in command.params if p.opts[0].startswith("-")):
            assert any(re.search(rf"[` ]{option}\b", MANUAL) for option in options), options
    source = "".join(path.read_text("utf-8") for path in (ROOT / "src").rglob("*.py"))
    internal = {"TUTORLOOP_SECRET", "TUTORLOOP_DEMO"}  # from the supervisor to its processes
    assert {n for n in re.findall(r"TUTORLOOP_\w+", source) if n not in MANUAL} == internal
