"""Calibrating for a program that draws the targets itself."""

import threading
from collections.abc import Callable
from contextlib import ExitStack
from typing import TYPE_CHECKING, get_args

from gazeline.calibration import store
from gazeline.calibration.profile import Profile
from gazeline.calibration.shots import Display, Eye
from gazeline.errors import GazelineError
from gazeline.live.awake import Awake
from gazeline.procedures import runs
from gazeline.procedures.runs import Outcome, Plan
from gazeline.procedures.steps import Run, Scene, Step
from gazeline.tracker import Tracker

if TYPE_CHECKING:
    from gazeline.live.live import Live

Show = Callable[[Scene], object]

SILENCE_S = 15.0


def calibrate(live: Live, show: Show, display: Display, plan: Plan, replace: bool) -> Outcome:
    if plan.targets not in (5, 9, 16):
        raise GazelineError(f"targets must be 5, 9 or 16, not {plan.targets}")
    if plan.eye not in get_args(Eye):
        raise GazelineError(f"eye must be both, right or left, not {plan.eye!r}")
    if plan.path:
        store.check_replaceable(plan.path, replace)
    outcome = _drive(live, show, runs.calibrate(display, plan, live.tracker))
    return _keep(live, outcome, replace) if outcome.usable else outcome


def validate(live: Live, show: Show) -> Outcome:
    return _with_profile(live, show, runs.validate)


def correct_drift(live: Live, show: Show) -> Outcome:
    return _with_profile(live, show, runs.correct_drift)


def _with_profile(live: Live, show: Show, procedure: Callable[[Display, Profile, Tracker], Step[Outcome]]) -> Outcome:
    if not (profile := live.profile) or not profile.display:
        raise GazelineError("this needs a profile with a screen; calibrate first")
    return _keep(live, _drive(live, show, procedure(profile.display, profile, live.tracker)))


def _keep(live: Live, outcome: Outcome, replace: bool = False) -> Outcome:
    live.profile = outcome.profile
    live.tracker.check_passed(outcome.user_id)
    store.save_profile(outcome.profile, replace)
    return outcome


def _drive(live: Live, show: Show, step: Step[Outcome]) -> Outcome:
    """Only the newest frame is taken, so that slow drawing never pairs a target with a look from before it."""
    if not (live.source and live.source.live):
        raise GazelineError("calibration needs a live camera")
    run, fresh = Run(step), threading.Event()
    with Awake(), ExitStack() as stack:
        stack.callback(live.subscribe(lambda _: fresh.set()))
        taken = None
        while run.result is None:
            show(run.scene)
            if not fresh.wait(SILENCE_S):
                raise GazelineError("the camera gives no pictures, so nothing was changed")
            fresh.clear()
            if (newest := live.newest) and newest is not taken:
                run.feed((taken := newest).tracked)
    return run.result
