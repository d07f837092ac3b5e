"""The `gazeline` command."""

import ctypes
import io
import os
import platform
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

from gazeline.cli.console import say
from gazeline.errors import GazelineError, describe

_M_ARENA_MAX = -8

COMMANDS = (
    "window",
    "track",
    "calibrate",
    "study",
    "evaluate",
    "analyse",
    "export",
    "import",
    "render",
    "train",
    "lens",
    "launcher",
    "info",
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from gazeline import __version__

        print(f"gazeline {__version__}")
        raise typer.Exit


def _gazeline(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    """Live 3D gaze from a webcam or a depth camera. With no command, `gazeline SOURCE` opens the window."""


def build_app(commands: Sequence[str] = COMMANDS) -> typer.Typer:
    """Each command is the function of its own name in the module of its own name."""
    app = typer.Typer(
        callback=_gazeline,
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for command in commands:
        name = "import_" if command == "import" else command
        app.command(command)(getattr(import_module(f"gazeline.cli.{name}"), name))
    return app


def main(arguments: Sequence[str] | None = None) -> None:
    """Always ends by SystemExit."""
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if not arguments or arguments[0] not in (*COMMANDS, "-h", "--help", "--version"):
        arguments.insert(0, "window")
    # NumPy's and OpenCV's matrix libraries would each start spinning threads, for matrices far too small to share out.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if platform.libc_ver()[0] == "glibc":
        # Otherwise each thread keeps a heap of its own, with a few frames' worth of freed memory in it.
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    app = build_app(arguments[:1] if arguments[0] in COMMANDS else COMMANDS)
    try:
        sys.exit(app(arguments, prog_name="gazeline", standalone_mode=False) or 0)
    except typer.TyperException as error:
        say(f"gazeline: {error.format_message()} (see gazeline {arguments[0]} --help)")
        sys.exit(error.exit_code)
    except (GazelineError, OSError) as error:
        say(f"gazeline: {describe(error)}")
        sys.exit(1)
