"""Messages and progress bars. They go to standard error; standard output is for results."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        print(f"Warning: {warning}", file=sys.stderr)


@contextmanager
def working(title: str) -> Iterator[Callable[[str, int, int], None]]:
    """Show a progress bar during the block, on a terminal only.

    Yields `update(title, done, total)`; a total of 0 means that it is unknown.
    """
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
    )
    console = Console(stderr=True)
    hidden = not sys.stderr.isatty()
    with progress.Progress(*columns, console=console, transient=True, disable=hidden) as bar:
        task = bar.add_task(title, total=None)
        yield lambda text, done, total: bar.update(
            task, description=text, completed=done, total=total or None
        )


def print_table(rows: list[list[str]]) -> None:
    from rich.console import Console
    from rich.table import Column, Table

    first, *rest = rows[0]
    table = Table(first, *(Column(header, justify="right") for header in rest), box=None)
    for row in rows[1:]:
        table.add_row(*row)
    # As wide as it needs, since wrapped cells cannot be read.
    Console(markup=False, emoji=False, highlight=False, width=10_000).print(table, "")
