"""Whole runs of steps: calibrating, validating, correcting drift and taking in a guest."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from gazeline.calibration.camera_identity import CameraIdentity
from gazeline.calibration.correction import Correction, Corrector, calibration_of, complaint
from gazeline.calibration.fit import Calibration
from gazeline.calibration.profile import Profile
from gazeline.calibration.shots import Display, Eye, Shot, spread_out
from gazeline.calibration.validation import USABLE_DEG, TargetResult, accuracy_of
from gazeline.errors import GazelineError
from gazeline.procedures.steps import READING_S, Looking, Scene, Step, Target, move_head, position
from gazeline.tracker import Tracked, TrackedFace, Tracker

MARGIN = 0.07
SHOTS_PER_TARGET = 5
VALIDATION_TARGETS = ((0.27, 0.24), (0.76, 0.28), (0.73, 0.76), (0.24, 0.72))
"""As shares of the screen. None is a calibration target."""
LOOKING_AWAY_DEG = 12.0
GUEST = "Guest"


@dataclass(frozen=True)
class Plan:
    path: Path
    targets: int = 9
    eye: Eye = "both"
    head_step: bool = True


@dataclass(frozen=True, eq=False)
class Outcome:
    profile: Profile
    results: tuple[TargetResult, ...] = ()

    @property
    def usable(self) -> bool:
        return self.profile.validation is not None and self.profile.validation.accuracy_deg < USABLE_DEG

    @property
    def summary(self) -> str:
        name, found = self.profile.name, self.profile.validation
        if not self.results or not found:
            return f"{name}: {'drift corrected' if self.profile.drift else 'ready'}"
        return (
            f"{name}: accuracy {found.accuracy_deg:.1f}° ({found.accuracy_px:.0f} px),"
            f" precision {found.precision_deg:.1f}° ({found.precision_px:.0f} px), on {found.targets} fresh targets"
        )


def grid(count: int) -> list[tuple[float, float]]:
    """5, 9 or 16 places as shares of the screen, in an order that keeps the jumps short."""
    if count == 5:
        return [(0.5, 0.5), *grid(4)]
    lines = np.linspace(MARGIN, 1 - MARGIN, round(count**0.5)).round(3).tolist()
    return [(x, y) for row, y in enumerate(lines) for x in lines[:: -1 if row % 2 else 1]]


def targets_at(places: Sequence[tuple[float, float]], display: Display, first_text: str) -> list[Target]:
    width_px, height_px = display.size_px
    targets = [Target(Scene("target", "", (x * width_px, y * height_px))) for x, y in places]
    targets[0] = Target(replace(targets[0].scene, text=first_text), READING_S * 0.7)
    return targets


def calibrate(display: Display, plan: Plan, tracker: Tracker) -> Step[Outcome]:
    seated = yield from position(plan.eye)
    looking = Looking(plan.eye)
    dots = targets_at(grid(plan.targets), display, "Follow the dot with your eyes")
    lens = Target(Scene("lens", "Look into the camera's lens until the screen lights up"), READING_S)
    camera = CameraIdentity.of(seated.frame, tracker.camera_name)
    blank = Profile(plan.path.stem, (), tracker.model.fingerprint, camera, display, plan.eye, path=plan.path)
    profile = yield from _fitted(blank, [*dots, lens], looking)
    if plan.head_step:
        centre_px = display.size_px[0] / 2, display.size_px[1] / 2
        faces = yield from move_head(centre_px, plan.eye)
        profile = replace(profile, shots=profile.shots + _shots(faces, centre_px))
    return (yield from _validated(profile, calibration_of(profile), display, looking))


def validate(display: Display, profile: Profile, tracker: Tracker) -> Step[Outcome]:
    seated = yield from position(profile.eye)
    correction = _with_screen(profile, tracker, seated)
    return (yield from _validated(correction.profile, correction.calibration, display, Looking(profile.eye)))


def correct_drift(display: Display, profile: Profile, tracker: Tracker) -> Step[Outcome]:
    (target,) = targets_at([(0.5, 0.5)], display, "Look at the dot")
    frames = yield from Looking(profile.eye).at(target)
    if not frames:
        raise GazelineError("the gaze did not come to rest on the dot, so nothing was changed")
    correction = _with_screen(profile, tracker, frames[0])
    shots = _shots(spread_out(target.faces, SHOTS_PER_TARGET), target.scene.target_px)
    result = TargetResult.of(correction.calibration, shots)
    if result is None or result.error_deg > LOOKING_AWAY_DEG:
        raise GazelineError("the gaze fell too far from the dot to be drift, so nothing was changed; calibrate again")
    assert profile.display
    # A profile keeps its shots in the pixels it was made with, whatever the monitor's resolution is now.
    centre_px = profile.display.size_px[0] / 2, profile.display.size_px[1] / 2
    return Outcome(replace(correction.profile, drift=tuple(replace(shot, point_px=centre_px) for shot in shots)))


def welcome_guest(display: Display, profile: Profile, tracker: Tracker) -> Step[Outcome]:
    """Fit a new person to the screen as `profile` has placed it."""
    seated = yield from position("both")
    screen = _with_screen(profile, tracker, seated).calibration.screen
    guest = Profile(GUEST, (), tracker.model.fingerprint, profile.camera, display, borrowed_screen=screen)
    targets = targets_at(grid(5), display, "Follow the dot with your eyes")
    return Outcome((yield from _fitted(guest, targets, Looking("both"))))


def _fitted(blank: Profile, targets: list[Target], looking: Looking) -> Step[Profile]:
    """Show every target, and then again those that the fit finds the user did not look at."""
    due = targets
    while due:
        for target in due:
            yield from looking.at(target)
        seen = [target for target in targets if target.faces]
        if len(seen) <= len(targets) / 2:
            raise GazelineError(f"the gaze came to rest on only {len(seen)} targets, so nothing was changed")
        looks = [_shots(spread_out(target.faces, SHOTS_PER_TARGET), target.scene.target_px) for target in seen]
        profile = replace(blank, shots=sum(looks, ()))
        believed = np.split(calibration_of(profile).believed, np.cumsum([len(look) for look in looks])[:-1])
        due = [target for target, each in zip(seen, believed, strict=True) if target.attempts and not each.any()]
        for target in due:
            target.lead_s = READING_S
    return profile


def _validated(profile: Profile, calibration: Calibration, display: Display, looking: Looking) -> Step[Outcome]:
    targets = targets_at(VALIDATION_TARGETS, display, "A few more dots, to measure the result")
    results = []
    for target in targets:
        if result := (yield from _result(calibration, target, looking)):
            results.append(result)
    if len(results) < len(targets) / 2:
        raise GazelineError("too few of the last dots were seen to measure the result, so nothing was changed")
    return Outcome(replace(profile, validation=accuracy_of(results)), tuple(results))


def _result(calibration: Calibration, target: Target, looking: Looking) -> Step[TargetResult | None]:
    def result() -> TargetResult | None:
        return TargetResult.of(calibration, _shots(target.faces, target.scene.target_px))

    # A look that is far off is tried again, but the last one counts however bad it is.
    yield from looking.at(target, lambda: (latest := result()) is not None and latest.error_deg < LOOKING_AWAY_DEG)
    return result()


def _with_screen(profile: Profile, tracker: Tracker, tracked: Tracked) -> Correction:
    correction = Corrector(profile).correction(tracker.model, tracker.setup(tracked.frame))
    if correction.calibration.screen is None:
        raise GazelineError(complaint(profile, correction.misfit or "it was fitted to directions"))
    return correction


def _shots(faces: Sequence[TrackedFace], point_px: tuple[float, float] | None) -> tuple[Shot, ...]:
    """Of a point on the screen, or else of the lens."""
    if point_px is None:
        return tuple(Shot.at_lens(face.observation, face.estimate) for face in faces)
    return tuple(Shot(face.observation, face.estimate, point_px=point_px) for face in faces)
