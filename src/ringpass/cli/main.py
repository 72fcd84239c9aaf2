"""The `ringpass` command. Each command imports what it needs, so that `--help` is instant."""

import errno
import sys

import typer

from ringpass.cli import datasets, files, predict, study
from ringpass.common.errors import RingpassError
from ringpass.common.signals import Stopped
from ringpass.common.text import printable

app = typer.Typer(
    help="Train and judge deepfake detectors.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (study.init, study.plan, study.stage, study.track, study.scratch):
    app.command(rich_help_panel="Studies")(command)
for file_command in (datasets.index, datasets.audit, files.faces, predict.predict):
    app.command(rich_help_panel="Files")(file_command)


def main() -> None:
    try:
        app(prog_name="ringpass")
    except RingpassError as error:
        sys.exit(printable(f"error: {error}"))
    except Stopped as stop:
        print(f"stopped by {stop}; the same command goes on from here", file=sys.stderr)
        sys.exit(128 + stop.number)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            sys.exit(
                "error: the disk is full. Make room (in a study, see `ringpass scratch`) and run "
                "again: finished work is kept"
            )
        if error.filename is None:
            raise
        sys.exit(printable(f"error: {error.filename}: {error.strerror}"))
