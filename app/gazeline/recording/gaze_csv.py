"""The gaze CSV: one row for each face in each frame."""

from collections.abc import Iterable
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING

from gazeline.sample import COLUMNS, GazeSample
from gazeline.storage.csv_file import CsvFile
from gazeline.storage.tables import as_text_cell

if TYPE_CHECKING:
    from gazeline.tracker import Tracked

_values = attrgetter(*COLUMNS)
_FORMATS = [".6f" if column.startswith("gaze_") or column == "time_s" else ".3f" for column in COLUMNS]


def cells(sample: GazeSample) -> list[str]:
    """A sample as the CSV holds it."""
    return [_cell(value, form) for value, form in zip(_values(sample), _FORMATS, strict=True)]


def _cell(value: object, form: str) -> str:
    if value is None:
        return ""
    if isinstance(value, str):
        return as_text_cell(value)
    return str(value) if isinstance(value, int) else format(value, form)


class GazeCsv(CsvFile):
    """A Sink."""

    def __init__(self, path: Path | None = None, *, overwrite: bool = True) -> None:
        super().__init__(path, COLUMNS, overwrite=overwrite)

    def write(self, tracked: "Tracked") -> None:
        self.write_samples(tracked.samples)

    def write_samples(self, samples: Iterable[GazeSample]) -> None:
        self.write_rows(map(cells, samples))
