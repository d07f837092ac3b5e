"""Opening and reading a source without holding up the thread that tracks."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing

from gazeline.errors import GazelineError
from gazeline.face.observation import Observation
from gazeline.sources import Source
from gazeline.sources.frame import Frame
from gazeline.tracker import Tracker

Seen = tuple[Frame, Sequence[Observation] | None]
"""A frame, and its faces if they have been looked for."""

Observed = tuple[Frame, list[Observation]]

_BATCH_FRAMES, _BATCH_BYTES = 8, 12 * 2**20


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


def read_ahead(source: Source, tracker: Tracker, aside: bool) -> Generator[Observed, None, None]:
    """A file's frames and their faces, ready for `Tracker.from_observations`. Close it before the source.

    Each stage does a few frames in a row, which saves a seventh of the work. With `aside`, the faces are found on
    another core meanwhile.
    """
    batches = (deque(map(tracker.observe, frames)) for frames in _batches(source))
    with closing(_made_aside(batches) if aside else batches) as ready:
        for batch in ready:
            tracker.prepare([face for _, faces in batch for face in faces])
            while batch:
                yield batch.popleft()


def _batches(frames: Iterable[Frame]) -> Iterator[list[Frame]]:
    """Stills come singly. The frames before one that cannot be read come before its error."""
    batch: list[Frame] = []
    try:
        for frame in frames:
            batch.append(frame)
            full = len(batch) == _BATCH_FRAMES or (len(batch) + 1) * frame.image.nbytes > _BATCH_BYTES
            if full or frame.time_s is None:
                yield batch
                batch = []
    except (GazelineError, OSError):
        yield batch
        raise
    yield batch


def _made_aside(batches: Iterator[deque[Observed]]) -> Generator[deque[Observed], None, None]:
    with ThreadPoolExecutor(1, "gazeline-reader") as reader:
        due = reader.submit(next, batches, None)
        while (batch := due.result()) is not None:
            due = reader.submit(next, batches, None)
            yield batch
