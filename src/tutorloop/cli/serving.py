"""Commands for whoever runs the server."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import typer

from tutorloop.cli.output import Data, Json, count, print_json, progress
from tutorloop.errors import InputError

Port = Annotated[int, typer.Option(min=1, max=65535, envvar="TUTORLOOP_PORT")]


def demo(port: Port = 8000, data: Data = None) -> None:
    """Serve the bundled courses to guests on this computer, with a simulated class."""
    from tutorloop.web.ops.server import Options, run
    from tutorloop.web.ops.storage import default_data

    run([], Options(data or default_data("demo"), port, demo=True))


def serve(
    courses: Annotated[
        list[str] | None,
        typer.Argument(help="Course folders to add or update. Earlier courses are kept."),
    ] = None,
    guests: Annotated[
        bool | None, typer.Option(help="Whether anyone who can reach the server may take those.")
    ] = None,
    host: Annotated[
        str, typer.Option(envvar="TUTORLOOP_HOST", help="0.0.0.0 lets other computers in.")
    ] = "127.0.0.1",
    port: Port = 8000,
    data: Data = None,
    workers: Annotated[
        int, typer.Option(min=1, max=64, envvar="TUTORLOOP_WORKERS", help="Web processes.")
    ] = 1,
    public_url: Annotated[
        str, typer.Option(envvar="TUTORLOOP_PUBLIC_URL", help="The address that the class uses.")
    ] = "",
    certificate: Annotated[
        Path | None, typer.Option(envvar="TUTORLOOP_CERTIFICATE", help="A PEM file, for HTTPS.")
    ] = None,
    key: Annotated[
        Path | None, typer.Option(envvar="TUTORLOOP_KEY", help="The certificate's private key.")
    ] = None,
    jobs: Annotated[
        bool, typer.Option(envvar="TUTORLOOP_JOBS", help="Whether it also runs background jobs.")
    ] = True,
) -> None:
    """Start the server."""
    from tutorloop.course import find_course
    from tutorloop.web.ops.server import Options, run
    from tutorloop.web.ops.storage import default_data

    folders = [find_course(name) for name in courses or ()]
    data = data or default_data()
    run(folders, Options(data, port, host, workers, guests, public_url, certificate, key, jobs))


def work(data: Data = None) -> None:
    """Run background jobs only, for servers that share a PostgreSQL database."""
    from tutorloop.web.core import environment
    from tutorloop.web.ops import storage, workers

    if not environment.database_url():
        raise InputError("With SQLite, serve runs the jobs. This is for TUTORLOOP_DATABASE_URL.")
    storage.open_existing(data)
    print("Running jobs. Ctrl+C stops it.", flush=True)
    workers.work_until_stopped()


def move_database(data: Data = None) -> None:
    """Move a stopped server's SQLite database into the one at TUTORLOOP_DATABASE_URL."""
    from tutorloop.web.ops.move_database import KEPT, move
    from tutorloop.web.ops.storage import default_data

    rows = move(data := data or default_data(), lambda tables: progress(tables, "Copying"))
    print(f"Moved {rows:,} rows. Keep that variable set, and use the same data folder.")
    print(f"Once all is well, delete {data / KEPT}: it holds students' work.")


def doctor(data: Data = None, json: Json = False) -> None:
    """Check a server's settings, storage, models and connections, and say how to mend them."""
    from tutorloop.web.ops.doctor import examine
    from tutorloop.web.ops.storage import default_data

    findings = list(examine(data or default_data()))
    if json:
        print_json(checks=[finding._asdict() for finding in findings])
    for level, name, detail in () if json else findings:
        print(f"{level:8}{name}: {detail}")
    raise typer.Exit(any(finding.level == "problem" for finding in findings))


def backup(
    file: Annotated[Path, typer.Argument(help="A new .zip file.")], data: Data = None
) -> None:
    """Copy everything into one file. The server may be running."""
    from tutorloop.web.ops.backup import back_up
    from tutorloop.web.ops.storage import default_data

    back_up(data or default_data(), file)
    print(f"Backed up to {file}. It holds students' work and the server's secret: keep it safe.")


def restore(file: Annotated[Path, typer.Argument(help="A backup.")], data: Data = None) -> None:
    """Unpack a backup into a new data folder."""
    from tutorloop.web.ops import backup
    from tutorloop.web.ops.storage import default_data

    backup.restore(file, data := data or default_data())
    print(f"Restored. To use it: tutorloop serve --data {data}")


def rebuild(data: Data = None, json: Json = False) -> None:
    """Make marks, mastery, reviews and inboxes again from the log. The server may be running."""
    from tutorloop.web.ops.storage import open_existing

    open_existing(data)
    from tutorloop.web import models, projections

    students = list(models.Enrolment.objects.order_by("id").values_list("id", flat=True))
    changed = projections.rebuild(students, _between_replies)
    if json:
        print_json(students=len(students), changed=changed)
    else:
        print(f"Rebuilt the records of {count(len(students), 'student')}.", end=" ")
        print(f"Marks changed in {count(changed, 'conversation')}.")


def _between_replies(batches: Sequence[Sequence[int]]) -> Iterator[Sequence[int]]:
    for batch in progress(batches, "Rebuilding"):
        yield batch
        time.sleep(0.1)  # a running server's writers retry that often, and would never get in


def messages(
    code: Annotated[str, typer.Argument(help="A language, such as fr or pt-BR.")],
    folder: Annotated[Path, typer.Argument(envvar="TUTORLOOP_LOCALE", help="For translations.")],
) -> None:
    """Write or refresh the files that translate the pages, and compile them. It needs gettext."""
    from tutorloop.web.ops import translations

    print(f"Translate the .po files in {translations.update(code, folder)}, and run this again.")


def reset_password(username: str, data: Data = None) -> None:
    """Give an account a new password, for when the admin is locked out."""
    from tutorloop.web.ops.storage import open_existing

    open_existing(data)
    from tutorloop.web.accounts import users

    user = users.find(username)
    print(f"The new password for {user.username} is {users.reset_passwords([user])[0]}")
