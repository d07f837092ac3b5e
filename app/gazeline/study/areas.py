"""Areas of interest, and `areas.csv`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gazeline.storage.atomic import write_atomically
from gazeline.storage.csv_file import csv_bytes
from gazeline.storage.outputs import unused_path
from gazeline.storage.tables import read_table
from gazeline.study.stimuli import Stimulus, StimulusIndex

_COLUMNS = ("stimulus", "area", "points_px")


@dataclass(frozen=True)
class Area:
    """One row of `areas.csv`. Rows with the same stimulus and name are the parts of one area."""

    stimulus: str
    name: str
    points_px: tuple[tuple[float, float], ...]
    """In the stimulus's own pixels: two opposite corners of a rectangle, or a polygon's corners."""

    @property
    def outline_px(self) -> np.ndarray:
        """N × 2, with all four corners of a rectangle."""
        if len(self.points_px) > 2:
            return np.array(self.points_px, float)
        (left, top), (right, bottom) = np.sort(self.points_px, axis=0)
        return np.array([(left, top), (right, top), (right, bottom), (left, bottom)], float)

    def contains(self, points_px: np.ndarray) -> np.ndarray:
        """Which of N × 2 points lie in it. One on the border between two areas lies in just one of them."""
        x, y = points_px.T
        inside, corners = np.zeros(len(x), bool), self.outline_px.tolist()
        for (x1, y1), (x2, y2) in zip(corners, [*corners[1:], corners[0]], strict=True):
            if y1 != y2:
                inside ^= ((y1 <= y) != (y2 <= y)) & (x < x1 + (y - y1) * (x2 - x1) / (y2 - y1))
        return inside


def read_areas(path: Path, stimuli: Iterable[Stimulus]) -> list[Area]:
    table, index, areas = read_table(path, text=_COLUMNS, required=_COLUMNS), StimulusIndex(stimuli), []
    for row, (stimulus_name, name, points) in enumerate(zip(*map(table.text.__getitem__, _COLUMNS), strict=True)):
        if (stimulus := index.find(stimulus_name)) is None:
            raise table.error(row, f"there is no stimulus {stimulus_name!r} in stimuli/")
        try:
            areas.append(_checked(Area(stimulus.name, " ".join(name.split()), _parse_points(points)), stimulus.size_px))
        except ValueError as error:
            raise table.error(row, str(error)) from None
    return areas


def write_areas(path: Path, areas: Iterable[Area]) -> None:
    """A file with another header may hold someone's notes, so it is first copied into the folder `replaced`."""
    if path.is_file() and (old := path.read_bytes()).splitlines()[:1] != [",".join(_COLUMNS).encode()]:
        write_atomically(unused_path(path.parent / "replaced" / path.name), old)
    rows = [(area.stimulus, area.name, " ".join(f"{each:z.6g}" for each in np.ravel(area.points_px))) for area in areas]
    write_atomically(path, csv_bytes(_COLUMNS, (dict(zip(_COLUMNS, row, strict=True)) for row in rows)))


def _parse_points(text: str) -> tuple[tuple[float, float], ...]:
    words = re.sub(r",\s|[;()\[\]]", " ", text.replace("−", "-")).split()
    # A comma within a word is a decimal mark, unless the words can only be x,y pairs.
    if len(words) == 1 or all(word.count(",") == 1 for word in words):
        if len(words) >= 4 and len(words) % 2 == 0:
            raise ValueError("the commas in points_px may be decimal marks or part x from y; write it as 10.5 20 …")
        words = " ".join(words).replace(",", " ").split()
    try:
        numbers = [float(word.replace(",", ".")) for word in words]
    except ValueError:
        raise ValueError(f"points_px must be numbers, as x y x y …, not {text[:40]!r}") from None
    if len(numbers) % 2:
        raise ValueError(f"points_px has an odd number of coordinates ({len(numbers)}); each point needs x and y")
    if len(numbers) < 4 or not all(abs(number) < 1e6 for number in numbers):
        raise ValueError("points_px needs two corners of a rectangle, or three or more of a polygon, in pixels")
    return tuple(zip(numbers[::2], numbers[1::2], strict=True))


def _checked(area: Area, size_px: tuple[int, int]) -> Area:
    low, high = area.outline_px.min(0), area.outline_px.max(0)
    if not area.name:
        raise ValueError("the area has no name")
    if (high - low).min() <= 1:
        raise ValueError("the area is no more than a pixel across; points_px is x y x y …, in the stimulus's pixels")
    if (low >= size_px).any() or (high <= 0).any():
        raise ValueError("the area lies outside {}, which is {}×{} px".format(area.stimulus, *size_px))
    return area
