"""A video of numbered cards is the stimulus, and the gaze steps to the right with each card."""

import json
from contextlib import closing

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from tests.sources.clips import cards, number_on, write_clip
from tests.storage.hazards import RELEASED
from tests.study.simulation import write_csv
from tests.ui.driving import pixels, press, unnamed_controls, unreachable_controls

from gazeline.errors import GazelineError
from gazeline.recording.samples import Samples
from gazeline.sources import open_source
from gazeline.ui.pictures import fitted
from gazeline.ui.replay.export import export_replay
from gazeline.ui.replay.footage import Footage
from gazeline.ui.replay.marks import GAZE_BGR

SCREEN_PX, START_S, BEFORE, CARDS = (480, 320), 5000.0, 15, 30


def gaze_px(card):
    return 30 + 14 * card, 185


@pytest.fixture
def csv(tmp_path):
    for folder in "stimuli", "recordings":
        (tmp_path / folder).mkdir()
    write_clip(tmp_path / "stimuli" / "cards.mp4", cards(CARDS), rate=30)
    points_px = np.array([(240, 100)] * BEFORE + [gaze_px(card) for card in range(CARDS)], float)
    samples = Samples(START_S + np.arange(len(points_px)) / 30, np.full(len(points_px), "ok"), points_px, SCREEN_PX)
    markers = f"time_s,label\n{START_S},cross\n{START_S + BEFORE / 30},cards.mp4\n"
    (tmp_path / "recordings" / "P1.markers.csv").write_text(markers)
    return write_csv(tmp_path / "recordings" / "P1.csv", samples)


def card_and_gaze(picture):
    below = len(picture) * 0.53  # The cards' red quarter has much the dot's colour at its edge.
    dot = np.array([at for at in np.argwhere(abs(picture.astype(int) - GAZE_BGR).max(-1) < 30) if at[0] > below])
    return number_on(picture), tuple(np.median(dot, 0)[::-1] * SCREEN_PX[1] / len(picture))


def test_every_frame_shows_its_own_card_and_gaze_in_any_order(csv):
    with closing(Footage.of(csv)) as footage:
        for card in np.random.default_rng(0).permutation(CARDS):
            shown, point_px = card_and_gaze(footage.picture(footage.frames_s[BEFORE + card], 320))
            assert shown == card and point_px == pytest.approx(gaze_px(card), abs=2)
        assert footage.picture(footage.frames_s[BEFORE - 1], 320)[300].max() == 0


@pytest.mark.parametrize("kind", ["video", "screen_video"])
def test_a_video_that_began_later_than_the_gaze_keeps_step_with_it(csv, kind):
    (csv.parents[1] / "stimuli" / "cards.mp4").rename(video := csv.with_suffix(".mp4"))
    sidecar = json.loads(next((RELEASED / "recording").glob("*.recording.json")).read_text())
    sidecar |= {"video": None} | {kind: {"file": video.name, "camera_file": "", "start_s": START_S + BEFORE / 30}}
    csv.with_suffix(".recording.json").write_text(json.dumps(sidecar))
    with closing(Footage.of(csv)) as footage:
        for card in np.random.default_rng(0).permutation(CARDS):
            picture = footage.picture(footage.frames_s[BEFORE + card], 320)
            assert number_on(picture[103:217, 480:] if kind == "video" else picture) == card


def test_a_blink_has_no_dot(tmp_path):
    header = (
        "time_s,status,origin_x_px,origin_y_px,gaze_x,gaze_y,screen_x_px,screen_y_px,screen_width_px,screen_height_px"
    )
    rows = [header, "0,ok,9,9,0,0,50,50,480,320", "0.1,blink,9,9,,,,,480,320", "0.2,ok,9,9,0,0,50,50,480,320"]
    (tmp_path / "blink.csv").write_text("\n".join(rows))
    with closing(Footage.of(tmp_path / "blink.csv")) as footage:
        assert [tuple(footage.picture(at_s, 320)[50, 50]) == GAZE_BGR for at_s in (0, 0.1, 0.2)] == [True, False, True]


def test_the_export_holds_the_same_frames_and_replaces_only_its_own_kind(csv, tmp_path):
    with closing(Footage.of(csv)) as footage:
        for _ in range(2):
            export_replay(footage.recorded, tmp_path / "replay.mp4")
        with pytest.raises(GazelineError, match="it exists"):
            export_replay(footage.recorded, tmp_path / "stimuli" / "cards.mp4")
    with open_source(tmp_path / "replay.mp4") as video:
        frames = [frame.image for frame in video]
    assert len(frames) == BEFORE + CARDS
    for card, picture in enumerate(frames[BEFORE:]):
        shown, point_px = card_and_gaze(picture)
        assert abs(shown - card) <= 1 and point_px == pytest.approx(gaze_px(card), abs=4)


def test_opening_a_recording_plays_it_and_keys_and_clicks_seek(open_window, portrait, csv, until, tmp_path):
    window = open_window(portrait)
    window.sources.open(csv)
    replay = window.study.replayed
    assert replay.playing and window.sources.name == portrait.name
    until(lambda: not replay.playing)

    def shown():
        return card_and_gaze(pixels(replay.stage, fitted(replay.stage.picture.size(), replay.stage.rect())))

    for key, card in (None, CARDS - 1), ("PageUp", 0), ("Period", 1), ("Period", 2), ("Comma", 1):
        if key:
            press(replay, key)
        assert shown() == (card, pytest.approx(gaze_px(card), abs=2))
    x = round(replay.timeline.x_of(1000 * (BEFORE + 20.5) / 30))
    QTest.mouseClick(replay.timeline, Qt.MouseButton.LeftButton, pos=QPoint(x, 10))
    assert shown()[0] == 20
    assert not unnamed_controls(replay) and not unreachable_controls(replay)
    replay.export(tmp_path / "out.mp4")
    until(lambda: replay.note.text().startswith("Saved"))


def test_a_table_that_is_no_recording_is_named(open_window, portrait, csv):
    window = open_window(portrait)
    window.sources.open(csv.with_suffix(".markers.csv"))
    assert "P1.markers.csv" in window.view.message.text() and not window.study.replayed
