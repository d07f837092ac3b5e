"""The London photographs as skin textures and lid shapes for the head model."""

import csv
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from scipy.interpolate import CubicSpline, RBFInterpolator
from scipy.ndimage import map_coordinates

from gazeline_training.synthesis.head_model import IRISES_MM, HeadModel
from gazeline_training.synthesis.openings import OPENING_SIZE_PX, cut_opening

TEXTURE_BOX_MM = np.array([[-80, -90], [80, 102]])
"""A texture is the neutral head seen from the front, between these corners."""
TEXTURE_SIZE_PX = (480, 576)

# Numbers of the photographs' landmarks. Lids run from the outer corner to the inner.
_IRIS_EDGES = [(4, 8), (12, 16)]
_LIDS = [([18, 19, 20, 21, 22], [18, 28, 29, 30, 22]), ([27, 26, 25, 24, 23], [27, 33, 32, 31, 23])]
_OUTLINE = [109, 110, 111, *range(125, 134), 114, 113, 112, *range(144, 133, -1)]
_FACE = [55, 64, 69, 87, 93, 101, 129, 109, 112, 111, 114]
_FACE_VERTICES = [1147, 1140, 3360, 5708, 6213, 5533, 966, 1225, 3443, 367, 2608]
"""Where those landmarks are on the head model."""
_CHEEKS = [44, 45, 48, 49, 165, 166, 168, 169]
_HAIRLINE, _HEAD_OUTLINE = list(range(136, 143)), [149, 149, 150, 151, 152, 153, 153]
_ON_IRIS = np.array([[-0.55, 0.45], [-0.45, 0.45], [0.45, 0.45], [0.55, 0.45]])
"""In radii: clear of the pupil, the glint and the lids."""
_FOREHEAD_MM = np.array([[-55, 95], [0, 100], [55, 95]])
_CARUNCLE_MM = 3.5


@dataclass(frozen=True, eq=False)
class Portraits:
    """One row for each photograph. Colours are linear RGB."""

    textures_jpeg: np.ndarray
    openings: np.ndarray
    margins_mm: np.ndarray
    """(N, 2, M, 2): where `HeadModel.margins` lie, seen from the front, with the irises at `IRISES_MM`."""
    iris_radius_mm: np.ndarray
    iris_colour: np.ndarray
    sclera_colour: np.ndarray
    skin_colour: np.ndarray
    hair_colour: np.ndarray
    group: np.ndarray
    """The ethnicity that the sitter gave, so that small groups can be drawn more often."""
    averaged: np.ndarray
    """True for a blend of several people, which is nobody's face."""


def read_portraits(london: Path, head: HeadModel) -> Portraits:
    with (london / "people.csv").open(encoding="utf-8") as people:
        groups = {row["face_id"]: row["face_eth"].split("/")[0] for row in csv.DictReader(people)}
    groups |= {"african": "black", "easian": "east_asian", "wasian": "west_asian", "white": "white", "multi": "white"}
    flattener = _Flattener(head)
    rows = []
    for path in sorted(london.glob("neutral/*.jpg")) + sorted(london.glob("composite/*.jpg")):
        averaged = path.parent.name == "composite"
        rows.append((*flattener.flatten(path), groups[path.stem.split("_")[averaged]], averaged))
    textures, *columns = zip(*rows, strict=True)
    longest = max(map(len, textures))
    return Portraits(np.array([np.pad(jpeg, (0, longest - len(jpeg))) for jpeg in textures]), *map(np.array, columns))


class _Flattener:
    def __init__(self, head: HeadModel) -> None:
        margin_x_mm = head.vertices_mm[head.margins[0], 0]
        self.along = (margin_x_mm - margin_x_mm.min()) / np.ptp(margin_x_mm)
        self.upper_count = head.upper_lids.shape[1]
        pinned = np.r_[head.margins[:, ::2].ravel(), _FACE_VERTICES]
        pins_mm = np.vstack([head.vertices_mm[pinned, :2], _FOREHEAD_MM])
        (left, bottom), (right, top) = TEXTURE_BOX_MM
        x, y = ((np.arange(size) + 0.5) / size for size in TEXTURE_SIZE_PX)
        grid_mm = np.stack(np.meshgrid(left + x * (right - left), bottom + y * (top - bottom)), -1).reshape(-1, 2)
        self.warp = RBFInterpolator(pins_mm, np.eye(len(pins_mm)), smoothing=0.3)(grid_mm)

    def flatten(self, path: Path) -> tuple:
        """The first eight fields of `Portraits` for one photograph."""
        image = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR)
        assert image is not None
        landmarks_px = np.loadtxt(path.with_suffix(".tem"), skiprows=1, max_rows=189)
        grey = cv2.GaussianBlur(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY).astype(np.float32), (0, 0), 0.7)
        irises = np.array([_fit_limbus(grey, landmarks_px[a], landmarks_px[b]) for a, b in _IRIS_EDGES])
        cos, sin = (irises[1, :2] - irises[0, :2]) / (IRISES_MM[1, 0] - IRISES_MM[0, 0])
        mm_to_px = np.array([[cos, sin], [sin, -cos]])
        landmarks_mm = (landmarks_px - irises[0, :2]) @ np.linalg.inv(mm_to_px) + IRISES_MM[0]

        def to_px(points_mm: np.ndarray) -> np.ndarray:
            return (points_mm - IRISES_MM[0]) @ mm_to_px + irises[0, :2]

        def lids_mm(along: np.ndarray) -> np.ndarray:
            return np.array(
                [[_lid(landmarks_mm[up], -0.5, along), _lid(landmarks_mm[low], 0.15, along)] for up, low in _LIDS]
            )

        uppers_mm, lowers_mm = lids_mm(self.along).swapaxes(0, 1)
        margins_mm = np.hstack([uppers_mm[:, : self.upper_count], lowers_mm[:, self.upper_count :]])
        lids_px = to_px(lids_mm((np.arange(OPENING_SIZE_PX[0]) + 0.5) / OPENING_SIZE_PX[0]))
        openings = [cut_opening(image, low, up, iris) for (up, low), iris in zip(lids_px, irises, strict=True)]
        eyeballs = np.zeros(grey.shape, np.uint8)
        for margin in margins_mm:
            ring = np.vstack([margin[: self.upper_count], margin[: self.upper_count - 1 : -1]])
            ring = ring[abs(ring[:, 0]) > abs(ring[:, 0]).min() + _CARUNCLE_MM]
            cv2.fillPoly(eyeballs, [(to_px(ring) * 16).astype(np.int32)], 255, shift=4)
        whites = image[(eyeballs > 0) & (grey >= np.percentile(grey[eyeballs > 0], 75))]
        iris_px = irises[:, None, :2] + irises[:, None, 2:] * _ON_IRIS
        hair_px = np.linspace(landmarks_px[_HAIRLINE], landmarks_px[_HEAD_OUTLINE], 7)[2:5]
        iris, cheeks, hair = (_pixels_at(image, points) for points in (iris_px, landmarks_px[_CHEEKS], hair_px))

        face_mm = landmarks_mm[_FACE] * [0.97, 1]
        source_px = to_px(self.warp @ np.vstack([*margins_mm[:, ::2], face_mm, _FOREHEAD_MM]))
        source_px = source_px.reshape(*TEXTURE_SIZE_PX[::-1], 2).astype(np.float32)
        face = cv2.fillPoly(np.zeros_like(eyeballs), [landmarks_px[_OUTLINE].astype(np.int32)], 255)
        x_px, y_px = source_px[..., 0], source_px[..., 1]
        texture, skin, holes = (cv2.remap(picture, x_px, y_px, cv2.INTER_CUBIC) for picture in (image, face, eyeballs))
        texture = _continue_skin(cv2.inpaint(texture, (holes > 40).view(np.uint8), 2, cv2.INPAINT_TELEA), skin)
        jpeg = cv2.imencode(".jpg", texture, [cv2.IMWRITE_JPEG_QUALITY, 94])[1].ravel()
        colours = [(np.median(pixels, 0)[::-1] / 255) ** 2.2 for pixels in (iris, whites, cheeks, hair)]
        return jpeg, openings, margins_mm, irises[:, 2].mean() / np.hypot(cos, sin), *colours


def _pixels_at(image: np.ndarray, points_px: np.ndarray) -> np.ndarray:
    x, y = points_px.reshape(-1, 2).round().astype(int).T
    return image[y, x]


def _lid(landmarks_mm: np.ndarray, inset_mm: float, along: np.ndarray) -> np.ndarray:
    """Points on a lid's margin. Its landmarks sit on the lash line, and it lies `inset_mm` above them in the middle."""
    outer, width = landmarks_mm[0, 0], landmarks_mm[-1, 0] - landmarks_mm[0, 0]
    height = CubicSpline((landmarks_mm[:, 0] - outer) / width, landmarks_mm[:, 1], bc_type="natural")(along)
    return np.column_stack([outer + along * width, height + inset_mm * np.sin(np.pi * along)])


def _fit_limbus(grey: np.ndarray, edge_px: np.ndarray, other_edge_px: np.ndarray) -> np.ndarray:
    """x, y and radius of the iris. The landmarks are too loose for this, where 0.2 mm is a degree of gaze."""
    (x, y), radius = (edge_px + other_edge_px) / 2, abs(edge_px[0] - other_edge_px[0]) / 2
    around = np.radians(np.r_[-10:55:5, 125:195:5])  # the arcs that no lid covers
    best = np.array([x, y - 0.5, radius * 1.07])
    for reach_px in (4.0, 0.8):
        circles = best + reach_px * np.mgrid[-1:1:11j, -1:1:11j, -1:1:11j].reshape(3, -1).T
        cx, cy, r = circles.T[..., None]
        inside, outside = (
            map_coordinates(grey, [cy + (r + step) * np.sin(around), cx + (r + step) * np.cos(around)], order=1)
            for step in (-1, 1)
        )
        best = circles[np.sqrt(np.maximum(outside - inside, 0)).mean(1).argmax()]
    return best


def _continue_skin(texture: np.ndarray, face: np.ndarray) -> np.ndarray:
    """Replace what lies outside the face with the nearest skin's colour, for the ears and the neck."""
    inside = cv2.GaussianBlur(cv2.erode(face, np.ones((13, 13))).astype(np.float32) / 255, (0, 0), 3)[..., None]
    small = cv2.resize(np.dstack([texture * inside, inside]), None, fx=1 / 8, fy=1 / 8, interpolation=cv2.INTER_AREA)
    spread = cv2.resize(cv2.GaussianBlur(small, (0, 0), 5) + 1e-3 * small.mean((0, 1)), TEXTURE_SIZE_PX)
    return (texture * inside + spread[..., :3] / spread[..., 3:] * (1 - inside)).astype(np.uint8)
