"""`analyse`: read a recording, a study or the CSVs of videos, work out their tables, and write the results."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from gazeline.errors import GazelineError
from gazeline.recording.outputs import MARKERS_SUFFIX
from gazeline.recording.recorded import NoGazeError, Recorded, read_recorded
from gazeline.recording.samples import SCREEN_COLUMNS
from gazeline.sources.images import read_image
from gazeline.storage.outputs import guarded_folder
from gazeline.study import report
from gazeline.study.coding import Coding
from gazeline.study.findings import examine
from gazeline.study.folder import Study, gaze_csvs, study_of
from gazeline.study.looks import LOOK_COLUMNS
from gazeline.study.pictures import MAX_PICTURED_TRIALS, picture_files
from gazeline.study.pooling import Selection, examine_study
from gazeline.study.results import FORMAT_VERSION, REPORT, is_result_table, table_file, write_results
from gazeline.study.settings import DEFAULT_SETTINGS, FixationSettings
from gazeline.study.stimuli import StimulusIndex

_COLUMNS = {*SCREEN_COLUMNS, *LOOK_COLUMNS}


@dataclass(frozen=True)
class Analysis:
    folder: Path
    headline: str
    summary: dict[str, Any]
    """What `summary.json` holds."""

    @property
    def report(self) -> Path:
        return self.folder / REPORT

    @property
    def heatmap(self) -> Path:
        """This and the scan path exist for one recording with points on the screen."""
        return self.folder / "heatmap.png"

    @property
    def scanpath(self) -> Path:
        return self.folder / "scanpath.png"


@dataclass(frozen=True)
class _Results:
    files: dict[str, bytes]
    headline: str
    summary: dict[str, Any]


def analyse(
    csv: Path | str | Sequence[Path | str],
    out: Path | str,
    image: Path | str | np.ndarray | None = None,
    markers: Path | str | None = None,
    settings: FixationSettings = DEFAULT_SETTINGS,
    *,
    leave_out: Collection[str] = (),
    leave_out_poor: bool = False,
    checked_only: bool = False,
) -> Analysis:
    """Analyse a gaze CSV, a study's folder, or many CSVs into the folder `out`, replacing an earlier analysis there.

    For one CSV, `image` is what the screen showed, as a file or a BGR array, and `markers` stands in for its own.
    """
    out, paths = Path(out), [Path(csv)] if isinstance(csv, str | Path) else list(map(Path, csv))
    study, single = Study(paths[0]), len(paths) == 1 and not paths[0].is_dir()
    is_study = len(paths) == 1 and (study.exists or (study.root / "recordings").is_dir())
    if not single and (image is not None or markers):
        raise GazelineError("--image and --markers are for one recording; a study has stimuli/ and its own markers")
    if not is_study and (leave_out or leave_out_poor):
        raise GazelineError(f"{paths[0]}: only a study has participants to leave out")
    if is_study and out.resolve() in [(study.root / name).resolve() for name in ("stimuli", "recordings")]:
        raise GazelineError(f"cannot write into {out}: it is part of the study; choose another folder")
    inputs = [*paths, *(Path(given) for given in (image, markers) if isinstance(given, str | Path))]
    with guarded_folder(out):
        if is_study:
            results = _of_study(study, settings, Selection(leave_out, leave_out_poor, checked_only))
        elif single:
            recorded = read_recorded(paths[0], Path(markers) if markers else None, _COLUMNS, checked_only)
            if recorded.has_points or image is not None:
                results = _of_recording(
                    recorded, read_image(image) if isinstance(image, str | Path) else image, settings
                )
                if image is None and not markers:
                    results.files.update(_as_part_of_study(recorded, settings, checked_only))
            else:
                results = _of_video(recorded)
        else:
            results = _of_videos(paths)
        summary = {"format_version": FORMAT_VERSION, **results.summary}
        write_results(out, results.files, summary, inputs)
    return Analysis(out, results.headline, summary)


def _of_recording(recorded: Recorded, picture: np.ndarray | None, settings: FixationSettings) -> _Results:
    findings, coding = examine(recorded, settings), Coding()
    coding.add(recorded.rows)
    warnings = findings.warnings
    if len(findings.trials) > MAX_PICTURED_TRIALS:
        warnings = [*warnings, f"only the first {MAX_PICTURED_TRIALS} of {len(findings.trials)} trials have pictures"]
    files = table_file("fixations", "one", findings.fixations) | table_file("blinks", "one", findings.blinks)
    files |= _look_files(coding, "video") | picture_files(recorded.samples, findings.whole, findings.trials, picture)
    files[REPORT] = report.of_recording(recorded, findings, picture, settings)
    headline = (
        "{fixations} fixations and {blinks} blinks in {duration_s:.1f} s at {sampling_rate_hz:.1f} Hz; "
        "{data_loss:.0%} of samples lost"
    ).format(**findings.summary)
    summary = {"analysed": "recording", **findings.summary, "method": _method(settings), "warnings": warnings}
    return _Results(files, headline, summary)


def _of_study(study: Study, settings: FixationSettings, selection: Selection) -> _Results:
    findings = examine_study(study, settings, selection)
    people = list(map(asdict, findings.participants))
    files = table_file("fixations", "study", findings.fixations) | table_file("dwell", "study", findings.dwell)
    files |= table_file("participants", "study", [each | {"poor": "; ".join(each["poor"])} for each in people])
    files[REPORT] = report.of_study(study.root.resolve().name, findings, settings)
    counted = [each for each in findings.participants if not each.left_out]
    headline = f"{len(counted)} of {len(people)} participants, {len(findings.stimuli)} stimuli"
    if poor := [each.participant for each in counted if each.poor]:
        headline += f"; poor data from {', '.join(poor)}, which --leave-out-poor leaves out"
    summary = {"analysed": "study", "participants": people, "method": _method(settings), "warnings": findings.warnings}
    return _Results(files, headline, summary)


def _as_part_of_study(recorded: Recorded, settings: FixationSettings, checked_only: bool) -> dict[str, bytes]:
    """For one participant's recording, the report over the stimuli that they saw, and their dwell times."""
    csv = recorded.rows.path
    if (study := study_of(csv)) is None:
        return {}
    index = StimulusIndex(study.stimuli())
    if not any(index.find(marker.label) for marker in recorded.markers):
        return {}
    findings = examine_study(study, settings, Selection(checked_only=checked_only, only=csv.stem))
    return table_file("dwell", "study", findings.dwell) | {REPORT: report.of_study(csv.stem, findings, settings)}


def _of_video(recorded: Recorded) -> _Results:
    (coding := Coding()).add(recorded.rows)
    unused = ["no row has a point on the screen, so the markers cut no trials"] if recorded.markers else []
    return _of_coding(recorded.rows.path.stem, coding, "video", unused)


def _of_videos(paths: list[Path]) -> _Results:
    csvs = [csv for path in paths for csv in (_gaze_csvs_in(path) if path.is_dir() else [path])]
    csvs = [csv for csv in dict.fromkeys(csvs) if not csv.name.endswith(MARKERS_SUFFIX)]
    if not csvs:
        raise GazelineError(f"{paths[0]}: neither a study, with stimuli/ and recordings/, nor a folder of gaze CSVs")
    if len({csv.stem for csv in csvs}) < len(csvs):
        raise GazelineError("two of the CSVs have the same name, and their rows could not be told apart")
    coding, warnings = Coding(), []
    for csv in csvs:
        try:
            recorded = read_recorded(csv, None, _COLUMNS)
        except NoGazeError:
            warnings.append(f"{csv.name} is left out: it has fewer than two frames")
            continue
        coding.add(recorded.rows)
        if set(recorded.rows.text["status"]) == {"no_face"}:
            warnings.append(f"{csv.name} has no face in it")
        elif recorded.has_points:
            warnings.append(f"{csv.name} has points on the screen; for its fixations, analyse it alone or in a study")
    return _of_coding(csvs[0].resolve().parent.name, coding, "videos", warnings)


def _gaze_csvs_in(folder: Path) -> list[Path]:
    """Without the results of an earlier analysis into the same folder."""
    return [csv for csv in gaze_csvs(folder) if not is_result_table(csv)]


def _of_coding(title: str, coding: Coding, form: str, warnings: list[str]) -> _Results:
    files = table_file("blinks", form, coding.blinks) | _look_files(coding, form)
    files |= table_file("totals", "videos", coding.totals) | {REPORT: report.of_videos(title, coding, warnings)}
    counts = {"face": len(coding.totals), "blink": len(coding.blinks), "model-labelled look": len(coding.looks or ())}
    headline = "{}, {} and {}".format(*(f"{count} {name}{'s' * (count != 1)}" for name, count in counts.items()))
    summary = {"analysed": "videos", "blinks": len(coding.blinks), "faces": coding.totals}
    return _Results(files, headline, summary | {"labels": "model-labelled", "warnings": warnings})


def _look_files(coding: Coding, form: str) -> dict[str, bytes]:
    if coding.looks is None:
        return {}
    return table_file("looks", form, coding.looks) | table_file("totals", "videos", coding.totals)


def _method(settings: FixationSettings) -> dict[str, Any]:
    return {"name": "I-DT", **asdict(settings)}
