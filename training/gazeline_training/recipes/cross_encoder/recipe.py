"""A training step of the Cross-Encoder.

Patches and their features have the axes sample, frame, eye. Swapping is a flip along one of the last two.
"""

from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch
from torch import Tensor, nn

from gazeline.errors import GazelineError
from gazeline_training.datasets.augment import AugmentSettings, augmented_strips
from gazeline_training.datasets.batches import Batch
from gazeline_training.datasets.dataset import Dataset
from gazeline_training.datasets.pairs import equalised, with_partners
from gazeline_training.datasets.sheet import save_sheet
from gazeline_training.datasets.strips import cut_strips
from gazeline_training.export.eye import ENCODER_FILE, export_encoder
from gazeline_training.networks.cross_encoder import Decoder, DecoderSettings, SplitEncoder, SplitEncoderSettings
from gazeline_training.networks.encoders import standardise
from gazeline_training.networks.eye import eye_patches
from gazeline_training.recipes.pretrained import Pretrained, with_pretrained_encoder
from gazeline_training.recipes.recipe import Recipe
from gazeline_training.recipes.settings import RunSettings
from gazeline_training.settings import Settings

FRAME, EYE = 1, 2


class PairSettings(Settings):
    kinds: Literal["both", "eye-consistent", "none"] = "both"
    """`none` swaps nothing, which makes a plain auto-encoder."""
    residual: float = 0.5
    """The paper's α. The next two are its β and γ."""
    gaze_similar: float = 0.7
    gaze_similar_residual: float = 0.25


class CrossEncoderSettings(RunSettings):
    batch: int = 16
    """A sample is four patches: both eyes in two frames."""
    network: SplitEncoderSettings = SplitEncoderSettings()
    decoder: DecoderSettings = DecoderSettings()
    pairs: PairSettings = PairSettings()
    augment: AugmentSettings = AugmentSettings(strength=0.7, covered_eye=0, covered_eyes=0, sunglasses=0)


def swapped(gaze: Tensor, eye: Tensor, consistent: Tensor) -> tuple[Tensor, Tensor]:
    """Where `consistent`, a sample's eye features change frames. Elsewhere its gaze features change eyes."""
    consistent = consistent[:, None, None, None]
    return torch.where(consistent, gaze, gaze.flip(EYE)), torch.where(consistent, eye.flip(FRAME), eye)


def pair_losses(residuals: Tensor, consistent: Tensor, weights: PairSettings) -> dict[str, Tensor]:
    """The paper's equation 2 for each pixel, from (B, 2, 2, H, W) patches less their reconstructions."""
    reconstruction = residuals.abs().flatten(1).mean(1)
    across_frames, across_eyes = (residuals.diff(dim=axis).abs().flatten(1).mean(1) for axis in (FRAME, EYE))
    loss = torch.where(
        consistent,
        2 * reconstruction + weights.residual * across_frames,
        weights.gaze_similar * (2 * reconstruction + weights.gaze_similar_residual * across_eyes),
    )
    residual = torch.where(consistent, across_frames, across_eyes)
    return {"loss": loss.mean(), "reconstruction": reconstruction.mean(), "residual": residual.mean()}


class CrossEncoderRecipe(Recipe):
    """The encoder sees augmented patches and the decoder is asked for clean ones, so no feature is spent on noise."""

    settings: CrossEncoderSettings
    network: Any
    needs_labels = False

    def __init__(self, encoder: SplitEncoder, settings: CrossEncoderSettings, *data: Any) -> None:
        decoder = Decoder(encoder.settings.gaze_features + encoder.settings.eye_features, settings.decoder)
        super().__init__(nn.ModuleDict({"encoder": encoder, "decoder": decoder}), settings, *data)

    @staticmethod
    def start(settings: CrossEncoderSettings, dataset: Dataset, earlier: Pretrained | None) -> tuple[SplitEncoder, str]:
        """The decoder always starts afresh."""
        if settings.pairs.kinds != "none" and dataset.labels["recording"][-1] + 1 == len(dataset):
            raise GazelineError("the Cross-Encoder needs some eyes in two frames: add a video or a labelled folder")
        return with_pretrained_encoder(SplitEncoder, settings.network, earlier)

    def expand(self, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return with_partners(rows, self.dataset.labels["recording"], rng)

    def patches(self, batch: Batch, spoiled: bool = False) -> Tensor:
        """(..., 2, 40, 64) for rows of any shape. Neither eye is mirrored, so that like gazes look alike."""
        shape = batch["row"].shape
        flat = {name: values.flatten(0, len(shape) - 1) for name, values in batch.items()}
        strips = augmented_strips(flat, self.settings.augment) if spoiled else cut_strips(flat)
        patches = torch.stack(eye_patches(strips.pictures), 1).unflatten(0, shape)
        return equalised(patches) if self.settings.network.equalise else patches

    def encode(self, patches: Tensor) -> tuple[Tensor, Tensor]:
        with self.autocast():
            features = self.network["encoder"](patches.flatten(0, -3))
        return features.gaze.unflatten(0, patches.shape[:-2]), features.eye.unflatten(0, patches.shape[:-2])

    def decode(self, gaze: Tensor, eye: Tensor) -> Tensor:
        with self.autocast():
            patches = self.network["decoder"](gaze.flatten(0, -2), eye.flatten(0, -2))
        return patches.float().unflatten(0, gaze.shape[:-1])

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        clean, pairs = self.patches(batch), self.settings.pairs
        spoil = self.training and self.settings.augment.strength > 0
        features = self.encode(self.patches(batch, spoiled=True) if spoil else clean)
        if pairs.kinds == "none":
            error = (_standardised(clean) - self.decode(*features)).abs().mean()
            return {"loss": 2 * error, "reconstruction": error}
        consistent = torch.ones(len(clean), dtype=torch.bool, device=self.device)
        if pairs.kinds == "both":
            # Half and half, but a lone photograph has no second frame.
            consistent = batch["row"][:, 0] != batch["row"][:, 1]
            consistent[self.global_step % 2 :: 2] = False
        return pair_losses(_standardised(clean) - self.decode(*swapped(*features, consistent)), consistent, pairs)

    def score(self, rows: np.ndarray) -> dict[str, float]:
        batches = self.read(self.expand(rows, np.random.default_rng(0)))
        total = sum(self.losses(batch)["reconstruction"].item() * len(batch["row"]) for batch in batches)
        return {"reconstruction": total / len(rows)}

    def draw(self, out: Path) -> None:
        """A row of `swaps.png`: A; A's other eye; A in another frame; a stranger; A's eye with the gaze of each."""
        batch = next(self.read(self.examples[:16]))
        spoiled = self.patches(batch, spoiled=True)
        save_sheet(out / "samples.png", spoiled.reshape(8, -1, *spoiled.shape[-2:]).cpu().numpy())
        clean = self.patches(batch)
        sources = torch.stack([clean[:, 0, 0], clean[:, 0, 1], clean[:, 1, 0], clean[:, 0, 0].roll(1, 0)], 1)
        gaze, eye = self.encode(sources)
        rebuilt = self.decode(gaze, eye[:, :1].expand_as(eye))
        save_sheet(out / "swaps.png", (128 + 50 * torch.cat([_standardised(sources), rebuilt], 1)).cpu().numpy())

    @staticmethod
    def prepare(settings: Any, dataset: Dataset, earlier: Pretrained | None) -> tuple[np.ndarray, dict[str, Any]]:
        return np.arange(len(dataset)), {}

    def export(self, folder: Path, training_data: str) -> None:
        patches = self.patches(next(self.read(self.rows[:4]))).flatten(0, 1)
        export_encoder(self.network["encoder"], patches, folder / ENCODER_FILE, training_data, self.settings.licence)


def _standardised(patches: Tensor) -> Tensor:
    return standardise(patches.flatten(0, -3)[:, None]).view(patches.shape)
