"""The live picture, with its overlay and the signs that lie over it."""

from PySide6.QtCore import QRect, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QAction, QImage, QMouseEvent, QPainter, QPaintEvent, QRegion, QResizeEvent
from PySide6.QtWidgets import QGridLayout, QLabel, QVBoxLayout, QWidget

from gazeline.overlay import shapes_of
from gazeline.sources.clock import now_s
from gazeline.tracker import Tracked
from gazeline.ui import theme
from gazeline.ui.actions import label, remember, switch
from gazeline.ui.host import Host
from gazeline.ui.painting import frame_to_area, paint_frame, paint_shapes
from gazeline.ui.pictures import fitted

NO_FACE = "No face in view. Face the camera, in good light"
_ONLOOKER = "This is not the person in the seat, so the profile is not applied"
_NO_FACE_AFTER_S = 0.7


class View(QWidget):
    painted = Signal(float)
    """A new frame is on the screen, so many seconds after its capture."""
    double_clicked = Signal()

    def __init__(self, host: Host) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(360, 180)
        self.setAccessibleName("Picture with the gaze")
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.tracked: Tracked | None = None
        self._host = host
        self._captured_s: float | None = None
        self._face_seen_s = 0.0
        self._area = QRect()

        self.mirror = switch(self, "&Mirror the picture", ["M"], "mirror")
        self.head_axes = remember(host, "view/head_axes", switch(self, "&Head axes", ["H"], "axes"))
        self.mesh = remember(host, "view/mesh", switch(self, "Face m&esh", ["N"], "mesh"))
        self.depth_view = switch(self, "&Depth image", ["P"], "depth")
        self.depth_view.setEnabled(False)
        self.switches: list[QAction] = [self.mirror, self.head_axes, self.mesh, self.depth_view]
        for toggle in self.switches:
            toggle.toggled.connect(lambda: self.update())
        self.mirror.triggered.connect(lambda on: host.settings.setValue(self._mirror_key(), on))
        host.source_changed.connect(self._recall_mirror)

        self.demo_sign, self.recording_sign = label(role="demo"), label(role="recording")
        self.hint, self.message = label(role="hint"), label(role="message")
        self.title, self.detail = label(role="title"), label(role="detail")
        self._message_timer = QTimer(self, singleShot=True)
        self._message_timer.timeout.connect(lambda: show_text(self.message, ""))
        host.said.connect(self._say)
        self._lay_out()

    def show_result(self, tracked: Tracked, captured_s: float) -> None:
        reshaped = not self.tracked or self.tracked.frame.size_px != tracked.frame.size_px
        self.tracked, self._captured_s = tracked, captured_s
        self.depth_view.setEnabled(tracked.frame.depth_mm is not None)
        if tracked.faces:
            self._face_seen_s = captured_s
        self._show_wrapped(self.hint, self._hint(tracked, captured_s - self._face_seen_s))
        # The bars beside the picture need painting only when its shape changes.
        self.update(self.rect() if reshaped or self._area.isEmpty() else self._area)

    def show_notice(self, title: str, detail: str = "") -> None:
        """In place of the picture. An empty title takes the notice away."""
        show_text(self.title, title)
        show_text(self.detail, detail)
        if title:
            self.tracked, self._face_seen_s = None, now_s()
            show_text(self.hint, "")
            self.update()

    def picture_area(self) -> QRect:
        return fitted(self._frame_size(), self.rect()) if self.tracked else QRect()

    def snapshot(self) -> QImage:
        """What is shown, at the frame's own size."""
        image = QImage(self._frame_size(), QImage.Format.Format_RGB32)
        with QPainter(image) as painter:
            self._paint(painter, image.rect())
        return image

    def paintEvent(self, event: QPaintEvent) -> None:
        self._area = self.picture_area()
        with QPainter(self) as painter:
            painter.setClipRegion(QRegion(self.rect()) - QRegion(self._area))
            painter.fillRect(self.rect(), theme.BACKGROUND)
            self._paint(painter, self._area)
        if self._captured_s is not None:
            self.painted.emit(now_s() - self._captured_s)
            self._captured_s = None

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit(self.message)
        self._fit(self.hint)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.double_clicked.emit()

    def _hint(self, tracked: Tracked, faceless_s: float) -> str:
        if tracked.faces:
            stranger = tracked.faces[0].observation.onlooker and tracked.correction
            return _ONLOOKER if stranger else ""
        if tracked.frame.time_s is not None and faceless_s < _NO_FACE_AFTER_S:
            return ""
        if self._host.has_camera and (source := self._host.live.source):
            return sentence(source.trouble) or NO_FACE
        return "No face in view"

    def _paint(self, painter: QPainter, area: QRect) -> None:
        if self.tracked:
            frame, mirrored = self.tracked.frame, self.mirror.isChecked()
            painter.setClipRect(area)
            paint_frame(painter, area, frame, mirrored, self.depth_view.isChecked())
            shapes = shapes_of(self.tracked, self.head_axes.isChecked(), self.mesh.isChecked())
            paint_shapes(painter, shapes, frame_to_area(frame, area, mirrored))

    def _frame_size(self) -> QSize:
        return QSize(*self.tracked.frame.size_px) if self.tracked else QSize()

    def _mirror_key(self) -> str:
        return "view/mirror_cameras" if self._host.has_camera else "view/mirror_files"

    def _recall_mirror(self) -> None:
        self.mirror.setChecked(self._host.recall(self._mirror_key(), self._host.has_camera))

    def _say(self, text: str) -> None:
        self._show_wrapped(self.message, sentence(text))
        self._message_timer.start(3000 + 50 * len(text))

    def _show_wrapped(self, sign: QLabel, text: str) -> None:
        if text != sign.text():
            show_text(sign, text)
            self._fit(sign)

    def _fit(self, sign: QLabel) -> None:
        width_px = min(self.width() - 30, self.fontMetrics().horizontalAdvance(sign.text()) + 48)
        # A wrapping label would keep the height of the message before, as that is its minimum.
        sign.setMinimumHeight(0)
        sign.setFixedSize(width_px, max(0, sign.heightForWidth(width_px)))

    def _lay_out(self) -> None:
        align = Qt.AlignmentFlag
        head, notice, foot = QVBoxLayout(), QVBoxLayout(), QVBoxLayout()
        for sign in self.demo_sign, self.recording_sign:
            head.addWidget(sign, alignment=align.AlignLeft)
        notice.setContentsMargins(40, 0, 40, 0)
        for sign in self.title, self.detail:
            notice.addWidget(sign)
        for sign in self.message, self.hint:
            foot.addWidget(sign, alignment=align.AlignHCenter)
        for sign in self.title, self.detail, self.message, self.hint:
            sign.setWordWrap(True)
            sign.setAlignment(align.AlignCenter)
        grid = QGridLayout(self)
        grid.setSizeConstraint(QGridLayout.SizeConstraint.SetNoConstraint)
        grid.setContentsMargins(14, 14, 14, 18)
        grid.addLayout(head, 0, 0, align.AlignTop)
        grid.addLayout(notice, 0, 0, align.AlignVCenter)
        grid.addLayout(foot, 0, 0, align.AlignBottom)
        for sign in self.findChildren(QLabel):
            sign.hide()


def show_text(sign: QLabel, text: str) -> None:
    """A sign with nothing to say is hidden."""
    if text != sign.text():
        sign.setText(text)
        sign.setVisible(bool(text))


def sentence(text: str) -> str:
    """Messages start in lower case for the command line. One that starts with a file's name stays as it is."""
    first = text.partition(" ")[0]
    return text[0].upper() + text[1:] if first.isalpha() and first.islower() else text
