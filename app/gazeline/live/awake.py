"""Keeping the display on while nobody touches the computer."""

import threading
from typing import Self

DELAY_S = 3.0
"""Short jobs end before they have paid for asking."""


class Awake:
    """Holds until released. With `display` false, only the computer stays awake. A system may ignore it."""

    def __init__(self, display: bool = True) -> None:
        self._released = threading.Event()
        # wakepy wants one thread to both ask and let go, and the desktop may be slow to answer.
        threading.Thread(target=self._hold, args=[display], name="gazeline-awake", daemon=True).start()

    def release(self) -> None:
        self._released.set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.release()

    def _hold(self, display: bool) -> None:
        if not self._released.wait(DELAY_S):
            from wakepy import keep

            with keep.presenting(on_fail="pass") if display else keep.running(on_fail="pass"):
                self._released.wait()
