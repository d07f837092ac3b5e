"""Looking for faces that are not being followed: the cheap passes first, and no more of them than are needed."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gazeline.face.detector import FaceDetector
from gazeline.face.fit import MeshFit, distinct
from gazeline.face.mesh import FOLLOWED_PRESENCE, FaceMesh
from gazeline.face.side import TURNED_DEG, SideViews, turned_views
from gazeline.face.view import VIEW_PX, FaceView
from gazeline.sources.frame import Frame


class _Pass(NamedTuple):
    smallest_share: float
    """Of the frame's height."""
    rolls_deg: tuple[float, ...]
    least_score: float = 0.7


_VIDEO_PASSES = (_Pass(1 / 11, (0,)), _Pass(1 / 5, (-40, 40)))
_CUT_PASSES = (_Pass(1 / 5, (0, -40, 40)), _Pass(1 / 16, (0,)))
_IN_PROFILE = _Pass(1 / 8, (0,), 0.2)
# A still gets no second chance, so it ends with a pass that leaves the judging to the mesh.
_STILL_PASSES = (*_CUT_PASSES, _Pass(1 / 11, (-40, 40)))
_LAST_RESORT = _Pass(1 / 5, (0, -20, 20, -60, 60), 0.2)

_SMALLEST_PX = 20
_DOMINANT_SHARE = 1 / 4
"""Beside an upright face this large, a tilted and yet larger one is too rare to look for."""
_CANDIDATES_PER_FACE = 8
_SPARE_FACES = 2
_CERTAIN_PRESENCE, _CERTAIN_SCORE, _UPRIGHT_SCORE = 0.9998, 0.93, 0.998
_FACE = slice(VIEW_PX // 8, VIEW_PX * 7 // 8)


class FaceSearch:
    def __init__(self, mesh: FaceMesh, threads: int = 1) -> None:
        self._detector, self._mesh = FaceDetector(threads), mesh
        self._sides = SideViews(self._detector)

    def followed(self, frame: Frame, earlier: Sequence[MeshFit]) -> list[MeshFit]:
        """Those of the earlier faces that are still near where they were, in profile or not."""
        turned = [fit.next_view for fit in earlier if abs(fit.turn_deg) > TURNED_DEG]
        return self._sides.corrected(frame, self._mesh.follow(frame, earlier), turned, followed=True)

    def extended(
        self, frame: Frame, fits: list[MeshFit], wanted: int, known: Sequence[MeshFit], cut: bool = False
    ) -> list[MeshFit]:
        """The true faces among `fits`, and new ones that might be among the `wanted` nearest, `known` ones aside.

        A frame after a `cut` is searched more closely than other frames.
        """
        still = frame.time_s is None
        if cut:  # What was followed across it is framed for another face.
            settled = self._mesh.settle(frame, [fit.next_view for fit in fits if not fit.side_on])
            fits = distinct([fit for fit in fits if fit.side_on] + settled)
        fits = [fit for fit in fits if self._is_face(fit)]
        for search_pass in _STILL_PASSES if still else _CUT_PASSES if cut else _VIDEO_PASSES:
            fits = self._run(search_pass, frame, fits, wanted, known)
            if sum(fit.clear for fit in fits) >= wanted:
                break
        if len(fits) < wanted > 1:
            fits = self._in_profile(frame, fits, wanted, known)
        if still and not any(fit.clear for fit in fits):
            return self._run(_LAST_RESORT, frame, fits, wanted, known)
        return fits

    def _run(
        self, search_pass: _Pass, frame: Frame, fits: list[MeshFit], wanted: int, known: Sequence[MeshFit]
    ) -> list[MeshFit]:
        short_px, floor_px = min(frame.size_px), _floor_px(search_pass, frame)
        for roll_deg in search_pass.rolls_deg:
            sizes_px = sorted(max(fit.box_px[2:] - fit.box_px[:2]) for fit in fits if fit.clear)
            # With every place taken only a nearer face can win one, and large faces are cheap to look for.
            smallest_px = max(floor_px, 0.8 * sizes_px[-wanted]) if len(sizes_px) >= wanted else floor_px
            if roll_deg and smallest_px > _DOMINANT_SHARE * short_px:
                break
            found = self._detector.detect(
                frame.image,
                smallest_px,
                roll_deg,
                least_score=search_pass.least_score,
                known=_boxes_px([*fits, *known]),
                most_candidates=_CANDIDATES_PER_FACE * (wanted + _SPARE_FACES),
            )
            views = sorted((FaceView.around(frame.camera, points) for points in found), key=lambda view: view.focal_px)
            new = self._mesh.settle(frame, views[: wanted + _SPARE_FACES])
            if frame.time_s is not None:  # a face too faint to follow would come and go
                new = [fit for fit in new if fit.sighting.presence >= FOLLOWED_PRESENCE]
            fits = distinct(fits + [self._right_way_up(frame, fit) for fit in new if self._is_face(fit)])
            fits = self._sides.corrected(frame, fits, turned_views(frame.camera, found))
        return fits

    def _in_profile(self, frame: Frame, fits: list[MeshFit], wanted: int, known: Sequence[MeshFit]) -> list[MeshFit]:
        """Where several faces are wanted they may be turned to each other, which MTCNN's first networks doubt."""
        found = self._detector.detect(
            frame.image,
            _floor_px(_IN_PROFILE, frame),
            least_score=_IN_PROFILE.least_score,
            known=_boxes_px([*fits, *known]),
            most_candidates=_CANDIDATES_PER_FACE * (wanted + _SPARE_FACES),
        )
        return self._sides.corrected(frame, fits, turned_views(frame.camera, found))

    def _is_face(self, fit: MeshFit) -> bool:
        """The mesh finds faint faces in furniture, and would follow them for ever. MTCNN seldom agrees."""
        return fit.side_on or fit.sighting.presence > _CERTAIN_PRESENCE or self._score(fit) > _CERTAIN_SCORE

    def _right_way_up(self, frame: Frame, fit: MeshFit) -> MeshFit:
        """Both networks will take a face that is upside down for an upright one, only less gladly."""
        if self._score(fit) > _UPRIGHT_SCORE:
            return fit
        turned = self._mesh.settle(frame, [fit.next_view.upside_down()])
        return next((other for other in turned if other.clear and self._score(other) > _UPRIGHT_SCORE), fit)

    def _score(self, fit: MeshFit) -> float:
        return self._detector.score(fit.sighting.picture[_FACE, _FACE])


def _floor_px(search_pass: _Pass, frame: Frame) -> float:
    short_px, long_px = sorted(frame.size_px)
    return max(search_pass.smallest_share * max(short_px, long_px / 4), _SMALLEST_PX)


def _boxes_px(fits: Sequence[MeshFit]) -> np.ndarray:
    return np.array([fit.box_px for fit in fits]).reshape(-1, 4)
