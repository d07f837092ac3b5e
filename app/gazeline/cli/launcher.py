"""`gazeline launcher`."""

import os
import re
import sys
from importlib.resources import files
from typing import Annotated

from platformdirs import user_data_path
from typer import Option

from gazeline.cli.console import say
from gazeline.errors import GazelineError
from gazeline.storage.atomic import write_atomically
from gazeline.storage.outputs import Kind, check_replaceable, file_head

_ENTRY = """\
[Desktop Entry]
Type=Application
Name=Gazeline
GenericName=Gaze tracker
Comment=See where a person looks, with a webcam
Exec={command} -P -m gazeline window %f
Icon={icon}
Terminal=false
Categories=Science;
Keywords=gaze;eye;tracking;webcam;pointer;
StartupWMClass=Gazeline
"""
LAUNCHER = Kind("a launcher made by Gazeline", recognises=lambda path: b" -m gazeline window" in file_head(path))


def launcher(remove: Annotated[bool, Option("--remove", help="Take it out of the menu again.")] = False) -> None:
    """Add Gazeline to the desktop's menu of applications (Linux)."""
    if sys.platform != "linux":
        raise GazelineError("launchers are for Linux; make a shortcut to the gazeline command instead")
    entry = user_data_path() / "applications" / "gazeline.desktop"
    icon = user_data_path() / "icons" / "gazeline.svg"
    if entry.exists():
        check_replaceable(entry, [], LAUNCHER)
    if remove:
        say(f"Removed {entry}" if entry.exists() else "There is no launcher to remove")
        for path in entry, icon:
            path.unlink(missing_ok=True)
        return
    # Not resolved: the link is what ties an environment's Python to its packages.
    # -P keeps a clone in the home folder, where launchers start, from being taken for the package.
    text = _ENTRY.format(command=_escaped(_quoted(sys.executable)), icon=_escaped(str(icon)))
    for path, content in (icon, (files("gazeline.assets") / "icon.svg").read_bytes()), (entry, os.fsencode(text)):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, content)
    say(f"Gazeline is now in the desktop's menu ({entry})")


def _quoted(argument: str) -> str:
    """For the Exec key of the Desktop Entry Specification."""
    return '"' + re.sub(r'(["`$\\])', r"\\\1", argument).replace("%", "%%") + '"'


def _escaped(value: str) -> str:
    return value.replace("\\", "\\\\").replace("\n", "\\n").replace("\r", "\\r")
