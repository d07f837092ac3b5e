import numpy as np

from gazeline.sources import open_source
from gazeline.tracker import Tracker
from gazeline.ui.demo import DEMO_CLIP, demo_profile

RENDERED_PX = {50: (420, 300), 80: (960, 520), 115: (1560, 280), 155: (1480, 780), 180: (380, 760)}
"""Where the sitter was made to look in some frames, on a screen of 1920×1080."""


def test_the_sitters_profile_puts_the_gaze_where_it_was_rendered():
    tracker, errors_px = Tracker(device="cpu", profile=demo_profile()), []
    with open_source(DEMO_CLIP) as clip:
        for frame in clip:
            if frame.index in RENDERED_PX:
                tracker.reset()
                errors_px.append(np.linalg.norm(tracker.track(frame).samples[0].screen_px - RENDERED_PX[frame.index]))
    assert len(errors_px) == len(RENDERED_PX) and max(errors_px) < 150
    assert demo_profile().path is None


def test_with_no_camera_the_scene_has_a_screen_and_a_heat_map(open_window, until, home):
    window = open_window()
    until(lambda: window.scene.heat and window.scene.heat.seconds.any())
    until(lambda: window.panel.values["Profile"].text() == "Demo sitter")
    assert not list(home.rglob("*.gazeline"))
