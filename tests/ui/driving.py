"""Using the window as a person does, and seeing what they see."""

import warnings

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QLineEdit,
    QScrollBar,
    QWidget,
)

CONTROLS = QAbstractButton, QAbstractScrollArea, QAbstractSlider, QAbstractSpinBox, QComboBox, QLineEdit


def press(window, key, modifier=Qt.KeyboardModifier.NoModifier):
    # Tests that run side by side share a display and take its focus from one another, so it is set within Qt.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        QApplication.setActiveWindow(window)
    QTest.keyClick(window, getattr(Qt.Key, f"Key_{key}"), modifier)


def entries(menu):
    menu.aboutToShow.emit()
    return {entry.text().replace("&", ""): entry for entry in menu.actions() if entry.text()}


def pick(menu, *texts):
    """Go down through submenus, and choose the last entry."""
    entry = entries(menu)[texts[0]]
    assert entry.isEnabled(), f"{texts[0]} is disabled"
    return pick(entry.menu(), *texts[1:]) if texts[1:] else entry.trigger()


def pixels(widget, area=None):
    """What the widget paints, as BGR."""
    image = (widget.grab(area) if area else widget.grab()).toImage().convertToFormat(QImage.Format.Format_RGB32)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3]


def shown_picture(window):
    return pixels(window.view, window.view.picture_area())


def places_of(image, rgb):
    """(N, 2) x and y of the pixels in about this colour."""
    return np.argwhere(abs(image.astype(int) - rgb[::-1]).max(-1) < 12)[:, ::-1]


def controls(window):
    """What can be worked in a window, without the parts that Qt builds its own controls from."""
    return [
        widget
        for widget in window.findChildren(QWidget)
        if (isinstance(widget, CONTROLS) or widget.focusPolicy() & Qt.FocusPolicy.TabFocus)
        and widget.window() is window
        and widget.isVisibleTo(window)
        and not isinstance(widget, QScrollBar)
        and not isinstance(widget.parent(), (QAbstractSpinBox, QComboBox, QAbstractScrollArea))
    ]


def unnamed_controls(window):
    """Those for which a screen reader has nothing to say."""
    name = QAccessible.Text.Name
    return [each for each in controls(window) if not QAccessible.queryAccessibleInterface(each).text(name).strip()]


def unreachable_controls(window):
    """Those that Tab never comes to, in a window that is shown."""
    reached = set()
    for _ in range(2 * len(controls(window))):
        window.focusNextChild()
        reached.add(window.focusWidget())
    grouped = [each for each in controls(window) if isinstance(each, QAbstractButton) and each.autoExclusive()]
    return [each for each in controls(window) if each.isEnabled() and each not in reached and each not in grouped]
