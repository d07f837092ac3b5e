"""How far each participant's data can be trusted."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from gazeline.recording.recorded import Recorded
from gazeline.study.fixations import MAX_NOISE_PX, estimate_noise_px
from gazeline.study.quality import measure_precision
from gazeline.study.trials import Trial

POOR_ACCURACY_DEG = 4.0
POOR_PRECISION_DEG, POOR_PRECISION_SHARE = 2.5, 0.05
"""Where no sidecar gives degrees, a share of the screen's longer side: about as much, at a desk."""
POOR_DATA_LOSS = 0.25
POOR_UNCHECKED = 0.05


@dataclass(frozen=True)
class Participant:
    """A row of `participants.csv`. What was not measured is None."""

    participant: str
    screen: str | None = None
    stimuli: int = 0
    accuracy_deg: float | None = None
    accuracy_px: float | None = None
    drift_deg: float | None = None
    """The median error at the fixation crosses."""
    precision_rms_deg: float | None = None
    precision_rms_px: float | None = None
    data_loss: float | None = None
    unchecked: float | None = None
    """The share of the gaze that may be someone else's."""
    poor: list[str] = field(default_factory=list)
    """Why, if it is."""
    left_out: bool = False


def assess(name: str, recorded: Recorded, trials: Sequence[Trial]) -> Participant:
    """Precision and data loss are those of the given trials. Dropped frames count as lost."""
    samples, sidecar = recorded.samples, recorded.sidecar
    validation = sidecar.profile.validation if sidecar and sidecar.profile else None
    drift_deg = (
        float(np.median(sidecar.study.drift_deg)) if sidecar and sidecar.study and sidecar.study.drift_deg else None
    )
    precision = measure_precision([fixation for trial in trials for fixation in trial.fixations], sidecar)
    seen = sum(int(samples.valid[trial.rows].sum()) for trial in trials)
    unchecked = round(sum(int(recorded.unchecked[trial.rows].sum()) for trial in trials) / seen, 4) if seen else None
    shown_s = sum(trial.end_s - trial.start_s for trial in trials)
    data_loss = round(max(1 - seen * samples.period_s / shown_s, 0.0), 4) if shown_s else None
    accuracy_deg, precision_deg = validation.accuracy_deg if validation else None, precision["precision_rms_deg"]
    precision_share = (precision["precision_rms_px"] or 0) / max(samples.screen_size_px) if precision_deg is None else 0
    reasons = {
        f"accuracy worse than {POOR_ACCURACY_DEG:g}°": (accuracy_deg or 0) > POOR_ACCURACY_DEG,
        f"drift over {POOR_ACCURACY_DEG:g}°": (drift_deg or 0) > POOR_ACCURACY_DEG,
        f"precision worse than {POOR_PRECISION_DEG:g}°": (precision_deg or 0) > POOR_PRECISION_DEG,
        f"precision worse than {POOR_PRECISION_SHARE:.0%} of the screen": precision_share > POOR_PRECISION_SHARE,
        f"over {POOR_DATA_LOSS:.0%} of the gaze lost": (data_loss or 0) > POOR_DATA_LOSS,
        f"{unchecked or 0:.0%} of the gaze may be someone else's": (unchecked or 0) > POOR_UNCHECKED,
        "too noisy to find fixations": too_noisy(recorded),
        "saw no stimulus": not trials,
    }
    return Participant(
        participant=name,
        screen="{}×{}".format(*samples.screen_size_px),
        stimuli=len({trial.label for trial in trials}),
        accuracy_deg=accuracy_deg,
        accuracy_px=validation.accuracy_px if validation else None,
        drift_deg=drift_deg,
        precision_rms_deg=precision_deg,
        precision_rms_px=precision["precision_rms_px"],
        data_loss=data_loss,
        unchecked=unchecked,
        poor=[reason for reason, holds in reasons.items() if holds],
    )


def too_noisy(recorded: Recorded) -> bool:
    return (estimate_noise_px(recorded.samples) or 0) > MAX_NOISE_PX
