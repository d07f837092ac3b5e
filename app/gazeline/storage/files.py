"""Where Gazeline keeps things, and ways of writing that lose nothing."""

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path
from uuid import uuid4

from gazeline.errors import GazelineError

_LONGEST_WRITE_S = 60


def home_dir() -> Path:
    """The folder of settings and profiles: GAZELINE_HOME, or the system's usual place. It may not exist yet."""
    from platformdirs import user_data_dir

    return Path(os.environ.get("GAZELINE_HOME") or user_data_dir("gazeline", appauthor=False))


def profiles_dir() -> Path:
    return home_dir() / "profiles"


def write_atomically(path: Path, content: bytes | str, *, private: bool = False) -> None:
    """Leave the old file or the whole new one, whatever happens. A private file is readable by its owner only."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid4().hex}.draft")
    mode = 0o600 if private else 0o666
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise GazelineError(f"cannot write {path}: {error.strerror}") from error
    finally:
        draft.unlink(missing_ok=True)


def remove_stale_drafts(folder: Path) -> None:
    """Remove what `write_atomically` had begun in a process that was killed."""
    for draft in folder.glob(f".{'[0-9a-f]' * 32}.draft"):
        with suppress(FileNotFoundError):
            if time.time() - draft.stat().st_mtime > _LONGEST_WRITE_S:
                draft.unlink()


def unused_path(path: Path) -> Path:
    """`path`, or the first of name-2.ext, name-3.ext and so on that does not exist."""
    candidates = (path if number == 1 else path.with_stem(f"{path.stem}-{number}") for number in count(1))
    return next(candidate for candidate in candidates if not candidate.exists())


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
