"""From a gaze CSV to a folder of fixations, pictures and a summary."""

import json
import re
from collections.abc import Iterable
from contextlib import closing
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from gazeline.recording.recorded import Recorded, Samples, read_recorded
from gazeline.sources.images import read_image
from gazeline.storage.csv_file import CsvFile
from gazeline.storage.files import check_output
from gazeline.storage.tables import as_text_cell
from gazeline.study.fixations import MAX_NOISE_PX, estimate_noise_px, find_fixations
from gazeline.study.pictures import Backdrop, draw_heatmap, draw_scanpath
from gazeline.study.quality import find_blinks, pixels_per_degree, summarise
from gazeline.study.settings import DEFAULT_SETTINGS, FixationSettings
from gazeline.study.trials import Trial, split_into_trials, whole_recording

FORMAT_VERSION = 1
PICTURE_PX = 3840
TRIAL_PICTURE_PX = 640
MAX_PICTURED_TRIALS = 300

_OUTPUTS = ("fixations.csv", "blinks.csv", "heatmap.png", "scanpath.png", "summary.json")
_TRIAL_PICTURE = re.compile(r"\d{3}-(heatmap|scanpath)\.jpg")
_FIXATION_FORMATS = {
    "start_s": ".6f",
    "end_s": ".6f",
    "x_px": ".1f",
    "y_px": ".1f",
    "duration_s": ".6f",
    "samples": "d",
    "spread_px": ".1f",
}


@dataclass(frozen=True)
class Report:
    heatmap: Path
    scanpath: Path
    summary: dict[str, Any]
    """What `summary.json` holds."""

    @property
    def headline(self) -> str:
        return (
            "{fixations} fixations and {blinks} blinks in {duration_s:.1f} s at {sampling_rate_hz:.1f} Hz; "
            "{data_loss:.0%} of samples lost"
        ).format(**self.summary)


def analyse(
    csv: Path | str,
    out: Path | str,
    image: Path | str | np.ndarray | None = None,
    markers: Path | str | None = None,
    settings: FixationSettings = DEFAULT_SETTINGS,
) -> Report:
    """Analyse a recording into the folder `out`, replacing an earlier analysis there.

    `image` is what the screen showed, as a file or a BGR array. `markers` stands in for the recording's own.
    """
    out = Path(out)
    recorded = read_recorded(Path(csv), Path(markers) if markers else None)
    picture = read_image(image) if isinstance(image, str | Path) else image
    out.mkdir(parents=True, exist_ok=True)
    for name in _OUTPUTS:
        check_output(out / name, [Path(given) for given in (csv, image, markers) if isinstance(given, str | Path)])

    samples = recorded.samples
    fixations, blinks = find_fixations(samples, settings), find_blinks(samples)
    whole, trials = whole_recording(samples, fixations), split_into_trials(samples, fixations, recorded.markers)
    summary = _summary(recorded, blinks, whole, trials, settings)

    _write_fixations(out / "fixations.csv", whole, trials)
    _write_table(out / "blinks.csv", ["start_s", "end_s"], ([f"{start:.6f}", f"{end:.6f}"] for start, end in blinks))
    _write_pictures(out, "{}.png", Backdrop.of_screen(samples.screen_size_px, picture, PICTURE_PX), samples, whole)
    _write_trial_pictures(out / "trials", picture, samples, trials)
    (out / "summary.json").write_text(json.dumps(summary, indent=2) + "\n")
    return Report(out / "heatmap.png", out / "scanpath.png", summary)


def _summary(
    recorded: Recorded, blinks: np.ndarray, whole: Trial, trials: list[Trial], settings: FixationSettings
) -> dict[str, Any]:
    samples, screen = recorded.samples, recorded.sidecar.screen if recorded.sidecar else None
    px_per_deg = pixels_per_degree(screen.size_px[0], screen.size_mm[0], screen.distance_mm) if screen else None
    noise_px = estimate_noise_px(samples)
    warnings = []
    if noise_px is not None and noise_px > MAX_NOISE_PX:
        warnings.append(f"noise of {noise_px:.0f} px is too much to find fixations in (the limit is {MAX_NOISE_PX:g})")
    if late := sum(marker.time_s > whole.end_s + 1 for marker in recorded.markers):
        warnings.append(f"{late} of {len(trials)} markers come after the last frame, and their trials are empty")
    if len(trials) > MAX_PICTURED_TRIALS:
        warnings.append(f"only the first {MAX_PICTURED_TRIALS} of {len(trials)} trials have pictures")
    return {
        "format_version": FORMAT_VERSION,
        **summarise(samples, blinks, whole, px_per_deg),
        "nominal_rate_hz": round(1 / samples.period_s, 4),
        "screen_size_px": list(samples.screen_size_px),
        "noise_px": noise_px and round(noise_px, 2),
        "method": {"name": "I-DT", **asdict(settings)},
        "warnings": warnings,
        "trials": [
            {"trial": trial.number, "label": trial.label, **summarise(samples, blinks, trial, px_per_deg)}
            for trial in trials
        ],
    }


def _write_fixations(path: Path, whole: Trial, trials: list[Trial]) -> None:
    places = {each: [str(trial.number), as_text_cell(trial.label)] for trial in trials for each in trial.fixations}
    rows = (
        [format(getattr(each, name), form) for name, form in _FIXATION_FORMATS.items()] + places.get(each, ["", ""])
        for each in whole.fixations
    )
    _write_table(path, [*_FIXATION_FORMATS, "trial", "label"], rows)


def _write_table(path: Path, header: list[str], rows: Iterable[list[str]]) -> None:
    with closing(CsvFile(path, header)) as file:
        file.write_rows(rows)


def _write_trial_pictures(folder: Path, picture: np.ndarray | None, samples: Samples, trials: list[Trial]) -> None:
    # Pictures of an earlier analysis with more trials would pass for this one's.
    for earlier in folder.glob("*.jpg"):
        if _TRIAL_PICTURE.fullmatch(earlier.name):
            earlier.unlink()
    if trials:
        folder.mkdir(exist_ok=True)
        backdrop = Backdrop.of_screen(samples.screen_size_px, picture, TRIAL_PICTURE_PX)
        for trial in trials[:MAX_PICTURED_TRIALS]:
            _write_pictures(folder, f"{trial.number:03}-{{}}.jpg", backdrop, samples, trial)


def _write_pictures(folder: Path, pattern: str, backdrop: Backdrop, samples: Samples, trial: Trial) -> None:
    valid = samples.valid[trial.rows]
    durations_s = samples.end_s[trial.rows] - samples.time_s[trial.rows]
    heatmap = draw_heatmap(backdrop, samples.points_px[trial.rows][valid], durations_s[valid])
    for name, drawn in ("heatmap", heatmap), ("scanpath", draw_scanpath(backdrop, trial.fixations)):
        path = folder / pattern.format(name)
        path.write_bytes(cv2.imencode(path.suffix, drawn)[1].tobytes())
