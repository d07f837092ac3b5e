import csv
import errno
import json
import tempfile
from contextlib import closing
from dataclasses import replace

import av
import cv2
import numpy as np
import pytest
from tests.live.test_sink import Stuck
from tests.sources.clips import cards, write_clip
from tests.streams.lsl_loopback import lsl_loopback  # noqa: F401
from tests.ui.driving import entries, pick, pixels, press

from gazeline.calibration.camera_identity import CameraIdentity
from gazeline.calibration.profile import Profile
from gazeline.calibration.shots import Shot
from gazeline.procedures.runs import GUEST
from gazeline.recording.gaze_csv import GazeCsv
from gazeline.recording.sidecar import SIDECAR_SUFFIX
from gazeline.ui.calibration.monitors import display_of
from gazeline.ui.replay.footage import Footage


def rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def window(open_window, webcam, face):
    """Live, on a face."""
    webcam.plugged, webcam.picture = True, lambda number: face
    return open_window()


@pytest.fixture
def calibrated(window, until):
    """The face looks at a point above and to the left of the screen's middle."""
    until(lambda: window.view.tracked.faces)
    tracked, tracker = window.view.tracked, window.host.tracker
    display, face = display_of(window.screen()), tracked.faces[0]
    shots = (Shot(face.observation, face.estimate, point_px=tuple(np.multiply(display.size_px, 0.4))),) * 9
    profile = Profile("desk", shots, tracker.model.fingerprint, CameraIdentity.of(tracked.frame), display)
    window.calibration.profiles.use(profile)
    until(lambda: window.view.tracked.samples[0].screen_x_px is not None)
    return window


def test_keys_record_and_mark_with_a_sign_and_no_video(window, until):
    press(window, "R")
    recording = window.recorder.recording
    assert "REC" in window.view.recording_sign.text() and window.view.recording_sign.isVisible()
    for locked in window.sources.open_action, window.transport.play, window.calibration.drift_action:
        assert not locked.isEnabled()
    assert not entries(window.tracking)["Model"].isEnabled()
    assert not entries(window.sources)["Desk camera"].isEnabled()
    until(lambda: recording.duration_s > 0.2)
    press(window, "7")
    until(lambda: "1 marker" in window.view.recording_sign.text())
    press(window, "R")

    assert not window.view.recording_sign.isVisible() and window.sources.open_action.isEnabled()
    assert window.view.message.text() == f"Saved {recording.path}"
    gaze, [marker] = rows(recording.path), rows(recording.path.with_suffix(".markers.csv"))
    assert marker["label"] == "7" and float(gaze[0]["time_s"]) + 0.2 < float(marker["time_s"])
    assert not list(recording.path.parent.glob("*.mp4"))


def test_quitting_while_recording_leaves_whole_files(window, until):
    pick(window.recorder, "Save the camera's video too")
    press(window, "R")
    path = window.recorder.recording.path
    until(lambda: "with video" in window.view.recording_sign.text() and window.recorder.recording.duration_s > 0.3)
    window.close()
    with av.open(str(path.with_suffix(".mp4"))) as video:
        assert sum(1 for _ in video.decode(video=0)) == len(rows(path)) > 1
    assert json.loads(path.with_suffix(SIDECAR_SUFFIX).read_text())["video"]


def test_a_file_that_has_ended_is_recorded_whole_and_its_end_stops_it(open_window, tmp_path, until):
    window = open_window(write_clip(tmp_path / "short.mp4", cards(8)))
    until(lambda: window.player.status.state == "ended")
    press(window, "R")
    path = window.recorder.recording.path
    until(lambda: not window.host.recording)
    assert [int(row["frame"]) for row in rows(path)] == list(range(8))


def test_a_full_disk_stops_the_recording_and_not_the_tracking(window, until, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    press(window, "R")
    monkeypatch.setattr(GazeCsv, "write_samples", full)
    until(lambda: not window.view.recording_sign.isVisible())
    assert "No space left" in window.view.message.text()
    index = window.view.tracked.frame.index
    until(lambda: window.view.tracked.frame.index > index)


def test_a_folder_that_cannot_be_made_is_named(window, tmp_path):
    (tmp_path / "out").write_text("in the way")
    press(window, "R")
    assert not window.host.recording and str(tmp_path / "out") in window.view.message.text()


def test_lsl_is_off_until_asked_then_gaze_goes_out_and_markers_come_in(lsl_loopback, window, until):  # noqa: F811
    pylsl = lsl_loopback
    assert not window.recorder.stream.isChecked() and not window.recorder.take_markers.isChecked()
    pick(window.recorder, "Stream gaze to LSL")
    inlet = pylsl.StreamInlet(pylsl.resolve_byprop("type", "Gaze", timeout=10)[0])
    assert inlet.pull_sample(10)[0] is not None
    until(window.status_line.stream.isVisible)

    outlet = pylsl.StreamOutlet(pylsl.StreamInfo("experiment", "Markers", 1, 0, "string", "experiment"))
    pick(window.recorder, "Take markers from LSL")
    press(window, "R")
    recording = window.recorder.recording
    until(outlet.have_consumers)
    outlet.push_sample(["trial 1"])
    until(lambda: recording.marker_count)
    press(window, "R")
    assert [row["label"] for row in rows(recording.path.with_suffix(".markers.csv"))] == ["trial 1"]


def test_look_asks_for_a_calibration_first(window):
    press(window, "L")
    assert window.view.message.text().startswith("Calibrate first")


def test_look_records_then_shows_the_heat_where_the_gaze_was(calibrated, choose_file, tmp_path, until):
    window = calibrated
    cv2.imwrite(str(tmp_path / "grey.png"), np.full((90, 160, 3), 128, np.uint8))
    choose_file(tmp_path / "grey.png")
    press(window, "L")
    look = window.look
    until(lambda: window.recorder.recording and window.recorder.recording.duration_s > 1)
    path, shown = window.recorder.recording.path, pixels(look)
    assert look.sign.isVisible() and (shown[shown.shape[0] // 2] == 128).all()
    press(look, "Space")

    heat = pixels(look)[:-100].astype(int)
    gaze_px = np.mean([(float(row["screen_x_px"]), float(row["screen_y_px"])) for row in rows(path)], 0)
    assert np.argwhere(heat[..., 2] - heat[..., 0] > 40).mean(0)[::-1] == pytest.approx(gaze_px, abs=heat.shape[1] / 40)
    assert look.caption.text().startswith("Heat map") and not window.host.recording
    press(look, "Space")
    assert look.caption.text().startswith("Scan path") and (pixels(look)[:-100] != heat).any()
    assert (path.with_suffix("") / "fixations.csv").is_file()
    press(look, "Escape")
    assert not look.isVisible()
    with closing(Footage.of(path)) as replay:
        assert np.median(replay.picture(replay.end_s, 90)) == 128


@pytest.mark.parametrize("key", ["Space", "Escape"])
def test_a_guests_look_is_not_kept_and_says_so(calibrated, portrait, tmp_path, until, monkeypatch, key):
    window = calibrated
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    window.calibration.profiles.use(replace(window.host.tracker.profile, name=GUEST))
    window.calibration.bubble_action.setChecked(True)
    pick(window.recorder, "Save the camera's video too")
    assert window.calibration.bubbles.bubble
    window.look_at(portrait)
    until(lambda: window.recorder.recording and window.recorder.recording.duration_s > 0.2)
    assert "Nothing of a guest's is saved" in window.look.sign.text() and not list(tmp_path.rglob("*.mp4"))
    assert window.host.stimulus_showing and not window.calibration.bubbles.bubble
    press(window.look, key)
    assert len(window.look.results) == 2 * (key == "Space")
    assert not list(tmp_path.iterdir()) and "Saved" not in window.view.message.text()
    window.look.close()
    assert window.calibration.bubbles.bubble


def test_no_command_can_write_over_a_recording_that_is_running(window, cli, demo_clip, until):
    press(window, "R")
    recording = window.recorder.recording
    until(lambda: recording.duration_s)
    refused = cli("track", demo_clip, "-o", recording.path, "--replace")
    assert refused.code == 1 and str(recording.path) in refused.err and window.host.recording


def test_quitting_during_look_keeps_the_recording(calibrated, portrait, until):
    window = calibrated
    window.look_at(portrait)
    look = window.look
    until(lambda: window.recorder.recording and window.recorder.recording.duration_s > 0)
    path = window.recorder.recording.path
    window.close()
    assert not look.isVisible() and len(rows(path)) > 1


def test_a_stuck_sink_holds_up_neither_the_window_nor_its_recording(window, until):
    window.host.live.add_sink(stuck := Stuck())
    press(window, "R")
    path, first = window.recorder.recording.path, window.view.tracked.frame.index
    until(lambda: window.view.tracked.frame.index > first + 15)
    press(window, "R")
    stuck.freed.set()
    frames = [int(row["frame"]) for row in rows(path)]
    assert len(frames) > 5 and frames == list(range(frames[0], frames[-1] + 1))
