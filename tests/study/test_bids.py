import gzip
import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from tests.recording.stand_ins import CAMERA, calibrated, idle_tracker, result
from tests.storage.hazards import contents, full_disk, run_killed
from tests.study.simulation import SCREEN_PX, simulate, steady, table, write_csv, write_study

from gazeline.recording.recording import Recording
from gazeline.recording.samples import Samples
from gazeline.study.bids import resample

SCREEN = ("--screen-size-mm", "530x300", "--screen-distance-mm", "650")


@pytest.fixture
def gaze(tmp_path):
    return write_csv(tmp_path / "gaze.csv", simulate(20, seed=0).samples)


@pytest.fixture
def recorded(tmp_path):
    with Recording(tmp_path / "recorded.csv", idle_tracker(), CAMERA) as recording:
        for index in range(60):
            recording.write(result(index, 500 + index / 30, "blink" if 20 <= index < 25 else "ok", calibrated()))
        recording.mark("cross", 500.5)
        recording.mark('the "face"\tü', 501.25)
    return recording.path


def export(cli, csv, root, *more, subject="01"):
    return cli("export", csv, "--bids", root, "--subject", subject, "--task", "look", *more)


def test_export_passes_the_bids_validator(cli, tmp_path, gaze, recorded):
    validator, deno = pytest.importorskip("bids_validator_deno"), pytest.importorskip("deno")
    assert export(cli, gaze, tmp_path / "set", *SCREEN).code == 0
    assert export(cli, recorded, tmp_path / "set", "--session", "a", "--run", "2", subject="sub-02").code == 0
    assert cli("export", write_study(tmp_path / "faces"), "--bids", tmp_path / "set", *SCREEN).code == 0

    def errors():
        script = Path(validator.__file__).with_name("bids-validator.js")
        offline = [deno.find_deno_bin(), "run", "--allow-read", "--allow-env", "--allow-sys", "--deny-net"]
        command = [*offline, script, tmp_path / "set", "--json", "--max-rows", "-1"]
        output = subprocess.run(command, capture_output=True, env=os.environ | {"DENO_NO_UPDATE_CHECK": "1"}).stdout
        return [issue["code"] for issue in json.loads(output)["issues"]["issues"] if issue["severity"] == "error"]

    assert errors() == []
    # The validator does look at eye-tracking files.
    sidecar = tmp_path / "set/sub-01/beh/sub-01_task-look_recording-eye1_physio.json"
    sidecar.write_text(sidecar.read_text().replace("cyclopean", "both"))
    assert errors()


def test_sidecar_and_markers_give_screen_accuracy_and_events(cli, tmp_path, recorded):
    export(cli, recorded, tmp_path / "set")
    files = {path.name.removeprefix("sub-01_task-look_"): path for path in (tmp_path / "set/sub-01/beh").iterdir()}

    physio = json.loads(files["recording-eye1_physio.json"].read_text())
    assert (physio["RecordedEye"], physio["SamplingFrequency"]) == ("cyclopean", 30)
    assert physio["AverageCalibrationError"] == 1.5
    screen = json.loads(files["events.json"].read_text())["StimulusPresentation"]
    assert (screen["ScreenSize"], screen["ScreenDistance"]) == ([0.48, 0.27], 0.59)
    assert files["events.tsv"].read_text("utf-8").splitlines()[1] == "0.500000\t0.750000\tcross"
    rows = gzip.decompress(files["recording-eye1_physio.tsv.gz"].read_bytes()).decode().splitlines()
    assert (len(rows), rows[3]) == (60, "500.100000\t103.50\t200.25")
    assert [index for index, row in enumerate(rows) if row.endswith("n/a\tn/a")] == [20, 21, 22, 23, 24]


def test_resampling_follows_a_steady_movement_through_jitter_and_single_dropped_frames():
    time_s = np.delete(np.arange(90) / 30 + np.random.default_rng(0).uniform(0, 0.008, 90), [10, 40])
    samples = Samples(time_s, np.full(88, "ok"), np.column_stack([300 * time_s, 5 - time_s]), SCREEN_PX)
    grid_s, points_px = resample(samples, 30)
    assert np.diff(grid_s) == pytest.approx(1 / 30)
    assert points_px[:-1] == pytest.approx(np.column_stack([300 * grid_s, 5 - grid_s])[:-1])


def test_resampling_leaves_a_gap_empty():
    _, points_px = resample(steady((1, (100, 100)), (0.5, None), (1, (900, 900))), 30)
    np.testing.assert_array_equal(points_px[:, 0], [100] * 30 + [np.nan] * 15 + [900] * 30)


def test_adds_to_a_data_set_and_overwrites_nothing(cli, tmp_path, gaze, recorded):
    export(cli, gaze, tmp_path / "set", *SCREEN)
    (tmp_path / "set/dataset_description.json").write_text("edited")
    before = {path: path.read_bytes() for path in (tmp_path / "set").rglob("*.*")}

    refused = export(cli, recorded, tmp_path / "set")
    assert refused.code == 1 and "--run" in refused.err
    assert export(cli, recorded, tmp_path / "set", subject="02").code == 0
    assert all(path.read_bytes() == content for path, content in before.items())


@pytest.mark.parametrize(
    ("subject", "more", "cause"),
    [
        ("01", (), "--screen-size-mm"),
        ("../01", SCREEN, "letters and digits"),
        ("01", (*SCREEN[:3], "0.65"), "millimetres"),
        ("01", (SCREEN[0], "53x30", *SCREEN[2:]), "millimetres"),
    ],
)
def test_bad_arguments_get_one_line_and_write_nothing(cli, tmp_path, gaze, subject, more, cause):
    finished = export(cli, gaze, tmp_path / "set", *more, subject=subject)
    assert finished.code == 1 and cause in finished.err and finished.err.count("\n") == 1
    assert not (tmp_path / "set").exists()


def test_labels_stay_as_they_were_and_the_events_read_back_as_the_same_trials(cli, tmp_path, gaze):
    (tmp_path / "gaze.markers.csv").write_text("time_s,label\n0.5,+\n1.5,-1\n2.5,+45deg\n")
    export(cli, gaze, tmp_path / "set", *SCREEN)
    events = tmp_path / "set/sub-01/beh/sub-01_task-look_events.tsv"
    assert [row["trial_type"] for row in table(events, "\t")] == ["+", "-1", "+45deg"]
    cli("analyse", gaze, "-o", tmp_path / "own")
    assert cli("analyse", gaze, "-o", tmp_path / "again", "--markers", events).code == 0
    assert table(tmp_path / "again/fixations.csv") == table(tmp_path / "own/fixations.csv")


def test_a_full_disk_or_a_kill_leaves_no_half_run_and_an_export_can_be_repeated(cli, tmp_path, gaze):
    with full_disk(1000):
        finished = export(cli, gaze, tmp_path / "set", *SCREEN)
    assert finished.code == 1 and "physio.tsv.gz" in finished.err and not (tmp_path / "set").exists()
    run_killed("export", gaze, "--bids", tmp_path / "set", "--subject", "01", "--task", "look", *SCREEN, call=3)
    assert not contents(tmp_path / "set")
    assert [export(cli, gaze, tmp_path / "set", *SCREEN).code for _ in range(2)] == [0, 0]
    assert len(contents(tmp_path / "set")) == 5


def test_replaces_only_its_own_run_and_only_when_told(cli, tmp_path, gaze, recorded):
    export(cli, gaze, tmp_path / "set", *SCREEN)
    assert export(cli, recorded, tmp_path / "set", "--replace").code == 0
    (own := tmp_path / "set/sub-02/beh").mkdir(parents=True)
    (own / "sub-02_task-look_events.tsv").write_text("mine")
    assert export(cli, recorded, tmp_path / "set", "--replace", subject="02").code == 1
    assert contents(own) == {"sub-02_task-look_events.tsv": b"mine"}
    assert export(cli, recorded, gaze).code == 1


def test_a_study_is_exported_whole_with_each_screen_and_its_stimuli(cli, tmp_path):
    study = write_study(tmp_path / "my faces")
    assert cli("export", study, "--bids", tmp_path / "set", *SCREEN).code == 0
    files = contents(tmp_path / "set")
    assert files["stimuli/wide.png"] == (study / "stimuli/wide.png").read_bytes()
    screen = json.loads(files["sub-P2/beh/sub-P2_task-myfaces_events.json"])["StimulusPresentation"]
    assert screen["ScreenResolution"] == [1280, 1024]
    events = table(tmp_path / "set/sub-P1/beh/sub-P1_task-myfaces_events.tsv", "\t")
    assert list(events[1].values()) == ["1.000000", "4.000000", "wide.png", "wide.png"]

    (study / "recordings/P-1.csv").write_bytes((study / "recordings/P2.csv").read_bytes())
    assert "cannot be told from" in cli("export", study, "--bids", tmp_path / "other", *SCREEN).err
