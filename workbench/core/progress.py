"""Progress of long work: a bar in a terminal or a cell, unless a widget listens instead."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
#: Gets the label, the items done and their total.
Listener = Callable[[str, int, int], None]

_QUIET_SECONDS = 0.5
_listener: ContextVar[Listener | None] = ContextVar("progress", default=None)


@contextmanager
def report_to(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def track(items: Iterable[T], label: str, total: int) -> Iterator[T]:
    """Yield `items`, and show progress once they have taken a noticeable time."""
    remaining = iter(items)
    listener = _listener.get()
    due = time.monotonic() + _QUIET_SECONDS
    for done, item in enumerate(remaining, 1):
        yield item
        if time.monotonic() < due or done == total:
            continue
        if listener is None:
            from tqdm.auto import tqdm

            yield from tqdm(remaining, desc=label, total=total, initial=done, leave=False, disable=None)
            return
        listener(label, done, total)
        due = time.monotonic() + 0.1
