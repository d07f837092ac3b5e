"""The steps that calibration is made of, free of any window.

A step is a generator. It yields the Scene to show and is sent the next tracked frame, or None when the user asks to
go on. Its clock is the frames' own. Every step ends by itself, so that nobody is trapped and no hands are needed.
"""

from collections.abc import Callable, Generator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from gazeline.calibration.shots import Eye
from gazeline.errors import GazelineError
from gazeline.procedures import positioning
from gazeline.procedures.pursuit import Glide
from gazeline.procedures.settling import OpenFrames, Settling
from gazeline.tracker import Tracked, TrackedFace

ATTEMPTS = 3
REACTION_S = 0.55
READING_S = 1.8
SETTING_OFF_S = 1.3
ATTEMPT_S = 2.0
SLOW_REACTION_S = 1.0
MOVED_DEG = 2.0
WELL_PLACED_S = 1.5
BLINK_S = 0.7
PATIENCE_S = 20.0
NOBODY_S = 60.0
HEAD_S = 4.0
HEAD_SHOT_EVERY_S = 0.12


@dataclass(frozen=True)
class Stage:
    """How far along a run is: the names of all its stages, and which item of which stage is shown."""

    names: tuple[str, ...] = ()
    number: int = 0
    item: int = 0
    items: int = 1

    def named(self, name: str) -> Stage:
        return Stage(self.names, self.names.index(name))


NO_STAGE = Stage()


@dataclass(frozen=True)
class Scene:
    kind: Literal["position", "target", "lens", "head"]
    text: str = ""
    target_px: tuple[float, float] | None = None
    progress: float = 0.0
    stage: Stage = NO_STAGE
    glide: Glide | None = None
    """The path of a moving target, for drawing it between frames. `progress` is the share of its time that is past."""


type Step[T] = Generator[Scene, Tracked | None, T]


class Run[T]:
    """Drives a step. GazelineError comes out of `feed` where the step gives up.

    Once the targets have begun, the step sees only the face that it began with.
    """

    def __init__(self, step: Step[T]) -> None:
        self._step = step
        self.scene = next(step)
        self.result: T | None = None
        self._face_id: int | None = None

    def feed(self, tracked: Tracked | None) -> None:
        try:
            self.scene = self._step.send(tracked and self._one_person(tracked))
        except StopIteration as stop:
            self.result = stop.value

    def _one_person(self, tracked: Tracked) -> Tracked:
        if tracked.faces and (self._face_id is None or self.scene.kind == "position"):
            self._face_id = tracked.faces[0].observation.face_id
        elif tracked.faces and tracked.user_id not in (None, self._face_id):
            raise GazelineError("the seat was left, and someone else may be in it now; start again")
        own = tuple(face for face in tracked.faces if face.observation.face_id == self._face_id)
        return replace(tracked, faces=own)


class FrameClock:
    """Seconds of frames since the first one. It does not run back when a clip starts again."""

    def __init__(self) -> None:
        self.elapsed_s = 0.0
        self._last_s = np.inf

    def tick(self, tracked: Tracked) -> float:
        if tracked.frame.time_s is None:
            raise GazelineError("calibration needs a camera, not still pictures")
        self.elapsed_s += max(tracked.frame.time_s - self._last_s, 0)
        self._last_s = tracked.frame.time_s
        return self.elapsed_s


def position(eye: Eye, stage: Stage = NO_STAGE, least_s: float = 0.0) -> Step[Tracked]:
    """Wait until the user sits well, asks to go on, or has had time to. Gives a frame with their face.

    `least_s` leaves time to read what is coming.
    """
    clock, problem_s, good_s, seen = FrameClock(), 0.0, 0.0, None
    scene = Scene("position", "Waiting for the camera")
    while True:
        tracked = yield replace(scene, stage=stage)
        if tracked is None:
            if seen:
                return seen
            continue
        now_s, problem = clock.tick(tracked), positioning.problem(tracked, eye)
        seen = tracked if tracked.faces else None
        # A blink or a dark frame is no reason to start waiting again.
        lapse = (problem == positioning.EYES_HIDDEN or not seen) and scene.progress > 0 and now_s - good_s < BLINK_S
        if problem is None:
            good_s = now_s
            progress = (now_s - problem_s) / max(WELL_PLACED_S, least_s - problem_s)
            scene = Scene("position", "Good. Sit as you usually do.", progress=min(progress, 1))
        elif not lapse:
            problem_s, scene = now_s, Scene("position", problem)
        if seen and (scene.progress == 1 or now_s > PATIENCE_S):
            return seen
        if now_s > NOBODY_S:
            raise GazelineError("no face came into view, so nothing was changed")


@dataclass
class Target:
    """Something to look at, and the attempts that are left for it."""

    scene: Scene
    lead_s: float = REACTION_S
    attempts: int = ATTEMPTS
    faces: tuple[TrackedFace, ...] = ()


class Looking:
    """Shows targets one after another."""

    last_frame: Tracked
    """Of the latest steady look."""

    def __init__(self, eye: Eye) -> None:
        self._eye = eye
        self._last_deg = np.full(2, np.nan)

    def at(self, target: Target, believable: Callable[[], bool] = lambda: True) -> Step[list[Tracked]]:
        """Fill `target.faces` with a steady look, and give its whole frames; none when the attempts run out."""
        scene = target.scene
        while target.attempts:
            target.attempts -= 1
            frames = yield from self._attempt(scene, target.lead_s)
            if frames is None:
                target.attempts = 0
            elif frames:
                target.faces = tuple(tracked.faces[0] for tracked in frames)
                if believable():
                    return frames
            scene = replace(scene, text=target.scene.text or "Once more: keep your eyes on the dot")
        return []

    def _attempt(self, scene: Scene, lead_s: float) -> Step[list[Tracked] | None]:
        clock, settling = FrameClock(), Settling(self._eye)
        while clock.elapsed_s < lead_s + ATTEMPT_S:
            tracked = yield replace(scene, progress=settling.progress)
            if tracked is None:
                return None
            waited_s = clock.tick(tracked) - lead_s
            if waited_s < 0 or not (frames := settling.add(waited_s, tracked)):
                continue
            # A gaze that still rests on the last target is steady too.
            if waited_s > SLOW_REACTION_S or not np.linalg.norm(settling.gaze_deg - self._last_deg) < MOVED_DEG:
                self._last_deg, self.last_frame = settling.gaze_deg, frames[-1]
                return frames
        return []


def follow(glide: Glide, eye: Eye, stage: Stage = NO_STAGE) -> Step[list[tuple[float, TrackedFace]]]:
    """The faces with open eyes that were seen during the glide, with their times on it; none if the user skips it."""
    clock, time_s, seen = FrameClock(), -SETTING_OFF_S, OpenFrames[tuple[TrackedFace, ...]](eye)
    while time_s < glide.duration_s:
        text = "Follow the dot with your eyes" if time_s < 0 else ""
        tracked = yield Scene("target", text, glide.at(time_s), max(time_s, 0) / glide.duration_s, stage, glide)
        if tracked is None:
            return []
        time_s = clock.tick(tracked) - SETTING_OFF_S
        seen.add(time_s, tracked, tracked.faces)
    return [(time_s, faces[0]) for time_s, faces in seen.kept if time_s > 0]


def move_head(target_px: tuple[float, float], eye: Eye, stage: Stage = NO_STAGE) -> Step[list[TrackedFace]]:
    """Looks at one target from many head poses; none if the user skips it."""
    text = "Keep looking at the dot, and slowly turn your head: left, right, up, down"
    clock, faces, due_s = FrameClock(), [], READING_S
    while clock.elapsed_s < READING_S + HEAD_S:
        tracked = yield Scene("head", text, target_px, max(clock.elapsed_s - READING_S, 0) / HEAD_S, stage)
        if tracked is None:
            return []
        now_s = clock.tick(tracked)
        if not tracked.faces:
            continue
        if not positioning.eyes_open(tracked.faces[0], eye):
            due_s = max(due_s, now_s + HEAD_SHOT_EVERY_S)
        elif now_s >= due_s:
            faces.append(tracked.faces[0])
            due_s = now_s + HEAD_SHOT_EVERY_S
    return faces
