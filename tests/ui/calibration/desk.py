"""A simulated user before the test's screen."""

from dataclasses import replace

import numpy as np
from PySide6.QtGui import QGuiApplication
from tests.calibration.simulation import FRAME, Sitter, User, profile_of, screen_at

from gazeline.calibration import store
from gazeline.calibration.camera_identity import CameraIdentity
from gazeline.procedures.runs import Plan
from gazeline.sample import GazeSample
from gazeline.tracker import Tracked, TrackedFace
from gazeline.ui.calibration.monitors import display_of


class Desk:
    """A saved profile in use, and its user before the screen."""

    def __init__(self, start, qtbot):
        self._qtbot, self.monitor = qtbot, QGuiApplication.primaryScreen()
        self.display = display_of(self.monitor)
        width, height = self.display.size_px
        self.sitter = Sitter(User(screen_at(0, 240 * height / width + 15, size_px=(width, height))), rate_hz=8)
        self.host, self.control, self.said = start(self.sitter.tracker)
        self.path = store.named_path("desk")
        camera = CameraIdentity.of(FRAME, "Desk camera")
        self.control.profiles.keep(profile_of(self.sitter.user, self.path, display=self.display, camera=camera))
        self.saved = self.path.read_bytes()

    def calibrate(self):
        return self.control.calibrate(Plan(self.path, 5, head_step=False), self.monitor, replace=True)

    def sit(self, until=lambda dialog: dialog.outcome):
        dialog = self.control.dialog
        dialog.grab()
        while self.control.dialog and not until(dialog):
            assert self.sitter.time_s < 200
            self.host.tracked.emit(self.sitter.answer(dialog.scene))

    def look(self, x_share, y_share):
        self.sitter.time_s += 1
        width, height = self.display.size_px
        sample = GazeSample(
            frame=0, time_s=self.sitter.time_s, status="ok", screen_width_px=width, screen_height_px=height
        )
        sample = sample.looking(np.array([0, 0, -1.0]), (x_share * width, y_share * height))
        self.host.drawn.emit(Tracked(FRAME, (TrackedFace(None, None, sample),)))

    def stay(self, seconds, face_id=0, off_px=(0, 0)):
        """Frames through the tracker, of someone who looks at any target; of an empty seat with no `face_id`."""
        for _ in range(round(seconds * self.sitter.rate_hz)):
            self.sitter.time_s += 1 / self.sitter.rate_hz
            if (dialog := self.control.dialog) and not dialog.painted:
                dialog.grab()
            point_px = np.add((dialog and dialog.scene.target_px) or (100, 100), off_px)
            seen = replace(self.sitter.user.look(point_px, time_s=self.sitter.time_s)[0], face_id=face_id)
            frame = replace(FRAME, time_s=self.sitter.time_s)
            self.tracked = self.host.tracker.from_observations(frame, [seen] * (face_id is not None))
            self.host.tracked.emit(self.tracked)
