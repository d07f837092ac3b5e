import gc
import weakref
from dataclasses import replace
from functools import cache, partial
from random import Random

import numpy as np
import pytest
from PySide6.QtGui import QGuiApplication
from tests.calibration.rendered import RenderedUser
from tests.calibration.simulation import FRAME, Sitter, User, profile_of, screen_at
from tests.storage.hazards import contents
from tests.ui.driving import press

from gazeline.errors import GazelineError
from gazeline.procedures.steps import Scene
from gazeline.tracker import Tracked, Tracker
from gazeline.ui.calibration.monitors import size_px_of
from gazeline.ui.open_day import visit as visit_module
from gazeline.ui.open_day.game import PLACES, Game
from gazeline.ui.open_day.sights import SIGHTS, seconds_on_sights, story

ACTS = ["invite", "seat", "dots", "rules", "game", "score", "picture", "reveal", "goodbye"]
RATE_HZ = 5


@pytest.fixture(autouse=True)
def short_and_seeded(monkeypatch):
    seconds = dict.fromkeys(visit_module.SECONDS, 0.5) | {"game": 5.0, "picture": 2.0}
    monkeypatch.setattr(visit_module, "SECONDS", seconds)
    monkeypatch.setattr("gazeline.ui.open_day.game.Random", partial(Random, 0))


def wanted_px(visit, size_px, sight):
    """Where a willing visitor looks."""
    if visit and visit.act == "dots":
        return visit.scene.target_px
    place = visit.game.balloons[0].place if visit and visit.act == "game" and visit.game.balloons else SIGHTS[sight]
    return tuple(np.multiply(place, size_px))


def test_a_rendered_visitor_goes_through_twice_with_no_input_and_nothing_is_written(
    start, assets, renderer, home, tmp_path, monkeypatch
):
    for name in ("HOME", "TMPDIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.chdir(tmp_path)
    host, control, said = start(Tracker(device="cpu"))
    host.settings.sync()
    before, size_px = contents(home), size_px_of(QGuiApplication.primaryScreen())
    picture_of = cache(RenderedUser(assets, renderer, size_px).frame)
    demo, frames = control.start_demo(), 0
    demo.grab()
    for sight in ("whale", "cat"):
        acts, visit = [], demo.visit
        while not (visit and visit.over):
            frames += 1
            assert frames < 600, f"stuck after {acts}"
            frame = picture_of(wanted_px(visit, size_px, sight))
            host.tracked.emit(host.tracker.track(replace(frame, index=frames, time_s=frames / RATE_HZ)))
            visit = visit or demo.visit
            if visit.act not in acts:
                acts.append(visit.act)
                demo.grab()
        assert acts == ACTS
        assert visit.game.score >= 3
        assert f"longest at the {sight}" in story(seconds_on_sights(visit.looks, visit.aspect))
        forgotten, visit = weakref.ref(visit), None
        gc.collect()
        assert forgotten() is None
        assert (demo.visit.act, demo.visit.looks, host.tracker.profile) == ("invite", [], None)
    host.settings.sync()
    assert (contents(home), contents(tmp_path), said) == (before, {}, [])


class Booth:
    """The demo with a simulated visitor."""

    def __init__(self, start):
        self.size_px = size_px_of(QGuiApplication.primaryScreen())
        self.sitter = Sitter(User(screen_at(size_px=self.size_px)), RATE_HZ, reaction_s=0)
        self.host, self.control, _ = start(self.sitter.tracker)
        self.demo = self.control.start_demo()
        self.demo.grab()

    def play(self, until, change=lambda tracked: tracked, limit_s=120):
        end_s = self.sitter.time_s + limit_s
        while not (self.demo.visit and self.demo.visit.act == until) and self.sitter.time_s < end_s:
            scene = Scene("target", "", wanted_px(self.demo.visit, self.size_px, "boat"))
            self.host.tracked.emit(change(self.sitter.answer(scene)))
        self.demo.grab()
        return self.demo.visit


def nobody(tracked):
    return replace(tracked, faces=())


def changed(**fields):
    def change(tracked):
        (face,) = tracked.faces
        return replace(tracked, faces=(replace(face, observation=replace(face.observation, **fields)),))

    return change


@pytest.mark.parametrize("change", [nobody, changed(face_id=5)], ids=["leaves", "is replaced"])
def test_a_visitor_who_goes_is_forgotten_at_once(start, change):
    booth = Booth(start)
    first = booth.play("game")
    assert booth.play("invite", change, limit_s=2.5) is not first
    assert first.over


@pytest.mark.parametrize("change", [nobody, changed(onlooker=True)], ids=["nobody", "far off"])
def test_the_invitation_waits_for_someone_in_the_seat(start, change):
    assert Booth(start).play("seat", change, limit_s=70).act == "invite"


def test_eyes_that_cannot_be_read_get_an_apology_and_another_turn(start):
    booth = Booth(start)
    booth.play("dots")
    assert booth.play("sorry", changed(clear=False), limit_s=40).act == "sorry"
    assert booth.play("rules").act == "rules"


def test_with_no_camera_the_sitter_plays_and_escape_ends_it(start):
    booth = Booth(start)
    booth.host.has_camera = False
    booth.host.tracked.emit(Tracked(replace(FRAME, time_s=0.0), ()))
    assert booth.demo.visit is None
    tracker = booth.host.tracker
    tracker.profile = profile_of(booth.sitter.user, display=booth.demo.display)
    visit = booth.play("score", lambda seen: tracker.from_observations(seen.frame, [seen.faces[0].observation]))
    assert visit.game.score >= 3
    press(booth.demo, "Escape")
    assert booth.control.dialog is None


def test_it_does_not_start_during_a_recording(start):
    host, control, _ = start(Sitter().tracker)
    host.recording = True
    with pytest.raises(GazelineError, match="recording"):
        control.start_demo()


def test_a_visitor_who_can_reach_only_one_place_still_gets_balloons():
    game = Game(9 / 16)
    for step in range(6000):
        game.advance(step / 10, 0.1, PLACES[0])
    assert game.score > 5


def test_a_passing_glance_pops_nothing():
    game = Game(9 / 16)
    for step in range(200):
        game.advance(step / 10, 0.1, game.balloons[0].place if step % 10 == 9 else None)
    assert game.score == 0


def test_a_poster_does_not_keep_the_turn_of_a_visitor_who_left(start):
    booth = Booth(start)
    first = booth.play("seat")
    booth.play("dots", changed(onlooker=True, clear=False), limit_s=2.5)
    assert first.over


def test_a_visitor_who_only_stares_gets_an_apology_and_no_game(start):
    booth = Booth(start)
    booth.sitter.aim = lambda scene, _: (500, 500)
    assert booth.play("sorry", limit_s=40).act == "sorry"


def test_the_sitter_takes_the_place_of_a_video(open_window, numbered_clip, until):
    window = open_window(numbered_clip)
    demo = window.calibration.start_demo()
    until(lambda: demo.visit)
    assert window.player.demo and demo.visit.rehearsal
