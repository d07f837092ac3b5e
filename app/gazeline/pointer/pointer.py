"""From samples to moves and clicks. Its only clock is the samples' own."""

import math
from collections.abc import Callable
from typing import Literal, Protocol

import numpy as np

from gazeline.pointer.dwell import GazeDwell, HeadDwell, countdown
from gazeline.pointer.feedback import Feedback, Ring, State
from gazeline.pointer.fixation import Fixation, FixationFinder
from gazeline.pointer.head import HeadFilter, HeadTurn
from gazeline.pointer.lids import Closure, Lids
from gazeline.pointer.magnifier import Magnifier, reach_px
from gazeline.pointer.monitor import whole_px
from gazeline.pointer.palette import Action, Palette
from gazeline.pointer.settings import PointerSettings
from gazeline.pointer.shared_mouse import SharedMouse
from gazeline.pointer.standby import Standby
from gazeline.pointer.steering import STEERINGS, HeadSteering
from gazeline.sample import GazeSample

Request = Literal["move", "drift", "calibrate", "rescue"]

YIELD_S = 2.0
"""How long the real mouse keeps the pointer after it was last touched."""
LOST_S = 3.0
"""After so long without a clear face, what was under way is given up."""

_GAP_S = 0.8
"""No natural blink hides the eyes for longer."""
_FINDING_S = 0.4
_MAGNIFIER_PATIENCE_S = 6.0
_CANCEL_S = 0.4


class Learner(Protocol):
    def aimed(self, time_s: float) -> None:
        """Until this time the user was looking at what they are about to click."""

    def clicked(self, share: np.ndarray) -> None:
        """And there it is, in shares of the screen."""


class Pointer:
    def __init__(
        self, settings: PointerSettings, mouse: SharedMouse, learner: Learner, ask: Callable[[Request], None]
    ) -> None:
        """`ask` hears of what only the window can do."""
        assert settings.mode
        self._settings, self._mouse, self._learner, self._ask = settings, mouse, learner, ask
        self._monitor = monitor = mouse.monitor
        self._palette = Palette(monitor, settings.palette_left)
        self._eyes, self._head, self._lids = FixationFinder(monitor.px_per_deg), HeadFilter(), Lids()
        self._steering = STEERINGS[settings.mode](monitor, settings.speed, mouse.point_px)
        self._dwell = (
            GazeDwell(monitor.px_per_deg, settings.dwell_s)
            if settings.mode == "gaze"
            else HeadDwell(self._steering, settings.dwell_s)
        )
        self._standby: Standby | None = None
        self._action: Action = "left"
        self._fixation: Fixation | None = None
        self._before_blink: tuple[Fixation, np.ndarray] | None = None
        """Where the eyes and the pointer were. Lids that have just opened give no gaze worth acting on."""
        self._ring: Ring | None = None
        self._magnifier: Magnifier | None = None
        self._magnified_from_px = np.zeros(2)
        self._magnified_s = 0.0
        self._face_id: int | None = None
        self._time_s = self._seen_s = self._touched_s = -math.inf

    @property
    def state(self) -> State:
        return self._standby.state if self._standby else "pointing"

    @property
    def feedback(self) -> Feedback:
        palette = self._standby.palette if self._standby else self._palette
        closure = None if self._lids.closure == "click" and self._settings.click != "blink" else self._lids.closure
        lost = self._time_s - self._seen_s > LOST_S and not self._lids.shut
        action = "drag" if (dragging := self._mouse.holding) else self._action
        return Feedback(palette, self.state, action, self._ring, self._magnifier, closure, lost, dragging)

    def feed(self, sample: GazeSample, touched: bool = False) -> None:
        """Give it the user's sample of every frame, and whether the real mouse has been touched since the last."""
        if (time_s := sample.time_s) is None:
            return
        if not 0 <= time_s - self._time_s <= LOST_S or sample.face_id not in (None, self._face_id):
            self._seen_s = self._touched_s = -math.inf
            self._lids.restart()
        self._time_s, self._face_id = time_s, self._face_id if sample.face_id is None else sample.face_id
        if touched:
            self._touched_s = time_s
        if (yielding := time_s - self._touched_s < YIELD_S) or time_s - self._seen_s > LOST_S:
            self.interrupt()
        closure = self._lids.add(time_s, sample)
        if time_s - self._seen_s > _GAP_S:
            self._ring = None
        if closure and self._settings.click and not yielding:
            self._obey(closure)
        if not self._lids.shut:
            recent = time_s - self._seen_s <= _GAP_S
            self._before_blink = (self._fixation, self._steering.point_px) if self._fixation and recent else None
        # The head goes on steering through a natural blink, or the user would take the halt for a miss.
        clear = sample.status == "ok" or (sample.status == "blink" and time_s - self._seen_s < _GAP_S)
        if clear and (seen := self._observe(sample, time_s)):
            self._fixation, head = seen
            if not yielding:
                self._advance(self._fixation, head)

    def choose(self, action: Action) -> None:
        """A button of the palette."""
        self.interrupt()
        if action in ("pause", "resume"):
            self._standby = Standby("paused", self._palette, self._settings) if action == "pause" else None
            self._action = "left"
        elif action == "drift" and isinstance(self._steering, HeadSteering):
            self._steering.centre(self._time_s)
        elif action in ("move", "drift", "calibrate"):
            self._ask(action)
        else:
            self._action = action

    def interrupt(self) -> None:
        """Give up whatever is under way, and carry on from where the system's pointer is."""
        self._mouse.release()
        if self.state == "scrolling":
            self._standby = None
        if not self._standby:
            self._steering.point_px = self._monitor.clamped(self._mouse.point_px)
        self._ring = self._magnifier = None
        self._eyes.restart()
        self._dwell.disarm()

    def _observe(self, sample: GazeSample, time_s: float) -> tuple[Fixation, HeadTurn] | None:
        monitor = self._monitor
        head_deg = monitor.turn_deg(sample.head_yaw_deg, sample.head_pitch_deg)
        if sample.status == "blink":
            return (self._fixation, self._head.add(time_s, head_deg)) if self._fixation else None
        if self._settings.mode == "head":
            # With no calibration the eyes still tell whether they rest.
            gaze_px = monitor.turn_deg(sample.yaw_deg, sample.pitch_deg) * monitor.px_per_deg
        elif (gaze_px := monitor.gaze_px(sample)) is None:
            return None
        if time_s - self._seen_s > _GAP_S:
            self._eyes.restart()
            self._head.restart()
            self._dwell.disarm()
        self._seen_s = time_s
        return self._eyes.add(time_s, gaze_px), self._head.add(time_s, head_deg)

    def _obey(self, closure: Closure) -> None:
        """A long blink acts on what was aimed at before the eyes shut."""
        if closure == "rescue":
            self.interrupt()
            if isinstance(self._steering, HeadSteering):
                self._steering.centre(self._time_s)
            else:
                self._ask("rescue")
        elif closure == "click" and self._settings.click == "blink" and self._before_blink:
            fixation, self._steering.point_px = self._before_blink
            if self._standby:
                if self._standby.at_button(self._attended_px(fixation)):
                    self.choose("resume")
            elif self._settings.mode == "head" or self._monitor.looked_at(fixation.point_px):
                self._select(fixation, self._lids.began_s)

    def _advance(self, fixation: Fixation, head: HeadTurn) -> None:
        self._ring = None
        if self._magnifier:
            self._magnify(self._magnifier, fixation)
            return
        placing = self._steering.steer(self._time_s, fixation, head)
        if self._standby:
            self._stand_by(self._standby, fixation, head.elapsed_s, placing)
            return
        # A pointer that the real mouse has left on another monitor stays there until it is steered.
        if (self._steering.point_px != self._monitor.clamped(self._mouse.point_px)).any():
            self._mouse.move(self._steering.point_px)
        if not placing:
            self._dwell.disarm()
        elif self._settings.click == "dwell":
            self._count_down(self._dwell.progress(self._time_s, fixation, head), fixation)

    def _count_down(self, progress: float, fixation: Fixation) -> None:
        if progress == 1 and not self._lids.shut:
            self._select(fixation, self._time_s)
        elif progress and self._settings.mode == "gaze":
            # A wide ring holds what will be magnified. A small one, off by the gaze's error, would draw the eyes away.
            self._ring = Ring(whole_px(fixation.point_px), round(reach_px(self._monitor)), progress)
        elif progress:
            self._ring = Ring(whole_px(self._steering.point_px), self._palette.button_px // 3, progress)

    def _select(self, fixation: Fixation, aimed_s: float) -> None:
        """The user has said "this": magnify it, or act on it."""
        gaze_px, magnifier = fixation.point_px, self._magnifier
        if magnifier is None:
            self._learner.aimed(aimed_s)
            self._magnified_from_px = gaze_px
        if self._settings.mode != "gaze":
            self._act(self._steering.point_px)
        elif magnifier is None:
            self._magnifier = Magnifier.around(self._monitor, gaze_px)
        elif magnifier.cancels(gaze_px):
            self._close_unwanted()
        elif magnifier.zoom < self._settings.least_zoom:
            self._magnifier = magnifier.closer(gaze_px)
        else:
            self._magnifier = None
            self._act(magnifier.to_screen(gaze_px))
        self._magnified_s = self._time_s
        self._eyes.restart()
        self._dwell.disarm(self._magnified_from_px, gaze_px)

    def _magnify(self, magnifier: Magnifier, fixation: Fixation) -> None:
        shown_s, dwell_s = self._time_s - self._magnified_s, self._settings.dwell_s
        if shown_s < _FINDING_S:
            self._eyes.restart()
        elif shown_s > _MAGNIFIER_PATIENCE_S + dwell_s:
            self._close_unwanted()
        elif magnifier.cancels(fixation.point_px):
            if fixation.duration_s > _CANCEL_S:
                self._select(fixation, self._time_s)
        elif self._settings.click == "dwell" or magnifier.zoom < self._settings.least_zoom:
            steady_s = 2 * dwell_s if fixation.after_reading else dwell_s
            self._count_down(countdown(steady_s - fixation.duration_s, dwell_s), fixation)

    def _close_unwanted(self) -> None:
        """It has most likely opened on a slow reader, and must not do so again at once."""
        self._magnifier = None
        self._eyes.suspect_reading()

    def _act(self, point_px: np.ndarray) -> None:
        self._eyes.forget_reading()
        self._steering.point_px = point_px
        self._mouse.move(point_px)
        if self._settings.learn_placed_clicks:
            self._learner.clicked(point_px / self._monitor.size_px)
        if self._mouse.holding:
            self.interrupt()
        elif chosen := self._palette.action_at(point_px):
            self.choose(chosen)
        else:
            self._use_action()

    def _use_action(self) -> None:
        """After that, clicks are plain again."""
        action, self._action = self._action, "left"
        if action == "drag":
            self._mouse.hold(self._time_s)
        elif action == "scroll":
            self._standby = Standby("scrolling", self._palette, self._settings)
            if isinstance(self._steering, HeadSteering):
                self._steering.point_px = self._monitor.centre_px
        else:
            self._mouse.system.click("right" if action == "right" else "left", 1 + (action == "double"))

    def _stand_by(self, standby: Standby, fixation: Fixation, elapsed_s: float, attending: bool) -> None:
        at_px = self._attended_px(fixation)
        self._ring = standby.ring(self._time_s, at_px, fixation.duration_s, attending)
        if self._ring and self._ring.progress == 1:
            self.choose("resume")
            self._dwell.disarm(fixation.point_px)
        elif attending and (notches := standby.notches_down(at_px, fixation.duration_s, elapsed_s)):
            self._mouse.system.scroll(notches)

    def _attended_px(self, fixation: Fixation) -> np.ndarray:
        return self._steering.point_px if self._settings.mode == "head" else fixation.point_px
