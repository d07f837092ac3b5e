"""Where each action stands in the main window's menus and tool bar."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QMenu, QSizePolicy, QToolButton

from gazeline.ui.actions import action, literal
from gazeline.ui.help_menu import HelpMenu
from gazeline.ui.icons import icon
from gazeline.ui.keyboard import BUTTON_KEYS, keep_keys

if TYPE_CHECKING:
    from gazeline.ui.window import MainWindow

_ICON_SIZE = QSize(20, 20)
_SOURCE_NAME_PX = 170


def add_menus(window: MainWindow) -> None:
    """In the order of the work: what is seen, how it is tracked, and what is done with the gaze."""
    sources, view = window.sources, QMenu("&View", window)
    sources.addSeparator()
    sources.addActions([window.transport.play, window.transport.back, window.transport.forward])
    sources.addSeparator()
    sources.addAction(action(window, "&Quit", window.close, ["Ctrl+Q"]))
    for group in (
        window.view.switches,
        [window.scene_switch, window.panel_switch],
        [window.full_screen, window.snapshot],
    ):
        view.addActions(group)
        view.addSeparator()
    window.recorder.insertAction(window.recorder.actions()[1], window.look_action)
    setting_up = [sources, window.camera.menu, view, window.tracking, window.calibration.menu]
    uses = [window.recorder, *(each.menu for each in window.features if each.menu not in setting_up)]
    for menu in *setting_up, *uses, HelpMenu(window):
        window.menuBar().addMenu(menu)
        # A hidden menu bar's keys are dead, and it is hidden in full screen.
        window.addActions(keyed_actions(menu))


def keyed_actions(menu: QMenu) -> list[QAction]:
    menus = [menu, *menu.findChildren(QMenu)]
    return [entry for each in menus for entry in each.actions() if not entry.shortcut().isEmpty()]


class ToolBar(QFrame):
    """The source and the view on the left, what people come for on the right.

    A narrow window loses the view's buttons, which the menu has too, and then the words.
    """

    def __init__(self, window: MainWindow) -> None:
        super().__init__()
        self.setObjectName("tools")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(8, 5, 8, 6)
        self._row.setSpacing(2)
        self.source = self._add_menu(window.sources, "Source", "camera", "Choose a camera or a file")
        self.source.setObjectName("source")
        self._add(window.sources.open_action)
        self._row.addSpacing(10)
        shown = *window.view.switches, window.scene_switch, window.snapshot, window.full_screen
        self._view_buttons = [self._add(entry) for entry in shown]
        self._row.addStretch()
        self._job_buttons = [
            self._add(window.calibration.calibrate_action, "Calibrate", "calibrate"),
            self._add(window.calibration.bubble_action, "Bubble", "bubble"),
            self._add(window.look_action, "Heat map", "heat map"),
            self._add(window.study.action, "Study", "study"),
            self._add_menu(window.pointer.menu, "Pointer", "pointer", "Move the pointer with your eyes or head"),
            self._add(window.calibration.demo_action, "Open day", "open day"),
            self._add(window.recorder.record),
        ]

    def show_source(self, name: str, camera: bool) -> None:
        shown = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, _SOURCE_NAME_PX)
        self.source.setText(f" {literal(shown)}  ▾")
        self.source.setAccessibleDescription(name)
        self.source.setIcon(icon("camera" if camera else "file"))
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        styles = Qt.ToolButtonStyle
        for with_view, with_words in (True, True), (False, True), (False, False):
            for button in self._view_buttons:
                button.setVisible(with_view)
            for button in self._job_buttons:
                button.setToolButtonStyle(styles.ToolButtonTextBesideIcon if with_words else styles.ToolButtonIconOnly)
            if self._row.sizeHint().width() <= self.width():
                return

    def _add(self, entry: QAction, words: str = "", icon_name: str = "") -> QToolButton:
        button = self._add_button(_name_of(entry))
        if words:
            # Qt leaves too little room between an icon and its word.
            entry.setIconText(f" {words}")
            entry.setIcon(icon(icon_name))
            entry.setIconVisibleInMenu(False)
        button.setDefaultAction(entry)
        entry.changed.connect(lambda: button.setAccessibleName(_name_of(entry)))
        return button

    def _add_menu(self, menu: QMenu, words: str, icon_name: str, tip: str) -> QToolButton:
        button = self._add_button(words)
        button.setText(f" {words}")
        button.setIcon(icon(icon_name))
        button.setToolTip(tip)
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        button.setMenu(menu)
        return button

    def _add_button(self, name: str) -> QToolButton:
        button = QToolButton()
        button.setIconSize(_ICON_SIZE)
        button.setAccessibleName(name)
        keep_keys(button, BUTTON_KEYS)
        self._row.addWidget(button)
        return button


def _name_of(entry: QAction) -> str:
    return entry.text().replace("&", "").rstrip("…")
