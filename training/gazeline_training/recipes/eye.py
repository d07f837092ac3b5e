"""`gazeline train eye`: the eye network, from labelled directions."""

import logging
from dataclasses import dataclass, field, replace
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor

from gazeline.errors import GazelineError
from gazeline.gaze.strip import STRIP_EYES_PX
from gazeline.geometry.angles import angle_between_deg, to_direction
from gazeline_training.datasets.augment import AugmentSettings, augmented_strips
from gazeline_training.datasets.batches import Batch
from gazeline_training.datasets.dataset import open_dataset
from gazeline_training.datasets.pairs import with_partners
from gazeline_training.datasets.sheet import save_sheet
from gazeline_training.datasets.strips import Strips, cut_strips
from gazeline_training.export.eye import EYE_FILE, export_eye
from gazeline_training.networks.angles import separation_rad
from gazeline_training.networks.eye import EyeNetworkSettings, EyeOutputs
from gazeline_training.networks.marks import cell_centres_px
from gazeline_training.recipes.pretrained import starting_network
from gazeline_training.recipes.recipe import Recipe
from gazeline_training.recipes.run import Results, fit, is_first_process, run_folds
from gazeline_training.recipes.settings import RunSettings

ARROW_PX = 70
MARK_SPREAD_PX = 2.2

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class LossWeights:
    """Beside the fused gaze's error in radians, whose weight is one."""

    each_reading: float = 1.0
    """On each of an eye's readings alone. Trained only through their mean, they would share their mistakes."""
    within_person: float = 0.3
    """On the difference between two frames of one recording, which is the error that calibration leaves. A person's
    bias cancels there, so shrinking the angles gains nothing."""
    expected_error: float = 0.03
    openness: float = 0.15
    head: float = 0.25
    marks: float = 0.1
    mark_maps: float = 0.1


@dataclass(frozen=True)
class EyeSettings(RunSettings):
    network: EyeNetworkSettings = field(default_factory=EyeNetworkSettings)
    augment: AugmentSettings = field(default_factory=AugmentSettings)
    loss: LossWeights = field(default_factory=LossWeights)


DEFAULTS = EyeSettings()


def _mean_where_known(errors: Tensor, known: Tensor) -> Tensor:
    return (errors * known).mean() / known.float().mean().clamp(min=1e-3)


def _map_losses(scores: Tensor, marks_px: Tensor) -> Tensor:
    """Cross-entropy against a blob at each mark."""
    as_seen_px = marks_px.clone()
    as_seen_px[:, 1, :, 0] *= -1
    apart = (as_seen_px[..., None, :] - cell_centres_px(scores.device)).square().sum(4)
    return -((-apart / (2 * MARK_SPREAD_PX**2)).softmax(3) * scores.log_softmax(3)).sum(3)


def eye_losses(outputs: EyeOutputs, truth: Strips, weights: LossWeights) -> dict[str, Tensor]:
    """For a batch in which each even row and the next are of one recording."""
    fused = separation_rad(outputs.angles_rad, truth.angles_rad)
    each = separation_rad(outputs.eye_angles_rad, truth.angles_rad[:, None])
    readings = separation_rad(outputs.readings_rad, truth.angles_rad[:, None, None])
    errors = torch.cat([fused[:, None], each], 1).detach()
    expected = torch.cat([outputs.error_rad[:, None], outputs.eye_error_rad], 1)
    head = separation_rad(outputs.head_angles_rad, truth.head_angles_rad.nan_to_num()[:, None])
    openness = (outputs.openness - truth.openness.nan_to_num().clamp(0, 1)).square()
    # A shut eye hides the gaze. Asking for it there would teach that lids lowered by looking down mean nothing.
    seen = (2.5 * truth.openness.nan_to_num(1) - 1).clamp(0, 1)
    marks_px, marked = truth.marks_px.nan_to_num(), truth.marks_px[..., 0].isfinite()
    marks = ((outputs.marks_px - marks_px).square().sum(3) + 1e-5).sqrt()
    misses = (outputs.steady_rad - truth.angles_rad).unflatten(0, (-1, 2))
    change = ((misses[:, 0] - misses[:, 1]).square().sum(1) + 1e-6).sqrt()
    parts = {
        "within_person": (change * seen.amax(1).unflatten(0, (-1, 2)).amin(1)).mean(),
        "each_reading": (readings.sum(2) * seen).mean(),
        # Least where `expected` is the mean error of pictures like this one.
        "expected_error": (errors / expected + expected.log()).mean(),
        "openness": _mean_where_known((openness + 1e-3).sqrt(), truth.openness.isfinite()),
        "head": _mean_where_known(head, truth.head_angles_rad[:, :1].isfinite()),
        "marks": _mean_where_known(marks, marked),
        "mark_maps": _mean_where_known(_map_losses(outputs.mark_scores, marks_px), marked),
    }
    gaze = (fused * seen.amax(1)).mean()
    loss = sum((getattr(weights, name) * part for name, part in parts.items()), gaze)
    return {"loss": loss, "error_deg": gaze.rad2deg(), **parts}


class EyeRecipe(Recipe):
    settings: EyeSettings

    def expand(self, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return with_partners(rows[::2], self.dataset.labels["recording"], rng).ravel()

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        strips = augmented_strips(batch, self.settings.augment)
        with self.autocast():
            outputs = self.network(strips.pictures)
        return eye_losses(outputs, strips, self.settings.loss)

    def score(self, rows: np.ndarray) -> dict[str, float]:
        parts = []
        for strips in map(cut_strips, self.read(rows)):
            outputs = self.network(strips.pictures)
            parts.append(torch.column_stack([outputs.angles_rad, strips.angles_rad, outputs.error_rad]))
        predicted, true, expected_rad = np.hsplit(torch.cat(parts).cpu().numpy(), [2, 4])
        errors_deg = angle_between_deg(to_direction(predicted), to_direction(true))
        return {
            "error_deg": float(errors_deg.mean()),
            "median_error_deg": float(np.median(errors_deg)),
            "expected_error_deg": float(np.degrees(expected_rad.mean())),
        }

    def example_strips(self) -> Strips:
        return augmented_strips(next(self.read(self.examples)), self.settings.augment)

    def draw(self, out: Path) -> None:
        """What the network sees, with each label as a line from between the eyes."""
        strips = self.example_strips()
        pictures = strips.pictures.byte().cpu().numpy()[..., None].repeat(3, 3)
        start = STRIP_EYES_PX.mean(0)
        for picture, direction in zip(pictures, to_direction(strips.angles_rad.cpu().numpy()), strict=True):
            ends = np.rint([start, start + ARROW_PX * direction[:2]]).astype(int).tolist()
            cv2.arrowedLine(picture, ends[0], ends[1], color=(0, 200, 255), line_type=cv2.LINE_AA, tipLength=0.25)
        save_sheet(out / "samples.png", pictures.reshape(8, -1, *pictures.shape[1:]))


def train(settings: EyeSettings, out: Path) -> Results:
    """Leave `eye.onnx` in `out`, or in a folder under it for each fold."""
    starting_network(settings.pretrained, settings.network)  # A bad one is refused before the long cutting.
    dataset = open_dataset(settings.data, settings.cache)
    marked = bool(np.isfinite(dataset.labels["marks_px"]).any())
    wanted = replace(settings.network, opinions=settings.network.opinions and marked)
    settings = replace(settings, network=starting_network(settings.pretrained, wanted)[0].settings)
    labelled = np.isfinite(dataset.labels["gaze"][:, 0])
    for folder, name in enumerate(settings.data):
        own = labelled[dataset.folders == folder]
        if not own.any():
            raise GazelineError(f"{name}: training needs gaze_x, gaze_y and gaze_z; screen targets are not enough")
        if not own.all():
            log.warning("%s: left out %d rows that have no gaze direction", name, (~own).sum())

    def train_fold(rows: np.ndarray, held_out: np.ndarray, folder: Path) -> dict[str, float]:
        network, earlier_data = starting_network(settings.pretrained, settings.network)
        recipe = EyeRecipe(network, settings, dataset, rows, held_out)
        scores = fit(recipe, folder)
        if is_first_process():
            about = recipe.provenance(earlier_data)
            export_eye(network, recipe.example_strips().pictures[:8], folder / EYE_FILE, about, settings.licence)
        return scores

    return run_folds(settings, dataset, np.flatnonzero(labelled), out, train_fold)
