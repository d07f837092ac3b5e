"""What a user may choose about fixations. The defaults suit a webcam at 30 Hz."""

from dataclasses import dataclass


@dataclass(frozen=True)
class FixationSettings:
    min_duration_s: float = 0.15
    """For how long the gaze must have been seen at one place; gaps do not count."""
    min_saccade_px: float = 40.0
    """Places nearer to each other than this, about 1° on a desktop screen, are one place."""
    max_gap_s: float = 0.3
    """The longest time without gaze that a fixation may span. A blink may last half a second."""


DEFAULT_SETTINGS = FixationSettings()
