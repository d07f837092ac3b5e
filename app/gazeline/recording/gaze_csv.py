"""The gaze CSV, written and read: one row for each face in each frame."""

from collections.abc import Collection, Iterable, Iterator
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, get_args

import numpy as np

from gazeline.sample import COLUMNS, GazeSample, Status
from gazeline.storage.csv_file import CsvFile
from gazeline.storage.tables import Table, as_text_cell, read_table

if TYPE_CHECKING:
    from gazeline.tracker import Tracked

STATUSES: tuple[str, ...] = get_args(Status)

_TEXT_COLUMNS = ("status", "file")
_WHOLE_COLUMNS = ("frame", "face_id", "screen_width_px", "screen_height_px")
_values = attrgetter(*COLUMNS)
_FORMATS = [".6f" if column.startswith("gaze_") or column == "time_s" else ".3f" for column in COLUMNS]


def cells(sample: GazeSample) -> list[str]:
    """A sample as the CSV holds it."""
    return [_cell(value, form) for value, form in zip(_values(sample), _FORMATS, strict=True)]


def _cell(value: object, form: str) -> str:
    if isinstance(value, str):
        return as_text_cell(value)
    return "" if value is None else str(value) if isinstance(value, int) else format(value, form)


class GazeCsv(CsvFile):
    """A Sink."""

    def __init__(self, path: Path | None = None, *, overwrite: bool = True) -> None:
        super().__init__(path, COLUMNS, overwrite=overwrite)

    def write(self, tracked: Tracked) -> None:
        self.write_samples(tracked.samples)

    def write_samples(self, samples: Iterable[GazeSample]) -> None:
        self.write_rows(map(cells, samples))


def read_gaze(path: Path, columns: Collection[str] = COLUMNS) -> Table:
    """Every face's rows, in order of time, with those of `columns` that the file has."""
    text = {"status", *columns}.intersection(_TEXT_COLUMNS)
    table = read_table(path, text=text, numbers={"time_s", *columns} - text, required=["status", "time_s"])
    table.text["status"] = status = [each.lower() for each in table.text["status"]]
    # A power cut can stop a file in the middle of its last row, which then lacks its status or part of its size.
    heights = table.column("screen_height_px")
    if len(table) > 2 and (status[-1] not in STATUSES or heights[-1] < heights[-2]):
        table = table[:-1]
    time_s = table.numbers["time_s"]
    table.refuse(np.isnan(time_s), "time_s is empty; unrelated stills have no course in time")
    table.refuse(np.diff(time_s, prepend=-np.inf) < 0, "time_s runs backwards; give one recording, sorted by time")
    table.refuse(~np.isin(table.text["status"], STATUSES), f"status is none of {', '.join(STATUSES)}")
    return table


def rows_by_face(table: Table, wanted: np.ndarray) -> dict[int, np.ndarray]:
    """Each face's rows among the `wanted` ones, by `face_id`. A table without that column has only face 0."""
    ids, rows = np.nan_to_num(table.column("face_id")).astype(int), np.flatnonzero(wanted)
    rows = rows[np.argsort(ids[rows], kind="stable")]
    return {int(ids[own[0]]): own for own in np.split(rows, np.flatnonzero(np.diff(ids[rows])) + 1) if len(own)}


def gaze_samples(table: Table) -> Iterator[GazeSample]:
    """The rows of `read_gaze`, or of a slice of it, as the samples that they were."""
    columns: dict[str, list] = {"frame": table.lines.tolist()}
    columns |= {name: [cell or None for cell in text] for name, text in table.text.items()}
    for name, values in table.numbers.items():
        kind = int if name in _WHOLE_COLUMNS else float
        columns[name] = [kind(value) if value == value else None for value in values.tolist()]
    return (GazeSample(**dict(zip(columns, row, strict=True))) for row in zip(*columns.values(), strict=True))
