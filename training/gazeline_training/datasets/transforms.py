"""What rooms and cameras do to a picture of two eyes.

Each takes (N, 96, 192) grey levels and draws its own strength for each picture. None of them reads a value
back from the device, so a GPU never waits for Python.
"""

import math
import random
from collections.abc import Callable
from functools import cache

import torch
from torch import Tensor
from torch.nn import functional

from gazeline_training.datasets.strips import EYE_SPACING_PX, MIDDLE_X_PX, MIDDLE_Y_PX, resample

JPEG_BLOCK_PX = 8


def sometimes(pictures: Tensor, share: float, transform: Callable[..., Tensor], *arguments: float) -> None:
    """Apply a transform in place to a random share of the pictures. The rest cost nothing."""
    count = min(int(share * len(pictures) + random.random()), len(pictures))
    if count:
        chosen = torch.rand(len(pictures), device=pictures.device).argsort()[:count]
        pictures.index_copy_(0, chosen, transform(pictures.index_select(0, chosen), *arguments))


def _uniform(pictures: Tensor, low: float, high: float) -> Tensor:
    return pictures.new_empty(len(pictures), 1, 1).uniform_(low, high)


@cache
def _steps(size: int, device: torch.device) -> Tensor:
    return torch.arange(size, device=device, dtype=torch.float32)


def _pixels(pictures: Tensor) -> tuple[Tensor, Tensor]:
    """x and y, to broadcast against the pictures."""
    return _steps(pictures.shape[2], pictures.device), _steps(pictures.shape[1], pictures.device)[:, None]


@cache
def _bumps(size: int, grain_px: float, device: torch.device) -> Tensor:
    centres = torch.arange(-grain_px, size + 2 * grain_px, grain_px, device=device)
    return functional.normalize((-(((_steps(size, device)[:, None] - centres) / grain_px) ** 2)).exp(), dim=1)


def _clouds(pictures: Tensor, grain_px: float) -> Tensor:
    """Smooth noise of unit variance."""
    down, across = (_bumps(size, grain_px, pictures.device) for size in pictures.shape[1:])
    return down @ torch.randn(len(pictures), down.shape[1], across.shape[1], device=pictures.device) @ across.T


def _oval(x_px: Tensor, y_px: Tensor, half_width_px: Tensor, half_height_px: Tensor, power: int = 2) -> Tensor:
    """One inside and zero outside, with a soft edge."""
    return ((8 - 8 * (x_px / half_width_px) ** power) - 8 * (y_px / half_height_px) ** power).clamp_(0, 1)


def gamma(pictures: Tensor, spread: float) -> Tensor:
    return 255 * (pictures / 255) ** pictures.new_empty(len(pictures), 1, 1).log_normal_(0, spread)


def random_filter(pictures: Tensor) -> Tensor:
    """Bends the tone curve and reweights fine, middling and coarse detail, so that only shape can be relied on."""
    shade = pictures / (pictures.amax((1, 2), keepdim=True) + 1)
    bent = (shade * _uniform(pictures, 4, 14) + _uniform(pictures, 0, 2 * math.pi)).sin()
    pictures = pictures * (1 + 0.12 * bent)
    result = pictures
    for size in (3, 7, 15):
        soft = functional.avg_pool2d(pictures[:, None], (size, 1), 1, (size // 2, 0), count_include_pad=False)
        soft = functional.avg_pool2d(soft, (1, size), 1, (0, size // 2), count_include_pad=False)[:, 0]
        result = result + (pictures - soft) * _uniform(pictures, -0.6, 0.8)
        pictures = soft
    return result.clamp_(0, 255)


def uneven_light(pictures: Tensor, grain_px: float, strength: float) -> Tensor:
    return torch.addcmul(pictures, pictures * _uniform(pictures, 0, strength), _clouds(pictures, grain_px))


def glare(pictures: Tensor, grain_px: float) -> Tensor:
    patches = (_clouds(pictures, grain_px) - _uniform(pictures, 0.6, 2)).relu_()
    return torch.addcmul(pictures, patches, _uniform(pictures, 20, 200))


def occluder(pictures: Tensor) -> Tensor:
    """A spot or a bar, anywhere."""
    x, y = _pixels(pictures)
    x, y = x - _uniform(pictures, 0, len(x)), y - _uniform(pictures, 0, len(y))
    shape = _oval(x, y, _uniform(pictures, 2, 18), _uniform(pictures, 2, 14))
    return pictures.lerp(_uniform(pictures, 0, 255), shape)


def hair(pictures: Tensor) -> Tensor:
    """Leaning strands that hang from the top and thin out downwards."""
    count = len(pictures)
    origin, across, down = pictures.new_zeros(3, count, 2)
    origin[:, 0] = 100
    across[:, 0].uniform_(0.4, 1)
    down[:, 0].normal_(0, 0.3)
    down[:, 1] = 0.03
    strands = resample(torch.randn(count, 4, 400, device=pictures.device), origin, across, down)
    thinning = _pixels(pictures)[1] / _uniform(pictures, 8, 35) - _uniform(pictures, 0, 1)
    cover = (strands + 0.7 * _clouds(pictures, 30) - thinning).clamp_(0, 1)
    return pictures.lerp(200 * _uniform(pictures, 0, 1) ** 3, cover)


def covered_eye(pictures: Tensor, half_width_px: float) -> Tensor:
    """A hand, a patch or a lens full of light over one eye, or over both if it is wide enough."""
    x, y = _pixels(pictures)
    eye_x_px = MIDDLE_X_PX + _uniform(pictures, -1, 1).sign() * EYE_SPACING_PX / 2
    x, y = x - eye_x_px - _uniform(pictures, -6, 6), y - MIDDLE_Y_PX - _uniform(pictures, -6, 6)
    shape = _oval(x, y, _uniform(pictures, 0.7, 1.3) * half_width_px, _uniform(pictures, 20, 70))
    level = pictures.mean((1, 2), keepdim=True) * _uniform(pictures, 0.1, 2)
    return pictures.lerp(
        level * (1 + _clouds(pictures, random.choice([5, 12, 30])) * _uniform(pictures, 0, 0.2)), shape
    )


def sunglasses(pictures: Tensor) -> Tensor:
    x, y = _pixels(pictures)
    x, y = (x - MIDDLE_X_PX).abs() - EYE_SPACING_PX / 2, y - MIDDLE_Y_PX - _uniform(pictures, 0, 8)
    lenses = _oval(x, y, _uniform(pictures, 35, 45), _uniform(pictures, 23, 36), power=4)
    reflection = _uniform(pictures, 3, 35) + _clouds(pictures, 12).relu_() * _uniform(pictures, 0, 30)
    return pictures.lerp(pictures * _uniform(pictures, -0.3, 0.3).relu_() + reflection, lenses)


def picture_edge(pictures: Tensor) -> Tensor:
    """The frame ends above or below the eyes, and its last row is repeated as the crop repeats it."""
    y = _pixels(pictures)[1]
    rows = y.clamp(_uniform(pictures, -25, 26), _uniform(pictures, 72, 105)).long()
    return pictures.gather(1, rows.expand_as(pictures))


def noise(pictures: Tensor, strongest: float) -> Tensor:
    return torch.addcmul(pictures, torch.randn_like(pictures), strongest * _uniform(pictures, 0, 1) ** 2)


def sharpening(pictures: Tensor) -> Tensor:
    soft = functional.avg_pool2d(pictures[:, None], 3, 1, 1, count_include_pad=False)[:, 0]
    return pictures.lerp(soft, _uniform(pictures, -2, 0))


def exposure(pictures: Tensor, dimmest: float) -> Tensor:
    return pictures * _uniform(pictures, math.log(dimmest), math.log(1.4)).exp()


@cache
def _block_cosines(size: int, device: torch.device) -> Tensor:
    steps = _steps(JPEG_BLOCK_PX, device)
    block = functional.normalize((steps[:, None] * (steps + 0.5) * math.pi / JPEG_BLOCK_PX).cos(), dim=1)
    return torch.block_diag(*[block] * (size // JPEG_BLOCK_PX))


def compression(pictures: Tensor) -> Tensor:
    """JPEG's block transform, with steps about those of qualities 20 to 90."""
    down, across = (_block_cosines(size, pictures.device) for size in pictures.shape[1:])
    x, y = _pixels(pictures)
    step = (9 + 7 * (x % JPEG_BLOCK_PX + y % JPEG_BLOCK_PX)) * _uniform(pictures, 0.2, 1.4)
    return down.T @ ((down @ pictures @ across.T / step).round_() * step) @ across


def shrink(pictures: Tensor, scale: Tensor, blur_px: float) -> Tensor:
    """Blur each picture, and shrink it by its (N, 1, 1) scale into the top left of its own canvas."""

    def weights(size: int) -> Tensor:
        steps = _steps(size, pictures.device)
        sources = ((steps[:, None] + 0.5) / scale - 0.5).clamp(max=size - 1)
        width = torch.hypot(0.4 / scale, blur_px * _uniform(pictures, -0.5, 1).relu_()) * math.sqrt(2)
        return (steps / width - sources / width).square_().neg_().softmax(2)

    return weights(pictures.shape[1]) @ pictures @ weights(pictures.shape[2]).mT


def enlarge(pictures: Tensor, scale: Tensor) -> Tensor:
    """Undo the geometry of `shrink`."""
    across = functional.pad(scale[:, 0], (0, 1))
    return resample(pictures, (scale[:, 0] / 2 - 0.5).expand(-1, 2), across, across.flip(1))
