"""A recording as BIDS eye-tracking files: one cyclopean `physio` file at a regular rate, and its events."""

import gzip
import json
import re
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from gazeline.errors import GazelineError
from gazeline.recording.recorded import Recorded, Samples
from gazeline.storage.atomic import write_atomically
from gazeline.storage.csv_file import csv_text
from gazeline.storage.tables import as_text_cell

BIDS_VERSION = "1.11.1"
LONGEST_INTERPOLATED_PERIODS = 2.5
"""One dropped frame is filled in, and no more."""
MAX_ROWS = 10_000_000


@dataclass(frozen=True)
class Entities:
    subject: str
    task: str
    session: str | None = None
    run: int | None = None

    def prefix(self) -> Path:
        """Where this run's files are within the data set, less the end of their names."""
        levels = [_entity("sub", self.subject), *([_entity("ses", self.session)] if self.session else [])]
        run = [] if self.run is None else [_entity("run", str(self.run))]
        return Path(*levels, "beh", "_".join([*levels, _entity("task", self.task), *run]))


def export_bids(
    recorded: Recorded, root: Path, entities: Entities, screen_size_mm: tuple[float, float], screen_distance_mm: float
) -> Path:
    """Add one run to the data set at `root`, which is made if need be, and give the path of its `physio` file."""
    prefix, samples = root / entities.prefix(), recorded.samples
    rate_hz = regular_rate_hz(samples)
    presentation = {
        "ScreenDistance": round(screen_distance_mm / 1000, 4),
        "ScreenOrigin": ["top", "left"],
        "ScreenResolution": list(samples.screen_size_px),
        "ScreenSize": [round(side_mm / 1000, 4) for side_mm in screen_size_mm],
    }
    contents = {
        "recording-eye1_physio.tsv.gz": gzip.compress(_physio_table(*resample(samples, rate_hz)).encode(), 6, mtime=0),
        "recording-eye1_physio.json": _json(_physio_sidecar(recorded, entities.task, rate_hz)),
        "events.tsv": _events_table(recorded).encode(),
        "events.json": _json({"TaskName": entities.task, "StimulusPresentation": presentation}),
    }
    files = {prefix.with_name(f"{prefix.name}_{ending}"): content for ending, content in contents.items()}
    if taken := next((path for path in files if path.exists()), None):
        raise GazelineError(f"{taken} exists and is not overwritten; give another --run or --session")
    if not (description := root / "dataset_description.json").exists():
        name = root.resolve().name or "Gaze recordings"
        generator = {"Name": "Gazeline", "Version": version("gazeline")}
        fields = {"Name": name, "BIDSVersion": BIDS_VERSION, "DatasetType": "raw", "GeneratedBy": [generator]}
        write_atomically(description, _json(fields))
    for path, content in files.items():
        write_atomically(path, content)
    return next(iter(files))


def regular_rate_hz(samples: Samples) -> float:
    """The recording's usual rate, as a whole number where it is within a per cent of one."""
    rate_hz = 1 / samples.period_s
    return round(rate_hz) if abs(round(rate_hz) / rate_hz - 1) < 0.01 else float(f"{rate_hz:.4g}")


def resample(samples: Samples, rate_hz: float) -> tuple[np.ndarray, np.ndarray]:
    """Regular times from the first sample on, and the points at them: NaN during blinks, lost faces and gaps."""
    time_s, points_px = samples.time_s, samples.points_px
    rows = round((time_s[-1] - time_s[0]) * rate_hz) + 1
    if rows > MAX_ROWS:
        raise GazelineError(f"time_s spans {time_s[-1] - time_s[0]:.0f} s, past the limit of {MAX_ROWS:,} rows")
    grid_s = time_s[0] + np.arange(rows) / rate_hz
    after = np.searchsorted(time_s, grid_s).clip(1, len(time_s) - 1)
    step_s = time_s[after] - time_s[after - 1]
    share = ((grid_s - time_s[after - 1]) / step_s).clip(0, 1)
    resampled_px = points_px[after - 1] + share[:, None] * (points_px[after] - points_px[after - 1])
    resampled_px[step_s > LONGEST_INTERPOLATED_PERIODS * samples.period_s] = np.nan
    # At the edge of a gap there is nothing to interpolate towards, but the nearest sample still holds.
    nearest = after - (share < 0.5)
    at_edge = np.isnan(resampled_px[:, 0]) & (abs(time_s[nearest] - grid_s) <= 0.5 / rate_hz)
    resampled_px[at_edge] = points_px[nearest[at_edge]]
    return grid_s, resampled_px


def _physio_table(time_s: np.ndarray, points_px: np.ndarray) -> str:
    rows = zip(time_s.tolist(), points_px.tolist(), strict=True)
    return "".join(f"{at_s:.6f}\t{x:.2f}\t{y:.2f}\n" for at_s, (x, y) in rows).replace("nan", "n/a")


def _physio_sidecar(recorded: Recorded, task: str, rate_hz: float) -> dict[str, Any]:
    fields = {
        "TaskName": task,
        "PhysioType": "eyetrack",
        "RecordedEye": "cyclopean",
        "SampleCoordinateSystem": "gaze-on-screen",
        "SamplingFrequency": rate_hz,
        "StartTime": 0,
        "Columns": ["timestamp", "x_coordinate", "y_coordinate"],
        "timestamp": {"Description": "Time on the clock of the gaze CSV.", "Units": "s"},
        "x_coordinate": {"Description": "Gaze, rightwards from the screen's left edge.", "Units": "pixel"},
        "y_coordinate": {"Description": "Gaze, downwards from the screen's top edge.", "Units": "pixel"},
        "ManufacturersModelName": "Gazeline",
        "EyeTrackingMethod": "Appearance-based: a neural network on camera images of both eyes",
        "RawDataFilters": "Linear resampling to a regular rate, across at most one dropped frame",
    }
    if sidecar := recorded.sidecar:
        fields["SoftwareVersions"] = ", ".join(f"{name} {version}" for name, version in sidecar.versions.items())
        if sidecar.smoothing:
            fields["RawDataFilters"] = f"Gazeline's smoothing at {sidecar.smoothing:g}. {fields['RawDataFilters']}"
        if sidecar.profile and sidecar.profile.validation:
            fields["AverageCalibrationError"] = round(sidecar.profile.validation.accuracy_deg, 3)
    return fields


def _events_table(recorded: Recorded) -> str:
    """A row for each marker, lasting until the next; with none, one row for the whole recording."""
    first_s, last_s = recorded.samples.time_s[0], recorded.samples.end_s[-1]
    onsets_s = [marker.time_s for marker in recorded.markers] or [first_s]
    labels = [as_text_cell(marker.label) or "n/a" for marker in recorded.markers] or ["recording"]
    events = zip(onsets_s, [*onsets_s[1:], last_s], labels, strict=True)
    rows = [[f"{start_s - first_s:.6f}", f"{max(end_s - start_s, 0):.6f}", label] for start_s, end_s, label in events]
    return csv_text([["onset", "duration", "trial_type"], *rows], "\t")


def _entity(key: str, label: str) -> str:
    label = label.removeprefix(f"{key}-")
    if not re.fullmatch("[0-9a-zA-Z+]{1,60}", label):
        raise GazelineError(f"BIDS allows only letters and digits in a name, so {key}-{label} cannot be one")
    return f"{key}-{label}"


def _json(fields: dict[str, Any]) -> bytes:
    return (json.dumps(fields, indent=2) + "\n").encode()
