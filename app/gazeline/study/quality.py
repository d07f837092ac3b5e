"""Blinks, data loss, precision and the true sampling rate."""

import math
from typing import Any

import numpy as np

from gazeline.recording.gaze_csv import STATUSES
from gazeline.recording.samples import Samples
from gazeline.recording.sidecar import Sidecar
from gazeline.study.fixations import MAX_BLINK_S, Fixation
from gazeline.study.trials import Trial


def find_blinks(time_s: np.ndarray, end_s: np.ndarray, status: np.ndarray) -> np.ndarray:
    """N × 2: the start and end of each run of `blink` rows."""
    rows = np.flatnonzero(status == "blink")
    apart = (np.diff(rows) > 1) | (np.diff(time_s[rows]) > MAX_BLINK_S)
    runs = np.split(rows, np.flatnonzero(apart) + 1) if len(rows) else []
    return np.array([(time_s[run[0]], end_s[run[-1]]) for run in runs]).reshape(-1, 2)


def measure_quality(samples: Samples, blinks: np.ndarray, trial: Trial, sidecar: Sidecar | None) -> dict[str, Any]:
    """A figure that the data leave undefined is None."""
    time_s, status, valid = samples.time_s[trial.rows], samples.status[trial.rows], samples.valid[trial.rows]
    duration_s = trial.end_s - trial.start_s
    blinks = blinks[slice(*np.searchsorted(blinks[:, 0], [trial.start_s, trial.end_s]))]
    steps_s = np.diff(time_s)
    # Counted from the whole span, not step by step: a late frame followed by an early one is no dropped frame.
    dropped = max(round(steps_s.sum() / samples.period_s) - len(steps_s), 0)
    on_screen = ((samples.points_px[trial.rows] >= 0) & (samples.points_px[trial.rows] < samples.screen_size_px)).all(1)
    return {
        "start_s": round(trial.start_s, 6),
        "duration_s": round(duration_s, 6),
        "samples": len(time_s),
        "samples_by_status": {name: int((status == name).sum()) for name in STATUSES},
        "sampling_rate_hz": _ratio(len(steps_s), steps_s.sum()),
        "dropped_frames": dropped,
        "longest_gap_s": round(float(_gaps_s(samples, trial).max()), 4),
        "data_loss": _ratio((~valid).sum(), len(time_s)),
        "data_loss_with_dropped_frames": _ratio((~valid).sum() + dropped, len(time_s) + dropped),
        "off_screen": _ratio((valid & ~on_screen).sum(), valid.sum()),
        **measure_precision(trial.fixations, sidecar),
        "fixations": len(trial.fixations),
        "mean_fixation_s": _ratio(sum(fixation.duration_s for fixation in trial.fixations), len(trial.fixations)),
        "blinks": len(blinks),
        "blinks_per_minute": _ratio(60 * len(blinks), duration_s),
        "mean_blink_s": _ratio(np.diff(blinks).sum(), len(blinks)),
    }


def measure_precision(fixations: list[Fixation], sidecar: Sidecar | None) -> dict[str, float | None]:
    """Unknown for smoothed gaze, which looks more precise than it is. Degrees are those nearest to the eyes."""
    fixations, screen = [] if sidecar and sidecar.smoothing else fixations, sidecar.screen if sidecar else None
    px_per_deg = (
        screen.size_px[0] / screen.size_mm[0] * screen.distance_mm * math.tan(math.radians(1)) if screen else None
    )
    step_px = _median([fixation.step_px for fixation in fixations])
    spread_px = _median([fixation.spread_px for fixation in fixations])
    return {
        "precision_rms_px": step_px,
        "precision_rms_deg": _ratio(step_px, px_per_deg),
        "precision_sd_px": spread_px,
        "precision_sd_deg": _ratio(spread_px, px_per_deg),
    }


def _gaps_s(samples: Samples, trial: Trial) -> np.ndarray:
    """The times without gaze before, between and after a trial's valid samples."""
    valid = samples.valid[trial.rows]
    starts_s, ends_s = samples.time_s[trial.rows][valid], samples.end_s[trial.rows][valid]
    return np.append(starts_s, trial.end_s) - np.append(trial.start_s, ends_s)


def _median(values: list[float]) -> float | None:
    return round(float(np.median(values)), 2) if values else None


def _ratio(numerator: float | None, denominator: float | None) -> float | None:
    return round(float(numerator / denominator), 4) if numerator is not None and denominator else None
