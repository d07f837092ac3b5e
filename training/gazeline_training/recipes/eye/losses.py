"""What the eye network is trained on."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from gazeline_training.angles import separation_rad
from gazeline_training.datasets.strips import Strips
from gazeline_training.networks.eye import EyeOutputs
from gazeline_training.networks.landmarks import cell_centres_px
from gazeline_training.settings import Settings

LANDMARK_SPREAD_PX = 2.2
TRUSTED_LABEL_RAD = math.radians(5)
"""A teacher's label that is expected to be further off than this counts for less."""


class LossWeights(Settings):
    """Beside the fused gaze's error in radians, whose weight is one."""

    each_reading: float = 1.0
    """On each of an eye's readings alone. Trained only through their mean, they would share their mistakes."""
    within_person: float = 0.3
    """On the difference between two frames of one recording, which is the error that calibration leaves. A person's
    bias cancels there, so shrinking the angles gains nothing. A teacher's picture is paired with itself, spoiled in
    another way, so there it is the jitter."""
    expected_error: float = 0.03
    openness: float = 0.15
    head: float = 0.25
    marks: float = 0.1
    mark_maps: float = 0.1


def _mean_where_known(errors: Tensor, known: Tensor) -> Tensor:
    return (errors * known).mean() / known.float().mean().clamp(min=1e-3)


def _map_losses(scores: Tensor, landmarks_px: Tensor) -> Tensor:
    """Cross-entropy against a blob at each landmark."""
    as_seen_px = landmarks_px.clone()
    as_seen_px[:, 1, :, 0] *= -1
    apart = (as_seen_px[..., None, :] - cell_centres_px(scores.device)).square().sum(4)
    return -((-apart / (2 * LANDMARK_SPREAD_PX**2)).softmax(3) * scores.log_softmax(3)).sum(3)


def eye_losses(outputs: EyeOutputs, truth: Strips, weights: LossWeights) -> dict[str, Tensor]:
    """For a batch in which each even row and the next are of one recording."""
    fused = separation_rad(outputs.angles_rad, truth.angles_rad)
    each = separation_rad(outputs.eye_angles_rad, truth.angles_rad[:, None])
    readings = separation_rad(outputs.readings_rad, truth.angles_rad[:, None, None])
    label_error = torch.zeros_like(fused) if truth.label_error_rad is None else truth.label_error_rad
    # Agreeing with a teacher is not being right.
    errors = torch.cat([fused[:, None], each], 1).detach().hypot(label_error[:, None])
    expected = torch.cat([outputs.error_rad[:, None], outputs.eye_error_rad], 1)
    head = separation_rad(outputs.head_angles_rad, truth.head_angles_rad.nan_to_num()[:, None])
    # Least at the mean, so that lids which may be half shut read as partly shut and not as open.
    openness = functional.binary_cross_entropy(
        outputs.openness, truth.openness.nan_to_num().clamp(0, 1), reduction="none"
    )
    # A shut eye hides the gaze. Asking for it there would teach that lids lowered by looking down mean nothing.
    seen = (2.5 * truth.openness.nan_to_num(1) - 1.25).clamp(0, 1)
    seen = seen * (TRUSTED_LABEL_RAD / label_error[:, None].clamp(min=TRUSTED_LABEL_RAD)) ** 2
    landmarks_px, located = truth.landmarks_px.nan_to_num(), truth.landmarks_px[..., 0].isfinite()
    landmarks = ((outputs.landmarks_px - landmarks_px).square().sum(3) + 1e-5).sqrt()
    misses = (outputs.angles_rad - truth.angles_rad).unflatten(0, (-1, 2))
    change = ((misses[:, 0] - misses[:, 1]).square().sum(1) + 1e-6).sqrt()
    parts = {
        "within_person": (change * seen.amax(1).unflatten(0, (-1, 2)).amin(1)).mean(),
        "each_reading": (readings.sum(2) * seen).mean(),
        # Least where `expected` is the mean error of pictures like this one.
        "expected_error": (errors / expected + expected.log()).mean(),
        "openness": _mean_where_known(openness, truth.openness.isfinite()),
        "head": _mean_where_known(head, truth.head_angles_rad[:, :1].isfinite()),
        "marks": _mean_where_known(landmarks, located),
        "mark_maps": _mean_where_known(_map_losses(outputs.landmark_scores, landmarks_px), located),
    }
    gaze = (fused * seen.amax(1)).mean()
    loss = sum((getattr(weights, name) * part for name, part in parts.items()), gaze)
    return {"loss": loss, "error_deg": gaze.rad2deg(), **parts}
