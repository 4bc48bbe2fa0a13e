"""A progress bar for work that turns out to be slow."""

import sys
from collections.abc import Iterable

PATIENCE = 2  # seconds


def progress[T](items: Iterable[T], task: str, total: int | None = None) -> Iterable[T]:
    """The items, with a bar in a terminal or a notebook, and none in a log."""
    if not ("ipykernel" in sys.modules or (sys.stderr and sys.stderr.isatty())):
        return items
    from tqdm import tqdm

    return tqdm(items, task, total, leave=False, delay=PATIENCE)
