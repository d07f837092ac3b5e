"""What one recording shows, as tables. Nothing is written here."""

from dataclasses import asdict, dataclass
from typing import Any

from gazeline.recording.recorded import Recorded
from gazeline.storage.csv_file import Columns
from gazeline.study.fixations import MAX_NOISE_PX, estimate_noise_px, find_fixations
from gazeline.study.quality import find_blinks, measure_quality, pixels_per_degree
from gazeline.study.settings import FixationSettings
from gazeline.study.trials import Trial, split_into_trials, whole_recording

FORMAT_VERSION = 1
MAX_PICTURED_TRIALS = 300
FIXATION_COLUMNS = ("start_s", "end_s", "x_px", "y_px", "duration_s", "samples", "spread_px")


@dataclass(frozen=True, eq=False)
class Findings:
    whole: Trial
    trials: list[Trial]
    tables: dict[str, Columns]
    summary: dict[str, Any]


def examine(recorded: Recorded, settings: FixationSettings) -> Findings:
    samples, screen = recorded.samples, recorded.sidecar.screen if recorded.sidecar else None
    fixations, blinks = find_fixations(samples, settings), find_blinks(samples)
    whole, trials = whole_recording(samples, fixations), split_into_trials(samples, fixations, recorded.markers)
    px_per_deg = pixels_per_degree(screen.size_px[0], screen.size_mm[0], screen.distance_mm) if screen else None
    noise_px = estimate_noise_px(samples)
    warnings = []
    if noise_px is not None and noise_px > MAX_NOISE_PX:
        warnings.append(f"noise of {noise_px:.0f} px is too much to find fixations in (the limit is {MAX_NOISE_PX:g})")
    if late := sum(marker.time_s > whole.end_s + 1 for marker in recorded.markers):
        warnings.append(f"{late} of {len(trials)} markers come after the last frame, and their trials are empty")
    if len(trials) > MAX_PICTURED_TRIALS:
        warnings.append(f"only the first {MAX_PICTURED_TRIALS} of {len(trials)} trials have pictures")
    summary = {
        "format_version": FORMAT_VERSION,
        **measure_quality(samples, blinks, whole, px_per_deg),
        "nominal_rate_hz": round(1 / samples.period_s, 4),
        "screen_size_px": list(samples.screen_size_px),
        "noise_px": noise_px and round(noise_px, 2),
        "method": {"name": "I-DT", **asdict(settings)},
        "warnings": warnings,
        "trials": [
            {"trial": trial.number, "label": trial.label, **measure_quality(samples, blinks, trial, px_per_deg)}
            for trial in trials
        ],
    }
    trial_of = {fixation: trial for trial in trials for fixation in trial.fixations}
    table = {name: [getattr(fixation, name) for fixation in fixations] for name in FIXATION_COLUMNS}
    for column, name in ("trial", "number"), ("label", "label"):
        table[column] = [getattr(trial_of.get(fixation), name, None) for fixation in fixations]
    tables = {"fixations": table, "blinks": {"start_s": blinks[:, 0].tolist(), "end_s": blinks[:, 1].tolist()}}
    return Findings(whole, trials, tables, summary)
