"""Every action, declared once. Menus, keys and the help all come from this table."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from annotator.labels.records import CANNOT_TELL, NO, OPEN, YES
from annotator.ui.dialogs.about import about

if TYPE_CHECKING:
    from annotator.ui.window import Window


@dataclass(frozen=True)
class Action:
    name: str
    text: str
    keys: str
    """Alternatives, with spaces between."""
    run: Callable[["Window"], object]
    checked: bool | None = None
    """The default of an option, which is remembered between runs."""
    views: tuple[str, ...] = ("main",)
    """Where it is enabled."""


ANYWHERE = ("main", "sweep", "audit")
SWEEP = ("sweep",)
NOT_AUDIT = ("main", "sweep")

# None is a separator.
MENUS: dict[str, list[Action | None]] = {
    "&File": [
        Action(
            "open_folder", "Open folder…", "Ctrl+Shift+O", lambda w: w.application.choose_folder()
        ),
        Action("open", "Open project or file…", "Ctrl+O", lambda w: w.application.choose_file()),
        None,
        Action("import_folder", "Import folder…", "", lambda w: w.transfer.import_folder()),
        Action("import", "Import file…", "Ctrl+I", lambda w: w.transfer.import_file()),
        Action("relink", "Find moved images…", "", lambda w: w.transfer.find_images()),
        Action("copy", "Continue in a copy…", "", lambda w: w.caretaker.save_copy()),
        Action("export", "Export…", "Ctrl+E", lambda w: w.transfer.export()),
        None,
        Action(
            "close", "Close project", "Ctrl+W", lambda w: w.application.welcome(), views=ANYWHERE
        ),
        Action("quit", "Quit", "Ctrl+Q", lambda w: w.close(), views=ANYWHERE),
    ],
    "&Edit": [
        Action("undo", "Undo", "Ctrl+Z", lambda w: w.commands.history(undo=True), views=ANYWHERE),
        Action(
            "redo",
            "Redo",
            "Ctrl+Shift+Z Ctrl+Y",
            lambda w: w.commands.history(undo=False),
            views=ANYWHERE,
        ),
        None,
        Action("all", "Select all", "Ctrl+A", lambda w: w.commands.select_all()),
        Action("escape", "Back", "Esc", lambda w: w.commands.escape(), views=ANYWHERE),
        None,
        Action("add", "Add attributes", "Ctrl+N", lambda w: w.commands.focus(w.item_panel.adder)),
        Action(
            "vocabulary", "Attributes, categories and tags…", "F2", lambda w: w.edit_vocabulary()
        ),
        Action("rules", "Rules…", "Ctrl+R", lambda w: w.edit_rules()),
        Action("models", "Models…", "Ctrl+M", lambda w: w.commands.choose_models()),
    ],
    "&Label": [
        Action("yes", "Yes", "Y", lambda w: w.commands.answer(YES), views=ANYWHERE),
        Action("no", "No", "N", lambda w: w.commands.answer(NO), views=ANYWHERE),
        Action(
            "unsure", "Can't tell", "U", lambda w: w.commands.answer(CANNOT_TELL), views=ANYWHERE
        ),
        Action(
            "clear",
            "Leave open",
            "Del Backspace",
            lambda w: w.commands.answer(OPEN),
            views=ANYWHERE,
        ),
        Action(
            "confirm",
            "Confirm the estimate",
            "Return Enter",
            lambda w: w.commands.confirm(),
            views=ANYWHERE,
        ),
        Action("advance", "Move on after answering", "", lambda w: None, checked=False),
        None,
        Action("category", "Set category", "C", lambda w: w.commands.focus(w.item_panel.category)),
        Action(
            "accept",
            "Accept suggested category",
            "Shift+C",
            lambda w: w.item_panel.accept_category(),
        ),
        Action("note", "Write a note", "Shift+N", lambda w: w.commands.focus(w.item_panel.note)),
        Action("exclude", "Exclude or include", "X", lambda w: w.item_panel.toggle_excluded()),
        None,
        Action("tag", "Add tags", "T", lambda w: w.commands.focus(w.tag_panel.adder)),
        Action(
            "suggestions",
            "Go to suggested tags",
            "Shift+T",
            lambda w: w.commands.focus(w.tag_panel.tags),
        ),
        Action("finish", "No other tags", "F", lambda w: w.tag_panel.finish()),
    ],
    "G&uide": [
        Action(
            "question", "Next question", "Q", lambda w: w.commands.next_question(), views=NOT_AUDIT
        ),
        Action(
            "sweep", "Sweep", "Shift+Q", lambda w: w.views.toggle(w.views.sweep), views=NOT_AUDIT
        ),
        Action("flip", "Flip the mark", "Space", lambda w: w.views.sweep.tiles.flip(), views=SWEEP),
        Action("enlarge", "Enlarge the crop", "Z", lambda w: w.views.sweep.enlarge(), views=SWEEP),
        Action("pin", "Pin or unpin", "P", lambda w: w.views.sweep.pin.toggle(), views=SWEEP),
        Action("alike", "More like this item", "L", lambda w: w.views.more_like(), views=NOT_AUDIT),
        None,
        Action(
            "mistakes", "Likely mistakes", "Shift+M", lambda w: w.commands.focus(w.mistakes.tiles)
        ),
        Action("fix", "Fix the mistake", "V", lambda w: w.commands.fix_mistake()),
        Action(
            "audit", "Audit", "Shift+A", lambda w: w.views.toggle(w.views.audit), views=ANYWHERE
        ),
    ],
    "&Inspect": [
        Action("why", "Why?", "H", lambda w: w.research.why()),
        Action("conditions", "Filter by more…", "Ctrl+Shift+F", lambda w: w.research.filter()),
        Action(
            "colour",
            "Colour boxes by the attribute",
            "K",
            lambda w: w.apply_options(),
            checked=False,
        ),
        None,
        Action("evaluate", "Compare with a reference…", "", lambda w: w.research.evaluate()),
        Action("report", "Write a report…", "", lambda w: w.research.report()),
    ],
    "&Team": [
        Action("sign", "Your name…", "", lambda w: w.research.sign()),
        Action("split", "Split among people…", "", lambda w: w.research.split()),
        Action("merge", "Merge projects…", "", lambda w: w.research.merge()),
        None,
        Action(
            "disputes", "Disagreements", "Shift+D", lambda w: w.commands.focus(w.disputes.tiles)
        ),
        Action("agreement", "Agreement…", "", lambda w: w.research.agreement()),
    ],
    "&Shapes": [
        Action("box", "Draw box", "B", lambda w: w.commands.toggle_tool("box")),
        Action("regions", "Regions", "R", lambda w: w.commands.toggle_tool("regions")),
        Action("make", "Make item", "M", lambda w: w.canvas.make_item()),
        None,
        Action("delete", "Delete item", "Shift+Del", lambda w: w.commands.delete_items()),
        Action("remove", "Remove image from project", "", lambda w: w.commands.delete_image()),
    ],
    "&Go": [
        Action("previous", "Previous image", "A", lambda w: w.space.selection.step_image(-1)),
        Action("next", "Next image", "D", lambda w: w.space.selection.step_image(1)),
        Action("previous_item", "Previous item", "W", lambda w: w.space.selection.step_item(-1)),
        Action("next_item", "Next item", "S", lambda w: w.space.selection.step_item(1)),
        None,
        Action("table", "Grid, then gallery", "G", lambda w: w.commands.switch_table()),
        Action(
            "attributes",
            "This item's attributes",
            "I",
            lambda w: w.commands.focus(w.item_panel.attributes),
        ),
        Action("filter", "Filter", "Ctrl+F", lambda w: w.commands.focus(w.image_panel.search)),
        Action("search", "Search by text", "/", lambda w: w.commands.search()),
    ],
    "&View": [
        Action("order", "Order by this attribute", "O", lambda w: w.commands.order()),
        Action(
            "doubtful", "Doubtful attributes first", "", lambda w: w.apply_options(), checked=True
        ),
        None,
        Action("zoom_in", "Zoom in", "+ = Ctrl++", lambda w: w.canvas.viewpoint.zoom(1.4)),
        Action("zoom_out", "Zoom out", "- Ctrl+-", lambda w: w.canvas.viewpoint.zoom(1 / 1.4)),
        Action("fit", "Fit", "0 Ctrl+0", lambda w: w.canvas.viewpoint.fit()),
        None,
        Action(
            "dark", "Dark theme", "", lambda w: w.apply_options(), checked=False, views=ANYWHERE
        ),
        Action("layout", "Reset the layout", "", lambda w: w.reset_layout()),
        None,
    ],
    "&Help": [
        Action("keys", "Keys", "? F1", lambda w: w.show_keys(), views=ANYWHERE),
        Action("steps", "First steps", "", lambda w: None, checked=True, views=ANYWHERE),
        Action("about", "About annotator", "", lambda w: about(w).open(), views=ANYWHERE),
    ],
}


def build_menus(window: "Window") -> tuple[dict[str, QAction], dict[str, QMenu]]:
    actions = {}
    menus = {}
    for title, entries in MENUS.items():
        menu = menus[title] = window.menuBar().addMenu(title)
        for entry in entries:
            if entry is None:
                menu.addSeparator()
                continue
            action = actions[entry.name] = QAction(entry.text, window)
            action.setShortcuts([QKeySequence(key) for key in entry.keys.split()])
            key = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            action.setToolTip(f"{entry.text} ({key})" if key else entry.text)
            action.setCheckable(entry.checked is not None)
            action.setChecked(bool(entry.checked))
            action.triggered.connect(lambda _=False, run=entry.run: run(window))
            menu.addAction(action)
    return actions, menus
