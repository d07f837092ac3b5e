"""The MediaPipe face mesh, run on views of a frame."""

from collections.abc import Sequence

import numpy as np

from gazeline.face.fit import MeshFit, Sighting, distinct, posed
from gazeline.face.flow import carried
from gazeline.face.view import FaceView, picture_of
from gazeline.runtime import SHIPPED_MODELS, Network
from gazeline.sources.frame import Frame

FOLLOWED_PRESENCE = 0.3

_FAINTEST_PRESENCE = 1e-3
_SETTLED_APART, _FOLLOWED_APART = 0.03, 0.08
_MOST_RUNS = 3


class FaceMesh:
    def __init__(self, threads: int = 1) -> None:
        self._network = Network(SHIPPED_MODELS / "face_mesh.onnx", "cpu", threads)

    def follow(self, frame: Frame, earlier: Sequence[MeshFit]) -> list[MeshFit]:
        """Those of the earlier faces that are still near where they were."""
        slid = [carried(fit, frame) for fit in earlier]
        views = [fit.next_view for fit, moved in zip(earlier, slid, strict=True) if moved is None]
        return distinct([fit for fit in slid if fit] + self._fit(frame, views, _FOLLOWED_APART, FOLLOWED_PRESENCE))

    def settle(self, frame: Frame, views: Sequence[FaceView]) -> list[MeshFit]:
        """The faces in these rough views, however faint: one often becomes plain once it is framed well."""
        return self._fit(frame, views, _SETTLED_APART, _FAINTEST_PRESENCE)

    def _fit(self, frame: Frame, views: Sequence[FaceView], most_apart: float, least_presence: float) -> list[MeshFit]:
        """A face that lies off its view is looked at again, through a better one."""
        fits = []
        for runs_left in reversed(range(_MOST_RUNS)):
            if not views:
                break
            warps = [view.warp(frame.camera) for view in views]
            pictures = np.array([picture_of(frame, warp) for warp in warps])
            found = self._network.run(image=pictures)
            sightings = map(Sighting, views, pictures, found["presence"].tolist(), found["points_px"], strict=True)
            views = []
            for sighting, warp in zip(sightings, warps, strict=True):
                if sighting.presence >= least_presence:
                    fit = posed(sighting, frame, warp)
                    if runs_left and sighting.view.apart(fit.next_view) > most_apart:
                        views.append(fit.next_view)
                    elif fit.in_frame:
                        fits.append(fit)
        return fits
