"""Keeps the source easy to find one's way in. import-linter checks what may import what."""

import ast
from collections import Counter
from pathlib import Path

import annotator

SOURCE = Path(annotator.__file__).parent
TREES = {path: ast.parse(path.read_text("utf-8")) for path in SOURCE.rglob("*.py")}


def nodes(kind):
    return [
        (path.relative_to(SOURCE), node)
        for path, tree in TREES.items()
        for node in ast.walk(tree)
        if isinstance(node, kind)
    ]


def test_no_two_classes_share_a_name():
    names = Counter(node.name for _, node in nodes(ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_each_assignment_has_a_line_of_its_own():
    packed = [
        f"{path}:{node.lineno}"
        for path, node in nodes(ast.Assign)
        if isinstance(node.targets[0], ast.Tuple) and isinstance(node.value, ast.Tuple)
    ]
    assert packed == []


def test_no_folder_is_a_heap():
    sizes = Counter(path.parent for path in TREES if path.name != "__init__.py")
    assert [folder for folder, size in sizes.items() if size > 14] == []
