"""What the dual network is trained on: regression and classification of angles, and each stream's own reading."""

from typing import Literal

import torch
from torch import Tensor

from gazeline.gaze.lids import SHUT_OPENNESS
from gazeline_training.angles import separation_rad
from gazeline_training.datasets.clips import Clips
from gazeline_training.networks.dual import DualOutputs
from gazeline_training.settings import Settings

_BLINK_WEIGHT = 0.1


class LossWeights(Settings):
    """Beside the regression of gaze, whose weight is one."""

    regression: Literal["angle", "squared"] = "angle"
    classification: float = 0.01
    roll: float = 0.1
    expected_error: float = 0.01
    streams: float = 1.0
    """The gaze and head pose that are read straight from each stream."""
    l2: float = 0.0


def errors_rad(outputs: DualOutputs, clips: Clips) -> dict[str, tuple[Tensor, Tensor]]:
    """Each reading's (B, T) errors, and which count: those with a label, open eyes, and depth if it needs that."""
    gaze_rad, head_rad = clips.angles_rad.nan_to_num(), clips.head_rad.nan_to_num()
    looking = clips.angles_rad[..., 0].isfinite() & (outputs.eye.openness.amax(2) >= SHUT_OPENNESS)
    posed = clips.head_rad[..., 0].isfinite()

    def head(reading_rad: Tensor) -> Tensor:
        return separation_rad(reading_rad[..., :2], head_rad[..., :2]) + (reading_rad - head_rad)[..., 2].abs() / 2

    return {
        "error": (separation_rad(outputs.angles_rad, gaze_rad), looking),
        "eye_network_error": (separation_rad(outputs.eye.angles_rad, gaze_rad), looking),
        "colour_stream_error": (separation_rad(outputs.colour_angles_rad, gaze_rad), looking),
        "colour_stream_head_error": (head(outputs.colour_head_rad), posed),
        "depth_stream_head_error": (head(outputs.depth_head_rad), posed & (clips.planes[:, :, 3].amax((2, 3)) > 0)),
    }


def _mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum() / weights.sum().clamp(min=1e-3)


def dual_losses(outputs: DualOutputs, clips: Clips, centres_rad: Tensor, weights: LossWeights) -> dict[str, Tensor]:
    errors = errors_rad(outputs, clips)
    means = {name: _mean(values, counted.float()) for name, (values, counted) in errors.items()}
    error_rad, looking = errors["error"]
    counted = clips.angles_rad[..., 0].isfinite() * (_BLINK_WEIGHT + (1 - _BLINK_WEIGHT) * looking)
    roll_rad = clips.head_rad[..., 2:]
    wanted_rad = torch.cat([clips.angles_rad.nan_to_num() - outputs.base_rad.detach(), roll_rad], 2)
    # Each label is shared between its two nearest bins, so that the bins' mean can equal it.
    offsets_rad = wanted_rad.clamp(centres_rad[0], centres_rad[-1])[..., None] - centres_rad
    shares = (1 - offsets_rad.abs() / (centres_rad[1] - centres_rad[0])).relu()
    power = 2 if weights.regression == "squared" else 1
    parts = {
        "classification": _mean(-(shares * outputs.logits.log_softmax(3)).sum(3).mean(2), counted),
        "roll": ((outputs.roll_rad - roll_rad[..., 0]).abs() ** power).mean(),
        # Least where the expected error is the mean error of frames like this one.
        "expected_error": _mean(error_rad.detach() / outputs.error_rad + outputs.error_rad.log(), counted),
        "streams": means["colour_stream_error"]
        + means["colour_stream_head_error"] / 4
        + means["depth_stream_head_error"],
    }
    loss = sum((getattr(weights, name) * part for name, part in parts.items()), _mean(error_rad**power, counted))
    return {"loss": loss, **{f"{name}_deg": mean.rad2deg() for name, mean in means.items()}, **parts}
