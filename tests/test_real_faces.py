"""The shipped eye model on real faces that it never learned from."""

import json


def test_columbia_without_calibration(cli, data):
    figures = json.loads(cli("evaluate", data / "columbia", "--json").out)
    assert figures["share_answered"] == 1
    assert figures["mean_error_deg"] < 4.5
    assert all(0.8 < axis["gain"] < 1.15 for axis in figures["axes"].values())
    assert figures["axes"]["pitch"]["subject_bias_spread"] < 2.85


def test_columbia_after_nine_shots(cli, data):
    figures = json.loads(cli("evaluate", data / "columbia", "--calibrate", "--json").out)
    assert figures["mean_error_deg"] < 2.7
