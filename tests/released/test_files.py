"""Profiles, recordings, labelled folders and training runs of version 0.1.0 open whole."""

import csv
import json

import cv2
import numpy as np
import pytest
import yaml

import gazeline
from gazeline.labelled.folder import read_folder
from gazeline.labelled.observe import observe_rows

TARGETS_PX = [(960, 540), (192, 108), (1728, 108), (192, 972), (1728, 972), (600, 350), (1300, 750)]
DRIFT_PX = (-120, 0)
LENS = [[800, 0, 199.5], [0, 800, 199.5], [0, 0, 1]]


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def assert_holds(now, then, slack=2e-3):
    """Every earlier value is still there. Keys and columns may have been added."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert_holds(now[key], value, slack)
    elif isinstance(then, list):
        for pair in zip(now, then, strict=True):
            assert_holds(*pair, slack)
    elif now != then:
        assert float(now) == pytest.approx(float(then), rel=slack, abs=slack)


def test_a_profile_keeps_its_pictures_screen_and_validation(released):
    profile = gazeline.load_profile(released / "desk.gazeline")

    assert (profile.name, profile.eye, len(profile.shots), len(profile.drift)) == ("desk", "both", 6, 1)
    assert (profile.display.name, profile.display.size_px, profile.display.size_mm) == (
        "DP-1",
        (1920, 1080),
        (400, 225),
    )
    sidecar = json.loads((released / "recording/sitting.recording.json").read_bytes())
    for name, value in sidecar["profile"]["validation"].items():
        assert getattr(profile.validation, name) == value
    stored = np.load(released / "desk.gazeline")
    shots = (*profile.shots, *profile.drift)
    np.testing.assert_array_equal([shot.observation.crop for shot in shots], stored["crop"])
    np.testing.assert_array_equal(shots[5].observation.crop_depth_mm, stored["crop_depth_mm"][0])
    np.testing.assert_array_equal(shots[5].direction, stored["known_direction"][0])


def test_a_profile_gives_screen_points_with_its_own_lens_and_drift_correction(released):
    before = (released / "desk.gazeline").read_bytes()
    tracker = gazeline.make_tracker(profile=released / "desk.gazeline", device="cpu")

    images = (cv2.imread(str(released / f"frames/p1/{index}.jpg")) for index in range(len(TARGETS_PX)))
    samples = [tracker.track(gazeline.Frame.from_image(image)).samples[0] for image in images]

    # A degree is 50 px. The margins leave room for newer weights, with which the profile is fitted again.
    misses_px = np.array([sample.screen_px for sample in samples]) - TARGETS_PX - DRIFT_PX
    assert np.abs(misses_px.mean(0)).max() < 70
    assert np.linalg.norm(misses_px, axis=1).mean() < 100
    assert [sample.origin_z_mm for sample in samples] == pytest.approx([580] * 7, rel=0.1)
    assert (released / "desk.gazeline").read_bytes() == before


def test_a_recording_is_analysed_with_its_markers_and_sidecar(released, tmp_path):
    report = gazeline.analyse(released / "recording/sitting.csv", tmp_path / "out")

    assert [trial["label"] for trial in report.summary["trials"]] == ["Tür, links", "+", "3"]
    then = json.loads((released / "expected/summary.json").read_bytes())
    del then["format_version"], then["warnings"]
    assert_holds(report.summary, then)
    for name in "fixations.csv", "blinks.csv":
        assert_holds(rows_of(tmp_path / "out" / name), rows_of(released / "expected" / name))


def test_a_recordings_video_has_its_frames_and_lens(released):
    settings = gazeline.SourceSettings(camera_file=released / "recording/sitting.camera.yaml")
    with gazeline.open_source(released / "recording/sitting.mp4", settings) as source:
        frames = list(source)

    times_s = [float(row["time_s"]) for row in rows_of(released / "recording/sitting.csv")]
    assert [frame.time_s for frame in frames] == pytest.approx(times_s, abs=1e-3)
    assert frames[0].camera.matrix.tolist() == LENS


def test_a_labelled_folder_keeps_its_labels_times_cameras_and_depth(released):
    seen = list(observe_rows(read_folder(released / "frames")))

    for each, cells in zip(seen, rows_of(released / "frames/labels.csv"), strict=True):
        row = each.row
        assert (row.file, row.subject, row.recording) == (cells["file"], "p1", "morning")
        assert (row.time_s, row.calibration) == (float(cells["time_s"]), cells["calibration"] == "1")
        assert row.gaze == pytest.approx([float(cells[f"gaze_{axis}"]) for axis in "xyz"], abs=1e-5)
        assert row.screen_size_px == (1920, 1080)
        assert each.frame.camera.matrix.tolist() == LENS
    assert [tuple(each.row.target_px) for each in seen] == TARGETS_PX
    assert [each.frame.depth_mm is not None for each in seen] == [True] + [False] * 6
    assert seen[0].observation.origin_mm == pytest.approx([0, 20, 580], abs=8)


def test_a_trained_model_gives_the_same_gaze(released, tmp_path, cli):
    out = tmp_path / "predictions.csv"
    finished = cli("evaluate", released / "eyes", "--model", released / "run", "--device", "cpu", "--predictions", out)

    assert finished.code == 0, finished.err
    assert_holds(rows_of(out), rows_of(released / "expected/run-on-eyes.csv"))


@pytest.mark.parametrize("how", ["resumed", "as --pretrained"])
def test_a_run_is_trained_further_with_its_own_settings(released, tmp_path, cli, how):
    run = released / "run"
    settings, weights = yaml.safe_load((run / "settings.yaml").read_bytes()), (run / "eye.onnx").read_bytes()
    out, more = (run, []) if how == "resumed" else (tmp_path / "further", ["--pretrained", run])

    finished = cli("train", "eye", "--settings", run / "settings.yaml", "--out", out, "--steps", 4, *more)

    assert finished.code == 0, finished.err
    assert (out / "eye.onnx").read_bytes() != weights
    assert json.loads((out / "results.json").read_bytes())["folds"][0]["held_out"] == ["s0-000000"]
    saved = yaml.safe_load((out / "settings.yaml").read_bytes())
    for name in "data", "licence", "batch", "learning_rate", "seed", "split", "augment", "loss":
        assert_holds(saved[name], settings[name], slack=0)
    assert saved["network"]["encoder"]["widths"] == [2, 2, 2, 2]
