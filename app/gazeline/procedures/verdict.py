"""A measured accuracy in words, and what to change if it is poor."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from gazeline.calibration.profile import Profile
from gazeline.calibration.validation import USABLE_DEG, TargetResult
from gazeline.procedures import positioning
from gazeline.tracker import Tracked

GOOD_DEG, FAIR_DEG = 2.0, 3.5
JITTER_DEG = 2.5
MOVED_MM = 70.0
ODD_ONE_OUT = 2.5

_GRADES = (
    (GOOD_DEG, "Good", "It can tell which paragraph, picture or large button you look at."),
    (FAIR_DEG, "Fair", "It can tell which of about twelve parts of the screen you look at."),
    (USABLE_DEG, "Rough", "It can tell which quarter of the screen you look at."),
    (np.inf, "Too poor to use", "It cannot tell where on the screen you look."),
)


def grade(accuracy_deg: float) -> tuple[str, str]:
    """A word or two, and what such an accuracy is good for."""
    return next((word, use) for limit_deg, word, use in _GRADES if accuracy_deg < limit_deg)


def advice(profile: Profile, results: Sequence[TargetResult], frames: Sequence[Tracked]) -> str:
    """The likeliest cause of a result that is not good, from a frame of each look that measured it."""
    if not (found := profile.validation) or found.accuracy_deg < GOOD_DEG:
        return ""
    problems = Counter(positioning.problem(tracked, profile.eye) for tracked in frames)
    if problem := problems.most_common(1)[0][0]:
        return problem
    then_mm = np.median([shot.observation.origin_mm for shot in profile.shots], 0)
    now_mm = np.median([tracked.faces[0].observation.origin_mm for tracked in frames], 0)
    if (moved_mm := np.linalg.norm(now_mm - then_mm)) > MOVED_MM:
        return f"You sit {moved_mm / 10:.0f} cm from where you calibrated. Move back, or calibrate where you sit now."
    if found.precision_deg > JITTER_DEG:
        return "The gaze jitters. Put more light on your face, or sit closer."
    *others_deg, worst_deg = sorted(result.error_deg for result in results)
    if worst_deg > ODD_ONE_OUT * max(others_deg):
        return "One dot was far off. Keep your eyes on each dot until it moves on."
    return "Have the camera at eye level and the light in front of you, with no glare on glasses, and calibrate again."
