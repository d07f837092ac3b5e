"""The shipped eye model on real faces that it never learned from."""

import json


def test_columbia_without_calibration(cli, data):
    figures = json.loads(cli("evaluate", data / "columbia", "--json").out)
    assert figures["share_answered"] == 1
    assert figures["mean_error_deg"] < 4.85
    assert all(0.87 < axis["gain"] < 1.15 for axis in figures["axes"].values())
    assert figures["axes"]["pitch"]["subject_bias_spread"] < 4
    assert 0.75 < figures["mean_uncertainty_deg"] / figures["mean_error_deg"] < 1.3


def test_columbia_after_nine_shots(cli, data):
    figures = json.loads(cli("evaluate", data / "columbia", "--calibrate", "--json").out)
    assert figures["mean_error_deg"] < 2.47
    assert 0.75 < figures["mean_uncertainty_deg"] / figures["mean_error_deg"] < 1.3
