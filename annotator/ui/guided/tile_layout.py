"""Fits the tiles of a page in a view: as a plain grid, or in blocks under headers."""

from collections.abc import Iterator

from PySide6.QtCore import QPoint, QRect, QSize

HEADER = 22
FEW_TILES = 12


def grid_layout(count: int, room: QSize, strip: int, full: int, aspect: float) -> list[QRect]:
    """The tiles' rectangles. `aspect` is their pictures' usual width for a height of one.

    They have the size that they have on a full page, unless this one is nearly empty.
    """
    full = FEW_TILES if count <= FEW_TILES else full
    shapes = ((across, -(-full // across)) for across in range(2, full))
    across, down = max(
        shapes,
        key=lambda shape: min(room.width() / shape[0] / aspect, room.height() / shape[1] - strip),
    )
    width = room.width() // across
    height = room.height() // down
    return [QRect(i % across * width, i // across * height, width, height) for i in range(count)]


def block_layout(blocks: tuple[int, ...], room: QSize, strip: int) -> list[QRect]:
    """The tiles' rectangles, with as many in a line as makes the pictures largest.

    `strip` is the height of a tile that its picture cannot use.
    """

    def size(across: int) -> QSize:
        *_, (_, line, headers) = _places(blocks, across)
        height = (room.height() - headers * HEADER) // (line + 1)
        return QSize(room.width() // across, min(height, 3 * room.width() // (2 * across)))

    across = max(range(5, 25), key=lambda n: min(size(n).width(), size(n).height() - strip))
    tile = size(across)
    return [
        QRect(QPoint(place * tile.width(), line * tile.height() + headers * HEADER), tile)
        for place, line, headers in _places(blocks, across)
    ]


def _places(blocks: tuple[int, ...], across: int) -> Iterator[tuple[int, int, int]]:
    """For each tile: its place in its line, that line, and how many headers lie above.

    A block starts a new line, unless all of it fits behind a gap in the last block's only one.
    """
    place = line = headers = 0
    shares = False
    for size in blocks:
        if shares and place + 1 + size <= across:
            place += 1
        else:
            line += place > 0
            place = 0
            headers += 1
            shares = size <= across
        for _ in range(size):
            if place == across:
                place = 0
                line += 1
            yield place, line, headers
            place += 1
