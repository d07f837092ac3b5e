"""A camera with a simulated person in front of it, who looks at whatever scene was last shown."""

import threading
from dataclasses import replace

from tests.calibration.simulation import Sitter

from gazeline.live import live, playback
from gazeline.procedures.steps import Scene
from gazeline.sources import Source


class SimulatedCamera(Source):
    """Gives one frame on opening and one for each `show`, so no test depends on the machine's speed."""

    live = True

    def __init__(self, monkeypatch, sitter=None):
        super().__init__("Simulated camera")
        self.sitter = sitter or Sitter()
        self._scene, self._wanted, self._ended = Scene("position"), threading.Semaphore(), False
        monkeypatch.setattr(playback, "open_source", lambda spec, settings: self)
        monkeypatch.setattr(live, "Tracker", lambda: self.sitter.tracker)
        monkeypatch.setattr(self.sitter.tracker, "track", lambda frame: replace(self._answer, frame=frame))

    def show(self, scene):
        self._scene = scene
        self._wanted.release()

    def __iter__(self):
        while self._wanted.acquire() and not self._ended:
            self._answer = self.sitter.answer(self._scene)
            yield self._answer.frame

    def interrupt(self):
        self._ended = True
        self._wanted.release()
