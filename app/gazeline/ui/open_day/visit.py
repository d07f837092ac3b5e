"""One visitor's way through the demo, on the frames' clock. All that is known of them goes with this object."""

import math
from collections.abc import Generator
from typing import Literal

from gazeline.calibration.correction import calibration_of
from gazeline.calibration.fit import Calibration
from gazeline.calibration.shots import Display
from gazeline.errors import GazelineError
from gazeline.procedures import positioning, runs, steps
from gazeline.procedures.steps import FrameClock, Run, Scene, Step
from gazeline.tracker import Tracked, Tracker
from gazeline.ui.open_day.game import Game, Place
from gazeline.ui.open_day.sights import Look

Act = Literal["invite", "seat", "dots", "sorry", "rules", "game", "score", "picture", "reveal", "goodbye"]

SECONDS: dict[Act, float] = {
    "invite": 3.0,
    "seat": 3.0,
    "sorry": 5.0,
    "rules": 2.5,
    "game": 20.0,
    "score": 4.0,
    "picture": 8.0,
    "reveal": 9.0,
    "goodbye": 4.0,
}
"""The first two are the least that they take."""
ARRIVED_S = 1.0
GONE_S = 2.0
PATIENCE_S = 30.0
"""For calibrating. Others are waiting, so not every target gets all its attempts."""
_LONGEST_STEP_S = 0.3

type _Part[T] = Generator[None, Tracked, T]


class Visit:
    """The visitor's calibration is never given to the tracker, so no profile, stream or file can keep it.

    With `rehearsal` there is no camera, and the frames already have screen points.
    """

    def __init__(self, display: Display, tracker: Tracker, rehearsal: bool = False) -> None:
        self._display, self._tracker, self.rehearsal = display, tracker, rehearsal
        self.aspect = display.size_px[1] / display.size_px[0]
        self.act: Act = "invite"
        self.over = False
        self.scene = Scene("position")
        self.gaze: Place | None = None
        self.game = Game(self.aspect)
        self.looks: list[Look] = []
        self._calibration: Calibration | None = None
        self._face_id: int | None = None
        self._clock = FrameClock()
        self._began_s = self._seen_s = self._step_s = 0.0
        self._parts = self._play()
        next(self._parts)

    @property
    def act_s(self) -> float:
        """How long this act has run."""
        return self._clock.elapsed_s - self._began_s

    def feed(self, tracked: Tracked) -> None:
        before_s = self._clock.elapsed_s
        now_s = self._clock.tick(tracked)
        self._step_s = min(now_s - before_s, _LONGEST_STEP_S)
        present = self._has_visitor(tracked)
        self._seen_s = now_s if present or self.act in ("invite", "goodbye") else self._seen_s
        self.gaze = self._gaze(tracked) if present else None
        try:
            self._parts.send(tracked)
        except StopIteration:
            self.over = True
        if self.over or now_s - self._seen_s > GONE_S:
            self.end()

    def end(self) -> None:
        """The script holds this object, so without this the pictures would wait for the garbage collector."""
        self.over = True
        self._parts.close()

    def _has_visitor(self, tracked: Tracked) -> bool:
        if not tracked.faces:
            return False
        first = tracked.faces[0].observation
        return not first.onlooker if self._face_id is None else first.face_id == self._face_id

    def _play(self) -> _Part[None]:
        yield from self._invite()
        try:
            if not self.rehearsal:
                seated = yield from self._run("seat", steps.position("both", least_s=SECONDS["seat"]))
                self._face_id = seated.faces[0].observation.face_id
                guest = yield from self._run("dots", runs.fit_guest(self._display, None, self._tracker, seated))
                self._calibration = calibration_of(guest)
        except GazelineError:
            yield from self._wait("sorry")
            return
        for act in ("rules", "game", "score", "picture", "reveal", "goodbye"):
            yield from self._wait(act)

    def _invite(self) -> _Part[None]:
        arrived_s, seen_s = 0.0, -math.inf
        while self.act_s < SECONDS["invite"] or seen_s - arrived_s < ARRIVED_S or self.act_s > seen_s:
            if self._has_visitor((yield)):
                arrived_s = self.act_s if self.act_s - seen_s > steps.BLINK_S else arrived_s
                seen_s = self.act_s

    def _run[T](self, act: Act, step: Step[T]) -> _Part[T]:
        self.act, self._began_s, run = act, self._clock.elapsed_s, Run(step)
        while run.result is None:
            if self.act_s > PATIENCE_S:
                raise GazelineError("the eyes cannot be read")
            self.scene = run.scene
            run.feed((yield))
        return run.result

    def _wait(self, act: Act) -> _Part[None]:
        self.act, self._began_s = act, self._clock.elapsed_s
        while self.act_s < SECONDS[act]:
            yield
            if act == "game":
                self.game.advance(self.act_s, self._step_s, self.gaze)
            elif act == "picture" and self.gaze:
                self.looks.append(Look(self.gaze, self._step_s))

    def _gaze(self, tracked: Tracked) -> Place | None:
        calibration = tracked.correction.calibration if self.rehearsal and tracked.correction else self._calibration
        if not (calibration and calibration.screen and (point_px := positioning.screen_point_px(tracked, calibration))):
            return None
        return point_px[0] / calibration.screen.size_px[0], point_px[1] / calibration.screen.size_px[1]
