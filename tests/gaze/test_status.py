from types import SimpleNamespace

import numpy as np
import pytest

from gazeline.gaze.lids import Lids
from gazeline.gaze.status import status_of
from gazeline.geometry.angles import head_rotation


def status(
    openness=(1, 1),
    errors_deg=(4, 4),
    yaw_deg=0,
    x_mm=0,
    clear=True,
    phase="steady",
    readable_deg=0,
    right_side=np.copy,
    eye="both",
    pitch_deg=0,
):
    crop = np.random.default_rng(0).integers(0, 256, (128, 208, 3), np.uint8)
    crop[:, :104] = right_side(crop[:, :104])
    face = SimpleNamespace(
        head_to_camera=head_rotation(np.radians(yaw_deg), np.radians(pitch_deg)),
        camera_to_crop=np.eye(3),
        origin_mm=np.array([x_mm, 0, 600]),
        crop=crop,
        crop_corners_px=np.array([[36, 55], [76, 55], [132, 55], [172, 55]]),
        clear=clear,
    )
    estimate = SimpleNamespace(uncertainty_deg=min(errors_deg), eye_uncertainty_deg=np.array(errors_deg))
    return status_of(face, estimate, eye, Lids(np.array(openness), phase), readable_deg)


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ({}, "ok"),
        ({"openness": (0.1, 0.05), "errors_deg": (25, 25), "pitch_deg": -20}, "unsure"),
        ({"openness": (0.1, 0.05), "errors_deg": (25, 25), "pitch_deg": -20, "phase": "blink"}, "blink"),
        ({"openness": (0.1, 0.05), "errors_deg": (25, 25)}, "blink"),
        ({"openness": (0, 1), "errors_deg": (25, 4)}, "ok"),
        ({"openness": (0, 1), "errors_deg": (25, 4), "eye": "right"}, "blink"),
        ({"errors_deg": (25, 4), "eye": "right"}, "unsure"),
        ({"errors_deg": (25, 4), "eye": "left"}, "ok"),
        ({"errors_deg": (25, 4)}, "unsure"),
        ({"openness": (0.4, 0.4), "phase": "blink", "errors_deg": (10, 10)}, "blink"),
        ({"openness": (0.4, 0.4), "phase": "falling"}, "unsure"),
        ({"openness": (0.4, 0.4)}, "ok"),
        ({"errors_deg": (15, 15), "readable_deg": 17}, "ok"),
        ({"errors_deg": (20, 20), "readable_deg": 17}, "unsure"),
        ({"errors_deg": (15, 15)}, "unsure"),
        ({"clear": False}, "unsure"),
        ({"yaw_deg": 65}, "unsure"),
        ({"yaw_deg": 65, "x_mm": -300}, "ok"),
    ],
    ids=str,
)
def test_status(case, expected):
    assert status(**case) == expected


def test_a_blank_eye_is_hidden_and_one_in_shadow_is_not():
    assert status(right_side=lambda side: 150) == "unsure"
    assert status(right_side=lambda side: side // 6) == "ok"
