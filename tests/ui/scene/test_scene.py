from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from tests.colours import hued
from tests.ui.driving import pixels

from gazeline.face.observation import observe
from gazeline.geometry.angles import head_rotation, unit
from gazeline.geometry.camera import Camera
from gazeline.geometry.screen import Screen, facing_axes
from gazeline.overlay import FACE_COLOURS
from gazeline.sample import GazeSample
from gazeline.sources.frame import Frame
from gazeline.tracker import Tracked, TrackedFace
from gazeline.ui.scene.heads import face_points
from gazeline.ui.scene.heat import CELLS, FADE_S, Heat
from gazeline.ui.scene.viewpoint import ELEVATIONS_DEG, Framing, Turn, Viewpoint
from gazeline.ui.scene.widget import Scene

CAMERA = Camera.centred(160, 120, 150)
SCREEN = Screen((1600, 900), np.array([0.0, 150, 0]), facing_axes(), 0.3)
RED_BGR = (20, 20, 230)


def looking(at_px, origins_mm=((0, 0, 550),), time_s=0.0, screen=SCREEN, depth_mm=None, status="ok"):
    frame, faces = Frame(0, time_s, np.full((120, 160, 3), RED_BGR, np.uint8), CAMERA, depth_mm), []
    for face_id, origin_mm in enumerate(origins_mm):
        eyes_mm = np.add(origin_mm, [[-30.0, 0, 0], [30, 0, 0]])
        seen = observe(frame, face_id, eyes_mm, head_rotation(0, 0), CAMERA.project(eyes_mm.repeat(2, 0)))
        sample = GazeSample(frame=0, time_s=time_s, face_id=face_id, status=status, uncertainty_deg=2)
        direction = unit(SCREEN.to_camera_mm(np.array(at_px)) - origin_mm)
        faces.append(TrackedFace(seen, None, sample.looking(direction, at_px if screen and not face_id else None)))
    return Tracked(frame, tuple(faces), correction=SimpleNamespace(calibration=SimpleNamespace(screen=screen)))


@pytest.fixture
def scene(qtbot):
    qtbot.addWidget(scene := Scene())
    scene.resize(600, 430)
    return scene


@given(st.floats(0, 360), st.floats(*ELEVATIONS_DEG))
def test_the_viewer_faces_the_middle_from_any_side_with_up_up(azimuth_deg, elevation_deg):
    middle_mm = np.array([30.0, 80, 300])
    viewpoint = Viewpoint(Turn(azimuth_deg, elevation_deg), Framing(middle_mm, 400), (601, 401))
    middle, above = viewpoint.project(middle_mm + np.array([[0, 0, 0], [0, -100, 0]]))
    assert middle == pytest.approx((300, 200))
    assert above[0] == pytest.approx(300) and above[1] < 200
    assert np.linalg.det(viewpoint.axes) == pytest.approx(1)


def test_from_behind_the_user_the_screen_reads_as_they_see_it():
    viewpoint = Viewpoint(Turn(0, 0), Framing(np.array([0.0, 0, 300]), 400), (600, 400))
    top_left, bottom_right = viewpoint.project(SCREEN.to_camera_mm(np.array([[0, 0], SCREEN.size_px])))
    assert (top_left < bottom_right).all()


@pytest.mark.parametrize("at_px", [(200, 150), (1400, 800)])
def test_the_ray_ends_at_the_spot_on_the_screen(scene, at_px):
    scene.show_result(looking(at_px))
    ray_px = hued(pixels(scene), FACE_COLOURS[0])
    [spot_px] = scene.viewpoint.project(SCREEN.to_camera_mm(np.array([at_px])))
    assert np.linalg.norm(ray_px - spot_px, axis=1).min() < 3
    assert spot_px[0] - 3 < ray_px[:, 0].max() < spot_px[0] + 15


def test_each_face_has_a_ray_in_its_colour_and_a_blink_has_none(scene):
    tracked = looking((800, 400), [(-150, 0, 600), (250, -200, 1400)], screen=None)
    scene.show_result(tracked)
    assert all(len(hued(pixels(scene), colour)) > 100 for colour in FACE_COLOURS[:2])
    blinks = tuple(replace(face, sample=GazeSample(frame=0, status="blink")) for face in tracked.faces)
    scene.show_result(replace(tracked, faces=blinks))
    assert not any(len(hued(pixels(scene), colour)) for colour in FACE_COLOURS[:2])


def test_depth_gives_the_faces_points_and_not_the_walls(scene):
    depth_mm = np.full((120, 160), 2000, np.uint16)
    depth_mm[40:90, 60:100], depth_mm[55:60] = 560, 0
    tracked = looking((800, 400), depth_mm=depth_mm, screen=None)
    points_mm, colours = face_points(tracked.frame, tracked.faces[0].observation)
    assert points_mm[:, 2] == pytest.approx(10) and (colours == RED_BGR).all()
    assert np.ptp(points_mm[:, 0]) == pytest.approx(40 * 560 / 150, abs=10)
    scene.show_result(tracked)
    assert len(hued(pixels(scene), RED_BGR[::-1])) > 300


def test_the_view_holds_still_for_a_fidget_and_follows_a_move(scene):
    scene.show_result(looking((800, 400)))
    scene.show_result(looking((800, 400)))
    before = scene.viewpoint
    scene.show_result(looking((800, 400), [(30, 10, 580)]))
    assert scene.viewpoint is before
    for _ in range(20):
        scene.show_result(looking((800, 400), [(300, 0, 1500)]))
    assert scene.rect().contains(*scene.viewpoint.project(np.array([[300, 0, 1500]]))[0].astype(int).tolist())


def test_a_resting_gaze_is_drawn_seldom_and_a_glance_at_once(scene):
    def shown(at_px, time_s):
        scene.show_result(looking(at_px, time_s=time_s, screen=None))
        return pixels(scene)

    shown((800, 400), 0.9)
    first = shown((800, 400), 1.2)
    assert (shown((830, 400), 1.27) == first).all()
    assert ((later := shown((830, 400), 1.5)) != first).any()
    assert (shown((1200, 400), 1.57) != later).any()


def test_mouse_and_keys_turn_it_and_put_it_back(scene):
    scene.show_result(looking((800, 400)))
    first = pixels(scene)
    QTest.mousePress(scene, Qt.MouseButton.LeftButton, pos=QPoint(300, 100))
    QTest.mouseMove(scene, QPoint(100, 400))
    QTest.mouseRelease(scene, Qt.MouseButton.LeftButton)
    assert scene.turn == Turn(Turn().azimuth_deg + 80, ELEVATIONS_DEG[1])
    QTest.keyClick(scene, Qt.Key.Key_Plus)
    assert scene.turn.zoom > 1 and (pixels(scene) != first).any(-1).mean() > 0.05
    QTest.keyClick(scene, Qt.Key.Key_Home)
    assert (pixels(scene) == first).all()


def test_painting_only_what_changed_leaves_no_trace(scene, qtbot):
    with qtbot.waitExposed(scene):
        scene.show()
    for step, at_px in enumerate([(100, 100), (1500, 800), (4000, -900), (800, 400)] * 3):
        scene.show_result(looking(at_px, [(5 * step, 0, 550)], time_s=step / 5))
        QApplication.processEvents()
    assert scene.backingStore().paintDevice().convertToFormat(scene.grab().toImage().format()) == scene.grab().toImage()


def test_heat_gathers_where_a_sure_gaze_rests_and_fades():
    heat = Heat(SCREEN.size_px)
    for frame in range(31):
        heat.add(looking((410, 610), time_s=frame / 30).samples[0])
    for at_px, status in ((900, 100), "unsure"), ((-5, 100), "ok"), ((1600, 900), "ok"):
        heat.add(looking(at_px, time_s=(frame := frame + 1) / 30, status=status).samples[0])
    assert np.argwhere(heat.seconds).tolist() == [[610 * CELLS // 1600, 410 * CELLS // 1600]]
    assert (first_s := heat.seconds.sum()) == pytest.approx(1, abs=0.1)
    heat.add(GazeSample(frame=0, time_s=frame / 30 + FADE_S))
    assert heat.seconds.sum() == pytest.approx(first_s / np.e, rel=0.01)
