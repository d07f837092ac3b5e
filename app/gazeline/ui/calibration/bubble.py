"""A ring over the desktop that follows the gaze. Clicks pass through it."""

from PySide6.QtCore import QPoint, QPointF, QRect, Qt
from PySide6.QtGui import QColor, QHideEvent, QPainter, QPaintEvent, QRegion, QScreen

from gazeline.errors import GazelineError
from gazeline.ui import theme
from gazeline.ui.calibration import painting
from gazeline.ui.calibration.monitors import on_wayland
from gazeline.ui.calibration.screen_point import ScreenPoint
from gazeline.ui.host import Host
from gazeline.ui.pointer.floating import Floating

RIM = 7
BEADS = 6
PULL = 0.45
"""With each frame, a bead closes this share of its gap to the one before it."""


class _Ring(Floating):
    """One no wider than two rims is a bead. Small windows move cheaply, where one over the whole screen would not."""

    def __init__(self, diameter: int, colour: QColor) -> None:
        super().__init__()
        self._colour = colour
        self.setAttribute(Qt.WidgetAttribute.WA_TranslucentBackground)
        self.setFixedSize(diameter, diameter)
        # With no compositor there is no translucency, but a shaped window still shows what is inside the ring.
        hole = self.rect().adjusted(RIM, RIM, -RIM, -RIM) if diameter > 2 * RIM else QRect()
        self.setMask(QRegion(self.rect(), QRegion.RegionType.Ellipse) - QRegion(hole, QRegion.RegionType.Ellipse))

    def show_at(self, centre: QPoint) -> None:
        self.move(centre - self.rect().center())
        self.show()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            centre, diameter = self.rect().toRectF().center(), self.width()
            for colour, inset in ((theme.BACKGROUND, 1), (self._colour, 2)):
                if diameter > 2 * RIM:
                    painting.ring(painter, centre, (diameter - RIM) / 2, colour, RIM - 2 * inset)
                else:
                    painting.disc(painter, centre, diameter / 2 - inset + 0.5, colour)


class Bubble(_Ring):
    def __init__(self, host: Host, screen: QScreen, diameter: int, colour: QColor, trail: bool) -> None:
        if on_wayland():
            raise GazelineError(
                "Wayland lets no window place itself or stay on top, so there can be no gaze bubble;"
                " start with QT_QPA_PLATFORM=xcb"
            )
        super().__init__(diameter, colour)
        self.setAccessibleName("Gaze bubble")
        self.beads = [_Ring(2 * RIM - number, colour) for number in range(BEADS * trail)]
        self._places: list[QPoint] = []
        self._area = screen.geometry()
        self._point = ScreenPoint(host, self)
        self._point.moved.connect(self._follow)

    def end(self) -> None:
        self._point.moved.disconnect(self._follow)
        for window in (self, *self.beads):
            window.hide()
            window.deleteLater()

    def _follow(self, share: QPointF | None) -> None:
        if share is None or max(abs(share.x() - 0.5), abs(share.y() - 0.5)) >= 0.55:
            self.hide()
            return
        point = QPoint(round(share.x() * self._area.width()), round(share.y() * self._area.height()))
        self.show_at(ahead := self._area.topLeft() + point)
        places = self._places = self._places or [ahead] * len(self.beads)
        for number, bead in enumerate(self.beads):
            ahead = places[number] = places[number] + (ahead - places[number]) * PULL
            # What is looked at stays clear.
            bead.hide() if self.geometry().contains(ahead) else bead.show_at(ahead)

    def hideEvent(self, event: QHideEvent) -> None:
        self._places = []
        for bead in self.beads:
            bead.hide()
