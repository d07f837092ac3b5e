"""From a gaze CSV to a folder of fixations, pictures and a summary."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from gazeline.recording.recorded import SCREEN_COLUMNS, Samples, read_recorded
from gazeline.sources.images import read_image
from gazeline.storage.csv_file import csv_bytes
from gazeline.storage.outputs import check_output
from gazeline.study.findings import MAX_PICTURED_TRIALS, examine
from gazeline.study.pictures import Backdrop, draw_heatmap, draw_scanpath
from gazeline.study.settings import DEFAULT_SETTINGS, FixationSettings
from gazeline.study.trials import Trial

PICTURE_PX, TRIAL_PICTURE_PX = 3840, 640


@dataclass(frozen=True)
class Analysis:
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
) -> Analysis:
    """Analyse a recording into the folder `out`, replacing an earlier analysis there.

    `image` is what the screen showed, as a file or a BGR array. `markers` stands in for the recording's own.
    """
    out, recorded = Path(out), read_recorded(Path(csv), Path(markers) if markers else None, SCREEN_COLUMNS)
    picture = read_image(image) if isinstance(image, str | Path) else image
    samples, findings = recorded.samples, examine(recorded, settings)
    large, small = (Backdrop.of_screen(samples.screen_size_px, picture, px) for px in (PICTURE_PX, TRIAL_PICTURE_PX))
    files = {f"{name}.csv": csv_bytes(table) for name, table in findings.tables.items()}
    files |= _pictures("{}.png", large, samples, findings.whole)
    for trial in findings.trials[:MAX_PICTURED_TRIALS]:
        files |= _pictures(f"trials/{trial.number:03}-{{}}.jpg", small, samples, trial)
    files["summary.json"] = (json.dumps(findings.summary, indent=2) + "\n").encode()
    _write(out, files, [Path(given) for given in (csv, image, markers) if isinstance(given, str | Path)])
    return Analysis(out / "heatmap.png", out / "scanpath.png", findings.summary)


def _pictures(pattern: str, backdrop: Backdrop, samples: Samples, trial: Trial) -> dict[str, bytes]:
    rows = np.arange(*trial.rows.indices(len(samples.valid)))[samples.valid[trial.rows]]
    heatmap = draw_heatmap(backdrop, samples.points_px[rows], samples.end_s[rows] - samples.time_s[rows])
    drawn = {"heatmap": heatmap, "scanpath": draw_scanpath(backdrop, trial.fixations)}
    return {pattern.format(name): cv2.imencode(pattern[-4:], image)[1].tobytes() for name, image in drawn.items()}


def _write(out: Path, files: dict[str, bytes], inputs: list[Path]) -> None:
    for name in files:
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        check_output(out / name, inputs)
    # Pictures of an earlier analysis with more trials would pass for this one's.
    for kind in "heatmap", "scanpath":
        for earlier in out.glob(f"trials/[0-9][0-9][0-9]-{kind}.jpg"):
            earlier.unlink()
    for name, content in files.items():
        (out / name).write_bytes(content)
