from dataclasses import replace

import numpy as np
import pytest
from tests.calibration.simulation import DISPLAY, Sitter, User, profile_of

from gazeline.errors import GazelineError
from gazeline.procedures import runs
from gazeline.procedures.steps import Run

ODD_PX = tuple(np.multiply(runs.VALIDATION_TARGETS[2], DISPLAY.size_px))


def validated(off_deg=0.0, origin_mm=(0, 40, 600), noise_deg=0.3, **sitting):
    sitter = Sitter(User(bias_deg=(2 + off_deg, -4), noise_deg=noise_deg), rate_hz=10, **sitting)
    sitter.origin_mm = np.array(origin_mm, float)
    return sitter.sit_through(runs.validate(DISPLAY, profile_of(), sitter.tracker))


@pytest.mark.parametrize("off_deg, word", [(0, "Good"), (2.6, "Fair"), (4.5, "Rough"), (8, "Too poor")])
def test_the_verdict_is_in_words_and_only_a_close_one_confirms_the_user(off_deg, word):
    outcome = validated(off_deg)
    assert outcome.verdict.startswith(word)
    assert bool(outcome.advice) == (word != "Good")
    assert outcome.confirms_user == (word in ("Good", "Fair"))


@pytest.mark.parametrize(
    "how, words",
    [
        ({"off_deg": 4, "origin_mm": (0, 40, 1100)}, "Move closer"),
        ({"off_deg": 4, "origin_mm": (120, 40, 600)}, "12 cm from where you calibrated"),
        ({"off_deg": 4, "noise_deg": 2}, "jitters"),
        (
            {"aim": lambda scene, _: (ODD_PX[0] - 420, ODD_PX[1]) if scene.target_px == ODD_PX else scene.target_px},
            "One",
        ),
    ],
)
def test_the_advice_names_the_cause(how, words):
    assert words in validated(**how).advice


def test_the_stages_are_named_at_the_start_and_gone_through_in_order():
    sitter = Sitter(rate_hz=8)
    sitter.sit_through(runs.calibrate(DISPLAY, runs.Plan(targets=5), sitter.tracker))
    assert sitter.scenes[0].stage.names == (runs.SIT, "Look at 5 dots", runs.LENS, runs.HEAD, runs.MEASURE)
    steps = list(dict.fromkeys((scene.stage.number, scene.stage.item) for scene in sitter.scenes))
    assert steps == [(0, 0), *((1, item) for item in range(5)), (2, 0), (3, 0), *((4, item) for item in range(4))]
    assert sitter.time_s == pytest.approx(runs.Plan(targets=5).duration_s, abs=5)


def test_another_face_gives_no_shots_and_a_new_sitter_ends_the_run():
    def stranger(user_id):
        (face,) = (tracked := sitter.answer(run.scene)).faces
        return replace(
            tracked, faces=(replace(face, observation=replace(face.observation, face_id=7)),), user_id=user_id
        )

    sitter = Sitter()
    run = Run(runs.calibrate(DISPLAY, runs.Plan(), sitter.tracker))
    while run.scene.kind == "position":
        run.feed(sitter.answer(run.scene))
    for _ in range(40):
        run.feed(stranger(None))
    assert (run.scene.stage.item, run.scene.progress) == (0, 0)
    with pytest.raises(GazelineError, match="someone else"):
        run.feed(stranger(7))
