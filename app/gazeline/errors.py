"""The one exception that users are meant to read."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class GazelineError(Exception):
    """Bad input or a missing device. The message is one line that names the thing and the cause."""


def describe(error: Exception) -> str:
    """One line for a user."""
    if isinstance(error, OSError) and error.strerror:
        text = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    else:
        text = str(error) if isinstance(error, GazelineError) else f"{type(error).__name__}: {error}"
    return " ".join(text.splitlines())


@contextmanager
def naming(output: Path) -> Iterator[None]:
    """Turn the system's failure to write into a message that names the output."""
    try:
        yield
    except OSError as error:
        raise GazelineError(f"cannot write {output}: {error.strerror or error}") from error
