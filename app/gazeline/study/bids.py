"""A recording as BIDS eye-tracking files: one cyclopean `physio` file at a regular rate, and its events."""

import gzip
import json
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from gazeline.errors import GazelineError
from gazeline.recording.markers import Marker
from gazeline.recording.recorded import Recorded
from gazeline.recording.samples import Samples
from gazeline.storage.atomic import write_together
from gazeline.storage.csv_file import csv_text
from gazeline.storage.outputs import Kind, check_replaceable, file_head, guarded_folder
from gazeline.study.folder import Study
from gazeline.study.pooling import EVERYONE, Selection, read_recordings
from gazeline.study.stimuli import Stimulus, StimulusIndex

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


@dataclass(frozen=True)
class Viewing:
    """The screen's size and distance, as far as they were measured. The rest is taken from each sidecar."""

    size_mm: tuple[float, float] | None = None
    distance_mm: float | None = None


FROM_SIDECARS = Viewing()


def export_bids(
    recorded: Recorded, root: Path, entities: Entities, viewing: Viewing = FROM_SIDECARS, replace: bool = False
) -> Path:
    """Add one run to the data set at `root`, which is made if need be, and give the path of its `physio` file."""
    files = _run_files(recorded, entities, viewing)
    _write(root, files, replace)
    return root / next(iter(files))


def export_study(
    study: Study,
    root: Path,
    task: str,
    session: str | None = None,
    run: int | None = None,
    viewing: Viewing = FROM_SIDECARS,
    selection: Selection = EVERYONE,
    replace: bool = False,
) -> tuple[list[Path], list[str]]:
    """Add every participant and the stimuli to a data set. Gives the `physio` files, and warnings."""
    stimuli, files, physio, warnings = study.stimuli(), dict[str, bytes](), [], []
    selection, subjects = selection.within(study), dict[str, str]()
    for name, recorded in read_recordings(study, selection):
        if recorded is None:
            warnings += [] if name in selection.leave_out else [f"{name} is left out: no gaze on the screen"]
            continue
        subject = re.sub("[^0-9a-zA-Z]", "", unicodedata.normalize("NFKD", name.removeprefix("sub-")))
        if not subject or subjects.setdefault(subject.lower(), name) != name:
            raise GazelineError(
                f"{recorded.rows.path}: BIDS names have only letters and digits, and by those {name} "
                f"cannot be told from {subjects.get(subject.lower(), 'nobody')}; rename its files"
            )
        own = _run_files(recorded, Entities(subject, task, session, run), viewing, stimuli)
        files |= own
        physio.append(root / next(iter(own)))
        warnings += [f"{name}: {warning}" for warning in recorded.warnings]
    if not physio:
        raise GazelineError(f"{study.root}: every participant is left out, or has no gaze on the screen")
    _write(root, files | {f"stimuli/{stimulus.name}": stimulus.path.read_bytes() for stimulus in stimuli}, replace)
    return physio, warnings


def _run_files(
    recorded: Recorded, entities: Entities, viewing: Viewing, stimuli: Sequence[Stimulus] = ()
) -> dict[str, bytes]:
    samples, screen = recorded.samples, recorded.sidecar.screen if recorded.sidecar else None
    size_mm = viewing.size_mm or (screen.size_mm if screen else None)
    distance_mm = viewing.distance_mm or (screen.distance_mm if screen else None)
    if size_mm is None or distance_mm is None:
        needed = "--screen-size-mm WxH and --screen-distance-mm D"
        raise GazelineError(f"{recorded.rows.path}: no sidecar tells its screen; give {needed}")
    rate_hz = regular_rate_hz(samples)
    presentation = {
        "ScreenDistance": round(distance_mm / 1000, 4),
        "ScreenOrigin": ["top", "left"],
        "ScreenResolution": list(samples.screen_size_px),
        "ScreenSize": [round(side_mm / 1000, 4) for side_mm in size_mm],
    }
    contents = {
        "recording-eye1_physio.tsv.gz": gzip.compress(_physio_table(*resample(samples, rate_hz)).encode(), 6, mtime=0),
        "recording-eye1_physio.json": _json(_physio_sidecar(recorded, entities.task, rate_hz)),
        "events.tsv": _events_table(recorded, stimuli).encode(),
        "events.json": _json({"TaskName": entities.task, "StimulusPresentation": presentation}),
    }
    return {f"{entities.prefix().as_posix()}_{ending}": content for ending, content in contents.items()}


def _write(root: Path, files: dict[str, bytes], replace: bool) -> None:
    """A file that is there already as it should be is left alone, so that an export can be run again."""
    with guarded_folder(root):
        files = {
            name: new
            for name, new in files.items()
            if not ((root / name).is_file() and (root / name).read_bytes() == new)
        }
        for path in filter(Path.exists, map(root.joinpath, files)):
            if not replace:
                raise GazelineError(f"{path} exists with other content; give another --run or --session, or --replace")
            check_replaceable(path, (), Kind("part of a run that Gazeline exported", _is_exported))
        if not (root / "dataset_description.json").exists():
            generator = {"Name": "Gazeline", "Version": version("gazeline")}
            fields = {
                "Name": root.resolve().name or "Gaze recordings",
                "BIDSVersion": BIDS_VERSION,
                "DatasetType": "raw",
            }
            files["dataset_description.json"] = _json(fields | {"GeneratedBy": [generator]})
        write_together(root, files)


def _is_exported(path: Path) -> bool:
    run = re.sub(r"_(recording-eye1_physio|events)\..*", "", path.name)
    physio = path.with_name(f"{run}_recording-eye1_physio.json")
    return physio.is_file() and b'"ManufacturersModelName": "Gazeline"' in file_head(physio)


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
    if recorded.warnings:
        fields["GazelineWarnings"] = recorded.warnings
    if sidecar := recorded.sidecar:
        fields["SoftwareVersions"] = ", ".join(f"{name} {version}" for name, version in sidecar.versions.items())
        if sidecar.smoothing:
            fields["RawDataFilters"] = f"Gazeline's smoothing at {sidecar.smoothing:g}. {fields['RawDataFilters']}"
        if sidecar.profile and sidecar.profile.validation:
            fields["AverageCalibrationError"] = round(sidecar.profile.validation.accuracy_deg, 3)
    return fields


def _events_table(recorded: Recorded, stimuli: Sequence[Stimulus]) -> str:
    """A row for each marker, lasting until the next; with none, one row for the whole recording."""
    first_s, last_s, index = recorded.samples.time_s[0], recorded.samples.end_s[-1], StimulusIndex(stimuli)
    markers = recorded.markers or [Marker(first_s, "recording")]
    rows = [["onset", "duration", "trial_type", "stim_file"]]
    for marker, next_s in zip(markers, [*(marker.time_s for marker in markers[1:]), last_s], strict=True):
        duration_s, stimulus = max((marker.end_s or next_s) - marker.time_s, 0), index.find(marker.label)
        times = f"{marker.time_s - first_s:z.6f}", f"{duration_s:.6f}"
        rows.append([*times, marker.label or "n/a", stimulus.name if stimulus else "n/a"])
    return csv_text((row if stimuli else row[:-1] for row in rows), "\t")


def _entity(key: str, label: str) -> str:
    label = label.removeprefix(f"{key}-")
    if not re.fullmatch("[0-9a-zA-Z+]{1,60}", label):
        raise GazelineError(f"BIDS allows only letters and digits in a name, so {key}-{label} cannot be one")
    return f"{key}-{label}"


def _json(fields: dict[str, Any]) -> bytes:
    return (json.dumps(fields, indent=2) + "\n").encode()
