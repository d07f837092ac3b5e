"""The heat map and the scan path, drawn over a picture of the screen."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import cv2
import numpy as np

from gazeline.recording.outputs import OVERLAY_STAMP
from gazeline.recording.painting import fit_into, write_centred
from gazeline.recording.samples import Samples
from gazeline.study.fixations import Fixation
from gazeline.study.heat import Heat
from gazeline.study.placement import Placement
from gazeline.study.trials import Trial

PLAIN_BGR = (40, 36, 34)
PICTURE_PX, TRIAL_PICTURE_PX = 3840, 640
MAX_PICTURED_TRIALS = 300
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


def picture_files(samples: Samples, whole: Trial, trials: list[Trial], picture: np.ndarray | None) -> dict[str, bytes]:
    """The heat map and the scan path of a recording and of its trials, by their files' names."""
    large, small = (Backdrop.of_screen(samples.screen_size_px, picture, px) for px in (PICTURE_PX, TRIAL_PICTURE_PX))
    jobs = [(f"trials/{trial.number:03}-{{}}.jpg", small, trial) for trial in trials[:MAX_PICTURED_TRIALS]]
    files = {}
    for pattern, backdrop, trial in [("{}.png", large, whole), *jobs]:
        heatmap = draw_heatmap(backdrop.image, screen_heat(samples, trial))
        for name, image in ("heatmap", heatmap), ("scanpath", draw_scanpath(backdrop, trial.fixations)):
            files[pattern.format(name)] = cv2.imencode(pattern[-4:], image)[1].tobytes() + OVERLAY_STAMP.encode()
    return files


def screen_heat(samples: Samples, trial: Trial) -> Heat:
    return Heat.of(samples, trial.rows, Placement(samples.screen_size_px, samples.screen_size_px))


def draw_heatmap(image: np.ndarray, heat: Heat) -> np.ndarray:
    """How long the gaze was at each place, from clear through blue to red at the most looked-at one."""
    if not (nearby_s := heat.nearby_s()).any():
        return image
    colours, opacity = _heat_colours(cv2.resize(nearby_s / nearby_s.max(), image.shape[1::-1]))
    return cv2.blendLinear(colours, image, opacity, 1 - opacity)


def legend_colours() -> list[str]:
    """The heat map's, in even steps and as CSS has them."""
    [colours], [opacities] = _heat_colours(np.linspace(0, 1, 16, dtype=np.float32)[None])
    return [f"#{r:02x}{g:02x}{b:02x}{round(255 * a):02x}" for (b, g, r), a in zip(colours, opacities, strict=True)]


def _heat_colours(shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return cv2.applyColorMap(cv2.convertScaleAbs(shares, alpha=215, beta=25), cv2.COLORMAP_TURBO), np.minimum(
        shares * 4, 0.7
    )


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
