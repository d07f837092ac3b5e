from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from benchmarks.accuracy.looks import track_person, true_and_coded
from tests.study.simulation import table

import gazeline
from gazeline.geometry.angles import to_angles_rad, to_direction
from gazeline.recording.gaze_csv import GazeCsv, read_gaze
from gazeline.sample import GazeSample
from gazeline.study.looks import find_looks


def face(*stays, face_id=0, at_mm=(150, -40, 600), noise_deg=1.5, uncertainty_deg=5.0):
    """From (seconds, what): degrees from the lens, a status, ("head", yaw from the lens), or None while away."""
    rng, lens_deg, samples = np.random.default_rng(face_id), np.degrees(to_angles_rad(np.negative(at_mm))), []
    for frame, what in enumerate(what for seconds, what in stays for _ in range(round(seconds * 30))):
        if what is None:
            continue
        turn_deg = what[1] if what[0] == "head" else 0
        status = what if isinstance(what, str) else "unsure" if turn_deg else "ok"
        sample = GazeSample(
            frame=frame,
            time_s=frame / 30,
            face_id=face_id,
            status=status,
            **dict(zip(("origin_x_mm", "origin_y_mm", "origin_z_mm"), map(float, at_mm), strict=True)),
            head_yaw_deg=lens_deg[0] + turn_deg,
            head_pitch_deg=lens_deg[1],
            uncertainty_deg=uncertainty_deg if status == "ok" else 15.0,
        )
        gaze_deg = lens_deg + (what if status == "ok" else (0, -30)) + rng.normal(0, noise_deg, 2)
        samples.append(sample if status == "blink" else sample.looking(to_direction(np.radians(gaze_deg))))
    return samples


def write(path, *faces):
    with closing(GazeCsv(path)) as file:
        file.write_samples(sorted((sample for each in faces for sample in each), key=lambda sample: sample.frame))
    return path


@pytest.fixture
def looks(tmp_path):
    def find(*faces):
        found = find_looks(read_gaze(write(tmp_path / "a.csv", *faces)))
        return [(look.target, round(look.end_s, 1), look.basis[0]) for look in found if look.face_id == 0]

    return find


def test_sides_are_as_the_image_shows_them_and_count_from_the_way_to_the_lens(looks):
    stays = (1, (0, 0)), (1, (-20, 0)), (1, (20, 5)), (1, (0, 20)), (1, (4, -20))
    assert [look[:2] for look in looks(face(*stays))] == [
        ("camera", 1),
        ("left", 2),
        ("right", 3),
        ("up", 4),
        ("down", 5),
    ]


def test_a_persons_own_bias_does_not_decide(looks):
    stays = (2, (2, -11)), (1, (2, 9)), (1, (2, -31)), (1, (2, -11))
    assert [look[0] for look in looks(face(*stays))] == ["camera", "up", "down", "camera"]


def test_someone_who_is_read_far_too_low_still_looks_at_the_camera(looks):
    assert [look[0] for look in looks(face((2, (1, -14)), (1, (-25, -14))))] == ["camera", "left"]


def test_a_steady_side_look_is_not_taken_for_bias(looks):
    assert [look[0] for look in looks(face((8, (0, -18)), (0.5, (0, 0))))] == ["down", "camera"]


def test_a_blink_or_a_glitch_does_not_end_a_look_but_an_absence_and_shut_eyes_do(looks):
    left, blink = (1, (-25, 0)), [(1 / 30, (0, -25)), (0.2, "blink"), (0.1, "unsure")]
    assert looks(face(left, *blink, left, (2 / 30, (25, 0)), (0.2, "unsure"), left)) == [("left", 3.6, "e")]
    assert [look[0] for look in looks(face(left, (1, None), left, (3, "blink")))] == ["left", "left", "unknown"]


def test_a_blink_does_not_hand_the_look_of_a_turned_head_to_the_head(looks):
    samples = face((1, (0, 0)), (0.1, "unsure"), (0.3, "blink"), (1, (0, 0)))
    assert looks([replace(each, head_yaw_deg=each.head_yaw_deg + 42) for each in samples]) == [("camera", 2.4, "e")]


def test_a_glimpse_of_the_eyes_does_not_take_the_look_from_the_head(looks):
    assert looks(face(*[(0.2, ("head", 50)), (1 / 30, (50, 0))] * 6)) == [("right", 1.4, "h")]


def test_lids_that_fall_with_the_gaze_belong_to_the_look_down(looks):
    assert looks(face((1, (0, 0)), (0.2, "unsure"), (1, (0, -25)))) == [("camera", 1, "e"), ("down", 2.2, "e")]


def test_no_call_is_made_where_the_uncertainty_allows_none(looks):
    assert [look[0] for look in looks(face((1, (0, 0)), (1, (14, 0)), (1, (40, 0)), uncertainty_deg=11))] == [
        "unknown", "right"
    ]  # fmt: skip
    assert looks(face((1, "unsure"))) == [("unknown", 1, "e")]


def test_two_who_face_each_other_are_judged_by_the_head(looks):
    stays = (1, ("head", 55)), (1, ("head", -70)), (1, (0, 0)), (1, (22, 0)), (1, (55, 0)), (1, ("head", 60))
    one, other = face(*stays, at_mm=(-300, 0, 1200)), face((5, ("head", -65)), face_id=3, at_mm=(300, 0, 1250))
    assert looks(one, other)[:5] == [
        ("face 3", 1, "h"), ("left", 2, "h"), ("camera", 3, "e"), ("right", 4, "e"), ("face 3", 5, "e")
    ]  # fmt: skip
    assert looks(one, other)[-1] == ("right", 6, "h")


def test_a_csv_without_screen_points_gives_looks_and_blinks(cli, tmp_path):
    gaze = write(tmp_path / "a.csv", face((1, (0, 0)), (0.2, "blink"), (0.8, (25, 0))))
    assert cli("analyse", gaze, "-o", tmp_path / "out").code == 0
    rows = table(tmp_path / "out/looks.csv")
    assert list(rows[0]) == ["face_id", "start_s", "end_s", "target", "basis"]
    assert [(row["target"], float(row["end_s"])) for row in rows] == [("camera", 1.2), ("right", 2)]
    assert [float(row["start_s"]) for row in table(tmp_path / "out/blinks.csv")] == [1]
    assert "model-labelled" in (tmp_path / "out/report.html").read_text("utf-8")


def test_a_folder_of_videos_has_totals_for_each_video_and_face(tmp_path):
    write(tmp_path / "one.csv", face((1, (0, 0)), (2, (-25, 0))), face((1, (0, 25)), (0.2, "blink"), face_id=1))
    write(tmp_path / "=two.csv", face((2, (0, 0))))
    write(tmp_path / "empty.csv", [GazeSample(frame=frame, time_s=frame / 30) for frame in range(5)])
    write(tmp_path / "short.csv", face((1 / 30, (0, 0))), face((1 / 30, (0, 0)), face_id=1))
    for _ in range(2):
        summary = gazeline.analyse(tmp_path, tmp_path).summary
    names = "video", "face_id", "camera_s", "left_s", "up_s", "blinks"
    totals = [("=two", 0, 2, 0, 0, 0), ("one", 0, 1, 2, 0, 0), ("one", 1, 0, 0, 1.2, 1)]
    assert [tuple(each[name] for name in names) for each in summary["faces"]] == list(map(pytest.approx, totals))
    assert summary["warnings"] == ["empty.csv has no face in it", "short.csv is left out: it has fewer than two frames"]
    assert [row["video"] for row in table(tmp_path / "totals.csv")] == ["'=two", "one", "one"]


def test_a_long_doubt_is_not_hidden_by_a_blink_in_it(looks):
    stays = (1, (-25, 0)), (0.1, "blink"), (0.7, "unsure"), (1, (25, 0))
    assert [look[0] for look in looks(face(*stays))] == ["left", "unknown", "right"]


def test_nine_in_ten_frames_of_a_rendered_person_get_the_right_look(tmp_path, assets, renderer):
    track_person(tmp_path / "a.csv", assets, renderer, np.random.default_rng(7003))
    truth, coded = true_and_coded(tmp_path / "a.csv")
    assert np.mean(coded == truth) >= 0.9


def test_a_look_that_is_often_unsure_is_not_given_to_the_one_before(looks):
    stays = (1, (0, 0)), *[(2 / 30, (25, 0)), (1 / 30, "unsure")] * 10
    assert looks(face(*stays)) == [("camera", 1, "e"), ("right", 2, "e")]
