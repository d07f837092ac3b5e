"""The demo's window. It paints the act that a Visit has reached, and starts the next Visit."""

import math
from collections.abc import Callable

from PySide6.QtCore import QPointF, QRectF, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QImage, QPainter, QScreen, QTransform

from gazeline.sources.clock import now_s
from gazeline.tracker import Tracked
from gazeline.ui.calibration.canvas import Canvas
from gazeline.ui.calibration.painting import LEFT, card, faded, fill, text, write
from gazeline.ui.calibration.scope import is_sitter
from gazeline.ui.calibration.seat import paint_seat
from gazeline.ui.calibration.target import TargetView
from gazeline.ui.calibration.trail import Trail
from gazeline.ui.host import Host
from gazeline.ui.open_day import picture, props
from gazeline.ui.open_day.game import Balloon
from gazeline.ui.open_day.picture import CREAM, GOLD, INK, at
from gazeline.ui.open_day.sights import SIGHTS, seconds_on_sights, story
from gazeline.ui.open_day.visit import SECONDS, Visit
from gazeline.ui.pictures import to_qimage

TICK_MS = 33
SILENCE_MS = 5000
REPLAY_S = 3.5
SITTER_HEIGHT = 130
PROMISE = "No picture of you is saved, and you are forgotten when you leave."
_MOST_AHEAD_S = 0.25
_DIM = faded(CREAM, 0.7)

_Backdrop = Callable[[QPainter, QRectF], None]


class OpenDay(Canvas):
    player_wanted = Signal()

    def __init__(self, host: Host, screen: QScreen) -> None:
        super().__init__(screen, "Gazeline open-day demo")
        self._host = host
        self.visit: Visit | None = None
        """None until there are frames to play with."""
        self.best = 0
        self._newest: Tracked | None = None
        self._fed_s, self._towards = 0.0, QPointF()
        self._target, self._trail = TargetView(self.on_canvas, lively=True), Trail()
        self._backdrops: dict[_Backdrop, QImage] = {}
        self._silence = QTimer(self, interval=SILENCE_MS, singleShot=True)
        self._silence.timeout.connect(self._forget)
        tick = QTimer(self, interval=TICK_MS)
        tick.timeout.connect(self.update)
        tick.start()
        host.tracked.connect(self._feed)
        host.source_changed.connect(self._suit_source)

    def cover(self) -> None:
        super().cover()
        self._suit_source()

    def _suit_source(self) -> None:
        """A file cannot follow the targets, and a paused source shows nobody."""
        self._forget()
        live = self._host.live
        if self.isVisible() and (source := live.source) and (live.paused or not (source.live or is_sitter(source))):
            self.player_wanted.emit()

    def _feed(self, tracked: Tracked) -> None:
        rehearsal = not self._host.has_camera
        if not (self.painted and self.isVisible()) or tracked.frame.time_s is None:
            return
        if rehearsal and not (tracked.correction and tracked.correction.calibration.screen):
            return
        self._silence.start()
        self.visit = visit = self.visit or Visit(self.display, self._host.tracker, rehearsal)
        visit.feed(tracked)
        self._newest, self._fed_s = tracked, now_s()
        self._target.show(visit.scene, None)
        if visit.gaze:
            self._trail.aim(at(self._screen, visit.gaze))
        if visit.over:
            self.best = max(self.best, visit.game.score * (not rehearsal))
            self._forget()
            self.visit = Visit(self.display, self._host.tracker, rehearsal)

    def _forget(self) -> None:
        if self.visit:
            self.visit.end()
        self.visit, self._newest, self._trail = None, None, Trail()

    def closeEvent(self, event: QCloseEvent) -> None:
        self._forget()
        super().closeEvent(event)

    @property
    def _screen(self) -> QRectF:
        return QRectF(self.on_canvas(0, 0), self.on_canvas(*self.size_px))

    def paint(self, painter: QPainter, area: QRectF) -> None:
        visit = self.visit
        in_bay = visit and visit.act in ("picture", "reveal", "goodbye")
        painter.drawImage(self._screen, self._backdrop(picture.paint_bay if in_bay else picture.paint_sky))
        if not visit:
            props.paint_eyes(painter, at(area, (0.5, 0.33)), QPointF(), 0)
            self._announce(painter, 0.6, "Waiting for a camera", "Plug one in, or choose it in the window.")
            text(painter, area, 0.97, "Escape ends the demo", 15, _DIM)
            return
        time_s = visit.act_s + min(now_s() - self._fed_s, _MOST_AHEAD_S)
        acts = {
            "invite": self._paint_invite,
            "seat": self._paint_seat,
            "dots": self._paint_dots,
            "sorry": self._paint_sorry,
            "rules": self._paint_rules,
            "game": self._paint_game,
            "score": self._paint_score,
            "picture": self._paint_picture,
            "reveal": self._paint_reveal,
            "goodbye": self._paint_goodbye,
        }
        acts[visit.act](painter, visit, time_s)
        if visit.rehearsal:
            self._paint_sitter(painter)

    def _paint_sitter(self, painter: QPainter) -> None:
        self._banner(painter, 0.965, "No camera, so this rendered face is playing. Escape ends the demo.", 15)
        if self._newest:
            face = to_qimage(self._newest.frame.image)
            box = QRectF(0, 0, SITTER_HEIGHT * face.width() / face.height(), SITTER_HEIGHT)
            box.moveBottomRight(self.area.bottomRight() - QPointF(14, 14))
            card(painter, box.adjusted(-6, -6, 6, 6), faded(INK, 0.8))
            painter.drawImage(box, face.transformed(QTransform.fromScale(-1, 1)))

    def _backdrop(self, draw: _Backdrop) -> QImage:
        """Drawn once for each size, since gradients over a whole screen are slow."""
        if (image := self._backdrops.get(draw)) is None or image.size().toTuple() != self.size_px:
            self._backdrops[draw] = image = QImage(*self.size_px, QImage.Format.Format_RGB32)
            with QPainter(image) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.scale(*[image.width() / self._screen.width()] * 2)
                draw(painter, QRectF(QPointF(), self._screen.size()))
        return image

    def _announce(self, painter: QPainter, share: float, headline: str, more: str = "") -> None:
        text(painter, self.area, share, headline, 50, CREAM)
        text(painter, self.area, share + 0.095, more, 26, GOLD)
        self.describe(f"{headline} {more}")

    def _banner(self, painter: QPainter, share: float, words: str, size: int) -> None:
        """Words that stay readable over the picture."""
        write(painter, QRectF(), "", size)
        box = QRectF(0, 0, painter.fontMetrics().horizontalAdvance(words) + 2 * size, 1.9 * size)
        box.moveCenter(at(self.area, (0.5, share)))
        card(painter, box, faded(INK, 0.8))
        write(painter, box, words, size, CREAM)

    def _time_left(self, painter: QPainter, visit: Visit, time_s: float) -> None:
        fill(painter, QRectF(0, 0, self.area.width(), 6), 1 - time_s / SECONDS[visit.act], GOLD)

    def _paint_invite(self, painter: QPainter, visit: Visit, time_s: float) -> None:
        """The eyes look about, until there is someone to look at."""
        wanted, more = QPointF(math.sin(0.9 * time_s), 0.4 * math.sin(0.53 * time_s)), "Take a seat and find out."
        if (tracked := self._newest) and tracked.faces:
            x_mm, y_mm, z_mm = tracked.faces[0].observation.origin_mm
            wanted = QPointF(math.tanh(-3 * x_mm / z_mm), math.tanh(3 * y_mm / z_mm))
            more = "Yes, you! Come and sit down." if tracked.faces[0].observation.onlooker else "Hello! Let's find out."
        self._towards += (wanted - self._towards) * 0.25
        props.paint_eyes(painter, at(self.area, (0.5, 0.31)), self._towards, min(abs(time_s % 4 - 2) / 0.12, 1))
        self._announce(painter, 0.58, "Can a camera tell where you look?", more)
        text(painter, self.area, 0.78, f"It takes a minute, and no hands.\n{PROMISE}", 20, _DIM)
        if not visit.rehearsal:
            text(painter, self.area, 0.975, "Escape ends the demo", 15, _DIM)

    def _paint_seat(self, painter: QPainter, visit: Visit, time_s: float) -> None:
        room = QRectF(0, 0, 640, 380)
        room.moveCenter(at(self.area, (0.5, 0.46)))
        if self._newest:
            paint_seat(painter, room, self._newest, visit.scene.progress > 0)
        self._announce(painter, 0.11, "Sit inside the outline")
        words = "Good! Now keep your head still, and watch the ladybird." if visit.scene.progress else visit.scene.text
        text(painter, self.area, 0.79, words, 26, GOLD)

    def _paint_dots(self, painter: QPainter, visit: Visit, time_s: float) -> None:
        stage = visit.scene.stage
        self._target.paint(painter, self.area, visit.scene.text)
        fill(painter, QRectF(0, 0, self.area.width(), 6), (stage.item + visit.scene.progress) / stage.items, GOLD)
        self.describe("Follow the ladybird with your eyes")

    def _paint_sorry(self, painter: QPainter, visit: Visit, time_s: float) -> None:
        props.paint_eyes(painter, at(self.area, (0.5, 0.31)), QPointF(0, 0.6), 0.6)
        more = "Face the screen, with nothing in front of your eyes, and we will try again."
        self._announce(painter, 0.58, "The camera lost track of your eyes", more)

    def _paint_rules(self, painter: QPainter, visit: Visit, time_s: float) -> None:
        props.paint_balloon(painter, self._screen, Balloon((0.5, 0.27), 0.97, 0), time_s)
        self._announce(painter, 0.58, "That ring is your gaze!", "Stare at the balloons to pop them.")
        self._trail.paint(painter, 46, GOLD)

    def _paint_game(self, painter: QPainter, visit: Visit, time_s: float) -> None:
        for balloon in visit.game.balloons:
            props.paint_balloon(painter, self._screen, balloon, time_s)
        for burst in visit.game.bursts:
            props.paint_confetti(painter, at(self._screen, burst.place), time_s - burst.since_s, burst.hue)
        self._trail.paint(painter, 46, GOLD)
        self._time_left(painter, visit, time_s)
        text(painter, self.area, 0.075, str(visit.game.score), 54, CREAM)
        if self.best:
            write(painter, QRectF(28, 24, 400, 40), f"Best so far: {self.best}", 22, _DIM, LEFT)

    def _paint_score(self, painter: QPainter, visit: Visit, time_s: float) -> None:
        score = visit.game.score
        for number, place in enumerate([(0.22, 0.3), (0.78, 0.28), (0.35, 0.2), (0.7, 0.4)] * bool(score)):
            props.paint_confetti(painter, at(self.area, place), time_s - 0.45 * number, 0.23 * number, 330)
        text(painter, self.area, 0.3, str(score), 170, GOLD)
        popped = f"balloon{'s' * (score != 1)} popped with your eyes{', a new record!' * (score > self.best > 0)}"
        self._announce(painter, 0.52, popped, "Next comes a picture. Look wherever you like.")

    def _paint_picture(self, painter: QPainter, visit: Visit, time_s: float) -> None:
        self.describe("A bay at dusk. Look wherever you like.")

    def _paint_reveal(self, painter: QPainter, visit: Visit, time_s: float) -> None:
        so_far = visit.looks[: round(len(visit.looks) * time_s / REPLAY_S)]
        props.paint_looks(painter, self._screen, so_far)
        seen = seconds_on_sights(so_far, visit.aspect)
        for name, seconds in seen.items():
            middle = at(self._screen, SIGHTS[name]) + QPointF(0, {"balloon": 135, "lighthouse": 170}.get(name, 100))
            card(painter, box := QRectF(middle.x() - 38, middle.y() - 16, 76, 32), GOLD)
            write(painter, box, f"{seconds:.1f} s", 19, INK)
        words = story(seen) if time_s > REPLAY_S else "Here is where you looked"
        self._banner(painter, 0.065, words, 30)
        self.describe(words)

    def _paint_goodbye(self, painter: QPainter, visit: Visit, time_s: float) -> None:
        left = max(1 - time_s / 1.2, 0)
        props.paint_looks(painter, self._screen, visit.looks, left)
        painter.setOpacity(1 - left)
        painter.drawImage(self._screen, self._backdrop(picture.paint_sky))
        props.paint_eyes(painter, at(self.area, (0.5, 0.31)), QPointF(), min((2.2 - time_s) / 0.5, 1))
        self._announce(painter, 0.58, "And now you are forgotten", "Thank you for playing. Who is next?")
        painter.setOpacity(1)
