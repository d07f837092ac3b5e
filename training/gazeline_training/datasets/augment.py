"""Clean crops made into what a face tracker and a cheap webcam would give, a whole batch at a time."""

import math

import torch
from torch import Tensor

from gazeline.geometry.normalisation import CROP_PX_PER_MM
from gazeline_training.angles import to_angles_rad
from gazeline_training.datasets import transforms
from gazeline_training.datasets.strips import EYE_SPACING_PX, Strips, cut_strips, eye_middles_px
from gazeline_training.datasets.transforms import sometimes
from gazeline_training.settings import Settings


class AugmentSettings(Settings):
    """A name without a unit is the share of pictures that get that augmentation."""

    strength: float = 1.0
    """Scales every share and the jitter. Zero turns augmentation off."""
    untouched: float = 0.0
    """Left as they are. A student that sees only spoiled pictures hedges on good ones too, and shrinks their angles."""
    untouched_slip: float = 0.0
    """The share of the jitter that even those get, so that the gaze does not change with every shift of the crop."""
    jitter_px: float = 1.2
    vertical_jitter_px: float = 1.8
    """Large, so that pitch is read from the eye and not from where some face mesh puts its corners."""
    lid_ride_mm: float = 0.7
    """How much further than true corners a mesh's rise with 20° of upward gaze. Added to rendered corners."""
    mesh_rise_mm: float = 1.0
    """How far above rendered corners the mesh puts its own."""
    misplaced_eye: float = 0.03
    gamma: float = 0.9
    random_filter: float = 0.3
    hair: float = 0.15
    uneven_light: float = 0.6
    mottling: float = 0.3
    glare: float = 0.2
    occluder: float = 0.15
    covered_eye: float = 0.04
    covered_eyes: float = 0.01
    sunglasses: float = 0.015
    camera: float = 0.9
    """The augmentations from here to `compression` happen within this share, at the camera's own scale."""
    blur_px: float = 1.4
    distant: float = 0.65
    least_eye_spacing_px: float = 35.0
    exposure: float = 0.5
    dimmest_gain: float = 0.35
    noise: float = 0.7
    noise_levels: float = 6.0
    sharpening: float = 0.3
    compression: float = 0.4
    picture_edge: float = 0.35


def augmented_strips(batch: dict[str, Tensor], settings: AugmentSettings) -> Strips:
    if not settings.untouched:
        strips = cut_strips(batch, tracked_eyes_px(batch, settings))
        degrade(strips.pictures, settings)
        return strips
    spoiled = torch.rand(len(batch["row"]), device=batch["row"].device) >= settings.untouched
    slips = torch.where(spoiled, 1, settings.untouched_slip)
    strips = cut_strips(batch, tracked_eyes_px(batch, settings, slips[:, None, None]))
    degrade(pictures := strips.pictures[spoiled], settings)
    strips.pictures[spoiled] = pictures
    return strips


def tracked_eyes_px(batch: dict[str, Tensor], settings: AugmentSettings, slips: Tensor | float = 1) -> Tensor:
    """(B, 2, 2): the eyes' middles as a face mesh might have placed them. With `slips` at zero, at its best."""
    eyes_px = eye_middles_px(batch)
    count = len(eyes_px)
    slip = torch.randn_like(eyes_px) + eyes_px.new_empty(count, 1, 2).normal_()
    slip *= 1 + (eyes_px.new_empty(count, 1, 1).uniform_() < 0.15)
    slip *= settings.jitter_px * (1 + 3 * (eyes_px.new_empty(count, 2, 1).uniform_() < settings.misplaced_eye))
    slip[..., 1] += eyes_px.new_empty(count, 1).normal_() * settings.vertical_jitter_px
    pitch_rad = to_angles_rad(torch.stack([batch["gaze"], batch["nose"]]))[..., 1]
    lids_raised = (pitch_rad[0] - pitch_rad[1])[:, None] / math.radians(20) + batch["openness"] - 1
    ride_mm = lids_raised.nan_to_num() * eyes_px.new_empty(count, 1).uniform_(0, 2 * settings.lid_ride_mm)
    rise_mm = (ride_mm + settings.mesh_rise_mm) * batch["rendered"][:, None]
    eyes_px[..., 1] -= rise_mm * (CROP_PX_PER_MM * (settings.strength > 0))
    return eyes_px + slip * settings.strength * slips


def degrade(pictures: Tensor, settings: AugmentSettings) -> None:
    """Spoil (B, 96, 192) strips in place, in the order that light meets each cause."""
    strength = settings.strength
    sometimes(pictures, strength * settings.gamma, transforms.gamma, 0.25)
    sometimes(pictures, strength * settings.random_filter, transforms.random_filter)
    sometimes(pictures, strength * settings.sunglasses, transforms.sunglasses)
    sometimes(pictures, strength * settings.hair, transforms.hair)
    sometimes(pictures, strength * settings.covered_eye, transforms.covered_eye, 45)
    sometimes(pictures, strength * settings.covered_eyes, transforms.covered_eye, 220)
    sometimes(pictures, strength * settings.uneven_light, transforms.uneven_light, 45, 0.2)
    sometimes(pictures, strength * settings.mottling, transforms.uneven_light, 5, 0.08)
    sometimes(pictures, strength * settings.glare / 2, transforms.glare, 8)
    sometimes(pictures, strength * settings.glare / 2, transforms.glare, 22)
    sometimes(pictures, strength * settings.occluder, transforms.occluder)
    sometimes(pictures, strength * settings.camera, lambda chosen: _through_camera(chosen, settings))
    sometimes(pictures, strength * settings.picture_edge, transforms.picture_edge)
    pictures.clamp_(0, 255)


def _through_camera(pictures: Tensor, settings: AugmentSettings) -> Tensor:
    distant, distance = pictures.new_empty(2, len(pictures), 1, 1).uniform_()
    scale = 1 - (distant < settings.distant) * distance * (1 - settings.least_eye_spacing_px / EYE_SPACING_PX)
    pictures = transforms.shrink(pictures, scale, settings.blur_px)
    sometimes(pictures, settings.exposure, transforms.exposure, settings.dimmest_gain)
    sometimes(pictures, settings.noise, transforms.noise, settings.noise_levels)
    sometimes(pictures, settings.sharpening, transforms.sharpening)
    sometimes(pictures, settings.compression, transforms.compression)
    return transforms.enlarge(pictures.clamp_(0, 255).round_(), scale)
