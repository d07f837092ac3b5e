import json
import re
import shutil
from dataclasses import replace

import numpy as np
import pytest
from tests.storage.hazards import RELEASED
from tests.study.simulation import AREAS, steady, table, write_csv, write_study

import gazeline
from gazeline.errors import GazelineError
from gazeline.study.folder import Study, study_of
from gazeline.study.pooling import examine_study


@pytest.fixture
def study(tmp_path):
    return write_study(tmp_path / "study")


def add(study, name, samples, markers="0,wide.png"):
    write_csv(study / "recordings" / f"{name}.csv", samples)
    (study / "recordings" / f"{name}.markers.csv").write_text(f"time_s,label\n{markers}\n")


def dwell_of(study, name):
    rows = examine_study(Study(study)).dwell
    return {row["area"]: tuple(row.values())[3:] for row in rows if row["participant"] == name}


def test_dwell_is_where_people_looked_whatever_their_screen(cli, study, tmp_path):
    assert cli("analyse", study, "-o", tmp_path / "out").code == 0
    rows = table(tmp_path / "out/dwell.csv")
    assert list(rows[0]) == ["participant", "stimulus", "area", "dwell_s", "fixations", "visits", "first_fixation_s"]
    # The first and the last fixation run on beyond the showings, and only the part within them counts.
    expected = {"top": [2, 1, 1, 0], "never": [0, 0, 0, None], "left": [2.5, 2, 2, 0], "corner": [0.5, 1, 1, 1]}
    assert [(row["participant"], row["area"]) for row in rows] == [
        (who, area) for who in ("P1", "P2") for area in expected
    ]
    for row in rows:
        found = [float(cell) if cell else None for cell in list(row.values())[3:]]
        assert found == pytest.approx(expected[row["area"]], abs=1e-4)
    last = table(tmp_path / "out/fixations.csv")[-1]
    assert [last[name] for name in ("participant", "stimulus", "x_px", "stimulus_x_px", "stimulus_y_px")] == [
        "P2", "tall.png", "640.0", "150.0", "100.0"
    ]  # fmt: skip


def test_heat_is_pooled_in_the_stimulus_own_pixels(study):
    heat = examine_study(Study(study)).stimuli["wide.png"].heat
    assert heat.seconds.sum() == pytest.approx(8, abs=1e-3)
    nearby_s = heat.nearby_s()
    assert np.array(np.unravel_index(nearby_s.argmax(), nearby_s.shape)) * 800 / 240 == pytest.approx((200, 200), abs=4)
    assert nearby_s.max() == pytest.approx(5, rel=0.03)


def test_repeated_showings_add_up_and_neighbouring_fixations_are_one_visit(study):
    gaze = steady((1, (1200, 780)), (1, (300, 540)), (1, (600, 540)), (1, (1200, 780)), (1, (300, 540)))
    add(study, "P3", gaze, "0,WIDE.png\n3,pause\n4,wide.png")
    assert dwell_of(study, "P3")["left"] == pytest.approx((3, 3, 2, 1), abs=1e-4)


def test_the_first_fixation_counts_from_a_marker_that_came_before_the_first_frame(study):
    add(study, "P3", steady((1, (1200, 780)), (1, (300, 540))), "-0.5,wide.png")
    assert dwell_of(study, "P3")["left"] == pytest.approx((1, 1, 1, 1.5), abs=1e-4)


def test_a_rehearsal_counts_only_until_there_is_a_real_participant(cli, study, tmp_path):
    add(study, "Rehearsal01", steady((2, (480, 540))))
    assert dwell_of(study, "Rehearsal01") == {} and examine_study(Study(study)).participants[-1].left_out
    viewing = "--screen-size-mm", "530x300", "--screen-distance-mm", 600
    assert cli("export", study, "--bids", tmp_path / "bids", *viewing).code == 0
    assert {path.name for path in (tmp_path / "bids").glob("sub-*")} == {"sub-P1", "sub-P2"}
    assert cli("analyse", study / "recordings/Rehearsal01.csv", "-o", tmp_path / "out").code == 0
    for path in (study / "recordings").glob("P*"):
        path.unlink()
    assert dwell_of(study, "Rehearsal01")["left"][0] == pytest.approx(2, abs=1e-4)


def test_what_was_not_seen_is_unknown_and_never_zero(study):
    add(study, "P3", steady((1, (5, 5)), (2, "no_face")), "1,wide.png")
    assert dwell_of(study, "P3") == {"left": (None,) * 4, "corner": (None,) * 4}


def test_poor_participants_are_flagged_and_can_be_left_out(cli, study, tmp_path):
    add(study, "lost", steady((1, (480, 540)), (1, "no_face")))
    add(study, "off", steady((2, (480, 540))))
    (study / "recordings/killed.csv").write_text("time_s,status\n")
    sidecar = json.loads(next((RELEASED / "recording").glob("*.recording.json")).read_text())
    sidecar["profile"]["validation"] |= {"accuracy_deg": 5.5, "accuracy_px": 240}
    sidecar["screen"]["size_px"] = [1920, 1080]
    (study / "recordings/off.recording.json").write_text(json.dumps(sidecar))

    def counted(*options):
        assert cli("analyse", study, "-o", tmp_path / "out", *options).code == 0
        return {row["participant"] for row in table(tmp_path / "out/dwell.csv")}

    assert counted() == {"P1", "P2", "lost", "off"}
    people = {row["participant"]: row for row in table(tmp_path / "out/participants.csv")}
    assert {name for name, row in people.items() if row["poor"]} == {"lost", "off", "killed"}
    assert (float(people["lost"]["data_loss"]), float(people["off"]["accuracy_deg"])) == (0.5, 5.5)
    assert (tmp_path / "out/report.html").read_text("utf-8").count("<b>Poor</b>") == 2
    assert counted("--leave-out-poor") == {"P1", "P2"}
    assert counted("--leave-out", "P1", "--leave-out", "off") == {"P2", "lost"}
    assert "no participant P9" in cli("analyse", study, "-o", tmp_path / "out", "--leave-out", "P9").err
    assert Study(study).accuracy_px(Study(study).stimuli()[1]) == pytest.approx(100)


def test_poor_precision_is_flagged_without_a_sidecar(study):
    samples = steady((4, (480, 540)))
    for noise_px in 30, 70:
        points_px = np.random.default_rng(0).normal(samples.points_px, noise_px)
        add(study, f"P{noise_px}", replace(samples, points_px=points_px))
    poor = [each.poor for each in examine_study(Study(study)).participants[2:]]
    assert poor == [[], ["precision worse than 5% of the screen"]]


def test_saving_areas_loses_no_column_that_someone_added(study):
    (study / "areas.csv").write_text(typed := "stimulus,area,points_px,notes\nwide.png,left,0 0 400 400,mine\n")
    for _ in range(2):
        Study(study).save_areas(Study(study).areas())
    assert [path.read_text() for path in (study / "replaced").iterdir()] == [typed]


def test_whoever_comes_back_counts_but_is_flagged_and_can_be_left_out(cli, study, tmp_path):
    add(study, "P3", steady((3, (480, 540)), (3, "no_face"), (1, (1680, 300))), "0,wide.png\n3,pause\n6,wide.png")
    header, *rows = (csv := study / "recordings/P3.csv").read_text().splitlines()
    ids = [0] * 90 + [""] * 90 + [1] * 30
    csv.write_text("\n".join(f"{face},{row}" for face, row in zip(["face_id", *ids], [header, *rows], strict=True)))

    def dwell_s(*options):
        assert "P3: the gaze in 30 frames from 6.0" in cli("analyse", study, "-o", tmp_path / "out", *options).err
        return [float(row["dwell_s"]) for row in table(tmp_path / "out/dwell.csv") if row["participant"] == "P3"]

    assert dwell_s() == pytest.approx([3, 1], abs=1e-3)
    row = table(tmp_path / "out/participants.csv")[-1]
    assert (float(row["unchecked"]), row["poor"]) == (0.25, "25% of the gaze may be someone else's")
    assert "<b>Poor</b>: 25% of the gaze may be" in (tmp_path / "out/report.html").read_text("utf-8")
    assert dwell_s("--checked-only") == pytest.approx([3, 0], abs=1e-3)
    assert dwell_s("--leave-out-poor") == []


def test_the_report_needs_no_other_file_and_names_stay_text(study, tmp_path):
    (study / "areas.csv").write_text(AREAS.replace("left", "<script>x</script>").replace("top", "=1+1"))
    page = gazeline.analyse(study, study / "results").report.read_text("utf-8")
    assert "<script" not in page and "&lt;script&gt;x" in page and "<td>=1+1</td>" in page
    assert re.findall(r'(?:src|href)="(.{10})', page) == ["data:image"] * 2
    assert "2.50 s" in page and page.count('class="legend"') == 2
    assert table(study / "results/dwell.csv")[0]["area"] == "'=1+1"


def test_the_name_of_an_area_at_the_right_edge_stays_on_the_picture(study):
    (study / "areas.csv").write_text(
        "stimulus,area,points_px\nwide.png,price,770 90 800 150\nwide.png,logo,9 90 70 150"
    )
    page = gazeline.analyse(study, study / "results").report.read_text("utf-8")
    tags = re.findall(r'<text x="(\d+).*?text-anchor="(\w+)">(\w+)', page)
    assert tags == [("800", "end", "price"), ("9", "start", "logo")]


def test_a_video_is_a_stimulus_and_markers_that_name_none_are_reported(study, demo_clip):
    shutil.copy(demo_clip, study / "stimuli/clip.mp4")
    (study / "areas.csv").write_text("stimulus,area,points_px\nclip.mp4,half,0 0 320 480\n")
    add(study, "P3", replace(steady((2, (300, 100))), screen_size_px=(1280, 960)), "0,clip.mp4\n1,gone.png")
    assert dwell_of(study, "P3")["half"][0] == pytest.approx(1, abs=1e-4)
    assert examine_study(Study(study)).warnings == ["P3: the marker gone.png names no file in stimuli/"]
    for path in (study / "recordings").glob("*.markers.csv"):
        path.unlink()
    with pytest.raises(GazelineError, match="no marker is labelled with a stimulus's name"):
        examine_study(Study(study))


@pytest.mark.parametrize("name", ["p1", " P1 ", "", "../P3", "a/b", "CON", "P1.markers", ".hidden"])
def test_a_participants_name_never_reaches_anothers_files(study, name):
    with pytest.raises(GazelineError):
        Study(study).new_recording(name)


def test_a_folder_lists_its_own_and_a_seed_repeats_an_order(study):
    for stray in "stimuli/Thumbs.db", "stimuli/._wide.png", "recordings/~$P1.csv":
        (study / stray).write_text("x")
    folder = Study(study)
    assert list(folder.recordings()) == ["P1", "P2"] and study_of(folder.new_recording("Zoë 2.b")) == folder
    orders = [tuple(each.name for each in folder.stimuli(seed)) for seed in [*range(8)] * 2]
    assert orders[:8] == orders[8:] and set(orders) == {("tall.png", "wide.png"), ("wide.png", "tall.png")}


def test_one_participants_recording_gets_the_same_report(study, tmp_path):
    page = gazeline.analyse(study / "recordings/P2.csv", tmp_path / "out").report.read_text("utf-8")
    assert "<td>corner</td><td>1 of 1</td>" in page and "P1" not in re.sub('src=".*?"', "", page)
    assert {row["participant"] for row in table(tmp_path / "out/dwell.csv")} == {"P2"}
