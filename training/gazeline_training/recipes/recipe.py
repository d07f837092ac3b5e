"""What a training procedure must say, and the parts of a step that all of them share."""

import random
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import lightning
import numpy as np
import torch
from torch import Tensor, nn

from gazeline_training.datasets.batches import Batch, Loader, shuffled
from gazeline_training.datasets.cuts import Cut, grey_crop
from gazeline_training.datasets.dataset import Dataset
from gazeline_training.export.eye import ENCODER_FILE, EYE_FILE
from gazeline_training.recipes.optimiser import Muon
from gazeline_training.recipes.pretrained import Pretrained
from gazeline_training.recipes.settings import RunSettings

HELD_OUT_BATCH = 256


class Recipe(lightning.LightningModule):
    cut: ClassVar[Cut] = grey_crop
    needs_labels = True
    """If not, a folder may also be plain photographs and videos."""
    starts_from: tuple[str, ...] = (EYE_FILE, ENCODER_FILE)
    """The files that `pretrained` may hold, best first."""

    def __init__(
        self, network: nn.Module, settings: RunSettings, dataset: Dataset, rows: np.ndarray, held_out: np.ndarray
    ) -> None:
        super().__init__()
        self.network, self.settings, self.dataset, self.rows, self.held_out = network, settings, dataset, rows, held_out
        self.latest: dict[str, Tensor] = {}
        """The last step's losses, still on the device."""
        self._batches: Generator[Batch] | None = None

    @staticmethod
    def start(settings: Any, dataset: Dataset, earlier: Pretrained | None) -> tuple[Any, str]:
        """The network to train, and a sentence on what it has learned from. Refuses data that will not do."""
        raise NotImplementedError

    @staticmethod
    def prepare(settings: Any, dataset: Dataset, earlier: Pretrained | None) -> tuple[np.ndarray, dict[str, Any]]:
        """The rows to use, and any further arguments of the recipe that all folds share."""
        return dataset.rows_with_gaze(), {}

    def export(self, folder: Path, training_data: str) -> None:
        raise NotImplementedError

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        """Curves to draw. The one named `loss` is minimised."""
        raise NotImplementedError

    def score(self, rows: np.ndarray) -> dict[str, float]:
        """Figures for held-out rows. Called in evaluation mode, without gradients."""
        raise NotImplementedError

    def draw(self, out: Path) -> None:
        """Write pictures of how things stand. Called as `score` is."""
        raise NotImplementedError

    def expand(self, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """The rows to load for the ones drawn: with their partners, say, or the frames that follow them."""
        return rows

    def autocast(self) -> torch.autocast:
        """For the network alone. Geometry, augmentation and losses need full precision."""
        wanted = self.settings.mixed_precision and self.training and self.device.type == "cuda"
        enabled = wanted and torch.cuda.get_device_capability(self.device)[0] >= 8
        return torch.autocast(self.device.type, torch.bfloat16, enabled=enabled)

    @contextmanager
    def evaluating(self) -> Iterator[None]:
        """Evaluation mode without gradients. Afterwards, frozen parts are still frozen."""
        modes = [(module, module.training) for module in self.modules()]
        self.eval()
        with torch.no_grad():
            yield
        for module, training in modes:
            module.training = training

    def read(self, rows: np.ndarray) -> Iterator[Batch]:
        """These rows once through, in order."""
        pieces = np.split(rows, range(HELD_OUT_BATCH, len(rows), HELD_OUT_BATCH))
        return Loader(self.dataset, self.device).stream(pieces)

    @cached_property
    def examples(self) -> np.ndarray:
        """The same few training rows every time, expanded."""
        rng = np.random.default_rng(0)
        return self.expand(rng.choice(self.rows, 48), rng)

    def train_dataloader(self) -> Iterator[Batch]:
        self._batches = self._endless_batches()
        return self._batches

    def close(self) -> None:
        """End the loader's threads and free what it holds on the GPU."""
        if self._batches:
            self._batches.close()

    def _endless_batches(self) -> Generator[Batch]:
        settings, processes = self.settings, self.trainer.world_size
        first = self.global_step * processes + self.global_rank
        drawn = enumerate(shuffled(self.rows, settings.batch, settings.seed, first, processes))
        yield from Loader(self.dataset, self.device, settings.gpu_cache_share).stream(
            self.expand(rows, np.random.default_rng([settings.seed, first + index * processes]))
            for index, rows in drawn
        )

    def transfer_batch_to_device(self, batch: Batch, device: torch.device, dataloader_idx: int) -> Batch:
        return batch

    def configure_optimizers(self) -> torch.optim.Optimizer:
        parameters = [parameter for parameter in self.network.parameters() if parameter.requires_grad]
        rate, decay = self.settings.learning_rate, self.settings.weight_decay
        if self.settings.optimiser == "muon":
            return Muon(parameters, rate, decay)
        return torch.optim.AdamW(parameters, rate, weight_decay=decay, fused=True)

    def on_train_batch_start(self, batch: Batch, batch_idx: int) -> None:
        """Random draws and the learning rate depend on the step alone, so a resumed run is the run that was cut off."""
        settings, step = self.settings, self.global_step
        random.seed(f"{settings.seed} {step} {self.global_rank}")
        on_gpu = self.device.type == "cuda"
        (torch.cuda if on_gpu else torch.default_generator).manual_seed(random.getrandbits(63))
        rising = (step + 1) / max(settings.warm_up_share * settings.steps, 1)
        falling = (settings.steps - step) / max(settings.decay_share * settings.steps, 1)
        for group in self.trainer.optimizers[0].param_groups:
            group["lr"] = settings.learning_rate * min(rising, 1, falling)

    def training_step(self, batch: Batch, batch_idx: int) -> Tensor:
        losses = self.losses(batch)
        self.latest = {name: value.detach() for name, value in losses.items()}
        return losses["loss"]
