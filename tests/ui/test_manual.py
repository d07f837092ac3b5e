import pytest
from PIL import Image
from PySide6.QtCore import QUrl
from PySide6.QtGui import QKeySequence, QTextDocument
from tests.ui.driving import press, unnamed_controls, unreachable_controls

from gazeline.ui.help_menu import HelpMenu
from gazeline.ui.launch import application
from gazeline.ui.manual import FIRST_PAGE, FOLDER, Manual, anchor_of


@pytest.fixture
def manual(qtbot):
    application()
    qtbot.addWidget(manual := Manual(None))
    manual.show()
    return manual


def test_help_opens_the_manual_and_its_table_has_every_key(open_window, portrait):
    window = open_window(portrait)
    press(window, "F1")
    manual = window.findChild(HelpMenu).manual
    assert manual.isVisible() and manual.text.toPlainText().startswith("See live gaze")
    assert unnamed_controls(manual) == unreachable_controls(manual) == []
    table = FIRST_PAGE.read_text("utf-8").partition("## Keyboard shortcuts")[2].partition("\n## ")[0]
    listed = {key for row in table.splitlines() if row[:1] == "|" for key in row.split("|")[1].strip().split(", ")}
    keys = {entry.shortcut().toString(QKeySequence.SequenceFormat.PortableText) for entry in window.actions()}
    assert {key for key in keys if not key.isdigit()} - listed == set()


def test_every_page_is_listed_and_shown(manual):
    assert manual.contents.count() == len(list(FOLDER.glob("*.md"))) > 10
    for row in range(manual.contents.count()):
        manual.contents.setCurrentRow(row)
        assert manual.text.toPlainText().startswith(manual.contents.currentItem().text().replace("`", ""))


def test_links_lead_to_pages_and_headings_and_back(manual):
    manual.follow(QUrl("#keyboard-shortcuts"))
    assert manual.text.verticalScrollBar().value() > 0
    manual.follow(QUrl("install.md"))
    assert (manual.page.name, manual.text.verticalScrollBar().value()) == ("install.md", 0)
    manual.follow(QUrl("../models/eye.md"))
    assert manual.page.name == "eye.md"
    manual.follow(QUrl("../nowhere/lost.py"))
    assert "lost.py is not installed" in manual.text.toPlainText()
    manual.go_back()
    manual.go_back()
    assert manual.page.name == "install.md"
    assert anchor_of("What's `gaze_x`, in 3D?") == "whats-gaze_x-in-3d"


def test_pictures_fit_the_page(manual):
    picture = manual.text.loadResource(QTextDocument.ResourceType.ImageResource, QUrl("window.png"))
    assert 300 < picture.deviceIndependentSize().width() < manual.text.viewport().width()


def test_the_readmes_animation_moves_and_is_light():
    with Image.open(FOLDER / "window.gif") as animation:
        assert animation.n_frames > 50
    assert (FOLDER / "window.gif").stat().st_size < 3_000_000
