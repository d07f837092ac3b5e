import cv2
import pytest
from tests.lens.boards import FOCAL_PX, SIZE_PX, hold_up, true_lens, usual_tour
from tests.sources.stand_in import StandIn
from tests.storage.hazards import contents, full_disk, run_killed, users_files

from gazeline.lens.board import board_picture
from gazeline.sources import open_source
from gazeline.sources.camera_file import read_camera_and_size


@pytest.fixture(scope="module")
def photographs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("boards")
    for number, picture in enumerate(usual_tour()[:9]):
        cv2.imwrite(str(folder / f"{number}.png"), picture)
    return folder


def test_photographs_give_a_camera_file_that_a_full_disk_or_a_kill_leaves_whole(cli, photographs, tmp_path):
    arguments = "lens", photographs, "-o", tmp_path / "camera.yaml"
    assert cli(*arguments).code == 0
    camera, size_px = read_camera_and_size(tmp_path / "camera.yaml")
    assert size_px == SIZE_PX and camera.matrix[0, 0] == pytest.approx(FOCAL_PX, rel=0.01)
    before = contents(tmp_path)
    with full_disk(50):
        done = cli(*arguments)
    assert done.code == 1 and "cannot write" in done.err and "camera.yaml" in done.err
    run_killed(*arguments, at="os.fsync", call=1)
    assert contents(tmp_path) == before


def test_no_file_of_the_users_is_replaced(cli, photographs, tmp_path):
    files, before = users_files(tmp_path), contents(tmp_path)
    for path in files.values():
        assert cli("lens", photographs, "-o", path).code == cli("lens", "--board", path).code == 1
    assert contents(tmp_path) == before


def test_the_board_can_be_saved_again_and_again(cli, tmp_path):
    assert [cli("lens", "--board", tmp_path / "board.png").code for _ in range(2)] == [0, 0]
    assert (cv2.imread(str(tmp_path / "board.png"), cv2.IMREAD_GRAYSCALE) == board_picture()).all()


def test_pictures_without_a_board_or_without_an_output_are_explained(cli, photographs, tmp_path):
    cv2.imwrite(str(tmp_path / "wall.png"), usual_tour()[0] // 255)
    done = cli("lens", tmp_path / "wall.png", "-o", tmp_path / "camera.yaml")
    assert done.code == 1 and "wall.png: no checkerboard was found" in done.err
    assert not (tmp_path / "camera.yaml").exists()
    assert "-o camera.yaml" in cli("lens", photographs).err


def test_a_webcam_is_guided_and_then_uses_its_lens_until_that_is_forgotten(cli, monkeypatch):
    def lens_in_use():
        with open_source(0) as source:
            return next(iter(source)).camera

    hold_up(StandIn(monkeypatch, 0.01), monkeypatch)
    done = cli("lens", "--rotation", "90")
    assert done.code == 0 and "[ ][ ][ ]" in done.err and "Move it to the" in done.err
    assert lens_in_use().matrix == pytest.approx(true_lens(SIZE_PX, FOCAL_PX).matrix, abs=0.01 * FOCAL_PX)
    assert "Desk camera" in cli("info").out.partition("Lenses")[2]
    assert cli("lens", "--forget").code == 0 and lens_in_use().assumed
