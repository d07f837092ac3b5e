"""The dual-stream network of Qadeer and Kim: colour and depth streams, two LSTM layers, and angle bins.

The paper's bins give the gaze itself. The shipped model's give a correction to the estimate of a frozen eye
network, so it starts as good as that network and has only to learn what colour, depth and time add.
"""

import math
from typing import NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from gazeline.errors import GazelineError
from gazeline_training.networks import held, recent
from gazeline_training.networks.eye import EyeNetwork, EyeOutputs
from gazeline_training.networks.streams import FEATURES, Stream, colour_pictures, depth_pictures
from gazeline_training.settings import Settings

LAYERS = 2
HIDDEN = 512
_COLOUR_ANGLES, _DEPTH_ANGLES = 5, 3
STREAMS_SIZE = 2 * FEATURES + _COLOUR_ANGLES + _DEPTH_ANGLES
MEMORY_SIZE = 2 * LAYERS * HIDDEN + recent.FRAMES * recent.FIELDS
STATE_SIZE = MEMORY_SIZE + STREAMS_SIZE + 1
"""After the memory come what the streams last added, and the seconds until they are due again."""

_EYE_FEATURES = 32
_RECENT_HINTS = 3 * recent.FRAMES
_HINTS = 23 + _EYE_FEATURES + _RECENT_HINTS
# A disagreement of more than a few of these says only that one side is lost, so hints level off there.
_GAZE_HINT_RAD = math.radians(9)
_HEAD_HINT_RAD = math.radians(8)
_STEP_HINT_RAD = math.radians(3)


class DualNetworkSettings(Settings):
    colour_px: tuple[int, ...] = (128, 64)
    depth_px: tuple[int, ...] = (64, 40)
    corrects_eye: bool = True
    """Whether the bins correct the eye network's estimate. If not, that network gives only openness and features."""
    bins: int = 31
    reach_deg: float = 15.0
    """The bins' centres run this far to either side of zero."""
    feature_gain: float = 0.05
    """Scales the features on their way into the LSTM. They tell people apart, so at full strength the LSTM
    learns each training person's bias by heart."""
    dropout: float = 0.1

    def model_post_init(self, context: object) -> None:
        if any(len(size_px) != 2 or min(size_px) < 32 for size_px in (self.colour_px, self.depth_px)):
            raise GazelineError("a stream's size is a width and a height, each at least 32")
        if self.bins < 2 or self.reach_deg <= 0 or self.dropout >= 1:
            raise GazelineError("the network needs at least 2 bins, a reach above 0 and a dropout below 1")


class DualOutputs(NamedTuple):
    """Each is (B, T, ...), but for `state`. Angles are in strip axes; a head's are yaw, pitch and roll."""

    angles_rad: Tensor
    error_rad: Tensor
    roll_rad: Tensor
    """The head roll that levelling the strip left over."""
    state: Tensor
    eye: EyeOutputs
    base_rad: Tensor
    """The angles that the bins count from."""
    logits: Tensor
    """(B, T, 3, bins): yaw, pitch and roll."""
    colour_angles_rad: Tensor
    colour_head_rad: Tensor
    depth_head_rad: Tensor
    streams: Tensor
    """(B × T, STREAMS_SIZE): all that the streams give. The gaze uses it only for the frames that are `due`."""
    due: Tensor


class DualNetwork(nn.Module):
    centres_rad: Tensor

    def __init__(self, settings: DualNetworkSettings, eye: EyeNetwork) -> None:
        super().__init__()
        self.settings = settings
        self.eye = eye.requires_grad_(False).eval()
        self.colour = Stream(settings.colour_px, angles=_COLOUR_ANGLES)
        self.depth = Stream(settings.depth_px, angles=_DEPTH_ANGLES)
        self.eye_features = nn.Linear(2 * eye.settings.features, _EYE_FEATURES)
        self.dropout = nn.Dropout(settings.dropout)
        self.lstm = nn.LSTM(2 * FEATURES + _HINTS, HIDDEN, LAYERS, batch_first=True, dropout=settings.dropout)
        self.bins = nn.Linear(HIDDEN, 3 * settings.bins)
        self.weigh = nn.Linear(HIDDEN, recent.FRAMES + 2)
        spread = torch.linspace(-1, 1, settings.bins)
        self.register_buffer("centres_rad", spread * math.radians(settings.reach_deg), persistent=False)
        with torch.no_grad():
            for parameter in (self.bins.weight, *self.weigh.parameters()):
                parameter.zero_()
            self.bins.bias.copy_((-((4 * spread) ** 2) / 2).repeat(3))
            # The default is scaled to the hidden size, and would leave the few hints too faint to learn from.
            # Those about earlier frames start at zero, since training on stills never reaches them.
            self.lstm.get_parameter("weight_ih_l0")[:, -_HINTS:-_RECENT_HINTS].normal_(0, 0.15)
            self.lstm.get_parameter("weight_ih_l0")[:, -_RECENT_HINTS:].zero_()
            self.lstm.get_parameter("weight_ih_l1").normal_(0, 0.15)

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.eye.eval()
        return self

    def forward(self, strips: Tensor, planes: Tensor, elapsed_s: Tensor, state: Tensor) -> DualOutputs:
        """Clips of (B, T, 96, 192) strips and (B, T, 4, 60, 96) planes, with the (B, T) time since the frame before.

        `state` is (B, STATE_SIZE): zeros for a new face, or what the last call gave.
        """
        frames = int(strips.shape[1])
        strips, planes = strips.flatten(0, 1), planes.flatten(0, 1)
        hidden, cell, memory, added, left_s = state.split(
            [LAYERS * HIDDEN, LAYERS * HIDDEN, recent.FRAMES * recent.FIELDS, STREAMS_SIZE, 1], 1
        )
        due, left_s = held.due_frames(elapsed_s, left_s, held.EVERY_S * self.settings.corrects_eye)
        colour, colour_rad = self.colour(colour_pictures(strips, planes))
        depth, depth_rad = self.depth(depth_pictures(planes))
        streams = torch.cat([colour, depth, colour_rad, depth_rad], 1)
        with torch.autocast(strips.device.type, enabled=False):
            known = planes[:, 3:].mean((2, 3)) / 255
            each = [part.reshape(-1, frames, *part.shape[1:]) for part in (streams, known, *self.eye(strips))]
            features, colour_rad, depth_rad = each[0].split([2 * FEATURES, _COLOUR_ANGLES, _DEPTH_ANGLES], 2)
            known, eye = each[1], EyeOutputs(*each[2:])
            differences = _differences(eye, colour_rad.detach(), depth_rad.detach(), known)
            added = held.hold(torch.cat([features, differences], 2), due, added)
            features, differences = added.split([2 * FEATURES, _COLOUR_ANGLES + _DEPTH_ANGLES], 2)
            memory = memory.reshape(-1, recent.FRAMES, recent.FIELDS)
            before, memory = recent.remember(eye.angles_rad, eye.error_rad, elapsed_s, memory)
            hints = self._hints(eye, before, differences, known, elapsed_s)
            features = self.dropout(features) * self.settings.feature_gain
            start = tuple(part.reshape(-1, LAYERS, HIDDEN).transpose(0, 1).contiguous() for part in (hidden, cell))
            thought, end = self.lstm(torch.cat([features, hints * float(self.settings.corrects_eye)], 2), start)

            logits = self.bins(thought).reshape(-1, frames, 3, self.settings.bins)
            binned_rad = (logits.softmax(3) * self.centres_rad).sum(3)
            weights, log_reach, doubt = self.weigh(thought).split([recent.FRAMES, 1, 1], 2)
            steadied_rad = eye.angles_rad + before.shift_rad(eye.error_rad, weights, 3 * (log_reach / 3).tanh())
            base_rad = steadied_rad * float(self.settings.corrects_eye)
            ends = [part.transpose(0, 1).flatten(1) for part in end]
            return DualOutputs(
                angles_rad=base_rad + binned_rad[..., :2],
                # Never below half the eye network's, so that a frame that is hopeless to it stays unsure.
                error_rad=eye.error_rad * (0.7 * functional.elu(doubt[..., 0])).exp(),
                roll_rad=binned_rad[..., 2],
                state=torch.cat([*ends, memory.flatten(1), added[:, -1], left_s], 1),
                eye=eye,
                base_rad=base_rad,
                logits=logits,
                colour_angles_rad=colour_rad[..., :2],
                colour_head_rad=colour_rad[..., 2:],
                depth_head_rad=depth_rad,
                streams=streams,
                due=due,
            )

    def _hints(
        self, eye: EyeOutputs, before: recent.Recent, differences: Tensor, known: Tensor, elapsed_s: Tensor
    ) -> Tensor:
        """What the eye network says, and how the streams and earlier frames differ from it, at about unit size."""
        return torch.cat(
            [
                2 * torch.cat([eye.angles_rad, eye.head_angles_rad.mean(2)], 2),
                torch.cat([eye.error_rad[..., None], eye.eye_error_rad], 2).log() + 3,
                eye.openness - 1,
                ((eye.eye_angles_rad - eye.angles_rad[:, :, None]).flatten(2) / _GAZE_HINT_RAD).tanh(),
                differences,
                known - 1,
                (10 * elapsed_s[..., None]).tanh(),
                self.eye_features(self.dropout(eye.features.flatten(2))) * self.settings.feature_gain,
                (before.offsets_rad.flatten(2) / _STEP_HINT_RAD).tanh() / 2,
                before.alive / 4,
            ],
            2,
        )


def _differences(eye: EyeOutputs, colour_rad: Tensor, depth_rad: Tensor, known: Tensor) -> Tensor:
    """How the streams' angles differ from the eye network's. Unlike the angles, that outlasts a jump of the gaze."""
    head_rad, has_depth = eye.head_angles_rad.mean(2), (3 * known).clamp(max=1)
    return torch.cat(
        [
            2 * ((colour_rad[..., :2] - eye.angles_rad) / _GAZE_HINT_RAD).tanh(),
            ((colour_rad[..., 2:4] - head_rad) / _HEAD_HINT_RAD).tanh(),
            2 * ((depth_rad[..., :2] - head_rad) / _HEAD_HINT_RAD).tanh() * has_depth,
            (colour_rad[..., 4:] / _HEAD_HINT_RAD).tanh(),
            (depth_rad[..., 2:] / _HEAD_HINT_RAD).tanh() * has_depth,
        ],
        2,
    )
