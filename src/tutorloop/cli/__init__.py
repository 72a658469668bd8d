"""The `tutorloop` command. Each command imports what it needs when it runs, to start quickly."""

import io
import os
import sys

import typer

from tutorloop.cli import courses, exams, marking, serving, studies, tracing, tuning
from tutorloop.errors import InputError

app = typer.Typer(
    help="A self-hosted tutor: lessons in Markdown, taught as a chat.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.command()(serving.demo)
app.command()(serving.serve)
app.command()(courses.chat)
app.command()(courses.new)
app.command()(courses.check)
app.command("import", cls=courses.ImportCommand)(courses.import_)
app.command()(courses.draft)
app.command()(courses.translate)
app.command()(courses.simulate)
app.command()(serving.messages)
app.command()(serving.work)
app.command()(serving.doctor)
app.command()(serving.move_database)
app.command()(serving.backup)
app.command()(serving.restore)
app.command()(serving.rebuild)
app.command()(serving.reset_password)
app.command()(marking.models)
app.add_typer(marking.app, name="mark")
app.add_typer(tracing.app, name="trace")
app.add_typer(exams.app, name="exam")
app.add_typer(studies.tactics, name="tactics")
app.add_typer(studies.study, name="study")
app.add_typer(tuning.app, name="tune")


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # our matrices are tiny
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        app(prog_name="tutorloop")
    except InputError as error:
        sys.exit(str(error))
    except UnicodeDecodeError:
        sys.exit("That file is not UTF-8 text. Save it again, choosing the UTF-8 encoding.")
    except OSError as error:
        sys.exit(f"{error.filename or 'tutorloop'}: {error.strerror or error}.")
