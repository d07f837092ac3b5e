"""Event markers: a CSV of `time_s` and `label` beside a recording, on the same clock as its gaze."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np

from gazeline.errors import GazelineError
from gazeline.storage.csv_file import CsvFile
from gazeline.storage.tables import as_text_cell, read_table

_SLACK_S = 1.0
_BIDS_LABELS = ("trial_type", "value", "stim_file")


@dataclass(frozen=True)
class Marker:
    time_s: float
    label: str
    end_s: float | None = None
    """Of an event that is known to end before the next marker."""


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


def read_markers(path: Path, first_s: float = 0.0) -> list[Marker]:
    """In order of time, which markers from several senders need not arrive in.

    A BIDS `events.tsv` is read too. Its onsets count from the recording's first frame, which is at `first_s`.
    """
    table = read_table(path, text=["label", *_BIDS_LABELS], numbers=["time_s", "onset", "duration"])
    if "time_s" in table.numbers or "onset" not in table.numbers:
        table.require(["time_s", "label"])
        times_s, labels, ends_s = table.numbers["time_s"], table.text["label"], np.full(len(table), np.nan)
        table.refuse(np.isnan(times_s), "time_s is empty")
    else:
        times_s, durations_s = (table.numbers["onset"] + first_s).round(6), table.column("duration")
        table.refuse(np.isnan(times_s), "onset is empty")
        labels = next((table.text[name] for name in _BIDS_LABELS if name in table.text), [""] * len(table))
        labels = ["" if label == "n/a" else label for label in labels]
        ends_s = np.where(durations_s > 0, (times_s + durations_s).round(6), np.nan)
    rows = zip(times_s.tolist(), labels, ends_s.tolist(), strict=True)
    markers = [Marker(time_s, _one_line(label), None if np.isnan(end_s) else end_s) for time_s, label, end_s in rows]
    return sorted(markers, key=lambda marker: marker.time_s)


def check_clock(path: Path, markers: list[Marker], first_s: float, last_s: float) -> list[str]:
    """Refuse markers that seem to be on another clock than the frames, and give warnings of stray ones."""
    times_s, length_s = np.array([marker.time_s for marker in markers]), last_s - first_s
    early, late = int((times_s < first_s - _SLACK_S).sum()), int((times_s > last_s + _SLACK_S).sum())
    if not early and not late:
        return []

    def fit(times_s: np.ndarray, start_s: float) -> bool:
        return bool(start_s - _SLACK_S <= times_s[0] and times_s[-1] <= start_s + length_s + _SLACK_S)

    facts = f"{path}: the markers run from {times_s[0]:.1f} to {times_s[-1]:.1f} s"
    facts += f", and the gaze from {first_s:.1f} to {last_s:.1f} s"
    if early and fit(times_s, 0):
        raise GazelineError(f"{facts}. If they count from the recording's start, add {first_s:.6f} to each time_s")
    # Markers planned for a longer session than took place are late too, but not by a factor like this.
    in_ms = late and times_s[-1] > 10 * last_s and fit(times_s / 1000, first_s)
    in_ms = in_ms or (late and times_s[-1] > 10 * length_s and fit(times_s / 1000, 0))
    hint = "; they seem to be in milliseconds, and time_s is in seconds" if in_ms else "; they are on another clock"
    if late == len(markers) or times_s[-1] < first_s - 60:
        raise GazelineError(f"{path}: no marker is near the gaze's times, {first_s:.1f} to {last_s:.1f} s{hint}")
    if in_ms:
        raise GazelineError(f"{facts}, so {late} of {len(markers)} markers come after the last frame{hint}")
    counts = (early, f"before the first frame, at {first_s:.1f}"), (late, f"after the last frame, at {last_s:.1f}")
    return [f"{count} of {len(markers)} markers come {when} s; check their clock" for count, when in counts if count]


def _one_line(label: str) -> str:
    return " ".join(label.replace("\0", "").split())
