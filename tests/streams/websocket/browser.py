"""One tab of Chromium, driven through its own debugging protocol."""

import base64
import json
import os
import shutil
import subprocess
from contextlib import contextmanager, suppress

import cv2
import numpy as np
from tests.streams.stand_ins import PATIENCE_S, until
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
OFFLINE = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync", "--disable-component-update"),
    *("--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
]


class Tab:
    def __init__(self, connection):
        self._connection, self._session, self._calls = connection, {}, 0
        until(lambda: self._pages())
        attached = self.call("Target.attachToTarget", targetId=self._pages()[0]["targetId"], flatten=True)
        self._session = {"sessionId": attached["sessionId"]}

    def call(self, method, **params):
        self._calls += 1
        self._connection.send(json.dumps({"id": self._calls, "method": method, "params": params, **self._session}))
        while (reply := json.loads(self._connection.recv(PATIENCE_S))).get("id") != self._calls:
            pass
        assert "result" in reply, reply
        return reply["result"]

    def open(self, url):
        self.call("Page.navigate", url=url)
        self.wait_for(f"location.href === {json.dumps(url)} && document.readyState === 'complete'")

    def run(self, script):
        found = self.call("Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in found, found
        return found["result"].get("value")

    def wait_for(self, script):
        until(lambda: self.run(f"Boolean({script})"))

    def picture(self):
        """BGRA, on no background."""
        self.call("Emulation.setDefaultBackgroundColorOverride", color={"r": 0, "g": 0, "b": 0, "a": 0})
        png = base64.b64decode(self.call("Page.captureScreenshot")["data"])
        return cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_UNCHANGED)

    def _pages(self):
        return [target for target in self.call("Target.getTargets")["targetInfos"] if target["type"] == "page"]


@contextmanager
def chromium(folder, *flags):
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    command = [CHROMIUM, *OFFLINE, *as_root, *flags, f"--user-data-dir={folder}", "--remote-debugging-port=0"]
    with subprocess.Popen([*command, "about:blank"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            notice = folder / "DevToolsActivePort"
            until(lambda: notice.exists() and len(notice.read_text().split()) == 2)
            port, path = notice.read_text().split()
            with connect(f"ws://127.0.0.1:{port}{path}", max_size=None, proxy=None) as connection:
                yield (tab := Tab(connection))
                with suppress(ConnectionClosed):
                    tab.call("Browser.close")
        finally:
            process.terminate()
