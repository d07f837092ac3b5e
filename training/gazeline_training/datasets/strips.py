"""`gazeline.gaze.strip` for a batch of cached crops, with the labels carried along."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from gazeline.gaze.strip import STRIP_EYES_PX, STRIP_SIZE_PX
from gazeline_training.angles import rolled, to_angles_rad, to_directions

EYE_SPACING_PX = float(STRIP_EYES_PX[1, 0] - STRIP_EYES_PX[0, 0])
MIDDLE_X_PX, MIDDLE_Y_PX = STRIP_EYES_PX.mean(0).tolist()


class Strips(NamedTuple):
    """Everything is in strip axes, and a label that is unknown is NaN."""

    pictures: Tensor
    """(B, 96, 192) grey levels."""
    angles_rad: Tensor
    head_angles_rad: Tensor
    landmarks_px: Tensor
    """(B, 2, landmarks, 2): from where the strip has each eye's middle."""
    openness: Tensor
    label_error_rad: Tensor | None = None
    """How wrong each gaze label is expected to be, where a teacher has made some."""


def eye_middles_px(batch: dict[str, Tensor]) -> Tensor:
    """(B, 2, 2): the middle of each eye's two corners in the crop."""
    return batch["corners_px"].unflatten(1, (2, 2)).mean(2)


def resample(pictures: Tensor, origin_px: Tensor, across_px: Tensor, down_px: Tensor) -> Tensor:
    """(B, 96, 192) views of (B, H, W) pictures: pixel x, y shows `origin + x * across + y * down`, each (B, 2)."""
    steps = torch.stack([origin_px + 0.5, across_px, down_px])
    steps[..., 0] *= 2 / pictures.shape[2]
    steps[..., 1] *= 2 / pictures.shape[1]
    origin, across, down = steps[:, :, None, None]
    x, y = (torch.arange(size, device=pictures.device, dtype=pictures.dtype) for size in STRIP_SIZE_PX)
    grid = torch.addcmul(origin - 1 + down * y[:, None, None], across, x[:, None])
    return functional.grid_sample(pictures[:, None], grid, padding_mode="border", align_corners=False)[:, 0]


def cut_strips(batch: dict[str, Tensor], eyes_px: Tensor | None = None) -> Strips:
    """Strips levelled on `eyes_px`, which are the eyes' own middles unless given."""
    eyes_px = eye_middles_px(batch) if eyes_px is None else eyes_px
    across, down, roll_rad = _strip_axes(eyes_px)
    origin = eyes_px.mean(1) - MIDDLE_X_PX * across - MIDDLE_Y_PX * down
    angles_rad = to_angles_rad(rolled(torch.stack([batch["gaze"], batch["nose"]]), -roll_rad))
    to_strip = torch.stack([across, down], 1) / across.square().sum(1)[:, None, None]
    return Strips(
        pictures=resample(batch["grey"].float(), origin, across, down),
        angles_rad=angles_rad[0],
        head_angles_rad=angles_rad[1],
        landmarks_px=((batch["marks_px"] - eyes_px[:, :, None])[..., None, :] * to_strip[:, None, None]).sum(4),
        openness=batch["openness"],
        label_error_rad=batch.get("label_error_rad"),
    )


def crop_labels(
    batch: dict[str, Tensor], angles_rad: Tensor, head_angles_rad: Tensor, landmarks_px: Tensor
) -> dict[str, Tensor]:
    """Labels of the batch's strips as those of its crops: the reverse of `cut_strips`."""
    eyes_px = eye_middles_px(batch)
    across, down, roll_rad = _strip_axes(eyes_px)
    gaze, nose = rolled(to_directions(torch.stack([angles_rad, head_angles_rad])), roll_rad)
    crop_px = eyes_px[:, :, None] + landmarks_px @ torch.stack([across, down], 1)[:, None]
    return {"gaze": gaze, "nose": nose, "marks_px": crop_px}


def _strip_axes(eyes_px: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """One strip pixel's step across and down in the crop, and the strip's roll."""
    across = (eyes_px[:, 1] - eyes_px[:, 0]) / EYE_SPACING_PX
    return across, torch.stack([-across[:, 1], across[:, 0]], 1), torch.atan2(across[:, 1], across[:, 0])
