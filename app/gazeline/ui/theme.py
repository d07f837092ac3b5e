"""The application's colours, and the style sheet that gives them to ordinary widgets."""

from importlib.resources import files
from string import Template

from PySide6.QtGui import QColor, QFont, QPalette
from PySide6.QtWidgets import QApplication

BACKGROUND = QColor("#0d1014")
PANEL = QColor("#161a21")
RAISED = QColor("#222833")
LINE = QColor("#2c3340")
TEXT = QColor("#e8ecf2")
MUTED = QColor("#909bad")
DISABLED = QColor("#525b6b")
ACCENT = QColor("#35d6b4")
AMBER = QColor("#f5b74e")
RED = QColor("#f2555f")
BLUE = QColor("#74a7ff")


def scaled(font: QFont, factor: float) -> QFont:
    font = QFont(font)
    font.setPointSizeF(font.pointSizeF() * factor)
    return font


def apply_theme(app: QApplication) -> None:
    app.setStyle("Fusion")
    palette = QPalette(RAISED, PANEL)
    palette.setColor(QPalette.ColorRole.Base, BACKGROUND)
    palette.setColor(QPalette.ColorRole.Highlight, ACCENT)
    palette.setColor(QPalette.ColorRole.HighlightedText, BACKGROUND)
    palette.setColor(QPalette.ColorRole.PlaceholderText, MUTED)
    palette.setColor(QPalette.ColorRole.Link, ACCENT)
    for role in (QPalette.ColorRole.Text, QPalette.ColorRole.WindowText, QPalette.ColorRole.ButtonText):
        palette.setColor(role, TEXT)
        palette.setColor(QPalette.ColorGroup.Disabled, role, DISABLED)
    app.setPalette(palette)
    colours = {name: value.name() for name, value in globals().items() if isinstance(value, QColor)}
    app.setStyleSheet(Template((files("gazeline.ui") / "theme.qss").read_text("utf-8")).substitute(colours))
