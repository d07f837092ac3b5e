"""Event markers: a CSV of `time_s` and `label` beside a recording, on the same clock as its gaze."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np

from gazeline.storage.csv_file import CsvFile
from gazeline.storage.tables import as_text_cell, read_table

MARKERS_SUFFIX = ".markers.csv"


@dataclass(frozen=True)
class Marker:
    time_s: float
    label: str


class MarkerSource(Protocol):
    """Markers from another program, stamped on the capture clock."""

    def poll(self, patience_s: float = 0.0) -> list[Marker]:
        """Those that came since the last call. It may wait for `patience_s` for those that are on their way."""

    def close(self) -> None: ...


class MarkerFile(CsvFile):
    def __init__(self, path: Path) -> None:
        super().__init__(path, ["time_s", "label"], overwrite=False)

    def write(self, marker: Marker) -> None:
        self.write_rows([[f"{marker.time_s:.6f}", as_text_cell(_one_line(marker.label))]])


def read_markers(path: Path) -> list[Marker]:
    """In order of time, which markers from several senders need not arrive in."""
    table = read_table(path, text=["label"], numbers=["time_s"], required=["time_s", "label"])
    times_s = table.numbers["time_s"]
    table.refuse(np.isnan(times_s), "time_s is empty")
    markers = map(Marker, times_s.tolist(), map(_one_line, table.text["label"]))
    return sorted(markers, key=lambda marker: marker.time_s)


def _one_line(label: str) -> str:
    return " ".join(label.replace("\0", "").split())
