import json

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tests.training.cartoons import SMALL_EYE, as_options, write_cartoons

from gazeline_training.datasets.batches import Loader
from gazeline_training.datasets.dataset import open_dataset
from gazeline_training.datasets.strips import Strips, cut_strips
from gazeline_training.export.eye import load_eye
from gazeline_training.networks.eye import EyeNetwork, EyeNetworkSettings
from gazeline_training.recipes.eye.losses import LossWeights, eye_losses


@pytest.fixture(scope="module")
def run(tmp_path_factory, cli):
    root = tmp_path_factory.mktemp("eye")
    settings = as_options(
        [*SMALL_EYE, "batch=16", "learning_rate=0.006", "augment.strength=0.1", "checkpoint_every=50"]
    )
    data = write_cartoons(root / "data", 8, 16)
    assert cli("train", "eye", "--data", data, "--out", root / "run", "--steps", 100, *settings).code == 0
    return root / "run"


def test_the_tracker_reads_new_faces_with_what_was_learned(run, tmp_path, cli):
    """Looking straight ahead scores 15° on these."""
    figures = json.loads(cli("evaluate", write_cartoons(tmp_path, seed=1), "--model", run, "--json").out)
    assert figures["share_answered"] == 1
    assert figures["mean_error_deg"] < 4
    assert json.loads((run / "results.json").read_text())["scores"]["error_deg"] < 4


def test_without_labelled_landmarks_only_the_main_reading_is_trained(run):
    assert load_eye(run / "eye.onnx")[0].opinions is None


def test_gaze_labels_do_not_bend_the_landmarks_through_the_other_readings():
    network = EyeNetwork(EyeNetworkSettings())
    network(torch.rand(2, 96, 192) * 255).readings_rad[:, :, 1:].sum().backward()
    assert network.opinions.pooled[0].weight.grad.any()
    assert not any(weight.grad is not None and weight.grad.any() for weight in network.marks.score.parameters())


def test_a_run_leaves_its_curves_and_a_sheet_of_samples(run):
    curves = EventAccumulator(str(run / "curves")).Reload()
    losses = curves.Scalars("train/loss")
    assert [point.step for point in losses if point.step % 25 == 0] == [25, 50, 75, 100]
    assert losses[-1].value < losses[0].value
    assert [point.step for point in curves.Scalars("held_out/error_deg")] == [50, 100]
    assert (run / "samples.png").read_bytes().startswith(b"\x89PNG")


def test_fine_tuning_starts_from_the_earlier_weights_and_credits_their_data(run, tmp_path, cli):
    data = write_cartoons(tmp_path / "mine", seed=2)
    options = ["--pretrained", run, "--settings", "fine-tune", "--steps", 2, "--set", "batch=16"]
    assert cli("train", "eye", "--data", data, "--out", tmp_path / "tuned", *options).code == 0
    assert json.loads((tmp_path / "tuned" / "results.json").read_text())["scores"]["error_deg"] < 5
    about = load_eye(tmp_path / "tuned" / "eye.onnx")[1]["training_data"]
    assert about.index("mine: 24 real pictures of 3 subjects") < about.index("data: 112 real pictures of 7 subjects")


def test_labels_that_a_folder_lacks_teach_nothing():
    network = EyeNetwork(EyeNetworkSettings())
    unknown = torch.full((2, 2), torch.nan)
    truth = Strips(torch.rand(2, 96, 192), torch.zeros(2, 2), unknown, torch.full((2, 2, 8, 2), torch.nan), unknown)
    losses = eye_losses(network(truth.pictures), truth, LossWeights())
    losses["loss"].backward()
    assert losses["head"] == losses["marks"] == losses["openness"] == 0
    assert all(parameter.grad.isfinite().all() for parameter in network.parameters())


def test_a_model_never_claims_less_error_than_it_made_on_held_out_people(tmp_path, cli):
    """These labels are 40° further right than the eyes look."""
    labels = write_cartoons(tmp_path / "data", 2, 8) / "labels.csv"
    header, *rows = [line.split(",") for line in labels.read_text().splitlines()]
    for row in rows:
        row[2] = str(float(row[2]) + 0.8)
    labels.write_text("\n".join(map(",".join, [header, *rows])))
    options = ["--settings", "fine-tune", "--steps", 1, "--set", "batch=4", "--set", "split.subjects=0001"]
    assert cli("train", "eye", "--data", labels.parent, "--out", tmp_path / "run", *options).code == 0
    scores = json.loads((tmp_path / "run" / "results.json").read_text())["scores"]
    assert scores["expected_error_deg"] < 0.9 * scores["error_deg"]
    network = load_eye(tmp_path / "run" / "eye.onnx")[0]
    held_out = Loader(open_dataset([labels.parent]), torch.device("cpu")).load(np.arange(8, 16))
    stated_deg = network(cut_strips(held_out).pictures).error_rad.rad2deg().mean().item()
    assert stated_deg == pytest.approx(scores["error_deg"], rel=0.01)
