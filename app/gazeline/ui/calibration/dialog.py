"""The full-screen view of a calibration run. What happens, and when, is decided in `gazeline.procedures`."""

import time
from collections.abc import Callable

from PySide6.QtCore import QEasingCurve, QPointF, QRectF, Qt, QTimer, QVariantAnimation, Signal
from PySide6.QtGui import QCloseEvent, QKeyEvent, QPainter, QPaintEvent, QScreen

from gazeline.calibration.shots import Display
from gazeline.errors import GazelineError, describe
from gazeline.procedures.runs import Outcome
from gazeline.procedures.steps import Run, Scene, Step
from gazeline.tracker import Tracked
from gazeline.ui import theme
from gazeline.ui.calibration import painting
from gazeline.ui.calibration.monitors import display_of
from gazeline.ui.fullscreen import FullScreen
from gazeline.ui.host import Host
from gazeline.ui.pictures import to_qimage

GLIDE_MS = 220
FLASH_S = 0.5
VERDICT_MS = 8000
SILENCE_MS = 15000
_GO_ON = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space)


class CalibrationDialog(FullScreen):
    """Emits `accepted` with the run's result, or `failed` with a reason, or neither when it is cancelled."""

    accepted = Signal(object)
    failed = Signal(str)

    def __init__(
        self, host: Host, screen: QScreen, start: Callable[[Display], Step], note: str = "", keep_poor: bool = False
    ) -> None:
        """With `keep_poor`, a poor figure is accepted like a good one when nobody answers."""
        super().__init__(screen)
        self.setWindowTitle("Gazeline calibration")
        self.setCursor(Qt.CursorShape.BlankCursor)
        self._host, self._start, self._note, self._keep_poor = host, start, note, keep_poor
        self._run: Run | None = None
        self._newest: Tracked | None = None
        self._painted = self._redone = False
        self._flash_until_s = 0.0
        self._showing: tuple | None = None
        self.outcome: Outcome | None = None
        """Set while its map is shown."""
        self._glide = QVariantAnimation(self, duration=GLIDE_MS, easingCurve=QEasingCurve(QEasingCurve.Type.OutCubic))
        self._repaint = QTimer(self, interval=16)
        self._silence = QTimer(self, interval=SILENCE_MS)
        self._countdown = QTimer(self, interval=VERDICT_MS, singleShot=True)
        self._repaint.timeout.connect(self._refresh)
        self._silence.timeout.connect(lambda: self._fail("the camera gives no pictures"))
        self._countdown.timeout.connect(self._decide)
        self._repaint.start()
        self._silence.start()
        host.tracked.connect(self._feed)
        # Someone who leans in to watch must not take the user's place.
        self._held, host.tracker.hold_person = host.tracker.hold_person, True

    @property
    def scene(self) -> Scene:
        return self._run.scene if self._run else Scene("position", "Waiting for the camera")

    def _feed(self, tracked: Tracked | None) -> None:
        if self.outcome or not self._painted or not self.isVisible():
            return
        if tracked:
            self._silence.start()
            self._newest = tracked
        before = self.scene
        try:
            if tracked and not self._host.has_camera:
                raise GazelineError("calibration needs a live camera, and a file is playing")
            self._run = self._run or Run(self._start(display_of(self.screen(), self.size_px)))
            self._run.feed(tracked)
        except (GazelineError, OSError) as error:
            self._fail(describe(error))
            return
        self._animate(before, self.scene)
        if isinstance(result := self._run.result, Outcome) and result.results:
            self.outcome = result
            self._silence.stop()
            self._countdown.start()
        elif result is not None:
            self._accept(result)

    def _animate(self, before: Scene, now: Scene) -> None:
        if before.kind == "lens" and now.kind != "lens":
            # Someone who looks into the lens cannot read, but sees the screen light up.
            self._flash_until_s = time.monotonic() + FLASH_S
        if now.target_px and now.target_px != before.target_px:
            self._glide.stop()
            self._glide.setStartValue(self.from_px(*(before.target_px or now.target_px)))
            self._glide.setEndValue(self.from_px(*now.target_px))
            self._glide.start()

    def _refresh(self) -> None:
        """While only the target pulses, only it is painted: a whole 4K screen would slow the tracker."""
        resting = self._glide.state() == QVariantAnimation.State.Stopped and time.monotonic() > self._flash_until_s
        showing = (self.scene.text, self.scene.target_px) if resting and not self.outcome else None
        if showing and showing == self._showing and self.scene.target_px:
            corner = QPointF(1, 1) * 2 * painting.TARGET_RADIUS
            self.update(QRectF(self._glide.currentValue() - corner, self._glide.currentValue() + corner).toRect())
        else:
            self.update()
        self._showing = showing

    def _default(self) -> str:
        if self.outcome and (self.outcome.usable or self._keep_poor):
            return "accept"
        return "cancel" if self._redone else "redo"

    def _decide(self) -> None:
        {
            "accept": lambda: self._accept(self.outcome),
            "redo": self._redo,
            "cancel": lambda: self._fail("the result was too poor to use, twice, so nothing was changed"),
        }[self._default()]()

    def _accept(self, result: object) -> None:
        self.accepted.emit(result)
        self.close()

    def _fail(self, reason: str) -> None:
        self.failed.emit(reason)
        self.close()

    def _redo(self) -> None:
        self._countdown.stop()
        self._silence.start()
        self._run, self.outcome, self._redone = None, None, True

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _GO_ON and not event.isAutoRepeat():
            self._accept(self.outcome) if self.outcome else self._feed(None)
        elif event.key() == Qt.Key.Key_R and self.outcome:
            self._redo()
        else:
            super().keyPressEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        for timer in (self._repaint, self._silence, self._countdown):
            timer.stop()
        self._run, self._host.tracker.hold_person = None, self._held
        super().closeEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        self._painted = True
        area = QRectF(self.rect())
        with QPainter(self) as painter:
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
            flash = max(self._flash_until_s - time.monotonic(), 0) / FLASH_S
            painter.fillRect(area, theme.RAISED.lighter(100 + round(300 * flash)))
            if self.outcome:
                self._paint_verdict(painter, area, self.outcome)
            elif self.scene.kind == "position":
                self._paint_position(painter, area, self.scene)
            else:
                self._paint_target(painter, area, self.scene)

    def _paint_position(self, painter: QPainter, area: QRectF, scene: Scene) -> None:
        if self._newest:
            painting.mirror(painter, area, to_qimage(self._newest.frame.image), scene.progress > 0)
        painting.text(painter, area, 0.67, scene.text, 26)
        painting.bar(painter, area, 0.73, scene.progress)
        hint = f"{self._note}\nIt starts by itself. Space goes on or skips a step; Escape cancels."
        painting.text(painter, area, 0.86, hint, 16, theme.MUTED)

    def _paint_target(self, painter: QPainter, area: QRectF, scene: Scene) -> None:
        if scene.target_px is None:
            painting.text(painter, area, 0.5, scene.text, 26)
            return
        centre: QPointF = self._glide.currentValue()
        painting.caption(painter, area, centre, scene.text)
        painting.target(painter, centre, scene.progress, time.monotonic())
        if scene.kind == "head":
            painting.text(painter, area, 0.92, "Space skips this step", 16, theme.MUTED)

    def _paint_verdict(self, painter: QPainter, area: QRectF, outcome: Outcome) -> None:
        painting.verdict(painter, area, outcome, self.from_px)
        left_ms = max(self._countdown.remainingTime(), 0)
        painting.bar(painter, area, 0.56, 1 - left_ms / VERDICT_MS)
        keys = f"Enter: accept     R: redo     Escape: cancel\nWill {self._default()} in {left_ms / 1000:.0f} s"
        painting.text(painter, area, 0.62, keys, 17, theme.MUTED)
