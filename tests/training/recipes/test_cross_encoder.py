import cv2
import numpy as np
import pytest
import torch
from tests.training.cartoons import SMALL_ENCODER, as_options, write_cartoons

from gazeline_training.datasets.batches import Loader
from gazeline_training.datasets.dataset import open_dataset
from gazeline_training.datasets.strips import cut_strips
from gazeline_training.export.eye import load_encoder
from gazeline_training.networks.eye import eye_patches
from gazeline_training.recipes.cross_encoder.recipe import PairSettings, pair_losses, swapped
from gazeline_training.recipes.eye import DEFAULTS, EyeRecipe
from gazeline_training.recipes.pretrained import load_pretrained


def test_eye_features_change_frames_and_gaze_features_change_eyes():
    features = torch.tensor([[11, 12], [21, 22]]).expand(2, 2, 2)[..., None]  # Frame, then eye.
    gaze, eye = swapped(features, features, torch.tensor([True, False]))
    assert gaze.flatten(1).tolist() == [[11, 12, 21, 22], [12, 11, 22, 21]]
    assert eye.flatten(1).tolist() == [[21, 22, 11, 12], [11, 12, 21, 22]]


@pytest.mark.parametrize(("consistent", "expected"), [(True, 2 * 3 + 0.5 * 4), (False, 0.7 * (2 * 3 + 0.25 * 2))])
def test_the_loss_is_the_papers(consistent, expected):
    residuals = torch.tensor([[0.0, 2], [4, 6]]).view(1, 2, 2, 1, 1)
    weights = PairSettings(residual=0.5, gaze_similar=0.7, gaze_similar_residual=0.25)
    assert pair_losses(residuals, torch.tensor([consistent]), weights)["loss"] == pytest.approx(expected)


def test_gaze_is_learned_without_labels_and_the_encoder_starts_the_eye_network(tmp_path, cli):
    data, out = write_cartoons(tmp_path / "data", 5, 16), tmp_path / "run"
    dataset = open_dataset([data])
    strips = cut_strips(Loader(dataset, torch.device("cpu")).load(np.arange(80)))
    lines = [line.split(",") for line in (data / "labels.csv").read_text().splitlines()]
    (data / "labels.csv").write_text("\n".join(",".join(cells[:2] + cells[5:]) for cells in lines))
    small = ["network.gaze_features=3", "decoder.width=8", "decoder.layers=0", "batch=4", "augment.strength=0"]
    options = as_options([*SMALL_ENCODER, *small, "learning_rate=0.01"])

    assert cli("train", "cross-encoder", "--data", data, "--out", out, "--steps", 120, *options).code == 0

    encoder, _ = load_encoder(out / "encoder.onnx")
    features = np.column_stack([encoder(eye_patches(strips.pictures)[0]).gaze.detach(), np.ones(80)])
    unexplained = np.linalg.lstsq(features, strips.angles_rad.numpy())[1] / 80 / strips.angles_rad.var(0).numpy()
    assert unexplained.max() < 0.3
    assert cv2.imread(out / "swaps.png").shape == (16 * 42, 8 * 66, 3)
    started, _ = EyeRecipe.start(DEFAULTS, dataset, load_pretrained(str(out), EyeRecipe.starts_from))
    torch.testing.assert_close(started.encoder.state_dict(), encoder.encoder.state_dict())
