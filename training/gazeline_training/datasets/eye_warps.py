"""Eyes made to look elsewhere, by moving the pixels of a crop."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from gazeline.geometry.normalisation import CROP_PX_PER_MM
from gazeline_training.labels import LANDMARKS

_OUTER, _INNER, _IRIS = map(LANDMARKS.index, ("outer", "inner", "iris"))
_DOWNWARD_SHARE = 0.25
"""Of the largest turn, added to every one: few people look down in photographs, and all do at a screen."""
_IRIS_PX_PER_DEG = 11 * math.radians(1) * CROP_PX_PER_MM


def turned_eyes(crops: Tensor, landmarks_px: Tensor, most_deg: float) -> Tensor:
    """(N, height, width) crops in which both irises slide by one random step, and the lids follow them up and down.

    The (N, 2, landmarks, 2) landmarks are in the crops' pixels.
    The step is no label: a network would learn to read it from the warp's traces. A teacher must look at the result.
    """
    height, width = crops.shape[1:]
    x, y = torch.arange(width, device=crops.device), torch.arange(height, device=crops.device)[:, None]
    sideways, downward, lag = crops.new_empty(3, len(crops), 1, 1, 1).uniform_(-1, 1)
    step_x, step_y = (share * most_deg * _IRIS_PX_PER_DEG for share in (sideways, downward + _DOWNWARD_SHARE))
    iris_x, iris_y = landmarks_px[:, :, _IRIS, :, None, None].unbind(2)
    middle_x = landmarks_px[:, :, [_OUTER, _INNER], 0, None, None].mean(2)
    below_px = y - iris_y - step_y
    across = step_x * (-(((x - iris_x - step_x) / 17) ** 4)).exp() * (-((below_px / 13) ** 4)).exp()
    # The upper lid moves further than the iris, and the lower one less far.
    following = (1 - below_px * (0.05 + 0.02 * lag)).clamp(0.3, 1.4) * (-((below_px / 18) ** 4)).exp()
    down = step_y * (-(((x - middle_x) / 22) ** 2)).exp() * following
    grid = torch.stack([(2 * (x - across.sum(1)) + 1) / width - 1, (2 * (y - down.sum(1)) + 1) / height - 1], 3)
    return functional.grid_sample(crops[:, None], grid, "bicubic", "border", align_corners=False)[:, 0].clamp_(0, 255)
