"""Few-shot gaze estimation on Columbia from frozen features, beside the Cross-Encoder paper's Tables 1 and 3.

python -m benchmarks accuracy cross-encoder $GAZELINE_DATA/columbia --out runs/paper
"""

import argparse
import json
from itertools import chain
from pathlib import Path

import numpy as np
import timm.data
import torch
from torch import Tensor

from gazeline.geometry.angles import angle_between_deg, to_direction
from gazeline.labelled.folder import read_folder
from gazeline_training.datasets.batches import Loader
from gazeline_training.datasets.dataset import Dataset, open_dataset
from gazeline_training.datasets.pairs import equalised
from gazeline_training.datasets.strips import cut_strips
from gazeline_training.networks.cross_encoder import SplitEncoder
from gazeline_training.networks.eye import eye_patches
from gazeline_training.recipes.cross_encoder import DEFAULTS, CrossEncoderRecipe, CrossEncoderSettings
from gazeline_training.recipes.run import fit
from gazeline_training.recipes.settings import load_settings

SHOTS = (50, 100, 200)
PAPER_DEG = {
    "gaze feature": {50: 7.0, 100: 6.4, 200: 6.2},
    "eye feature": {100: 12.8},
    "no gaze-similar pairs": {100: 7.6},
    "plain auto-encoder": {100: 10.5},
    "ImageNet ResNet-18": {100: 12.1},
}
MODELS = ("both", "eye-consistent", "none", "imagenet")
SHORT_RUN = ["optimiser=muon", "learning_rate=0.001", "weight_decay=0.1", "warm_up_share=0.05", "decay_share=0.7"]
"""In place of the paper's optimiser, which is given 200 epochs."""


def trained_encoder(settings: CrossEncoderSettings, dataset: Dataset, rows: np.ndarray, out: Path) -> SplitEncoder:
    torch.manual_seed(settings.seed)
    encoder = SplitEncoder(settings.network)
    out.mkdir(parents=True, exist_ok=True)
    fit(CrossEncoderRecipe(encoder, settings, dataset, rows, rows[:0]), out)
    return encoder


@torch.no_grad()
def imagenet_features(patches: Tensor, weights: Path | None) -> Tensor:
    overlay = {"file": str(weights)} if weights else None
    network = timm.create_model("resnet18.a1_in1k", pretrained=True, pretrained_cfg_overlay=overlay, num_classes=0)
    preprocessing = timm.data.resolve_model_data_config(network)
    mean, spread = (patches.new_tensor(preprocessing[name])[:, None, None] for name in ("mean", "std"))
    network.to(patches.device).eval()
    return torch.cat([network((part[:, None] / 255 - mean) / spread) for part in patches.split(256)])


def few_shot_deg(inputs: Tensor, angles_rad: Tensor, training: np.ndarray, shots: int, draws: int) -> np.ndarray:
    """Each draw's mean error on the eyes outside `training`, of a two-layer head fitted to `shots` eyes inside it."""
    rng, device = np.random.default_rng(shots), inputs.device
    torch.manual_seed(shots)
    known = inputs[np.flatnonzero(training)]
    inputs = (inputs - known.mean(0)) / (known.std(0) + 1e-3)
    drawn = torch.tensor(np.array([rng.choice(np.flatnonzero(training), shots, replace=False) for _ in range(draws)]))
    width, hidden = inputs.shape[1], 64
    first = (torch.randn(draws, width, hidden, device=device) * 0.3 / width**0.5).requires_grad_()
    second, first_bias, second_bias = (
        torch.zeros(draws, *shape, device=device, requires_grad=True) for shape in ((hidden, 2), (1, hidden), (1, 2))
    )

    def heads(values: Tensor) -> Tensor:
        return 0.2 * (torch.tanh(values @ first + first_bias) @ second + second_bias)

    optimiser = torch.optim.Adam([first, second, first_bias, second_bias], 0.01)
    seen, labels = inputs[drawn], angles_rad[drawn]
    for _ in range(200):
        optimiser.zero_grad()
        error = (heads(seen) - labels).norm(dim=2).mean(1).sum()
        (error + 0.2 / shots * (first.square().sum() + second.square().sum())).backward()
        optimiser.step()
    tested = np.flatnonzero(~training)
    predicted, true = (values.detach().cpu().numpy() for values in (heads(inputs[tested]), angles_rad[tested]))
    return angle_between_deg(to_direction(predicted), to_direction(true)).mean(1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("columbia", type=Path)
    parser.add_argument("--out", type=Path, required=True, help="an empty folder, or one to resume in")
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu", choices=("cpu", "cuda"))
    parser.add_argument("--epochs", type=float, default=30)
    parser.add_argument("--draws", type=int, default=10)
    parser.add_argument("--models", nargs="+", default=MODELS, choices=MODELS, help="kinds of pairs, or ImageNet")
    parser.add_argument("--imagenet", type=Path, help="resnet18.a1_in1k's weights, in place of downloading them")
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE")
    options = parser.parse_args()
    settings = load_settings(DEFAULTS, "paper", [*SHORT_RUN, "batch=64", f"device={options.device}", *options.set])

    dataset, folder = open_dataset([options.columbia], settings.cache), read_folder(options.columbia)
    head_yaw_deg = folder.rows.table.numbers["head_yaw_deg"][list(chain(*folder.recordings()))]
    # A clip, from which eye-consistent pairs come, is one person in one head pose.
    changes = (np.diff(dataset.labels["recording"]) != 0) | (np.diff(head_yaw_deg) != 0)
    dataset.labels["recording"] = np.concatenate([[0], changes.cumsum()])
    tested = np.unique(dataset.subjects)[2::5]
    training = ~np.isin(dataset.subjects, tested)
    steps = max(round(options.epochs * training.sum() / settings.batch), 1)
    settings = settings.updated({"steps": steps, "checkpoint_every": steps})

    strips = cut_strips(Loader(dataset, torch.device(options.device)).load(np.arange(len(dataset))))
    patches = equalised(torch.cat(eye_patches(strips.pictures)))
    angles_rad, head = strips.angles_rad.repeat(2, 1), patches.new_tensor(np.tile(head_yaw_deg, 2))[:, None]
    features = {}
    for model in options.models:
        if model == "imagenet":
            features["ImageNet ResNet-18"] = imagenet_features(patches, options.imagenet)
            continue
        own = settings.updated({"pairs": {"kinds": model}})
        encoder = trained_encoder(own, dataset, np.flatnonzero(training), options.out / model).to(options.device)
        with torch.no_grad():
            gaze, eye = map(torch.cat, zip(*map(encoder, patches.split(256)), strict=True))
        features |= {
            "both": {"gaze feature": gaze, "eye feature": eye},
            "eye-consistent": {"no gaze-similar pairs": gaze},
            "none": {"plain auto-encoder": torch.cat([gaze, eye], 1)},
        }[model]

    print(f"| features | {' | '.join(f'{shots} shots (paper)' for shots in SHOTS)} |\n|{' --- |' * (len(SHOTS) + 1)}")
    rows: dict[str, dict[int, dict[str, float | None]]] = {}
    for name, values in features.items():
        cells = []
        for shots in SHOTS:
            errors = few_shot_deg(torch.cat([values, head], 1), angles_rad, np.tile(training, 2), shots, options.draws)
            paper = PAPER_DEG[name].get(shots)
            rows.setdefault(name, {})[shots] = {"mean_deg": errors.mean(), "sd_deg": errors.std(), "paper_deg": paper}
            cells.append(f"{errors.mean():.1f}° ± {errors.std():.1f}" + (f" ({paper}°)" if paper else ""))
        print(f"| {name} | {' | '.join(cells)} |")
    options.out.mkdir(parents=True, exist_ok=True)
    results = {"rows": rows, "tested": tested.tolist(), "draws": options.draws, "settings": settings.model_dump()}
    (options.out / "table.json").write_text(json.dumps(results, indent=1))
