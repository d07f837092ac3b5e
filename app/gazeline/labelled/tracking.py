"""Tracking a labelled folder as the application would. The only labels used here are the calibration rows'."""

from collections.abc import Iterator, Sequence

from gazeline.calibration.camera_identity import CameraIdentity
from gazeline.calibration.correction import Setup
from gazeline.calibration.profile import Profile
from gazeline.calibration.shots import Display, Shot
from gazeline.labelled.folder import LabelledFolder
from gazeline.labelled.observe import FolderObserver
from gazeline.labelled.row import Row
from gazeline.sample import GazeSample
from gazeline.tracker import Tracked, Tracker


class FolderTracker:
    def __init__(self, folder: LabelledFolder, tracker: Tracker, threads: int = 1) -> None:
        self._folder, self._tracker = folder, tracker
        self._observer = FolderObserver(folder, threads)

    def predict(self, calibrate: bool = False) -> Iterator[GazeSample]:
        """A sample for every row, recording by recording. Its `frame` is the row's index."""
        for recording in self._folder.recordings():
            self._tracker.profile = self.profile("recording", recording) if calibrate else None
            yield from (tracked.samples[0] for _, tracked in self._track(recording))

    def profile(self, name: str, indices: Sequence[int]) -> Profile | None:
        """Fitted to the calibration rows among these, which are of one recording. None if not one is usable."""
        rows = (self._folder.rows[index] for index in indices)
        chosen = [row.index for row in rows if row.calibration and (row.gaze is not None or row.screen_size_px)]
        self._tracker.profile = None
        shots, display, camera = [], None, None
        for row, tracked in self._track(chosen):
            if not tracked.faces or tracked.faces[0].sample.status == "blink":
                continue
            face, camera = tracked.faces[0], CameraIdentity.of(tracked.frame)
            if row.target_px is None or row.screen_size_px is None:
                shots.append(Shot(face.observation, face.estimate, direction=row.gaze))
                continue
            if display and display.size_px != row.screen_size_px:
                raise self._folder.rows.table.error(row.index, "the screen's size changes within a recording")
            display = Display(row.screen_size_px)
            shots.append(Shot(face.observation, face.estimate, row.gaze, (row.target_px[0], row.target_px[1])))
        return Profile(name, tuple(shots), self._tracker.model.fingerprint, camera, display) if camera else None

    def _track(self, indices: Sequence[int]) -> Iterator[tuple[Row, Tracked]]:
        for seen in self._observer.observe(indices):
            if not seen.continues:
                self._tracker.reset()
            observations = [seen.observation] if seen.observation else []
            # Every row shows the subject, also after a gap.
            self._tracker.check_passed(seen.observation.face_id if seen.observation else None)
            # A recording's set-up is fixed, even where each row is a crop with a camera file of its own.
            yield seen.row, self._tracker.from_observations(seen.frame, observations, Setup())
