"""Line icons on a 24-unit grid, and the application's own."""

from importlib.resources import files

from PySide6.QtGui import QColor, QIcon, QPixmap

from gazeline.ui.theme import DISABLED, TEXT


def _circle(x: float, y: float, radius: float) -> str:
    return f"M{x - radius} {y}a{radius} {radius} 0 0 0 {2 * radius} 0a{radius} {radius} 0 0 0 {-2 * radius} 0Z"


_PATHS = {
    "axes": "M10 14V3M10 14H21M10 14L3 21M7.5 5.5L10 3l2.5 2.5M18.5 11.5L21 14l-2.5 2.5",
    "bubble": _circle(12, 12, 8.5) + "M7.5 11.5a4.8 4.8 0 0 1 4-4",
    "calibrate": _circle(12, 12, 7.5) + _circle(12, 12, 1) + "M12 2v5M12 17v5M2 12h5M17 12h5",
    "camera": _circle(12, 10, 7) + _circle(12, 10, 2.5) + "M12 17v4M7 21h10",
    "depth": "M12 3l9 5-9 5-9-5ZM3 12.2l9 5 9-5M3 16.4l9 5 9-5",
    "file": "M3 5h18v14H3ZM10 9l5 3-5 3Z",
    "full screen": "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
    "heat map": "M3 4h18v16H3Z" + _circle(10, 11, 3.6) + _circle(10, 11, 0.7) + _circle(16.8, 15.8, 1),
    "mesh": "M12 3c4.5 0 7 3 7 7.5S16 21 12 21 5 15 5 10.5 7.5 3 12 3ZM12 3v18M5 10.5q7 3 14 0M6.5 16q5.5 2 11 0",
    "mirror": "M12 3v18M8.5 7L3 17h5.5ZM15.5 7L21 17h-5.5Z",
    "open": "M3 19V5h6l2 3h10v11Z",
    "open day": "M12 3l2.7 5.8 6.3.8-4.6 4.4 1.2 6.3-5.6-3.1-5.6 3.1 1.2-6.3L3 9.6l6.3-.8Z",
    "pause": "M7 5h2.5v14H7ZM14.5 5H17v14h-2.5Z",
    "play": "M8 5l11 7-11 7Z",
    "pointer": "M6 3.5v15l4-3.6 2.6 5.8 2.6-1.2-2.6-5.7 5.4-.4Z",
    "record": _circle(12, 12, 6),
    "scene": "M12 3l8 4.5v9L12 21l-8-4.5v-9ZM4 7.5l8 4.5 8-4.5M12 12v9",
    "snapshot": "M3 7h4l2-3h6l2 3h4v13H3Z" + _circle(12, 13, 3.5),
    "stop": "M7 7h10v10H7Z",
    "study": "M8 5H5v16h14V5h-3M8 3h8v4H8ZM9 17v-3M12 17v-6M15 17v-4",
}
_FILLED = {"pause", "play", "record", "stop"}
_SIZE_PX = 72  # Enough for a tool button on a screen scaled three times.


def icon(name: str, colour: QColor = TEXT) -> QIcon:
    made = QIcon(_drawn(name, colour))
    made.addPixmap(_drawn(name, DISABLED), QIcon.Mode.Disabled)
    return made


def _drawn(name: str, colour: QColor) -> QPixmap:
    fill = colour.name() if name in _FILLED else "none"
    return _from_svg(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_SIZE_PX}" height="{_SIZE_PX}" viewBox="0 0 24 24">'
        f'<path d="{_PATHS[name]}" fill="{fill}" stroke="{colour.name()}" stroke-width="1.7" '
        'stroke-linecap="round" stroke-linejoin="round"/></svg>'.encode()
    )


def application_icon() -> QIcon:
    return QIcon(_from_svg((files("gazeline.assets") / "icon.svg").read_bytes()))


def _from_svg(svg: bytes) -> QPixmap:
    pixmap = QPixmap()
    pixmap.loadFromData(svg)
    return pixmap
