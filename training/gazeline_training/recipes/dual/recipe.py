"""A training step of the dual-stream network, its scores, and its schedule."""

import math
import time
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
import timm
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from gazeline.errors import GazelineError
from gazeline.runtime import SHIPPED_MODELS
from gazeline_training.datasets.batches import Batch, Loader
from gazeline_training.datasets.clip_augment import augmented_clips
from gazeline_training.datasets.clips import USUAL_INTERVAL_S, Clips, Runs, cut_clips
from gazeline_training.datasets.cuts import colour_and_depth
from gazeline_training.datasets.dataset import Dataset
from gazeline_training.datasets.sheet import save_sheet
from gazeline_training.export.dual import DUAL_FILE, export_dual
from gazeline_training.export.eye import EYE_FILE, load_eye
from gazeline_training.export.weights import load_weights
from gazeline_training.networks.dual import MEMORY_SIZE, STATE_SIZE, DualNetwork
from gazeline_training.networks.streams import BACKBONE, colour_pictures
from gazeline_training.recipes.dual.losses import dual_losses, errors_rad
from gazeline_training.recipes.dual.settings import DualSettings
from gazeline_training.recipes.pretrained import Pretrained, load_pretrained
from gazeline_training.recipes.recipe import Recipe

LONGEST_SKIP = 4
PLATEAU_FACTOR = 0.1


class DualRecipe(Recipe):
    cut = colour_and_depth
    starts_from = (DUAL_FILE, EYE_FILE)
    settings: DualSettings
    network: DualNetwork
    carried: Tensor
    plateau: Tensor
    """The least held-out error so far, the epochs since, and the learning rate's factor."""

    def __init__(
        self, network: DualNetwork, settings: DualSettings, dataset: Dataset, rows: np.ndarray, held_out: np.ndarray
    ) -> None:
        self._epoch_steps = math.ceil(len(rows) / (settings.batch * settings.clip_frames * settings.processes))
        steps = min(settings.steps, settings.epochs * self._epoch_steps or settings.steps)
        super().__init__(network.train(), settings.updated({"steps": steps}), dataset, rows, held_out)
        if settings.freeze_streams:
            for stream in network.colour, network.depth:
                stream.requires_grad_(False).eval()
        self._runs = Runs(dataset.labels["recording"], dataset.labels["time_s"])
        # Buffers, so that a checkpoint holds them.
        self.register_buffer("carried", torch.zeros(settings.batch, MEMORY_SIZE))
        self.register_buffer("plateau", torch.tensor([math.inf, 0, 1]))
        self._factor = 1.0

    @staticmethod
    def start(settings: DualSettings, dataset: Dataset, earlier: Pretrained | None) -> tuple[DualNetwork, str]:
        """A dual model to go on with, or a new one around an eye model: the shipped one unless another is given."""
        if not dataset.labels["has_depth"].any():
            raise GazelineError(
                f"{settings.data[0]}: the dual model needs rows with a depth_file; or train `eye` instead"
            )
        earlier = earlier or Pretrained(*load_eye(SHIPPED_MODELS / EYE_FILE))
        if isinstance(earlier.network, DualNetwork) and settings.eye:
            eye = load_pretrained(settings.eye, [EYE_FILE])
            if eye.network.settings.features != earlier.network.eye.settings.features:
                raise GazelineError(f"{settings.eye}: its eye network has another number of features than the dual's")
            earlier.network.eye = eye.network.requires_grad_(False)
            return (
                earlier.network,
                f"Its new eye network learned from: {eye.metadata.get('training_data')} {earlier.history}",
            )
        if isinstance(earlier.network, DualNetwork):
            return earlier.network, earlier.history
        network = DualNetwork(settings.network, earlier.network)
        about = f"Its eye network learned from: {earlier.metadata.get('training_data')}"
        if settings.imagenet == "none":
            return network, about
        weights = _imagenet_weights(settings.imagenet)
        for stream in network.colour, network.depth:
            load_weights(stream.backbone, weights, Path(settings.imagenet))
        return network, f"Its streams started from timm's {BACKBONE} (Apache-2.0; trained on ImageNet-1k). {about}"

    def export(self, folder: Path, training_data: str) -> None:
        clips = self.example_clips()
        export_dual(
            self.network, clips.strips[:4, 0], clips.planes[:4, 0], folder, training_data, self.settings.licence
        )

    def expand(self, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        longest = np.where(rng.random(len(rows)) < self.settings.skipping, LONGEST_SKIP, 1)
        return self._runs.rows(rows, rng.integers(1, longest[:, None] + 1, (len(rows), self.settings.clip_frames - 1)))

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        clips = augmented_clips(batch, self.settings.augment)
        carries = torch.rand(len(self.carried), 1, device=self.device) < self.settings.carried_state
        elapsed_s = clips.elapsed_s.clone()
        elapsed_s[:, :1] = carries * USUAL_INTERVAL_S
        with self.autocast():
            outputs = self.network(clips.strips, clips.planes, elapsed_s, _state(self.carried * carries))
        self.carried = outputs.state[:, :MEMORY_SIZE].detach()
        losses = dual_losses(outputs, clips, self.network.centres_rad, self.settings.loss)
        if self.settings.loss.l2:
            squares = sum(weight.square().sum() for weight in self.network.parameters() if weight.requires_grad)
            losses["loss"] = losses["loss"] + self.settings.loss.l2 / 2 * squares
        return losses

    def score(self, rows: np.ndarray) -> dict[str, float]:
        """Over clips that start from no memory, at every `clip_frames`th of these rows."""
        size, frames = self.settings.batch, self.settings.clip_frames
        firsts = rows[::frames]
        # Whole batches only, since each new size makes a GPU plan every convolution again.
        padded = np.resize(firsts, math.ceil(len(firsts) / size) * size)
        wanted = self._runs.rows(padded, np.ones((len(padded), frames - 1), int)).reshape(-1, size, frames)
        totals: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(2))
        for index, batch in enumerate(Loader(self.dataset, self.device).stream(wanted)):
            clips, own = cut_clips(batch), slice(len(firsts) - index * size)
            outputs = self.network(clips.strips, clips.planes, clips.elapsed_s, _state(torch.zeros_like(self.carried)))
            for name, (errors, counted) in errors_rad(outputs, clips).items():
                totals[name] += (errors * counted)[own].sum().item(), counted[own].sum().item()
        return {f"{name}_deg": math.degrees(total / count) for name, (total, count) in totals.items() if count}

    def example_clips(self) -> Clips:
        return augmented_clips(Loader(self.dataset, self.device).load(self.examples[:8, :6]), self.settings.augment)

    def draw(self, out: Path) -> None:
        """A clip in each row: what the colour stream sees, then what the depth stream sees."""
        clips = self.example_clips()
        planes = clips.planes.flatten(0, 1)
        colour = (128 + 50 * colour_pictures(clips.strips.flatten(0, 1), planes)).flip(1).permute(0, 2, 3, 1)
        pairs = []
        for picture, (depth, known) in zip(colour.cpu().numpy(), planes[:, 2:].byte().cpu().numpy(), strict=True):
            shaded = cv2.applyColorMap(depth, cv2.COLORMAP_TURBO) * (known[..., None] / 255)
            pairs.append(np.vstack([picture, cv2.resize(shaded, (picture.shape[1], picture.shape[1] * 5 // 8))]))
        save_sheet(out / "samples.png", np.array(pairs).reshape(*clips.elapsed_s.shape, *pairs[0].shape))

    def on_fit_start(self) -> None:
        # Timing every way to run each of the streams' hundreds of convolutions takes longer than it saves.
        torch.backends.cudnn.benchmark = False
        settings, alone = self.settings, self.trainer.world_size == 1
        if settings.cuda_graphs and self.device.type == "cuda" and alone and not settings.freeze_streams:
            for stream in self.network.colour, self.network.depth:
                stream.record_cuda_graph(settings.batch * settings.clip_frames, self.autocast())

    def on_train_start(self) -> None:
        self._started_s, self._factor = time.monotonic(), self.plateau[2].item()

    def on_train_batch_start(self, batch: Batch, batch_idx: int) -> None:
        settings, strategy = self.settings, self.trainer.strategy
        if settings.plateau_epochs and len(self.held_out) and self.global_step % self._epoch_steps == 0:
            self._watch_plateau()
        super().on_train_batch_start(batch, batch_idx)
        ceiling = settings.learning_rate
        if settings.minutes:
            left = strategy.broadcast(1 - (time.monotonic() - self._started_s) / (60 * settings.minutes))
            ceiling *= max(left, 0) / max(settings.decay_share, 1e-6)
            self.trainer.should_stop = left <= 0
        for group in self.trainer.optimizers[0].param_groups:
            group["lr"] = min(group["lr"], ceiling) * self._factor

    def _watch_plateau(self) -> None:
        with self.evaluating():
            error_deg = self.trainer.strategy.broadcast(self.score(self.held_out).get("error_deg", math.inf))
        least_deg, stale, self._factor = self.plateau.tolist()
        stale = 0 if error_deg < least_deg else stale + 1
        if stale >= self.settings.plateau_epochs:
            stale, self._factor = 0, self._factor * PLATEAU_FACTOR
        self.plateau = self.plateau.new_tensor([min(error_deg, least_deg), stale, self._factor])


def _state(memory: Tensor) -> Tensor:
    """In which the streams are due, as what they last saw was someone else."""
    return functional.pad(memory, (0, STATE_SIZE - MEMORY_SIZE))


def _imagenet_weights(source: str) -> dict[str, Tensor]:
    if source != "download":
        try:
            return {name: values for name, values in load_file(source).items() if not name.startswith("classifier")}
        except SafetensorError:
            raise GazelineError(f"{source}: not a safetensors file") from None
    try:
        return timm.create_model(BACKBONE, pretrained=True, num_classes=0).state_dict()
    except OSError as error:
        raise GazelineError(
            f"timm's {BACKBONE} could not be downloaded; give --pretrained shipped, or --set imagenet=FILE"
        ) from error
