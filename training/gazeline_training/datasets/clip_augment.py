"""Augmentation for clips. What belongs to the room, the camera or the face holds for a whole clip; noise is fresh."""

import math
import random
from collections.abc import Iterator

import torch
from torch import Tensor
from torch.nn import functional

from gazeline.gaze.planes import DEPTH_LEVELS_PER_MM, NEUTRAL
from gazeline_training.datasets.augment import AugmentSettings, degrade, tracked_eyes_px
from gazeline_training.datasets.average_relief import average_relief_mm
from gazeline_training.datasets.batches import Batch
from gazeline_training.datasets.clips import Clips, cut_clips
from gazeline_training.settings import Settings


class ClipAugmentSettings(Settings):
    """A name without a unit is the share of clips that get that augmentation."""

    grey: AugmentSettings = AugmentSettings()
    """Its strength scales the shares here too."""
    spared: float = 0.7
    """Faces that the face stage found have a real camera's faults already. This share gets no more in grey."""
    shake_px: float = 0.5
    noise_levels: float = 4.0
    no_colour: float = 0.1
    no_depth: float = 0.1
    average_depth: float = 0.15
    """Depth that has the average face's shape and a mesh's mistaken pose, which the network must not trust."""
    average_depth_error_deg: float = 8.0
    holes: float = 0.3
    depth_noise_mm: float = 2.0


def augmented_clips(batch: Batch, settings: ClipAugmentSettings) -> Clips:
    strength = settings.grey.strength
    if strength == 0:
        return cut_clips(batch)
    spoilt = ~(batch["tracked"][:, 0] & _chance(batch["row"], settings.spared))
    clips = cut_clips(batch, _eyes_px(batch, settings, spoilt))
    strips = clips.strips.transpose(0, 1).clone(memory_format=torch.contiguous_format)
    for frame in _with_the_same_draws(len(strips)):
        degrade(strips[frame], settings.grey)
    strips = strips.transpose(0, 1)
    if strips.shape[1] > 1:  # `degrade` gave every frame the same noise
        strips = (strips + torch.randn_like(strips) * _uniform(strips, 0, 1) ** 2 * settings.noise_levels).clamp(0, 255)
    strips = strips.where(spoilt[:, None, None, None], clips.strips)
    dimming = (strips.mean((1, 2, 3), keepdim=True) + 1) / (clips.strips.mean((1, 2, 3), keepdim=True) + 1)
    chroma = _spoilt_chroma((clips.planes[:, :, :2] - NEUTRAL) * dimming.clamp(max=1.5)[..., None], settings)
    planes = torch.cat([chroma + NEUTRAL, _spoilt_depth(clips, settings)], 2)
    return _mirrored(clips._replace(strips=strips, planes=planes), _chance(strips, 0.5))


def _with_the_same_draws(frames: int) -> Iterator[int]:
    seed = random.getrandbits(63)
    for frame in range(frames):
        random.seed(seed)
        torch.manual_seed(seed)
        yield frame


def _uniform(clips: Tensor, low: float, high: float) -> Tensor:
    """One value for each clip, to broadcast against them."""
    return torch.empty(len(clips), *[1] * (clips.ndim - 1), device=clips.device).uniform_(low, high)


def _chance(clips: Tensor, share: float) -> Tensor:
    return torch.rand(len(clips), device=clips.device) < share


def _clouds(like: Tensor, cell_px: int) -> Tensor:
    """Smooth noise for (B, C, H, W)."""
    cells = torch.randn(*like.shape[:2], *(size // cell_px + 1 for size in like.shape[2:]), device=like.device)
    return functional.interpolate(cells, like.shape[2:], mode="bilinear")


def _eyes_px(batch: Batch, settings: ClipAugmentSettings, spoilt: Tensor) -> Tensor:
    """(B, T, 2, 2). Corners that the mesh placed already ride with the lids."""
    batch = batch | {"rendered": batch["rendered"] & ~batch["tracked"]}
    frames = (
        {name: values[:, frame] for name, values in batch.items()}
        for frame in _with_the_same_draws(batch["row"].shape[1])
    )
    eyes_px = torch.stack([tracked_eyes_px(frame, settings.grey) for frame in frames], 1)
    eyes_px += torch.randn_like(eyes_px) * _uniform(eyes_px, 0, settings.shake_px)
    return eyes_px.where(spoilt[:, None, None, None], batch["corners_px"].unflatten(2, (2, 2)).mean(3))


def _spoilt_chroma(chroma: Tensor, settings: ClipAugmentSettings) -> Tensor:
    """(B, T, 2, H, W) about zero: softer, tinted unevenly, turned in hue, stronger or weaker, and blotchy."""
    frames = chroma.flatten(0, 1)
    soft = functional.avg_pool2d(frames, 5, 1, 2, count_include_pad=False).reshape(chroma.shape)
    chroma = chroma.lerp(soft, _uniform(chroma, 0, 1.5).clamp(max=1))
    chroma = chroma + _clouds(chroma[:, 0], 20)[:, None] * _uniform(chroma, 0, 4)
    chroma = chroma + torch.stack([-chroma[:, :, 1], chroma[:, :, 0]], 2) * _uniform(chroma, -0.3, 0.3)
    chroma = chroma * _uniform(chroma, 0.5, 1.4) + _clouds(frames, 4).reshape(chroma.shape) * _uniform(chroma, 0, 1.5)
    return chroma * (_uniform(chroma, 0, 1) > settings.no_colour * settings.grey.strength)


def _spoilt_depth(clips: Clips, settings: ClipAugmentSettings) -> Tensor:
    """The depth plane and the known plane, as (B, T, 2, H, W)."""
    strength = settings.grey.strength
    known = clips.planes[:, :, 3] / 255
    relief_mm = (clips.planes[:, :, 2] - NEUTRAL) / DEPTH_LEVELS_PER_MM / known.clamp(min=0.1)
    mistake_rad = torch.randn(len(known), 1, 2, device=known.device) * math.radians(settings.average_depth_error_deg)
    average_mm = average_relief_mm(clips.head_rad[..., :2].nan_to_num() + mistake_rad) * _uniform(known, 0.7, 1.3)
    off_face = average_mm.isnan()
    average_mm = average_mm.nan_to_num().lerp(relief_mm, _uniform(known, -0.3, 0.3).relu())
    average_mm = average_mm + _clouds(known[:, :1], 24) * 1.5 + _clouds(known, 3) * _uniform(known, 0, 2.5)
    averaged = _uniform(known, 0, 1) < settings.average_depth * strength
    relief_mm = average_mm.where(averaged, relief_mm)
    known = (~off_face * known.clamp(min=_uniform(known, -1, 4).clamp(max=1))).where(averaged, known)
    grain = torch.randn_like(known).lerp(_clouds(known, 4), _uniform(known, 0, 1))
    relief_mm = relief_mm + grain * _uniform(known, 0, 1) ** 2 * settings.depth_noise_mm + _uniform(known, -2, 2)
    holed = _uniform(known, 0, 1) < settings.holes * strength
    known = known * ~(holed & (_clouds(known[:, :1], 12) + _clouds(known, 3) / 2 > _uniform(known, 0, 1.5)))
    known = known * (_uniform(known, 0, 1) > settings.no_depth * strength)
    return torch.stack([(relief_mm * DEPTH_LEVELS_PER_MM * known + NEUTRAL).clamp(0, 255), known * 255], 2)


def _mirrored(clips: Clips, chosen: Tensor) -> Clips:
    sign = 1 - 2 * chosen[:, None].float()
    same = torch.ones_like(sign)
    return Clips(
        strips=clips.strips.flip(-1).where(chosen[:, None, None, None], clips.strips),
        planes=clips.planes.flip(-1).where(chosen[:, None, None, None, None], clips.planes),
        elapsed_s=clips.elapsed_s,
        angles_rad=clips.angles_rad * torch.stack([sign, same], 2),
        head_rad=clips.head_rad * torch.stack([sign, same, sign], 2),
    )
