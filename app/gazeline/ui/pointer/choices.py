"""The pointer's settings as the menu offers them and `window.ini` remembers them."""

from typing import Any

from gazeline.pointer.settings import PointerSettings
from gazeline.ui.host import Host

CHOICES: dict[str, tuple[str, dict[Any, str]]] = {
    "mode": ("&Move with", {None: "&Off", "both": "Eyes &and head", "head": "&Head alone", "gaze": "&Eyes alone"}),
    "click": ("&Click by", {None: "&No clicks", "dwell": "&Dwelling", "blink": "A long &blink"}),
    "dwell_s": ("&Dwell time", {seconds: f"{seconds:g} s" for seconds in (0.6, 0.8, 1.2, 1.6, 2.4)}),
    "speed": ("&Head speed", {0.7: "&Slow", 1.0: "&Usual", 1.5: "&Fast", 2.2: "For &very small movements"}),
    "least_zoom": ("M&agnifier", {2.0: "&One step, for large targets", 8.0: "&Close, for small targets"}),
}
SWITCHES = {"learn_placed_clicks": "&Learn from placed clicks", "learn_real_clicks": "Learn from &real mouse clicks"}

_FIRST = PointerSettings("both", "dwell")


def store(host: Host, name: str, value: object) -> None:
    host.settings.setValue(f"pointer/{name}", str(value).lower())


def recall(host: Host) -> PointerSettings:
    """A value that the menu does not offer is passed over. The mode is the last one that was in use."""
    offered = {name: list(entries) for name, (_, entries) in CHOICES.items()}
    offered |= {name: [False, True] for name in (*SWITCHES, "palette_left")}
    offered["mode"].remove(None)
    values = {}
    for name, options in offered.items():
        stored = str(host.settings.value(f"pointer/{name}", "")).lower()
        values[name] = next((each for each in options if str(each).lower() == stored), getattr(_FIRST, name))
    return PointerSettings(**values)
