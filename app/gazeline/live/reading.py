"""Opening and reading a source without holding up the thread that tracks."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from gazeline.sources import Source
from gazeline.sources.frame import Frame

_MOST_AHEAD = 4
_AHEAD_BYTES = 32 * 2**20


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


def read_ahead(frames: Iterator[Frame]) -> Generator[Frame, None, None]:
    """The same frames, decoded on another core while the earlier ones are tracked. Close it before the source."""
    with ThreadPoolExecutor(1, "gazeline-reader") as reader:
        due = deque([reader.submit(next, frames, None)])
        while (frame := due.popleft().result()) is not None:
            while len(due) < min(_MOST_AHEAD, 1 + _AHEAD_BYTES // frame.image.nbytes):
                due.append(reader.submit(next, frames, None))
            yield frame
