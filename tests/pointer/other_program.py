"""An ordinary program with a button and a long page, which says what is done to it."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QPlainTextEdit, QPushButton, QWidget

if __name__ == "__main__":
    application, window = QApplication([]), QWidget()
    window.setGeometry(0, 0, 1920, 1080)
    button = QPushButton("OK", window)
    button.setGeometry(380, 285, 40, 30)
    button.clicked.connect(lambda: print("pressed", flush=True))
    page = QPlainTextEdit("\n".join(f"Line {number} of a long page" for number in range(900)), window, readOnly=True)
    page.setGeometry(700, 100, 700, 880)
    page.verticalScrollBar().valueChanged.connect(lambda: print("scrolled", flush=True))
    window.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
    window.customContextMenuRequested.connect(application.quit)
    window.show()
    QTimer.singleShot(300, lambda: print("ready", flush=True))
    application.exec()
