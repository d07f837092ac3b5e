"""The one object that the main window plugs in: the calibration menu, and the windows that it opens."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QAction, QScreen
from PySide6.QtWidgets import QMenu, QWidget

from gazeline.calibration import store
from gazeline.calibration.correction import Setup, complaint
from gazeline.calibration.profile import Profile
from gazeline.calibration.shots import Display
from gazeline.errors import GazelineError
from gazeline.procedures import runs
from gazeline.procedures.collecting import Collection, collect
from gazeline.procedures.runs import Outcome, Plan
from gazeline.procedures.steps import Step
from gazeline.ui.actions import action, switch
from gazeline.ui.calibration.bubble import Bubble
from gazeline.ui.calibration.dialog import CalibrationDialog
from gazeline.ui.calibration.forms import PICTURES_NOTE, CollectForm, PlanForm
from gazeline.ui.calibration.monitors import screen_of
from gazeline.ui.calibration.profiles import Profiles
from gazeline.ui.calibration.tiles import Tiles
from gazeline.ui.host import Host


class CalibrationControl(QObject):
    profile_changed = Signal(str)

    def __init__(self, host: Host, window: QWidget) -> None:
        super().__init__(window)
        self._host, self._window = host, window
        self.dialog: CalibrationDialog | None = None
        self.tiles: Tiles | None = None
        self.bubble: Bubble | None = None
        self.profiles = Profiles(host, window)
        self.profiles.changed.connect(self.profile_changed)
        self.profiles.changed.connect(self._place_bubble)

        def entry(text: str, slot: Callable[[], None], *keys: str) -> QAction:
            return action(self, text, host.reporting()(slot), keys)

        self.calibrate_action = entry("&Calibrate…", lambda: self._ask_plan(self.profiles.current), "C")
        self.bubble_action = switch(self, "Gaze &bubble", ["B"])
        self.bubble_action.toggled.connect(self._place_bubble)
        self.drift_action = entry("Correct &drift", self.correct_drift, "D")
        self.guest_action = entry("Start a &guest", self.start_guest, "G")
        self.menu = QMenu("&Calibration", window)
        self.menu.addActions([self.calibrate_action, entry("&New profile…", lambda: self._ask_plan(None))])
        self.menu.addMenu(self.profiles.menu)
        self.menu.addSeparator()
        self.menu.addActions([entry("&Validate", self.validate, "V"), self.drift_action, self.guest_action])
        self.menu.addSeparator()
        self.menu.addActions([self.bubble_action, entry("&Tiles", self.show_tiles, "T")])
        self.menu.addSeparator()
        self.menu.addAction(entry("C&ollect a labelled folder…", self._ask_collection))

    def screen(self) -> QScreen | None:
        """The monitor that screen points lie on."""
        return screen_of(self.profiles.current)

    def calibrate(self, plan: Plan, screen: QScreen) -> CalibrationDialog:
        store.check_replaceable(plan.path)
        start = partial(runs.calibrate, plan=plan, tracker=self._host.tracker)
        return self._open(CalibrationDialog(self._host, screen, start, PICTURES_NOTE), self._keep)

    def run(self, screen: QScreen, start: Callable[[Display], Step], take: Callable[[Any], None]) -> CalibrationDialog:
        """Show another feature's step, and give its result to `take`."""
        self._need_camera()
        return self._open(CalibrationDialog(self._host, screen, start), take)

    def validate(self) -> None:
        self._with_profile(runs.validate)

    def correct_drift(self) -> None:
        self._with_profile(runs.correct_drift)

    def start_guest(self) -> None:
        self._with_profile(runs.welcome_guest, "Nothing about a guest is saved.")

    def collect(self, collection: Collection, screen: QScreen) -> None:
        note = "Whole camera pictures are saved. What is saved before Escape is kept."
        dialog = CalibrationDialog(self._host, screen, partial(collect, collection=collection), note)
        self._open(dialog, lambda rows: self._host.said.emit(f"Saved {rows} labelled pictures in {collection.folder}"))

    def show_tiles(self) -> None:
        screen = self._calibrated()[1]
        if self.tiles:
            self.tiles.close()
        self.tiles = Tiles(self._host, screen)
        self.tiles.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.tiles.addActions([self.drift_action, self.guest_action])
        self.tiles.closed.connect(lambda: setattr(self, "tiles", None))
        self.tiles.cover()

    def close(self) -> None:
        self.bubble_action.setChecked(False)
        for window in (self.dialog, self.tiles):
            if window:
                window.close()

    def _ask_plan(self, profile: Profile | None) -> None:
        self._need_camera()
        form = PlanForm(self._window, profile if profile and profile.path else None)
        if form.exec():
            self.calibrate(form.plan(), form.monitor.currentData())

    def _ask_collection(self) -> None:
        self._need_camera()
        form = CollectForm(self._window)
        if form.exec():
            self.collect(form.collection(), form.monitor.currentData())

    def _with_profile(self, procedure: Callable[..., Step[Outcome]], note: str = "") -> None:
        self._need_camera()
        profile, screen = self._calibrated()
        start = partial(procedure, profile=profile, tracker=self._host.tracker)
        self._open(CalibrationDialog(self._host, screen, start, note, keep_poor=True), self._keep)

    def _need_camera(self) -> None:
        if not self._host.has_camera:
            raise GazelineError("This needs a live camera.")

    def _calibrated(self) -> tuple[Profile, QScreen]:
        profile, screen = self.profiles.current, self.screen()
        if profile and (misfit := Setup(displays=self._host.tracker.displays).misfit(profile)):
            raise GazelineError(complaint(profile, misfit))
        if not profile or not screen:
            raise GazelineError("This needs a screen point. Calibrate first (C).")
        return profile, screen

    def _open(self, dialog: CalibrationDialog, take: Callable[[Any], None]) -> CalibrationDialog:
        if self.dialog:
            self.dialog.close()
        self.dialog = dialog
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.accepted.connect(take)
        dialog.failed.connect(self._host.said)
        dialog.closed.connect(self._forget_dialog)
        self._place_bubble()
        dialog.cover()
        return dialog

    def _forget_dialog(self) -> None:
        self.dialog = None
        self._place_bubble()

    def _keep(self, outcome: Outcome) -> None:
        self._host.said.emit(outcome.summary)
        self.profiles.keep(outcome.profile)

    def _place_bubble(self) -> None:
        if self.bubble:
            self.bubble.deleteLater()
            self.bubble = None
        # A ring that chases the gaze would draw the eye off the targets.
        if self.bubble_action.isChecked() and not self.dialog:
            with self._host.reporting():
                self.bubble = Bubble(self._host, self._calibrated()[1])
            self.bubble_action.setChecked(self.bubble is not None)
