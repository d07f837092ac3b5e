"""Three rendered participants do a study in the real window. It runs as a program, to have two screens of its own.

They find what to look at in the window's pixels. The capture clock moves only with their frames.
"""

import os
import queue
import random
import secrets
import sys
import time
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from PySide6.QtTest import QTest
from tests.calibration.rendered import RATE_HZ, RenderedUser
from tests.ui.driving import pixels, press

from gazeline.calibration.camera_identity import CameraIdentity
from gazeline.calibration.profile import Profile
from gazeline.live import playback
from gazeline.procedures.runs import grid, shots_of
from gazeline.sources import CameraChoice, Source, clock
from gazeline.tracker import Tracker
from gazeline.ui import source_menu
from gazeline.ui.calibration.monitors import display_of
from gazeline.ui.launch import application
from gazeline.ui.study import session
from gazeline.ui.window import MainWindow

SECONDS = 3.0
FIRST_BGR, SECOND_BGR = (0, 0, 255), (255, 0, 0)
PARTICIPANTS = {"P01": (0, 1.3), "P02": (1, 1.5), "P03": (1, 1.7)}
"""Their screen, and for how long they are told to look at the first colour. The rest is for the second."""
LATENCY_S = 0.5 / RATE_HZ


class Camera(Source):
    live = True

    def __init__(self):
        super().__init__("Desk camera")
        self.frames, self.time_s = queue.Queue(), 100.0

    def __iter__(self):
        return iter(self.frames.get, None)

    def interrupt(self):
        self.frames.put(None)


class Laboratory:
    def __init__(self, root):
        self.camera = Camera()
        clock.perf_counter = lambda: self.camera.time_s + LATENCY_S
        playback.open_source = lambda *_: self.camera
        source_menu.list_cameras = lambda: [CameraChoice("0", self.camera.name)]
        session.SILENCE_MS = 600_000
        secrets.randbelow = random.Random(0).randrange  # The shuffles, and so the noise, are the same in every run.
        self.app, self.window = application(), MainWindow(Tracker(device="cpu"))
        self.seen_s = None
        self.window.host.tracked.connect(lambda tracked: setattr(self, "seen_s", tracked.frame.time_s))
        self.window.sources.open("0")
        self.page = self.window.study.open(root)

    def take(self, frame):
        self.camera.time_s += 1 / RATE_HZ
        self.camera.frames.put(replace(frame, time_s=self.camera.time_s))
        while self.seen_s != self.camera.time_s:
            self.wait()
        self.wait()

    def wait(self):
        time.sleep(0.006)
        self.app.processEvents()

    def store_profile(self, name, user, display):
        tracker, shots = self.window.host.tracker, ()
        for point_px in [*(tuple(place) for place in np.multiply(grid(5), display.size_px)), None] * 2:
            tracked = tracker.track(user.frame(point_px, still=True))
            shots += shots_of(tracked.faces, point_px)
        camera = CameraIdentity.of(tracked.frame, self.camera.name)
        self.window.calibration.profiles.use(Profile(name, shots, tracker.model.fingerprint, camera, display))

    def sit(self, name, user, monitor, first_s, calibrate):
        look = cache(lambda point_px, _: user.frame(point_px))
        centre_px = tuple(np.divide(user.screen.size_px, 2))
        self.camera.time_s += 5
        for number in range(3):
            self.take(look(centre_px, number))
        form = self.page.run
        assert form.participant.text() == name
        form.seconds.setValue(SECONDS)
        form.shuffle.setChecked(True)
        form.monitor.setCurrentIndex(monitor)
        form.calibration.setCurrentIndex(int(not calibrate))
        form.start_button.click()
        running = self.window.study.session
        assert running, form.note.text()
        shown, script = 0, []
        for number in range(2000):
            point_px = centre_px
            if not self.window.study.session:
                break
            if dialog := self.window.calibration.dialog:
                assert not dialog.outcome, "a participant sees no result"
                point_px = dialog.scene.target_px or (None if dialog.scene.kind == "lens" else centre_px)
                if dialog.scene.kind == "head":
                    press(dialog, "Space")
            elif not self.window.host.recording:
                press(running.screen, "Escape" if running.recording else "Space")
                QTest.qWait(10)
            elif running.presentation.shown > shown:
                shown, picture, first = running.presentation.shown, pixels(running.screen), round(first_s * RATE_HZ)
                script = [middle_of(picture, FIRST_BGR)] * first
                script += [middle_of(picture, SECOND_BGR)] * (round(SECONDS * RATE_HZ) - first)
            self.take(look(script.pop(0) if script else point_px, number % 3))
        assert self.window.host.tracker.profile is None or not calibrate
        print(form.note.text())


def middle_of(picture, bgr):
    return tuple((4 * np.argwhere((picture[::4, ::4] == bgr).all(-1)).mean(0)[::-1]).round())


def main(root):
    from gazeline_training.synthesis.assets import load_assets
    from gazeline_training.synthesis.renderer import Renderer

    assets = load_assets(Path(os.environ["GAZELINE_DATA"]))
    renderer, laboratory = Renderer(assets), Laboratory(root)
    for seed, (name, (monitor, first_s)) in enumerate(PARTICIPANTS.items()):
        display = display_of(laboratory.app.screens()[monitor])
        user = RenderedUser(assets, renderer, display.size_px, seed=seed)
        # One calibration in the dialog is enough of the test's time. The others are only validated there.
        if seed:
            laboratory.store_profile(name, user, display)
        laboratory.sit(name, user, monitor, first_s, calibrate=not seed)
    laboratory.window.close()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
