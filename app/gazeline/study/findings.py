"""What one recording's gaze on the screen shows, as tables. Nothing is written here."""

from dataclasses import dataclass
from typing import Any

from gazeline.recording.recorded import Recorded
from gazeline.study.fixations import MAX_NOISE_PX, estimate_noise_px, find_fixations
from gazeline.study.quality import find_blinks, measure_quality
from gazeline.study.settings import DEFAULT_SETTINGS, FixationSettings
from gazeline.study.trials import Trial, fixation_row, split_into_trials, whole_recording


@dataclass(frozen=True, eq=False)
class Findings:
    whole: Trial
    trials: list[Trial]
    fixations: list[dict[str, Any]]
    blinks: list[dict[str, Any]]
    summary: dict[str, Any]
    warnings: list[str]


def examine(recorded: Recorded, settings: FixationSettings = DEFAULT_SETTINGS) -> Findings:
    samples, sidecar, warnings = recorded.samples, recorded.sidecar, [*recorded.warnings]
    fixations, blinks = find_fixations(samples, settings), find_blinks(samples.time_s, samples.end_s, samples.status)
    whole, trials = whole_recording(samples, fixations), split_into_trials(samples, fixations, recorded.markers)
    noise_px = estimate_noise_px(samples)
    if noise_px is not None and noise_px > MAX_NOISE_PX:
        warnings.append(f"noise of {noise_px:.0f} px is too much to find fixations in (the limit is {MAX_NOISE_PX:g})")
    if sidecar and sidecar.smoothing:
        warnings.append("the gaze was smoothed as it was recorded, so its precision cannot be told")
    summary = {
        **measure_quality(samples, blinks, whole, sidecar),
        "nominal_rate_hz": round(1 / samples.period_s, 4),
        "screen_size_px": list(samples.screen_size_px),
        "unchecked_samples": int(recorded.unchecked.sum()),
        "noise_px": noise_px and round(noise_px, 2),
        "trials": [
            {"trial": trial.number, "label": trial.label, **measure_quality(samples, blinks, trial, sidecar)}
            for trial in trials
        ],
    }
    trial_of = {fixation: trial for trial in trials for fixation in trial.fixations}
    fixation_rows = [fixation_row(fixation, trial_of.get(fixation)) for fixation in fixations]
    blink_rows = [{"start_s": start_s, "end_s": end_s} for start_s, end_s in blinks.tolist()]
    return Findings(whole, trials, fixation_rows, blink_rows, summary, warnings)
