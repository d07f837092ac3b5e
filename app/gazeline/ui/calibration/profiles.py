"""Which profile is in use, and for which sources."""

from pathlib import Path

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QScreen
from PySide6.QtWidgets import QApplication, QWidget

from gazeline.calibration import store
from gazeline.calibration.choice import Scope
from gazeline.calibration.correction import Correction, complaint
from gazeline.calibration.profile import Profile
from gazeline.live.playback import Status
from gazeline.sources import Source
from gazeline.tracker import Tracked
from gazeline.ui.calibration.monitors import displays, for_whole_screen, screen_of
from gazeline.ui.calibration.profile_menu import ProfileMenu
from gazeline.ui.calibration.scope import is_own, is_sitter
from gazeline.ui.demo import demo_profile
from gazeline.ui.host import Host

_LAST = "calibration/profile"


class Profiles(QObject):
    """A profile given on the command line applies to every source. The rendered sitter brings its own."""

    changed = Signal(str)

    def __init__(self, host: Host, window: QWidget) -> None:
        super().__init__(window)
        self._host, self._tracker = host, host.tracker
        self._checked: Correction | None = None
        self._scope: Scope | None = None
        self._applies = True
        self._sitting_in = False
        self._set_aside: Profile | None = None
        self.menu = ProfileMenu(self, window)
        host.tracked.connect(self._check)
        host.source_changed.connect(self._suit_source)
        host.live.subscribe(on_status=self._hear_status)
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        app.screenAdded.connect(self._watch_screens)
        app.screenRemoved.connect(self._watch_screens)
        if self.chosen:
            self._choose(self.chosen, None)
        elif last := host.recall(_LAST, ""):
            # Not at once, as nobody would yet hear that it is damaged.
            QTimer.singleShot(0, self, lambda: self._recall(Path(last)))
        self._watch_screens()

    @property
    def chosen(self) -> Profile | None:
        """The user's choice, whether or not it suits the source."""
        return self._set_aside if self._sitting_in else self._tracker.profile

    @property
    def current(self) -> Profile | None:
        """The one that is applied."""
        return self._tracker.profile if self._applies or self._sitting_in else None

    def screen(self) -> QScreen | None:
        """The monitor that screen points lie on. The main one stands for the sitter's."""
        return QApplication.primaryScreen() if self._sitting_in else screen_of(self.current)

    def use(self, profile: Profile | None) -> None:
        """For the source that is open, and afterwards for the profile's own."""
        now = self._host.live.source

        def scope(profile: Profile, source: Source) -> bool:
            picked_for = now is not None and (source.name, source.paths) == (now.name, now.paths)
            return (picked_for and not is_sitter(source)) or is_own(profile, source)

        self._choose(profile, scope)

    def switch(self, path: Path | None) -> None:
        with self._host.reporting():
            self.use(store.load_profile(path) if path else None)
            self._remember(path)

    def keep(self, profile: Profile, replace: bool = False) -> None:
        """Use it even if it cannot be saved. Only with `replace` may it take another calibration's place."""
        self.use(profile)
        with self._host.reporting():
            store.save_profile(profile, replace)
            if profile.path:
                self._remember(profile.path)

    def rename(self, path: Path, new_name: str) -> None:
        with self._host.reporting():
            new_path = store.rename_profile(path, new_name)
            if self.chosen and self.chosen.path == path:
                self._choose(store.load_profile(new_path), self._scope)
                self._remember(new_path)

    def bring_back(self, path: Path) -> None:
        with self._host.reporting():
            store.bring_back(path)
            if self.chosen and self.chosen.path == path:
                self._choose(store.load_profile(path), self._scope)
            self._host.said.emit(f"The earlier {path.stem} is back. Do the same again to undo that.")

    def delete(self, path: Path) -> None:
        with self._host.reporting():
            store.delete_profile(path)
            if self.chosen and self.chosen.path == path:
                self.switch(None)

    def _recall(self, path: Path) -> None:
        with self._host.reporting():
            self._choose(store.load_profile(path), is_own)

    def _remember(self, path: Path | None) -> None:
        self._host.settings.setValue(_LAST, str(path.absolute()) if path else "")

    def _choose(self, profile: Profile | None, scope: Scope | None) -> None:
        self._scope = scope
        self._give(profile and for_whole_screen(profile, displays(profile)))
        self._suit_source()

    def _give(self, profile: Profile | None) -> None:
        self._sitting_in = False
        self._tracker.displays = displays(profile) if profile else None
        self._tracker.use_profile(profile, self._scope)

    def _hear_status(self, status: Status) -> None:
        """On the tracking thread, so that the user's profile is back before the next source's first frame."""
        if status.state == "opening" and self._sitting_in:
            self._tracker.use_profile(self._set_aside, self._scope)

    def _suit_source(self) -> None:
        profile, source, scope = self.chosen, self._host.live.source, self._scope
        self._applies = not (profile and source and scope) or scope(profile, source)
        if is_sitter(source) and not (profile and self._applies):
            self._set_aside, self._sitting_in, self._tracker.displays = profile, True, None
            self._tracker.use_profile(demo_profile(), lambda _, source: is_sitter(source))
        elif self._sitting_in:
            self._give(profile)
        if profile and source and not self._applies and not self._sitting_in:
            self._host.said.emit(
                f"The profile {profile.name} is not applied, since it was not made with {source.name}."
                " To use it here, choose it under Calibration › Profile."
            )
        self.changed.emit(self.current.name if self.current else "")

    def _watch_screens(self) -> None:
        for screen in QApplication.screens():
            screen.geometryChanged.connect(self._refit, Qt.ConnectionType.UniqueConnection)
        self._refit()

    def _refit(self) -> None:
        """Only the monitors change: the profile stays with its user."""
        if self.chosen and not self._sitting_in:
            self._tracker.displays = displays(self.chosen)
        self.changed.emit(self.current.name if self.current else "")

    def _check(self, tracked: Tracked) -> None:
        correction = tracked.correction
        if correction and correction.misfit and correction is not self._checked:
            self._host.said.emit(complaint(correction.profile, correction.misfit))
        self._checked = correction
