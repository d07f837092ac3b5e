import shutil

import av
import numpy as np
import pytest

from gazeline.geometry.camera import Camera
from gazeline.labelled.folder import read_folder

SIZE_PX = (320, 240)
COLOUR, DEPTH = Camera.centred(*SIZE_PX, 525), Camera.centred(*SIZE_PX, 585)
DEPTH_PLACE_MM = np.array([25.0, 0, 0])
TO_WORLD, WORLD_SHIFT_M = np.diag([1.0, -1, -1]), np.array([0, 0, 1.0])
K, ALPHA = (3.12, -0.00285), (1.0, 0.002)
BETA = np.tile(np.linspace(-30, 30, SIZE_PX[0]), (SIZE_PX[1], 1))
LOOKS = [((20, -20, 600), (10, 5), (200, -150, -50)), ((-10, -25, 610), (-10, -5), (-180, 130, 30))]


def world_m(point_mm):
    return TO_WORLD @ np.divide(point_mm, 1000) + WORLD_SHIFT_M


def write_calibration(path, camera, place_mm, **more):
    sections = {"resolution": [SIZE_PX], "intrinsics": camera.matrix, "R": TO_WORLD, "T": world_m(place_mm)[:, None]}
    lines = [
        line
        for name, rows in (sections | more).items()
        for line in (f"[{name}]", *(";".join(map(str, row)) for row in rows))
    ]
    path.write_text("\n".join(lines) + "\n")


def write_track(path, rows):
    lines = [";".join(map(str, [frame, *row])) for frame, row in enumerate(rows)]
    path.write_text("\n".join(["Header: (values;by frame)", *lines]) + "\n")


def write_video(path, images, codec, pixels):
    with av.open(path, "w", format="mov" if codec == "mpeg4" else "avi") as file:
        stream = file.add_stream(codec, 30, width=SIZE_PX[0], height=SIZE_PX[1], pix_fmt=pixels, bit_rate=20_000_000)
        for image in images:
            file.mux(stream.encode(av.VideoFrame.from_ndarray(image, format="bgr24")))
        file.mux(stream.encode())


def packed(depth_mm):
    """As the Kinect gives it: a distorted disparity in 11 bits, with a hole, and a frame number in white."""
    true = disparity = (1000 / depth_mm - K[0]) / K[1]
    for _ in range(5):
        disparity = true - BETA * np.exp(ALPHA[0] - ALPHA[1] * disparity)
    raw = np.rint(disparity).astype(int)
    raw[-40:, :40] = 2047
    image = np.dstack([raw & 255, raw >> 8 << 5, 0 * raw]).astype(np.uint8)
    image[:40, :40] = (200, 64, 200)
    return image


@pytest.fixture(scope="module")
def shots(photograph):
    """For each look: the pose, the colour camera's view, and the depth camera's from beside it."""
    return [
        (
            *photograph(origin_mm, head_deg, target_mm, COLOUR, SIZE_PX),
            photograph(origin_mm - DEPTH_PLACE_MM, head_deg, target_mm - DEPTH_PLACE_MM, DEPTH, SIZE_PX)[1],
        )
        for origin_mm, head_deg, target_mm in LOOKS
    ]


@pytest.fixture
def session(tmp_path, shots):
    def write(name, order=(0, 1), states=None, screen_in_world=False):
        folder = tmp_path / "EYEDIAP" / "Data" / name
        folder.mkdir(parents=True)
        poses, colours, depths = zip(*(shots[index] for index in order), strict=True)
        write_video(folder / "rgb_vga.mov", [each.image for each in colours], "mpeg4", "yuv420p")
        write_video(folder / "depth.mov", [packed(each.depth_mm) for each in depths], "zlib", "bgr24")
        write_calibration(folder / "rgb_vga_calibration.txt", COLOUR, (0, 0, 0))
        kinect = {"k_coefficients": [K], "alpha": [ALPHA], "beta": BETA}
        write_calibration(folder / "depth_calibration.txt", DEPTH, DEPTH_PLACE_MM, **kinect)
        eyes_mm = [[pose.origin_mm + side * pose.head_to_camera[:, 0] for side in (31, -31)] for pose in poses]
        write_track(folder / "eye_tracking.txt", [[*[1] * 12, *world_m(a), *world_m(b)] for a, b in eyes_mm])
        heads = [[*(TO_WORLD @ pose.head_to_camera @ TO_WORLD).ravel(), *world_m(pose.origin_mm)] for pose in poses]
        write_track(folder / "head_pose.txt", heads)
        if "FT" in name:
            write_track(folder / "ball_tracking.txt", [[*[1] * 6, *world_m(pose.target_mm)] for pose in poses])
        else:
            targets_m = [world_m(pose.target_mm) if screen_in_world else pose.target_mm / 1000 for pose in poses]
            write_track(folder / "screen_coordinates.txt", [[500, 400, *target_m] for target_m in targets_m])
        if states:
            path = tmp_path / "EYEDIAP/Annotations/GazeState/GazeStateExport/Data" / name / "gaze_state.txt"
            path.parent.mkdir(parents=True)
            path.write_text("".join(f"{frame}\t{state}\n" for frame, state in enumerate(states)))
        return folder

    return write


@pytest.fixture
def run(tmp_path, cli):
    return lambda *options: cli("import", "eyediap", tmp_path / "EYEDIAP", tmp_path / "to", *options)


def test_screen_and_ball_targets_reach_camera_axes_from_their_own_frames(tmp_path, session, run, shots, check_import):
    session("1_A_CS_M")
    session("2_A_CS_M", screen_in_world=True)
    session("10_A_FT_S")
    assert run().code == 0
    assert [row.subject for row in read_folder(tmp_path / "to").rows] == ["1", "1", "2", "2", "10", "10"]
    check_import(tmp_path / "to", [pose for pose, _, _ in shots] * 3)


def test_sessions_are_found_in_archives_unpacked_at_different_depths(tmp_path, session, run):
    session("1_A_CS_M")
    (deeper := tmp_path / "EYEDIAP/downloads/EYEDIAP1/EYEDIAP/Data").mkdir(parents=True)
    session("2_A_CS_M").rename(deeper / "2_A_CS_M")
    assert run().code == 0
    assert [row.subject for row in read_folder(tmp_path / "to").rows] == ["1", "1", "2", "2"]


def test_depth_is_unpacked_and_lands_where_the_colour_camera_sees_it(tmp_path, session, run, shots):
    session("1_A_CS_S")
    run()
    folder = read_folder(tmp_path / "to")
    for row, (_, seen, _) in zip(folder.rows, shots, strict=True):
        depth_mm = folder.frame(row).depth_mm
        face = seen.depth_mm < 650
        assert (depth_mm[face] > 0).mean() > 0.9
        assert np.percentile(np.abs(depth_mm - seen.depth_mm)[face & (depth_mm > 0)], 90) < 2.5
        assert not depth_mm[:40, :50].any()
        assert not depth_mm[-40:, :50].any()


def test_blinks_glances_and_lost_frames_are_dropped_and_time_runs_on(tmp_path, session, run, shots, check_import):
    folder = session("1_A_FT_M", order=(0, 0, 0, 0, 1), states=["OK", "BK", "NL", "OK", "OK"])
    lines = (folder / "ball_tracking.txt").read_text().splitlines()
    lines[4] = "3" + ";0" * 9
    (folder / "ball_tracking.txt").write_text("\n".join(lines))
    done = run()
    for cause in ("a blink: 1_A_FT_M/00001", "at the target: 1_A_FT_M/00002", "target not tracked: 1_A_FT_M/00003"):
        assert cause in done.err
    assert [row.time_s for row in read_folder(tmp_path / "to").rows] == pytest.approx([0, 4 / 30], abs=1e-6)
    check_import(tmp_path / "to", [pose for pose, _, _ in shots])


def test_frames_just_after_a_target_jumps_are_dropped(tmp_path, session, run):
    session("1_A_DS_S", order=[0] + [1] * 13)
    run()
    assert [row.file for row in read_folder(tmp_path / "to").rows] == ["1_A_DS_S/00000.jpg", "1_A_DS_S/00013.jpg"]


def test_a_short_video_or_damaged_calibration_costs_only_its_own_frames(tmp_path, session, run, caplog):
    shutil.copy(session("1_A_CS_S", order=[0]) / "depth.mov", session("2_A_CS_S") / "depth.mov")
    (session("3_A_CS_S") / "rgb_vga_calibration.txt").write_text("[resolution]\n640;480\n")
    done = run()
    assert "depth.mov: the video ends before frame 1" in done.err
    assert "rgb_vga_calibration.txt: not an EYEDIAP calibration file" in done.err
    assert "1_A_CS_S has no gaze_state.txt" in caplog.text
    assert [row.file for row in read_folder(tmp_path / "to").rows] == ["1_A_CS_S/00000.jpg", "2_A_CS_S/00000.jpg"]
