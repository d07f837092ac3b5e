"""Sessions in which a video of a face stands in for the camera."""

import shutil

import cv2
import numpy as np
import pytest
from PySide6.QtCore import QRect, QSize
from tests.sources.clips import cards, number_on, write_clip
from tests.storage.hazards import contents
from tests.study.simulation import table
from tests.ui.driving import pixels, press

from gazeline.recording.gaze_csv import GazeCsv
from gazeline.recording.sidecar import sidecar_beside
from gazeline.sources import open_source
from gazeline.study.folder import Study
from gazeline.ui.demo import DEMO_CLIP
from gazeline.ui.study import presentation
from gazeline.ui.study.request import Request
from gazeline.ui.study.screen import StimulusScreen

PROFILE = DEMO_CLIP.with_suffix(".gazeline")


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setattr(presentation, "CROSS_S", 0.1)
    (stimuli := tmp_path / "study" / "stimuli").mkdir(parents=True)
    for name, grey in ("a.png", 100), ("b.png", 200):
        cv2.imwrite(str(stimuli / name), np.full((60, 40, 3), grey, np.uint8))
    return stimuli.parent


@pytest.fixture
def clip(tmp_path):
    return shutil.copy(DEMO_CLIP, tmp_path / "face.mp4")


@pytest.fixture
def run(open_window, root, clip):
    def start(source=clip, **asked):
        window = open_window(source, profile=PROFILE)
        return window, window.study.run(root, Request("P01", calibrate=False, **asked), window.screen())

    return start


def markers(root):
    return [(row["label"], float(row["time_s"])) for row in table(root / "recordings" / "P01.markers.csv")]


def test_the_command_ends_by_itself_and_never_replaces_a_participant(cli, qapp, root, clip):
    command = ["study", root, "--seconds", 0.3, "--shuffle", "--source", clip, "--profile", PROFILE, "--participant"]
    done = cli(*command, "P01")
    assert done.code == 0 and "P01 saw 2 of 2 stimuli" in done.err, done.err
    sidecar, marked = sidecar_beside(root / "recordings" / "P01.csv"), markers(root)
    first, second = Study(root).stimuli(sidecar.study.seed)
    assert [label for label, _ in marked] == ["cross", first.name, "cross", second.name, "end"]
    assert sidecar.study.seed is not None and marked[2][1] - marked[1][1] > 0.25
    rows = table(root / "recordings" / "P01.csv")
    assert [int(row["frame"]) for row in rows] == list(range(len(rows))) and rows[-1]["screen_x_px"]
    assert cli("analyse", root, "-o", root / "results").code == 0

    before, again = contents(root), cli(*command, "p01")
    assert again.code == 1 and "has a recording already" in again.err and contents(root) == before


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--source", DEMO_CLIP], "needs a stored profile"),
        ([], "no camera was found"),
        (["--seconds", -1], "--seconds must be"),
        (["--participant", "../P01"], "cannot be a file's name"),
        (["--source", "missing.mp4", "--profile", PROFILE], "missing.mp4"),
    ],
)
def test_what_cannot_work_is_refused_in_one_line(cli, webcam, root, options, cause):
    done = cli("study", root, "--participant", "P01", *options)
    assert done.code == 1 and cause in done.err and done.err.count("\n") == 1
    assert not (root / "recordings").exists()


def test_a_damaged_stimulus_is_named_before_anything_is_shown(cli, qapp, root, clip):
    (root / "stimuli" / "c.png").write_text("no picture")
    done = cli("study", root, "--participant", "P01", "--source", clip, "--profile", PROFILE)
    assert done.code == 1 and "c.png" in done.err and not (root / "recordings").exists()


def test_the_screen_shows_only_the_stimulus_and_escape_keeps_what_is_done(run, root, until):
    window, session = run(seconds=0)
    window.calibration.bubble_action.setChecked(True)
    until(lambda: session.presentation.shown == 1)
    shown = pixels(session.screen)[..., 0]
    height, width = shown.shape
    assert set(np.unique(shown)) == {0, 100} and shown[:, width // 2].all()
    assert np.flatnonzero(shown[0])[[0, -1]] == pytest.approx(width / 2 + np.array([-1, 1]) * height / 3, abs=2)
    assert window.host.stimulus_showing and not window.calibration.bubbles.bubble
    press(session.screen, "Space")
    until(lambda: session.presentation.shown == 2)
    press(session.screen, "Escape")
    assert not (window.host.recording or window.host.stimulus_showing or window.study.session)
    assert [label for label, _ in markers(root)] == ["cross", "a.png", "cross", "b.png", "end"]
    assert sidecar_beside(root / "recordings" / "P01.csv").frames > 2


def test_a_marker_is_stamped_once_its_stimulus_is_painted(run, until, monkeypatch):
    painted, marked, paint = [], {}, StimulusScreen.paintEvent

    def spy(screen, event):
        paint(screen, event)
        painted.append(screen._paint)

    monkeypatch.setattr(StimulusScreen, "paintEvent", spy)
    window, session = run(seconds=0.1)

    def mark(label):
        assert painted[-1] is session.screen._paint
        marked[label] = pixels(session.screen, QRect(session.screen.rect().center(), QSize(1, 1))).max()

    monkeypatch.setattr(window.host.live, "mark", mark)
    until(lambda: "end" in marked)
    assert (marked["a.png"], marked["b.png"]) == (100, 200)


def test_no_number_key_ends_a_showing_and_a_last_space_uncovers_no_gaze(run, root, until):
    window, session = run(seconds=0)
    for number in 1, 2:
        until(lambda number=number: session.presentation.shown == number)
        press(window, "1")
        press(session.screen, "Space")
    until(lambda: not window.host.recording)
    press(session.screen, "Space")
    assert window.study.session and session.screen.isVisible()
    press(session.screen, "Escape")
    assert not window.study.session
    assert [label for label, _ in markers(root)] == ["cross", "a.png", "cross", "b.png", "end"]


def test_a_video_plays_to_its_end_on_the_clock_of_its_marker(run, root, until):
    write_clip(root / "stimuli" / "0.mp4", cards(6), rate=10)
    window, session = run(seconds=0)
    live, prepare, painted, results = window.host.live, session.screen.prepare, [], []
    # The file waits for the window, so that a busy machine cannot part their clocks.
    live.subscribe(on_result=lambda result: (live.pause(), results.append(result)))

    def spy(picture, **how):
        if how:
            painted.append((number_on(picture), live.newest.tracked.frame.time_s))
        return prepare(picture, **how)

    session.screen.prepare = spy
    until(lambda: session.recording)
    while session.presentation.shown < 2:
        results.clear()
        live.pause(False)
        until(lambda: results)
        session.presentation._tick()
    session.stop()
    (_, start_s), (_, end_s) = markers(root)[1:3]
    assert end_s - start_s == pytest.approx(0.6, abs=0.04)
    assert [number for number, _ in painted] == [1, 2, 3, 4, 5]
    assert [time_s - start_s for _, time_s in painted] == pytest.approx([0.1, 0.2, 0.3, 0.4, 0.5], abs=0.04)


def test_a_source_that_ends_first_ends_the_session(run, tmp_path, until):
    with open_source(DEMO_CLIP) as source:
        short = write_clip(tmp_path / "short.mp4", [next(iter(source)).image] * 15)
    window, session = run(short, seconds=60)
    until(lambda: not window.study.session)
    assert "the source ended before the study did" in session.summary and not session.failure


def test_a_full_disk_ends_the_session_and_says_so(run, until, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    window, session = run(seconds=60)
    until(lambda: session.presentation.shown)
    monkeypatch.setattr(GazeCsv, "write_samples", full)
    until(lambda: not window.study.session)
    assert "No space left" in session.failure
