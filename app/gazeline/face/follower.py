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
from gazeline.face.search import FaceSearch
from gazeline.face.seat import REACH_MM
from gazeline.face.track import MEMORY_S, FaceTrack
from gazeline.sources.frame import Frame

MOST_FACES = 32

_SEARCH_EVERY_S = 0.35
_BLUR_S, _FLICKER_FRAMES = 0.15, 2
_LATE_FRAME = 1.5
_ARRIVAL_SHARE, _CUT_SHARE, _APPEARED_SHARE = 0.008, 0.2, 0.4
"""How much changes from one frame to the next: of a picture in which a face may have come, of one that was cut
to, and of a face that was not there before."""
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
        self._people, self._change = People(), ChangeDetector()
        self._time_s = self._searched_s = -math.inf
        self.confirmed_id: int | None = None
        """A face that has shown that it is at the screen. It takes the seat, unless someone else holds that."""

    def observe(self, frame: Frame) -> list[Observation]:
        """Up to `max_faces` faces, the user first."""
        time_s = frame.time_s or 0.0
        if frame.time_s is None or time_s < self._time_s:
            self.reset()
        step_s, self._time_s = time_s - self._time_s, math.inf if frame.time_s is None else time_s
        people, change, count = self._people, self._change, self.max_faces
        people.forget(time_s)
        change.add(frame.image)

        followed, due = people.first(count, time_s), self._search_is_due(time_s, step_s)
        sought = [
            person
            for person in people.everyone
            if _is_sought(person, person in followed, due, time_s) or (person.visible and self._is_new(person.fit))
        ]
        fits = self._search.followed(frame, [person.fit for person in sought])
        lost = len(fits) < sum(person.visible for person in sought)
        abrupt = change.abrupt_share()
        cut = abrupt > _CUT_SHARE or any(self._is_new(person.fit) for person in sought)
        if (due or lost or cut or (not fits and abrupt > _ARRIVAL_SHARE)) and not change.unlit:
            self._searched_s = time_s
            others = [person.fit for person in people.everyone if person.visible and person not in sought]
            if fits or lost or change.changed_since_search(frame.image, time_s):
                # An onlooker who is followed meanwhile must not hide the user's return, however near they are.
                wanted = count + bool(fits and people.seat.awaited)
                fits = self._search.extended(frame, fits, wanted, others, cut)
        people.update(fits, sought, time_s, appeared=[fit for fit in fits if self._is_new(fit)])
        people.assign_seat(time_s, self.reach_mm, self.confirmed_id)
        return [
            _observation(frame, person, person is not people.seat.user)
            for person in people.first(count, time_s)
            if person.visible and person.seen_s == time_s
        ]

    def _search_is_due(self, time_s: float, step_s: float) -> bool:
        """Now and then, and as a last look for someone who is about to be forgotten."""
        away_s = (time_s - person.seen_s for person in self._people.everyone if not person.visible)
        return time_s - self._searched_s >= _SEARCH_EVERY_S or max(away_s, default=0) + _LATE_FRAME * step_s > MEMORY_S

    def _is_new(self, fit: MeshFit) -> bool:
        """Whether the picture has just changed where this face is, by more than a head's movement does."""
        return self._change.abrupt_share(fit.box_px) > _APPEARED_SHARE


def _is_sought(person: FaceTrack, followed: bool, search: bool, time_s: float) -> bool:
    """Whether to spend a run of the mesh on someone in this frame."""
    unseen_s = time_s - person.seen_s
    if not person.visible:
        return search or unseen_s < _BLUR_S or person.misses < _FLICKER_FRAMES
    return followed or person.nearer_since_s is not None or (search and unseen_s > _BYSTANDERS_EVERY_S)


def _observation(frame: Frame, person: FaceTrack, onlooker: bool) -> Observation:
    fit = person.fit
    eyes_mm, head_to_camera = person.depth.corrected(frame, fit)
    corners_px = fit.landmarks_px[landmarks.EYE_CORNERS]
    observation = observe(frame, person.face_id, eyes_mm, head_to_camera, corners_px, fit.landmarks_px)
    return replace(observation, clear=fit.clear, side_on=fit.side_on, onlooker=onlooker, lid_gaps_mm=fit.lid_gaps_mm)
