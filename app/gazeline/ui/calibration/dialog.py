"""The full-screen view of a calibration run. What happens, and when, is decided in `gazeline.procedures`."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QRectF, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QKeyEvent, QPainter, QScreen, QTransform
from PySide6.QtWidgets import QHBoxLayout, QPushButton

from gazeline.calibration.correction import calibration_of
from gazeline.calibration.fit import Calibration
from gazeline.calibration.shots import Display
from gazeline.errors import GazelineError, describe
from gazeline.procedures.positioning import screen_point_px
from gazeline.procedures.runs import Outcome
from gazeline.procedures.steps import Run, Scene, Step
from gazeline.sources.clock import now_s
from gazeline.tracker import Tracked
from gazeline.ui import theme
from gazeline.ui.calibration import pages, painting
from gazeline.ui.calibration.canvas import Canvas
from gazeline.ui.calibration.target import REACH, TargetView
from gazeline.ui.calibration.trail import Trail
from gazeline.ui.host import Host

FLASH_S = 0.5
VERDICT_MS = 12000
SILENCE_MS = 15000
_GO_ON = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space)


@dataclass(frozen=True)
class Manner:
    """How a run is presented."""

    title: str = "Calibration"
    note: str = ""
    lively: bool = False
    keep_poor: bool = False
    """Accept a poor figure like a good one when nobody answers."""


class CalibrationDialog(Canvas):
    def __init__(self, host: Host, screen: QScreen, start: Callable[[Display], Step], manner: Manner) -> None:
        super().__init__(screen, "Gazeline calibration")
        # A run may start while another program has the keyboard, which it then keeps.
        self.setWindowFlag(Qt.WindowType.WindowStaysOnTopHint)
        self._host, self._start, self._manner = host, start, manner
        self.gives_verdict = True
        """If not, it shows no result and no gaze, and does at once what it would if nobody answered."""
        self._run: Run | None = None
        self._newest: Tracked | None = None
        self._redone = False
        self._flash_until_s = 0.0
        self._showing: tuple | None = None
        self._target, self._target_box = TargetView(self.on_canvas, manner.lively), QRectF()
        self.outcome: Outcome | None = None
        """Set while its verdict is shown."""
        self._on_trial: Calibration | None = None
        self.trail = Trail()
        self.buttons = self._add_buttons()
        self._repaint = QTimer(self, interval=16)
        self._silence = QTimer(self, interval=SILENCE_MS)
        self._countdown = QTimer(self, interval=VERDICT_MS, singleShot=True)
        self._repaint.timeout.connect(self._refresh)
        self._silence.timeout.connect(self._give_up)
        self._countdown.timeout.connect(self._decide)
        self._repaint.start()
        self._silence.start()
        host.tracked.connect(self._feed)

    @property
    def scene(self) -> Scene:
        return self._run.scene if self._run else Scene("position", "Waiting for the camera")

    def _add_buttons(self) -> list[QPushButton]:
        row, buttons = QHBoxLayout(self), []
        row.setAlignment(Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom)
        row.setContentsMargins(0, 0, 0, round(24 * self.zoom))
        for name, key, slot in (
            ("Use it", "Enter", lambda: self._accept(self.outcome)),
            ("Try again", "R", self._redo),
            ("Cancel", "Escape", self.close),
        ):
            buttons.append(button := QPushButton(f"{name} ({key})", autoDefault=True))
            button.setAccessibleName(name)
            # The default button is bold, which its own size does not allow for.
            button.setMinimumWidth(round(1.2 * button.sizeHint().width()))
            button.clicked.connect(slot)
            row.addWidget(button)
            button.hide()
        buttons[0].setDefault(True)
        return buttons

    def _feed(self, tracked: Tracked | None) -> None:
        if not self.painted or not self.isVisible():
            return
        if self._on_trial:
            if tracked and (point_px := screen_point_px(tracked, self._on_trial)):
                self.trail.aim(self.on_canvas(*point_px))
            return
        if tracked:
            self._silence.start()
            self._newest = tracked
        before = self.scene
        try:
            if tracked and not self._host.has_camera:
                raise GazelineError("calibration needs a live camera, and a file is playing")
            self._run = self._run or Run(self._start(self.display))
            self._run.feed(tracked)
        except (GazelineError, OSError) as error:
            self._fail(describe(error))
            return
        if before.kind == "lens" and self.scene.kind != "lens":
            # Someone who looks into the lens cannot read, but sees the screen light up.
            self._flash_until_s = now_s() + FLASH_S
        self._target.show(self.scene, tracked.frame.time_s if tracked else None)
        self.describe(self.scene.text)
        if isinstance(result := self._run.result, Outcome) and result.results:
            self._show_outcome(result)
            if not self.gives_verdict:
                self._decide()
        elif result is not None:
            self._accept(result)

    def _show_outcome(self, outcome: Outcome | None) -> None:
        self.outcome = outcome
        self._on_trial = calibration_of(outcome.profile).at_resolution(self.size_px) if outcome else None
        self.setCursor(Qt.CursorShape.ArrowCursor if outcome else Qt.CursorShape.BlankCursor)
        self.setFocus()
        for button in self.buttons:
            button.setVisible(outcome is not None)
        (self._silence if outcome else self._countdown).stop()
        (self._countdown if outcome else self._silence).start()
        if outcome:
            self.describe(f"{outcome.verdict} {outcome.advice}")

    def _refresh(self) -> None:
        """While only the target moves, only it is painted: a whole 4K screen would slow the tracker."""
        scene = self.scene
        calm = now_s() > self._flash_until_s and not self.outcome
        showing = (scene.text, scene.stage, scene.glide or scene.target_px) if calm else None
        # With room for where a gliding target will be by the time that it is painted.
        box = self._target.box(margin=2 * REACH)
        if showing and showing == self._showing and not box.isEmpty():
            stages = self.area.adjusted(0, self.area.height() - pages.STAGES_HEIGHT, 0, 0)
            for part in (box, self._target_box, stages):
                self.update(QTransform.fromScale(self.zoom, self.zoom).mapRect(part).toAlignedRect())
        else:
            self.update()
        self._showing, self._target_box = showing, box

    def _default(self) -> tuple[str, Callable[[], None]]:
        """What happens when nobody answers."""
        if self.outcome and (self.outcome.usable or self._manner.keep_poor):
            return "Using it", lambda: self._accept(self.outcome)
        if self._redone:
            return "Cancelling", lambda: self._fail("the result was too poor to use, twice, so nothing was changed")
        return "Trying again", self._redo

    def _decide(self) -> None:
        self._default()[1]()

    def _accept(self, result: object) -> None:
        self.accepted.emit(result)
        self.close()

    def _fail(self, reason: str) -> None:
        self.failed.emit(reason)
        self.close()

    def _give_up(self) -> None:
        """A camera may take long to open, as when the system asks whether to allow it."""
        if self._host.live.status.state != "opening":
            self._fail("the camera gives no pictures")

    def _redo(self) -> None:
        self._run, self._redone = None, True
        self._show_outcome(None)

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
        self._run = None
        super().closeEvent(event)

    def paint(self, painter: QPainter, area: QRectF) -> None:
        scene, flash = self.scene, max(self._flash_until_s - now_s(), 0) / FLASH_S
        painter.fillRect(area, theme.RAISED.lighter(100 + round(300 * flash)))
        if self.outcome:
            self._paint_verdict(painter, area, self.outcome)
        elif not (self._run and self._newest):
            painting.text(painter, area, 0.5, scene.text * (self._silence.remainingTime() < SILENCE_MS - 500), 26)
        elif scene.kind == "position":
            pages.briefing(painter, area, scene, self._newest, self._manner.title, self._manner.note)
        else:
            pages.stages(painter, area, scene, self._target.box())
            self._target.paint(painter, area, scene.text)
            painting.text(painter, area, 0.5, scene.text * (scene.target_px is None), 26)
            painting.text(painter, area, 0.88, "Space skips this step" * (scene.kind == "head"), 16, theme.MUTED)

    def _paint_verdict(self, painter: QPainter, area: QRectF, outcome: Outcome) -> None:
        pages.result(painter, area, outcome, self.on_canvas)
        left_ms, above = max(self._countdown.remainingTime(), 0), self.buttons[0].y() / self.height()
        painting.text(painter, area, above - 0.05, f"{self._default()[0]} in {left_ms / 1000:.0f} s", 17, theme.MUTED)
        painting.bar(painter, area, above - 0.025, 1 - left_ms / VERDICT_MS)
        self.trail.paint(painter, 40, theme.BLUE)
