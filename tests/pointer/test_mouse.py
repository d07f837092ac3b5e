"""The system's pointer, on a real X server."""

import os
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from tests.pointer.simulation import FakeMouse

from gazeline.errors import GazelineError
from gazeline.pointer.monitor import Monitor
from gazeline.pointer.mouse import open_mouse
from gazeline.pointer.shared_mouse import RealUse, SharedMouse

X = pytest.importorskip("Xlib.X")

DRAGGING = """
import sys, time
from gazeline.pointer.hold import Hold
from gazeline.pointer.mouse import open_mouse
hold = Hold(open_mouse())
print(flush=True)
while hold.keep():
    time.sleep(0.05)
"""


def held(desktop):
    return bool(desktop.screen().root.query_pointer().mask & X.Button1Mask)


def test_another_window_gets_the_clicks_and_the_wheel(desktop):
    mask = X.ButtonPressMask | X.ButtonReleaseMask
    desktop.screen().root.create_window(100, 200, 50, 50, 0, X.CopyFromParent, event_mask=mask).map()
    desktop.sync()
    mouse = open_mouse()
    assert mouse.monitors() == [Monitor((1920, 1080))]
    mouse.move((110, 220))
    mouse.click("left", 2)
    mouse.click("right")
    mouse.scroll(2)
    mouse.scroll(-1)
    mouse.close()
    desktop.sync()
    events = [desktop.next_event() for _ in range(desktop.pending_events())]
    presses = [(it.detail, it.event_x, it.event_y) for it in events if it.type == X.ButtonPress]
    assert presses == [(button, 10, 20) for button in (1, 1, 3, 5, 5, 4)]
    assert len([it for it in events if it.type == X.ButtonRelease]) == len(presses)


def test_the_real_mouse_is_told_from_our_own_use_of_it(desktop):
    system = open_mouse()
    mouse = SharedMouse(system, system.monitors()[0])
    mouse.move(np.array([300, 400]))
    system.click("left")
    system.scroll(1)
    assert mouse.poll(0) == RealUse(touched=False, clicked=False)
    desktop.xtest_fake_input(X.MotionNotify, x=303, y=400)
    desktop.sync()
    assert mouse.poll(0) == RealUse(touched=True, clicked=False)
    for event in X.ButtonPress, X.ButtonRelease:
        desktop.xtest_fake_input(event, 1)
    desktop.sync()
    assert mouse.poll(0) == RealUse(touched=True, clicked=True)
    assert mouse.poll(0) == RealUse(touched=False, clicked=False)
    system.close()


def test_a_move_that_the_system_reports_late_is_not_taken_for_a_hand():
    system = FakeMouse()
    mouse = SharedMouse(system, Monitor((1920, 1080), corner_px=(-1920, 0)))
    mouse.move(np.array([10, 20]))
    for reported_px, touched in ((960, 540), False), ((-1910, 20), False), ((960, 540), True):
        system.at_px = reported_px
        assert mouse.poll(0).touched == touched


@pytest.mark.parametrize("fate", ["SIGKILL", "SIGSTOP"])
def test_a_held_button_is_released_when_the_program_is_killed_or_frozen(desktop, fate):
    with subprocess.Popen([sys.executable, "-c", DRAGGING], stdout=subprocess.PIPE, start_new_session=True) as program:
        try:
            program.stdout.readline()
            assert held(desktop)
            os.killpg(program.pid, getattr(signal, fate))
            deadline_s = time.monotonic() + 60
            while held(desktop) and time.monotonic() < deadline_s:
                time.sleep(0.05)
            assert not held(desktop)
        finally:
            program.kill()


def test_a_forgotten_drag_ends_by_itself(desktop):
    system = open_mouse()
    mouse = SharedMouse(system, system.monitors()[0])
    mouse.hold(100)
    mouse.poll(130)
    assert held(desktop)
    mouse.poll(161)
    assert not held(desktop)
    system.close()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has these")
@pytest.mark.parametrize(("wayland", "cause"), [("wayland-0", "Wayland.*X11"), ("", "no display")])
def test_it_says_why_there_is_no_pointer(monkeypatch, wayland, cause):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.setenv("WAYLAND_DISPLAY", wayland)
    with pytest.raises(GazelineError, match=cause):
        open_mouse()
