from dataclasses import replace

import numpy as np
import pytest
from tests.calibration.simulation import User, profile_of, screen_at

from gazeline.calibration.correction import Setup, calibration_of
from gazeline.calibration.shots import Display
from gazeline.ui.calibration.monitors import for_whole_screen, physical_px


@pytest.mark.parametrize("ratio", [1, 1.25, 1.5, 1.75, 2])
def test_a_panels_true_size_is_found_at_every_usual_scaling(ratio):
    lengths = [768, 1050, 1080, 1200, 1366, 1440, 1504, 1600, 1920, 1964, 2160, 2256, 2560, 2880, 3024, 3440, 3840]
    assert [physical_px(int(length / ratio + 0.5), ratio) for length in lengths] == lengths


def test_a_dialog_under_a_notch_stores_the_whole_screen_and_shows_targets_where_they_belong(desk):
    dialog, area = desk.calibrate(), desk.monitor.geometry()
    dialog.setGeometry(area.adjusted(0, 37, 0, 0))
    assert dialog.display == desk.display
    assert (dialog.on_canvas(200, 100) * dialog.zoom).toTuple() == pytest.approx((200, 63))


def test_an_older_profile_from_under_a_notch_gives_points_on_the_whole_screen():
    window, whole = Display((3024, 1890), None, "Built-in"), Display((3024, 1964), None, "Built-in")
    user = User(screen_at(y_mm=165, size_px=window.size_px), noise_deg=0)
    profile = for_whole_screen(profile_of(user, display=window), (whole,))
    assert Setup(displays=(whole,)).misfit(profile) is None
    calibration = calibration_of(profile)
    points_px = np.array([(400, 300), (1500, 900), (2600, 1600)])
    found_px = [calibration.apply(*user.look(point_px)[:2]).screen_px for point_px in points_px]
    assert np.mean(found_px - points_px, 0) == pytest.approx((0, 74), abs=15)


@pytest.mark.parametrize(
    "stored_px, true_px, wanted_px",
    [((2561, 1440), (2560, 1440), (2560, 1440)), ((1920, 1080), (1920, 1200), (1920, 1080))],
)
def test_a_rounded_size_is_put_right_but_another_shape_is_not(stored_px, true_px, wanted_px):
    stored = Display(stored_px, None, "desk")
    profile = for_whole_screen(profile_of(display=stored), (replace(stored, size_px=true_px),))
    assert profile.display.size_px == wanted_px
