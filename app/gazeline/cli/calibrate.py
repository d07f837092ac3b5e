"""`gazeline calibrate`."""

import dataclasses
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from gazeline.cli import options
from gazeline.cli.console import say
from gazeline.errors import GazelineError
from gazeline.ui.display import has_display

if TYPE_CHECKING:
    from gazeline.labelled.folder import LabelledFolder

_DIALOG, _FOLDER = "Dialog", "Folder"


@options.grouped
def calibrate(
    profile: Annotated[str, Option("--profile", metavar="NAME", help="The name or path to save the profile under.")],
    folder: Annotated[
        Path | None, Argument(metavar="[FOLDER]", help="A labelled folder. Without one, the dialog opens.")
    ] = None,
    replace: Annotated[bool, Option("--replace", help="Replace a profile of that name. The old one is kept.")] = False,
    restore: Annotated[bool, Option("--restore", help="Only bring back the profile that this one replaced.")] = False,
    eye: Annotated[Literal["both", "right", "left"], Option(help="The person's own eyes to use.")] = "both",
    source: Annotated[
        str | None, Option(metavar="N|realsense", help="The camera; else the last used.", rich_help_panel=_DIALOG)
    ] = None,
    monitor: Annotated[int, Option(min=1, help="The monitor; 1 is the main one.", rich_help_panel=_DIALOG)] = 1,
    targets: Annotated[
        Literal["5", "9", "16"] | None,
        Option(help="So many still dots, in place of the moving one.", rich_help_panel=_DIALOG),
    ] = None,
    head_step: Annotated[bool, Option(help="The step in which you move your head.", rich_help_panel=_DIALOG)] = True,
    lively: Annotated[
        bool, Option("--lively", help="A target that children like to watch.", rich_help_panel=_DIALOG)
    ] = False,
    subject: Annotated[str | None, Option(help="Whose rows to fit.", rich_help_panel=_FOLDER)] = None,
    recording: Annotated[str | None, Option(help="Which recording's rows.", rich_help_panel=_FOLDER)] = None,
    *,
    tracking: options.Model,
    camera: options.Camera,
) -> None:
    """Make a profile: in the dialog, or from the calibration rows of a labelled folder."""
    from gazeline.calibration import store

    path = store.profile_path(profile)
    if restore:
        store.bring_back(path)
        say(f"Brought back the earlier {path.stem}. The same command undoes this.")
        return
    store.check_replaceable(path, replace)
    earlier = store.earlier_paths(path)
    if folder:
        from gazeline.calibration.correction import calibration_of
        from gazeline.labelled.folder import read_folder
        from gazeline.labelled.tracking import FolderTracker

        labelled = read_folder(folder, labels_required=False, camera_file=camera.camera)
        rows = _one_recording(labelled, subject, recording)
        made = FolderTracker(labelled, tracking.tracker(), tracking.threads).profile(path.stem, rows)
        if made is None:
            raise GazelineError(f"{folder}: no calibration row has both a label and a face with open eyes")
        made = dataclasses.replace(made, path=path, eye=eye)
        used = calibration_of(made).believed.sum()
        store.save_profile(made, replace)
        say(f"Saved {path}, fitted to {used} of {len(rows)} calibration rows. `evaluate --calibrate` measures it.")
    elif has_display():
        from gazeline.procedures.runs import Plan
        from gazeline.ui.calibration.alone import calibrate_alone

        plan = Plan(path, int(targets or 9), eye, head_step, moving=targets is None, lively=lively)
        say(calibrate_alone(plan, monitor, source, tracking.tracker(), camera.settings()))
    else:
        raise GazelineError("the calibration dialog needs a display; to fit a labelled folder, give the FOLDER")
    if store.earlier_paths(path) != earlier:  # Fitting the same pictures again sets nothing aside.
        say(f"`gazeline calibrate --profile {shlex.quote(profile)} --restore` brings back the old one.")


def _one_recording(folder: LabelledFolder, subject: str | None, recording: str | None) -> list[int]:
    """The calibration rows of the first recording that matches: a profile is for one person at one set-up."""
    rows = folder.rows
    asked = [each for each in folder.recordings() if subject in (None, rows[each[0]].subject)]
    asked = [each for each in asked if recording in (None, rows[each[0]].recording)]
    found = [chosen for each in asked if (chosen := [index for index in each if rows[index].calibration])]
    if not found:
        among = " among the rows chosen" if subject or recording else ""
        raise GazelineError(f"{folder.rows.table.path}: no row has calibration = 1{among}")
    if len(found) > 1:
        first = folder.rows[found[0][0]]
        say(
            f"There are {len(found)} recordings. Fitting subject {first.subject}, recording {first.recording};"
            " choose another with --subject and --recording."
        )
    return found[0]
