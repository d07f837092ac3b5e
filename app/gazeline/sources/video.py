"""A video file, with its own time stamps and rotation."""

import math
import os
from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np

from gazeline.errors import GazelineError
from gazeline.sources.frame import Frame
from gazeline.sources.lens import Lens
from gazeline.sources.pixels import Pixels
from gazeline.sources.source import DEFAULT_SETTINGS, Source, SourceSettings, check_file, check_size, rotate
from gazeline.sources.video_pixels import VideoPixels, has_usual_planes, to_image

_USUAL_RATE_HZ = 30
_TIMELY_S = 1e-4
_KEY_FRAMES_APART_S = 5.0
_MISSING_END_S = 0.25
_TRANSPORT_PACKET_BYTES = (188, 192, 204)
_PIXELS_A_THREAD, _FINE_PIXELS = 1280 * 720, 1600 * 900
_NO_MATRIX, _KNOWN_MATRICES = 2, (0, 1, 2, 4, 5, 6, 7, 9)
"""By their numbers in H.273. FFmpeg refuses the others, though any matrix gives a picture that can be tracked."""
_TEXT_FORMATS = ("tty", "bin", "xbin", "adf", "idf")
"""FFmpeg can show text files as videos."""

# Once it has seen a block this large freed, glibc keeps smaller ones for reuse. Otherwise each decoded frame may be
# mapped afresh, which costs a third as much as decoding it. The block is never touched, so it takes no memory.
np.empty(30 << 20, np.uint8)


class Video(Source):
    """Times count from the first frame. After a seek, frame numbers follow the mean frame rate."""

    def __init__(self, path: Path, settings: SourceSettings = DEFAULT_SETTINGS) -> None:
        super().__init__(path.name)
        self.paths = (path,)
        self._path, self._rotation_deg, self._lens = path, settings.rotation_deg, Lens(settings.camera_file)
        self._threads = settings.decoding_threads
        self._container, self._stream = _open(path, self._threads)
        self._start_s = 0.0
        stream = self._stream
        self._rate_hz = float(stream.average_rate or stream.guessed_rate or _USUAL_RATE_HZ)
        self._tick_s = float(stream.time_base or 1)
        self._zero = stream.start_time or 0
        self._pixel_aspect = float(stream.sample_aspect_ratio or 1)
        self.length = stream.frames or None
        if stream.duration:
            self.duration_s = stream.duration * self._tick_s
        elif self._container.duration:
            self.duration_s = self._container.duration / av.time_base

    def __iter__(self) -> Iterator[Frame]:
        index = None
        for time_s, picture in self._from_start():
            index = round(time_s * self._rate_hz) if index is None else index + 1
            pixels = self._pixels_of(picture)
            yield Frame(index, time_s, pixels, self._lens.camera_for(pixels.size_px))
        if index is None and not self._start_s:
            raise GazelineError(f"{self._path}: no frame of it can be read")

    def seek(self, time_s: float) -> None:
        self._start_s = max(0.0, min(time_s, self.duration_s or time_s))
        # Opening it again is the one way back that every format has.
        self._container.close()
        self._container, self._stream = _open(self._path, self._threads)
        # A transport stream has no index, and lands on the key frame after the time asked for.
        from_s = self._start_s - _KEY_FRAMES_APART_S * self._container.format.name.startswith("mpeg")
        if from_s > 0 and self.duration_s:
            self._container.seek(self._zero + int(from_s / self._tick_s), stream=self._stream)

    def close(self) -> None:
        self._container.close()

    def _from_start(self) -> Iterator[tuple[float, av.VideoFrame]]:
        """Pictures and their times, from the one that is showing at the time sought."""
        showing = []
        for time_s, picture in self._timed():
            if self._start_s and time_s <= self._start_s + _TIMELY_S:
                showing = [(time_s, picture)]
            else:
                yield from (*showing, (time_s, picture))
                showing = []
        yield from showing

    def _timed(self) -> Iterator[tuple[float, av.VideoFrame]]:
        step_s = 1 / self._rate_hz
        time_s, shift_s = -step_s, 0.0
        for count, picture in enumerate(self._decode()):
            # AVI stamps frames in the order of decoding, and a bare stream not at all.
            stamp = picture.dts if self._container.format.name == "avi" else picture.pts
            if stamp is None:
                time_s += step_s
            else:
                if count == 0 and not self._start_s:
                    self._zero = stamp
                own_s = (stamp - self._zero) * self._tick_s
                if count and own_s + shift_s < time_s - step_s:  # Two recordings were joined here.
                    shift_s = time_s + step_s - own_s
                time_s = max(own_s + shift_s, time_s)
            yield time_s, picture

    def _decode(self) -> Iterator[av.VideoFrame]:
        """Every picture that can be had. Damage is reported at the end."""
        damaged, decoded, last = False, 0, None
        reached_s = -math.inf
        try:
            # Sound is read too, since the duration that a file states may be the sound's.
            for packet in self._container.demux():
                if packet.size:
                    last, stamp = packet, packet.pts or packet.dts or 0
                    reached_s = max(reached_s, float((stamp + (packet.duration or 0)) * packet.time_base))
                if packet.size and packet.stream_index == self._stream.index:
                    pictures, whole = self._decode_packet(packet)
                    damaged |= packet.is_corrupt or not whole
                    decoded += len(pictures)
                    yield from pictures
        except av.FFmpegError:
            damaged = True
        held_back, whole = self._decode_packet(None)
        yield from held_back
        if last and (decoded or held_back) and (damaged or not whole or self._ends_early(last, reached_s)):
            self.notify(f"{self._path}: the video is truncated or damaged; the frames that could be read were used")

    def _decode_packet(self, packet: av.Packet | None) -> tuple[list[av.VideoFrame], bool]:
        """The sound pictures, and whether that was all. A decoder makes up the parts of a picture that it lacks."""
        try:
            pictures = self._stream.decode(packet)
        except av.FFmpegError:
            return [], False
        sound = [picture for picture in pictures if not picture.is_corrupt]
        return sound, len(sound) == len(pictures)

    def _ends_early(self, last: av.Packet, reached_s: float) -> bool:
        if last.is_corrupt:
            return True
        if self._container.format.name == "mpegts":  # It states no duration, but its packets are of one size.
            return all(self._path.stat().st_size % size for size in _TRANSPORT_PACKET_BYTES)
        if self._container.duration:
            return reached_s < self._container.duration / av.time_base - max(_MISSING_END_S, 2 / self._rate_hz)
        # A browser's WebM states no duration, and ends with its last packet.
        left_over_bytes = self._path.stat().st_size - (last.pos or 0) - last.size
        return "webm" in self._container.format.name and left_over_bytes > 32

    def _pixels_of(self, picture: av.VideoFrame) -> Pixels:
        check_size(self._path, picture.width, picture.height)
        if picture.colorspace not in _KNOWN_MATRICES:
            picture.colorspace = _NO_MATRIX
        width_px = round(picture.width * self._pixel_aspect)
        clockwise_deg = (self._rotation_deg - round(picture.rotation / 90) * 90) % 360
        if width_px == picture.width and not clockwise_deg and has_usual_planes(picture):
            return VideoPixels(picture)
        return Pixels(rotate(to_image(picture, width_px), clockwise_deg))


def _open(path: Path, threads: int | None) -> tuple[av.container.InputContainer, av.VideoStream]:
    check_file(path)
    try:
        # A playlist may name addresses, which FFmpeg would otherwise follow.
        container = av.open(str(path.absolute()), options={"protocol_whitelist": "file"})
    except av.FFmpegError as error:
        cause = error.strerror if isinstance(error, OSError) else "not a video, or one that was cut off unfinished"
        raise GazelineError(f"{path}: {cause}") from error
    try:
        stream = container.streams.best("video")
        if not isinstance(stream, av.VideoStream) or container.format.name in _TEXT_FORMATS:
            raise GazelineError(f"{path}: it holds no video")
        if stream.cctx is None:
            raise GazelineError(f"{path}: its video is in a format that cannot be decoded")
        check_size(path, stream.cctx.width, stream.cctx.height)
    except GazelineError:
        container.close()
        raise
    decoder, pixels = stream.cctx, stream.cctx.width * stream.cctx.height
    # Threads add a twelfth to the work, so there are only enough to keep up with the tracking.
    decoder.thread_type = "FRAME"
    decoder.thread_count = threads or min(max(pixels // _PIXELS_A_THREAD, 1), os.process_cpu_count() or 1)
    if pixels > _FINE_PIXELS and decoder.name == "h264":
        # This moves the gaze by far less than its jitter. Done to all pictures, the error would build up.
        decoder.options = {"skip_loop_filter": "bidir"}
    return container, stream
