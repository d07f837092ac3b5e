"""Where results go."""

from typing import Protocol

from gazeline.tracker import Tracked


class Sink(Protocol):
    def write(self, tracked: Tracked) -> None:
        """Called for every tracked frame, in order, from the thread that tracks."""
        ...

    def close(self) -> None: ...
