"""Frame to Observations: the mesh follows faces from frame to frame, and MTCNN looks for more now and then."""

import math
from dataclasses import replace

import cv2

from gazeline.errors import GazelineError
from gazeline.face import landmarks
from gazeline.face.change import ChangeDetector
from gazeline.face.mesh import FaceMesh
from gazeline.face.observation import Observation, observe
from gazeline.face.people import People
from gazeline.face.search import FaceSearch
from gazeline.face.track import FaceTrack
from gazeline.sources.frame import Frame

MOST_FACES = 32

_SEARCH_EVERY_S = 0.35
_BLUR_S = 0.15
_BYSTANDERS_EVERY_S = 1.0


class FaceFollower:
    """Runs on the CPU on every machine: its networks are too small to gain from a GPU."""

    def __init__(self, max_faces: int = 1, threads: int = 1) -> None:
        self.max_faces = max_faces
        self.hold_person = False
        cv2.setNumThreads(1)  # waking its pool costs more than these small warps do
        self._mesh = FaceMesh(threads)
        self._search = FaceSearch(self._mesh, threads)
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
        self._people, self._change = People(), ChangeDetector()
        self._time_s = self._searched_s = -math.inf

    def adopt_main_person(self) -> None:
        """Whoever comes first now is no onlooker any more."""
        self._people.user = next(iter(self._people.everyone), None)

    def observe(self, frame: Frame) -> list[Observation]:
        """Up to `max_faces` faces, the main person first."""
        time_s = frame.time_s or 0.0
        if frame.time_s is None or time_s < self._time_s:
            self.reset()
        self._time_s = math.inf if frame.time_s is None else time_s
        people, count, hold = self._people, self.max_faces, self.hold_person

        followed = people.first(count, time_s, hold)
        search = time_s - self._searched_s >= _SEARCH_EVERY_S
        sought = [person for person in people.everyone if _is_sought(person, person in followed, search, time_s)]
        fits = self._mesh.follow(frame, [person.fit for person in sought])
        lost = len(fits) < sum(person.visible for person in sought)
        if search or lost:
            self._searched_s = time_s
            others = [person.fit for person in people.everyone if person.visible and person not in sought]
            if fits or lost or self._change.changed(frame.image, time_s):
                fits = self._search.extended(frame, fits, count, others)
        people.update(fits, sought, time_s, hold)
        return [
            _observation(frame, person, person is not people.user)
            for person in people.first(count, time_s, hold)
            if person.visible and person.seen_s == time_s
        ]


def _is_sought(person: FaceTrack, followed: bool, search: bool, time_s: float) -> bool:
    """Whether to spend a run of the mesh on someone in this frame."""
    unseen_s = time_s - person.seen_s
    if not person.visible:
        return search or unseen_s < _BLUR_S
    return followed or person.nearer_since_s is not None or (search and unseen_s > _BYSTANDERS_EVERY_S)


def _observation(frame: Frame, person: FaceTrack, onlooker: bool) -> Observation:
    fit = person.fit
    eyes_mm, head_to_camera = person.depth.corrected(frame, fit)
    corners_px = fit.landmarks_px[landmarks.EYE_CORNERS]
    observation = observe(frame, person.face_id, eyes_mm, head_to_camera, corners_px, fit.landmarks_px)
    return replace(observation, clear=fit.clear, onlooker=onlooker, lid_shares=person.lid_shares)
