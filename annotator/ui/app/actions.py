"""Every action, declared once. Menus, keys and the help all come from this table."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, TypeAlias

from PySide6.QtWidgets import QWidget

from annotator.labels.records import CANNOT_TELL, NO, OPEN, YES
from annotator.labels.views.option_offer import DIGITS
from annotator.ui.app.layouts import INSPECT, LABEL, REVIEW
from annotator.ui.app.parts import Parts
from annotator.ui.canvas.canvas import Canvas
from annotator.ui.controllers.jobs.objects import Objects
from annotator.ui.dialogs.about import about
from annotator.ui.widgets.docks import bring_forward

ANSWERING = ("main", "sweep", "checks", "review", "missed")
ANYWHERE = (*ANSWERING, "quality")
PAGES = ("sweep", "review", "missed")
MAIN_AND_SWEEP = ("main", "sweep")
ARROWS = {"Left": (-1, 0), "Right": (1, 0), "Up": (0, -1), "Down": (0, 1)}
TIPS = {
    "sweep": "Correct a page of guesses at a time",
    "find": "A model suggests boxes on all the pictures",
    "guess": "A vision-language model gives hints: on this computer, or on a server",
    "import_hints": "Predictions become hints, which help the estimates and are no answers",
    "clues": "Titles, prices and other models' predictions, and how good those are",
    "select": "Other tools return to this one (Esc)",
    "outline": "Click an object, and a model draws around it",
    "regions": "Click parts of the picture, then press M",
    "where": "Light the regions that speak for the current field's value",
    "checks": "Answer random cells with no guess on show, to prove how good the table is",
    "quality": "How good each field is, its aim, and the work that is left",
    "label": "The picture, large, and its fields",
    "check": "Many items at once, and the answers to look at again",
    "inspect": "Heatmaps, curves and confusions",
}
"""More words on some actions, for their buttons and for finding them by name."""

Run: TypeAlias = Callable[[], object]
Entries: TypeAlias = "list[Action | Submenu | None]"


@dataclass(frozen=True)
class Action:
    """A menu entry: its text, its keys, what it runs and where it is enabled."""

    name: str
    text: str
    keys: str
    """The shortcuts that run it, with spaces between."""
    run: Run | None = None
    """What the action does. None for a switch, which toggles the option of the same name."""
    views: tuple[str, ...] = ("main",)
    """The views in which the action is enabled."""
    listed_as: tuple[str, str] | None = None
    """The keys and the text of a line that stands for several actions in the list of keys."""


class Submenu(NamedTuple):
    """A menu, or one within another. None is a separator."""

    title: str
    entries: Entries


def menu_bar(parts: Parts, go_on: Run, find_command: Run, list_keys: Run) -> list[Submenu]:
    """The menus. The three functions are the actions that themselves need the menus."""
    help_entries: Entries = [
        Action("commands", "Find a command…", "Ctrl+K Ctrl+Shift+P", find_command, ANYWHERE),
        Action("keys", "Keys", "? F1", list_keys, ANYWHERE),
        Action("about", "About annotator", "", lambda: about(parts.host).open(), ANYWHERE),
    ]
    return [
        Submenu("&File", _file_menu(parts)),
        Submenu("&Edit", _edit_menu(parts)),
        Submenu("&Label", _label_menu(parts, go_on)),
        Submenu("&Check", _check_menu(parts)),
        Submenu("&View", _view_menu(parts)),
        Submenu("&Help", help_entries),
    ]


def listed_actions(menus: Iterable[Submenu]) -> Iterator[tuple[str, Action]]:
    """Every action, with the title of the menu that it stands in."""
    for menu in menus:
        title = menu.title.replace("&", "")
        yield from ((title, entry) for entry in menu.entries if isinstance(entry, Action))
        yield from listed_actions(entry for entry in menu.entries if isinstance(entry, Submenu))


def _go_to(widget: QWidget) -> Run:
    return partial(bring_forward, widget)


def _file_menu(parts: Parts) -> Entries:
    team: Entries = [
        Action("sign", "Your name…", "", parts.team.sign),
        Action("split", "Split among people…", "", parts.team.split),
        Action("merge", "Merge projects…", "", parts.team.merge),
        None,
        Action("disputes", "Disagreements", "Shift+D", _go_to(parts.disputes.tiles)),
        Action("agreement", "Agreement…", "", parts.team.agreement),
    ]
    return [
        Action("open_folder", "Open folder…", "Ctrl+Shift+O", parts.opener.choose_folder),
        Action("open", "Open project or file…", "Ctrl+O", parts.opener.choose_file),
        None,
        Action("import_folder", "Import folder…", "", parts.importing.import_folder),
        Action("import", "Import file…", "Ctrl+I", parts.importing.import_file),
        Action("import_hints", "Import another model's output…", "", parts.importing.import_hints),
        Action("relink", "Find moved images…", "", parts.image_files.find),
        Action("copy", "Continue in a copy…", "", parts.file_watcher.save_copy),
        None,
        Action("export", "Export…", "Ctrl+E", parts.exporting.export),
        Action("save_model", "Save model…", "", parts.exporting.save_model),
        Action("use_model", "Use a saved model…", "", parts.importing.import_model),
        Action("report", "Write a report…", "", parts.inspecting.report),
        Action("guidelines", "Write the guidelines…", "", parts.inspecting.guidelines),
        None,
        Submenu("Team", team),
        None,
        Action("close", "Close project", "Ctrl+W", parts.opener.welcome, ANYWHERE),
        Action("quit", "Quit", "Ctrl+Q", parts.opener.quit, ANYWHERE),
    ]


def _edit_menu(parts: Parts) -> Entries:
    return [
        Action("undo", "Undo", "Ctrl+Z", parts.answering.undo, ANYWHERE),
        Action("redo", "Redo", "Ctrl+Shift+Z Ctrl+Y", parts.answering.redo, ANYWHERE),
        Action("recent", "Recent changes…", "Ctrl+Shift+H", parts.show_recent),
        None,
        Action("copy_selected", "Copy cells or shapes", "Ctrl+C", parts.clipboard.copy),
        Action("paste", "Paste cells or shapes", "Ctrl+V", parts.clipboard.paste),
        Action("all", "Select all", "Ctrl+A", parts.navigation.select_all, MAIN_AND_SWEEP),
        Action("escape", "Back", "Esc", parts.navigation.escape, ANYWHERE),
        None,
        Action("add", "Add fields", "Ctrl+N", _go_to(parts.item_panel.adder)),
        Action("vocabulary", "Fields and tags…", "F2", parts.editors.edit_vocabulary),
        Action("rules", "Rules…", "Ctrl+R", parts.editors.edit_rules),
        None,
        Action("clues", "Details and hints…", "Ctrl+D", parts.show_clues),
        Action("models", "Models…", "Ctrl+M", parts.editors.choose_models),
        Action("tune", "Tune the encoder…", "", lambda: parts.editors.tune(parts.tuner)),
    ]


def _label_menu(parts: Parts, go_on: Run) -> Entries:
    answering = parts.answering
    views = parts.views
    panel = parts.item_panel
    marks = parts.canvas.suggestions
    options: Entries = [
        *(_option_action(digit, answering.press_digit) for digit in range(1, DIGITS + 1)),
        None,
        Action("type", "Type an option", "E", answering.type_option, ANSWERING),
    ]
    item: Entries = [
        Action("category", "Set category", "C", panel.type_category),
        Action("accept", "Confirm the guessed category", "Shift+C", panel.accept_category),
        Action("note", "Write a note", "Shift+N", _go_to(panel.note)),
        Action("exclude", "Exclude or include", "X", panel.toggle_excluded),
        None,
        Action("delete", "Delete item", "Shift+Del", answering.delete_items),
        Action("remove", "Remove image from project", "", answering.delete_image),
    ]
    tags: Entries = [
        Action("tag", "Add tags", "T", _go_to(parts.tag_panel.adder)),
        Action("keywords", "Tag one photo after another", "", parts.next_step.lead_tags),
        Action("suggestions", "Go to suggested tags", "Shift+T", _go_to(parts.tag_panel.tags)),
        Action("pin_lit", "Pin what is lit", "Ctrl+P", parts.canvas.spotlight.pin),
        Action("finish", "No other tags", "F", parts.tag_panel.finish),
    ]
    page: Entries = [
        Action(
            "flip", "Flip the mark, or select", "Space", lambda: views.pages.tiles.flip(), PAGES
        ),
        Action("enlarge", "Enlarge the crop", "Z", lambda: views.pages.enlarge(), PAGES),
        Action("pin", "Pin or unpin", "P", views.sweep.controls.pin.toggle, ("sweep",)),
    ]
    review = partial(views.toggle, views.review)
    suggested: Entries = [
        Action("review", "Review suggested objects", "Shift+O", review, ("main", *PAGES)),
        Action("missed", "Look for missed objects", "", parts.objects.look_for_missed),
        Action("likely", "Accept this picture's likely objects", "Shift+Y", marks.accept_likely),
        Action("dashed", "Show suggested objects", ""),
        None,
        Action("outline_all", "Outline all boxes", "", parts.objects.outline_all),
    ]
    return [
        Action("continue", "Continue the work", "Ctrl+Return Ctrl+Enter", go_on, ANYWHERE),
        Action("question", "Next question", "Q", answering.next_question, ("main", *PAGES)),
        Action("sweep", "Sweep", "Shift+Q", lambda: views.toggle(views.sweep), MAIN_AND_SWEEP),
        Action(
            "through", "Answer this field straight through", "Shift+F", parts.guide.answer_through
        ),
        Action("alike", "More like this item", "L", views.more_like, MAIN_AND_SWEEP),
        None,
        Action("yes", "Yes", "Y", lambda: answering.answer(YES), ANSWERING),
        Action("no", "No, or not this one", "N", lambda: answering.answer(NO), ANSWERING),
        Action("unsure", "Can't tell", "U", lambda: answering.answer(CANNOT_TELL), ANSWERING),
        Action("clear", "Leave open", "Del Backspace", lambda: answering.answer(OPEN), ANSWERING),
        Action("confirm", "Confirm the estimate", "Return Enter", answering.confirm, ANSWERING),
        Submenu("Options", options),
        Action("advance", "Move on after answering", ""),
        None,
        Submenu("This item", item),
        Submenu("Tags", tags),
        Submenu("On a page of crops", page),
        None,
        Action("guess", "Ask a model to guess…", "Shift+G", parts.guessing.ask),
        Action("find", "Find objects…", "Shift+J", parts.objects.find),
        Submenu("Suggested objects", suggested),
        Submenu("Draw", _draw_menu(parts.canvas, parts.objects)),
    ]


def _option_action(digit: int, press: Callable[[int], None]) -> Action:
    listed_as = f"1 to {DIGITS}", "Choose that option"
    run = partial(press, digit)
    return Action(
        f"option_{digit}", f"Choose option {digit}", str(digit), run, ANSWERING, listed_as
    )


def _draw_menu(canvas: Canvas, objects: Objects) -> Entries:
    nudges: Entries = [
        Action(
            f"nudge_{arrow.lower()}",
            f"Nudge shapes {arrow.lower()}",
            f"Alt+{arrow}",
            partial(canvas.shapes.nudge, *step),
            listed_as=("Alt+arrows", "Nudge the selected shapes"),
        )
        for arrow, step in ARROWS.items()
    ]
    return [
        Action("select", "Select and move", "", lambda: canvas.set_tool("select")),
        Action("outline", "Click to outline", "J", objects.toggle_outline_tool),
        Action("box", "Draw box", "B", objects.draw_or_fix_box, ("main", "review", "missed")),
        Action("polygon", "Draw polygon", "P", lambda: canvas.toggle_tool("polygon")),
        Action("brush", "Brush", "Shift+B", lambda: canvas.toggle_tool("brush")),
        Action("eraser", "Eraser", "Shift+E", lambda: canvas.toggle_tool("eraser")),
        Action("thinner", "Thinner brush", "[", lambda: canvas.resize_brush(1 / 1.3)),
        Action("thicker", "Thicker brush", "]", lambda: canvas.resize_brush(1.3)),
        Action("regions", "Regions", "R", lambda: canvas.toggle_tool("regions")),
        Action("make", "Make item", "M", canvas.regions.make_item),
        None,
        Action("trace", "Turn into a polygon", "Shift+P", canvas.shapes.make_polygons),
        Submenu("Nudge shapes", nudges),
    ]


def _check_menu(parts: Parts) -> Entries:
    quality = partial(parts.views.toggle, parts.views.quality)
    return [
        Action("quality", "Quality", "Shift+H", quality, ANYWHERE),
        Action("checks", "Random checks", "Shift+A", parts.next_step.toggle_checks, ANYWHERE),
        None,
        Action("mistakes", "Likely mistakes", "Shift+M", _go_to(parts.mistakes.tiles)),
        Action("fix", "Fix the mistake", "V", parts.mistakes.flip),
        Action("copies", "Near-copies", "", _go_to(parts.copies.tiles)),
        None,
        Action("why", "Why?", "H", parts.inspecting.why),
        Action("where", "Where on the picture?", "Shift+W", parts.canvas.spotlight.toggle_field),
        Action("batches", "Batches…", "Ctrl+B", parts.batches.list_all),
        Action("evaluate", "Compare with a reference…", "", parts.inspecting.evaluate),
    ]


def _view_menu(parts: Parts) -> Entries:
    selection = parts.selection
    canvas = parts.canvas
    viewpoint = canvas.viewpoint
    picture: Entries = [
        Action("brighter", "Brighter", ".", lambda: canvas.change_tone(1, 0)),
        Action("darker", "Darker", ",", lambda: canvas.change_tone(-1, 0)),
        Action("more_contrast", "More contrast", ">", lambda: canvas.change_tone(0, 1)),
        Action("less_contrast", "Less contrast", "<", lambda: canvas.change_tone(0, -1)),
        Action("turn", "Turn the view", "Shift+R", viewpoint.turn),
        Action("hide_shapes", "Hide or show the shapes", "Shift+K", canvas.toggle_shapes),
        None,
        Action("reset_view", "Show it as it is", "Shift+V", canvas.reset_view),
        Action("levels", "Range and bands…", "", parts.editors.choose_levels),
    ]
    search = partial(parts.editors.go_to_search, parts.filter_bar.looks)
    go: Entries = [
        Action("previous", "Previous image", "A", lambda: selection.step_image(-1)),
        Action("next", "Next image", "D", lambda: selection.step_image(1)),
        Action("previous_item", "Previous item", "W", lambda: selection.step_item(-1)),
        Action("next_item", "Next item", "S", lambda: selection.step_item(1)),
        None,
        Action("table", "Grid, then gallery", "G", parts.navigation.switch_table),
        Action("attributes", "This item's fields", "I", _go_to(parts.item_panel.fields)),
        Action("filter", "Filter", "Ctrl+F", _go_to(parts.filter_bar.search)),
        Action("conditions", "Filter by more…", "Ctrl+Shift+F", parts.inspecting.filter),
        Action("search", "Search by text", "/", search),
    ]
    return [
        Action("label", LABEL, "F5 Ctrl+1", lambda: parts.docks.switch(LABEL), ANYWHERE),
        Action("check", REVIEW, "F6 Ctrl+2", lambda: parts.docks.switch(REVIEW), ANYWHERE),
        Action("inspect", INSPECT, "F7 Ctrl+3", lambda: parts.docks.switch(INSPECT), ANYWHERE),
        None,
        Submenu("Go to", go),
        Action("order", "Order by this field", "O", parts.navigation.order),
        Action("doubtful", "Doubtful fields first, among many", ""),
        Action("colour", "Colour boxes by the field", "K"),
        None,
        Action("zoom_in", "Zoom in", "+ = Ctrl++", lambda: viewpoint.zoom(1.4)),
        Action("zoom_out", "Zoom out", "- Ctrl+-", lambda: viewpoint.zoom(1 / 1.4)),
        Action("fit", "Fit", "0 Ctrl+0", viewpoint.fit),
        Submenu("The picture", picture),
        None,
        Action("dark", "Dark theme", "", views=ANYWHERE),
        Action("arrange", "Show titles, to drag panels by", ""),
        Action("layout", "Reset this workspace", "", parts.docks.reset),
    ]
