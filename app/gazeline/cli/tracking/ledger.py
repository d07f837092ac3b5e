"""Which video each CSV in a folder came from, so that a run can carry on and no video takes another's name."""

import json
import os
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from itertools import chain, count
from pathlib import Path

from gazeline.errors import naming

LEDGER_NAME = ".gazeline-track.jsonl"


@dataclass(frozen=True)
class Entry:
    name: str
    """Of the CSV, without its suffix."""
    video: str
    video_bytes: int
    state: str
    """Changes with the video, the options and the files written."""


class Ledger:
    """A line is added as each video is finished. A line that cannot be read only means that its video is redone."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / LEDGER_NAME
        self._entries: dict[str, Entry] = {}
        for line in self._path.read_bytes().splitlines() if self._path.is_file() else ():
            with suppress(ValueError, TypeError, AttributeError):
                entry = Entry(**json.loads(line))
                if entry.name == Path(entry.name).name and (folder / f"{entry.name}.csv").exists():
                    self._entries[entry.name.casefold()] = entry

    def names(self, videos: Sequence[Path]) -> list[str]:
        """A name for each video's CSV: the one that it has had, or else the shortest that tells it from the rest."""
        had = {entry.video: entry.name for entry in self._entries.values()}
        names = {video: had[real] for video in videos if (real := os.path.realpath(video)) in had}
        taken = {name.casefold() for name in names.values()}
        new = [video for video in videos if video not in names]
        stems = Counter(video.stem.casefold() for video in new)
        wanted = Counter(name for video in new for name in {name.casefold() for name in (video.stem, *_longer(video))})
        for video in new:
            choices = chain(
                [video.stem] * (stems[video.stem.casefold()] == 1),
                (name for name in _longer(video) if wanted[name.casefold()] == 1),
                (name for number in count(1) if (name := f"{_longer(video)[0]}-{number}").casefold() not in wanted),
            )
            names[video] = next(name for name in choices if name.casefold() not in taken and self._is_free(name, video))
            taken.add(names[video].casefold())
        return [names[video] for video in videos]

    def is_done(self, name: str, state: str) -> bool:
        return (entry := self._entries.get(name.casefold())) is not None and entry.state == state

    def note(self, name: str, video: Path, state: str) -> None:
        entry = Entry(name, os.path.realpath(video), video.stat().st_size, state)
        with naming(self._path), self._path.open("a", encoding="ascii") as file:
            file.write(f"\n{json.dumps(asdict(entry))}")

    def _is_free(self, name: str, video: Path) -> bool:
        """A name passes on only to what looks like the same video in a new place."""
        if (entry := self._entries.get(name.casefold())) is None:
            return True
        return not Path(entry.video).exists() and video.is_file() and video.stat().st_size == entry.video_bytes


def _longer(video: Path) -> tuple[str, str]:
    """With its folder, and with its suffix."""
    return f"{Path(os.path.realpath(video.parent)).name}-{video.stem}", video.name
