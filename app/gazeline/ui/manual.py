"""The manual in a window: the Markdown pages that are installed with the program."""

import re
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, QSize, Qt, QUrl
from PySide6.QtGui import (
    QDesktopServices,
    QImage,
    QKeySequence,
    QShortcut,
    QTextBlock,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextTable,
)
from PySide6.QtWidgets import QDialog, QHBoxLayout, QListWidget, QTextBrowser, QWidget

from gazeline.ui import theme

FOLDER = Path(str(files("gazeline.docs").joinpath("window.md"))).parent
FIRST_PAGE = FOLDER / "window.md"
JOBS = ("window", "calibration", "recording", "study", "pointer", "streams", "videos", "training")
"""These pages lead the list. The others follow by their titles."""

_SIZE = QSize(1040, 700)
_PICTURE_PX = 720
_PICTURE = "\N{OBJECT REPLACEMENT CHARACTER}"
_PREVIEWED = (".md", ".py", ".html", ".txt")


def pages() -> dict[Path, str]:
    """Each page, and its title."""
    titles = {path: path.read_text("utf-8").partition("\n")[0].lstrip("# ") for path in FOLDER.glob("*.md")}
    order = sorted(titles, key=lambda path: ((*JOBS, path.stem).index(path.stem), titles[path].casefold()))
    return {path: titles[path] for path in order}


def anchor_of(heading: str) -> str:
    """As GitHub makes them."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


class _Page(QTextBrowser):
    """Shrinks pictures to fit, which Qt does not do by itself."""

    folder, picture_px = FOLDER, _PICTURE_PX

    def loadResource(self, kind: int, name: QUrl | str) -> QImage:
        picture = QImage(str(self.folder / QUrl(name).path()))
        if not picture.isNull():
            shown_px = min(picture.width(), self.picture_px)
            width_px = min(picture.width(), round(shown_px * self.devicePixelRatioF()))
            picture = picture.scaledToWidth(width_px, Qt.TransformationMode.SmoothTransformation)
            picture.setDevicePixelRatio(width_px / shown_px)
        return picture


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Gazeline's manual")
        self._pages = pages()
        self._history: list[tuple[Path, str]] = []
        self.contents, self.text = QListWidget(), _Page(openLinks=False)
        for part, name in (self.contents, "Contents"), (self.text, "Page"):
            part.setAccessibleName(name)
            part.setObjectName(name.lower())
        self.contents.setWordWrap(True)
        self.contents.setFixedWidth(250)
        self.contents.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.contents.addItems(list(self._pages.values()))
        self.contents.currentRowChanged.connect(lambda row: self.go(list(self._pages)[row]))
        self.text.anchorClicked.connect(self.follow)
        QShortcut(QKeySequence.StandardKey.Back, self, self.go_back)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(0)
        row.addWidget(self.contents)
        row.addWidget(self.text)
        self.resize((self.screen().availableSize() * 0.92).boundedTo(_SIZE))
        self.go(FIRST_PAGE)

    @property
    def page(self) -> Path:
        return self._history[-1][0]

    def go(self, page: Path, anchor: str = "") -> None:
        self._history.append((page, anchor))
        text, document = page.read_text("utf-8"), self.text.document()
        self.text.folder = page.parent
        self.text.picture_px = min(_PICTURE_PX, self.width() - self.contents.width() - 70)
        self.text.setMarkdown(text if page.suffix == ".md" else f"````\n{text}\n````")
        _style(document)
        with QSignalBlocker(self.contents):
            self.contents.setCurrentRow(list(self._pages).index(page) if page in self._pages else -1)
        headings = {anchor_of(each.text()): each for each in _blocks(document) if each.blockFormat().headingLevel()}
        top_px = document.documentLayout().blockBoundingRect(headings[anchor]).top() if anchor in headings else 0
        document.size()  # Qt lays a page out bit by bit, and cannot scroll to what it has not reached.
        self.text.verticalScrollBar().setValue(round(top_px))

    def go_back(self) -> None:
        if len(self._history) > 1:
            self._history.pop()
            self.go(*self._history.pop())

    def follow(self, link: QUrl) -> None:
        if link.scheme() in ("http", "https"):
            QDesktopServices.openUrl(link)
            return
        target = Path(QUrl.fromLocalFile(self.page).resolved(link).toLocalFile())
        if target.suffix in _PREVIEWED and target.is_file():
            self.go(target, link.fragment())
        else:
            self._history.append(self._history[-1])
            self.text.setPlainText(f"{link.fileName() or link.path()} is not installed: it is in Gazeline's source.")


def _blocks(document: QTextDocument) -> Iterator[QTextBlock]:
    return (document.findBlockByNumber(number) for number in range(document.blockCount()))


def _style(document: QTextDocument) -> None:
    """Qt's Markdown takes no style sheet."""
    document.setDocumentMargin(24)
    editing = QTextCursor(document)
    editing.beginEditBlock()
    for block in _blocks(document):
        look, cursor = block.blockFormat(), QTextCursor(block)
        if look.headingLevel() > 1:
            look.setTopMargin(22)
        if look.headingLevel():
            look.setBottomMargin(8)
        if block.text() == _PICTURE:
            look.setTopMargin(12)
            look.setBottomMargin(12)
        if look.hasProperty(QTextFormat.Property.BlockCodeLanguage):
            look.setBackground(theme.RAISED)
            look.setNonBreakableLines(False)
        cursor.setBlockFormat(look)
    for table in document.rootFrame().childFrames():
        if isinstance(table, QTextTable):
            grid = table.format()
            grid.setBorderCollapse(True)
            grid.setBorder(1)
            grid.setBorderBrush(theme.LINE)
            grid.setCellPadding(5)
            grid.setTopMargin(8)
            grid.setBottomMargin(8)
            table.setFormat(grid)
    editing.endEditBlock()
