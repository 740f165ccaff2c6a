"""Every action, declared once. Menus, keys and the help all come from this table."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from PySide6.QtGui import QKeySequence

from annotator.labels.records import CANNOT_TELL, NO, OPEN, YES
from annotator.labels.views.option_offer import DIGITS
from annotator.ui.app.layouts import INSPECT, LABEL, REVIEW
from annotator.ui.app.menu_entries import ANYWHERE, NOT_AUDIT, PAGES, SWEEP, Action, Submenu
from annotator.ui.dialogs.about import about
from annotator.ui.dialogs.keys_dialog import KeysDialog
from annotator.ui.widgets.docks import bring_forward


def _option_action(digit: int) -> Action:
    return Action(
        f"option_{digit}",
        f"Choose option {digit}",
        str(digit),
        lambda p: p.answering.press_digit(digit),
        ANYWHERE,
        (f"1 to {DIGITS}", "Choose that option"),
    )


def _nudge_action(arrow: str, across: int, down: int) -> Action:
    return Action(
        f"nudge_{arrow.lower()}",
        f"Nudge shapes {arrow.lower()}",
        f"Alt+{arrow}",
        lambda p: p.canvas.shapes.nudge(across, down),
        listed_as=("Alt+arrows", "Nudge the selected shapes"),
    )


TEAM = Submenu(
    "Team",
    [
        Action("sign", "Your name…", "", lambda p: p.team.sign()),
        Action("split", "Split among people…", "", lambda p: p.team.split()),
        Action("merge", "Merge projects…", "", lambda p: p.team.merge()),
        None,
        Action("disputes", "Disagreements", "Shift+D", lambda p: bring_forward(p.disputes.tiles)),
        Action("agreement", "Agreement…", "", lambda p: p.team.agreement()),
    ],
)
NUDGE = Submenu(
    "Nudge shapes",
    [
        _nudge_action("Left", -1, 0),
        _nudge_action("Right", 1, 0),
        _nudge_action("Up", 0, -1),
        _nudge_action("Down", 0, 1),
    ],
)
OPTIONS = Submenu(
    "Options",
    [
        *map(_option_action, range(1, DIGITS + 1)),
        None,
        Action("type", "Type an option", "E", lambda p: p.answering.type_option(), views=ANYWHERE),
    ],
)
ITEM = Submenu(
    "This item",
    [
        Action("category", "Set category", "C", lambda p: p.item_panel.type_category()),
        Action(
            "accept",
            "Confirm the guessed category",
            "Shift+C",
            lambda p: p.item_panel.accept_category(),
        ),
        Action("note", "Write a note", "Shift+N", lambda p: bring_forward(p.item_panel.note)),
        Action("exclude", "Exclude or include", "X", lambda p: p.item_panel.toggle_excluded()),
        None,
        Action("delete", "Delete item", "Shift+Del", lambda p: p.answering.delete_items()),
        Action("remove", "Remove image from project", "", lambda p: p.answering.delete_image()),
    ],
)
TAGS = Submenu(
    "Tags",
    [
        Action("tag", "Add tags", "T", lambda p: bring_forward(p.tag_panel.adder)),
        Action(
            "suggestions",
            "Go to suggested tags",
            "Shift+T",
            lambda p: bring_forward(p.tag_panel.tags),
        ),
        Action("finish", "No other tags", "F", lambda p: p.tag_panel.finish()),
    ],
)
PAGE = Submenu(
    "On a page of crops",
    [
        Action(
            "flip",
            "Flip the mark, or select",
            "Space",
            lambda p: p.views.pages.tiles.flip(),
            views=PAGES,
        ),
        Action("enlarge", "Enlarge the crop", "Z", lambda p: p.views.pages.enlarge(), views=PAGES),
        Action(
            "pin", "Pin or unpin", "P", lambda p: p.views.sweep.controls.pin.toggle(), views=SWEEP
        ),
    ],
)
DRAW = Submenu(
    "Draw",
    [
        Action(
            "select",
            "Select and move",
            "",
            lambda p: p.canvas.set_tool("select"),
            tip="Other tools return to this one (Esc)",
        ),
        Action(
            "outline",
            "Click to outline",
            "J",
            lambda p: p.objects.toggle_outline_tool(),
            tip="Click an object, and a model draws around it",
        ),
        Action("box", "Draw box", "B", lambda p: p.canvas.toggle_tool("box")),
        Action("polygon", "Draw polygon", "P", lambda p: p.canvas.toggle_tool("polygon")),
        Action("brush", "Brush", "Shift+B", lambda p: p.canvas.toggle_tool("brush")),
        Action("eraser", "Eraser", "Shift+E", lambda p: p.canvas.toggle_tool("eraser")),
        Action("thinner", "Thinner brush", "[", lambda p: p.canvas.resize_brush(1 / 1.3)),
        Action("thicker", "Thicker brush", "]", lambda p: p.canvas.resize_brush(1.3)),
        Action(
            "regions",
            "Regions",
            "R",
            lambda p: p.canvas.toggle_tool("regions"),
            tip="Click parts of the picture, then press M",
        ),
        Action("make", "Make item", "M", lambda p: p.canvas.regions.make_item()),
        None,
        Action(
            "trace", "Turn into a polygon", "Shift+P", lambda p: p.canvas.shapes.make_polygons()
        ),
        Action("copy_shapes", "Copy shapes", "Ctrl+C", lambda p: p.canvas.shapes.copy()),
        Action("paste_shapes", "Paste shapes", "Ctrl+V", lambda p: p.canvas.shapes.paste()),
        NUDGE,
    ],
)
SUGGESTED = Submenu(
    "Suggested objects",
    [
        Action(
            "review",
            "Review suggested objects",
            "Shift+O",
            lambda p: p.views.toggle(p.views.review),
            views=("main", "review"),
        ),
        Action(
            "likely",
            "Accept this picture's likely objects",
            "Shift+Y",
            lambda p: p.canvas.suggestions.accept_likely(),
        ),
        Action("dashed", "Show suggested objects", ""),
        None,
        Action("outline_all", "Outline all boxes", "", lambda p: p.objects.outline_all()),
    ],
)
GO = Submenu(
    "Go to",
    [
        Action("previous", "Previous image", "A", lambda p: p.selection.step_image(-1)),
        Action("next", "Next image", "D", lambda p: p.selection.step_image(1)),
        Action("previous_item", "Previous item", "W", lambda p: p.selection.step_item(-1)),
        Action("next_item", "Next item", "S", lambda p: p.selection.step_item(1)),
        None,
        Action("table", "Grid, then gallery", "G", lambda p: p.navigation.switch_table()),
        Action(
            "attributes", "This item's fields", "I", lambda p: bring_forward(p.item_panel.fields)
        ),
        Action("filter", "Filter", "Ctrl+F", lambda p: bring_forward(p.filter_bar.search)),
        Action("conditions", "Filter by more…", "Ctrl+Shift+F", lambda p: p.inspecting.filter()),
        Action(
            "search", "Search by text", "/", lambda p: p.editors.go_to_search(p.filter_bar.looks)
        ),
    ],
)

MENUS = [
    Submenu(
        "&File",
        [
            Action(
                "open_folder", "Open folder…", "Ctrl+Shift+O", lambda p: p.opener.choose_folder()
            ),
            Action("open", "Open project or file…", "Ctrl+O", lambda p: p.opener.choose_file()),
            None,
            Action("import_folder", "Import folder…", "", lambda p: p.importing.import_folder()),
            Action("import", "Import file…", "Ctrl+I", lambda p: p.importing.import_file()),
            Action("relink", "Find moved images…", "", lambda p: p.image_files.find()),
            Action("copy", "Continue in a copy…", "", lambda p: p.file_watcher.save_copy()),
            None,
            Action("export", "Export…", "Ctrl+E", lambda p: p.exporting.export()),
            Action("save_model", "Save model…", "", lambda p: p.exporting.save_model()),
            Action("use_model", "Use a saved model…", "", lambda p: p.importing.import_model()),
            Action("report", "Write a report…", "", lambda p: p.inspecting.report()),
            Action("guidelines", "Write the guidelines…", "", lambda p: p.inspecting.guidelines()),
            None,
            TEAM,
            None,
            Action(
                "close", "Close project", "Ctrl+W", lambda p: p.opener.welcome(), views=ANYWHERE
            ),
            Action("quit", "Quit", "Ctrl+Q", lambda p: p.opener.quit(), views=ANYWHERE),
        ],
    ),
    Submenu(
        "&Edit",
        [
            Action("undo", "Undo", "Ctrl+Z", lambda p: p.answering.undo(), views=ANYWHERE),
            Action(
                "redo", "Redo", "Ctrl+Shift+Z Ctrl+Y", lambda p: p.answering.redo(), views=ANYWHERE
            ),
            None,
            Action(
                "all", "Select all", "Ctrl+A", lambda p: p.navigation.select_all(), views=NOT_AUDIT
            ),
            Action("escape", "Back", "Esc", lambda p: p.navigation.escape(), views=ANYWHERE),
            None,
            Action("add", "Add fields", "Ctrl+N", lambda p: bring_forward(p.item_panel.adder)),
            Action("vocabulary", "Fields and tags…", "F2", lambda p: p.editors.edit_vocabulary()),
            Action("rules", "Rules…", "Ctrl+R", lambda p: p.editors.edit_rules()),
            None,
            Action("models", "Models…", "Ctrl+M", lambda p: p.editors.choose_models()),
            Action("tune", "Tune the encoder…", "", lambda p: p.editors.tune(p.tuner)),
        ],
    ),
    Submenu(
        "&Label",
        [
            Action(
                "continue",
                "Continue the work",
                "Ctrl+Return Ctrl+Enter",
                lambda p: p.next_step.take(),
                views=ANYWHERE,
            ),
            Action(
                "question",
                "Next question",
                "Q",
                lambda p: p.answering.next_question(),
                views=("main", *PAGES),
            ),
            Action(
                "sweep",
                "Sweep",
                "Shift+Q",
                lambda p: p.views.toggle(p.views.sweep),
                views=NOT_AUDIT,
                tip="Correct a page of guesses at a time",
            ),
            Action(
                "through",
                "Answer this field straight through",
                "Shift+F",
                lambda p: p.guide.answer_through(),
            ),
            Action(
                "alike", "More like this item", "L", lambda p: p.views.more_like(), views=NOT_AUDIT
            ),
            None,
            Action("yes", "Yes", "Y", lambda p: p.answering.answer(YES), views=ANYWHERE),
            Action(
                "no", "No, or not this one", "N", lambda p: p.answering.answer(NO), views=ANYWHERE
            ),
            Action(
                "unsure",
                "Can't tell",
                "U",
                lambda p: p.answering.answer(CANNOT_TELL),
                views=ANYWHERE,
            ),
            Action(
                "clear",
                "Leave open",
                "Del Backspace",
                lambda p: p.answering.answer(OPEN),
                views=ANYWHERE,
            ),
            Action(
                "confirm",
                "Confirm the estimate",
                "Return Enter",
                lambda p: p.answering.confirm(),
                views=ANYWHERE,
            ),
            OPTIONS,
            Action("advance", "Move on after answering", ""),
            None,
            ITEM,
            TAGS,
            PAGE,
            None,
            Action(
                "find",
                "Find objects…",
                "Shift+J",
                lambda p: p.objects.find(),
                tip="A model suggests boxes on all the pictures",
            ),
            SUGGESTED,
            DRAW,
        ],
    ),
    Submenu(
        "&Check",
        [
            Action(
                "mistakes", "Likely mistakes", "Shift+M", lambda p: bring_forward(p.mistakes.tiles)
            ),
            Action("fix", "Fix the mistake", "V", lambda p: p.mistakes.flip()),
            Action(
                "audit",
                "Audit",
                "Shift+A",
                lambda p: p.views.toggle(p.views.audit),
                views=ANYWHERE,
                tip="Answer a random sample, to learn how much of the table is right",
            ),
            Action("copies", "Near-copies", "", lambda p: bring_forward(p.copies.tiles)),
            None,
            Action("why", "Why?", "H", lambda p: p.inspecting.why()),
            Action(
                "outlook",
                "What is learnt…",
                "Shift+H",
                lambda p: p.inspecting.outlook(p.next_step.aim, p.guide.answer_through),
            ),
            Action("batches", "Batches…", "Ctrl+B", lambda p: p.batches.list_all()),
            Action("evaluate", "Compare with a reference…", "", lambda p: p.inspecting.evaluate()),
        ],
    ),
    Submenu(
        "&View",
        [
            Action(
                "label",
                LABEL,
                "F5 Ctrl+1",
                lambda p: p.docks.switch(LABEL),
                views=ANYWHERE,
                tip="The picture, large, and its fields",
            ),
            Action(
                "check",
                REVIEW,
                "F6 Ctrl+2",
                lambda p: p.docks.switch(REVIEW),
                views=ANYWHERE,
                tip="Many items at once, and the answers to look at again",
            ),
            Action(
                "inspect",
                INSPECT,
                "F7 Ctrl+3",
                lambda p: p.docks.switch(INSPECT),
                views=ANYWHERE,
                tip="Heatmaps, curves and confusions",
            ),
            None,
            GO,
            Action("order", "Order by this field", "O", lambda p: p.navigation.order()),
            Action("doubtful", "Doubtful fields first, among many", ""),
            Action("colour", "Colour boxes by the field", "K"),
            None,
            Action("zoom_in", "Zoom in", "+ = Ctrl++", lambda p: p.canvas.viewpoint.zoom(1.4)),
            Action("zoom_out", "Zoom out", "- Ctrl+-", lambda p: p.canvas.viewpoint.zoom(1 / 1.4)),
            Action("fit", "Fit", "0 Ctrl+0", lambda p: p.canvas.viewpoint.fit()),
            None,
            Action("dark", "Dark theme", "", views=ANYWHERE),
            Action("arrange", "Show titles, to drag panels by", ""),
            Action("layout", "Reset this workspace", "", lambda p: p.docks.reset()),
        ],
    ),
    Submenu(
        "&Help",
        [
            Action(
                "commands",
                "Find a command…",
                "Ctrl+K Ctrl+Shift+P",
                lambda p: p.commands_wanted.emit(),
                views=ANYWHERE,
            ),
            Action(
                "keys",
                "Keys",
                "? F1",
                lambda p: KeysDialog(p.dialog_parent, keys_by_menu()).open(),
                views=ANYWHERE,
            ),
            Action(
                "about",
                "About annotator",
                "",
                lambda p: about(p.dialog_parent).open(),
                views=ANYWHERE,
            ),
        ],
    ),
]


def listed_actions(menus: Iterable[Submenu] = MENUS) -> Iterator[tuple[str, Action]]:
    """Every action, with the title of the menu that it stands in."""
    for menu in menus:
        title = menu.title.replace("&", "")
        yield from ((title, entry) for entry in menu.entries if isinstance(entry, Action))
        yield from listed_actions(entry for entry in menu.entries if isinstance(entry, Submenu))


def keys_by_menu() -> dict[str, dict[str, str]]:
    """For each menu, what the first key of each of its actions does."""
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for title, action in listed_actions():
        if action.keys:
            keys, text = _listing(action)
            found[title][keys] = text
    return found


def _listing(action: Action) -> tuple[str, str]:
    key = QKeySequence(action.keys.split()[0]).toString(QKeySequence.SequenceFormat.NativeText)
    return action.listed_as or (key, action.text.rstrip("…"))
