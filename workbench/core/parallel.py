"""Making bulk work fast: all cores for many files, and no garbage collection while parsing."""

import gc
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import asdict
from typing import TypeVar

from workbench.core.limits import limits
from workbench.core.progress import track

T = TypeVar("T")
R = TypeVar("R")

# Starting a worker takes about as long as reading this much.
_WORTH_WORKERS_BYTES = 32 << 20
_AHEAD = 2


def map_files(work: Callable[[T], R], items: Sequence[T], label: str, *, total_bytes: int) -> list[R]:
    """Run `work` on each item in order, with progress. Its arguments and results must pickle."""
    if len(items) < 2 or total_bytes < _WORTH_WORKERS_BYTES:
        return list(track(map(work, items), label, len(items)))
    # Processes, since parsers hold the interpreter lock; joblib's need no main guard in the user's script.
    from joblib import Parallel, delayed

    jobs = (delayed(_run_within_limits)(asdict(limits), work, item) for item in items)
    return list(track(Parallel(n_jobs=-1, return_as="generator")(jobs), label, len(items)))


def map_ahead(work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Map work that leaves the interpreter lock, as polars does, over threads. Only a few items are held at a time."""
    with ThreadPoolExecutor(_AHEAD) as pool:
        started = deque[Future[R]]()
        for item in items:
            started.append(pool.submit(work, item))
            if len(started) > _AHEAD:
                yield started.popleft().result()
        yield from (future.result() for future in started)


def _run_within_limits(settings: dict[str, int], work: Callable[[T], R], item: T) -> R:
    for name, value in settings.items():
        setattr(limits, name, value)
    return work(item)


@contextmanager
def pause_collector() -> Iterator[None]:
    """Pause the garbage collector, since bulk work makes many objects and no cycles. The user's setting is restored."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
