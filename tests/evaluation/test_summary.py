import json

import numpy as np
import pytest

from gazeline.evaluation.outcomes import compare
from gazeline.evaluation.presentation import as_text
from gazeline.evaluation.summary import summarise
from gazeline.geometry.angles import to_direction
from gazeline.labelled.folder import read_folder
from gazeline.labelled.row import Row
from gazeline.labelled.writer import LabelsWriter
from gazeline.sample import GazeSample


def towards(yaw_deg, pitch_deg=0):
    return to_direction(np.radians([yaw_deg, pitch_deg]))


def answer(direction, screen_px=None, uncertainty_deg=3.0):
    return GazeSample(frame=0, status="ok", uncertainty_deg=uncertainty_deg).looking(direction, screen_px)


@pytest.fixture
def summary(tmp_path):
    def of(pairs, calibrated=False):
        with LabelsWriter(tmp_path) as writer:
            for number, (label, _) in enumerate(pairs):
                (tmp_path / f"{number}.jpg").touch()
                writer.append(Row(f"{number}.jpg", **{"subject": "a", **label}))
        outcomes = compare(read_folder(tmp_path, labels_required=False), [sample for _, sample in pairs], calibrated)
        return summarise(outcomes, "folder", "eye")

    return of


def test_gain_bias_and_errors_of_a_worked_example(summary):
    pairs = [({"gaze": towards(yaw), "head_yaw_deg": yaw}, answer(towards(0.8 * yaw + 1))) for yaw in (-20, 0, 20)]
    figures = summary([*pairs, ({"gaze": towards(0), "head_yaw_deg": 3}, GazeSample(frame=0))])
    assert (figures.score.mean_error_deg, figures.score.median_error_deg) == pytest.approx((3, 3), abs=1e-3)
    assert figures.score.share_answered == 0.75
    assert (figures.axes["yaw"].gain, figures.axes["yaw"].bias) == pytest.approx((0.8, 1), abs=1e-3)
    by_yaw = {name: (score.rows, round(score.mean_error_deg)) for name, score in figures.by["head_yaw"].items()}
    assert by_yaw == {"-15": (1, 5), "0": (2, 1), "15": (1, 3)}
    assert "75.0% (3 of 4 rows)" in as_text(figures)


def test_each_subject_counts_once_in_the_spread_of_bias_and_the_mean_of_subjects(summary):
    biases_deg = [("a", -1), ("a", -1), ("a", -1), ("b", 2), ("c", 5)]
    figures = summary([({"subject": name, "gaze": towards(0)}, answer(towards(0, bias))) for name, bias in biases_deg])
    assert figures.axes["pitch"].subject_bias_spread == pytest.approx(3)
    assert (figures.score.mean_error_deg, figures.mean_of_subjects_deg) == pytest.approx((2, 8 / 3))


def test_a_subjects_recordings_are_scored_apart(summary):
    figures = summary([({"gaze": towards(0), "recording": f"day {day}"}, answer(towards(day))) for day in (1, 2)])
    means_deg = {name: score.mean_error_deg for name, score in figures.by["recording"].items()}
    assert means_deg == pytest.approx({"a: day 1": 1, "a: day 2": 2})


def test_rows_are_ranked_into_fifths_by_uncertainty(summary):
    errors_deg = np.random.default_rng(0).permutation(10)
    figures = summary([({"gaze": towards(0)}, answer(towards(each), uncertainty_deg=each)) for each in errors_deg])
    means_deg = [score.mean_error_deg for score in figures.by["uncertainty"].values()]
    assert means_deg == pytest.approx([0.5, 2.5, 4.5, 6.5, 8.5])


def test_screen_labels_are_scored_in_pixels_without_the_calibration_rows(summary):
    label = {"target_px": np.array([100, 100]), "screen_size_px": (800, 600)}
    points = [(True, (900, 900)), (False, (130, 140)), (False, None)]
    pairs = [({**label, "calibration": learnt}, answer(towards(0), point_px)) for learnt, point_px in points]
    score = summary(pairs, calibrated=True).score
    assert (score.rows, score.answered, score.mean_error_px, score.mean_error_deg) == (2, 1, 50, None)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("calibrated", [False, True])
def test_an_undefined_figure_is_null_in_json_and_empty_in_text(summary, calibrated):
    """With no answers, or with no rows left to score."""
    figures = summary([({"gaze": towards(0), "calibration": True}, GazeSample(frame=0))], calibrated)
    assert json.loads(figures.to_json(), parse_constant=pytest.fail)["mean_error_deg"] is None
    assert "\nMean error\n" in as_text(figures)


def test_labels_that_never_vary_give_a_bias_but_no_gain(summary):
    axis = summary([({"gaze": towards(0)}, answer(towards(yaw))) for yaw in (1, 2, 3)]).axes["yaw"]
    assert (axis.gain, axis.bias, axis.subject_bias_spread) == (None, pytest.approx(2), None)


def test_reversed_labels_are_pointed_out(summary, caplog):
    summary([({"gaze": -towards(0)}, answer(towards(0)))])
    assert "point away from the camera" in caplog.text
