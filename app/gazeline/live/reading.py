"""Opening and reading a source without holding up the thread that tracks."""

import atexit
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import closing, suppress
from queue import Queue, ShutDown

from gazeline.errors import GazelineError
from gazeline.face.observation import Observation
from gazeline.sources import Source
from gazeline.sources.frame import Frame
from gazeline.tracker import Tracker

Seen = tuple[Frame, Sequence[Observation] | None]
"""A frame, and its faces if they have been looked for."""

Observed = tuple[Frame, list[Observation]]

_BATCH_FRAMES, _BATCH_BYTES = 6, 6 * 2**20
_AHEAD_FRAMES, _AHEAD_BYTES = 8, 72 * 2**20


def open_aside(open_source: Callable[[], Source]) -> Future[Source]:
    """A driver may take many seconds and cannot be interrupted, so its thread is one that nothing waits for."""
    opening: Future[Source] = Future()

    def work() -> None:
        try:
            opening.set_result(open_source())
        except Exception as error:
            opening.set_exception(error)

    threading.Thread(target=work, name="gazeline-open", daemon=True).start()
    return opening


def close_unwanted(opening: Future[Source]) -> None:
    if not opening.exception():
        opening.result().close()


def read_ahead(source: Source, tracker: Tracker, aside: bool, pictures: bool) -> Generator[Observed]:
    """A file's frames and their faces, ready for `Tracker.from_observations`. Close it before the source.

    The gaze of a few frames is estimated at once, which saves a seventh of the work. Without `pictures` more frames
    fit in memory for that. With `aside`, the next frames are decoded on another core meanwhile.
    """
    with closing(_read_aside(source) if aside else (frame for frame in source)) as frames:
        observed: Iterator[Observed] = map(tracker.observe, frames)
        if not (pictures or tracker.profile):  # With a profile, the background tells whether the camera has moved.
            observed = ((frame.without_picture(), faces) for frame, faces in observed)
        for batch in _batches(observed):
            tracker.prepare([face for _, faces in batch for face in faces])
            while batch:
                yield batch.popleft()


def _batches(observed: Iterable[Observed]) -> Generator[deque[Observed]]:
    """Stills and a file's first frame come singly. The frames before one that cannot be read come before its error."""
    batch: deque[Observed] = deque()
    try:
        for frame, faces in observed:
            batch.append((frame, faces))
            full = len(batch) == _BATCH_FRAMES or (len(batch) + 1) * frame.pixels.most_bytes > _BATCH_BYTES
            if full or not frame.time_s:
                yield batch
                batch = deque()
    except GazelineError, OSError:
        yield batch
        raise
    yield batch


def _read_aside(source: Source) -> Generator[Frame]:
    ready: Queue[Frame | Exception | None] = Queue()

    def read() -> None:
        with suppress(ShutDown):
            try:
                for frame in source:
                    ready.maxsize = min(max(_AHEAD_BYTES // frame.pixels.most_bytes, 1), _AHEAD_FRAMES)
                    ready.put(frame)
                ready.put(None)
            except Exception as error:
                ready.put(error)

    def stop() -> None:
        ready.shutdown(immediate=True)
        if reader.is_alive() and reader is not threading.current_thread():  # The garbage collector runs on any thread.
            reader.join()

    reader = threading.Thread(target=read, name="gazeline-reader", daemon=True)
    reader.start()
    atexit.register(stop)  # Else a loop that was never finished would have its file closed under the decoder.
    try:
        while item := ready.get():
            if isinstance(item, Exception):
                raise item
            yield item
    finally:
        atexit.unregister(stop)
        stop()
