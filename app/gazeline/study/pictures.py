"""The heat map and the scan path, drawn over a picture of the screen."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import cv2
import numpy as np

from gazeline.recording.painting import fit_into, write_centred
from gazeline.study.fixations import Fixation

PLAIN_BGR = (40, 36, 34)
HEAT_SIGMA = 0.02
"""As a share of the screen's longer side: about 1° at a desk, so no finer than a webcam can tell."""
HEAT_CELLS = 240
MAX_NUMBERED = 200
"""More numbers than this would only cover one another."""
_WHITE, _BLACK = (255, 255, 255), (0, 0, 0)


@dataclass(frozen=True, eq=False)
class Backdrop:
    image: np.ndarray
    scale: float
    """Picture pixels for each screen pixel."""

    @classmethod
    def of_screen(cls, screen_size_px: tuple[int, int], picture: np.ndarray | None, longest_px: int) -> Self:
        """The screen as it was while it showed `picture` whole, centred and as large as fits."""
        scale = min(1.0, longest_px / max(screen_size_px))
        width, height = _scaled(screen_size_px, scale)
        if picture is None:
            return cls(np.full((height, width, 3), PLAIN_BGR, np.uint8), scale)
        return cls(fit_into(picture, (width, height)), scale)

    @property
    def size_px(self) -> tuple[int, int]:
        return self.image.shape[1], self.image.shape[0]


def draw_heatmap(backdrop: Backdrop, points_px: np.ndarray, durations_s: np.ndarray) -> np.ndarray:
    """How long the gaze was at each place, from clear through blue to red at the most looked-at one."""
    width, height = backdrop.size_px
    columns, rows = _scaled(backdrop.size_px, HEAT_CELLS / max(width, height))
    x, y = (points_px * backdrop.scale).T
    seconds = np.histogram2d(y, x, (rows, columns), ((0, height), (0, width)), weights=durations_s)[0]
    if not seconds.any():
        return backdrop.image
    heat = cv2.GaussianBlur(seconds, (0, 0), HEAT_SIGMA * HEAT_CELLS, borderType=cv2.BORDER_CONSTANT)
    heat = cv2.resize((heat / heat.max()).astype(np.float32), (width, height))
    colours = cv2.applyColorMap(cv2.convertScaleAbs(heat, alpha=215, beta=25), cv2.COLORMAP_TURBO)
    opacity = np.minimum(heat * 4, 0.7)
    return cv2.blendLinear(colours, backdrop.image, opacity, 1 - opacity)


def draw_scanpath(backdrop: Backdrop, fixations: Sequence[Fixation]) -> np.ndarray:
    """Numbered discs, from dark to light in order of time, whose areas tell the fixations' durations."""
    image = backdrop.image.copy()
    if not fixations:
        return image
    longest_px = max(backdrop.size_px)
    unit_px = max(longest_px / 1920, 0.6)
    points = np.array([(fixation.x_px, fixation.y_px) for fixation in fixations]) * backdrop.scale
    centres = points.clip(-longest_px, 2 * longest_px).round().astype(int).tolist()
    shades = np.linspace(40, 255, len(fixations)).astype(np.uint8)[:, None]
    colours = cv2.applyColorMap(shades, cv2.COLORMAP_PLASMA)[:, 0].tolist()
    for (start, end), colour in zip(pairwise(centres), colours, strict=False):
        cv2.line(image, start, end, colour, round(2 * unit_px), cv2.LINE_AA)
    for fixation, centre, colour in zip(fixations, centres, colours, strict=True):
        radius_px = round(36 * unit_px * min(fixation.duration_s, 4) ** 0.5)
        cv2.circle(image, centre, radius_px, colour, cv2.FILLED, cv2.LINE_AA)
        cv2.circle(image, centre, radius_px, _WHITE, 1, cv2.LINE_AA)
    image = cv2.addWeighted(image, 0.75, backdrop.image, 0.25, 0)
    if len(fixations) <= MAX_NUMBERED:
        for number, (centre, shade) in enumerate(zip(centres, shades[:, 0], strict=True), 1):
            write_centred(image, str(number), centre, 15 * unit_px, _WHITE if shade < 180 else _BLACK)
    return image


def _scaled(size_px: tuple[int, int], scale: float) -> tuple[int, int]:
    return max(round(size_px[0] * scale), 1), max(round(size_px[1] * scale), 1)
