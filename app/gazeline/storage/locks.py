"""One writer at a time. The system holds each lock, so it ends with its process, however that ends."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from gazeline.errors import GazelineError, naming

# Windows keeps readers, too, from the bytes that are locked, so these lie beyond the end of any file.
_LOCKED_BYTE = 2**40


def _lock(descriptor: int, path: Path) -> None:
    try:
        if sys.platform == "win32":
            import msvcrt

            os.lseek(descriptor, _LOCKED_BYTE, os.SEEK_SET)
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError, PermissionError:
        raise GazelineError(f"cannot write {path}: another program is writing it") from None
    except OSError:
        pass  # Some network drives have no locks.


def refuse_if_growing(path: Path) -> None:
    """Raise if the file is open as a GrowingFile, here or in another process."""
    if path.is_file():
        with naming(path), path.open("rb") as file:
            _lock(file.fileno(), path)


@contextmanager
def sole_writer(path: Path) -> Iterator[None]:
    """Refuse everyone else who asks for this folder, or for this name of a file, until the block ends."""
    real = path.resolve()
    itself = real.is_dir() and sys.platform != "win32"
    lock = real if itself else real / ".lock" if real.is_dir() else real.with_name(f".{real.name}.lock")
    with naming(path):
        flags = os.O_RDONLY if itself else os.O_RDWR | os.O_CREAT | getattr(os, "O_TEMPORARY", 0)
        descriptor = os.open(lock, flags, 0o666)
    try:
        _lock(descriptor, path)
        try:
            yield
        finally:
            if not itself:
                with suppress(OSError):
                    lock.unlink()
    finally:
        os.close(descriptor)


class GrowingFile(io.FileIO):
    """A file that one writer adds to, with no buffer, so that a kill loses nothing. A failed write adds nothing."""

    def __init__(self, path: Path, overwrite: bool = True, append: bool = False) -> None:
        self.path = path
        with naming(path):
            # An earlier file is emptied only once it is known that nobody is still writing it.
            super().__init__(path, "w" if overwrite else "x", opener=_open_unemptied)
        if path.is_file():
            try:
                _lock(self.fileno(), path)
            except GazelineError:
                self.close()
                raise
            self.truncate(self.seek(0, os.SEEK_END if append else os.SEEK_SET))

    def write(self, content: Any) -> int:
        view, written = memoryview(content), 0
        with naming(self.path):
            try:
                while written < len(view):
                    written += super().write(view[written:])
            except OSError:
                with suppress(OSError):
                    self.truncate(self.seek(-written, os.SEEK_CUR))
                raise
        return written


def _open_unemptied(name: str, flags: int) -> int:
    return os.open(name, flags & ~os.O_TRUNC, 0o666)
