"""`gazeline evaluate`"""

from contextlib import closing
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gazeline.cli.console import progress, say
from gazeline.cli.options import CameraOption, DeviceOption, ModelOption, SmoothingOption, ThreadsOption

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
    from gazeline.evaluation.presentation import as_text
    from gazeline.evaluation.report import report_html
    from gazeline.evaluation.summary import summarise
    from gazeline.labelled.folder import read_folder
    from gazeline.labelled.row import CAMERA_FILE
    from gazeline.labelled.tracking import FolderTracker
    from gazeline.labelled.validation import check_scorable
    from gazeline.recording.gaze_csv import GazeCsv
    from gazeline.storage.atomic import write_atomically
    from gazeline.storage.outputs import check_output
    from gazeline.tracker import Tracker

    labelled = read_folder(folder, labels_required=False, camera_file=camera)
    check_scorable(labelled.rows.table, calibrate)
    if predictions:
        check_output(predictions, [labelled.rows.table.path, folder / CAMERA_FILE, camera])
    if report:
        report.mkdir(parents=True, exist_ok=True)
        check_output(report / REPORT_FILE)

    tracker = Tracker(model, device, threads, smoothing=smoothing)
    answers = FolderTracker(labelled, tracker, threads).predict(calibrate)
    samples = sorted(progress(answers, "Evaluating", len(labelled.rows)), key=lambda sample: sample.frame)
    if predictions:
        with closing(GazeCsv(predictions)) as file:
            file.write_samples(samples)

    outcomes = compare(labelled, samples, calibrate)
    summary = summarise(outcomes, str(folder), tracker.model.name)
    print(summary.to_json() if as_json else as_text(summary))
    if report:
        write_atomically(report / REPORT_FILE, report_html(summary, outcomes, labelled, samples))
        say(f"Wrote {report / REPORT_FILE}")
