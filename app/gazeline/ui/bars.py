"""Where each action stands in the main window's menus and tool bar."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QMessageBox, QSizePolicy, QToolBar, QToolButton, QWidget

import gazeline
from gazeline.ui.actions import action, literal
from gazeline.ui.icons import icon

if TYPE_CHECKING:
    from gazeline.ui.window import MainWindow

_ICON_SIZE = QSize(20, 20)


def add_menus(window: "MainWindow") -> None:
    view, help_menu = QMenu("&View", window), QMenu("&Help", window)
    window.sources.addSeparator()
    window.sources.addActions([window.transport.play, window.transport.back, window.transport.forward])
    window.sources.addSeparator()
    window.sources.addAction(action(window, "&Quit", window.close, ["Ctrl+Q"]))
    view.addActions(window.view.switches)
    view.addSeparator()
    view.addActions([window.full_screen, window.snapshot])
    window.recorder.insertAction(window.recorder.actions()[1], window.look_action)
    menus = [
        window.sources,
        view,
        window.tracking,
        *(each.menu for each in window.features),
        window.recorder,
        help_menu,
    ]
    help_menu.addAction(action(window, "&Keys", lambda: _tell(window, "Keys", _keys_text(window)), ["F1"]))
    help_menu.addAction(action(window, "&About Gazeline", lambda: _tell(window, "About Gazeline", _about_text())))
    for menu in menus:
        window.menuBar().addMenu(menu)
        # A hidden menu bar's keys are dead, and it is hidden in full screen.
        window.addActions(keyed_actions(menu))


def keyed_actions(menu: QMenu) -> list[QAction]:
    menus = [menu, *menu.findChildren(QMenu)]
    return [entry for each in menus for entry in each.actions() if not entry.shortcut().isEmpty()]


class ToolBar(QToolBar):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(movable=False, iconSize=_ICON_SIZE)
        self.source = _worded(QToolButton())
        self.source.setObjectName("source")
        self.source.setToolTip("Choose a camera or a file")
        self.source.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.source.setMenu(window.sources)
        self.addWidget(self.source)
        self.addAction(window.sources.open_action)
        self.addSeparator()
        self.addActions(window.view.switches)
        self.addSeparator()
        self.addActions([window.snapshot, window.full_screen])
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(gap)
        window.calibration.calibrate_action.setIcon(icon("calibrate"))
        window.calibration.calibrate_action.setIconVisibleInMenu(False)
        # Qt leaves too little room between an icon and its word.
        window.calibration.calibrate_action.setIconText(" Calibrate")
        window.look_action.setIconText(" Look")
        for main in window.calibration.calibrate_action, window.look_action, window.recorder.record:
            button = _worded(QToolButton())
            button.setDefaultAction(main)
            self.addWidget(button)

    def show_source(self, name: str, camera: bool) -> None:
        self.source.setText(f" {literal(self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, 240))}  ▾")
        self.source.setIcon(icon("camera" if camera else "file"))


def _worded(button: QToolButton) -> QToolButton:
    button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    button.setIconSize(_ICON_SIZE)
    button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return button


def _keys_text(window: "MainWindow") -> str:
    keys = {
        entry.shortcut().toString(QKeySequence.SequenceFormat.NativeText): entry.text().replace("&", "").rstrip("…")
        for entry in window.actions()
        if entry not in window.recorder.marks
    }
    keys["1 to 9"] = "Set a marker while recording"
    rows = "".join(f"<tr><td width=120><b>{key}</b></td><td>{text}</td></tr>" for key, text in keys.items())
    return f"<table cellpadding=2>{rows}</table>"


def _about_text() -> str:
    return (
        f"Gazeline {gazeline.__version__}\n\nLive 3D gaze from a webcam or a depth camera. Apache License 2.0.\n\n"
        "Everything runs on this computer. No picture is stored and nothing is sent unless you ask for it."
    )


def _tell(window: QWidget, title: str, text: str) -> None:
    box = QMessageBox(QMessageBox.Icon.NoIcon, title, text, parent=window)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()
