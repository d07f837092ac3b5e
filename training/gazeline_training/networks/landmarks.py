"""Finds the corners, lids and iris of an eye in its encoder's maps.

Places found this way move with the picture and mean the same on a real face as on a rendered one, so the gaze
that is read from them carries over better.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from gazeline.gaze.strip import PATCH_COLUMNS, PATCH_ROWS, PATCH_SIZE_PX, STRIP_EYES_PX
from gazeline_training.labels import LANDMARKS
from gazeline_training.networks.encoders import convolution

CELL_PX = 4
SHAPE_SIZE = 4 * len(LANDMARKS)
_IRIS, _BALL = LANDMARKS.index("iris"), LANDMARKS.index("ball")
_WIDTH = 32


def cell_centres_px(device: torch.device | None = None) -> Tensor:
    """(cells, 2): the middle of each cell of a patch's maps, from the middle of the eye."""
    first_px = (PATCH_COLUMNS[0].start, PATCH_ROWS.start) - STRIP_EYES_PX[0] + (CELL_PX - 1) / 2
    x, y = (
        torch.arange(0, size, CELL_PX, device=device) + float(first)
        for size, first in zip(PATCH_SIZE_PX, first_px, strict=True)
    )
    return torch.stack(torch.meshgrid(x, y, indexing="xy"), -1).flatten(0, 1)


class Landmarks(NamedTuple):
    scores: Tensor
    """(N, landmarks, cells)"""
    places_px: Tensor
    at_eyeball: Tensor
    """(N, 2 × channels): the encoder's features at the centres of the iris and of the ball."""

    def shape(self) -> Tensor:
        """The places as a vector of about unit size."""
        from_iris_px = self.places_px - self.places_px[:, _IRIS, None]
        return torch.cat([self.places_px / 16, from_iris_px / 6], 1).flatten(1)


class LandmarkFinder(nn.Module):
    centres_px: Tensor

    def __init__(self, fine_channels: int, coarse_channels: int) -> None:
        super().__init__()
        self.narrow = nn.Conv2d(coarse_channels, fine_channels, 1)
        self.score = nn.Sequential(*convolution(fine_channels, _WIDTH), nn.ReLU(), nn.Conv2d(_WIDTH, len(LANDMARKS), 1))
        self.register_buffer("centres_px", cell_centres_px(), persistent=False)

    def forward(self, fine: Tensor, coarse: Tensor) -> Landmarks:
        merged = fine + functional.interpolate(self.narrow(coarse), scale_factor=2.0)
        scores = self.score(merged)
        with torch.autocast(fine.device.type, enabled=False):
            scores = scores.float().flatten(2)
            odds = scores.softmax(2)
            places_px = odds @ self.centres_px
            at_eyeball = (odds[:, [_IRIS, _BALL]].detach() @ merged.float().flatten(2).transpose(1, 2)).flatten(1)
            return Landmarks(scores, places_px, at_eyeball)
