"""The editor of areas of interest."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QImage, QKeySequence, QShortcut
from PySide6.QtWidgets import QComboBox, QGridLayout, QLineEdit, QListWidget, QWidget

from gazeline.recording.painting import fit_into
from gazeline.study.areas import Area
from gazeline.study.folder import Study
from gazeline.study.stimuli import Stimulus
from gazeline.ui import theme
from gazeline.ui.pictures import to_qimage
from gazeline.ui.study.area_canvas import AreaCanvas, Tool
from gazeline.ui.study.area_store import AreaStore, is_too_small, width_px
from gazeline.ui.study.widgets import Note, button, named, row

_HELP: dict[Tool | None, str] = {
    None: "Drag to draw, or to move an area or its corner. Arrow keys move it, and resize it with Shift.",
    "rectangle": "Drag a rectangle. Or move with the arrow keys, and press Space at two corners.",
    "polygon": "Click each corner, or use the arrow keys and Space. Enter or a double click ends, Escape cancels.",
}
_LONGEST_SHOWN_PX = 2048
_SIDE_WIDTH = 210


class AreasTab(QWidget):
    def __init__(self, study: Study) -> None:
        super().__init__()
        self._study, self._store = study, AreaStore(study)
        self._stimuli: list[Stimulus] = []
        self._recordings: list[str] = []
        self._accuracy_px: float | None = None
        self._places: list[int] = []
        """Where in the store the areas of the stimulus in view are."""
        self.stimulus = named(QComboBox(minimumContentsLength=12), "Stimulus")
        self.stimulus.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.tools = {
            "rectangle": button("&Rectangle", partial(self._use, "rectangle")),
            "polygon": button("&Polygon", partial(self._use, "polygon")),
        }
        self.canvas = AreaCanvas()
        self.list = named(QListWidget(), "Areas")
        self.name = named(QLineEdit(placeholderText="Name"), "The area's name")
        self.delete, self.undo = button("&Delete", self._delete), button("&Undo", self._undo)
        self.accuracy, self.note = Note(), Note()
        self._lay_out()
        self.stimulus.currentIndexChanged.connect(self._show_stimulus)
        self.list.currentRowChanged.connect(self._show_chosen)
        self.name.editingFinished.connect(self.rename)
        self.name.returnPressed.connect(self.canvas.setFocus)
        self.canvas.picked.connect(self.list.setCurrentRow)
        self.canvas.drawn.connect(self._add)
        self.canvas.reshaped.connect(self._replace)
        self.canvas.tool_changed.connect(self._show_tool)
        keys = QKeySequence.StandardKey
        for key, slot in (keys.Delete, self._delete), (Qt.Key.Key_Backspace, self._delete), (keys.Undo, self._undo):
            QShortcut(QKeySequence(key), self, slot, context=Qt.ShortcutContext.WidgetWithChildrenShortcut)

    def refresh(self) -> None:
        """A file with a fault is named, and cannot be edited here: saving would lose its other rows."""
        sound = False
        with self.note.reporting():
            stimuli, recordings = self._study.stimuli(), list(self._study.recordings())
            if self._store.is_stale or (stimuli, recordings) != (self._stimuli, self._recordings):
                self._store.load()
                self._stimuli, self._recordings, before = stimuli, recordings, self.stimulus.currentText()
                with QSignalBlocker(self.stimulus):
                    self.stimulus.clear()
                    self.stimulus.addItems([each.name for each in stimuli])
                    self.stimulus.setCurrentText(before)
                self._show_stimulus()
            sound = True
        self.setEnabled(sound)

    def rename(self) -> None:
        area, name = self._chosen(), " ".join(self.name.text().split())
        if area and name and name != area.name:
            self._replace(replace(area, name=name))

    def _lay_out(self) -> None:
        grid = QGridLayout(self)
        grid.addLayout(above := row(self.stimulus, *self.tools.values()), 0, 0)
        above.setStretch(0, 1)
        grid.addWidget(self.canvas, 1, 0, 2, 1)
        grid.addWidget(self.name, 1, 1)
        grid.addWidget(self.list, 2, 1)
        grid.addLayout(row(self.delete, self.undo), 0, 1)
        grid.addWidget(self.accuracy, 3, 0, 1, 2)
        grid.addWidget(self.note, 4, 0, 1, 2)
        grid.setColumnStretch(0, 1)
        for side in self.name, self.list:
            side.setMaximumWidth(_SIDE_WIDTH)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        for tool in self.tools.values():
            tool.setCheckable(True)

    def _chosen(self) -> Area | None:
        number = self.list.currentRow()
        return self._store.areas[self._places[number]] if 0 <= number < len(self._places) else None

    def _show_stimulus(self) -> None:
        stimulus, self._accuracy_px = self._stimuli[self.stimulus.currentIndex()], None
        self.canvas.show_stimulus(QImage(), (1, 1), None)
        with self.note.reporting():
            picture, size_px = stimulus.picture(), stimulus.size_px
            if (scale := _LONGEST_SHOWN_PX / max(size_px)) < 1:
                picture = fit_into(picture, tuple(np.ceil(np.multiply(size_px, scale)).astype(int).tolist()))
            self.canvas.show_stimulus(to_qimage(picture), size_px, None)
            self._accuracy_px = self._study.accuracy_px(stimulus)
            self.canvas.show_stimulus(to_qimage(picture), size_px, self._accuracy_px)
        self._show_areas(0)

    def _show_areas(self, chosen: int) -> None:
        name = self.stimulus.currentText()
        self._places = [place for place, area in enumerate(self._store.areas) if area.stimulus == name]
        with QSignalBlocker(self.list):
            self.list.clear()
            for number, area in enumerate(self._store.areas[place] for place in self._places):
                small = is_too_small(area, self._accuracy_px)
                self.list.addItem(area.name + " (too small)" * small)
                self.list.item(number).setForeground(theme.AMBER if small else theme.TEXT)
            self.list.setCurrentRow(min(chosen, len(self._places) - 1))
        self._show_chosen()

    def _show_chosen(self) -> None:
        area, accuracy_px = self._chosen(), self._accuracy_px
        self.canvas.show_areas([self._store.areas[place] for place in self._places], self.list.currentRow())
        self.name.setText(area.name if area else "")
        self.name.home(False)
        for control in self.name, self.delete:
            control.setEnabled(area is not None)
        if accuracy_px is None:
            self.accuracy.say("The accuracy shows here once a participant has been calibrated. Draw generous areas.")
            return
        words = f"The measured accuracy is {accuracy_px:.0f} px of this stimulus (the dashed circle)."
        needed = f"at least {2 * accuracy_px:.0f} px across"
        if area and is_too_small(area, accuracy_px):
            self.accuracy.warn(
                f"{words} This area is too small: it is {width_px(area):.0f} px, and should be {needed}."
            )
        else:
            self.accuracy.say(f"{words} An area should be {needed}.")

    def _use(self, tool: Tool) -> None:
        self.canvas.use(None if self.canvas.tool == tool else tool)
        self.canvas.setFocus()

    def _show_tool(self) -> None:
        for tool, control in self.tools.items():
            control.setChecked(tool == self.canvas.tool)
        self.note.say(_HELP[self.canvas.tool])
        self.canvas.setAccessibleDescription(_HELP[self.canvas.tool])

    def _add(self, area: Area) -> None:
        stimulus = self.stimulus.currentText()
        area = replace(area, stimulus=stimulus, name=self._store.unused_name(stimulus))
        self._change(partial(self._store.save, [*self._store.areas, area]), len(self._places))
        self.name.setFocus()
        self.name.selectAll()

    def _replace(self, *areas: Area) -> None:
        """The chosen one."""
        if self._chosen():
            place, kept = self._places[self.list.currentRow()], self._store.areas
            self._change(partial(self._store.save, [*kept[:place], *areas, *kept[place + 1 :]]), self.list.currentRow())

    def _delete(self) -> None:
        self._replace()

    def _undo(self) -> None:
        before = set(self._store.areas)
        self._change(self._store.undo, self.list.currentRow())
        # The change may have been on another stimulus, where an area would otherwise vanish unseen.
        if len(changed := {area.stimulus for area in before ^ set(self._store.areas)}) == 1:
            self.stimulus.setCurrentText(changed.pop())

    def _change(self, change: Callable[[], None], chosen: int) -> None:
        if self._store.is_stale:
            self.refresh()
            if self.isEnabled():
                self.note.warn("Another program has changed areas.csv, so it was read again. Repeat your change.")
            return
        self._show_tool()
        with self.note.reporting():
            change()
        self._show_areas(chosen)
