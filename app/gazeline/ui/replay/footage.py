"""A recording as pictures, for the window and the export alike: the screen at any moment, with the gaze on it."""

from bisect import bisect_right
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Self

import numpy as np

from gazeline.errors import GazelineError
from gazeline.recording.painting import fit_into
from gazeline.recording.recorded import Recorded, read_recorded
from gazeline.recording.samples import SCREEN_COLUMNS
from gazeline.recording.sidecar import ScreenVideoInfo, VideoInfo
from gazeline.study.fixations import Fixation, find_fixations
from gazeline.study.folder import Study, study_of
from gazeline.study.pictures import PLAIN_BGR
from gazeline.study.placement import Placement
from gazeline.study.settings import DEFAULT_SETTINGS
from gazeline.study.showings import Showing, find_showings
from gazeline.ui.replay import marks
from gazeline.ui.study.film import Film
from gazeline.ui.study.presentation import CROSS

FIXATIONS_STAY_S, TRAIL_S = 3.0, 0.4
CAMERA_SHARE = 0.36
"""The width of the camera's video, beside a screen of width 1."""
_ARROW_COLUMNS = ("origin_x_px", "origin_y_px", "gaze_x", "gaze_y")
_ROUNDING_S = 1e-5


class Footage:
    """Times are the recording's own. For one thread."""

    def __init__(self, recorded: Recorded) -> None:
        self.csv, self.recorded = recorded.rows.path, recorded
        self.markers, sidecar = self.recorded.markers, self.recorded.sidecar
        self.frames_s = np.unique(self.recorded.rows.numbers["time_s"])
        self.start_s, self.end_s = self.frames_s[[0, -1]].tolist()
        self.warnings = list(self.recorded.warnings)
        self._samples = self.recorded.samples if self.recorded.has_points else None
        self._marked_s = [marker.time_s for marker in self.markers]
        self._fixations = find_fixations(self._samples, DEFAULT_SETTINGS, self._marked_s) if self._samples else []
        self._fixations_s = [fixation.start_s for fixation in self._fixations]
        self._showings = self._find_showings()
        self._showings_s = [showing.start_s for showing in self._showings]
        self._arrows = np.column_stack([recorded.rows.column(name) for name in _ARROW_COLUMNS])
        self._films = ExitStack()
        self._screen = self._open(sidecar.screen_video if sidecar else None)
        self._camera = self._open(sidecar.video if sidecar else None)
        if not (self._samples or self._screen or self._camera):
            raise GazelineError(f"{self.csv}: nothing to replay, as it has no points on the screen and no video")
        self._stimulus: tuple[Showing, Film | np.ndarray] | None = None
        self._fitted: dict[str, tuple[np.ndarray, tuple[int, int], np.ndarray]] = {}
        first = self._screen or self._camera
        height, width = first[0].at(0).shape[:2] if first else (0, 0)
        self.screen_size_px = self._samples.screen_size_px if self._samples else (width, height)

    @classmethod
    def of(cls, csv: Path) -> Self:
        return cls(read_recorded(csv, None, {*SCREEN_COLUMNS, *_ARROW_COLUMNS}))

    @property
    def aspect(self) -> float:
        """The width of its pictures, over their height."""
        return self.screen_size_px[0] / self.screen_size_px[1] * (1 + CAMERA_SHARE * self._is_split)

    def label_at(self, time_s: float) -> str:
        number = bisect_right(self._marked_s, time_s + _ROUNDING_S)
        return self.markers[number - 1].label if number else ""

    def picture(self, time_s: float, height_px: int) -> np.ndarray:
        """BGR: the screen, with the camera's video beside it if there is one."""
        width_px = max(round(height_px * self.screen_size_px[0] / self.screen_size_px[1]), 2)
        time_s += _ROUNDING_S
        if not (self._samples or self._screen):
            return self._camera_picture(time_s, (width_px, height_px))
        picture = self._backdrop(time_s, (width_px, height_px))
        self._draw_gaze(picture, time_s)
        if self._is_split:
            return np.hstack([picture, self._camera_picture(time_s, (round(CAMERA_SHARE * width_px), height_px))])
        return picture

    def close(self) -> None:
        self._let_stimulus_go()
        self._films.close()

    @property
    def _is_split(self) -> bool:
        return bool(self._camera and (self._samples or self._screen))

    def _find_showings(self) -> list[Showing]:
        # The heat map of one picture keeps that picture among its results.
        study = study_of(self.csv) or Study(self.csv.with_suffix(""))
        try:
            return find_showings(self.recorded, study.stimuli()) if self._samples and study.exists else []
        except GazelineError as error:
            self.warnings.append(str(error))
            return []

    def _open(self, info: VideoInfo | ScreenVideoInfo | None) -> tuple[Film, float] | None:
        """The gaze can be replayed without a video that has been deleted."""
        if not info:
            return None
        try:
            return self._films.enter_context(closing(Film(self.csv.parent / Path(info.file).name))), info.start_s
        except GazelineError as error:
            self.warnings.append(str(error))
            return None

    def _backdrop(self, time_s: float, size_px: tuple[int, int]) -> np.ndarray:
        if self._screen:
            return self._fit("screen", self._screen[0].at(time_s - self._screen[1]), size_px)
        number = bisect_right(self._showings_s, time_s)
        if number and time_s < (showing := self._showings[number - 1]).trial.end_s:
            return self._fit("screen", self._shown(showing, time_s), size_px)
        picture = np.full((size_px[1], size_px[0], 3), (0, 0, 0) if self._showings else PLAIN_BGR, np.uint8)
        if self._showings and self.label_at(time_s) == CROSS:
            marks.draw_cross(picture)
        return picture

    def _shown(self, showing: Showing, time_s: float) -> np.ndarray:
        if not self._stimulus or self._stimulus[0] is not showing:
            self._let_stimulus_go()
            stimulus = showing.stimulus
            self._stimulus = showing, Film(stimulus.path) if stimulus.is_video else stimulus.picture()
        shown = self._stimulus[1]
        return shown.at(time_s - showing.start_s) if isinstance(shown, Film) else shown

    def _let_stimulus_go(self) -> None:
        if self._stimulus and isinstance(film := self._stimulus[1], Film):
            film.close()
        self._stimulus = None

    def _fit(self, slot: str, picture: np.ndarray, size_px: tuple[int, int]) -> np.ndarray:
        """A copy to draw on. A picture that stays is scaled only once."""
        last = self._fitted.get(slot)
        if not last or last[0] is not picture or last[1] != size_px:
            last = self._fitted[slot] = picture, size_px, fit_into(picture, size_px)
        return last[2].copy()

    def _draw_gaze(self, picture: np.ndarray, time_s: float) -> None:
        """Only since the last marker, so that looks at one stimulus never lie over the next."""
        if not (samples := self._samples):
            return
        number = bisect_right(self._marked_s, time_s)
        since_s = self._marked_s[number - 1] - _ROUNDING_S if number else -np.inf
        scale = picture.shape[0] / samples.screen_size_px[1]
        first, last = bisect_right(self._fixations_s, since_s), bisect_right(self._fixations_s, time_s)
        recent: list[tuple[int, Fixation]] = []
        for index in range(last - 1, first - 1, -1):
            if self._fixations[index].end_s < time_s - FIXATIONS_STAY_S:
                break
            recent.insert(0, (index - first + 1, self._fixations[index]))
        trail_px = np.empty((0, 2))
        row = int(np.searchsorted(samples.time_s, time_s, "right")) - 1
        if row >= 0 and samples.valid[row] and time_s < samples.end_s[row] + samples.period_s / 2:
            rows = slice(min(int(np.searchsorted(samples.time_s, max(since_s, time_s - TRAIL_S))), row), row + 1)
            trail_px = samples.points_px[rows][samples.valid[rows]] * scale
        marks.draw_trail(picture, trail_px)
        marks.draw_fixations(picture, recent, scale, time_s)
        for point_px in trail_px[-1:]:
            marks.draw_gaze(picture, point_px)

    def _camera_picture(self, time_s: float, size_px: tuple[int, int]) -> np.ndarray:
        assert self._camera
        frame, rows = self._camera[0].at(time_s - self._camera[1]), self.recorded.rows
        picture = self._fit("camera", frame, size_px)
        placement = Placement((frame.shape[1], frame.shape[0]), size_px)
        times_s = rows.numbers["time_s"]
        end = int(np.searchsorted(times_s, time_s, "right"))
        for row in range(int(np.searchsorted(times_s, times_s[max(end - 1, 0)])), end):
            x_px, y_px, *direction = self._arrows[row]
            if rows.text["status"][row] == "ok" and np.isfinite(self._arrows[row]).all():
                marks.draw_arrow(picture, placement.stimulus_to_screen((x_px, y_px)), np.array(direction))
        return picture
