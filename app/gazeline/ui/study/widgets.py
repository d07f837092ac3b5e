"""What the study's pages are built from."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QLabel, QPushButton, QSizePolicy, QWidget

from gazeline.errors import GazelineError, describe
from gazeline.ui import theme
from gazeline.ui.view import sentence


class Note(QLabel):
    """A line of news, which is amber when something is wrong. Never read as HTML."""

    def __init__(self) -> None:
        super().__init__(wordWrap=True, textFormat=Qt.TextFormat.PlainText)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        # A long path must not widen the window.
        policy = self.sizePolicy()
        policy.setHorizontalPolicy(QSizePolicy.Policy.Ignored)
        self.setSizePolicy(policy)

    def say(self, text: str, wrong: bool = False) -> None:
        self.setStyleSheet(f"color: {(theme.AMBER if wrong else theme.MUTED).name()}")
        self.setText(sentence(text))

    def warn(self, text: str) -> None:
        self.say(text, wrong=True)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        try:
            yield
        except (GazelineError, OSError) as error:
            self.warn(describe(error))


def named[Widget: QWidget](control: Widget, words: str) -> Widget:
    """For screen readers."""
    control.setAccessibleName(words.replace("&", "").rstrip("…"))
    return control


def button(text: str, slot: Callable[[], object], main: bool = False) -> QPushButton:
    made = named(QPushButton(text, autoDefault=False, default=main), text)
    made.clicked.connect(lambda: slot())
    return made


def row(*parts: QWidget | None) -> QHBoxLayout:
    """None is a gap that stretches."""
    made = QHBoxLayout()
    for part in parts:
        made.addWidget(part) if part else made.addStretch()
    return made
