"""Opening and reading a source without holding up the thread that tracks."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from gazeline.face.observation import Observation
from gazeline.sources import Source
from gazeline.sources.frame import Frame

Seen = tuple[Frame, Sequence[Observation] | None]
"""A frame, and its faces if they have been looked for."""

_FRAMES_AHEAD = 2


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


def read_ahead(items: Iterator[Seen]) -> Generator[Seen, None, None]:
    """The same items, made on another core while the earlier ones are used. Close it before the source."""
    with ThreadPoolExecutor(1, "gazeline-reader") as reader:
        due = deque([reader.submit(next, items, None)])
        while (item := due.popleft().result()) is not None:
            # A photograph is large, and nearly all its work is on this side.
            ahead = 0 if item[0].time_s is None else _FRAMES_AHEAD
            due.extend(reader.submit(next, items, None) for _ in range(ahead - len(due)))
            yield item
            if not due:
                due.append(reader.submit(next, items, None))
