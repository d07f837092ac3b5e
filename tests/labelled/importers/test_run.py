import csv

import cv2
import numpy as np
import pytest
from tests.storage.hazards import full_disk, run_killed, users_files

from gazeline.labelled.folder import read_folder
from gazeline.labelled.importers.run import import_data_set
from gazeline.labelled.writer import LabelsWriter


@pytest.fixture
def source(tmp_path):
    for subject in ("0001", "0002"):
        (tmp_path / "from" / subject).mkdir(parents=True)
        for yaw_deg in range(4):
            cv2.imwrite(tmp_path / "from" / subject / f"{subject}_2m_0P_0V_{yaw_deg}H.jpg", np.zeros((8, 8), np.uint8))
    return tmp_path / "from"


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_an_interrupted_import_resumes_to_the_same_folder_and_leaves_the_source_alone(tmp_path, source, cli):
    def interrupted(outcomes, description, total):
        yield next(outcomes)
        raise KeyboardInterrupt

    before = contents(source)
    with pytest.raises(KeyboardInterrupt):
        import_data_set("columbia", source, tmp_path / "resumed", progress=interrupted)
    assert len(read_folder(tmp_path / "resumed").rows) == 1
    done = cli("import", "columbia", source, tmp_path / "resumed")
    cli("import", "columbia", source, tmp_path / "whole")
    assert "0002 (2 of 2) done" in done.err
    assert f"7 rows imported into {tmp_path / 'resumed'}, 1 there already, 0 skipped" in done.err
    assert contents(tmp_path / "resumed") == contents(tmp_path / "whole")
    assert contents(source) == before


def test_after_a_full_disk_and_a_kill_it_resumes_to_the_same_folder(tmp_path, source, cli):
    cli("import", "columbia", source, tmp_path / "whole")
    command = "import", "columbia", source, tmp_path / "to"
    run_killed(*command, at="gazeline.storage.locks.GrowingFile.write", call=3)
    assert len(read_folder(tmp_path / "to").rows) == 2
    with full_disk(100):
        failed = cli(*command)
    assert (failed.code, f"cannot write {tmp_path / 'to'}" in failed.err) == (1, True)
    assert len(read_folder(tmp_path / "to").rows) == 2
    assert cli(*command).code == 0
    assert contents(tmp_path / "to") == contents(tmp_path / "whole")


def test_a_users_file_or_a_folder_that_is_being_written_is_left_alone(tmp_path, source, cli):
    (mine := tmp_path / "mine").mkdir()
    files = users_files(mine)
    cli("import", "columbia", source, tmp_path / "to", "--only", "0001")
    before = contents(tmp_path)
    with LabelsWriter(tmp_path / "to"):
        for path in (*files.values(), mine, tmp_path / "to"):
            assert cli("import", "columbia", source, path).code == 1
    assert contents(tmp_path) == before


def test_what_is_skipped_is_counted_and_named(tmp_path, source, cli):
    (source / "0001" / "0001_2m_0P_0V_1H.jpg").write_text("not a picture")
    (source / "0001" / "0001_2m_copy.jpg").write_text("")
    done = cli("import", "columbia", source, tmp_path / "to")
    assert (done.code, "7 rows imported" in done.err, "2 skipped" in done.err) == (0, True, True)
    skipped = csv.DictReader((tmp_path / "to" / "skipped.csv").read_text().splitlines())
    assert {row["name"]: row["reason"] for row in skipped} == {
        "0001/0001_2m_copy.jpg": "no angles in the name",
        "0001/0001_2m_0P_0V_1H.jpg": "picture missing or damaged",
    }


def test_only_and_every_choose_a_subset(tmp_path, source, cli):
    cli("import", "columbia", source, tmp_path / "to", "--only", "*2", "--every", "3")
    files = [row.file for row in read_folder(tmp_path / "to").rows]
    assert files == ["0002/0002_2m_0P_0V_0H.jpg", "0002/0002_2m_0P_0V_3H.jpg"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("columbia from from/labelled", "must not lie inside one another"),
        ("columbia from mine", "holds something other than an import"),
        ("columbia nowhere to", "no such folder"),
        ("columbia from to --only p00", "names are such as 0001"),
        ("xgaze from to", "no xgaze data here"),
        ("gaze360 from to", "the kinds are"),
    ],
)
def test_a_wrong_command_is_refused_before_anything_is_written(tmp_path, source, cli, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "labels.csv").write_text("file,subject\n")
    before = contents(tmp_path)
    done = cli("import", *arguments.split())
    assert done.code == 1
    assert message in done.err
    assert contents(tmp_path) == before
