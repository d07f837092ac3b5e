"""A RealSense recording (`.db3` or `.bag`), read frame by frame at the reader's own pace."""

import math
import threading
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from itertools import chain, takewhile
from pathlib import Path

import numpy as np
import pyrealsense2 as rs

from gazeline.errors import GazelineError
from gazeline.sources.clock import now_s
from gazeline.sources.frame import Frame
from gazeline.sources.realsense_context import with_context
from gazeline.sources.realsense_frames import FrameMaker
from gazeline.sources.source import Source, SourceSettings, check_file

STALL_S = 10.0

_WAIT_MS = 20
_RUN_UP_S = 0.5
"""A seek lands this much early: the SDK seeks by when frames were written, and mispairs those that it lands among."""


class RealSenseRecording(Source):
    """Times count from the first colour frame, and depth is unknown until it starts.

    After a seek, frame numbers follow the stream's frame rate.
    """

    def __init__(self, path: Path, settings: SourceSettings) -> None:
        super().__init__(path.name)
        check_file(path)
        self.paths = (path,)
        self._path, self._settings = path, settings
        self._playing: list[_Playback] = []
        self._start_s = 0.0
        try:
            # A recording's own context is then never the first or the last, whichever thread plays it.
            with_context(lambda context: None)
            self._playing.append(colour := _Playback(path, with_depth=False))
            self.duration_s, self._has_depth, self._rate_hz = colour.duration_s, colour.has_depth, colour.rate_hz
            first = colour.next()
        except RuntimeError as error:
            cause = " ".join(str(error).split())
            raise GazelineError(f"{path}: not a RealSense recording that can be read: {cause}") from error
        finally:
            self.close()
        if first is None:
            raise GazelineError(f"{path}: it holds no frames")
        self._zero_ms = first.get_color_frame().get_timestamp()

    def __iter__(self) -> Iterator[Frame]:
        self.close()
        try:
            frames = self._frames(self._has_depth)
            if self._has_depth:
                frames = self._with_early_colour(frames)
            for index, frame in enumerate(frames, round(self._start_s * self._rate_hz)):
                yield replace(frame, index=index)
        except RuntimeError as error:
            raise GazelineError(f"{self._path}: the recording is damaged: {error}") from error

    def seek(self, time_s: float) -> None:
        self._start_s = max(0.0, min(time_s, self.duration_s or 0))

    def close(self) -> None:
        while self._playing:
            self._playing.pop().stop()

    def _with_early_colour(self, frames: Iterator[Frame]) -> Iterator[Frame]:
        """A pipeline gives nothing until each of its streams has begun, so colour is played alone until then."""
        first = next(frames, None)
        first_s = first.position_s if first else math.inf
        if first_s > self._start_s + 0.5 / self._rate_hz:
            for frame in takewhile(lambda frame: frame.position_s < first_s, self._frames(with_depth=False)):
                yield replace(frame, depth_mm=np.zeros(frame.image.shape[:2], np.uint16))
        yield from chain([first] if first else [], frames)

    def _frames(self, with_depth: bool) -> Iterator[Frame]:
        self._playing.append(playback := _Playback(self._path, with_depth, self._start_s - _RUN_UP_S))
        maker = FrameMaker(str(self._path), playback.profile, self._settings)
        while (frames := playback.next()) is not None:
            time_s = (frames.get_color_frame().get_timestamp() - self._zero_ms) / 1000
            if maker.is_new(frames) and time_s >= self._start_s - 0.5 / self._rate_hz:
                yield maker.make(frames, 0, time_s)


class _Playback:
    """One run of a pipeline over the file."""

    def __init__(self, path: Path, with_depth: bool, from_s: float = 0.0) -> None:
        pipeline, config = rs.pipeline(), rs.config()
        config.enable_device_from_file(str(path), repeat_playback=False)
        recorded = {stream.stream_type() for stream in config.resolve(rs.pipeline_wrapper(pipeline)).get_streams()}
        if rs.stream.color not in recorded:
            raise GazelineError(f"{path}: it holds no colour stream")
        self.has_depth = rs.stream.depth in recorded
        config.enable_stream(rs.stream.color)
        if with_depth:
            config.enable_stream(rs.stream.depth)
        self._device = config.resolve(rs.pipeline_wrapper(pipeline)).get_device().as_playback()
        self.duration_s: float = self._device.get_duration().total_seconds()
        self._device.set_real_time(False)
        # Playback runs from the moment that its first sensor starts, and drops the other's frames until that does.
        self._device.pause()
        self.profile = pipeline.start(config)
        self._pipeline: rs.pipeline | None = pipeline
        self.rate_hz: int = self.profile.get_stream(rs.stream.color).fps()
        if from_s > 0:
            self._device.seek(timedelta(seconds=from_s))
        # Resuming waits for playback's thread, which may by then be waiting for its frames to be taken: 10 s in all.
        self._resuming = threading.Thread(target=self._device.resume, name="realsense-resume", daemon=True)
        self._resuming.start()

    def next(self) -> rs.composite_frame | None:
        deadline_s = now_s() + STALL_S
        while self._pipeline:
            # Asked before the wait, so that a last frame that arrives in between is not lost. Playback that has not
            # yet begun counts as stopped too.
            ended = not self._resuming.is_alive() and self._device.current_status() == rs.playback_status.stopped
            arrived, frames = self._pipeline.try_wait_for_frames(_WAIT_MS)
            if arrived:
                return frames
            if ended:
                break
            if now_s() > deadline_s:
                raise RuntimeError(f"no frame came for {STALL_S:.0f} s")
        return None

    def stop(self) -> None:
        pipeline, self._pipeline = self._pipeline, None
        if pipeline:
            while self._resuming.is_alive():
                pipeline.try_wait_for_frames(_WAIT_MS)
            pipeline.stop()
            # Stopping leaves work on playback's thread, which aborts the process if the device is freed under it.
            # Pausing waits for that thread.
            self._device.pause()
