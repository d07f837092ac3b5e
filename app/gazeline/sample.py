"""A row of the gaze CSV."""

from dataclasses import dataclass, fields, replace
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from gazeline.geometry.angles import to_angles_rad

Status = Literal["ok", "unsure", "blink", "no_face"]


@dataclass(frozen=True, kw_only=True)
class GazeSample:
    """One face in one frame, or a frame with no face. What is unknown is None; a blink has no gaze."""

    frame: int
    time_s: float | None = None
    file: str | None = None
    face_id: int | None = None
    status: Status = "no_face"
    origin_x_mm: float | None = None
    origin_y_mm: float | None = None
    origin_z_mm: float | None = None
    origin_x_px: float | None = None
    origin_y_px: float | None = None
    gaze_x: float | None = None
    gaze_y: float | None = None
    gaze_z: float | None = None
    yaw_deg: float | None = None
    pitch_deg: float | None = None
    uncertainty_deg: float | None = None
    head_yaw_deg: float | None = None
    head_pitch_deg: float | None = None
    head_roll_deg: float | None = None
    left_openness: float | None = None
    right_openness: float | None = None
    screen_x_px: float | None = None
    screen_y_px: float | None = None
    screen_width_px: int | None = None
    screen_height_px: int | None = None

    @property
    def direction(self) -> np.ndarray | None:
        """The gaze as a unit vector in camera axes."""
        return None if self.gaze_x is None else np.array([self.gaze_x, self.gaze_y, self.gaze_z])

    @property
    def screen_px(self) -> np.ndarray | None:
        return None if self.screen_x_px is None else np.array([self.screen_x_px, self.screen_y_px])

    def looking(
        self, direction: np.ndarray, screen_px: ArrayLike | None = None, uncertainty_deg: float | None = None
    ) -> Self:
        """This sample with another gaze, in all the columns that tell it."""
        x, y, z = direction.tolist()
        yaw_deg, pitch_deg = np.degrees(to_angles_rad(direction)).tolist()
        screen_x_px, screen_y_px = (None, None) if screen_px is None else np.asarray(screen_px, float).tolist()
        return replace(
            self,
            gaze_x=x,
            gaze_y=y,
            gaze_z=z,
            yaw_deg=yaw_deg,
            pitch_deg=pitch_deg,
            uncertainty_deg=self.uncertainty_deg if uncertainty_deg is None else uncertainty_deg,
            screen_x_px=screen_x_px,
            screen_y_px=screen_y_px,
        )


COLUMNS = tuple(field.name for field in fields(GazeSample))
