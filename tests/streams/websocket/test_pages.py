"""The scripts and pages, in a real browser."""

import os
import threading
from contextlib import closing, contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from tests.streams.stand_ins import playing, result, until
from tests.streams.websocket.browser import CHROMIUM, chromium

from gazeline.streams.address import Address
from gazeline.streams.open_gaze.server import OpenGazeServer
from gazeline.streams.websocket.server import WebSocketServer

EXAMPLE = Path(__file__).parents[3] / "examples" / "web" / "jspsych.html"
NODE_MODULES = os.environ.get("GAZELINE_NODE_MODULES")

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")


@pytest.fixture(scope="module")
def tab(tmp_path_factory):
    """Its window takes up the right half of a 1920 × 1080 screen."""
    place = "--screen-info={1920x1080}", "--window-position=960,100", "--window-size=960,900"
    with chromium(tmp_path_factory.mktemp("chromium"), "--headless", *place) as opened:
        yield opened


@contextmanager
def site(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@pytest.fixture
def lab(tmp_path):
    """Two sites that serve one folder, of which Gazeline allows the first."""
    markers = []
    (tmp_path / "index.html").write_text("<!doctype html>")
    with (
        site(tmp_path) as allowed,
        site(tmp_path) as other,
        closing(WebSocketServer(Address(0), markers.append, [allowed])) as server,
    ):
        yield SimpleNamespace(server=server, markers=markers, allowed=allowed, other=other)


@pytest.mark.skipif(not NODE_MODULES, reason="GAZELINE_NODE_MODULES does not name a folder that holds jsPsych")
def test_the_jspsych_example_collects_gaze_on_the_element_that_is_looked_at(tab, lab, tmp_path):
    (tmp_path / "node_modules").symlink_to(NODE_MODULES)
    (tmp_path / EXAMPLE.name).write_text(EXAMPLE.read_text().replace("127.0.0.1:8765", str(lab.server.address)))
    tab.open(f"{lab.other}/{EXAMPLE.name}")
    tab.wait_for(f"document.body.innerText.includes('--allow-origin {lab.other}')")

    tab.open(f"{lab.allowed}/{EXAMPLE.name}")
    tab.wait_for("document.body.innerText.includes('Press any key')")
    # Both points are on the screen's right half: only their place in the window tells the cards apart.
    with playing(lab.server, lambda index: result(index, (1660 if len(lab.markers) < 2 else 1220, 620))):
        tab.call("Input.dispatchKeyEvent", type="keyDown", key="a")
        tab.wait_for("document.getElementById('results')")
    trials = tab.run("jsPsych.data.get().values().slice(1)")
    for trial, looked_at in zip(trials, ("#right", "#left"), strict=True):
        gaze, box = trial["gazeline_data"][-1], trial["gazeline_targets"][looked_at]
        assert gaze["target"] == looked_at
        assert gaze["x"] == pytest.approx(box["x"] + box["width"] / 2, abs=10)
    assert {gaze["target"] for gaze in trials[0]["gazeline_data"]} == {"#right"}
    until(lambda: len(lab.markers) == 4)
    assert lab.markers == ["Sea or Forest", "Sea or Forest end", "Tea or Coffee", "Tea or Coffee end"]


def test_a_page_of_another_origin_can_neither_read_gaze_nor_send_commands(tab, lab):
    script = f"""new Promise((done) => {{
        const socket = new WebSocket("ws://{lab.server.address}");
        socket.onopen = () => done("open");
        socket.onclose = () => done("refused");
    }})"""
    tab.open(f"{lab.other}/")
    assert tab.run(script) == "refused"
    with closing(OpenGazeServer(Address(0), lab.markers.append)) as open_gaze:
        options = """{method: "POST", mode: "no-cors", body: '<SET ID="USER_DATA" VALUE="x" />\\r\\n'}"""
        assert tab.run(f"fetch('http://{open_gaze.address}', {options}).catch(() => 'cut off')") == "cut off"
    assert not lab.markers
    assert not lab.server.wait_for_client(0)
    tab.open(f"{lab.allowed}/")
    assert tab.run(script) == "open"


def test_the_bubble_is_at_the_gaze_on_a_transparent_page_and_fades_without_it(tab, lab):
    opacity = "getComputedStyle(bubble).opacity"
    tab.open(f"http://{lab.server.address}/bubble.html?size=20&colour=ff0000")
    with playing(lab.server):
        tab.wait_for(f"{opacity} === '1' && !bubble.getAnimations().length")
        picture = tab.picture()
    rows, columns = np.nonzero((picture == (0, 0, 255, 255)).all(2))
    height, width = picture.shape[:2]
    assert (columns.mean() / width, rows.mean() / height) == pytest.approx((0.25, 0.75), abs=0.005)
    assert np.ptp(rows) / height == pytest.approx(0.2, abs=0.01)
    assert (picture[..., 3] == 0).mean() > 0.95
    tab.wait_for(f"{opacity} === '0'")
