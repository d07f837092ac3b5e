"""Measuring the lens: the camera's picture, shaded where the board has still to be seen."""

from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QVBoxLayout, QWidget

from gazeline.errors import GazelineError, describe
from gazeline.lens.board import BoardView, save_board
from gazeline.lens.fit import LensFit
from gazeline.lens.survey import PARTS, Survey
from gazeline.sources.frame import Frame
from gazeline.tracker import Tracked
from gazeline.ui import theme
from gazeline.ui.actions import label
from gazeline.ui.host import Host
from gazeline.ui.painting import frame_to_area, paint_frame
from gazeline.ui.pictures import fitted
from gazeline.ui.view import sentence

_HOW = "Save the board. Then print it and lay it on something flat, or send it to a phone and show it there."
_SHADE = QColor(0, 0, 0, 150)


@dataclass(frozen=True, eq=False)
class _Progress:
    """A copy of the survey's state, for the GUI thread."""

    seen: np.ndarray
    board: BoardView | None
    advice: str
    views: int
    fit: LensFit | None = None


class LensDialog(QDialog):
    measured = Signal(LensFit)
    _looked = Signal(Future)

    def __init__(self, host: Host, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Measure the lens")
        self._host, self._survey = host, Survey(live=True)
        # Finding the board takes longer than a frame, so frames that come meanwhile are only shown.
        self._worker, self._busy = ThreadPoolExecutor(1, "gazeline-lens"), False
        self._open = True
        self.picture, self.advice, self.note = _Picture(), label(self._survey.advice(), "title"), label(_HOW, "muted")
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.save = buttons.addButton("&Save the board…", QDialogButtonBox.ButtonRole.ActionRole)
        self.save.clicked.connect(self._save_board)
        buttons.rejected.connect(self.reject)
        layout = QVBoxLayout(self)
        layout.addWidget(self.picture, 1)
        for text in self.advice, self.note:
            text.setWordWrap(True)
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
            layout.addWidget(text)
        self.advice.setMinimumHeight(60)
        layout.addWidget(buttons)
        self.save.setDefault(True)
        self.resize((self.screen().availableSize() * 0.92).boundedTo(QSize(880, 680)))
        self._looked.connect(self._show_progress, Qt.ConnectionType.QueuedConnection)
        host.tracked.connect(self._take)

    def done(self, result: int) -> None:
        self._open = False
        self._worker.shutdown()
        super().done(result)

    def _take(self, tracked: Tracked) -> None:
        if not self._open:
            return
        self.picture.frame = tracked.frame
        self.picture.update()
        if not self._busy:
            self._busy = True
            self._worker.submit(self._look, tracked.frame).add_done_callback(self._looked.emit)

    def _look(self, frame: Frame) -> _Progress:
        (survey := self._survey).look(frame)
        fit = survey.result() if survey.done or survey.full else None
        return _Progress(survey.seen, survey.newest, survey.advice(mirrored=True), len(survey.views), fit)

    def _show_progress(self, looked: Future[_Progress]) -> None:
        self._busy = False
        if not self._open:
            return
        if isinstance(error := looked.exception(), Exception):
            self._survey = Survey(live=True)
            self.note.setText(f"{sentence(describe(error))}. Starting again.")
            return
        self.picture.progress = progress = looked.result()
        self.advice.setText(progress.advice)
        if progress.views:
            self.note.setText(f"Views taken: {progress.views}. Shaded parts still need one. No picture is kept.")
        if progress.fit:
            self.accept()
            self.measured.emit(progress.fit)

    def _save_board(self) -> None:
        if name := QFileDialog.getSaveFileName(self, "Save the board", "checkerboard.png", "Pictures (*.png)")[0]:
            try:
                save_board(path := Path(name if name.lower().endswith(".png") else f"{name}.png"))
                self.note.setText(f"Saved {path}. Print it and lay it on something flat, or send it to a phone.")
            except GazelineError as error:
                self.note.setText(sentence(describe(error)))


class _Picture(QWidget):
    """Mirrored, so that the board moves as the hand does."""

    def __init__(self) -> None:
        super().__init__()
        self.frame: Frame | None = None
        self.progress = _Progress(np.zeros((PARTS, PARTS), bool), None, "", 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.frame:
            return
        area = fitted(QSize(*self.frame.size_px), self.rect())
        width, height = area.width() / PARTS, area.height() / PARTS
        with QPainter(self) as painter:
            paint_frame(painter, area, self.frame, mirrored=True, depth=False)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(theme.AMBER, 2))
            painter.setBrush(_SHADE)
            for row, column in np.argwhere(~self.progress.seen[:, ::-1]).tolist():
                part = QRectF(area.x() + column * width, area.y() + row * height, width, height)
                painter.drawRoundedRect(part.adjusted(3, 3, -3, -3), 6, 6)
            if board := self.progress.board:
                to_area = frame_to_area(self.frame, area, mirrored=True)
                painter.setPen(QPen(theme.ACCENT, 7, c=Qt.PenCapStyle.RoundCap))
                painter.drawPoints([to_area.map(QPointF(x, y)) for x, y in board.corners_px.tolist()])
