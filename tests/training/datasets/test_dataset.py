import gc
import os
import shutil
import tracemalloc

import cv2
import numpy as np
import pytest
from tests.training.cartoons import write_cartoons

from gazeline.errors import GazelineError
from gazeline.labelled.folder import read_folder
from gazeline.labelled.observe import observe_rows
from gazeline.storage.folders import crops_dir
from gazeline_training.datasets import cache as caching
from gazeline_training.datasets import inputs
from gazeline_training.datasets.dataset import Dataset, open_dataset


def grey_crops(folder):
    return [cv2.cvtColor(seen.observation.crop, cv2.COLOR_BGR2GRAY) for seen in observe_rows(read_folder(folder))]


def test_several_folders_hold_the_crops_that_the_tracker_sees(tmp_path, monkeypatch):
    monkeypatch.setattr(inputs, "ROWS_IN_A_JOB", 5)
    folders = [write_cartoons(tmp_path / "a", 2, 4), write_cartoons(tmp_path / "b", 1, 3, seed=1, rendered=True)]
    dataset = open_dataset(folders)
    rows = np.array([[9, 10, 0], [7, 8, 1], [2, 3, 3]])
    expected = np.array(grey_crops(folders[0]) + grey_crops(folders[1]))
    assert np.array_equal(dataset.read("grey", rows), expected[rows])
    assert dataset.labels["recording"].tolist() == [0] * 4 + [1] * 4 + [2] * 3
    assert dataset.describe(np.arange(11)) == "a: 8 real pictures of 2 subjects; b: 3 rendered pictures of 1 subjects"


def test_crops_are_cut_once_and_again_when_a_picture_changes(tmp_path):
    folder, cache = write_cartoons(tmp_path / "a", 1, 2), tmp_path / "cache"
    open_dataset([folder], cache)
    (pictures,) = cache.glob("*/grey.bin")
    written_ns = pictures.stat().st_mtime_ns
    assert len(open_dataset([folder], cache)) == len(open_dataset([pictures.parent])) == 2
    assert pictures.stat().st_mtime_ns == written_ns

    cv2.imwrite(folder / "0" / "1.png", np.full((160, 240), 7, np.uint8))
    assert (open_dataset([folder], cache).read("grey", np.array([1])) == 7).all()
    assert list(cache.glob("*/grey.bin")) == [pictures]


def test_crops_go_stale_with_the_face_stage(tmp_path, monkeypatch, caplog):
    folder, cache = write_cartoons(tmp_path / "a", 1, 2), tmp_path / "cache"
    whole = open_dataset([folder], cache).read("grey", np.arange(2))
    (pictures,) = cache.glob("*/grey.bin")
    assert caching.read_index(pictures.parent)["face_stage"] == caching.face_stage()
    pictures.write_bytes(bytes(whole.size))
    monkeypatch.setattr(caching, "face_stage", lambda: "another")
    open_dataset([pictures.parent])
    assert "cut by another version's face stage" in caplog.text
    assert np.array_equal(open_dataset([folder], cache).read("grey", np.arange(2)), whole)


def test_every_part_of_the_face_stages_fingerprint_exists():
    for package, patterns in caching._FACE_STAGE.items():
        assert all(any(caching.package_files(package).glob(pattern)) for pattern in patterns)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no mode bits")
def test_only_their_owner_can_read_crops(tmp_path):
    folder = write_cartoons(tmp_path / "a", 1, 2)
    crops_dir().mkdir(parents=True, exist_ok=True)
    crops_dir().chmod(0o755)
    for cache in "", tmp_path / "cache":
        open_dataset([folder], cache)
    for private in crops_dir(), next(tmp_path.glob("cache/*/grey.bin")).parent:
        assert private.stat().st_mode & 0o077 == 0


def test_real_faces_with_a_renderers_columns_are_still_real(tmp_path):
    folder = write_cartoons(tmp_path / "a", 1, 2, rendered=True)
    assert open_dataset([folder]).labels["rendered"].all()
    (folder / "render.json").unlink()
    assert not open_dataset([folder]).labels["rendered"].any()


def test_a_cache_cut_short_is_named(tmp_path):
    dataset = open_dataset([write_cartoons(tmp_path / "a", 1, 2)], tmp_path / "cache")
    next(tmp_path.glob("cache/*/grey.bin")).write_bytes(b"\0" * 100)
    with pytest.raises(GazelineError, match=r"grey\.bin: cut short"):
        dataset.read("grey", np.array([1]))


def test_a_row_takes_under_a_hundredth_of_its_picture_in_memory(tmp_path):
    open_dataset([write_cartoons(tmp_path / "a", 4, 25)], tmp_path / "cache")
    cache = next(tmp_path.glob("cache/*/grey.bin")).parent
    held = []
    for copies in (1, 10):
        tracemalloc.start()
        dataset = Dataset([cache] * copies)
        dataset.read("grey", np.arange(0, len(dataset), copies))
        gc.collect()
        held.append(tracemalloc.get_traced_memory()[0])
        tracemalloc.stop()
    assert (held[1] - held[0]) / 900 < 208 * 128 / 100


def test_a_spreadsheets_labels_give_the_same_rows(tmp_path):
    clean = write_cartoons(tmp_path / "clean", 2, 2)
    saved = shutil.copytree(clean, tmp_path / "saved")
    text = (clean / "labels.csv").read_text().replace(",", ";").replace(".", ",").replace(",png", ".png")
    (saved / "labels.csv").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert np.array_equal(open_dataset([saved]).labels["gaze"], open_dataset([clean]).labels["gaze"])


def test_videos_and_photographs_need_no_labels(tmp_path, demo_clip):
    from gazeline.recording.video import VideoWriter
    from gazeline.sources import open_source

    (tmp_path / "deeper").mkdir()
    video = VideoWriter(tmp_path / "deeper" / "clip.mp4")
    with open_source(demo_clip) as source:
        for index, frame in zip(range(9), source, strict=False):
            video.add(frame.image, index / 30)
    video.close()
    cv2.imwrite(tmp_path / "face.JPG", frame.image)
    cv2.imwrite(tmp_path / "wall.png", np.zeros((200, 200), np.uint8))

    dataset = open_dataset([tmp_path], labels_required=False)

    assert dataset.subjects.tolist() == ["face.JPG"] + ["deeper/clip.mp4"] * 3
    assert dataset.labels["recording"].tolist() == [0, 1, 1, 1]
    assert dataset.labels["time_s"][1:] == pytest.approx([0, 0.1, 0.2], abs=0.002)


def test_a_folder_of_nothing_is_refused(tmp_path):
    with pytest.raises(GazelineError, match=r"holds no labels\.csv, photographs or videos"):
        open_dataset([tmp_path], labels_required=False)
