"""Frame to Observations: the mesh follows faces from frame to frame, and MTCNN looks for more now and then."""

import math
from dataclasses import replace

import cv2

from gazeline.errors import GazelineError
from gazeline.face import landmarks
from gazeline.face.change import ChangeDetector
from gazeline.face.fit import MeshFit
from gazeline.face.mesh import FaceMesh
from gazeline.face.observation import Observation, observe
from gazeline.face.people import People
from gazeline.face.schedule import SearchSchedule
from gazeline.face.search import FaceSearch
from gazeline.face.seat import REACH_MM
from gazeline.face.track import FaceTrack
from gazeline.sources.frame import Frame

MOST_FACES = 32

_BLUR_S, _FLICKER_FRAMES = 0.15, 2
_CUT_SHARE, _APPEARED_SHARE = 0.2, 0.4
"""How much changes from one frame to the next: of a picture that was cut to, and of a face that was not there."""
_JOSTLED_SHARE = 0.1
_BYSTANDERS_EVERY_S = 1.0


class FaceFollower:
    """Runs on the CPU on every machine: its networks are too small to gain from a GPU."""

    def __init__(self, max_faces: int = 1, threads: int = 1) -> None:
        self.max_faces = max_faces
        self.reach_mm = REACH_MM
        """A face further away than this is background."""
        cv2.setNumThreads(1)  # waking its pool costs more than these small warps do
        self._search = FaceSearch(FaceMesh(threads), threads)
        self.reset()

    @property
    def max_faces(self) -> int:
        return self._max_faces

    @max_faces.setter
    def max_faces(self, count: int) -> None:
        if not 1 <= count <= MOST_FACES:
            raise GazelineError(f"the number of faces must be between 1 and {MOST_FACES}, not {count}")
        self._max_faces = count

    def reset(self) -> None:
        """Forget everyone."""
        self._people, self._change, self._schedule = People(), ChangeDetector(), SearchSchedule()
        self._time_s = -math.inf
        self.confirmed_id: int | None = None
        """A face that has shown that it is at the screen. It takes the seat, unless someone else holds that."""

    def observe(self, frame: Frame) -> list[Observation]:
        """Up to `max_faces` faces, the user first."""
        time_s = frame.time_s or 0.0
        if frame.time_s is None or time_s < self._time_s:
            self.reset()
        step_s, self._time_s = time_s - self._time_s, math.inf if frame.time_s is None else time_s
        people, count = self._people, self.max_faces
        people.forget(time_s)
        self._change.add(frame.pixels)

        followed = people.first(count, time_s)
        jostled = any(self._is_jostled(person.fit) for person in followed)
        due = self._schedule.is_due(people, time_s, step_s, calm=count == 1 and not jostled)
        replaced = [person for person in people.everyone if self._is_new(person.fit)]
        sought = [
            person
            for person in people.everyone
            if _is_sought(person, jostled or person in followed, due, time_s) or (person.visible and person in replaced)
        ]
        fits = self._find(frame, sought, due, cut=any(person in replaced for person in sought))
        people.update(fits, sought, time_s, appeared=[fit for fit in fits if self._is_new(fit)])
        people.assign_seat(time_s, self.reach_mm, self.confirmed_id)
        return [
            _observation(frame, person, person is not people.seat.user)
            for person in people.first(count, time_s)
            if person.visible and person.seen_s == time_s
        ]

    def _find(self, frame: Frame, sought: list[FaceTrack], due: bool, cut: bool) -> list[MeshFit]:
        """The faces of the `sought`, and those that a search adds if one is called for."""
        people, change, time_s = self._people, self._change, frame.time_s or 0.0
        fits = self._search.followed(frame, [person.fit for person in sought])
        lost = len(fits) < sum(person.visible for person in sought)
        cut = cut or change.abrupt_share > _CUT_SHARE
        if not (fits or lost):
            arrival = self._schedule.is_arrival(change.abrupt_share, expected=cut or bool(people.everyone))
            due, cut = due or arrival, cut and arrival
        if not (due or lost or cut) or change.unlit:
            return fits
        if fits or lost or change.changed_since_search(frame.image, time_s):
            others = [person.fit for person in people.everyone if person.visible and person not in sought]
            # An onlooker who is followed meanwhile must not hide the user's return, however near they are.
            wanted = self.max_faces + bool(fits and people.seat.awaited)
            fits = self._search.extended(frame, fits, wanted, others, cut)
        self._schedule.searched(time_s, change.abrupt_share, found=bool(fits or lost))
        return fits

    def _is_jostled(self, fit: MeshFit) -> bool:
        """Whether something moves beside this face. If it is another, both must be followed before they cross."""
        left, top, right, bottom = fit.box_px.tolist()
        beside_px = [2 * left - right, top, left, bottom], [right, top, 2 * right - left, bottom]
        return any(self._change.abrupt_share_of(box_px) > _JOSTLED_SHARE for box_px in beside_px)

    def _is_new(self, fit: MeshFit) -> bool:
        """Whether the picture has just changed where this face is, by more than a head's movement does."""
        return self._change.abrupt_share_of(fit.box_px.tolist()) > _APPEARED_SHARE


def _is_sought(person: FaceTrack, followed: bool, search: bool, time_s: float) -> bool:
    """Whether to spend a run of the mesh on someone in this frame."""
    unseen_s = time_s - person.seen_s
    if not person.visible:
        return search or unseen_s < _BLUR_S or person.misses < _FLICKER_FRAMES
    return followed or person.nearer_since_s is not None or unseen_s > _BYSTANDERS_EVERY_S


def _observation(frame: Frame, person: FaceTrack, onlooker: bool) -> Observation:
    fit = person.fit
    eyes_mm, head_to_camera = person.depth.corrected(frame, fit)
    corners_px = fit.landmarks_px.take(landmarks.EYE_CORNERS, 0)
    observation = observe(frame, person.face_id, eyes_mm, head_to_camera, corners_px, fit.landmarks_px)
    return replace(observation, clear=fit.clear, side_on=fit.side_on, onlooker=onlooker, lid_gaps_mm=fit.lid_gaps_mm)
