"""The pointer as one of Live's sinks."""

import threading
from collections.abc import Callable
from dataclasses import replace

from gazeline.calibration.profile import Profile
from gazeline.geometry.screen import Screen
from gazeline.pointer.feedback import Feedback
from gazeline.pointer.monitor import Monitor
from gazeline.pointer.mouse import Mouse, open_mouse
from gazeline.pointer.palette import Action
from gazeline.pointer.pointer import Pointer, Request
from gazeline.pointer.settings import Mode, PointerSettings
from gazeline.pointer.shared_mouse import SharedMouse
from gazeline.pointer.upkeep import Upkeep
from gazeline.sample import GazeSample
from gazeline.tracker import Tracked, Tracker

_EYES_LEAVE_S = 0.1
"""Before a hand's click has landed, the eyes are often on their way to the next thing."""


class PointerSink:
    """Any thread may call it. `show` and `ask` are called on that thread, or on the sink's own."""

    drops_oldest = True

    def __init__(
        self,
        tracker: Tracker,
        mode: Mode | None,
        show: Callable[[Feedback | None], object] = lambda feedback: None,
        ask: Callable[[Request], None] = lambda request: None,
        mouse: Mouse | None = None,
    ) -> None:
        self._tracker, self._show, self._ask = tracker, show, ask
        self._system = mouse or open_mouse()
        self._lock = threading.RLock()
        self._mouse = SharedMouse(self._system, self._system.monitors()[0])
        self._pointer: Pointer | None = None
        self._made_for: tuple[PointerSettings, Monitor] | None = None
        self._learning_of: tuple[object, ...] = ()
        self._paused = self._suspended = self._closed = False
        self.upkeep = Upkeep(tracker.use_drift)
        self.configure(PointerSettings(mode))

    def configure(self, settings: PointerSettings, corner_px: tuple[int, int] | None = None) -> None:
        """`corner_px` names the monitor by its top left. Call it again when the monitors have changed."""
        with self._lock:
            if not self._closed:
                self._settings, self._corner_px, self._monitors = settings, corner_px, self._system.monitors()

    def suspend(self, suspended: bool) -> None:
        """While the frames are not meant for the pointer, as during a calibration."""
        with self._lock:
            if suspended and not self._suspended:
                self._drop_pointer()
            self._suspended = suspended

    def choose(self, action: Action) -> None:
        with self._lock:
            if self._pointer:
                self._pointer.choose(action)
                self._show(self._pointer.feedback)

    def undo_learning(self) -> None:
        with self._lock:
            self.upkeep.undo()

    def learnt_in(self, profile: Profile) -> Profile:
        with self._lock:
            return self.upkeep.kept_in(profile)

    def write(self, tracked: Tracked) -> None:
        with self._lock:
            if (time_s := tracked.frame.time_s) is None:
                return
            user = next((face for face in tracked.faces if face.sample.face_id == tracked.user_id), None)
            calibration = tracked.correction.calibration if tracked.correction else None
            self._fit_to(calibration.screen if calibration else None)
            real = self._mouse.poll(time_s)
            if self._suspended:
                return
            if user and calibration:
                # What was learnt holds for one person, profile and model.
                if (whose := (user.sample.face_id, self._tracker.profile, tracked.model)) != self._learning_of:
                    self._learning_of = whose
                    self.upkeep.undo()
                self.upkeep.see(user, calibration)
            share = self._mouse.point_px / self._mouse.monitor.size_px
            if real.clicked and self._settings.learn_real_clicks and 0 <= share.min() <= share.max() < 1:
                self.upkeep.aimed(time_s - _EYES_LEAVE_S)
                self.upkeep.clicked(share)
            if pointer := self._pointer:
                pointer.feed(
                    user.sample if user else GazeSample(frame=tracked.frame.index, time_s=time_s), real.touched
                )
                self._show(pointer.feedback)

    def close(self) -> None:
        with self._lock:
            try:
                self._drop_pointer()
            finally:
                self._closed = True
                self._system.close()

    def _fit_to(self, screen: Screen | None) -> None:
        settings, size_px = self._settings, screen and screen.size_px
        monitor = max(self._monitors, key=lambda each: (each.corner_px == self._corner_px, each.size_px == size_px))
        if screen:
            monitor = monitor.placed_as(screen)
        elif settings.mode == "both":
            # With no calibration the head alone can still reach the palette, and start one.
            settings = replace(settings, mode="head")
        if (settings, monitor) != self._made_for and not self._suspended:
            self._drop_pointer()
            self._made_for, self._mouse.monitor = (settings, monitor), monitor
            if settings.mode:
                self._pointer = Pointer(settings, self._mouse, self.upkeep, self._ask)
                if self._paused and settings.click:
                    self._pointer.choose("pause")

    def _drop_pointer(self) -> None:
        if self._pointer:
            self._paused = self._pointer.state == "paused"
        self._pointer = self._made_for = None
        self._mouse.release()
        self._show(None)
