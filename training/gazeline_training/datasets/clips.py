"""Short runs of one recording's frames, as the dual network sees them."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from gazeline.gaze.dual_model import LONGEST_GAP_S
from gazeline.gaze.planes import PLANES_SIZE_PX
from gazeline_training.angles import rolled
from gazeline_training.datasets.batches import Batch
from gazeline_training.datasets.strips import EYE_SPACING_PX, MIDDLE_X_PX, MIDDLE_Y_PX, cut_strips, eye_middles_px

USUAL_INTERVAL_S = 1 / 30


class Clips(NamedTuple):
    """Each is (B, T, ...). Angles are in strip axes, and a label that is unknown is NaN."""

    strips: Tensor
    planes: Tensor
    elapsed_s: Tensor
    angles_rad: Tensor
    head_rad: Tensor
    """Yaw, pitch, and the roll that levelling the strip left over."""


class Runs:
    """The stretches of a dataset that the application would track without dropping its state. A still is one alone."""

    def __init__(self, recordings: np.ndarray, times_s: np.ndarray) -> None:
        gaps_s = np.diff(times_s)
        goes_on = (np.diff(recordings) == 0) & (gaps_s > 0) & (gaps_s <= LONGEST_GAP_S)
        self._edges = np.flatnonzero(np.concatenate([[True], ~goes_on, [True]]))

    def rows(self, firsts: np.ndarray, steps: np.ndarray) -> np.ndarray:
        """(B, T) rows, each clip going on from its first by its (B, T - 1) steps.

        A clip turns back at the end of its run, so a still becomes a steady gaze.
        """
        run = np.searchsorted(self._edges, firsts, "right") - 1
        start, last = self._edges[run, None], (np.diff(self._edges) - 1)[run, None]
        places = firsts[:, None] - start + np.pad(steps.cumsum(1), [(0, 0), (1, 0)])
        return start + last - np.abs(places % np.maximum(2 * last, 1) - last)


def cut_clips(batch: Batch, eyes_px: Tensor | None = None) -> Clips:
    """`cut_strip` and `cut_planes` for (B, T) cached rows, levelled on the eyes' own middles unless given others."""
    shape = batch["row"].shape
    frames = {name: values.flatten(0, 1) for name, values in batch.items()}
    eyes_px = eye_middles_px(frames) if eyes_px is None else eyes_px.flatten(0, 1)
    strips = cut_strips(frames, eyes_px)
    across = (eyes_px[:, 1] - eyes_px[:, 0]) / EYE_SPACING_PX
    head_across = rolled(frames["across"], -torch.atan2(across[:, 1], across[:, 0]))
    roll_rad = torch.atan2(head_across[:, 1], head_across[:, 0])
    gaps_s = batch["time_s"].diff(dim=1).abs().nan_to_num().float()
    return Clips(
        strips=strips.pictures.unflatten(0, shape),
        planes=_levelled(frames["planes"], eyes_px.mean(1), across).unflatten(0, shape),
        elapsed_s=functional.pad(gaps_s.where(gaps_s > 0, USUAL_INTERVAL_S), (1, 0)),
        angles_rad=strips.angles_rad.unflatten(0, shape),
        head_rad=torch.column_stack([strips.head_angles_rad, roll_rad]).unflatten(0, shape),
    )


def _levelled(planes: Tensor, middle_px: Tensor, across: Tensor) -> Tensor:
    """(N, 4, 60, 96) from the crop's (N, 64, 104, 4). `across` is one strip pixel to the right, in crop pixels."""
    x, y = (2 * torch.arange(size, device=planes.device) + 0.5 for size in PLANES_SIZE_PX)
    across, down = across[:, None, None], torch.stack([-across[:, 1], across[:, 0]], 1)[:, None, None]
    crop_px = middle_px[:, None, None] + across * (x[:, None] - MIDDLE_X_PX) + down * (y[:, None, None] - MIDDLE_Y_PX)
    grid = torch.stack([(crop_px[..., 0] + 0.5) / planes.shape[2], (crop_px[..., 1] + 0.5) / planes.shape[1]], 3) - 1
    return functional.grid_sample(planes.permute(0, 3, 1, 2).float(), grid, padding_mode="border", align_corners=False)
