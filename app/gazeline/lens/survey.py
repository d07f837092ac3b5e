"""Gathering views of the board until they fix the lens, and saying which are still needed."""

from itertools import product
from math import inf

import cv2
import numpy as np

from gazeline.errors import GazelineError
from gazeline.geometry.camera import Camera
from gazeline.lens.board import BoardView, find_board
from gazeline.lens.fit import FEWEST_VIEWS, LensFit, fit_lens
from gazeline.sources.frame import Frame

PARTS = 3
"""The picture is divided into this many parts each way."""
WANTED_VIEWS = 12
WANTED_TILTED = 4
TILTED_DEG = 20
MOST_VIEWS = 40

_CORNERS_A_PART = 8
_FASTEST = 0.06
"""Picture widths a second. A webcam reads its rows one after another, and so shears a board that moves."""
_NEW_PLACE, _NEW_TILT_DEG = 0.12, 12
_NAMES = [["top left", "top", "top right"], ["left", "middle", "right"], ["bottom left", "bottom", "bottom right"]]


class Survey:
    """Give it frames in order. A `live` camera's count only while the board is held still. It keeps no picture."""

    def __init__(self, live: bool) -> None:
        self.live = live
        self.seen = np.zeros((PARTS, PARTS), bool)
        """Which parts of the picture have had a view."""
        self.views: list[BoardView] = []
        self.newest: BoardView | None = None
        self._moving = False
        self._newest_s = -inf
        self._size_px = (0, 0)
        self._poses: list[tuple[np.ndarray, np.ndarray]] = []
        self._fit: LensFit | None = None

    def look(self, frame: Frame) -> None:
        size_px = frame.size_px
        view, before, before_s = find_board(frame.image), self.newest, self._newest_s
        self.newest, self._newest_s = view, frame.position_s
        if view is None:
            return
        if self.views and size_px != self._size_px:
            sizes = "{}×{}, and the pictures before it are {}×{}".format(*size_px, *self._size_px)
            raise GazelineError(f"{frame.file or 'a picture'} is {sizes}. Use one camera, at one size and one way up")
        self._size_px = size_px
        allowed_px = _FASTEST * size_px[0] * (frame.position_s - before_s)
        self._moving = self.live and (before is None or _shift_px(before, view) > allowed_px)
        if not self._moving:
            self._consider(view)

    @property
    def done(self) -> bool:
        wanted = self.seen.all() and self._tilted >= WANTED_TILTED and len(self.views) >= WANTED_VIEWS
        return bool(wanted) and self._fitted().sure

    @property
    def full(self) -> bool:
        """More views would not help."""
        return len(self.views) >= MOST_VIEWS and bool(self.seen.all()) and self._tilted >= WANTED_TILTED

    def unseen(self, mirrored: bool = False) -> list[str]:
        seen = self.seen[:, ::-1] if mirrored else self.seen
        return [_NAMES[row][column] for row, column in product(range(PARTS), repeat=2) if not seen[row, column]]

    def advice(self, mirrored: bool = False) -> str:
        """What to do next. In a mirrored picture, left is the user's own left."""
        if self.newest is None:
            return "Show the checkerboard to the camera, near enough to fill a third of the picture."
        if self._moving:
            return "Hold it still."
        if unseen := self.unseen(mirrored):
            return f"Move it to the {unseen[0]} of the picture, tilt it a little, and hold it still."
        return "Tilt it by about 30°, each time another way, and hold it still."

    def result(self) -> LensFit:
        """Better no lens than a wrong one: this raises unless the views fix it."""
        if not self.views:
            raise GazelineError("no checkerboard was found. `gazeline lens --board board.png` makes one")
        if len(self.views) < FEWEST_VIEWS:
            raise GazelineError(f"the lens needs {FEWEST_VIEWS} different views of the board, not {len(self.views)}")
        if not (fit := self._fitted()).fits:
            raise GazelineError(
                f"the corners are {fit.error_px:.1f} px from any lens. Keep the board flat, the camera's zoom fixed, "
                "and effects such as automatic framing off"
            )
        if self._tilted < WANTED_TILTED / 2 or not fit.sure:
            raise GazelineError("the views do not fix the focal length. Bring the board nearer, and tilt it more")
        if not (self.seen[[0, -1]].any(1).all() and self.seen[:, [0, -1]].any(0).all()):
            raise GazelineError(f"the board has still to be seen at the picture's {', '.join(self.unseen())}")
        return fit

    @property
    def _tilted(self) -> int:
        return sum(abs(normal[2]) <= np.cos(np.radians(TILTED_DEG)) for _, normal in self._poses)

    def _fitted(self) -> LensFit:
        self._fit = self._fit or fit_lens(self.views, self._size_px)
        return self._fit

    def _consider(self, view: BoardView) -> None:
        """Keeps a view that shows a part of the picture for the first time, or the board in a new place or tilt."""
        (width_px, height_px), (x_px, y_px) = self._size_px, view.corners_px.T
        shown = np.histogram2d(y_px, x_px, PARTS, [(0, height_px), (0, width_px)])[0] >= _CORNERS_A_PART
        place = np.append(view.corners_px.mean(0), 3 * view.corners_px.std(0).mean()) / width_px
        guess = Camera.typical(*self._size_px).matrix
        normal = cv2.Rodrigues(cv2.solvePnP(view.corners_on_board, view.corners_px, guess, None)[1])[0][:, 2]
        repeated = any(
            np.linalg.norm(place - old_place) < _NEW_PLACE and abs(normal @ old) > np.cos(np.radians(_NEW_TILT_DEG))
            for old_place, old in self._poses
        )
        tilt_wanted = self._tilted < WANTED_TILTED and abs(normal[2]) <= np.cos(np.radians(TILTED_DEG))
        if (shown & ~self.seen).any() or (not repeated and (len(self.views) < MOST_VIEWS or tilt_wanted)):
            self.views.append(view)
            self._poses.append((place, normal))
            self.seen, self._fit = self.seen | shown, None


def _shift_px(before: BoardView, after: BoardView) -> float:
    """From corners to the nearest earlier ones, since the same are not always found; and of the whole board."""
    apart_px = np.linalg.norm(after.corners_px[:, None] - before.corners_px, axis=2)
    whole_px = np.linalg.norm(after.corners_px.mean(0) - before.corners_px.mean(0))
    return float(max(np.median(apart_px.min(1)), whole_px if len(after.corners_px) == len(before.corners_px) else 0))
