"""A button that is held down, and is released whatever becomes of Gazeline.

The system keeps a button down after the program that pressed it has died. So a second, small process watches
for as long as the button is held, and releases it when the heartbeats stop: on a crash, a kill or a freeze.
"""

import contextlib
import queue
import subprocess
import sys
import threading

from gazeline.pointer.mouse import Mouse, open_mouse

PATIENCE_S = 3.0


class Hold:
    def __init__(self, mouse: Mouse) -> None:
        self._mouse = mouse
        # In a session or group of its own, Ctrl-C and a closed terminal do not end it together with us.
        self._watcher = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=True,
            creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
        )
        mouse.press()

    def keep(self) -> bool:
        """Call it with every frame. False once the watcher has given up and let go."""
        assert self._watcher.stdin
        with contextlib.suppress(OSError):
            self._watcher.stdin.write(b".")
        return self._watcher.poll() is None

    def release(self) -> None:
        self._mouse.release()
        with self._watcher:
            self._watcher.kill()


def _watch() -> None:
    beats: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:
        with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as pipe:
            while beat := pipe.read(1024):
                beats.put(beat)
        beats.put(b"")

    threading.Thread(target=listen, daemon=True).start()
    mouse = open_mouse()
    with contextlib.suppress(queue.Empty):
        while beats.get(timeout=PATIENCE_S):
            pass
    mouse.release()


if __name__ == "__main__":
    _watch()
