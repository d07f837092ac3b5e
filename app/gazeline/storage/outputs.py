"""What a command may write to: a new name, or an earlier output of the same kind that nobody else is writing."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from tempfile import TemporaryFile

from gazeline.errors import GazelineError, naming
from gazeline.storage.atomic import make_folder, remove_stale_drafts
from gazeline.storage.locks import refuse_if_growing, sole_writer

Inputs = Iterable[Path | None]


@dataclass(frozen=True)
class Kind:
    """One kind of output."""

    name: str
    """With its article, as in "a gaze CSV"."""
    recognises: Callable[[Path], bool]
    """Whether a file that exists is one."""
    precious: bool = False
    """It cannot be made again, so even its own kind replaces it only with --replace."""


def file_head(path: Path, size: int = 4096) -> bytes:
    with path.open("rb") as file:
        return file.read(size)


def check_output(path: Path, inputs: Inputs = (), kind: Kind | None = None, replace: bool = False) -> None:
    """Refuse, before any work is done and without touching it, a name that must not or cannot be written.

    Without a `kind`, nothing that exists is replaced.
    """
    with naming(path):
        if path.is_dir():
            raise GazelineError(f"cannot write {path}: it is a folder")
        if not path.parent.is_dir():
            raise GazelineError(f"cannot write {path}: there is no folder {path.parent}")
        if not os.path.lexists(path):
            TemporaryFile(dir=path.parent).close()
        elif path.is_file():
            check_replaceable(path, inputs, kind, replace)


def check_replaceable(path: Path, inputs: Inputs, kind: Kind | None, replace: bool = False) -> None:
    """The part of `check_output` that is about a file that exists."""
    if any(given and given.exists() and path.samefile(given) for given in inputs):
        raise GazelineError(f"cannot write {path}: it is also an input")
    if not os.access(path, os.W_OK):
        raise GazelineError(f"cannot write {path}: permission denied")
    refuse_if_growing(path)
    if not path.stat().st_size:
        return
    if kind is None or not kind.recognises(path):
        other = f" and is not {kind.name}" if kind else ""
        raise GazelineError(f"cannot write {path}: it exists{other}; choose another name, or remove it")
    if kind.precious and not replace:
        raise GazelineError(f"cannot write {path}: it is {kind.name} already; choose another name, or give --replace")


@contextmanager
def guarded(path: Path, inputs: Inputs = (), kind: Kind | None = None, replace: bool = False) -> Iterator[None]:
    """Check the name of a file that is written whole, and keep other writers from it until the block ends."""
    check_output(path, inputs, kind, replace)
    with nullcontext() if path.is_char_device() or path.is_fifo() else sole_writer(path):
        remove_stale_drafts(path.parent)
        yield


@contextmanager
def guarded_folder(folder: Path) -> Iterator[None]:
    """Make a folder and keep other writers from it until the block ends. If it is new and stays empty, it goes."""
    with ExitStack() as stack:
        if folder.exists() and not folder.is_dir():
            raise GazelineError(f"cannot write into {folder}: it is a file, not a folder")
        with naming(folder):
            make_folder(folder, made := ExitStack())
        with sole_writer(folder):
            stack.push(made)
            yield


def unused_path(path: Path, *siblings: str) -> Path:
    """`path`, or the first of name-2.ext, name-3.ext and so on, that exists neither so nor with a sibling's suffix."""
    names = (path if number == 1 else path.with_stem(f"{path.stem}-{number}") for number in count(1))
    return next(name for name in names if not any(map(Path.exists, [name, *map(name.with_suffix, siblings)])))
