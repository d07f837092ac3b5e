"""Videos that hold exactly the frames given, at their true times, and that play in a browser."""

from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from gazeline.errors import GazelineError
from gazeline.recording.outputs import OVERLAY_STAMP
from gazeline.recording.painting import Draw, fit_into, paint
from gazeline.recording.timeline import Timeline
from gazeline.storage.atomic import draft_beside, remove_stale_drafts
from gazeline.storage.locks import GrowingFile
from gazeline.tracker import Tracked

_FORMATS = {".mp4": "mp4", ".m4v": "mp4", ".mov": "mov", ".mkv": "matroska", ".webm": "webm"}

_TICK_S = Fraction(1, 90_000)
_LONGEST_SIDE_PX = 4096
_BT601 = 6
# VP8's threads wait for each other by spinning. H.264's work beside the tracking.
_VP8 = {"deadline": "realtime", "cpu-used": "-12", "crf": "10", "b": "6M", "threads": "1"}
_H264 = {"preset": "ultrafast", "crf": "23", "coder": "cabac", "deblock": "0:0", "threads": "2", "thread_type": "frame"}
_H264_AT_ONCE = {"preset": "ultrafast", "tune": "zerolatency", "crf": "16", "g": "60", "threads": "2"}
_FRAGMENTS = {"movflags": "empty_moov+default_base_moof", "frag_duration": "400000"}
_CLUSTERS = {"cluster_time_limit": "400"}


def check_video_name(path: Path) -> None:
    if path.suffix.lower() not in _FORMATS:
        raise GazelineError(f"cannot write {path}: a video's name must end in one of {', '.join(_FORMATS)}")


class VideoWriter:
    """H.264, or VP8 for `.webm`. Time starts at the first frame, whose size later frames are fitted into.

    It can be played while it grows, and so up to a kill. A `recording` never overwrites, and is good enough to be
    tracked again.
    """

    def __init__(self, path: Path, recording: bool = False, stamp: str = "") -> None:
        check_video_name(path)
        self.path, self._recording = path, recording
        self._format = _FORMATS[path.suffix.lower()]
        self._file = GrowingFile(path, overwrite=not recording)
        options = _CLUSTERS if self._format in ("matroska", "webm") else _FRAGMENTS
        self._container = av.open(self._file, "w", self._format, container_options=options | {"flush_packets": "1"})
        self._container.metadata.update({"comment": stamp} if stamp else {})
        self._stream: av.VideoStream | None = None
        self._failed = False
        self._first_s: float | None = None
        self._timeline = Timeline(least_step_s=0.001)

    def add(self, image: np.ndarray, time_s: float) -> None:
        if not image.size:  # A sink that is far behind gets results without their pixels.
            return
        stream = self._stream = self._stream or self._add_stream(image)
        self._first_s = time_s if self._first_s is None else self._first_s
        planes = cv2.cvtColor(_fit(image, stream.cctx.width, stream.cctx.height), cv2.COLOR_BGR2YUV_I420)
        picture = av.VideoFrame.from_numpy_buffer(np.asarray(planes, np.uint8), format="yuv420p")
        picture.pts, picture.time_base = round(self._timeline.place(time_s - self._first_s) / _TICK_S), _TICK_S
        self._mux(stream.encode(picture))

    def close(self) -> None:
        if self._file.closed:
            return
        with self._file:
            if self._failed:
                with suppress(GazelineError, av.FFmpegError):
                    self._container.close()
                return
            with self._container:
                self._mux(self._stream.encode(None) if self._stream else [])
        if self._stream and not self._recording and self._format in ("mp4", "mov") and self.path.is_file():
            _index(self.path, self._format)

    def _mux(self, packets: list[av.Packet]) -> None:
        # After a failed write, FFmpeg's MP4 writer crashes the process if it is given another packet.
        if self._failed:
            raise GazelineError(f"cannot write {self.path}: an earlier write failed")
        self._failed = True
        for packet in packets:
            packet.duration = round(self._timeline.step_s / (packet.time_base or _TICK_S))
            self._container.mux(packet)
        self._failed = False

    def _add_stream(self, image: np.ndarray) -> av.VideoStream:
        if self.path.suffix.lower() == ".webm":
            stream = self._container.add_stream("libvpx", 30, dict(_VP8))
        else:
            stream = self._container.add_stream("libx264", 30, dict(_H264_AT_ONCE if self._recording else _H264))
        assert isinstance(stream, av.VideoStream)
        scale = min(1.0, _LONGEST_SIDE_PX / max(image.shape))
        stream.cctx.height, stream.cctx.width = (2 * ((round(side * scale) + 1) // 2) for side in image.shape[:2])
        stream.cctx.pix_fmt, stream.time_base, stream.cctx.time_base = "yuv420p", _TICK_S, _TICK_S
        # OpenCV converts by BT.601. Unless told so, a browser takes a large picture for BT.709.
        stream.cctx.colorspace = _BT601
        return stream


def _index(path: Path, format_name: str) -> None:
    """Turn a finished MP4 of fragments into one with an index at its start, which every editor can seek in."""
    remove_stale_drafts(path.parent)
    draft = draft_beside(path)
    # The fragments play as they are, so a disk with no room for the copy loses nothing.
    with suppress(OSError, av.FFmpegError), av.open(str(path.absolute())) as old:
        with av.open(str(draft.absolute()), "w", format_name, container_options={"movflags": "faststart"}) as new:
            new.metadata.update(old.metadata)
            stream = new.add_stream_from_template(old.streams.video[0])
            for packet in filter(lambda packet: packet.size, old.demux()):
                packet.stream = stream
                new.mux(packet)
        old.close()
        draft.replace(path.resolve())
    draft.unlink(missing_ok=True)


def _fit(image: np.ndarray, width_px: int, height_px: int) -> np.ndarray:
    """An odd size is padded by a pixel, so that pixels keep their places. Another is scaled and centred."""
    spare_x, spare_y = width_px - image.shape[1], height_px - image.shape[0]
    if spare_x == spare_y == 0:
        return image
    if {spare_x, spare_y} <= {0, 1}:
        return cv2.copyMakeBorder(image, 0, spare_y, 0, spare_x, cv2.BORDER_REPLICATE)
    return fit_into(image, (width_px, height_px))


class VideoSink(VideoWriter):
    """A Sink: the frames with an overlay on them."""

    def __init__(self, path: Path, draw: Draw) -> None:
        super().__init__(path, stamp=OVERLAY_STAMP)
        self._draw = draw

    def write(self, tracked: Tracked) -> None:
        if tracked.frame.image.size:
            self.add(paint(tracked.frame.image, self._draw(tracked)), tracked.frame.position_s)
