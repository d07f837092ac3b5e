"""Whether `track` was given one source or many videos, and which."""

import os
from collections.abc import Sequence
from glob import glob
from pathlib import Path

from gazeline.errors import GazelineError

VIDEO_SUFFIXES = (
    ".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".wmv", ".asf", ".mpg", ".mpeg", ".mts", ".m2ts", ".ts", ".vob",
    ".flv", ".3gp", ".ogv", ".mxf", ".dv", ".mjpeg", ".h264", ".hevc", ".bag", ".db3",
)  # fmt: skip


def expanded(sources: Sequence[str]) -> list[str]:
    """Windows leaves wildcards to the program."""
    return [name for text in sources for name in _matches(text) or [text]]


def _matches(text: str) -> list[str]:
    return [] if os.path.lexists(text) else sorted(glob(text.replace("[", "[[]")))  # noqa: PTH207


def is_many(sources: Sequence[str], output: str | None) -> bool:
    """One video counts if it goes into a folder. A folder of both videos and pictures does unless it goes to a CSV."""
    if len(sources) > 1:
        return True
    path = Path(sources[0]).expanduser()
    if not path.is_dir():
        into_folder = output is not None and (output.endswith(("/", os.sep)) or Path(output).is_dir())
        return into_folder and path.suffix.lower() in VIDEO_SUFFIXES
    if not sources[0] or not _files(path, VIDEO_SUFFIXES):
        return False
    if output and Path(output).suffix.lower() != ".csv" and not Path(output).is_char_device():
        return True
    from gazeline.sources.source import STILL_SUFFIXES

    return not _files(path, STILL_SUFFIXES)


def videos_in(sources: Sequence[str]) -> list[Path]:
    """Each once. A name that does not exist stays, and is reported in its turn."""
    videos: dict[Path, Path] = {}
    for path in (Path(text).expanduser() for text in sources):
        if not (found := _files(path, VIDEO_SUFFIXES) if path.is_dir() else [path]):
            raise GazelineError(f"{path}: the folder holds no video")
        for video in found:
            videos.setdefault(Path(os.path.realpath(video)), video)
    return list(videos.values())


def _files(folder: Path, suffixes: Sequence[str]) -> list[Path]:
    named = (path for path in folder.iterdir() if path.suffix.lower() in suffixes and not path.name.startswith("."))
    return sorted(path for path in named if not path.is_dir())
