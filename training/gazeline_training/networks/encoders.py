"""Encoders that turn a small grey picture into a vector."""

from typing import Literal

import torch
from torch import Tensor, nn

from gazeline.errors import GazelineError
from gazeline.gaze.strip import PATCH_SIZE_PX
from gazeline_training.settings import Settings


class EncoderSettings(Settings):
    kind: Literal["compact", "resnet18"] = "compact"
    widths: tuple[int, ...] = (32, 48, 96, 128)
    """Channels in each stage of the compact encoder. Every stage halves the picture."""
    depths: tuple[int, ...] = (0, 1, 1, 0)
    """Residual blocks in each stage."""
    branches: tuple[int, ...] = ()
    """Channels inside each stage's residual blocks. Empty for the stages' own."""
    outputs: int = 192

    def model_post_init(self, context: object) -> None:
        if len(self.widths) != len(self.depths) or len(self.widths) < 3 or min(self.widths) < 1:
            raise GazelineError("an encoder needs at least three stages, and one positive width for each of its depths")
        if self.branches and (len(self.branches) != len(self.widths) or min(self.branches) < 1):
            raise GazelineError("an encoder's branches need one positive number for each of its stages")


def standardise(pictures: Tensor) -> Tensor:
    """(N, 1, H, W) grey levels at zero mean and about unit contrast. A flat picture's noise is not blown up."""
    centred = pictures - pictures.mean((2, 3), keepdim=True)
    return centred / ((centred * centred).mean((2, 3), keepdim=True).sqrt() + 3)


def convolution(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> list[nn.Module]:
    return [nn.Conv2d(inputs, outputs, kernel, stride, (kernel - 1) // 2, bias=False), nn.BatchNorm2d(outputs)]


class Residual(nn.Module):
    def __init__(self, width: int, inner: int) -> None:
        super().__init__()
        self.branch = nn.Sequential(*convolution(width, inner), nn.ReLU(inplace=True), *convolution(inner, width))
        nn.init.constant_(self.branch.get_parameter("4.weight"), 0.3)

    def forward(self, maps: Tensor) -> Tensor:
        return torch.relu(maps + self.branch(maps))


class Encoder(nn.Module):
    """From standardised (N, 1, height, width) pictures to (N, outputs)."""

    def __init__(self, stages: list[nn.Module], widths: tuple[int, ...], top: nn.Module) -> None:
        """Each stage halves the picture, and gives maps with its width in channels."""
        super().__init__()
        self.stages, self.widths, self.top = nn.ModuleList(stages), widths, top

    def maps(self, pictures: Tensor) -> list[Tensor]:
        maps = [pictures]
        for stage in self.stages:
            maps.append(stage(maps[-1]))
        return maps[1:]

    def forward(self, pictures: Tensor) -> Tensor:
        return self.top(self.maps(pictures)[-1])


def _compact(settings: EncoderSettings, size_px: tuple[int, int]) -> Encoder:
    stages: list[nn.Module] = []
    channels, (columns, rows) = 1, size_px
    for width, depth, inner in zip(settings.widths, settings.depths, settings.branches or settings.widths, strict=True):
        halve = convolution(channels, width, kernel=3 if stages else 5, stride=2)
        stages.append(nn.Sequential(*halve, nn.ReLU(inplace=True), *(Residual(width, inner) for _ in range(depth))))
        channels, columns, rows = width, (columns + 1) // 2, (rows + 1) // 2
    # Flattened, not pooled: where the iris lies is the very thing to be read.
    top = nn.Sequential(nn.Flatten(), nn.Linear(channels * columns * rows, settings.outputs), nn.ReLU())
    return Encoder(stages, settings.widths, top)


def _resnet18(outputs: int) -> Encoder:
    from timm.models.resnet import resnet18

    net = resnet18(in_chans=1, num_classes=outputs)
    stem, first = nn.Sequential(net.conv1, net.bn1, net.act1), nn.Sequential(net.maxpool, net.get_submodule("layer1"))
    rest = [net.get_submodule(f"layer{number}") for number in (2, 3, 4)]
    return Encoder([stem, first, *rest], (64, 64, 128, 256, 512), nn.Sequential(net.global_pool, net.fc))


def build_encoder(settings: EncoderSettings, size_px: tuple[int, int] = PATCH_SIZE_PX) -> Encoder:
    return _compact(settings, size_px) if settings.kind == "compact" else _resnet18(settings.outputs)
