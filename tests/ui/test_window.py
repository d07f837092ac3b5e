import threading
from dataclasses import replace
from itertools import combinations

import cv2
import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, QRect, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QLabel, QSlider, QToolButton, QWidget
from tests.colours import hued
from tests.sources.clips import card, number_on
from tests.ui.driving import pick, pixels, places_of, press, shown_picture

from gazeline.overlay import ARROW_MM, AXIS_COLOURS, FACE_COLOURS, USUAL_DISTANCE_MM
from gazeline.ui.crops import Crops
from gazeline.ui.demo import DEMO_CLIP
from gazeline.ui.plot import Plot
from gazeline.ui.window import SMALLEST_SIZE


def drop(window, url):
    dropped = QMimeData()
    dropped.setUrls([url])
    how = Qt.DropAction.CopyAction, dropped, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    QApplication.sendEvent(window, entering := QDragEnterEvent(QPointF(200, 200), *how))
    if entering.isAccepted():
        QApplication.sendEvent(window, QDropEvent(QPointF(200, 200), *how))
    return entering.isAccepted()


def test_plays_a_video_and_leaves_no_thread_behind(open_window, until):
    before = set(threading.enumerate())
    window = open_window(DEMO_CLIP)
    until(lambda: window.status_line.rate.text()[:1].isdigit() and window.panel.values["Status"].text() == "Tracking")

    assert len(hued(shown_picture(window), FACE_COLOURS[0])) > 20
    assert window.panel.values["Yaw"].text().endswith("°")
    assert len(window.panel.eyes.pictures) == 2
    assert len(window.plot.points) > 1
    assert window.status_line.model.text() == "eye model on CPU"
    assert window.status_line.estimate.text() == "Distances are estimates"
    assert window.status_line.latency.text().split()[0].isdigit()
    assert set(threading.enumerate()) > before
    window.close()
    assert set(threading.enumerate()) == before


def test_real_footage_gets_arrows_at_her_eyes(open_window, until, data):
    window = open_window(data / "footage" / "listening.mp4")
    window.player.pause()
    window.host.live.seek(1.0)
    until(lambda: window.view.tracked.frame.index == 25 and window.view.tracked.samples[0].status == "ok")
    picture = shown_picture(window)
    arrows = hued(picture, FACE_COLOURS[0]) / picture.shape[1::-1]
    assert arrows.mean(0) == pytest.approx((0.3, 0.28), abs=0.12)


def test_the_arrow_ends_where_the_gaze_projects_and_mirroring_changes_no_number(open_window, portrait):
    window = open_window(portrait)
    tracked = window.view.tracked
    [face] = tracked.faces
    origin_mm = face.observation.origin_mm
    length_mm = ARROW_MM * origin_mm[2] / USUAL_DISTANCE_MM
    [head_px] = tracked.frame.camera.project(origin_mm[None] + 0.85 * length_mm * face.sample.direction)

    def arrow_px():
        picture = shown_picture(window)
        return hued(picture, FACE_COLOURS[0]).mean(0) * tracked.frame.image.shape[1] / picture.shape[1]

    assert arrow_px() == pytest.approx(head_px, abs=8)
    press(window, "M")
    assert arrow_px() == pytest.approx(head_px * (-1, 1) + (tracked.frame.image.shape[1], 0), abs=8)
    assert shown_picture(window)[:, :50].max() == 0
    assert window.view.tracked.samples == tracked.samples


def test_switches_and_smoothing_are_remembered(open_window, portrait):
    window = open_window(portrait)
    plain = shown_picture(window)
    press(window, "H")
    assert len(places_of(shown_picture(window), AXIS_COLOURS[1])) > 10 > len(places_of(plain, AXIS_COLOURS[1]))
    with_axes = shown_picture(window)
    press(window, "N")
    assert (shown_picture(window) != with_axes).any(-1).sum() > 468
    window.panel.smoothing.setValue(80)
    window.resize(900, 540)
    window.close()

    again = open_window(portrait)
    assert again.view.head_axes.isChecked() and again.view.mesh.isChecked()
    assert (again.host.live.smoother.amount, again.host.tracker.smoothing) == (0.8, 0)
    assert again.height() == 540


def test_the_scene_and_the_panel_can_be_put_away_and_stay_so(open_window, portrait):
    window = open_window(portrait)
    assert window.scene.isVisible() and window.panel.isVisible()
    press(window, "S")
    press(window, "I")
    window.close()
    again = open_window(portrait)
    assert not again.scene.isVisible() and not again.panel.isVisible()


def test_a_hidden_window_tracks_on_but_draws_nothing(open_window, until, monkeypatch):
    window = open_window(DEMO_CLIP)
    window.hide()
    QApplication.processEvents()
    drawn, frames = [], []
    for part, method in (window.scene, "show_result"), (window.panel, "show_numbers"), (window.panel, "show_crops"):
        monkeypatch.setattr(part, method, lambda *_, method=method: drawn.append(method))
    window.view.painted.connect(drawn.append)
    window.host.tracked.connect(frames.append)
    until(lambda: len(frames) > 15)
    assert not drawn
    window.show()
    until(lambda: {"show_result", "show_numbers", "show_crops"} < set(drawn))


def test_the_head_is_told_in_the_persons_own_words(open_window, portrait):
    window = open_window(portrait)
    [face] = window.view.tracked.faces
    sample = replace(face.sample, head_yaw_deg=20.2, head_pitch_deg=-7, head_roll_deg=-0.3)
    window.panel.show_numbers(replace(window.view.tracked, faces=(replace(face, sample=sample),)))
    shown = [window.panel.values[name].text() for name in ("Head turn", "Head nod", "Head tilt")]
    assert shown == ["20° left", "7° down", "0°"]


def test_nothing_is_clipped_or_overlaps_at_any_size(open_window, portrait):
    window = open_window(portrait)
    window.streams.sign.setText("Open Gaze: nobody connected  ·  WebSocket: nobody connected")
    window.streams.sign.show()
    window.host.said.emit("a message that is too long for one line of a narrow window, " * 2)
    for size in SMALLEST_SIZE.toTuple(), (700, 480), (960, 490), (1100, 600), (1366, 705):
        window.resize(*size)
        for _ in range(4):
            QApplication.processEvents()
        assert window.size().toTuple() == size
        parts = [each for each in window.findChildren(QWidget) if each.window() is window and each.isVisible()]
        leaves = [each for each in parts if isinstance(each, QLabel | QToolButton | QSlider | Crops | Plot)]
        places = [QRect(each.mapTo(window, QPoint()), each.size()) for each in leaves]
        assert all(window.rect().contains(place) for place in places), size
        assert not [pair for pair in combinations(places, 2) if pair[0].intersects(pair[1])], size
        worded = [each for each in leaves if isinstance(each, QLabel | QToolButton) and each is not window.view.message]
        assert not [each.text() for each in worded if each.width() < each.sizeHint().width()], size


def test_damaged_settings_do_not_stop_it(open_window, portrait, home):
    (home / "window.ini").write_bytes(b"[General]\ngeometry=7\n[view]\nsmoothing_percent=lots\nmesh=1,2\n\xff\xfe[")
    assert 0 <= open_window(portrait).host.live.smoother.amount <= 1


def test_pauses_skips_and_seeks(open_window, numbered_clip, until, qtbot):
    window = open_window(numbered_clip)

    def shows(number):
        until(lambda: number_on(window.view.tracked.frame.image) == number)
        return number_on(shown_picture(window)) == number

    press(window, "Space")
    assert window.transport.play.iconText() == "Play"
    slider = window.transport.slider
    qtbot.mouseClick(slider, Qt.MouseButton.LeftButton, pos=QPoint(round(slider.width() * 19.9 / 30), 9))
    until(lambda: window.view.tracked.frame.index > 17)
    start = window.view.tracked.frame.index
    assert start in (19, 20)
    press(window, "Left")
    assert shows(start - 5)
    until(lambda: window.transport.time.text() == f"0:{start - 5} / 0:30")
    press(window, "Space")
    assert shows(start - 4)


def test_arrow_keys_step_through_a_folder(open_window, tmp_path, until):
    for number in range(12):
        cv2.imwrite(str(tmp_path / f"{number}.png"), card(number))
    window = open_window(tmp_path)
    start = window.view.tracked.frame.index
    press(window, "Right")
    press(window, "Right")
    until(lambda: window.transport.time.text() == f"{start + 3} of 12" and window.view.tracked.frame.index > start + 1)
    assert window.view.tracked.frame.file == f"{start + 2}.png"
    assert window.view.hint.text() == "No face in view"


def test_snapshots_have_the_frames_size_and_the_arrows_and_replace_nothing(open_window, portrait, tmp_path):
    window = open_window(portrait)
    for _ in range(2):
        press(window, "S", Qt.KeyboardModifier.ControlModifier)
    first, _ = (cv2.imread(str(path)) for path in (tmp_path / "out").glob("*.png"))
    assert (first != cv2.imread(str(portrait))).any(-1).mean() < 0.02
    assert len(hued(first, FACE_COLOURS[0])) > 20


def test_full_screen_shows_only_picture_and_scene_and_keys_still_work(open_window, portrait):
    window = open_window(portrait)
    press(window, "F")
    assert window.isFullScreen() and not window.panel.isVisible()
    press(window, "H")
    assert window.view.head_axes.isChecked()
    press(window, "Escape")
    assert not window.isFullScreen() and window.panel.isVisible() and not window.full_screen.isChecked()


def test_no_two_actions_share_a_key(open_window, portrait):
    keys = [key.toString() for entry in open_window(portrait).actions() for key in entry.shortcuts()]
    assert len(keys) == len(set(keys)) > 25


def test_a_bad_file_is_named_as_plain_text_and_the_next_one_plays(open_window, portrait, tmp_path, until):
    window = open_window(portrait)
    bad = tmp_path / "R&D &lt; [x].mp4"
    bad.write_text("not a video")
    assert not drop(window, QUrl("about:blank"))
    assert drop(window, QUrl.fromLocalFile(bad))
    until(lambda: window.view.title.text() == f"Cannot play {bad.name}")
    assert window.view.title.textFormat() == Qt.TextFormat.PlainText
    assert "R&&D" in window.tool_bar.source.text()
    assert np.ptp(pixels(window.view)[:40], axis=(0, 1)).max() == 0

    drop(window, QUrl.fromLocalFile(portrait))
    until(lambda: window.view.tracked)
    assert not window.view.title.isVisible()


def test_the_model_menu_changes_the_model_and_survives_a_wrong_folder(open_window, portrait, choose_file, tmp_path):
    from gazeline.gaze.loading import model_file

    window = open_window(portrait)
    choose_file(tmp_path)
    pick(window.tracking, "Model", "Trained, from a folder…")
    assert "eye.onnx" in window.view.message.text()
    assert window.host.tracker.model_choice == "auto"

    (tmp_path / "eye.onnx").write_bytes(model_file("eye").read_bytes())
    pick(window.tracking, "Model", "Trained, from a folder…")
    assert window.host.tracker.model_choice == str(tmp_path)
    window.close()

    again = open_window(portrait)
    again.tracking.recall_model()
    assert again.host.tracker.model_choice == str(tmp_path)


def test_more_faces_can_be_chosen(open_window, face, tmp_path, until):
    cv2.imwrite(str(tmp_path / "two.png"), np.hstack([face, face]))
    window = open_window(tmp_path / "two.png")
    assert len(window.view.tracked.faces) == 1
    pick(window.tracking, "Faces", "Up to 4")
    until(lambda: len(window.view.tracked.faces) == 2)
    assert len(hued(shown_picture(window), FACE_COLOURS[1])) > 10


def test_a_depth_recording_offers_the_depth_view_and_crop(open_window, face, tmp_path):
    pytest.importorskip("pyrealsense2")
    from tests.sources.realsense_files import write_recording

    depth_mm = np.full(face.shape[:2], 600, np.uint16)
    depth_mm[:, :60], depth_mm[:, -60:] = 0, 1400
    path = write_recording(tmp_path / "face.db3", [face[..., ::-1]] * 4, [depth_mm] * 4, focal_px=570)
    window = open_window(path, model="eye")
    assert len(window.panel.face.pictures) == 2
    press(window, "P")
    row = shown_picture(window)[-5].astype(int)
    unknown, near, far = row[5], row[len(row) // 2], row[-5]
    assert unknown.max() == 0 and near[2] > near[0] + 100 and far[0] > far[2] + 100
