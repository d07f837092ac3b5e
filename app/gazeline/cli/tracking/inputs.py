"""Whether `track` was given one source or many videos, and which."""

import os
from collections.abc import Sequence
from glob import glob
from pathlib import Path

from gazeline.cli.tracking.outputs import Outputs
from gazeline.errors import GazelineError
from gazeline.storage.suffixes import VIDEO_SUFFIXES

_SUFFIXES = (*VIDEO_SUFFIXES, ".bag", ".db3")


def expanded(sources: Sequence[str]) -> list[str]:
    """Windows leaves wildcards to the program."""
    return [name for text in sources for name in _matches(text) or [text]]


def _matches(text: str) -> list[str]:
    return [] if os.path.lexists(text) else sorted(glob(text.replace("[", "[[]")))  # noqa: PTH207


def is_many(sources: Sequence[str], outputs: Outputs) -> bool:
    """One video counts if it goes into a folder. A folder of both videos and pictures does unless it goes to a CSV."""
    if len(sources) > 1:
        return True
    path = Path(sources[0]).expanduser()
    if not path.is_dir():
        return outputs.into_folder and path.suffix.lower() in _SUFFIXES
    if not sources[0] or not _files(path, _SUFFIXES):
        return False
    if (output := outputs.output) and Path(output).suffix.lower() != ".csv" and not Path(output).is_char_device():
        return True
    from gazeline.sources.source import STILL_SUFFIXES

    return not _files(path, STILL_SUFFIXES)


def videos_in(sources: Sequence[str]) -> list[Path]:
    """Each once. A name that does not exist stays, and is reported in its turn."""
    videos: dict[Path, Path] = {}
    for path in (Path(text).expanduser() for text in sources):
        if not (found := _files(path, _SUFFIXES) if path.is_dir() else [path]):
            raise GazelineError(f"{path}: the folder holds no video")
        for video in found:
            videos.setdefault(Path(os.path.realpath(video)), video)
    return list(videos.values())


def _files(folder: Path, suffixes: Sequence[str]) -> list[Path]:
    named = (path for path in folder.iterdir() if path.suffix.lower() in suffixes and not path.name.startswith("."))
    return sorted(path for path in named if not path.is_dir())
