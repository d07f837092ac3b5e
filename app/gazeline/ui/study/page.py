"""A study's window: run participants, draw areas, get results."""

from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QCloseEvent, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QTabWidget, QVBoxLayout, QWidget

from gazeline.study.folder import Study
from gazeline.ui import theme
from gazeline.ui.study.areas_tab import AreasTab
from gazeline.ui.study.results_tab import ResultsTab
from gazeline.ui.study.run_tab import RunTab
from gazeline.ui.study.widgets import named

if TYPE_CHECKING:
    from gazeline.ui.study.control import StudyControl

FIRST_SIZE = QSize(1100, 640)
_STYLE = f"""
QTabWidget::pane {{ border: none; border-top: 1px solid {theme.LINE.name()}; }}
QTabBar::tab {{ padding: 7px 22px; color: {theme.MUTED.name()}; border-bottom: 2px solid transparent; }}
QTabBar::tab:selected {{ color: {theme.TEXT.name()}; border-color: {theme.ACCENT.name()}; }}
QPushButton:checked {{ background: {theme.LINE.name()}; border-color: {theme.ACCENT.name()}; }}
QPushButton:disabled {{ background: {theme.PANEL.name()}; color: {theme.DISABLED.name()}; }}
QComboBox:disabled {{ background: {theme.PANEL.name()}; color: {theme.MUTED.name()}; }}
QAbstractItemView {{ border: 1px solid {theme.LINE.name()}; }}
QAbstractItemView::item {{ padding: 4px 2px; }}
QAbstractItemView::item:selected {{ background: {theme.LINE.name()}; color: {theme.TEXT.name()}; }}
QPushButton:default {{ min-width: 80px; }}
QCheckBox::indicator:unchecked, QTreeView::indicator:unchecked {{
    width: 12px; height: 12px; border: 1px solid {theme.MUTED.name()}; border-radius: 2px;
}}
QAbstractItemView:focus {{ border-color: {theme.MUTED.name()}; }}
"""


class StudyPage(QWidget):
    """The folder is the only store of stimuli, areas and recordings, and is read again whenever a tab comes up."""

    def __init__(self, control: StudyControl, root: Path) -> None:
        super().__init__(control.window, Qt.WindowType.Window)
        self.study, self.control = Study(root), control
        self.setWindowTitle(f"{root.name.replace('[*]', '[*][*]')} – Study – Gazeline")
        self.setStyleSheet(_STYLE)
        self.run, self.areas, self.results = RunTab(self), AreasTab(self.study), ResultsTab(self)
        self.tabs = named(QTabWidget(), "The study's pages")
        self.tabs.tabBar().setAccessibleName("Page")
        for number, (tab, name) in enumerate([(self.run, "Run"), (self.areas, "Areas"), (self.results, "Results")], 1):
            self.tabs.addTab(tab, f"&{number}  {name}")
        self.tabs.currentChanged.connect(self.refresh)
        column = QVBoxLayout(self)
        column.setContentsMargins(4, 2, 4, 2)
        column.addWidget(self.tabs)
        QShortcut(QKeySequence.StandardKey.Close, self, self.close)
        self.resize((control.window.screen().availableSize() * 0.92).boundedTo(FIRST_SIZE))

    def recall[Value: (bool, float, str)](self, name: str, default: Value) -> Value:
        """A choice that was made for this study."""
        return self.control.host.recall(self._key(name), default)

    def remember(self, name: str, value: object) -> None:
        self.control.host.settings.setValue(self._key(name), value)

    def refresh(self) -> None:
        (self.run, self.areas, self.results)[self.tabs.currentIndex()].refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self.refresh()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.areas.rename()
        self.results.job.wait()

    def _key(self, name: str) -> str:
        return f"studies/{quote(str(self.study.root), safe='', errors='replace')}/{name}"
