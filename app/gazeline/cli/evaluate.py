"""`gazeline evaluate`"""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gazeline.cli.console import progress, say
from gazeline.cli.options import CameraOption, DeviceOption, ModelOption, SmoothingOption, ThreadsOption
from gazeline.errors import GazelineError

REPORT_FILE = "report.html"


def evaluate(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="A labelled folder: images and a labels.csv.")],
    calibrate: Annotated[
        bool, Option("--calibrate", help="Fit each recording to its calibration rows, and score the others.")
    ] = False,
    predictions: Annotated[
        Path | None, Option(metavar="CSV", help="Write the gaze CSV, with a row for each row of labels.csv.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print the figures as JSON.")] = False,
    report: Annotated[
        Path | None, Option(metavar="DIR", help=f"Write DIR/{REPORT_FILE}, with charts and the worst pictures.")
    ] = None,
    camera: CameraOption = None,
    model: ModelOption = "auto",
    device: DeviceOption = "auto",
    threads: ThreadsOption = 1,
    smoothing: SmoothingOption = 0.0,
) -> None:
    """Measure the error on a labelled folder."""
    from gazeline.evaluation.outcomes import compare
    from gazeline.evaluation.pages import page_kind
    from gazeline.evaluation.presentation import as_text
    from gazeline.evaluation.report import report_html
    from gazeline.evaluation.summary import summarise
    from gazeline.labelled.folder import read_folder
    from gazeline.labelled.row import CAMERA_FILE
    from gazeline.labelled.tracking import FolderTracker
    from gazeline.labelled.validation import check_scorable
    from gazeline.recording.gaze_csv import cells
    from gazeline.recording.outputs import GAZE_CSV, recording_files
    from gazeline.sample import COLUMNS
    from gazeline.storage.atomic import write_all
    from gazeline.storage.csv_file import csv_text
    from gazeline.storage.outputs import check_output, guarded, guarded_folder
    from gazeline.tracker import Tracker

    labelled = read_folder(folder, labels_required=False, camera_file=camera)
    check_scorable(labelled.rows.table, calibrate)
    with ExitStack() as guards:
        if report:
            guards.enter_context(guarded_folder(report))
            check_output(report / REPORT_FILE, (), page_kind("evaluation"))
        if predictions:
            if report and predictions.resolve() == (report / REPORT_FILE).resolve():
                raise GazelineError(f"cannot write {predictions}: the report goes there too")
            guards.enter_context(
                guarded(predictions, [labelled.rows.table.path, folder / CAMERA_FILE, camera], GAZE_CSV)
            )
            if recording_files(predictions):
                raise GazelineError(f"cannot write {predictions}: it is part of a recording; choose another name")

        tracker = Tracker(model, device, threads, smoothing=smoothing)
        answers = FolderTracker(labelled, tracker, threads).predict(calibrate)
        samples = sorted(progress(answers, "Evaluating", len(labelled.rows)), key=lambda sample: sample.frame)
        outcomes = compare(labelled, samples, calibrate)
        summary = summarise(outcomes, str(folder), tracker.model.name)
        print(summary.to_json() if as_json else as_text(summary))
        files = {predictions: csv_text([COLUMNS, *map(cells, samples)])} if predictions else {}
        files |= {report / REPORT_FILE: report_html(summary, outcomes, labelled, samples)} if report else {}
        write_all({path: text.encode(errors="replace") for path, text in files.items()})
    if report:
        say(f"Wrote {report / REPORT_FILE}")
