"""The check at a fixation cross. It measures drift, and corrects nothing: one look is too noisy to steer by."""

from dataclasses import dataclass

from gazeline.calibration.correction import Correction
from gazeline.calibration.validation import TargetResult
from gazeline.procedures.runs import CHECK_ATTEMPTS, shots_of
from gazeline.procedures.steps import Looking, Scene, Step, Target


@dataclass(frozen=True)
class CrossLook:
    error_deg: float | None = None
    """None if the gaze never came to rest."""
    passed_id: int | None = None
    """The face whose gaze was found on the cross."""


def look_at_cross(correction: Correction) -> Step[CrossLook]:
    """It ends with a steady look at the screen's centre, or after a few seconds without one."""
    screen = correction.calibration.screen
    assert screen
    centre_px = screen.size_px[0] / 2, screen.size_px[1] / 2
    target = Target(Scene("target", target_px=centre_px), attempts=CHECK_ATTEMPTS)

    def result() -> TargetResult | None:
        return TargetResult.of(correction.calibration, shots_of(target.faces, centre_px))

    frames = yield from Looking(correction.profile.eye).at(target, lambda: bool((it := result()) and it.passes_check))
    last = result()
    return CrossLook(last.error_deg if last else None, frames[0].faces[0].observation.face_id if frames else None)
