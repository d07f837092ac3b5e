"""The Study menu, and the windows that it opens."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QScreen
from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from gazeline.errors import GazelineError
from gazeline.ui.actions import action
from gazeline.ui.host import Host

if TYPE_CHECKING:
    from gazeline.ui.replay.window import ReplayWindow
    from gazeline.ui.study.page import StudyPage
    from gazeline.ui.study.request import Request
    from gazeline.ui.study.session import Session
    from gazeline.ui.window import MainWindow

_LAST = "study/folder"


class StudyControl(QObject):
    def __init__(self, host: Host, window: MainWindow) -> None:
        super().__init__(window)
        self.host, self.window = host, window
        self.page: StudyPage | None = None
        self.session: Session | None = None
        self.replayed: ReplayWindow | None = None
        self.action = action(self, "&Study page", self._open_last, ["U"])
        self.menu = QMenu("St&udy", window)
        self.menu.addAction(self.action)
        self.menu.addAction(action(self, "&Open or make a study…", self.ask_for_study, ["Shift+U"]))
        self.menu.addSeparator()
        self.menu.addAction(action(self, "&Replay a recording…", self._ask_for_recording, ["Ctrl+R"]))
        window.sources.recording_chosen.connect(self._replay_chosen)

    def open(self, root: Path) -> StudyPage:
        from gazeline.ui.study.page import StudyPage

        root = root.absolute()
        root = root.parent if root.name == "stimuli" else root
        if not (self.page and self.page.study.root == root):
            _discard(self.page)
            self.page = StudyPage(self, root)
        self.host.settings.setValue(_LAST, str(root))
        _bring_up(self.page)
        return self.page

    def ask_for_study(self) -> None:
        title = "A study's folder, or a new folder for one"
        if name := QFileDialog.getExistingDirectory(self.window, title, self.host.recall(_LAST, "")):
            self.open(Path(name))

    def run(self, root: Path, request: Request, screen: QScreen, unattended: bool = False) -> Session:
        """Raises GazelineError, before anything is shown, for what can be known to be wrong."""
        from gazeline.study.folder import Study
        from gazeline.ui.study.session import Session

        if self.host.recording or self.session:
            raise GazelineError("stop the recording first")
        self.session = session = Session(self.window, Study(root), request, screen, unattended)
        session.ended.connect(self._forget_session)
        session.start()
        return session

    def replay(self, csv: Path) -> None:
        """Raises GazelineError for what is no recording."""
        from gazeline.ui.replay.window import ReplayWindow

        before, self.replayed = self.replayed, ReplayWindow(csv, self.window)
        _discard(before)
        _bring_up(self.replayed)

    def close(self) -> None:
        if self.session:
            self.session.stop()
        for window in self.page, self.replayed:
            _discard(window)
        self.page = self.replayed = None

    def _replay_chosen(self, csv: Path) -> None:
        with self.host.reporting():
            self.replay(csv)

    def _forget_session(self) -> None:
        if self.session:
            self.session.deleteLater()
        self.session = None

    def _open_last(self) -> None:
        last = self.host.recall(_LAST, "")
        self.open(Path(last)) if last and Path(last).is_dir() else self.ask_for_study()

    def _ask_for_recording(self) -> None:
        with self.host.reporting():
            folder = self.page.study.root / "recordings" if self.page else self.window.recorder.folder()
            if name := QFileDialog.getOpenFileName(self.window, "Replay", str(folder), "Recordings (*.csv *.CSV)")[0]:
                self.replay(Path(name))


def _bring_up(window: QWidget) -> None:
    window.setWindowState(window.windowState() & ~Qt.WindowState.WindowMinimized)
    window.show()
    window.raise_()
    window.activateWindow()


def _discard(window: QWidget | None) -> None:
    if window:
        window.close()
        window.deleteLater()
