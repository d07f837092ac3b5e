"""Where results go. Each sink is fed from a queue by a thread of its own, so a slow one holds up nothing else."""

import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple, Protocol

from gazeline.errors import describe
from gazeline.tracker import Tracked

SHORT_QUEUE = 8
MOST_PICTURE_BYTES = 256 * 2**20
_HELD_BYTES = 32 * 2**20


class Sink(Protocol):
    """It may also have `begin(source)`, `mark(label, time_s)` and, if it is a stream, `drops_oldest = True`."""

    def write(self, tracked: Tracked) -> None:
        """Called in order. A sink that has fallen far behind gets every result, but some with empty pictures."""

    def close(self) -> None: ...


class _Call(NamedTuple):
    name: str
    arguments: tuple[object, ...]
    picture_bytes: int


class SinkQueue:
    """Passes calls on to a sink, in order. If one raises, the sink is closed and `on_failure` hears why."""

    def __init__(self, sink: Sink, on_failure: Callable[[str], object], drawn: bool, holds_back: bool) -> None:
        self.drawn, self.drops_oldest = drawn, getattr(sink, "drops_oldest", False)
        self.lost_pictures = 0
        self._sink, self._on_failure, self._holds_back = sink, on_failure, holds_back
        self._calls: deque[_Call] = deque()
        self._changed = threading.Condition()
        self._picture_bytes = 0
        self._open = True
        self._error: Exception | None = None
        self._thread = threading.Thread(target=self._work, name="gazeline-sink", daemon=True)
        self._thread.start()

    def write(self, tracked: Tracked) -> None:
        with self._changed:
            if self._holds_back:
                self._changed.wait_for(self._has_room)
            elif self.drops_oldest:
                writes = [index for index, call in enumerate(self._calls) if call.name == "write"]
                if len(writes) > SHORT_QUEUE:
                    self._remove(writes[0])
            elif self._picture_bytes > MOST_PICTURE_BYTES:
                tracked, self.lost_pictures = _without_pictures(tracked), self.lost_pictures + 1
            self.call("write", tracked, picture_bytes=tracked.frame.pixels.most_bytes)

    def call(self, name: str, *arguments: object, picture_bytes: int = 0) -> None:
        """Queue a call of the sink's method of that name, if it has one."""
        with self._changed:
            if self._open and hasattr(self._sink, name):
                self._calls.append(_Call(name, arguments, picture_bytes))
                self._picture_bytes += picture_bytes
                self._open = name != "close"
                self._changed.notify_all()

    def finish(self) -> Exception | None:
        """Wait until the sink has had everything and is closed. Gives the error that ended it, if one did."""
        self.call("close")
        if threading.current_thread() is not self._thread:
            self._thread.join()
        return self._error

    def _has_room(self) -> bool:
        return len(self._calls) < SHORT_QUEUE and self._picture_bytes <= _HELD_BYTES

    def _remove(self, index: int) -> _Call:
        call = self._calls[index]
        del self._calls[index]
        self._picture_bytes -= call.picture_bytes
        self._changed.notify_all()
        return call

    def _work(self) -> None:
        name = ""
        try:
            while name != "close":
                with self._changed:
                    self._changed.wait_for(lambda: self._calls)
                    name, arguments, _ = self._remove(0)
                getattr(self._sink, name)(*arguments)
        except Exception as error:
            with self._changed:
                self._error, self._open = error, False
                while self._calls:
                    self._remove(0)
            if name != "close":
                with suppress(Exception):
                    self._sink.close()
            self._on_failure(describe(error))


def _without_pictures(tracked: Tracked) -> Tracked:
    frame = replace(tracked.frame.without_picture(), depth_mm=None)
    bare = [replace(face.observation, crop=frame.image, crop_depth_mm=None) for face in tracked.faces]
    faces = (replace(face, observation=seen) for face, seen in zip(tracked.faces, bare, strict=True))
    return replace(tracked, frame=frame, faces=tuple(faces))
