"""Whether a profile's own error figure holds for whoever is in the seat now."""

import math
from collections.abc import Sequence

from gazeline.calibration.camera_motion import CameraMotion
from gazeline.face.observation import Observation
from gazeline.face.track import MEMORY_S
from gazeline.sources.frame import Frame


class Trust:
    """Whoever is seated at the start is taken for the profile's owner. Anyone later must pass a check."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.user_id: int | None = None
        self._passed: set[int] = set()
        self._time_s, self._start_s, self._seen_s = -math.inf, math.inf, -math.inf
        self._motion = CameraMotion()

    @property
    def needs_check(self) -> bool:
        return self.user_id is not None and self.user_id not in self._passed

    def check_passed(self, face_id: int) -> None:
        self._passed.add(face_id)

    def update(self, frame: Frame, observations: Sequence[Observation], watch_camera: bool) -> None:
        """Take in each frame in order. With `watch_camera`, a camera that turns also calls for a check."""
        if frame.time_s is None or frame.time_s < self._time_s:
            self.reset()
        self._time_s = time_s = frame.time_s or 0.0
        self._start_s = min(self._start_s, time_s)
        if time_s - self._seen_s > MEMORY_S:
            self.user_id = None
        if user := next((each for each in observations if not each.onlooker), None):
            if user.face_id != self.user_id and time_s - self._start_s <= MEMORY_S:
                self._passed.add(user.face_id)
            self.user_id, self._seen_s = user.face_id, time_s
            if watch_camera and frame.time_s is not None and self._motion.has_turned(frame, time_s, user.origin_mm):
                self._passed.clear()
        if frame.time_s is None:
            self._time_s = math.inf
