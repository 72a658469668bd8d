"""Commands that start the server."""

from pathlib import Path
from typing import Annotated

import typer

Port = Annotated[int, typer.Option(min=1, max=65535, envvar="TUTORLOOP_PORT")]
Data = Annotated[
    Path | None,
    typer.Option(
        envvar="TUTORLOOP_DATA",
        help="The folder for the database. By default, one in your user's data folder.",
    ),
]


def demo(port: Port = 8000, data: Data = None) -> None:
    """Serve the bundled courses to guests on this computer."""
    from tutorloop.course.folder import bundled_courses
    from tutorloop.web.server import default_data, run

    run(bundled_courses(), data or default_data("demo"), "127.0.0.1", port, 1, guests=True)


def serve(
    courses: Annotated[
        list[str] | None,
        typer.Argument(help="Course folders to add or update. Earlier courses are kept."),
    ] = None,
    guests: Annotated[
        bool, typer.Option("--guests", help="Let anyone who can reach the server take them.")
    ] = False,
    host: Annotated[
        str, typer.Option(envvar="TUTORLOOP_HOST", help="0.0.0.0 lets other computers in.")
    ] = "127.0.0.1",
    port: Port = 8000,
    data: Data = None,
    workers: Annotated[
        int, typer.Option(min=1, max=64, envvar="TUTORLOOP_WORKERS", help="Web processes.")
    ] = 1,
) -> None:
    """Start the server."""
    from tutorloop.course import find_course
    from tutorloop.web.server import default_data, run

    folders = [find_course(name) for name in courses or ()]
    run(folders, data or default_data("server"), host, port, workers, guests=guests)
