"""The Cross-Encoder (Sun, Zeng, Shan and Chen, 2021): an auto-encoder whose code is split into gaze and eye."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from gazeline.gaze.strip import PATCH_SIZE_PX
from gazeline_training.networks.encoders import EncoderSettings, build_encoder, standardise
from gazeline_training.settings import Settings


class SplitEncoderSettings(Settings):
    encoder: EncoderSettings = EncoderSettings()
    gaze_features: int = 15
    eye_features: int = 32
    equalise: bool = False
    """Whether patches have their histograms equalised before they come in."""


class DecoderSettings(Settings):
    width: int = 32
    growth: int = 16
    layers: int = 1
    """Densely connected layers in each of the four blocks."""


class Features(NamedTuple):
    gaze: Tensor
    eye: Tensor


class SplitEncoder(nn.Module):
    def __init__(self, settings: SplitEncoderSettings) -> None:
        super().__init__()
        self.settings = settings
        self.encoder = build_encoder(settings.encoder)
        self.code = nn.Linear(settings.encoder.outputs, settings.gaze_features + settings.eye_features)

    def forward(self, patches: Tensor) -> Features:
        """`patches` is (N, 40, 64), in grey levels from 0 to 255."""
        code = self.code(self.encoder(standardise(patches[:, None])))
        return Features(*code.split([self.settings.gaze_features, self.settings.eye_features], 1))


class _DenseLayer(nn.Module):
    def __init__(self, inputs: int, growth: int) -> None:
        super().__init__()
        self.branch = nn.Sequential(*_activation(inputs), nn.Conv2d(inputs, growth, 3, padding=1, bias=False))

    def forward(self, maps: Tensor) -> Tensor:
        return torch.cat([maps, self.branch(maps)], 1)


def _activation(channels: int) -> list[nn.Module]:
    return [nn.BatchNorm2d(channels), nn.ReLU(inplace=True)]


class Decoder(nn.Module):
    """Four DenseNet blocks, each followed by a transposed convolution that doubles the picture."""

    def __init__(self, features: int, settings: DecoderSettings) -> None:
        super().__init__()
        width_px, height_px = PATCH_SIZE_PX
        seed = (4 * settings.width, -(-height_px // 16), width_px // 16)
        layers: list[nn.Module] = [nn.Linear(features, seed[0] * seed[1] * seed[2]), nn.Unflatten(1, seed)]
        channels = seed[0]
        for outputs in (2 * settings.width, settings.width, settings.width // 2, 1):
            for _ in range(settings.layers):
                layers.append(_DenseLayer(channels, settings.growth))
                channels += settings.growth
            layers += [*_activation(channels), nn.ConvTranspose2d(channels, outputs, 4, 2, 1)]
            channels = outputs
        self.layers = nn.Sequential(*layers)

    def forward(self, gaze: Tensor, eye: Tensor) -> Tensor:
        """(N, 40, 64) patches, standardised."""
        return self.layers(torch.cat([gaze, eye], 1))[:, 0, : PATCH_SIZE_PX[1]]
