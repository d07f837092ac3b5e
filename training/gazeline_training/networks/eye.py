"""The eye network: a strip in, gaze and its expected error out."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from gazeline.face.observation import EYE_SPACING_MM
from gazeline.gaze.strip import PATCH_COLUMNS, PATCH_ROWS, STRIP_EYES_PX, STRIP_SIZE_PX
from gazeline_training.labels import LANDMARKS
from gazeline_training.networks.encoders import EncoderSettings, build_encoder, standardise
from gazeline_training.networks.landmarks import SHAPE_SIZE, LandmarkFinder
from gazeline_training.networks.pooled import PooledReader
from gazeline_training.settings import Settings

CONTEXT_SHRINK = 3
STRIP_PX_PER_MM = float(STRIP_EYES_PX[1, 0] - STRIP_EYES_PX[0, 0]) / EYE_SPACING_MM
_UPPER_LID, _LOWER_LID = LANDMARKS.index("upper_lid"), LANDMARKS.index("lower_lid")
# Raw outputs start near zero and of about unit size; these bring them to their quantities' usual values.
ANGLE_SCALE_RAD = 0.5
USUAL_LOG_ERROR = -2.0
USUAL_OPENNESS_LOGIT = 3.0
_LOG_ERROR = 4
"""Its place among the raw outputs."""


class EyeNetworkSettings(Settings):
    encoder: EncoderSettings = EncoderSettings()
    context: EncoderSettings = EncoderSettings(widths=(16, 32, 48, 64), depths=(0, 0, 0, 0), outputs=64)
    hidden: int = 192
    features: int = 128
    opinions: bool = True
    """Whether to add the reading of `pooled.py`, which needs labelled landmarks to learn from."""


class EyeOutputs(NamedTuple):
    """Angles are yaw and pitch in strip axes. The axis of length two after the batch holds the right eye first."""

    angles_rad: Tensor
    error_rad: Tensor
    eye_angles_rad: Tensor
    eye_error_rad: Tensor
    openness: Tensor
    lid_gaps_mm: Tensor
    """Between the lids' middles, for eyes of the usual spacing."""
    features: Tensor
    readings_rad: Tensor
    """(B, 2, readings, 2): each eye's main reading and any pooled one, whose mean is its angles."""
    head_angles_rad: Tensor
    landmarks_px: Tensor
    """(B, 2, landmarks, 2), from where the strip has the eye's middle."""
    landmark_scores: Tensor
    """(B, 2, landmarks, cells), over each patch as the encoder sees it: the left eye's is mirrored."""


def eye_patches(strips: Tensor) -> tuple[Tensor, Tensor]:
    """The right and the left eye of (..., 96, 192) strips, both as the camera sees them."""
    return strips[..., PATCH_ROWS, PATCH_COLUMNS[0]], strips[..., PATCH_ROWS, PATCH_COLUMNS[1]]


def _as_right_eyes(right: Tensor, left: Tensor) -> Tensor:
    return standardise(torch.stack([right, left.flip(2)], 1).reshape(-1, 1, *right.shape[1:]))


class EyeNetwork(nn.Module):
    """The left eye and its context are mirrored and read as a right eye's, so the whole is exactly symmetric."""

    unmirror: Tensor

    def __init__(self, settings: EyeNetworkSettings) -> None:
        super().__init__()
        self.settings = settings
        width_px, height_px = STRIP_SIZE_PX
        self.encoder = build_encoder(settings.encoder)
        self.context = build_encoder(settings.context, (width_px // CONTEXT_SHRINK, height_px // CONTEXT_SHRINK))
        # `marks` and `opinions` are the names that stored weights and settings have.
        self.marks = LandmarkFinder(*self.encoder.widths[1:3])
        self.opinions = PooledReader(self.encoder.widths[1]) if settings.opinions else None
        self.mix = nn.Sequential(
            nn.Linear(settings.encoder.outputs + settings.context.outputs + SHAPE_SIZE, settings.hidden),
            nn.SiLU(),
            nn.Linear(settings.hidden, settings.features),
            nn.SiLU(),
        )
        self.read = nn.Linear(settings.features, 7)
        self.disagreement_weight = nn.Parameter(torch.tensor([0.3]))
        self.register_buffer("unmirror", torch.tensor([[1.0, 1.0], [-1.0, 1.0]]), persistent=False)

    def forward(self, strips: Tensor) -> EyeOutputs:
        """`strips` is (B, 96, 192), in grey levels from 0 to 255."""
        context = functional.avg_pool2d(strips[:, None], CONTEXT_SHRINK)[:, 0]
        maps = self.encoder.maps(_as_right_eyes(*eye_patches(strips)))
        landmarks = self.marks(*maps[1:3])
        seen = [self.encoder.top(maps[-1]), self.context(_as_right_eyes(context, context))]
        # bfloat16 has steps of a tenth of a degree, so the last layers keep full precision.
        with torch.autocast(strips.device.type, enabled=False):
            features = self.mix(torch.cat([torch.cat(seen, 1).float(), landmarks.shape()], 1))
            raw = self.read(features)
            gaze, head, log_error, log_shared, openness = raw.reshape(-1, 2, 7).split([2, 2, 1, 1, 1], 2)
            readings = gaze[:, :, None]
            if self.opinions:
                readings = torch.cat([readings, self.opinions(landmarks, maps[1], raw[:, 2:4]).reshape(-1, 2, 1, 2)], 2)
            readings_rad = readings * (self.unmirror[:, None] * ANGLE_SCALE_RAD)
            eye_angles_rad = readings_rad.mean(2)
            eye_error_rad = (log_error[..., 0] + USUAL_LOG_ERROR).exp()
            angles_rad, error_rad = self._fuse(eye_angles_rad, eye_error_rad, log_shared)
            places_px = landmarks.places_px.reshape(-1, 2, *landmarks.places_px.shape[1:])
            return EyeOutputs(
                angles_rad=angles_rad,
                error_rad=error_rad,
                eye_angles_rad=eye_angles_rad,
                eye_error_rad=eye_error_rad,
                openness=(openness[..., 0] + USUAL_OPENNESS_LOGIT).sigmoid(),
                lid_gaps_mm=(places_px[:, :, _LOWER_LID, 1] - places_px[:, :, _UPPER_LID, 1]) / STRIP_PX_PER_MM,
                features=features.reshape(-1, 2, self.settings.features),
                readings_rad=readings_rad,
                head_angles_rad=head * self.unmirror * ANGLE_SCALE_RAD,
                landmarks_px=places_px * self.unmirror[:, None],
                landmark_scores=landmarks.scores.reshape(-1, 2, *landmarks.scores.shape[1:]),
            )

    @torch.no_grad()
    def scale_expected_error(self, factor: float) -> None:
        self.read.bias[_LOG_ERROR] += math.log(factor)
        self.disagreement_weight.mul_(factor)

    def _fuse(self, angles_rad: Tensor, error_rad: Tensor, log_shared: Tensor) -> tuple[Tensor, Tensor]:
        """The inverse-variance mean and its error. How much error the eyes share is learned."""
        precision = error_rad.detach()[..., None] ** -2
        total = precision.sum(1, keepdim=True)
        weights = precision / total
        fused_rad = (angles_rad * weights).sum(1)
        scatter = ((angles_rad - fused_rad[:, None]).detach() ** 2 * weights).sum((1, 2))
        variance = (log_shared * weights).sum((1, 2)).exp() / total.flatten() + self.disagreement_weight**2 * scatter
        return fused_rad, variance.sqrt()
