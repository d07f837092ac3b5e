"""A rendered user, the real tracker and a real X server. Nothing but their face goes in."""

import subprocess
import sys
from itertools import groupby
from pathlib import Path

import numpy as np
import pytest
from tests.calibration.rendered import RenderedUser

from gazeline.calibration.camera_identity import CameraIdentity
from gazeline.calibration.profile import Profile
from gazeline.calibration.shots import Display, Shot
from gazeline.pointer.settings import PointerSettings
from gazeline.pointer.sink import PointerSink
from gazeline.procedures.runs import grid
from gazeline.tracker import Tracker

X = pytest.importorskip("Xlib.X")

SIZE_PX, BUTTON_PX, PAGE_PX = (1920, 1080), (400, 300), (1000, 540)


def calibrated(user):
    tracker, shots = Tracker(device="cpu"), []
    for place in grid(9):
        frame = user.frame(point_px := tuple(np.multiply(place, SIZE_PX)), still=True)
        (face,) = tracker.track(frame).faces
        shots.append(Shot(face.observation, face.estimate, point_px=point_px))
    tracker.profile = Profile("", tuple(shots), tracker.model.fingerprint, CameraIdentity.of(frame), Display(SIZE_PX))
    return tracker


class HandsFree:
    """Sees the pointer and the palette, and answers with eyes and head."""

    def __init__(self, user, desktop):
        self._user, self._root, self._tracker = user, desktop.screen().root, calibrated(user)
        self.sink = PointerSink(self._tracker, "both", lambda feedback: setattr(self, "shown", feedback))
        self.sink.configure(PointerSettings("both", "dwell"))

    @property
    def pointer_px(self):
        pointer = self._root.query_pointer()
        return np.array([pointer.root_x, pointer.root_y])

    def look(self, point_px, seconds, turn_deg=(0, 0), blink=0.0):
        for _ in range(round(seconds * 10)):
            self.sink.write(self._tracker.track(self._user.frame(tuple(point_px), tuple(turn_deg), blink)))

    def select(self, point_px, by_blink=False):
        self.look(point_px, 0.9)
        turn_deg = np.zeros(2)
        if abs(point_px - self.pointer_px).max() < 45:
            self.look(point_px, 0.3, turn_deg := np.array([0, 4.0]))
        for _ in range(6):
            if abs(off_px := point_px - self.pointer_px).max() < 11:
                break
            turn_deg = turn_deg - (off_px / 18 * 2).round() / 2
            self.look(point_px, 0.3, turn_deg)
        if by_blink:
            self.look(point_px, 1.2, turn_deg, blink=1.0)
        self.look(point_px, 0.5 if by_blink else 1.3, turn_deg)

    def button_px(self, action):
        return self.shown.palette.centre_px(action)


def test_a_rendered_user_presses_a_button_scrolls_pauses_and_resumes(desktop, assets, renderer):
    person = HandsFree(RenderedUser(assets, renderer, SIZE_PX), desktop)
    command = [sys.executable, Path(__file__).with_name("other_program.py")]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as program:
        try:
            assert program.stdout.readline() == "ready\n"
            person.select(BUTTON_PX)

            person.select(person.button_px("scroll"))
            person.select(PAGE_PX)
            assert person.shown.state == "scrolling"
            person.look((960, 1000), 2)
            person.look(person.button_px("resume"), 1.8)
            assert person.shown.state == "pointing"

            person.look(PAGE_PX, 0.6)
            person.select(person.button_px("pause"))
            paused_px = person.pointer_px
            person.look(BUTTON_PX, 1)
            person.look(BUTTON_PX, 1.5, (0, 4.0))
            assert (person.shown.state, *person.pointer_px) == ("paused", *paused_px)
            person.look(person.button_px("resume"), 2.8)

            assert person.shown.state == "pointing"
            person.sink.configure(PointerSettings("both", "blink"))
            person.select(BUTTON_PX, by_blink=True)
            # A right click, which the program gets after all the rest, is its sign to end.
            desktop.screen().root.warp_pointer(10, 10)
            for event in X.ButtonPress, X.ButtonRelease:
                desktop.xtest_fake_input(event, 3)
            desktop.sync()
            done = program.communicate(timeout=60)[0].split()
        finally:
            person.sink.close()
            program.terminate()
    assert done.count("pressed") == 2
    assert [what for what, _ in groupby(done)] == ["pressed", "scrolled", "pressed"]
