"""From the mesh's points in a view to a face in the camera's axes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gazeline.face import canonical, landmarks
from gazeline.face.view import MIDDLE_PX, FaceView, bounds
from gazeline.geometry.pose import fit_similarity
from gazeline.geometry.warp import Warp
from gazeline.sources.frame import Frame

RELIEF = 1.2
"""The network draws faces too flat. On rendered heads, this much more depth makes turns come out at true size."""

_CLEAR_PRESENCE, _CLEAR_MISFIT_MM = 0.99, 9.0
_SAME_FACE_APART, _SAME_HEAD_SHARE = 0.2, 0.4
_LASH_LINE_MM = 1.0
_POINTS_TO_EYES = np.zeros((2, len(canonical.POINTS_MM)))
_POINTS_TO_EYES[[0, 0, 1, 1], landmarks.EYE_CORNERS] = 0.5


@dataclass(frozen=True, eq=False)
class Sighting:
    """What the network was shown, and what it answered."""

    view: FaceView
    picture: np.ndarray
    presence: float
    points_px: np.ndarray
    """(468, 3), float32: in the picture, with depth in the same unit."""


@dataclass(frozen=True, eq=False)
class MeshFit:
    """A face as colour alone shows it. Lengths take it to be of average size."""

    sighting: Sighting
    """The network's last look at the face."""
    landmarks_px: np.ndarray
    points_mm: np.ndarray
    eyes_mm: np.ndarray
    head_to_camera: np.ndarray
    misfit_mm: float
    """How far the points lie from the average face's."""
    in_frame: bool
    """At least one eye is in the picture."""
    clear: bool
    """The network is sure of a face, and both eyes are in the picture."""
    flat_px: np.ndarray
    """(468, 2): the points in the sighting's view."""
    carried_frames: int = 0
    """For how many frames optical flow has moved the sighting's points."""
    profile_view: FaceView | None = None
    """The detector's framing of a face in profile. Its points are then the average face's, laid over MTCNN's five."""

    @property
    def side_on(self) -> bool:
        return self.profile_view is not None

    @cached_property
    def next_view(self) -> FaceView:
        return self.profile_view or self.sighting.view.reframed(self.flat_px)

    @cached_property
    def origin_mm(self) -> np.ndarray:
        return (self.eyes_mm[0] + self.eyes_mm[1]) / 2

    @cached_property
    def distance_mm(self) -> float:
        return math.hypot(*self.origin_mm)

    @cached_property
    def turn_deg(self) -> float:
        """How far the nose points past the camera, positive to the view's right."""
        x, _, z = (self.sighting.view.camera_to_view @ self.head_to_camera[:, 2]).tolist()
        return math.degrees(math.atan2(-x, z))

    @cached_property
    def lid_gaps_mm(self) -> np.ndarray:
        gaps_mm = self.points_mm.take(landmarks.LOWER_LIDS, 0) - self.points_mm.take(landmarks.UPPER_LIDS, 0)
        return np.maximum(gaps_mm @ self.sighting.view.camera_to_view[1], _LASH_LINE_MM)

    @cached_property
    def box_px(self) -> np.ndarray:
        return np.array(bounds(self.landmarks_px))

    def overlaps(self, other: MeshFit) -> bool:
        """Whether the two lie on one head."""
        shared_px = np.minimum(self.box_px[2:], other.box_px[2:]) - np.maximum(self.box_px[:2], other.box_px[:2])
        smaller = min((each.box_px[2:] - each.box_px[:2]).prod() for each in (self, other))
        return bool(shared_px.clip(0).prod() > _SAME_HEAD_SHARE * smaller)


def posed(
    sighting: Sighting, frame: Frame, warp: Warp, carried_px: np.ndarray | None = None, carried_frames: int = 0
) -> MeshFit:
    """The fit of a sighting's points, or of `carried_px`: where optical flow has taken them since."""
    view, points_px = sighting.view, sighting.points_px.astype(float) if carried_px is None else carried_px
    flat_px = points_px[:, :2].copy()
    # Putting each point on its ray, at the depth that the network gives, undoes the perspective.
    rays = points_px.T - MIDDLE_PX
    rays[2] = view.focal_px
    points = (rays * (1 + points_px[:, 2] * (RELIEF / view.focal_px))).T @ view.camera_to_view
    px_per_mm, head_to_camera, origin = fit_similarity(canonical.POINTS_MM, points, canonical.RIGIDITY)
    points_mm, average_mm = points / px_per_mm, canonical.POINTS_MM @ head_to_camera.T + origin / px_per_mm
    misfit_mm = math.sqrt((canonical.RIGIDITY @ np.square(points_mm - average_mm)).sum())
    # The eyes lie on their own rays, but take their distance from the whole face, which is steadier.
    eyes_mm, average_eyes_mm = (_POINTS_TO_EYES @ each for each in (points_mm, average_mm))
    eyes_mm *= (np.vecdot(eyes_mm, average_eyes_mm) / np.vecdot(eyes_mm, eyes_mm))[:, None]

    landmarks_px = warp.to_image_px(flat_px)
    width_px, height_px = frame.size_px
    inside = [0 <= x < width_px and 0 <= y < height_px for x, y in landmarks_px.take(landmarks.EYE_REGION, 0).tolist()]
    return MeshFit(
        sighting=sighting,
        landmarks_px=landmarks_px,
        points_mm=points_mm,
        eyes_mm=eyes_mm,
        head_to_camera=head_to_camera,
        misfit_mm=misfit_mm,
        in_frame=any(inside[: len(landmarks.EYE_CORNERS)]),
        clear=all(inside) and sighting.presence > _CLEAR_PRESENCE and misfit_mm < _CLEAR_MISFIT_MM,
        flat_px=flat_px,
        carried_frames=carried_frames,
    )


def distinct(fits: Sequence[MeshFit]) -> list[MeshFit]:
    """One fit of each face: when people cross, two views end on the one in front."""
    kept: list[MeshFit] = []
    for fit in sorted(fits, key=lambda fit: (not fit.clear, fit.misfit_mm)):
        if all(fit.next_view.apart(other.next_view) > _SAME_FACE_APART for other in kept):
            kept.append(fit)
    return kept
