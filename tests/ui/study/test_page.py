import cv2
import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QDesktopServices
from PySide6.QtTest import QTest
from tests.study.simulation import AREAS, table, write_study
from tests.ui.driving import press, unnamed_controls, unreachable_controls

from gazeline.study.areas import Area
from gazeline.study.folder import Study

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def study(tmp_path):
    return Study(write_study(tmp_path / "study"))


@pytest.fixture
def window(open_window, portrait):
    return open_window(portrait)


@pytest.fixture
def page(window, study, qtbot):
    page = window.study.open(study.root)
    qtbot.waitExposed(page)
    return page


@pytest.fixture
def editor(page):
    """On wide.png, which is 800 × 400, and has the rectangle `left` and the triangle `corner`."""
    page.tabs.setCurrentWidget(page.areas)
    page.areas.stimulus.setCurrentText("wide.png")
    page.areas.layout().activate()
    return page.areas


def at(editor, *point_px):
    return QPointF(*editor.canvas.placement.stimulus_to_screen(point_px)).toPoint()


def drag(editor, start_px, end_px):
    QTest.mousePress(editor.canvas, LEFT, pos=at(editor, *start_px))
    QTest.mouseRelease(editor.canvas, LEFT, pos=at(editor, *end_px))


def points(study, name):
    return np.ravel([area.points_px for area in study.areas() if area.name == name])


def test_areas_are_drawn_named_moved_reshaped_and_deleted_by_mouse(editor, study):
    drag(editor, (450, 250), (550, 350))
    QTest.keyClicks(editor.name, "=logo, <b>\r")
    assert points(study, "=logo, <b>") == pytest.approx([450, 250, 550, 350], abs=2)
    drag(editor, (500, 300), (520, 399))
    assert points(study, "=logo, <b>") == pytest.approx([470, 300, 570, 400], abs=2)
    drag(editor, (570, 300), (600, 280))
    assert points(study, "=logo, <b>") == pytest.approx([470, 400, 600, 280], abs=2)

    editor.tools["polygon"].click()
    for corner_px in (10, 10), (200, 20), (100, 150), (10, 10):
        QTest.mouseClick(editor.canvas, LEFT, pos=at(editor, *corner_px))
    assert points(study, "Area 1") == pytest.approx([10, 10, 200, 20, 100, 150], abs=2)
    QTest.mouseClick(editor.canvas, LEFT, pos=at(editor, 300, 300))
    editor.delete.click()
    assert [area.name for area in study.areas()] == ["corner", "top", "never", "=logo, <b>", "Area 1"]
    editor.undo.click()
    assert study.areas()[0] == Area("wide.png", "left", ((0, 0), (400, 400)))
    assert [path.name for path in study.root.glob("areas*")] == ["areas.csv"]


def test_the_keyboard_alone_draws_moves_and_resizes(editor, study):
    editor.tools["rectangle"].click()
    for key in "Space", "Right", "Right", "Down", "Space":
        press(editor.canvas, key)
    assert list(points(study, "Area 1")) == [400, 200, 432, 216]
    press(editor.canvas, "Left")
    press(editor.canvas, "Down", Qt.KeyboardModifier.ShiftModifier)
    press(editor.canvas, "Up", Qt.KeyboardModifier.ControlModifier)
    assert list(points(study, "Area 1")) == [384, 199, 416, 231]


def test_undo_shows_the_stimulus_on_which_it_takes_an_area_away(editor, study):
    drag(editor, (450, 250), (550, 350))
    editor.stimulus.setCurrentText("tall.png")
    editor.undo.click()
    assert editor.stimulus.currentText() == "wide.png" and (study.root / "areas.csv").read_text() == AREAS


def test_a_click_or_a_line_makes_no_area(editor, study):
    drag(editor, (450, 300), (450, 300))
    drag(editor, (450, 380), (600, 380))
    assert (study.root / "areas.csv").read_text() == AREAS


def test_an_area_is_too_small_below_twice_the_measured_accuracy(page, monkeypatch):
    monkeypatch.setattr(Study, "accuracy_px", lambda *_: 60.0)
    page.tabs.setCurrentWidget(editor := page.areas)
    assert [editor.list.item(row).text() for row in (0, 1)] == ["top", "never (too small)"]
    assert "60 px" in editor.accuracy.text() and "too small" not in editor.accuracy.text()
    editor.list.setCurrentRow(1)
    assert "too small: it is 100 px, and should be at least 120 px" in editor.accuracy.text()


def test_no_edit_loses_what_a_spreadsheet_has_put_into_the_file(editor, study):
    path, theirs = study.root / "areas.csv", "stimulus;area;points_px;note\nwide.png;theirs;0 0 50 50;keep me\n"
    path.write_text(theirs)
    drag(editor, (450, 250), (550, 350))
    assert path.read_text() == theirs and "Another program" in editor.note.text()
    drag(editor, (450, 250), (550, 350))
    assert [area.name for area in study.areas()] == ["theirs", "Area 1"]
    assert [copy.read_text() for copy in study.root.rglob("areas*") if copy != path] == [theirs]

    path.write_text(faulty := AREAS + "wide.png,odd,1 2 3\n")
    editor.delete.click()
    assert path.read_text() == faulty and not editor.canvas.isEnabled() and "odd number" in editor.note.text()


def test_results_leave_out_the_poor_and_open_the_report(page, study, until, monkeypatch):
    opened, poor = [], study.root / "recordings" / "P2.csv"
    monkeypatch.setattr(QDesktopServices, "openUrl", opened.append)
    lines = poor.read_text().splitlines()
    poor.write_text("\n".join(lines[:40] + lines[150:]))
    page.tabs.setCurrentWidget(results := page.results)
    until(results.leave_out.isEnabled)
    assert "of the gaze lost" in results.table.topLevelItem(1).text(6)
    results.leave_out.click()
    results.results.click()
    until(lambda: opened)
    assert opened[0].toLocalFile() == str(study.root / "results" / "report.html")
    assert {row["participant"] for row in table(study.root / "results" / "dwell.csv")} == {"P1"}
    assert page.recall("left_out", "") == "P2"
    results.replay.click()
    assert page.control.replayed.footage.csv.name == "P1.csv"


def test_the_participants_are_read_again_once_a_fault_is_mended(page, study, until):
    (study.root / "areas.csv").write_text(AREAS + "wide.png,odd,1 2 3\n")
    page.tabs.setCurrentWidget(results := page.results)
    until(lambda: "odd number" in results.note.text())
    (study.root / "areas.csv").write_text(AREAS)
    page.refresh()
    until(lambda: results.table.topLevelItem(0).text(1) == "2")


def test_a_new_study_takes_copies_and_replaces_no_stimulus(window, tmp_path):
    (root := tmp_path / "new").mkdir()
    form, picture = window.study.open(root).run, tmp_path / "cat.png"
    assert not form.start_button.isEnabled()
    cv2.imwrite(str(picture), np.zeros((9, 9, 3), np.uint8))
    first = picture.read_bytes()
    form.add_stimuli([picture])
    assert form.start_button.isEnabled() and form.contents.text() == "1 picture."
    cv2.imwrite(str(picture), np.ones((9, 9, 3), np.uint8))
    form.add_stimuli([picture])
    assert (root / "stimuli" / "cat.png").read_bytes() == first and "it exists" in form.note.text()


def test_a_name_that_is_taken_is_refused_on_the_page(page):
    page.run.participant.setText("p1")
    page.run.start_button.click()
    assert "has a recording already" in page.run.note.text() and not page.control.session


def test_every_control_has_a_name_and_tab_reaches_it(page, until):
    for number in range(page.tabs.count()):
        page.tabs.setCurrentIndex(number)
        until(lambda: not page.results.job.busy)
        assert not unnamed_controls(page)
        # The tab widget hands its focus to its bar.
        assert set(unreachable_controls(page)) <= {page.tabs}
