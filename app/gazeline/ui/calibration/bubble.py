"""A ring over the desktop that follows the gaze. Clicks pass through it."""

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen, QRegion, QScreen
from PySide6.QtWidgets import QWidget

from gazeline.errors import GazelineError
from gazeline.ui import theme
from gazeline.ui.calibration.monitors import on_wayland
from gazeline.ui.calibration.screen_point import ScreenPoint
from gazeline.ui.host import Host

DIAMETER = 90
RIM = 7


class Bubble(QWidget):
    def __init__(self, host: Host, screen: QScreen) -> None:
        if on_wayland():
            raise GazelineError(
                "Wayland lets no window place itself or stay on top, so there can be no gaze bubble;"
                " start with QT_QPA_PLATFORM=xcb, or try the tiles"
            )
        flags = Qt.WindowType
        bare = flags.ToolTip | flags.FramelessWindowHint | flags.NoDropShadowWindowHint
        super().__init__(None, bare | flags.WindowStaysOnTopHint | flags.WindowTransparentForInput)
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self.setAttribute(Qt.WidgetAttribute.WA_TranslucentBackground)
        self.setFixedSize(DIAMETER, DIAMETER)
        # With no compositor there is no translucency, but a shaped window still shows what is inside the ring.
        hole = self.rect().adjusted(RIM, RIM, -RIM, -RIM)
        self.setMask(QRegion(self.rect(), QRegion.RegionType.Ellipse) - QRegion(hole, QRegion.RegionType.Ellipse))
        self._area = screen.geometry()
        self._point = ScreenPoint(host, self)
        self._point.moved.connect(self._follow)

    def _follow(self, share: QPointF | None) -> None:
        on_screen = share is not None and max(abs(share.x() - 0.5), abs(share.y() - 0.5)) < 0.55
        if share is not None and on_screen:
            point = QPoint(round(share.x() * self._area.width()), round(share.y() * self._area.height()))
            self.move(self._area.topLeft() + point - self.rect().center())
        self.setVisible(on_screen)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            centre, radius = self.rect().toRectF().center(), (DIAMETER - RIM) / 2
            for colour, width in ((theme.BACKGROUND, RIM - 2), (theme.ACCENT, RIM - 4)):
                painter.setPen(QPen(colour, width))
                painter.drawEllipse(centre, radius, radius)
