"""How fast tracking runs, and on what."""

from collections import deque
from statistics import median

from PySide6.QtWidgets import QLabel, QSizePolicy, QStatusBar

from gazeline.sources.clock import now_s
from gazeline.tracker import Tracked, Tracker
from gazeline.ui.actions import label
from gazeline.ui.view import show_text

_MEMORY_S = 2.0
_GAP_PX = 8


class StatusLine(QStatusBar):
    def __init__(self) -> None:
        super().__init__(sizeGripEnabled=False)
        self._frames: deque[tuple[float, float]] = deque()
        self.rate, self.latency, self.picture, self.model = (label() for _ in range(4))
        self.stream, self.estimate = label(role="streaming"), label()
        self.latency.setToolTip("From a frame's capture to its painted overlay")
        self.estimate.setToolTip(
            "The field of view is a typical webcam's. Camera › Measure the lens finds the true one."
        )
        for widget in self.rate, self.latency, self.picture, self.model, self.stream:
            self.addWidget(widget)
        self.addPermanentWidget(self.estimate)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.stream.hide()

    def count_frame(self, latency_s: float) -> None:
        self._frames.append((now_s(), latency_s))

    def refresh(self, tracked: Tracked | None, tracker: Tracker, streaming: bool) -> None:
        while self._frames and self._frames[0][0] < now_s() - _MEMORY_S:
            self._frames.popleft()
        if len(self._frames) > 1:
            times_s, latencies_s = zip(*self._frames, strict=True)
            self.rate.setText(f"{(len(times_s) - 1) / (times_s[-1] - times_s[0]):.0f} fps")
            self.latency.setText(f"{1000 * median(latencies_s):.0f} ms latency")
        else:
            self.rate.setText("– fps")
            self.latency.setText("– ms latency")
        self.picture.setText("{} × {}".format(*tracked.frame.size_px) if tracked else "")
        self.model.setText(f"{tracker.model.name} model on {tracker.model.device.upper()}")
        self.estimate.setText("Distances are estimates" if tracked and tracked.frame.camera.assumed else "")
        show_text(self.stream, "Streaming to LSL" if streaming else "")
        self._fit()

    def _fit(self) -> None:
        """Who receives the gaze must always show, so the details make room for it."""
        details = self.rate, self.model, self.estimate, self.latency, self.picture
        signs = [sign for sign in self.findChildren(QLabel) if sign not in details and not sign.isHidden()]
        room_px = self.width() - sum(sign.sizeHint().width() + _GAP_PX for sign in signs)
        for detail in details:
            room_px -= detail.sizeHint().width() + _GAP_PX
            detail.setVisible(room_px >= 0)
