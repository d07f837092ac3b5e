import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazeline.geometry.camera import Camera

MATRIX = np.array([[1075.7, 0, 642.8], [0, 1074.5, 389.8], [0, 0, 1]])
LENSES = [
    (0.121, -1.769, 0.010, 0.007, 15.03),
    (-0.35, 0.15, 0.001, -0.002, -0.03),
    (0.1, -0.25, 0, 0),
    (0.5, -0.2, 0.001, 0.001, 0.05, 0.8, -0.1, 0.1),
]
cameras = st.sampled_from([Camera(MATRIX, np.array(lens)) for lens in LENSES])


@given(cameras, st.floats(0, 1279), st.floats(0, 719))
def test_opencv_projects_the_ray_of_any_pixel_back_onto_it(camera, x_px, y_px):
    rays, still = camera.rays(np.array([[x_px, y_px]])), np.zeros(3)
    by_opencv_px = cv2.projectPoints(rays, still, still, camera.matrix, camera.distortion)[0][0, 0]
    assert by_opencv_px == pytest.approx((x_px, y_px), abs=0.05)
    assert camera.project(rays)[0] == pytest.approx((x_px, y_px), abs=0.05)


@given(cameras, st.floats(0, 2 * np.pi))
def test_outside_the_picture_points_neither_fold_back_nor_shoot_off(camera, turn_rad):
    radii = np.linspace(0.1, 4, 40)[:, None]
    points = np.column_stack([radii * (np.cos(turn_rad), np.sin(turn_rad)), np.ones(40)])
    out_px = np.linalg.norm(camera.project(points) - MATRIX[:2, 2], axis=1)
    assert (np.diff(out_px) > 0).all()
    assert (out_px < 2 * 1075 * radii[:, 0]).all()
