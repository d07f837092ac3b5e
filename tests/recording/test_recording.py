import csv
import json
import subprocess
import sys
from dataclasses import replace
from datetime import UTC, datetime
from itertools import islice

import numpy as np
import pytest
from tests.recording import stand_ins
from tests.recording.stand_ins import CAMERA, FILE, calibrated, idle_tracker, result

import gazeline
from gazeline.errors import GazelineError
from gazeline.geometry.angles import angle_between_deg
from gazeline.recording.markers import Marker
from gazeline.recording.recorded import read_recorded
from gazeline.recording.recording import Recording
from gazeline.recording.sidecar import StudyInfo
from gazeline.sample import COLUMNS
from gazeline.sources import SourceSettings, open_source
from gazeline.sources.clock import now_s


def rows_of(path):
    with path.open(newline="") as file:
        return list(csv.reader(file))[1:]


def frames_of(path):
    with open_source(path) as source:
        return list(source)


def test_writes_gaze_markers_and_sidecar_but_no_picture(tmp_path):
    with Recording(tmp_path / "a.csv", idle_tracker(), CAMERA) as recording:
        for index, status in enumerate(["ok", "blink", "no_face", "ok"]):
            recording.write(result(index, 50 + index / 10, status))
        recording.mark('=target, "left"\nside', 50.15)

    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.csv", "a.markers.csv", "a.recording.json"]
    recorded = read_recorded(recording.path)
    assert recorded.samples.status.tolist() == ["ok", "blink", "no_face", "ok"]
    assert recorded.markers == [Marker(50.15, '=target, "left" side')]
    assert not rows_of(tmp_path / "a.markers.csv")[0][1].startswith("=")
    assert (recorded.sidecar.frames, recording.marker_count, recording.duration_s) == (4, 1, pytest.approx(0.3))


def test_sidecar_tells_model_camera_screen_and_validated_accuracy(tmp_path):
    with Recording(tmp_path / "a.csv", idle_tracker(), CAMERA) as recording:
        recording.write(result(0, now_s(), correction=calibrated()))
        early = json.loads((tmp_path / "a.recording.json").read_text())
    sidecar = json.loads((tmp_path / "a.recording.json").read_text())

    assert sidecar["versions"]["gazeline"] == gazeline.__version__
    assert (sidecar["source"], sidecar["model"]["fingerprint"]) == ("Test camera", "0123abcd")
    assert (sidecar["camera"]["size_px"], sidecar["camera"]["assumed"]) == ([64, 48], True)
    assert sidecar["screen"] == {"name": "DP-1", "size_px": [1920, 1080], "size_mm": [480, 270], "distance_mm": 590}
    assert sidecar["profile"]["validation"]["accuracy_deg"] == 1.5
    assert (early["frames"], early["screen"]["distance_mm"]) == (None, 500)


def test_sidecar_ties_markers_to_utc(tmp_path):
    with Recording(tmp_path, idle_tracker(), CAMERA) as recording:
        for index in range(2):
            recording.write(result(index, now_s()))
        before = datetime.now(UTC).timestamp()
        recording.mark("now")
        after = datetime.now(UTC).timestamp()
    recorded = read_recorded(recording.path)

    clock = recorded.sidecar.clock
    assert clock.name == "time.perf_counter"
    assert before - 0.05 < clock.utc.timestamp() + recorded.markers[0].time_s - clock.time_s < after + 0.05


@pytest.mark.parametrize("taken", ["a.csv", "a.mp4", "a.markers.csv", "a.recording.json", "a.camera.yaml"])
def test_overwrites_nothing(tmp_path, taken):
    (tmp_path / taken).write_text("precious")
    with Recording(tmp_path / "a.csv", idle_tracker(), CAMERA, video=True) as recording:
        recording.write(result(0, 1.0))
    assert (recording.path.name, (tmp_path / taken).read_text()) == ("a-2.csv", "precious")


def test_time_goes_on_when_a_clip_repeats_and_markers_take_its_time(tmp_path):
    with Recording(tmp_path, idle_tracker(), FILE) as recording:
        recording.mark("before the first frame")
        for index in 0, 1, 2, 0, 1:
            recording.write(result(index, 7 + index / 10))
        recording.mark("last")
    recorded = read_recorded(recording.path)
    assert recorded.samples.time_s == pytest.approx([7, 7.1, 7.2, 7.3, 7.4])
    assert [marker.time_s for marker in recorded.markers] == pytest.approx([7, 7.4])


def test_refuses_stills_and_markers_after_the_end(tmp_path):
    with Recording(tmp_path, idle_tracker(), FILE) as recording, pytest.raises(GazelineError, match="stills"):
        recording.write(result(0, None))
    with pytest.raises(GazelineError, match="has ended"):
        recording.mark("late")


def test_video_holds_exactly_the_tracked_frames_at_their_times(tmp_path):
    times_s = 900 + np.cumsum(np.random.default_rng(0).choice([0.031, 0.035, 0.067, 1.3], 25))
    with Recording(tmp_path / "a.csv", idle_tracker(), CAMERA, video=True) as recording:
        for index, time_s in enumerate(times_s):
            recording.write(result(index, float(time_s)))

    frames = frames_of(tmp_path / "a.mp4")
    start_s = read_recorded(recording.path).sidecar.video.start_s
    assert [start_s + frame.time_s for frame in frames] == pytest.approx(times_s, abs=1e-4)
    assert [round(frame.image.mean() / 8) for frame in frames] == list(range(25))


def test_saved_video_tracked_again_agrees_within_a_degree(tmp_path, demo_clip):
    rng, tracker = np.random.default_rng(0), gazeline.Tracker(device="cpu")
    with open_source(demo_clip) as source, Recording(tmp_path / "a.csv", tracker, source, video=True) as recording:
        # A sensor's noise, which a clip that has been through an encoder already would lack.
        noisy = (
            replace(frame, image=(frame.image + rng.normal(0, 3, frame.image.shape)).clip(0, 255).astype(np.uint8))
            for frame in islice(source, 40)
        )
        live = []
        for tracked in map(tracker.track, noisy):
            recording.write(tracked)
            live.append(tracked.samples[0])

    again = list(gazeline.track(tmp_path / "a.mp4", SourceSettings(tmp_path / "a.camera.yaml"), device="cpu"))
    pairs = [(a.direction, b.direction) for a, b in zip(live, again, strict=True) if a.status == b.status == "ok"]
    assert len(pairs) >= 30
    assert angle_between_deg(*zip(*pairs, strict=True)).mean() < 1


def start_recorder(path, frames, video, **options):
    command = [sys.executable, stand_ins.__file__, path, str(frames), "video" if video else "no video"]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, **options)


def test_kill_loses_at_most_the_last_second(tmp_path):
    with start_recorder(tmp_path / "a.csv", 100, video=True) as recorder:
        assert recorder.stdout.readline().strip() == "100"
        recorder.kill()

    recorded = read_recorded(tmp_path / "a.csv")
    assert (len(recorded.samples.time_s), len(recorded.markers), recorded.sidecar.frames) == (100, 4, None)
    assert len(frames_of(tmp_path / "a.mp4")) >= 70


@pytest.mark.parametrize(("video", "room_bytes"), [(False, 10_001), (True, 300_001)])
def test_full_disk_stops_with_one_line_and_leaves_files_that_open(tmp_path, video, room_bytes):
    resource = pytest.importorskip("resource")

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room_bytes, room_bytes))

    with start_recorder(tmp_path / "a.csv", 1000, video, preexec_fn=limit_files) as recorder:
        [line] = recorder.communicate("")[0].splitlines()
    written = int(line.split()[0])

    assert recorder.returncode == 0
    assert written > 60 and "recording stopped" in line
    assert {len(row) for row in rows_of(tmp_path / "a.csv")} == {len(COLUMNS)}
    assert len(read_recorded(tmp_path / "a.csv").samples.time_s) >= written
    assert not video or len(frames_of(tmp_path / "a.mp4")) >= written - 30


def test_notes_who_is_in_the_seat_and_who_passed_no_check(tmp_path):
    seat = [(0, False), (0, False), (1, True), (1, True), (2, True), (2, False)]
    with Recording(tmp_path / "a.csv", idle_tracker(), CAMERA) as recording:
        for index, (face_id, needs_check) in enumerate(seat):
            [face] = (tracked := result(index, 3.0 * index)).faces
            faces = (replace(face, sample=replace(face.sample, face_id=face_id)),)
            recording.write(replace(tracked, faces=faces, user_id=face_id, needs_check=needs_check))
        recording.note(study=StudyInfo(seed=4))
        recorded = read_recorded(recording.path)  # As a kill would leave it.

    changes = [(change.time_s, change.face_id, change.checked) for change in recorded.sidecar.seat]
    assert changes == [(0, 0, True), (6, 1, False), (12, 2, False), (15, 2, True)]
    assert recorded.samples.valid.all() and recorded.unchecked.tolist() == [False, False, True, True, False, False]
    checked = read_recorded(recording.path, checked_only=True)
    assert checked.samples.valid.tolist() == [True, True, False, False, True, True]
    assert (recorded.markers, recorded.sidecar.study.seed) == ([], 4)
