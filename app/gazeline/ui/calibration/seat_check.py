"""When to ask whoever has sat down to look at one target."""

from collections.abc import Callable

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication

from gazeline.calibration.correction import Correction
from gazeline.procedures.runs import Outcome
from gazeline.tracker import Tracked
from gazeline.ui.actions import remember, switch
from gazeline.ui.calibration.canvas import Canvas
from gazeline.ui.host import Host

SEATED_S = 1.0
"""Someone who only passes by is not asked."""


class SeatCheck(QObject):
    """`show` opens the check, or gives None if it cannot now. Each arrival is asked once."""

    def __init__(self, host: Host, parent: QObject, show: Callable[[Correction], Canvas | None]) -> None:
        super().__init__(parent)
        self._host, self._show = host, show
        self._dialog: Canvas | None = None
        self._waiting: tuple[int | None, float] | None = None
        self._asked_id: int | None = None
        self.action = remember(host, "calibration/check", switch(self, "Chec&k whoever sits down"), default=True)
        host.tracked.connect(self._watch)
        host.stimulus_changed.connect(self._give_way)

    def _watch(self, tracked: Tracked) -> None:
        correction, time_s = tracked.correction, tracked.frame.time_s or 0.0
        if not (tracked.needs_check and correction and correction.calibration.screen):
            self._waiting = self._asked_id = None
        elif not (tracked.faces and tracked.faces[0].observation.face_id == tracked.user_id and self._may_ask()):
            self._waiting = None
        elif not self._waiting or self._waiting[0] != tracked.user_id:
            self._waiting = tracked.user_id, time_s
        elif time_s - self._waiting[1] >= SEATED_S and tracked.user_id != self._asked_id:
            self._ask(correction, tracked.user_id)

    def _may_ask(self) -> bool:
        busy = self._host.stimulus_showing or QApplication.activeModalWidget() or QApplication.activePopupWidget()
        return self.action.isChecked() and self._host.has_camera and not busy

    def _ask(self, correction: Correction, user_id: int | None) -> None:
        self._waiting = None
        if dialog := self._show(correction):
            self._dialog, self._asked_id = dialog, user_id
            dialog.accepted.connect(self._take)
            dialog.closed.connect(lambda: setattr(self, "_dialog", None))

    def _take(self, outcome: Outcome) -> None:
        self._host.tracker.check_passed(outcome.user_id)
        name, remedy = outcome.profile.name, "Press D if it is yours, G to be a guest, or C to make your own."
        self._host.said.emit(
            f"The profile {name} fits." if outcome.confirms_user else f"The profile {name} does not fit you. {remedy}"
        )

    def _give_way(self) -> None:
        if self._dialog and self._host.stimulus_showing:
            self._asked_id = None
            self._dialog.close()
