"""A recording: the gaze CSV, its sidecar, markers and, if asked for, the camera's video."""

import threading
from contextlib import ExitStack, closing
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Self

from gazeline.errors import GazelineError, describe
from gazeline.recording.gaze_csv import GazeCsv
from gazeline.recording.markers import Marker, MarkerFile, MarkerSource
from gazeline.recording.outputs import CAMERA_SUFFIX, MARKERS_SUFFIX, SIDECAR_SUFFIX, SUFFIXES, VIDEO_SUFFIX
from gazeline.recording.provenance import Provenance
from gazeline.recording.sidecar import ScreenVideoInfo, StudyInfo, VideoInfo
from gazeline.recording.timeline import Timeline
from gazeline.sources import Source
from gazeline.sources.camera_file import write_camera
from gazeline.sources.clock import now_s
from gazeline.storage.outputs import unused_path
from gazeline.tracker import Tracked, Tracker

_SYNC_EVERY_S = 2.0
"""A power cut loses no more gaze than this."""


class Recording:
    """A Sink that never overwrites, and hands every row and marker to the system at once.

    `path` is a CSV's name, or a folder in which to make one from the date and time; `self.path` is the name taken.
    Without a `source`, times are whatever the frames carry. The recording closes its `marker_inlet`.
    What the sidecar says of the `tracker` comes with each result, as the tracker may have moved on since.
    `exact_name` is for a caller that has checked the name itself: an earlier gaze CSV there is replaced.
    """

    def __init__(
        self,
        path: Path | str,
        tracker: Tracker,
        source: Source | None = None,
        video: bool = False,
        marker_inlet: MarkerSource | None = None,
        *,
        exact_name: bool = False,
    ) -> None:
        if (path := Path(path)).suffix.lower() != ".csv" and not exact_name:
            path = path / f"gaze-{datetime.now():%Y-%m-%d-%H%M%S}.csv"
        path.parent.mkdir(parents=True, exist_ok=True)
        self.path = path if exact_name else unused_path(path, *SUFFIXES)
        self.marker_count, self.duration_s = 0, 0.0
        self._live = source is not None and source.live
        self._source, self._inlet = source, marker_inlet
        self._provenance: Provenance | None = None
        self._timeline = Timeline()
        self._first_s, self._synced_s = 0.0, now_s()
        self._notes: dict[str, object] = {}
        self._newest_s: float | None = None
        self._early_labels: list[str] = []
        self._lock = threading.RLock()
        self._closed = self._failed = False
        self._video = None
        with ExitStack() as stack:
            self._markers = stack.enter_context(closing(MarkerFile(self.path.with_suffix(MARKERS_SUFFIX))))
            self._csv = stack.enter_context(closing(GazeCsv(self.path, overwrite=exact_name)))
            if video:
                from gazeline.recording.video import VideoWriter

                self._video = VideoWriter(self.path.with_suffix(VIDEO_SUFFIX), recording=True)
                stack.callback(self._video.close)
            if marker_inlet:
                stack.callback(marker_inlet.close)
            self._cleanup = stack.pop_all()

    def mark(self, label: str | int, time_s: float | None = None) -> None:
        """From any thread: mark this moment, or a time on the frames' clock. For a file, now is its newest frame."""
        if time_s is None and self._live:
            time_s = now_s()
        with self._lock:
            time_s = self._newest_s if time_s is None else time_s
            if self._closed:
                raise GazelineError(f"{self.path}: the recording has ended, so {label!r} was not marked")
            if time_s is None:
                self._early_labels.append(str(label))
            else:
                self._markers.write(Marker(time_s, str(label)))
            self.marker_count += 1

    def note(self, study: StudyInfo | None = None, screen_video: ScreenVideoInfo | None = None) -> None:
        """From any thread: add to the sidecar what only the caller knows."""
        with self._lock:
            self._notes |= {name: info for name, info in (("study", study), ("screen_video", screen_video)) if info}
            if self._provenance:
                self._provenance.save()

    def write(self, tracked: Tracked) -> None:
        if tracked.frame.time_s is None:
            raise GazelineError("stills have no time and cannot be recorded; `gazeline track` writes their CSV")
        time_s = tracked.frame.time_s if self._live else self._timeline.place(tracked.frame.time_s)
        try:
            with self._lock:
                self._provenance = self._provenance or self._start(tracked, time_s)
                self._provenance.follow(tracked, time_s)
            self._csv.write_samples(replace(sample, time_s=time_s) for sample in tracked.samples)
            if self._video:
                self._video.add(tracked.frame.image, time_s)
            self._newest_s, self.duration_s = time_s, time_s - self._first_s
            self._take_markers()
            if now_s() - self._synced_s > _SYNC_EVERY_S:
                self._sync()
        except (GazelineError, OSError) as error:
            self._failed = True
            raise GazelineError(f"recording stopped, and is whole up to here: {describe(error)}") from error

    def close(self) -> None:
        if self._closed:
            return
        with self._lock, self._cleanup:
            try:
                if not self._failed:
                    self._take_markers(patience_s=2.0)
                    if self._provenance:
                        self._provenance.finish()
                    self._sync()
            finally:
                self._closed = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _start(self, tracked: Tracked, time_s: float) -> Provenance:
        video = None
        if self._video:
            camera_file = self.path.with_suffix(CAMERA_SUFFIX)
            # An odd side is padded in the video, which leaves the lens as it is.
            width, height = (side + side % 2 for side in tracked.frame.size_px)
            write_camera(camera_file, tracked.frame.camera, size_px=(width, height))
            video = VideoInfo(file=self._video.path.name, camera_file=camera_file.name, start_s=time_s)
        self._first_s = self._newest_s = time_s
        for label in self._early_labels:
            self._markers.write(Marker(time_s, label))
        return Provenance(self.path.with_suffix(SIDECAR_SUFFIX), self._source, tracked, time_s, video, self._notes)

    def _sync(self) -> None:
        self._csv.sync()
        self._markers.sync()
        self._synced_s = now_s()

    def _take_markers(self, patience_s: float = 0.0) -> None:
        for marker in self._inlet.poll(patience_s) if self._inlet else ():
            self.mark(marker.label, marker.time_s if self._live else None)
