"""The calibration that a client asks for, as a step for the dialog to show."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gazeline.calibration.camera_identity import CameraIdentity
from gazeline.calibration.correction import calibration_of
from gazeline.calibration.profile import Profile
from gazeline.calibration.shots import Display, Shot, spread_out
from gazeline.calibration.validation import TargetResult, accuracy_of
from gazeline.errors import GazelineError
from gazeline.procedures import runs
from gazeline.procedures.settling import REST_S, Settling
from gazeline.procedures.steps import Scene, Step
from gazeline.streams.open_gaze.calibration import CalibrationRequest, CalibrationResult, Point
from gazeline.tracker import Tracker

PROFILE_NAME = "Open Gaze"
FEWEST_TARGETS = 4


@dataclass(frozen=True, eq=False)
class Answer:
    outcome: runs.Outcome
    """Its profile has no path: a client cannot replace what the user has stored."""
    result: CalibrationResult


def calibrate(
    display: Display,
    request: CalibrationRequest,
    tracker: Tracker,
    show_target: Callable[[Point], None],
    late_s: float = 0.0,
) -> Step[Answer]:
    """`late_s` has passed since the client asked. GazelineError if the result is too poor to use."""
    if request.leaves_the_choice:
        # With no head step it ends within the 30 s that PsychoPy waits.
        step = runs.calibrate(display, runs.Plan(name=PROFILE_NAME, head_step=False, moving=False), tracker)
        outcome = yield from _announced(step, display, show_target)
        results: Sequence[TargetResult | None] = outcome.results
        targets = [_share(result.target_px, display) for result in outcome.results]
    else:
        outcome, results = yield from _at_clients_pace(display, request, tracker, show_target, late_s)
        targets = list(request.points)
    accuracy = outcome.profile.validation
    assert accuracy
    if not outcome.usable:
        raise GazelineError(f"the gaze was {accuracy.accuracy_deg:.0f}° off the targets, so nothing was changed")
    gazes = [_share(result.points_px.mean(0), display) if result else None for result in results]
    return Answer(outcome, CalibrationResult(tuple(zip(targets, gazes, strict=True)), accuracy.accuracy_px))


def _announced(step: Step[runs.Outcome], display: Display, show_target: Callable[[Point], None]) -> Step[runs.Outcome]:
    scene, shown_px = next(step), None
    while True:
        if scene.target_px and scene.target_px != shown_px:
            show_target(_share(np.array(scene.target_px), display))
        shown_px = scene.target_px
        try:
            scene = step.send((yield scene))
        except StopIteration as stop:
            return stop.value


def _at_clients_pace(
    display: Display, request: CalibrationRequest, tracker: Tracker, show_target: Callable[[Point], None], late_s: float
) -> Step[tuple[runs.Outcome, list[TargetResult | None]]]:
    """The client draws its targets by its own clock. Ours keep step, so it does not matter which window is on top."""
    period_s = request.delay_s + request.duration_s
    measured_from_s = min(request.delay_s, period_s - 1.5 * REST_S)
    start_s, looks = None, []
    for number, point in enumerate(request.points):
        show_target(point)
        target_px = point[0] * display.size_px[0], point[1] * display.size_px[1]
        settling, rests, shown_s = Settling("both"), [], 0.0
        while shown_s < period_s:
            tracked = yield Scene("target", "", target_px, max(shown_s, 0) / period_s)
            if tracked is None or (time_s := tracked.frame.time_s) is None:
                continue
            start_s = time_s - min(late_s, request.delay_s) if start_s is None else start_s
            shown_s = time_s - start_s - number * period_s
            if measured_from_s <= shown_s < period_s and (rest := settling.add(shown_s, tracked)):
                rests.append([each.faces[0] for each in rest])
                camera, user_id = CameraIdentity.of(tracked.frame, tracker.camera_name), tracked.user_id
        # Not the first rest, which a slow eye spends on the last target, nor the last, in case the two clocks differ.
        faces = rests[len(rests) * 2 // 3] if rests else []
        looks.append(runs.shots_of(faces, target_px))
    if (seen := sum(map(bool, looks))) < max(FEWEST_TARGETS, len(looks) / 2):
        raise GazelineError(f"the gaze came to rest on only {seen} of {len(looks)} targets, so nothing was changed")
    outcome, results = _fitted(Profile(PROFILE_NAME, (), tracker.model.fingerprint, camera, display), looks)
    return replace(outcome, user_id=user_id), results


def _fitted(blank: Profile, looks: list[tuple[Shot, ...]]) -> tuple[runs.Outcome, list[TargetResult | None]]:
    """There are no fresh targets to measure on, so each is measured with a fit to the others."""

    def profile(left_out: tuple[Shot, ...] | None) -> Profile:
        kept = (spread_out(look, runs.SHOTS_PER_TARGET) for look in looks if look and look is not left_out)
        return replace(blank, shots=tuple(shot for look in kept for shot in look))

    results = [TargetResult.of(calibration_of(profile(look)), look) if look else None for look in looks]
    if not (measured := tuple(result for result in results if result)):
        raise GazelineError("the gaze did not meet the screen, so nothing was changed")
    return runs.Outcome(replace(profile(None), validation=accuracy_of(measured)), measured), results


def _share(point_px: np.ndarray, display: Display) -> Point:
    x, y = (point_px / display.size_px).tolist()
    return x, y
