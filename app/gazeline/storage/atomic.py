"""Writing that leaves the old result or the whole new one."""

import os
import shutil
import time
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from uuid import uuid4

from gazeline.errors import naming

_LONGEST_WRITE_S = 60
_DRAFTS = ".gazeline-draft"


def draft_beside(path: Path) -> Path:
    return path.with_name(f".{uuid4().hex}.draft")


def write_atomically(path: Path, content: bytes | str, *, private: bool = False) -> None:
    """Leave the old file or the whole new one, whatever happens. A private file is readable by its owner only."""
    write_all({path: content.encode() if isinstance(content, str) else content}, 0o600 if private else 0o666)


def write_all(files: Mapping[Path, bytes], mode: int = 0o666) -> None:
    """Each file atomically, and none until there has been room for all."""
    drafts = {path: draft_beside(path) for path in files}
    try:
        for path, content in files.items():
            with naming(path):
                if path.is_char_device() or path.is_fifo():  # Such as /dev/stdout, which a rename would do away with.
                    del drafts[path]
                    path.write_bytes(content)
                else:
                    _write_to_disk(drafts[path], content, mode)
        for path, draft in drafts.items():
            with naming(path):
                draft.replace(path)
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()


def write_together(folder: Path, files: Mapping[str, bytes], outdated: Iterable[Path] = ()) -> None:
    """Put all of `files` into a folder and take the `outdated` ones out, or change nothing. Call it within `guarded`.

    Everything is on the disk before anything moves. The old files then leave before a new one comes, the last-named
    first out and last in, so even a kill during those few renames never leaves old and new side by side.
    """
    drafts = folder / _DRAFTS
    shutil.rmtree(drafts, ignore_errors=True)
    try:
        for number, (name, content) in enumerate(files.items()):
            with naming(folder / name):
                _write_to_disk(drafts / f"new-{number}", content)
        drafts.mkdir(exist_ok=True)
        with ExitStack() as undo:
            old = [
                path for path in dict.fromkeys([*map(folder.joinpath, reversed([*files])), *outdated]) if path.exists()
            ]
            for number, path in enumerate(old):
                with naming(path):
                    undo.callback(path.rename(drafts / f"old-{number}").rename, path)
            for number, path in enumerate(map(folder.joinpath, files)):
                with naming(path):
                    make_folder(path.parent, undo)
                    undo.callback((drafts / f"new-{number}").rename(path).unlink)
            undo.pop_all()
    finally:
        shutil.rmtree(drafts, ignore_errors=True)


def make_folder(folder: Path, undo: ExitStack) -> None:
    """Make it with its parents. `undo` removes those that were made, if they are still empty."""
    for missing in reversed([each for each in (folder, *folder.parents) if not each.is_dir()]):
        missing.mkdir(exist_ok=True)
        undo.callback(_remove_if_empty, missing)


def remove_stale_drafts(folder: Path) -> None:
    """Remove what `write_atomically` had begun in a process that was killed."""
    for draft in folder.glob(f".{'[0-9a-f]' * 32}.draft"):
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime > _LONGEST_WRITE_S:
                draft.unlink()


def _write_to_disk(path: Path, content: bytes, mode: int = 0o666) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
