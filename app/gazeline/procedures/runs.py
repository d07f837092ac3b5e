"""Whole runs of steps: calibrating, validating, correcting drift and taking in a guest."""

import math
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
from gazeline.procedures import verdict
from gazeline.procedures.pursuit import Glide, followed_points
from gazeline.procedures.steps import (
    HEAD_S,
    NO_STAGE,
    READING_S,
    Looking,
    Scene,
    Stage,
    Step,
    Target,
    follow,
    move_head,
    position,
)
from gazeline.tracker import Tracked, TrackedFace, Tracker

MARGIN = 0.07
SHOTS_PER_TARGET = 5
VALIDATION_TARGETS = ((0.27, 0.24), (0.76, 0.28), (0.73, 0.76), (0.24, 0.72))
"""As shares of the screen. None is a calibration target."""
LOOKING_AWAY_DEG = 12.0
GLIDE_S_PER_TARGET, LEAST_GLIDE_S = 1.0, 7.0
CHECK_ATTEMPTS = 2
CENTRE = (0.5, 0.5)
GUEST, GUEST_TARGETS = "Guest", 5
GUEST_REACH = 0.15
"""Of the screen's width. Most of a guest's looks must land this near their targets."""
FOLLOW = "Follow the dot with your eyes"
SIT, LENS, HEAD, MEASURE = "Sit comfortably", "Look into the camera", "Turn your head", "Measure with 4 dots"


@dataclass(frozen=True)
class Plan:
    path: Path | None = None
    """With none, the profile is not saved."""
    targets: int = 9
    eye: Eye = "both"
    head_step: bool = True
    moving: bool = False
    """One target that glides, for about as long as so many still ones would take."""
    lively: bool = False
    """Draw the target as something that a child wants to watch."""
    name: str = "Unsaved"
    """Of a profile that has no path."""

    @property
    def duration_s(self) -> float:
        """Roughly, from the first target to the last."""
        return 1.2 * (self.targets + len(VALIDATION_TARGETS)) + 4 + (READING_S + HEAD_S) * self.head_step


@dataclass(frozen=True, eq=False)
class Outcome:
    profile: Profile
    results: tuple[TargetResult, ...] = ()
    advice: str = ""
    """What to change, where the result is not good."""
    user_id: int | None = None
    """The face that the profile was found to fit, for `Tracker.check_passed`."""

    @property
    def confirms_user(self) -> bool:
        return self.user_id is not None

    @property
    def verdict(self) -> str:
        """The measured accuracy in words, where there is one."""
        found = self.profile.validation
        return "{}. {}".format(*verdict.grade(found.accuracy_deg)) if found and self.results else ""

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


def targets_at(
    places: Sequence[tuple[float, float]], display: Display, first_text: str, stage: Stage = NO_STAGE
) -> list[Target]:
    targets = [
        Target(Scene("target", "", _to_px(place, display), stage=replace(stage, item=item, items=len(places))))
        for item, place in enumerate(places)
    ]
    targets[0] = Target(replace(targets[0].scene, text=first_text), READING_S * 0.7)
    return targets


def calibrate(display: Display, plan: Plan, tracker: Tracker, briefing_s: float = 0.0) -> Step[Outcome]:
    """The first scene, which names the stages, is shown for at least `briefing_s`."""
    still_dots = f"Look at {plan.targets} dots"
    dots = "Follow a moving dot" if plan.moving else still_dots
    stages = Stage((SIT, dots, LENS, *[HEAD] * plan.head_step, MEASURE))
    seated = yield from position(plan.eye, stages, briefing_s)
    looking = Looking(plan.eye)
    name, camera = plan.path.stem if plan.path else plan.name, CameraIdentity.of(seated.frame, tracker.camera_name)
    profile = Profile(name, (), tracker.model.fingerprint, camera, display, plan.eye, path=plan.path)
    if plan.moving:
        profile = replace(profile, shots=(yield from _glided(display, plan, stages.named(dots))))
    # Eyes that cannot follow a moving target get the still ones.
    words = "Once more, with still dots: look at each" if plan.moving else FOLLOW
    if not profile.shots:
        stages = Stage((SIT, dots := still_dots, *stages.names[2:]))
    still = [] if profile.shots else targets_at(grid(plan.targets), display, words, stages.named(dots))
    lens = Scene("lens", "Look into the camera's lens until the screen lights up", stage=stages.named(LENS))
    profile = yield from _fitted(profile, [*still, Target(lens, READING_S)], looking)
    if plan.head_step:
        centre_px = _to_px(CENTRE, display)
        faces = yield from move_head(centre_px, plan.eye, stages.named(HEAD))
        profile = replace(profile, shots=profile.shots + shots_of(faces, centre_px))
    outcome = yield from _validated(profile, calibration_of(profile), display, looking, stages.named(MEASURE))
    # However rough it is, a new calibration is this person's own.
    return replace(outcome, user_id=_face_id(seated))


def validate(display: Display, profile: Profile, tracker: Tracker) -> Step[Outcome]:
    stages = Stage((SIT, MEASURE))
    seated = yield from position(profile.eye, stages)
    correction, looking = _with_screen(profile, tracker, seated), Looking(profile.eye)
    outcome = yield from _validated(correction.profile, correction.calibration, display, looking, stages.named(MEASURE))
    fits = np.mean([result.passes_check for result in outcome.results]) > 0.5
    return replace(outcome, user_id=_face_id(seated) if fits else None)


def correct_drift(display: Display, profile: Profile, tracker: Tracker) -> Step[Outcome]:
    (target,) = targets_at([CENTRE], display, "Look at the dot")
    frames = yield from Looking(profile.eye).at(target)
    if not frames:
        raise GazelineError("the gaze did not come to rest on the dot, so nothing was changed")
    correction = _with_screen(profile, tracker, frames[0])
    shots = shots_of(spread_out(target.faces, SHOTS_PER_TARGET), target.scene.target_px)
    result = TargetResult.of(correction.calibration, shots)
    if result is None or result.error_deg > LOOKING_AWAY_DEG:
        raise GazelineError("the gaze fell too far from the dot to be drift, so nothing was changed; calibrate again")
    assert profile.display
    # A profile keeps its shots in the pixels it was made with, whatever the monitor's resolution is now.
    drift = tuple(replace(shot, point_px=_to_px(CENTRE, profile.display)) for shot in shots)
    return Outcome(replace(correction.profile, drift=drift), user_id=_face_id(frames[0]))


def check(display: Display, correction: Correction) -> Step[Outcome]:
    """One target, to see whether the calibration fits whoever has sat down. It changes nothing."""
    profile = correction.profile
    (target,) = targets_at([CENTRE], display, "A quick check: look at the dot")
    target.attempts = CHECK_ATTEMPTS

    def passes() -> bool:
        result = TargetResult.of(correction.calibration, shots_of(target.faces, target.scene.target_px))
        return result is not None and result.passes_check

    frames = yield from Looking(profile.eye).at(target, passes)
    if not target.faces:
        raise GazelineError(f"the gaze did not rest on the dot, so {profile.name} is unchecked; V checks it")
    return Outcome(profile, user_id=_face_id(frames[0]) if frames else None)


def welcome_guest(display: Display, profile: Profile | None, tracker: Tracker) -> Step[Outcome]:
    stages = Stage((SIT, "Look at the dots"))
    seated = yield from position("both", stages)
    guest = yield from fit_guest(display, profile, tracker, seated, replace(stages, number=1))
    return Outcome(guest, user_id=_face_id(seated))


def fit_guest(
    display: Display, profile: Profile | None, tracker: Tracker, seated: Tracked, stage: Stage = NO_STAGE
) -> Step[Profile]:
    """Fit a new person to the screen as `profile` has placed it. Where it has not, more targets find the screen too."""
    screen = _correction(profile, tracker, seated).calibration.screen if profile else None
    camera = CameraIdentity.of(seated.frame, tracker.camera_name)
    guest = Profile(GUEST, (), tracker.model.fingerprint, camera, display, borrowed_screen=screen)
    targets = targets_at(grid(GUEST_TARGETS if screen else Plan.targets), display, FOLLOW, stage)
    guest = yield from _fitted(guest, targets, Looking("both"))
    # Nothing measures a guest afterwards, so a fit that misses its own targets must end here.
    calibration = calibration_of(guest)
    results = [TargetResult.of(calibration, shots_of(each.faces, each.scene.target_px)) for each in targets]
    reach_px = GUEST_REACH * display.size_px[0]
    if (
        sum(
            result is not None and math.dist(result.points_px.mean(0), result.target_px) < reach_px
            for result in results
        )
        <= len(targets) / 2
    ):
        raise GazelineError("the gaze did not follow the dots, so nothing was changed")
    return guest


def shots_of(faces: Sequence[TrackedFace], point_px: tuple[float, float] | None) -> tuple[Shot, ...]:
    """Of a point on the screen, or else of the lens."""
    if point_px is None:
        return tuple(Shot.at_lens(face.observation, face.estimate) for face in faces)
    return tuple(Shot(face.observation, face.estimate, point_px=point_px) for face in faces)


def _face_id(tracked: Tracked) -> int:
    return tracked.faces[0].observation.face_id


def _to_px(place: tuple[float, float], display: Display) -> tuple[float, float]:
    return place[0] * display.size_px[0], place[1] * display.size_px[1]


def _glided(display: Display, plan: Plan, stage: Stage) -> Step[tuple[Shot, ...]]:
    """Out to a corner, round the edge and back. No shots if the gaze did not follow."""
    corners = CENTRE, *grid(4), CENTRE
    glide = Glide(
        tuple(_to_px(place, display) for place in corners), max(GLIDE_S_PER_TARGET * plan.targets, LEAST_GLIDE_S)
    )
    looks = followed_points(glide, (yield from follow(glide, plan.eye, stage)), plan.eye)
    kept = spread_out(looks, SHOTS_PER_TARGET * plan.targets)
    return tuple(Shot(face.observation, face.estimate, point_px=point_px) for face, point_px in kept)


def _fitted(blank: Profile, targets: list[Target], looking: Looking) -> Step[Profile]:
    """Show every target, and then again those that the fit finds the user did not look at.

    Their shots are added to any that `blank` has.
    """
    due = targets
    while due:
        for target in due:
            yield from looking.at(target)
        seen = [target for target in targets if target.faces]
        if len(seen) <= len(targets) / 2 and not blank.shots:
            raise GazelineError(f"the gaze came to rest on only {len(seen)} targets, so nothing was changed")
        looks = [shots_of(spread_out(target.faces, SHOTS_PER_TARGET), target.scene.target_px) for target in seen]
        profile = replace(blank, shots=sum(looks, ()) + blank.shots)
        believed = np.split(calibration_of(profile).believed, np.cumsum([len(look) for look in looks], dtype=int))[:-1]
        due = [target for target, each in zip(seen, believed, strict=True) if target.attempts and not each.any()]
        for target in due:
            target.lead_s = READING_S
    return profile


def _validated(
    profile: Profile, calibration: Calibration, display: Display, looking: Looking, stage: Stage
) -> Step[Outcome]:
    targets = targets_at(VALIDATION_TARGETS, display, "A few more dots, to measure the result", stage)
    results, frames = [], []
    for target in targets:
        if result := (yield from _result(calibration, target, looking)):
            results.append(result)
            frames.append(looking.last_frame)
    if len(results) < len(targets) / 2:
        raise GazelineError("too few of the last dots were seen to measure the result, so nothing was changed")
    profile = replace(profile, validation=accuracy_of(results))
    return Outcome(profile, tuple(results), verdict.advice(profile, results, frames))


def _result(calibration: Calibration, target: Target, looking: Looking) -> Step[TargetResult | None]:
    def result() -> TargetResult | None:
        return TargetResult.of(calibration, shots_of(target.faces, target.scene.target_px))

    # A look that is far off is tried again, but the last one counts however bad it is.
    yield from looking.at(target, lambda: (latest := result()) is not None and latest.error_deg < LOOKING_AWAY_DEG)
    return result()


def _correction(profile: Profile, tracker: Tracker, tracked: Tracked) -> Correction:
    return Corrector(profile).correction(tracker.model, tracker.setup(tracked.frame))


def _with_screen(profile: Profile, tracker: Tracker, tracked: Tracked) -> Correction:
    correction = _correction(profile, tracker, tracked)
    if correction.calibration.screen is None:
        raise GazelineError(complaint(profile, correction.misfit or "it was fitted to directions"))
    return correction
