"""What a run of the dual recipe is told."""

from typing import Literal

from gazeline.errors import GazelineError
from gazeline_training.datasets.clip_augment import ClipAugmentSettings
from gazeline_training.networks.dual import DualNetworkSettings
from gazeline_training.recipes.dual.losses import LossWeights
from gazeline_training.recipes.settings import RunSettings


class DualSettings(RunSettings):
    """A sample is a clip. A run ends at `steps`, `epochs` or `minutes`, whichever comes first; zero is no limit."""

    batch: int = 8
    optimiser: Literal["muon", "adam"] = "adam"
    learning_rate: float = 3e-4
    weight_decay: float = 0.05
    epochs: int = 0
    minutes: float = 0.0
    plateau_epochs: int = 0
    """After this many epochs in which the held-out error has not fallen, the learning rate is divided by ten."""
    clip_frames: int = 8
    skipping: float = 0.3
    """The share of clips that miss frames at random, as on a slow computer."""
    carried_state: float = 0.7
    """The share of clips that start from the state that another left, so that the LSTM stays stable for hours."""
    eye: str = ""
    """A run's folder whose eye network takes the place of the one in a pretrained dual model."""
    freeze_streams: bool = False
    cuda_graphs: bool = False
    """With one process on a GPU, replay each stream's thousands of small operations as one."""
    imagenet: str = "download"
    """Where new streams get their weights: `download`, `none`, or a safetensors file."""
    network: DualNetworkSettings = DualNetworkSettings()
    augment: ClipAugmentSettings = ClipAugmentSettings()
    loss: LossWeights = LossWeights()

    def model_post_init(self, context: object) -> None:
        super().model_post_init(context)
        if self.clip_frames < 1 or self.batch * self.clip_frames < 2:
            raise GazelineError("a batch needs at least two frames, and a clip at least one")
