"""The colours and materials of a person. Each class is a struct of the same name in `shaders/common.glsl`.

Colours are linear RGB reflectances.
"""

from dataclasses import dataclass

import numpy as np

from gazeline_training.synthesis.chance import chance, log_uniform, sometimes, tint
from gazeline_training.synthesis.portraits import Portraits

NO_HAIR_MM = 200.0
_IRIS_HUES = np.array([[1.7, 0.85, 0.45], [1.35, 1.0, 0.5], [0.9, 1.1, 0.75], [0.7, 1.0, 1.4], [0.95, 1.0, 1.1]])
"""Brown, hazel, green, blue and grey."""


@dataclass(frozen=True, eq=False)
class Skin:
    photos: np.ndarray
    """The two textures, and the share of the second."""
    mirror: float
    tone: np.ndarray
    mean: np.ndarray
    second_gain: tuple[float, ...] = (1.0, 1.0, 1.0)
    """Brings the second texture to the first one's colour."""
    contrast: float = 1.0
    patchwork: float = 0.0
    warp_mm: float = 0.0
    blotches: float = 0.0
    """These three vary the share, the place and the shade of the textures over the face, alike on both sides. With
    so few photographs, a network would otherwise learn each sitter by heart."""
    socket_shade: float = 0.0
    shine: float = 0.04
    gloss: float = 20.0
    liner: float = 0.0
    liner_mm: float = 1.0
    eye_shadow: float = 0.0
    wrinkles: float = 0.0
    shirt: tuple[float, ...] = (0.05, 0.09, 0.16)
    seed: tuple[float, ...] = (0.3, 0.7)


@dataclass(frozen=True, eq=False)
class Eyes:
    iris: np.ndarray
    sclera: np.ndarray
    photographed: float = 0.0
    """How far the white of the eye is the photograph's."""
    photo_gain: float = 1.0
    caruncle: float = 0.87
    """Where the ball ends, on the way from the outer corner to the inner."""
    iris_shadow: float = 0.3
    pupil_mm: float = 1.9
    iris_grain: float = 0.18
    limbus_shade: float = 0.5
    limbus_mm: float = 0.6
    iris_height: float = 0.97
    lid_shadow: float = 0.5
    lid_shadow_mm: float = 2.2
    corner_shade: float = 0.35
    lower_rim_mm: float = 0.6
    upper_rim_mm: float = 0.7
    wetness: float = 0.5
    lashes: float = 0.012


@dataclass(frozen=True, eq=False)
class Hair:
    colour: np.ndarray
    fringe_end_mm: float = NO_HAIR_MM
    """How far down a fringe reaches, in model axes."""
    fringe_density: float = 0.0
    fringe_lean: float = 0.0
    side_end_mm: float = NO_HAIR_MM


@dataclass(frozen=True, eq=False)
class Glasses:
    centre_mm: np.ndarray
    """The middle of the left lens."""
    half_size_mm: np.ndarray
    squareness: float
    taper: float
    wrap: float
    tilt: float
    power_per_mm: float
    """A thousandth of the dioptres."""
    rim_mm: float
    lower_rim: float
    depth_mm: float
    arm_mm: float
    colour: np.ndarray
    reflectance: np.ndarray
    glare: float
    transmission: float
    edge_light: float
    pads: float


def photographed_materials(portraits: Portraits, photo: int) -> tuple[Skin, Eyes, Hair]:
    skin = Skin(np.array([photo, photo, 0]), 1.0, np.ones(3), portraits.skin_colour[photo])
    eyes = Eyes(portraits.iris_colour[photo] * 0.9, portraits.sclera_colour[photo] * 1.15)
    return skin, eyes, Hair(portraits.hair_colour[photo])


def random_skin(portraits: Portraits, photos: np.ndarray, mirrored: bool, rng: np.random.Generator) -> Skin:
    darker = log_uniform(rng, 0.25, 1) if chance(rng, 0.2) else log_uniform(rng, 0.8, 1.25)
    return Skin(
        photos=photos,
        mirror=-1.0 if mirrored else 1.0,
        tone=darker ** np.array([0.85, 1.05, 1.2]) * tint(rng, 0.06),
        mean=portraits.skin_colour[int(photos[0])],
        second_gain=tuple(portraits.skin_colour[int(photos[0])] / portraits.skin_colour[int(photos[1])]),
        patchwork=sometimes(rng, 0.6, 0, 1.2),
        warp_mm=sometimes(rng, 0.75, 0.3, 1.6),
        blotches=sometimes(rng, 0.7, 0, 0.28),
        socket_shade=sometimes(rng, 0.5, 0, 0.7),
        contrast=rng.uniform(0.75, 1.35),
        shine=log_uniform(rng, 0.01, 0.2),
        gloss=log_uniform(rng, 8, 60),
        liner=sometimes(rng, 0.25, 0.3, 0.95),
        liner_mm=rng.uniform(0.6, 2.2),
        eye_shadow=sometimes(rng, 0.3, -0.2, 0.6),
        wrinkles=sometimes(rng, 0.3, 0, 0.22),
        shirt=tuple(log_uniform(rng, 0.02, 0.6) * tint(rng, 0.6)),
        seed=tuple(rng.random(2)),
    )


def random_eyes(portraits: Portraits, skin: Skin, rng: np.random.Generator) -> Eyes:
    brightness = log_uniform(rng, 0.3, 0.7) if chance(rng, 0.15) else log_uniform(rng, 0.6, 1.45)
    sclera = portraits.sclera_colour[int(skin.photos[0])] * brightness * skin.tone[1] ** 0.4
    dark = chance(rng, 0.7)
    iris = log_uniform(rng, 0.015, 0.14) if dark else log_uniform(rng, 0.1, 0.45)
    return Eyes(
        iris=sclera[1] * iris * _IRIS_HUES[0 if dark else rng.integers(len(_IRIS_HUES))] * tint(rng, 0.1),
        sclera=sclera,
        photographed=min(sometimes(rng, 0.65, 0.4, 2), 1),
        photo_gain=brightness * skin.tone[1] ** 0.4,
        caruncle=rng.uniform(0.8, 0.93),
        iris_shadow=rng.uniform(0, 0.9),
        pupil_mm=rng.uniform(1, 3.2),
        iris_grain=rng.uniform(0.05, 0.3),
        limbus_shade=rng.uniform(0.2, 1),
        limbus_mm=rng.uniform(0.25, 1.1),
        iris_height=rng.uniform(0.93, 1),
        lid_shadow=rng.uniform(0.15, 0.8),
        lid_shadow_mm=rng.uniform(1, 4),
        corner_shade=rng.uniform(0, 0.65),
        lower_rim_mm=rng.uniform(0.2, 1.1),
        upper_rim_mm=rng.uniform(0.2, 1.3),
        wetness=log_uniform(rng, 0.1, 1.5),
        lashes=log_uniform(rng, 0.003, 0.05),
    )


def random_hair(portraits: Portraits, photo: int, rng: np.random.Generator) -> Hair:
    own = portraits.hair_colour[photo] * log_uniform(rng, 0.4, 1.3)
    return Hair(
        colour=own if chance(rng, 0.85) else log_uniform(rng, 0.1, 0.6) * tint(rng, 0.15),
        fringe_end_mm=rng.uniform(38, 75) if chance(rng, 0.25) else NO_HAIR_MM,
        fringe_density=rng.uniform(-1.5, 1.5),
        fringe_lean=rng.normal(0, 0.4),
        side_end_mm=rng.uniform(-150, 30) if chance(rng, 0.4) else NO_HAIR_MM,
    )


def random_glasses(left_eye_mm: np.ndarray, rng: np.random.Generator) -> Glasses:
    """Glasses for a head whose left eyeball has this centre."""
    slipped = sometimes(rng, 0.3, 0, 6) * np.array([0, -1, 0.6])
    centre_mm = left_eye_mm + rng.uniform([0, -8, 23], [3.5, 3.5, 30]) + slipped
    thin = chance(rng, 0.5)
    rim_mm = rng.uniform(0.35, 0.9) if thin else rng.uniform(1, 2.8)
    return Glasses(
        centre_mm=centre_mm,
        half_size_mm=np.array([centre_mm[0] - rng.uniform(6.5, 10), rng.uniform(11.5, 22)]),
        squareness=rng.uniform(2, 5),
        taper=rng.uniform(-0.1, 0.25),
        wrap=rng.uniform(0, 0.15),
        tilt=rng.uniform(0, 0.2),
        power_per_mm=(rng.uniform(-7, 0) if chance(rng, 0.85) else rng.uniform(0, 3)) / 1000,
        rim_mm=rim_mm,
        lower_rim=rng.uniform(0, 0.8) if chance(rng, 0.35) else 1.0,
        depth_mm=rng.uniform(1.5, 5) * min(rim_mm, 1),
        arm_mm=rng.uniform(0.7, 3) if thin else rng.uniform(2, 5),
        colour=(log_uniform(rng, 0.005, 0.06) if chance(rng, 0.7) else log_uniform(rng, 0.06, 0.9)) * tint(rng, 0.4),
        reflectance=log_uniform(rng, 0.003, 0.08) * np.exp(rng.normal(0, 0.35, 3)),
        glare=log_uniform(rng, 0.02, 0.5) if chance(rng, 0.4) else 0.0,
        transmission=rng.uniform(0.7, 1),
        edge_light=rng.uniform(0, 0.35),
        pads=float(thin),
    )
