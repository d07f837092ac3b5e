"""A training step of the eye network, and its scores."""

import logging
from functools import cached_property
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from torch import Tensor

from gazeline.gaze.strip import STRIP_EYES_PX
from gazeline.geometry.angles import angle_between_deg, to_direction
from gazeline_training.datasets.augment import AugmentSettings, augmented_strips
from gazeline_training.datasets.batches import Batch
from gazeline_training.datasets.dataset import Dataset
from gazeline_training.datasets.pairs import with_partners
from gazeline_training.datasets.sheet import save_sheet
from gazeline_training.datasets.strips import Strips, cut_strips
from gazeline_training.export.eye import EYE_FILE, export_eye
from gazeline_training.networks.eye import EyeNetwork, EyeNetworkSettings
from gazeline_training.networks.pooled import RETIRED
from gazeline_training.networks.pruning import pruned
from gazeline_training.recipes.eye.losses import LossWeights, eye_losses
from gazeline_training.recipes.eye.teacher import Teacher, TeacherSettings
from gazeline_training.recipes.pretrained import Pretrained, load_pretrained, with_pretrained_encoder
from gazeline_training.recipes.recipe import Recipe
from gazeline_training.recipes.settings import RunSettings

ARROW_PX = 70

log = logging.getLogger(__name__)


class EyeSettings(RunSettings):
    network: EyeNetworkSettings = EyeNetworkSettings()
    augment: AugmentSettings = AugmentSettings()
    loss: LossWeights = LossWeights()
    teacher: TeacherSettings = TeacherSettings()
    prune_to: tuple[int, ...] = ()
    """The channels to keep in each stage's residual blocks, for a quicker network than the pretrained one."""
    true_on_renders: bool = False
    """Whether the stated error must also cover the error on held-out renders, and not only that on real people."""


class EyeRecipe(Recipe):
    needs_labels = False
    settings: EyeSettings
    network: EyeNetwork

    def __init__(self, *arguments: Any, teacher: Teacher | None = None) -> None:
        super().__init__(*arguments)
        self._teacher = teacher

    @staticmethod
    def start(settings: EyeSettings, dataset: Dataset, earlier: Pretrained | None) -> tuple[EyeNetwork, str]:
        pooled = settings.network.opinions and bool(np.isfinite(dataset.labels["marks_px"]).any())
        network, history = with_pretrained_encoder(EyeNetwork, settings.network.updated({"opinions": pooled}), earlier)
        return pruned(network, settings.prune_to) if settings.prune_to else network, history

    @staticmethod
    def prepare(
        settings: EyeSettings, dataset: Dataset, earlier: Pretrained | None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        unlabelled = dataset.unlabelled()
        labelled = dataset.rows_with_gaze(excused=unlabelled)
        if not unlabelled.any():
            return labelled, {}
        if settings.teacher.model or not (earlier and isinstance(earlier.network, EyeNetwork)):
            earlier = load_pretrained(settings.teacher.model or "shipped", [EYE_FILE])
        network = earlier.network.to(memory_format=torch.channels_last)
        teacher = Teacher(network, settings.teacher)
        teacher = teacher.without_shrinking(dataset, labelled[dataset.labels["rendered"][labelled]])
        teacher, taught = teacher.label_dataset(dataset, np.flatnonzero(unlabelled))
        names = ", ".join(dataset.names[folder] for folder in np.unique(dataset.folders[unlabelled]))
        log.warning("%s: no gaze labels, so a teacher labels %d of the %d faces", names, len(taught), unlabelled.sum())
        log.info("The teacher's gains are %.2f and %.2f, and its bias %.3f rad", *teacher.gain, teacher.pitch_bias_rad)
        return np.union1d(labelled, taught), {"teacher": teacher}

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        super().on_load_checkpoint(checkpoint)
        if any(RETIRED in name for name in checkpoint["state_dict"]):
            checkpoint["optimizer_states"] = []  # They count the weights that are gone.

    @cached_property
    def _labelled(self) -> tuple[np.ndarray, np.ndarray]:
        """The rows that may be partners, and their recordings. The dataset's other rows may have no gaze."""
        rows = np.unique(self.rows)
        return rows, self.dataset.labels["recording"][rows]

    def expand(self, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        labelled, recordings = self._labelled
        pairs = labelled[with_partners(np.searchsorted(labelled, rows[::2]), recordings, rng)]
        return np.where(self.dataset.model_labelled[pairs], pairs[:, :1], pairs).ravel()

    def _augmented(self, batch: Batch) -> Strips:
        return augmented_strips(self._teacher.relabelled(batch) if self._teacher else batch, self.settings.augment)

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        strips = self._augmented(batch)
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
        return self._augmented(next(self.read(self.examples)))

    def draw(self, out: Path) -> None:
        """What the network sees, with each label as a line from between the eyes."""
        strips = self.example_strips()
        pictures = strips.pictures.byte().cpu().numpy()[..., None].repeat(3, 3)
        start = STRIP_EYES_PX.mean(0)
        for picture, direction in zip(pictures, to_direction(strips.angles_rad.cpu().numpy()), strict=True):
            ends = np.rint([start, start + ARROW_PX * direction[:2]]).astype(int).tolist()
            cv2.arrowedLine(picture, ends[0], ends[1], color=(0, 200, 255), line_type=cv2.LINE_AA, tipLength=0.25)
        save_sheet(out / "samples.png", pictures.reshape(8, -1, *pictures.shape[1:]))

    def export(self, folder: Path, training_data: str) -> None:
        # A network learns a few real people by heart, and would then claim that accuracy for everyone.
        if len(rows := self.held_out[~self.dataset.labels["rendered"][self.held_out] | self.settings.true_on_renders]):
            with self.evaluating():
                scores = self.score(rows)
            self.network.scale_expected_error(max(scores["error_deg"] / scores["expected_error_deg"], 1))
        strips = self.example_strips().pictures[:8]
        export_eye(self.network, strips, folder / EYE_FILE, training_data, self.settings.licence)
