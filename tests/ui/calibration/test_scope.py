"""Which sources get the profile that the window remembers."""

import shutil
from dataclasses import replace
from types import SimpleNamespace

import pytest
from tests.calibration.simulation import FRAME, Sitter
from tests.ui.driving import pick

from gazeline.recording.recording import Recording
from gazeline.sources.clock import now_s
from gazeline.ui.demo import DEMO_CLIP


def camera(name):
    return SimpleNamespace(name=name, live=True, paths=())


def file(path):
    return SimpleNamespace(name=path.name, live=False, paths=(path,))


@pytest.fixture
def applied(desk, start):
    """After a restart: opens a source as Live does, and names the profile that its frames get."""
    desk.host, desk.control, desk.said = start(Sitter().tracker)

    def open_on(source):
        desk.host.live.source = source
        desk.host.tracker.begin(source)
        desk.host.source_changed.emit(source.name)
        correction = desk.host.tracker.from_observations(FRAME, []).correction
        return correction and correction.profile.name

    yield open_on
    desk.host.live.source = None


def test_it_applies_to_its_camera_and_to_no_other_camera_or_video(desk, applied, tmp_path):
    assert applied(file(tmp_path / "stranger.mp4")) is None
    assert "not applied" in desk.said[-1]
    assert desk.control.screen() is None
    assert applied(camera("Laptop camera")) is None
    assert applied(camera("Desk camera")) == "desk"


def test_it_applies_to_its_own_recordings(desk, applied, tmp_path):
    source, tracker = camera("Desk camera"), desk.host.tracker
    applied(source)
    with Recording(tmp_path / "own.csv", tracker, source, video=True) as recording:
        recording.write(tracker.from_observations(replace(FRAME, time_s=now_s()), []))
    (video,) = tmp_path.glob("*.mp4")
    assert applied(file(video)) == "desk"
    assert applied(file(shutil.copy(video, tmp_path / "own.mov"))) is None
    desk.control.profiles.rename(desk.path, "another")
    assert applied(file(video)) is None


def test_choosing_it_applies_it_to_the_open_file_alone(desk, applied, tmp_path):
    applied(mine := file(tmp_path / "mine.mp4"))
    pick(desk.control.profiles.menu, "desk")
    assert applied(mine) == "desk"
    assert applied(file(tmp_path / "stranger.mp4")) is None


def test_the_rendered_sitter_has_a_profile_of_its_own(desk, applied, monkeypatch):
    sitters = replace(desk.host.tracker.profile, name="Demo sitter", path=None)
    monkeypatch.setattr("gazeline.ui.calibration.profiles.demo_profile", lambda: sitters)
    assert applied(file(DEMO_CLIP)) == "Demo sitter"
    assert desk.control.profiles.chosen.name == "desk"
    assert applied(camera("Desk camera")) == "desk"
