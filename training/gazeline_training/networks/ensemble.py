"""Two more readings of an eye's gaze, each from so little that it cannot learn the renderer by heart.

The eye network's main layers read renders best, but also use clues that no real face has. The pooled reading is
worse on renders and has the least bias on real people. The three err differently, so their mean is the steadiest.
"""

import torch
from torch import Tensor, nn

from gazeline_training.labels import LANDMARKS
from gazeline_training.networks.landmarks import Landmarks

_OUTER, _INNER, _UPPER, _LOWER, _IRIS_OUTER, _IRIS_INNER = map(
    LANDMARKS.index, ("outer", "inner", "upper_lid", "lower_lid", "iris_outer", "iris_inner")
)


def _reader(inputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, 96), nn.SiLU(), nn.Linear(96, 64), nn.SiLU(), nn.Linear(64, 2))


class Ensemble(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.pooled = _reader(3 * channels + 2)
        self.outline = _reader(11)

    def forward(self, landmarks: Landmarks, fine: Tensor, head: Tensor) -> Tensor:
        """(N, 2, 2): yaw and pitch from features that have lost their places, then from places alone.

        Landmarks and head pose have labels of their own, and must not be bent into carrying the gaze.
        """
        head, apart_px = head.detach(), landmarks.from_iris_px.detach()
        outline = [
            landmarks.iris_px.detach() / 16,
            apart_px[:, _OUTER] / 6,
            apart_px[:, _INNER] / 6,
            apart_px[:, _UPPER : _LOWER + 1, 1] / 6,
            (apart_px[:, _IRIS_OUTER] - apart_px[:, _IRIS_INNER]) / 6,
            # Head pitch is read poorly from real faces, and an outline alone could not overrule it.
            head[:, :1],
        ]
        pooled = [landmarks.at_eyeball, fine.float().mean((2, 3)), head]
        return torch.stack([self.pooled(torch.cat(pooled, 1)), self.outline(torch.cat(outline, 1))], 1)
