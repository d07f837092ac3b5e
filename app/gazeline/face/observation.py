"""One face in one frame, as every gaze model, profile and training cache sees it."""

from dataclasses import dataclass

import numpy as np

from gazeline.geometry.angles import head_rotation, unit
from gazeline.geometry.normalisation import Normalisation
from gazeline.sources.frame import Frame

EYE_SPACING_MM = 63.0


@dataclass(frozen=True, eq=False)
class Observation:
    """Pairs hold the person's right eye first. Corners run right outer, right inner, left inner, left outer."""

    face_id: int
    time_s: float | None
    eyes_mm: np.ndarray
    """(2, 3): the middle of each eye's two corners, in camera axes."""
    head_to_camera: np.ndarray
    camera_to_crop: np.ndarray
    crop: np.ndarray
    """The normalised colour picture of `geometry.normalisation`."""
    crop_corners_px: np.ndarray
    """(4, 2): the eye corners in the crop."""
    crop_depth_mm: np.ndarray | None = None
    """Depth behind the origin for each crop pixel, NaN where unknown."""
    landmarks_px: np.ndarray | None = None
    """(468, 2): the mesh in the frame, where the face stage ran."""
    clear: bool = True
    """False where the face stage doubts its own result, or the eyes are not in the picture."""
    onlooker: bool = False
    """True for anyone but the user, to whom alone a profile applies."""
    lid_gaps_mm: np.ndarray | None = None
    """(2,): between each eye's lids in the mesh."""
    side_on: bool = False
    """True for a face in profile: its pose and landmarks are rough, and its eyes cannot be read."""

    @property
    def origin_mm(self) -> np.ndarray:
        return (self.eyes_mm[0] + self.eyes_mm[1]) / 2


def observe(
    frame: Frame,
    face_id: int,
    eyes_mm: np.ndarray,
    head_to_camera: np.ndarray,
    corners_px: np.ndarray,
    landmarks_px: np.ndarray | None = None,
) -> Observation:
    """Normalise a face whose place in the frame is known."""
    view = Normalisation.facing(frame.camera, (eyes_mm[0] + eyes_mm[1]) / 2, head_to_camera)
    return Observation(
        face_id=face_id,
        time_s=frame.time_s,
        eyes_mm=eyes_mm,
        head_to_camera=head_to_camera,
        camera_to_crop=view.camera_to_crop,
        crop=view.crop(*frame.pixels.around(view.warp)),
        crop_corners_px=view.to_crop_px(corners_px),
        crop_depth_mm=None if frame.depth_mm is None else view.crop_depth_mm(frame.depth_mm),
        landmarks_px=landmarks_px,
    )


def observe_corners(frame: Frame, corners_px: np.ndarray, head_yaw_deg: float = 0.0) -> Observation:
    """An Observation from four given eye corners, for a picture that shows too little to find a face in."""
    right, left = unit(frame.camera.rays(corners_px).reshape(2, 2, 3).mean(1))
    yaw_rad = np.radians(head_yaw_deg)
    roll_rad = np.arctan2(left[1] - right[1], (left[0] - right[0]) / np.cos(yaw_rad))
    head_to_camera = head_rotation(yaw_rad, 0, roll_rad)
    across_mm = head_to_camera[:, 0] * EYE_SPACING_MM
    distances_mm = np.linalg.lstsq(np.column_stack([-right, left]), across_mm, rcond=None)[0]
    return observe(frame, 0, np.array([right, left]) * distances_mm[:, None], head_to_camera, corners_px)
