import json
import math

import cv2
import numpy as np
import pytest
import torch
from tests.training.cartoons import write_cartoons

from gazeline_training.datasets.batches import Loader
from gazeline_training.datasets.dataset import open_dataset
from gazeline_training.datasets.eye_warps import turned_eyes
from gazeline_training.datasets.strips import crop_labels, cut_strips
from gazeline_training.export.eye import load_eye
from gazeline_training.recipes.eye import EyeRecipe, teacher
from gazeline_training.recipes.eye.teacher import Teacher, TeacherSettings
from gazeline_training.recipes.pretrained import load_pretrained

CPU = torch.device("cpu")


@pytest.fixture(scope="module")
def videos(tmp_path_factory, demo_clip):
    folder, capture = tmp_path_factory.mktemp("videos"), cv2.VideoCapture(str(demo_clip))
    frames = [capture.read()[1] for _ in range(36)]
    writer = cv2.VideoWriter(str(folder / "sitter.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 10, frames[0].shape[1::-1])
    for frame in frames[::3]:
        writer.write(frame)
    writer.release()
    cv2.imwrite(str(folder / "still.png"), frames[0])
    return folder


@pytest.fixture
def faces(videos, tmp_path_factory):
    return open_dataset([videos], tmp_path_factory.getbasetemp() / "crops", labels_required=False)


@pytest.fixture(scope="module")
def shipped():
    return load_pretrained("shipped", ["eye.onnx"]).network


def test_labels_of_a_strip_go_back_to_its_rolled_crop(tmp_path):
    dataset = open_dataset([write_cartoons(tmp_path / "data", 1, 6)], tmp_path / "crops")
    batch, random = Loader(dataset, CPU).load(np.arange(6)), torch.Generator().manual_seed(0)
    batch["corners_px"] += 8 * torch.randn(6, 4, 2, generator=random)
    labels = [torch.rand(shape, generator=random) - 0.5 for shape in ((6, 2), (6, 2), (6, 2, 8, 2))]
    strips = cut_strips(batch | crop_labels(batch, *labels))
    torch.testing.assert_close(
        [strips.angles_rad, strips.head_angles_rad, strips.landmarks_px], labels, atol=1e-4, rtol=0
    )


def test_turned_eyes_look_elsewhere_and_the_rest_of_the_face_stays(faces, shipped):
    Teacher(shipped, TeacherSettings()).label_dataset(faces, np.arange(len(faces)))
    batch = Loader(faces, CPU).load(np.zeros(24, int))
    torch.manual_seed(0)
    turned = turned_eyes(batch["grey"].float(), batch["marks_px"].float(), 12)
    with torch.no_grad():
        before, after = (shipped(cut_strips(batch | {"grey": grey}).pictures) for grey in (batch["grey"], turned))
    moved_deg = (after.angles_rad - before.angles_rad).rad2deg()
    assert ((moved_deg.std(0) > 3) & (moved_deg.std(0) < 12)).all()
    assert moved_deg[:, 1].mean() < 0
    assert (turned - batch["grey"])[:, 100:].abs().max() < 1


def test_the_teachers_bias_on_portraits_is_taken_out_of_its_labels(faces, shipped, monkeypatch):
    monkeypatch.setattr(teacher, "LEAST_ROWS", 1)
    monkeypatch.setattr(teacher, "LENS_YAW_DEG", 90)
    rows = np.arange(len(faces))
    assert Teacher(shipped, TeacherSettings()).label_dataset(faces, rows)[0].pitch_bias_rad == 0
    unbiased, kept = Teacher(shipped, TeacherSettings(portraits=True, turned=0)).label_dataset(faces, rows)
    batch = unbiased.relabelled(Loader(faces, CPU).load(kept.repeat(2)))
    assert unbiased.pitch_bias_rad != 0
    assert np.median(batch["gaze"][:, 1]) == pytest.approx(0, abs=math.radians(0.3))


def test_a_teacher_that_halves_its_angles_gives_the_same_labels(faces, shipped, monkeypatch):
    monkeypatch.setattr(teacher, "LEAST_ROWS", 1)
    rows = np.arange(len(faces))
    Teacher(shipped, TeacherSettings()).label_dataset(faces, rows)
    hook = shipped.register_forward_hook(lambda _, __, outputs: outputs._replace(angles_rad=outputs.angles_rad / 2))
    with hook:
        assert Teacher(shipped, TeacherSettings()).without_shrinking(faces, rows).gain == pytest.approx(
            (0.5, 0.5), 0.02
        )


def test_video_alone_adapts_the_shipped_model_and_gives_no_score(videos, tmp_path, cli):
    finished = cli(
        "train", "eye", "--data", videos, "--out", tmp_path, "--settings", "adapt", "--steps", 2, "--set", "batch=8"
    )
    assert finished.code == 0, finished.err
    assert json.loads((tmp_path / "results.json").read_text())["scores"] == {}
    assert "13 real pictures of 2 subjects, model-labelled" in load_eye(tmp_path / "eye.onnx")[1]["training_data"]


def test_beside_labels_each_taught_picture_is_its_own_partner_and_never_held_out(videos, tmp_path, cli, monkeypatch):
    losses, pairs = EyeRecipe.losses, []

    def watched(recipe, batch):
        pairs.extend(batch["row"].reshape(-1, 2).tolist())
        return losses(recipe, batch)

    monkeypatch.setattr(EyeRecipe, "losses", watched)
    data = ["--data", write_cartoons(tmp_path / "drawn", 2, 8), "--data", videos]
    assert cli("train", "eye", *data, "--out", tmp_path / "run", "--settings", "adapt", "--steps", 1).code == 0
    assert {(first >= 16, first == second) for first, second in pairs} == {(True, True), (False, False)}
    [fold] = json.loads((tmp_path / "run" / "results.json").read_text())["folds"]
    assert fold["held_out"] in (["0000"], ["0001"])


def test_screen_targets_are_not_passed_over_in_silence(tmp_path, cli):
    labels = write_cartoons(tmp_path / "data", 1, 2) / "labels.csv"
    header, *rows = [line.split(",") for line in labels.read_text().splitlines()]
    header[2:5] = ["target_x_px", "target_y_px", "screen_width_px", "screen_height_px"]
    for row in rows:
        row[2:5] = ["5", "5", "800", "600"]
    labels.write_text("\n".join(map(",".join, [header, *rows])))
    assert (
        "screen targets are not enough" in cli("train", "eye", "--data", labels.parent, "--out", tmp_path / "run").err
    )


def test_the_mean_of_shifted_views_changes_less_with_the_crop(faces, shipped):
    Teacher(shipped, TeacherSettings()).label_dataset(faces, np.arange(len(faces)))
    batch = Loader(faces, CPU).load(np.arange(len(faces)).repeat(8))
    torch.manual_seed(0)
    batch["corners_px"] += torch.randn(len(batch["row"]), 1, 2)
    plain, steady = (
        Teacher(shipped, TeacherSettings(turned=0, shift_px=shift_px)).relabelled(batch)["gaze"].unflatten(0, (-1, 8))
        for shift_px in (0, 1.5)
    )
    assert steady.var(1).sum() < 0.9 * plain.var(1).sum()
    assert (steady - plain).mean((0, 1)).norm() < math.radians(0.5)
