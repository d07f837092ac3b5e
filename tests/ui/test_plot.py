import numpy as np
import pytest
from tests.ui.driving import pixels, places_of

from gazeline.geometry.angles import to_direction
from gazeline.sample import GazeSample
from gazeline.ui import theme
from gazeline.ui.plot import PX_PER_S, Plot, y_of


def sample(time_s, status="ok"):
    return GazeSample(frame=0, time_s=time_s, status=status).looking(to_direction(np.radians([20, -10])))


@pytest.fixture
def plot(qtbot):
    plot = Plot()
    qtbot.addWidget(plot)
    plot.resize(600, plot.height())
    return plot


def trace(plot, colour):
    plot.catch_up()
    return places_of(pixels(plot), colour.getRgb()[:3])


def test_yaw_and_pitch_lie_at_their_heights_with_a_gap_where_unsure(plot):
    for frame in range(91):
        plot.add(sample(frame / 30, "unsure" if 30 < frame < 60 else "ok"))
    yaw, pitch = trace(plot, theme.ACCENT), trace(plot, theme.AMBER)
    assert yaw[:, 1].mean() == pytest.approx(y_of(20), abs=1)
    assert pitch[:, 1].mean() == pytest.approx(y_of(-10), abs=1)
    assert y_of(20) < y_of(0) < y_of(-10)
    assert np.ptp(yaw[:, 0]) == pytest.approx(3 * PX_PER_S, abs=3)
    assert np.diff(np.unique(yaw[:, 0])).max() == pytest.approx(PX_PER_S, abs=3)


def test_it_keeps_under_a_minute_and_starts_afresh_after_a_seek_back(plot):
    for second in range(3600):
        plot.add(sample(second))
    assert len(plot.points) < 60
    plot.add(sample(10))
    assert len(plot.points) == 1
