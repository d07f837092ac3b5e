import json

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.io import savemat

from gazeline.errors import GazelineError
from gazeline.geometry.camera import Camera
from gazeline.sources.camera_file import read_camera, write_camera
from gazeline.sources.lens import Lens, turned

MATRIX = [[600.5, 0.0, 319.5], [0.0, 601.0, 239.5], [0.0, 0.0, 1.0]]
DISTORTION = [0.1, -0.2, 1e-05, 0.0, 0.3]
PLAIN = f"camera_matrix: {MATRIX}\ndist_coeff: [{DISTORTION}]\n"
ROS = """image_width: 640
image_height: 480
camera_matrix: {rows: 3, cols: 3, data: [600.5, 0, 319.5, 0, 601, 239.5, 0, 0, 1]}
distortion_model: plumb_bob
distortion_coefficients: {rows: 1, cols: 5, data: [0.1, -0.2, 0.00001, 0, 0.3]}
"""
KALIBR = """cam0:
  cam_overlaps: []
  camera_model: pinhole
  distortion_coeffs: [0.1, -0.2, 1.0e-05, 0.0]
  distortion_model: radtan
  intrinsics: [600.5, 601.0, 319.5, 239.5]
  resolution: [640, 480]
  rostopic: /cam0/image_raw
"""
ROS_MESSAGE = f"height: 480\nwidth: 640\nD: {DISTORTION}\nK: {np.ravel(MATRIX).tolist()}\nroi:\n  width: 0\n---\n"
OST = "# oST version 5.0 parameters\n\n\n[image]\n\nwidth\n640\n\n[narrow_stereo]\n\ncamera matrix\n600.5 0.0 319.5\n"
OPENCV_4 = """%YAML:1.0
---
camera_matrix: !!opencv-matrix
   rows: 3
   cols: 3
   dt: d
   data: [ 6.005e+02, 0., 3.195e+02, 0., 601.,
       2.395e+02, 0., 0., 1. ]
dist_coeffs: !!opencv-matrix
   rows: 5
   cols: 1
   dt: d
   data: [ 0.1, -0.2, 1.0e-05, 0., 0.3 ]
"""


def saved(folder, text, encoding="utf-8"):
    (folder / "camera.yaml").write_bytes(text.encode(encoding))
    return folder / "camera.yaml"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (PLAIN, "utf-8"),
        (PLAIN.replace("\n", "\r\n"), "utf-8-sig"),
        (PLAIN, "utf-16"),
        (ROS, "utf-8"),
        (ROS.replace("coefficients", "coefficents"), "utf-8"),
        (ROS_MESSAGE, "utf-8"),
        (f"# Kamera im Büro\n{PLAIN}", "cp1252"),
        (OPENCV_4, "utf-8"),
        (f"camera_matrix: {MATRIX}\ndist_coeff: [{' '.join(map(str, DISTORTION))}]", "utf-8"),
        (json.dumps({"mtx": MATRIX, "dist": [DISTORTION]}, indent="\t"), "utf-8"),
    ],
    ids=["plain", "Windows", "UTF-16", "ROS", "misspelt", "ROS message", "Notepad", "OpenCV 4", "spaces", "JSON"],
)
def test_each_way_of_writing_a_camera_gives_the_same_one(tmp_path, text, encoding):
    camera = read_camera(saved(tmp_path, text, encoding))
    assert (camera.matrix.tolist(), camera.distortion.tolist(), camera.assumed) == (MATRIX, DISTORTION, False)


@pytest.mark.parametrize("suffix", [".yml", ".xml", ".json"])
def test_it_reads_what_opencv_writes(tmp_path, suffix):
    storage = cv2.FileStorage(str(tmp_path / f"camera{suffix}"), cv2.FILE_STORAGE_WRITE)
    storage.write("image_width", 640)
    storage.write("image_height", 480)
    storage.writeComment("flags: +zero_tangent_dist")
    storage.write("cameraMatrix", np.array(MATRIX))
    storage.write("distCoeffs", np.array(DISTORTION)[:, None])
    storage.release()
    camera = read_camera(tmp_path / f"camera{suffix}")
    assert (camera.matrix.tolist(), camera.distortion.tolist()) == (MATRIX, DISTORTION)


def test_what_is_written_is_read_back_exactly(tmp_path):
    @given(st.floats(1, 1e5), st.lists(st.floats(-2, 2), min_size=5, max_size=5))
    def check(focal_px, distortion):
        written = Camera(Camera.centred(640, 480, focal_px).matrix, np.array(distortion))
        write_camera(tmp_path / "camera.yaml", written)
        read = read_camera(tmp_path / "camera.yaml")
        assert (read.matrix.tolist(), read.distortion.tolist()) == (written.matrix.tolist(), distortion)

    check()


def test_a_file_with_a_size_is_scaled_to_pictures_of_the_same_shape_only(tmp_path):
    lens = Lens(saved(tmp_path, ROS))
    assert lens.camera_for((1280, 960)).matrix.tolist() == [[1201, 0, 639.5], [0, 1202, 479.5], [0, 0, 1]]
    with pytest.raises(GazelineError, match="made for 640×480"):
        lens.camera_for((1280, 720))


@pytest.mark.parametrize(
    "text",
    [KALIBR, ROS_MESSAGE, f"{PLAIN}width: 640\nheight: 480", f"{PLAIN}imageSize: [640, 480]\nwidth: 9\nheight: 6"],
    ids=["Kalibr", "ROS message", "width and height", "beside the board's"],
)
def test_the_size_is_read_under_its_other_names(tmp_path, text):
    camera = Lens(saved(tmp_path, text)).camera_for((1280, 960))
    assert camera.matrix.tolist() == [[1201, 0, 639.5], [0, 1202, 479.5], [0, 0, 1]]
    assert camera.distortion[:4].tolist() == DISTORTION[:4]


def sizeless(folder, centre_px, focal_px=900, **options):
    return Lens(saved(folder, "K: [{0}, 0, {1}, 0, {0}, {2}, 0, 0, 1]".format(focal_px, *centre_px)), **options)


@pytest.mark.parametrize("may_be_cropped", [False, True])
@pytest.mark.parametrize(
    ("centre_px", "size_px", "cause"),
    [
        ((639.5, 359.5), (1920, 1080), "that of a 1280×720 picture, not of these 1920×1080"),
        ((642.8, 371), (640, 480), "that of a 1280×720 picture"),
        ((319.5, 239.5), (640, 360), "that of a 640×480 picture"),
        ((319.5, 239.5), (848, 480), "that of a 640×480 picture"),
        ((639.5, 359.5), (720, 1280), "that of a 1280×720 picture"),
        ((2016, 1512), (1920, 1080), "far from that of these 1920×1080"),
    ],
)
def test_a_file_without_a_size_is_refused_where_its_centre_belongs_to_another(
    tmp_path, centre_px, size_px, cause, may_be_cropped
):
    with pytest.raises(GazelineError, match=f"camera.yaml: its centre is {cause}.*image_width"):
        sizeless(tmp_path, centre_px, may_be_cropped=may_be_cropped).camera_for(size_px)


@pytest.mark.parametrize(
    ("centre_px", "size_px"),
    [((319.5, 239.5), (640, 480)), ((244.8, 151), (640, 480)), ((642.8, 389.8), (1280, 720)), ((470, 180), (800, 600))],
)
def test_a_file_without_a_size_may_be_as_far_off_centre_as_real_calibrations_are(tmp_path, caplog, centre_px, size_px):
    assert tuple(sizeless(tmp_path, centre_px).camera_for(size_px).matrix[:2, 2]) == centre_px
    assert not caplog.messages


def test_the_centre_of_a_cut_out_may_lie_anywhere(tmp_path):
    assert sizeless(tmp_path, (320, 240), may_be_cropped=True).camera_for((200, 90)).matrix[0, 2] == 320


@pytest.mark.parametrize(("focal", "centre_px"), [(3.6, (639.5, 359.5)), (50, (639.5, 359.5)), (0.7, (0.5, 0.5))])
def test_a_focal_length_that_is_not_in_pixels_is_refused(tmp_path, focal, centre_px):
    with pytest.raises(GazelineError, match=f"a focal length of {focal} .* millimetres"):
        sizeless(tmp_path, centre_px, focal).camera_for((1280, 720))


@given(st.sampled_from([90, 180, 270, -90]), st.floats(-200, 200), st.floats(-200, 200))
def test_a_turned_lens_shows_a_turned_point_where_the_turned_picture_does(clockwise_deg, x_mm, y_mm):
    camera = Camera(np.array([[600, 0, 331], [0, 610, 228], [0, 0, 1.0]]), np.array([0.1, -0.2, 0.01, -0.02, 0.3]))
    (x_px, y_px), (width, height) = camera.project(np.array([[x_mm, y_mm, 600]]))[0], (640, 480)
    for _ in range(clockwise_deg % 360 // 90):
        x_mm, y_mm, x_px, y_px, width, height = -y_mm, x_mm, height - 1 - y_px, x_px, height, width
    shown_px = turned(camera, (640, 480), clockwise_deg).project(np.array([[x_mm, y_mm, 600]]))[0]
    assert shown_px == pytest.approx([x_px, y_px])


@pytest.mark.parametrize(
    ("save", "cause"),
    [
        (lambda file: file.write(OST.encode()), "ROS's ost.txt"),
        (lambda file: savemat(file, {"K": MATRIX}), "MATLAB"),
        (lambda file: np.savez(file, mtx=MATRIX), "NumPy"),
    ],
    ids=["ost.txt", "mat", "npz"],
)
def test_other_tools_files_are_named_and_told_what_is_accepted(tmp_path, save, cause):
    with (tmp_path / "lens").open("wb") as file:
        save(file)
    with pytest.raises(GazelineError, match=f"lens: this is .*{cause}.* Gazeline reads the YAML"):
        read_camera(tmp_path / "lens")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("just words", "no camera_matrix"),
        ("camera_matrix: [[1, 2", "not a camera file"),
        (PLAIN.replace("600.5", "600,5"), "camera_matrix must be"),
        (PLAIN.replace("600.5", "nan"), "only numbers"),
        (PLAIN.replace("600.5", "-600"), "camera_matrix must be"),
        (f"camera_matrix: {np.transpose(MATRIX).tolist()}", "camera_matrix must be"),
        (PLAIN.replace("0.3]", "0,3]"), "decimal commas"),
        (f"K: {MATRIX}\ndist_coeff: [0,04, -0,25, 0, 0, 0,5]", "decimal commas"),
        (PLAIN.replace("0.3]", "0.3, 0.1]"), "not 6"),
        (f"{PLAIN}image_width: 640", "image_width and image_height"),
        (KALIBR + KALIBR.replace("cam0", "cam1"), "2 cameras"),
        (KALIBR.replace("pinhole", "omni"), "'omni' are not supported"),
        (KALIBR.replace("radtan", "equidistant"), "fisheye"),
        (ROS.replace("plumb_bob", "equidistant"), "fisheye"),
    ],
    ids=range(15),
)
def test_a_bad_file_is_refused_by_name_and_cause(tmp_path, text, cause):
    with pytest.raises(GazelineError, match=f"camera.yaml: .*{cause}"):
        read_camera(saved(tmp_path, text))
