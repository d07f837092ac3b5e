"""Which names a command may write to."""

import os
from collections.abc import Iterable
from itertools import count
from pathlib import Path

from gazeline.errors import GazelineError


def unused_path(path: Path, *siblings: str) -> Path:
    """`path`, or the first of name-2.ext, name-3.ext and so on, that exists neither so nor with a sibling's suffix."""
    names = (path if number == 1 else path.with_stem(f"{path.stem}-{number}") for number in count(1))
    return next(name for name in names if not any(map(Path.exists, [name, *map(name.with_suffix, siblings)])))


def check_output(path: Path, inputs: Iterable[Path | None] = ()) -> None:
    """Refuse, before any work is done and without touching it, an output that is an input or cannot be written."""
    if path.exists() and any(given and given.exists() and path.samefile(given) for given in inputs):
        raise GazelineError(f"cannot write {path}: it is also an input")
    if path.is_dir():
        raise GazelineError(f"cannot write {path}: it is a folder")
    if not path.parent.is_dir():
        raise GazelineError(f"cannot write {path}: there is no folder {path.parent}")
    if path.exists() and not os.access(path, os.W_OK):
        raise GazelineError(f"cannot write {path}: permission denied")
    if not os.path.lexists(path):
        try:
            path.touch()
            path.unlink()
        except OSError as error:
            raise GazelineError(f"cannot write {path}: {error.strerror}") from error
