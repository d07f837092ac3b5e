"""Fine-tuning on a labelled folder in five folds by person: each person's error before and after.

python -m benchmarks accuracy fine-tuning $GAZELINE_DATA/columbia --out runs/fine-tuning
"""

import argparse
import json
from pathlib import Path

import numpy as np
import torch

from gazeline_training.datasets.dataset import open_dataset
from gazeline_training.recipes import eye
from gazeline_training.recipes.pretrained import load_pretrained
from gazeline_training.recipes.settings import load_settings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--out", type=Path, required=True, help="an empty folder, or one to resume in")
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu", choices=("cpu", "cuda"))
    parser.add_argument("--pretrained", default="shipped", metavar="DIR")
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE")
    options = parser.parse_args()
    overrides = ["split.kind=k-fold", "checkpoint_every=100000", f"device={options.device}", *options.set]
    settings = load_settings(eye.DEFAULTS, "fine-tune", overrides)
    settings = settings.updated({"data": options.folder, "pretrained": options.pretrained})
    results = eye.train(settings, options.out)

    dataset = open_dataset(settings.data, settings.cache)
    nothing = np.empty(0, int)
    network, _ = eye.EyeRecipe.start(settings, dataset, load_pretrained(settings.pretrained, eye.EyeRecipe.starts_from))
    start = eye.EyeRecipe(network, settings, dataset, nothing, nothing)
    start.to(options.device).eval()
    table: dict[str, tuple[float, ...]] = {}
    for fold in results["folds"]:
        with torch.no_grad():
            before = start.score(np.flatnonzero(np.isin(dataset.subjects, fold["held_out"])))
        table[str(fold["fold"])] = (
            len(fold["held_out"]),
            fold["rows"],
            before["error_deg"],
            fold["scores"]["error_deg"],
        )
    people, rows, *errors_deg = np.array(list(table.values())).T
    table["all"] = (int(people.sum()), int(rows.sum()), *np.average(errors_deg, 1, rows))

    print("| fold | people | pictures | before | after |\n| --- | --- | --- | --- | --- |")
    for name, row in table.items():
        print("| {} | {} | {} | {:.2f}° | {:.2f}° |".format(name, *row))
    columns = ("people", "pictures", "before_deg", "after_deg")
    folds = {name: dict(zip(columns, row, strict=True)) for name, row in table.items()}
    (options.out / "table.json").write_text(json.dumps({"folds": folds, "settings": settings.model_dump()}, indent=1))
