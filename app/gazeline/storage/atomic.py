"""Writing that leaves the old file or the whole new one."""

import os
import time
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from gazeline.errors import GazelineError

_LONGEST_WRITE_S = 60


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
