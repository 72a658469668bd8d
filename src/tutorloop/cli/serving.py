"""Commands for whoever runs the server."""

from pathlib import Path
from typing import Annotated

import typer

from tutorloop.cli.output import Data

Port = Annotated[int, typer.Option(min=1, max=65535, envvar="TUTORLOOP_PORT")]


def demo(port: Port = 8000, data: Data = None) -> None:
    """Serve the bundled courses to guests on this computer, with a simulated class."""
    from tutorloop.web.server import Options, default_data, run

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
) -> None:
    """Start the server."""
    from tutorloop.course import find_course
    from tutorloop.web.server import Options, default_data, run

    folders = [find_course(name) for name in courses or ()]
    run(
        folders,
        Options(data or default_data(), port, host, workers, guests, public_url, certificate, key),
    )


def backup(
    file: Annotated[Path, typer.Argument(help="A new .zip file.")], data: Data = None
) -> None:
    """Copy everything into one file. The server may be running."""
    from tutorloop.web.backup import back_up
    from tutorloop.web.server import default_data

    back_up(data or default_data(), file)
    print(f"Backed up to {file}. It holds students' work and the server's secret: keep it safe.")


def restore(file: Annotated[Path, typer.Argument(help="A backup.")], data: Data = None) -> None:
    """Unpack a backup into a new data folder."""
    from tutorloop.web import backup
    from tutorloop.web.server import default_data

    backup.restore(file, data := data or default_data())
    print(f"Restored. To use it: tutorloop serve --data {data}")


def messages(
    code: Annotated[str, typer.Argument(help="A language, such as fr or pt-BR.")],
    folder: Annotated[Path, typer.Argument(envvar="TUTORLOOP_LOCALE", help="For translations.")],
) -> None:
    """Write or refresh the files that translate the pages, and compile them. It needs gettext."""
    from tutorloop.web import translations

    print(f"Translate the .po files in {translations.update(code, folder)}, and run this again.")


def reset_password(username: str, data: Data = None) -> None:
    """Give an account a new password, for when the admin is locked out."""
    from tutorloop.web.server import open_existing

    open_existing(data)
    from tutorloop.web import accounts

    user = accounts.find(username)
    print(f"The new password for {user.username} is {accounts.reset_passwords([user])[0]}")
