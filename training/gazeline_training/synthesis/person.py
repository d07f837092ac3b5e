"""A random sitter: a head whose lids and skin come from photographs, with eyeballs placed to match them."""

from dataclasses import dataclass

import numpy as np

from gazeline.geometry.angles import unit
from gazeline_training.synthesis import materials
from gazeline_training.synthesis.assets import Assets
from gazeline_training.synthesis.chance import chance, sometimes
from gazeline_training.synthesis.eyeball import Eyeballs, place_eyeballs
from gazeline_training.synthesis.head_model import IRISES_MM, SIDES
from gazeline_training.synthesis.lids import Lids, random_arch, random_lids, random_slack_mm
from gazeline_training.synthesis.portraits import Portraits

GROUP_SHARES = {"white": 0.38, "east_asian": 0.3, "black": 0.16, "west_asian": 0.16}
"""Two thirds of the photographs are of white sitters; the world's eyes are not."""


@dataclass(frozen=True, eq=False)
class Avatar:
    vertices_mm: np.ndarray
    normals: np.ndarray
    origin_mm: np.ndarray
    """The mean of the four eye corners."""
    eyeballs: Eyeballs
    lids: Lids
    skin: materials.Skin
    eyes: materials.Eyes
    hair: materials.Hair
    glasses: materials.Glasses | None


def random_person(
    assets: Assets, rng: np.random.Generator, averaged: bool = False, glasses: bool | None = None
) -> Avatar:
    """`averaged` gives a plain head with one of the averaged faces, which are nobody's and may be shown."""
    head, rig, portraits = assets.head, assets.rig, assets.portraits
    identity = rng.normal(0, 0.3 if averaged else 0.9, len(rig.identities_mm)).astype(np.float32)
    vertices = head.vertices_mm + (identity @ rig.identities_mm).reshape(-1, 3)
    vertices -= vertices[head.margins.ravel()].mean(0) - head.vertices_mm[head.margins.ravel()].mean(0)
    width = np.ptp(vertices[head.margins, 0].mean(1)) / np.ptp(head.vertices_mm[head.margins, 0].mean(1))

    if averaged:
        photo = int(rng.choice(np.flatnonzero(portraits.averaged)))
        margins_mm, fullness = portraits.margins_mm[photo], 0.3
        skin, eyes, hair = materials.photographed_materials(portraits, photo)
    else:
        photo, other = _draw_photos(portraits, rng)
        share, mirrored = rng.uniform(-0.25, 0.5), chance(rng, 0.5)  # a negative share exaggerates the first face
        margins_mm = (1 - share) * portraits.margins_mm[photo] + share * portraits.margins_mm[other]
        margins_mm = margins_mm[::-1] * [-1, 1] if mirrored else margins_mm
        folded = portraits.group[photo] == "east_asian"
        margins_mm = _vary_lids(assets, margins_mm, sometimes(rng, 0.5 if folded else 0.15, 0, 1), rng)
        fullness = rng.uniform(0.3, 1) if folded else sometimes(rng, 0.45, 0, 0.9)
        skin = materials.random_skin(portraits, np.array([photo, other, max(share, 0)]), mirrored, rng)
        eyes, hair = materials.random_eyes(portraits, skin, rng), materials.random_hair(portraits, photo, rng)
        vertices[:, 2] += rig.bags * sometimes(rng, 0.3, 0, 2) + rig.canthus * folded * rng.uniform(0, 3)

    size, irises_mm = np.sqrt(width) * rng.normal(1, 0.025), IRISES_MM * [width, 1]
    margins_mm = (margins_mm - IRISES_MM[:, None]) * size + irises_mm[:, None]
    arch = random_arch(rig, rng)
    slack_mm = random_slack_mm(rig, arch, rng) * (not averaged)
    margins_mm[..., 1] -= slack_mm
    vertices[:, :2] += rig.warp @ (margins_mm[:, ::2].reshape(-1, 2) - vertices[rig.pins, :2]).astype(np.float32)
    vertices[:, 2] += rig.hood * 3.5 * fullness
    iris_radius_mm = np.clip(portraits.iris_radius_mm[photo] * size + rng.normal(0, 0.15), 5.2, 6.7)
    # People differ most in how high the iris sits between the lids. Exaggerating that makes a network read their shape.
    irises_mm[:, 1] += rng.normal(0, 0.65) * (not averaged)
    eyeballs = place_eyeballs(irises_mm, iris_radius_mm, vertices[head.margins], rng)
    if not averaged:
        vertices += np.tensordot(_random_expression(rng), head.expressions_mm, 1)

    normals = _normals(assets, vertices)
    vertices += normals * (rig.scalp**2 * rng.uniform(4, 14))[:, None]
    # The photograph has its own lid crease, which the mesh's would double or contradict.
    flatten = (rig.orbit * rng.uniform(0, 0.25 + 0.5 * fullness))[:, None]
    normals = unit(normals * (1 - flatten) + flatten * np.outer(vertices[:, 0] / 110, [1, 0, 0]) + flatten * [0, 0, 1])
    wears_glasses = chance(rng, 0.4) and not averaged if glasses is None else glasses
    return Avatar(
        vertices_mm=vertices,
        normals=normals.astype(np.float32),
        origin_mm=vertices[head.corners.ravel()].mean(0),
        eyeballs=eyeballs,
        lids=random_lids(rig, vertices, eyeballs, arch, slack_mm, rng),
        skin=skin,
        eyes=eyes,
        hair=hair,
        glasses=materials.random_glasses(eyeballs.centres_mm[1], rng) if wears_glasses else None,
    )


def _draw_photos(portraits: Portraits, rng: np.random.Generator) -> tuple[int, int]:
    """Two photographs to blend, usually of one group, so that lid shape and skin go together as in life."""
    groups = rng.choice(list(GROUP_SHARES), 2, p=list(GROUP_SHARES.values()))
    if chance(rng, 0.7):
        groups[1] = groups[0]
    first, second = (rng.choice(np.flatnonzero(portraits.group == group)) for group in groups)
    return int(first), int(second)


def _vary_lids(assets: Assets, margins_mm: np.ndarray, fold: float, rng: np.random.Generator) -> np.ndarray:
    """Lid shapes beyond the photographs': moved corners, an epicanthal fold, a narrow opening."""
    rig = assets.rig
    inner, outer = rig.along**3, (1 - rig.along) ** 3
    upper, lower = rig.arch * rig.is_upper, rig.arch * ~rig.is_upper
    amounts = (rng.normal(0, 1, 4) + rng.normal(0, 0.4, (2, 4))) * [0.7, 0.55, 0.2, 0.4]
    rise = amounts @ [inner, outer, upper, lower]
    ripples = np.sin(np.pi * np.arange(2, 6)[:, None] * rig.along) * [[0.22], [0.13], [0.08], [0.05]]
    rise += np.where(rig.is_upper, rng.normal(size=4) @ ripples, 0.7 * rng.normal(size=4) @ ripples)
    rise -= fold * (1.6 * inner + 0.8 * rig.is_upper * np.exp(-(((rig.along - 0.85) / 0.15) ** 2)))
    rise -= sometimes(rng, 0.25, 0, 0.6) * upper * np.maximum(margins_mm[..., 1] - IRISES_MM[0, 1] - 0.5, 0)
    outwards = (fold * 1.2 + rng.normal(0, 0.4)) * inner + rng.normal(0, 0.5) * outer
    return margins_mm + np.stack([np.outer(SIDES, outwards), rise], -1)


def _random_expression(rng: np.random.Generator) -> np.ndarray:
    brow, smile = rng.normal(0, 0.3), sometimes(rng, 0.2, 0, 0.8)
    return np.maximum([-brow, brow, brow, smile * rng.random(), smile * 0.6], 0, dtype=np.float32)


def _normals(assets: Assets, vertices: np.ndarray) -> np.ndarray:
    a, b, c = vertices.take(assets.head.triangles.T, axis=0)
    normals = assets.rig.triangles_of_vertex @ np.cross(b - a, c - a)
    return normals / (np.sqrt(np.einsum("ij,ij->i", normals, normals))[:, None] + 1e-9)
