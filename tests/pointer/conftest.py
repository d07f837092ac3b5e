"""An X server of the test's own: tests that run side by side would share one pointer."""

import os
import shutil
import subprocess

import pytest


@pytest.fixture(scope="module")
def own_display():
    if not shutil.which("Xvfb"):
        pytest.skip("Xvfb is not installed")
    ready, told = os.pipe()
    command = ["Xvfb", "-displayfd", str(told), "-screen", "0", "1920x1080x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, pass_fds=[told], stderr=subprocess.DEVNULL) as server:
        try:
            os.close(told)
            with os.fdopen(ready) as pipe:
                yield f":{int(pipe.readline())}"
        finally:
            server.terminate()


@pytest.fixture
def desktop(own_display, monkeypatch):
    """Makes it the display, and gives a connection that stands for the real mouse and sees what others would."""
    from Xlib.display import Display

    monkeypatch.setenv("DISPLAY", own_display)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    connection = Display()
    connection.screen().root.warp_pointer(960, 540)
    connection.sync()
    yield connection
    connection.close()
