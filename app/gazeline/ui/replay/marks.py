"""What a replay draws on its pictures. Sizes follow the picture's height."""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np

from gazeline.recording.painting import write_centred
from gazeline.study.fixations import Fixation
from gazeline.ui.study.screen import CROSS_SHARE

GAZE_BGR, FIXATION_BGR = (95, 85, 242), (180, 214, 53)
_DARK, _WHITE = (20, 16, 13), (255, 255, 255)
_FAR_PX = 2**15
"""OpenCV's coordinates overflow for gaze that is very far off the screen."""


def draw_cross(picture: np.ndarray) -> None:
    height, width = picture.shape[:2]
    length = round(2 * CROSS_SHARE * height)
    cv2.drawMarker(picture, (width // 2, height // 2), _WHITE, cv2.MARKER_CROSS, length, max(length // 10, 1))


def draw_fixations(picture: np.ndarray, fixations: Sequence[tuple[int, Fixation]], scale: float, time_s: float) -> None:
    """Numbered rings, whose areas grow with their durations so far."""
    unit = len(picture) / 100
    centres = [_whole(np.multiply((each.x_px, each.y_px), scale)) for _, each in fixations]
    for colour, width in (_DARK, round(0.3 * unit) + 3), (FIXATION_BGR, round(0.3 * unit) + 1):
        for start, end in pairwise(centres):
            cv2.line(picture, start, end, colour, max(width - 1, 1), cv2.LINE_AA)
        for centre, (_, each) in zip(centres, fixations, strict=True):
            radius = unit * (2.2 + 3 * min(min(each.end_s, time_s) - each.start_s, 3) ** 0.5)
            cv2.circle(picture, centre, round(radius), colour, width, cv2.LINE_AA)
    for centre, (number, _) in zip(centres, fixations, strict=True):
        cv2.circle(picture, centre, round(2.2 * unit), _DARK, cv2.FILLED, cv2.LINE_AA)
        write_centred(picture, str(number), centre, max(2.8 * unit, 8), _WHITE)


def draw_trail(picture: np.ndarray, points_px: np.ndarray) -> None:
    for start, end in pairwise(map(_whole, points_px)):
        cv2.line(picture, start, end, _WHITE, len(picture) // 500 + 1, cv2.LINE_AA)


def draw_gaze(picture: np.ndarray, point_px: np.ndarray) -> None:
    for colour, share in (_WHITE, 0.015), (GAZE_BGR, 0.0115):
        cv2.circle(picture, _whole(point_px), max(round(share * len(picture)), 2), colour, cv2.FILLED, cv2.LINE_AA)


def draw_arrow(picture: np.ndarray, origin_px: np.ndarray, direction: np.ndarray) -> None:
    """`direction` is the part of the gaze's unit vector that lies in the picture's plane."""
    side = min(picture.shape[:2])
    tip_px = origin_px + 0.45 * side * direction
    cv2.arrowedLine(picture, _whole(origin_px), _whole(tip_px), FIXATION_BGR, side // 200 + 1, cv2.LINE_AA, 0, 0.2)


def _whole(point_px: np.ndarray) -> list[int]:
    whole: list[int] = np.floor(point_px).clip(-_FAR_PX, _FAR_PX).astype(int).tolist()
    return whole
