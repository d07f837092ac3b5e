import csv
import io
import os
import shutil
import signal
import subprocess
import sys
from itertools import islice
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from PIL import Image
from tests.sources.clips import card, cards, write_clip
from tests.sources.stand_in import StandIn, wait_until

from gazeline.cli.links import Links
from gazeline.errors import GazelineError
from gazeline.geometry.angles import angle_between_deg
from gazeline.geometry.camera import Camera
from gazeline.sample import COLUMNS
from gazeline.sources import open_source, webcam
from gazeline.sources.camera_file import write_camera
from gazeline.sources.images import read_image


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def gaze_of(rows):
    return np.array([[float(row[f"gaze_{axis}"]) for axis in "xyz"] for row in rows])


@pytest.fixture(scope="module")
def faces(demo_clip):
    with open_source(demo_clip) as source:
        return [frame.image for frame in islice(source, 6)]


@pytest.fixture(scope="module")
def clip(faces, tmp_path_factory):
    return write_clip(tmp_path_factory.mktemp("track") / "clip.mp4", faces)


@pytest.fixture
def here(tmp_path, monkeypatch, faces):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "stills").mkdir()
    for name, image in ("face.png", faces[0]), ("stills/2.png", faces[0]), ("stills/10.png", card(0)):
        cv2.imwrite(name, image)
    return tmp_path


def test_only_the_csv_goes_to_standard_output(cli, clip):
    done = cli("track", clip)
    rows = [(row["frame"], float(row["time_s"]), row["face_id"], row["status"]) for row in rows_of(done.out)]
    assert (done.code, rows) == (0, [(str(index), index / 25, "0", "ok") for index in range(6)])
    assert "distances are estimates" in done.err


def test_a_camera_file_sets_the_distance(cli, here):
    distances_mm = []
    for focal_px in 600, 900:
        write_camera(here / "camera.yaml", Camera.centred(640, 480, focal_px))
        done = cli("track", "face.png", "--camera", "camera.yaml")
        assert "estimates" not in done.err
        distances_mm.append(float(rows_of(done.out)[0]["origin_z_mm"]))
    assert distances_mm[1] / distances_mm[0] == pytest.approx(1.5, rel=0.05)


def test_a_rotated_ten_bit_phone_video_gives_the_gaze_of_its_clean_twin(cli, clip, faces, tmp_path):
    def prepare(stream):
        stream.set_display_rotation(90)
        stream.cctx.options |= {"crf": "14", "preset": "ultrafast"}

    turned = [np.rot90(image, -1) for image in faces]
    phone = write_clip(tmp_path / "Фото 1.MOV", turned, codec="libx265", pixels="yuv420p10le", prepare=prepare)
    clean, twin = (gaze_of(rows_of(cli("track", path).out)) for path in (clip, phone))
    assert angle_between_deg(clean, twin).mean() < 2


def test_a_photograph_with_an_exif_rotation_gives_the_gaze_of_its_clean_twin(cli, here, faces):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(faces[0][..., ::-1])).save("TURNED.JPG", exif=exif, quality=98)
    clean, twin = (gaze_of(rows_of(cli("track", path).out)) for path in ("face.png", "TURNED.JPG"))
    assert angle_between_deg(clean, twin) < 1


def test_an_overlay_video_has_every_frame_with_arrows_at_the_eyes(cli, clip, here):
    assert cli("track", clip, "-o", "gaze.csv", "--overlay", "overlay.mp4").out == ""
    with open_source("overlay.mp4") as drawn, open_source(clip) as plain:
        for row, after, before in zip(rows_of((here / "gaze.csv").read_text()), drawn, plain, strict=True):
            changed_px = np.argwhere(cv2.absdiff(after.image, before.image).max(2) > 70)[:, ::-1]
            assert after.time_s == pytest.approx(before.time_s)
            assert len(changed_px) > 50
            assert (
                np.linalg.norm(changed_px - (float(row["origin_x_px"]), float(row["origin_y_px"])), axis=1).min() < 50
            )


def test_stills_are_drawn_into_an_image_or_a_folder(cli, here, faces):
    rows = rows_of(cli("track", "stills", "--overlay", "drawn").out)
    assert [(row["file"], row["time_s"], row["status"]) for row in rows] == [
        ("2.png", "", "ok"),
        ("10.png", "", "no_face"),
    ]
    cli("track", "face.png", "--overlay", "one.png")
    assert 0 < (read_image("one.png") != faces[0]).mean() < 0.05
    np.testing.assert_array_equal(read_image("drawn/2.png"), read_image("one.png"))
    np.testing.assert_array_equal(read_image("drawn/10.png"), card(0))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("empty.mp4 -o old.csv", "empty.mp4: the file is empty"),
        ("text.mp4 -o old.csv", "text.mp4: not a video"),
        ("text.jpg -o old.csv --overlay new.mp4", "text.jpg: not a JPEG"),
        ("gone.mp4", "gone.mp4: no such file"),
        ("face.png -o face.png", "also an input"),
        ("face.png --overlay stills/../face.png", "also an input"),
        ("stills -o stills/2.png", "also an input"),
        ("stills --overlay stills", "would replace"),
        ("stills --overlay new.png", "must end in"),
        ("face.png -o new.png --overlay new.png", "the CSV goes there too"),
        ("face.png -o nowhere/new.csv", "there is no folder"),
        ("face.png -o old.csv --overlay text.mp4/new.png", "there is no folder"),
        ("face.png -o stills", "it is a folder"),
        ("face.png -o new/", "it is a folder"),
        ("face.png -o old.csv --camera text.jpg", "text.jpg: not a camera file"),
        ("face.png --size big", "--size must be"),
        ("face.png --rotation 45", "rotation must be"),
        ("face.png --smoothing 2", "--smoothing"),
        ("face.png --profile nobody", "nobody"),
        ("face.png -o old.csv --websocket http", "not a port"),
        ("face.png --click dwell", "needs the window"),
        ("face.png --pointer both", "needs a calibration"),
        ("empty.mp4 text.mp4", "-o DIR"),
        ("empty.mp4 text.mp4 -o old.csv", "-o DIR"),
        ("empty.mp4 text.mp4 -o face.png", "-o DIR"),
        ("empty.mp4 text.mp4 -o out --overlay new.mp4", "--overlay DIR"),
        ("empty.mp4 text.mp4 -o out --lsl", "take one source"),
        ("empty.mp4 stills -o out", "stills: the folder holds no video"),
        ("empty.mp4 text.mp4 -o out --profile nobody --jobs 1", "nobody"),
    ],
)
def test_bad_input_gets_one_line_and_changes_no_file(cli, here, arguments, message):
    def files():
        return {path: path.read_bytes() for path in here.rglob("*") if path.is_file()}

    old = ",".join(COLUMNS) + "\nprecious"
    for name, text in ("empty.mp4", ""), ("text.mp4", "words"), ("text.jpg", "words"), ("old.csv", old):
        (here / name).write_text(text)
    before = files()
    done = cli("track", *arguments.split())
    assert done.code != 0 and done.out == ""
    assert message in done.err and done.err.count("\n") == 1
    assert files() == before


def test_a_camera_that_vanishes_ends_the_command_with_whole_files(cli, here, monkeypatch):
    monkeypatch.setattr(webcam, "STALL_S", 0.2)
    camera = StandIn(monkeypatch)

    def picture(number):
        camera.plugged = not (here / "gaze.csv").exists()
        return card(number)

    camera.picture = picture
    done = cli("track", 0, "-o", "gaze.csv", "--overlay", "overlay.mp4")
    assert done.code == 1 and "unplugged" in done.err
    with open_source("overlay.mp4") as video:
        assert len(list(video)) == len(rows_of((here / "gaze.csv").read_text())) > 0


@pytest.mark.skipif(os.name != "posix", reason="sends a POSIX signal")
def test_ctrl_c_leaves_whole_files(here):
    (here / "long.h264").write_bytes(write_clip(here / "part.h264", cards(30)).read_bytes() * 3000)
    command = [sys.executable, "-m", "gazeline", "track", "long.h264", "-o", "gaze.csv", "--overlay", "overlay.mp4"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        wait_until(lambda: (here / "gaze.csv").exists() and (here / "gaze.csv").stat().st_size > 1000)
        process.send_signal(signal.SIGINT)
        said = process.communicate()[1]
    rows = rows_of((here / "gaze.csv").read_text())
    assert process.returncode == 130 and f"Stopped after {len(rows)} frames" in said
    assert rows[-1]["screen_height_px"] == ""
    with open_source("overlay.mp4") as video:
        assert len(list(video)) == len(rows)


@pytest.mark.skipif(not shutil.which("strace"), reason="strace sees what native libraries do, and is not installed")
def test_tracking_opens_no_network_connection(clip, here):
    watch = ["strace", "--follow-forks", "--seccomp-bpf", "--trace=socket,execve", "--output=calls"]
    command = [sys.executable, "-m", "gazeline", "track", clip, "-o", "gaze.csv", "--overlay", "overlay.mp4"]
    subprocess.run([*watch, *command], check=True)
    calls = (here / "calls").read_text()
    assert "execve(" in calls and "AF_INET" not in calls


def test_a_profile_with_no_screen_cannot_move_the_pointer():
    with pytest.raises(GazelineError, match="with a screen"):
        Links(pointer="gaze").check_without_window(SimpleNamespace(display=None))
