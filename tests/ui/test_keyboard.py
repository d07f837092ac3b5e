import re

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from tests.ui.driving import controls, press, unnamed_controls, unreachable_controls


def menus_under(menu):
    yield menu
    for entry in menu.actions():
        if entry.menu():
            yield from menus_under(entry.menu())


def test_every_control_has_a_name_and_tab_reaches_it(open_window, numbered_clip, until):
    window = open_window(numbered_clip)
    until(window.transport.slider.isVisible)
    press(window, "Tab")
    assert {window.scene, window.panel.smoothing, window.transport.slider} < set(controls(window))
    assert unnamed_controls(window) == []
    assert unreachable_controls(window) == []


def test_no_two_entries_of_a_menu_share_a_letter(open_window, portrait):
    shared = []
    for menu in menus_under(open_window(portrait).menuBar()):
        texts = [entry.text() for entry in menu.actions()]
        letters = {text: found[1].lower() for text in texts if (found := re.search(r"&(\w)", text))}
        shared += [text for text, letter in letters.items() if list(letters.values()).count(letter) > 1]
    assert shared == []


def test_a_focused_control_gets_the_keys_that_otherwise_move_the_video(open_window, numbered_clip):
    window = open_window(numbered_clip)
    press(window, "Space")

    def use(control, key):
        control.setFocus()
        QTest.keyClick(control, key)

    use(window.panel.smoothing, Qt.Key.Key_Right)
    assert window.panel.smoothing.value() == 55
    azimuth_deg = window.scene.turn.azimuth_deg
    use(window.scene, Qt.Key.Key_Left)
    assert window.scene.turn.azimuth_deg == azimuth_deg + 10
    use(next(each for each in controls(window) if each.accessibleName() == "Head axes"), Qt.Key.Key_Space)
    assert window.view.head_axes.isChecked() and not window.player.playing
