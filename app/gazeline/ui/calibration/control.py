"""The one object that the main window plugs in: the calibration menu, and the windows that it opens.

Every way to start a run gives the dialog, whose signals tell how it ended, or raises GazelineError.
"""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QAction, QGuiApplication, QScreen
from PySide6.QtWidgets import QMenu, QWidget

from gazeline.calibration import store
from gazeline.calibration.correction import Correction, Setup, complaint
from gazeline.calibration.profile import Profile
from gazeline.calibration.shots import Display
from gazeline.errors import GazelineError
from gazeline.procedures import runs
from gazeline.procedures.runs import Outcome, Plan
from gazeline.procedures.steps import Step
from gazeline.ui.actions import action, remember, switch
from gazeline.ui.calibration.bubble_control import BubbleControl
from gazeline.ui.calibration.canvas import Canvas
from gazeline.ui.calibration.dialog import CalibrationDialog, Manner
from gazeline.ui.calibration.forms import PICTURES_NOTE, CollectForm, PlanForm, unused_name
from gazeline.ui.calibration.profiles import Profiles
from gazeline.ui.calibration.seat_check import SeatCheck
from gazeline.ui.host import Host

if TYPE_CHECKING:
    from gazeline.procedures.collecting import Collection

BRIEFING_S = 4.0
GUEST_NOTE = "A guest's calibration is not saved. Recordings that you start are."


class CalibrationControl(QObject):
    profile_changed = Signal(str)
    player_wanted = Signal()
    """The demo needs a camera, or else the rendered sitter, in place of the source that is open."""

    def __init__(self, host: Host, window: QWidget) -> None:
        super().__init__(window)
        self._host, self._window = host, window
        self.dialog: Canvas | None = None
        """The run, check or demo that covers the screen."""
        self.profiles = Profiles(host, window)
        self.bubbles = BubbleControl(host, window, self._calibrated_screen)
        self.check = SeatCheck(host, self, self._show_check)
        self.profiles.changed.connect(self.profile_changed)
        self.profiles.changed.connect(self.bubbles.place)

        def entry(text: str, slot: Callable[[], object], *keys: str) -> QAction:
            return action(self, text, host.reporting()(slot), keys)

        self.calibrate_action = entry("&Calibrate…", lambda: self._ask_plan(None), "C")
        again = entry("Calibrate this profile &again…", lambda: self._ask_plan(self.profiles.chosen), "Shift+C")
        self.drift_action = entry("Correct &drift", self.correct_drift, "D")
        self.guest_action = entry("Start a &guest", self.start_guest, "G")
        self.demo_action = entry("&Open-day demo", self.start_demo, "O")
        self.bubble_action = self.bubbles.action
        self.lively_action = remember(host, "calibration/lively", switch(self, "&Lively target, for children"))
        self.menu = QMenu("&Calibration", window)
        for group in (
            [self.calibrate_action, again, self.profiles.menu.menuAction()],
            [entry("&Validate", self.validate, "V"), self.drift_action, self.guest_action],
            [self.check.action, self.lively_action],
            [self.bubble_action, self.bubbles.menu.menuAction(), self.demo_action],
            [entry("Collect a labelled &folder…", self._ask_collection)],
        ):
            self.menu.addSeparator()
            self.menu.addActions(group)

    def screen(self) -> QScreen | None:
        """The monitor that screen points lie on."""
        return self.profiles.screen()

    def lock(self, locked: bool) -> None:
        """A recording has one profile, as its sidecar says."""
        free = self.bubble_action, self.bubbles.menu.menuAction(), self.check.action, self.lively_action
        for entry in self.menu.actions():
            entry.setEnabled(not locked or entry in free)

    def calibrate(self, plan: Plan, screen: QScreen, replace: bool = False) -> CalibrationDialog:
        """A stored profile is refused without `replace`."""
        self._need_no_recording()
        if plan.path:
            store.check_replaceable(plan.path, replace)
        start = partial(runs.calibrate, plan=plan, tracker=self._host.tracker, briefing_s=BRIEFING_S)
        title = f"Calibration takes about {5 * round((plan.duration_s + BRIEFING_S) / 5)} seconds"
        manner = Manner(title, PICTURES_NOTE if plan.path else "", plan.lively or self.lively_action.isChecked())
        return self._show(screen, start, manner, partial(self._keep, replace=replace))

    def calibrate_hands_free(self) -> CalibrationDialog:
        """With no question. It replaces the profile in use only where that is known to be this user's, here."""
        self._need_camera()
        profile, screen, newest = self.profiles.current, self.screen(), self._host.live.newest
        correction = newest.tracked.correction if newest and not newest.tracked.needs_check else None
        if profile and profile.path and screen and correction and not correction.misfit:
            return self.calibrate(Plan(profile.path, eye=profile.eye, moving=True), screen, replace=True)
        plan = Plan(store.named_path(unused_name()), eye=profile.eye if profile else "both", moving=True)
        return self.calibrate(plan, screen or QGuiApplication.primaryScreen())

    def run(self, screen: QScreen, start: Callable[[Display], Step], take: Callable[[Any], None]) -> CalibrationDialog:
        """Show another feature's step, and give its result to `take`."""
        self._need_camera()
        return self._show(screen, start, Manner(), take)

    def validate(self) -> CalibrationDialog:
        return self._with_profile(runs.validate, "Four dots measure the accuracy")

    def correct_drift(self) -> CalibrationDialog:
        return self._with_profile(runs.correct_drift, "One dot corrects the drift")

    def start_guest(self) -> CalibrationDialog:
        """With a profile that has placed the screen, it takes fewer targets."""
        self._need_camera()
        self._need_no_recording()
        screen = self.screen()
        lender = self.profiles.current if screen else None
        start = partial(runs.welcome_guest, profile=lender, tracker=self._host.tracker)
        manner = Manner("Welcome. This takes a few seconds", GUEST_NOTE, self.lively_action.isChecked())
        return self._show(screen or self._window.screen(), start, manner, self._keep)

    def start_demo(self) -> Canvas:
        from gazeline.ui.open_day.window import OpenDay

        self._need_no_recording()
        calibrated = self.screen() if self._host.has_camera else None
        demo = OpenDay(self._host, calibrated or self._window.screen())
        demo.player_wanted.connect(self.player_wanted)
        return self._open(demo)

    def collect(self, collection: Collection, screen: QScreen) -> CalibrationDialog:
        from gazeline.procedures.collecting import collect

        def tell(rows: int) -> None:
            self._host.said.emit(f"Saved {rows} labelled pictures in {collection.folder}")

        note = "Whole camera pictures are saved. What is saved before Escape is kept."
        manner = Manner(f"Collecting looks at {collection.targets} dots", note, self.lively_action.isChecked())
        return self._show(screen, partial(collect, collection=collection), manner, tell)

    def close(self) -> None:
        if self.dialog:
            self.dialog.close()
        self.bubbles.pause(True)

    def _ask_plan(self, again: Profile | None) -> None:
        self._need_camera()
        self._need_no_recording()
        form = PlanForm(self._window, again if again and again.path else None, self.screen())
        form.lively.setChecked(self.lively_action.isChecked())
        if form.exec():
            self.lively_action.setChecked(form.lively.isChecked())
            self.calibrate(form.plan(), form.monitor.currentData(), form.replace.isChecked())

    def _ask_collection(self) -> None:
        self._need_camera()
        form = CollectForm(self._window)
        if form.exec():
            self.collect(form.collection(), form.monitor.currentData())

    def _with_profile(self, procedure: Callable[..., Step[Outcome]], title: str) -> CalibrationDialog:
        self._need_camera()
        self._need_no_recording()
        screen = self._calibrated_screen()
        start = partial(procedure, profile=self.profiles.current, tracker=self._host.tracker)
        return self._show(screen, start, Manner(title, "", self.lively_action.isChecked(), keep_poor=True), self._keep)

    def _show_check(self, correction: Correction) -> Canvas | None:
        if self.dialog or not (screen := self.screen()):
            return None
        manner = Manner(lively=self.lively_action.isChecked())
        return self._open(CalibrationDialog(self._host, screen, partial(runs.check, correction=correction), manner))

    def _need_camera(self) -> None:
        if not self._host.has_camera:
            raise GazelineError("This needs a live camera. Without one, try the bubble (B) or the open-day demo (O).")

    def _need_no_recording(self) -> None:
        if self._host.recording:
            raise GazelineError("Stop the recording first.")

    def _calibrated_screen(self) -> QScreen:
        profile, screen = self.profiles.current, self.screen()
        if profile and (misfit := Setup(displays=self._host.tracker.displays).misfit(profile)):
            raise GazelineError(complaint(profile, misfit))
        if not screen:
            raise GazelineError("This needs a screen point. Calibrate first (C).")
        return screen

    def _show(
        self, screen: QScreen, start: Callable[[Display], Step], manner: Manner, take: Callable[[Any], None]
    ) -> CalibrationDialog:
        dialog = CalibrationDialog(self._host, screen, start, manner)
        dialog.accepted.connect(take)
        return self._open(dialog)

    def _open[Shown: Canvas](self, dialog: Shown) -> Shown:
        if self.dialog:
            self.dialog.close()
        self.dialog = dialog
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.failed.connect(self._host.said)
        dialog.closed.connect(self._forget_dialog)
        self.bubbles.pause(True)
        dialog.cover()
        return dialog

    def _forget_dialog(self) -> None:
        self.dialog = None
        self.bubbles.pause(False)

    def _keep(self, outcome: Outcome, replace: bool = False) -> None:
        self._host.said.emit(outcome.summary)
        self.profiles.keep(outcome.profile, replace)
        self._host.tracker.check_passed(outcome.user_id)
