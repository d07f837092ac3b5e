"""A second reading of an eye's gaze, from features that have lost their places.

The eye network's main layers read renders best, but also use clues that no real face has. This reading has too little
to learn the renderer by heart, and the least bias on real people. The two err differently, so their mean is steadier.
"""

import torch
from torch import Tensor, nn

from gazeline_training.networks.landmarks import Landmarks

RETIRED = "opinions.outline."
"""In the names of weights that version 0.1.0 had for a third reading, from landmarks alone. It made the gaze worse."""


class PooledReader(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        inputs = 3 * channels + 2
        self.pooled = nn.Sequential(nn.Linear(inputs, 96), nn.SiLU(), nn.Linear(96, 64), nn.SiLU(), nn.Linear(64, 2))
        self.register_load_state_dict_pre_hook(_drop_retired)

    def forward(self, landmarks: Landmarks, fine: Tensor, head: Tensor) -> Tensor:
        """(N, 2): yaw and pitch. Head pose has labels of its own, and must not be bent into carrying the gaze."""
        return self.pooled(torch.cat([landmarks.at_eyeball, fine.float().mean((2, 3)), head.detach()], 1))


def _drop_retired(reader: nn.Module, weights: dict[str, Tensor], *_: object) -> None:
    for name in [name for name in weights if RETIRED in name]:
        del weights[name]
