"""The `ringpass` command. Each command imports what it needs, so that `--help` is instant."""

import sys

import typer

from ringpass.cli import files, predict, study
from ringpass.common.errors import RingpassError

app = typer.Typer(
    help="Train and judge deepfake detectors.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (study.init, study.plan, study.stage, study.track):
    app.command(rich_help_panel="Studies")(command)
for file_command in (files.index, files.faces, predict.predict):
    app.command(rich_help_panel="Files")(file_command)


def main() -> None:
    try:
        app(prog_name="ringpass")
    except RingpassError as error:
        sys.exit(f"error: {error}")
    except OSError as error:
        if error.filename is None:
            raise
        sys.exit(f"error: {error.filename}: {error.strerror}")
