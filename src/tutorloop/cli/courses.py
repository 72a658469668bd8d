"""Commands for writing, checking, importing and trying a course."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from tutorloop.cli.output import Data, Json, count, print_json, progress
from tutorloop.errors import InputError

CourseName = Annotated[
    str, typer.Argument(help="A course's folder, or a bundled course such as sequences.")
]


def chat(
    course: CourseName,
    lesson: Annotated[str | None, typer.Option(help="Start at this lesson.")] = None,
    seed: Annotated[int | None, typer.Option(help="Draw the same numbers every time.")] = None,
    interests: Annotated[str, typer.Option(help="What you are into, such as baking.")] = "",
    style: Annotated[
        list[str] | None,
        typer.Option(help="sensory or intuitive, active or reflective, sequential or global."),
    ] = None,
) -> None:
    """Take a course in the terminal. Nothing is stored."""
    from tutorloop.cli.terminal import converse
    from tutorloop.course import load_course
    from tutorloop.socratic.profiles import profile_from

    converse(load_course(course), lesson, seed, profile_from(interests, style or ()))


def new(folder: Annotated[Path, typer.Argument(help="A new or empty folder.")]) -> None:
    """Start a course, with one lesson to change."""
    from tutorloop.authoring.new import new_course

    new_course(folder)
    print(f"Started a course. Edit {folder / 'rectangles.md'}, then try it:")
    print(f"  tutorloop check {folder}\n  tutorloop chat {folder}")


def check(course: CourseName, json: Json = False) -> None:
    """Find mistakes in a course, each with its line and a fix."""
    from tutorloop.authoring.check import check_course
    from tutorloop.course import find_course, read_course

    folder = find_course(course)
    report = check_course(read_course(folder), lambda lessons: progress(lessons, "Checking"))
    if json:
        errors, warnings = (
            [{k: v for k, v in finding._asdict().items() if k != "level"} for finding in findings]
            for findings in (report.errors, report.warnings)
        )
        print_json(**report._asdict() | {"errors": errors, "warnings": warnings})
    else:
        for finding in (*report.warnings, *report.errors):
            print(f"{folder / finding.file}:{finding.line}: {finding.level}: {finding.message}")
            print(f"    {finding.fix}")
        sizes = [count(report.lessons, "lesson"), count(report.questions, "question")]
        if report.quizzes:
            sizes.insert(1, count(report.quizzes, "quiz", "quizzes"))
        found = count(len(report.errors), "error"), count(len(report.warnings), "warning")
        print(f"{', '.join(sizes)}: {', '.join(found)}.")
    raise typer.Exit(1 if report.errors else 0)


class ImportCommand(TyperCommand):
    """Ends its help with the formats, which are looked up only then, to start quickly."""

    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        from tutorloop.importers.formats import format_list

        self.epilog = f"SOURCE may be {format_list()}."
        super().format_epilog(ctx, formatter)


def import_(
    source: Annotated[Path, typer.Argument(help="A file, folder or archive.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="A new folder for the course.")],
    json: Json = False,
) -> None:
    """Turn existing material into a course."""
    from tutorloop.authoring.importing import import_source
    from tutorloop.authoring.new import refuse_to_overwrite, write_course

    refuse_to_overwrite(output)
    result = import_source(source, lambda lessons: progress(lessons, "Importing"))
    write_course(output, result.files)
    if json:
        skipped, notes = ([r._asdict() for r in group] for group in (result.skipped, result.notes))
        print_json(questions=result.questions, skipped=skipped, notes=notes)
        return
    for remark in result.skipped:
        print(f"Skipped {remark.source}: {remark.reason}")
    print(f"Imported {count(result.questions, 'question')}, and skipped {len(result.skipped):,}.")
    if result.notes:
        print(f"{output / 'README.md'} lists {count(len(result.notes), 'thing')} to look at.")


def draft(
    notes: Annotated[Path, typer.Argument(help="A text file of notes.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="A new lesson file.")],
) -> None:
    """Have the language model draft a lesson, for you to review."""
    from tutorloop import llm
    from tutorloop.authoring import drafting

    if not (model := llm.configured(drafting.SECONDS)):
        raise InputError(
            "Drafting needs a language model. Set TUTORLOOP_LLM_MODEL, or import a"
            " spreadsheet instead."
        )
    if output.exists() or not output.parent.is_dir():
        raise InputError(f"Give -o a new file in a folder that exists, not {output}.")
    print(f"Asking {model.name}…", flush=True)
    text, faults = drafting.draft_lesson(model, notes.read_text(encoding="utf-8-sig"))
    output.write_text(text, encoding="utf-8")
    for fault in faults:
        print(f"Left out. {fault}")
    print(f"Wrote {output}. Check every fact and answer.")


def translate(course: Annotated[Path, typer.Argument(help="A course's folder.")]) -> None:
    """Give a course a file of the tutor's own words, to translate."""
    from tutorloop.course.language import FILE, template

    with (course / FILE).open("x", encoding="utf-8") as stream:
        stream.write(template())
    print(f"Translate {course / FILE}, and then run: tutorloop check {course}")


def simulate(
    course: CourseName,
    students: Annotated[int, typer.Option(min=1, max=10_000)] = 30,
    seed: int = 0,
    teacher: Annotated[
        str | None, typer.Option(help="Make them a class of this account's, on the server.")
    ] = None,
    data: Data = None,
    json: Json = False,
) -> None:
    """Play simulated students through a course."""
    if teacher:
        from tutorloop.web.ops.storage import open_existing

        open_existing(data)
        from tutorloop.web.ops.simulated_class import simulate_for

        summary = simulate_for(teacher, course, students, seed, lambda s: progress(s, "Simulating"))
    else:
        from tutorloop.course import load_course
        from tutorloop.simulation import summarise, take_course

        loaded, numbers = load_course(course), progress(range(students), "Simulating")
        summary = summarise(take_course(loaded, f"{seed}:{number}") for number in numbers)
    if json:
        print_json(**summary)
        return
    print("These students are simulated.")
    for name, value in summary.items():
        if isinstance(value, dict):
            value = ", ".join(f"{tag} ({number:,})" for tag, number in value.items())
        if name != "simulated":
            print(f"  {name}: {value}")
