"""The checkerboard: the picture to print or show, and finding it in a camera's."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from gazeline.errors import GazelineError
from gazeline.storage.atomic import write_atomically
from gazeline.storage.outputs import Kind, guarded

SQUARES = (10, 7)

_SQUARE_PX = 200
_SEARCH_PX = 960
_FEWEST_CORNERS = (4, 4)


@dataclass(frozen=True, eq=False)
class BoardView:
    corners_px: np.ndarray
    """(N, 2): where four squares meet."""
    corners_on_board: np.ndarray
    """(N, 3): the same corners, counted in squares. Their size does not matter to the lens."""


def board_picture(square_px: int = _SQUARE_PX) -> np.ndarray:
    """Grey, with the white border that the corner finder needs."""
    squares = np.indices(SQUARES[::-1]).sum(0) % 2 * 255
    return np.pad(squares, 1, constant_values=255).repeat(square_px, 0).repeat(square_px, 1).astype(np.uint8)


def save_board(path: Path) -> None:
    if path.suffix.lower() != ".png":
        raise GazelineError(f"cannot write {path}: the board is a picture, so its name must end in .png")
    content = cv2.imencode(".png", board_picture())[1].tobytes()
    with guarded(path, (), Kind("the checkerboard", lambda path: path.read_bytes() == content)):
        write_atomically(path, content)


def find_board(image: np.ndarray) -> BoardView | None:
    """Any checkerboard of five squares or more each way, or as much of one as is in the picture."""
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    scale = min(_SEARCH_PX / max(grey.shape), 1)
    small = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    cv2.setRNGSeed(0)  # The finder draws random numbers, and a picture should always give the same corners.
    found, corners_px, layout = cv2.findChessboardCornersSBWithMeta(small, _FEWEST_CORNERS, cv2.CALIB_CB_LARGER)
    if not found:
        return None
    grid_px = (corners_px.reshape(*layout.shape, 2) + 0.5) / scale - 0.5
    square_px = min(np.linalg.norm(np.diff(grid_px, axis=axis), axis=2).min() for axis in (0, 1))
    reach_px = int(np.clip(0.4 * square_px, 2, 12 / scale))
    rows, columns = np.indices(layout.shape).reshape(2, -1)
    corners_px, on_board = grid_px.reshape(-1, 2), np.column_stack([columns, rows, 0 * rows])
    inside = ((corners_px > reach_px) & (corners_px < np.subtract(grey.shape[::-1], reach_px + 1))).all(1)
    inside &= _are_crossings(grey, grid_px)
    if inside.sum() < np.prod(_FEWEST_CORNERS):
        return None
    until = cv2.TERM_CRITERIA_EPS | cv2.TERM_CRITERIA_COUNT, 40, 0.005
    corners_px = cv2.cornerSubPix(grey, corners_px[inside].astype(np.float32), (reach_px,) * 2, (-1, -1), until)
    return BoardView(corners_px.reshape(-1, 2), on_board[inside].astype(np.float32))


def _are_crossings(grey: np.ndarray, grid_px: np.ndarray) -> np.ndarray:
    """The finder can add corners from the board's border or under a finger. At a true one, opposite squares match."""
    down, across = np.gradient(grid_px, axis=(0, 1))
    places = [grid_px + step / 4 for step in (down + across, down - across, -down - across, across - down)]
    a, b, c, d = (
        cv2.remap(grey, place.astype(np.float32), None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE).astype(int)
        for place in places
    )
    return (abs(a + c - b - d) > 2 * (abs(a - c) + abs(b - d))).ravel()
