"""Which row of a size table answers a size. The grid follows the rules of hipBLASLt 7.1."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from workbench.problems.gemm import DIMENSIONS, format_size

Key = tuple[int, ...]
#: Whether the solution in the row at this position accepts the GEMM.
Usable = Callable[[int], bool]

_DISTANCES = {
    "Euclidean": lambda keys, wanted: (keys - wanted) ** 2,
    "Manhattan": lambda keys, wanted: np.abs(keys - wanted),
    "Ratio": lambda keys, wanted: np.abs(np.log(np.maximum(keys, 1) / wanted)),
}
RULES = ("Equality", "Range", "GridBased", *_DISTANCES)

#: The outcome of a look-up that a table rounds to one of its rows.
GRID = "grid"
GRID_CAVEAT = "A grid answer is the kernel of a nearby size, so tuning may gain something."


class Match(NamedTuple):
    """A row that answers. `position` counts rows as stored, and `folded` is the size with batch folded into M or N."""

    position: int
    folded: Key | None = None
    moved: bool = False


class SizeTable:
    """A table of keys under one rule. `dimensions` names their columns, and a range has two bounds for each."""

    def __init__(self, rule: str, dimensions: Sequence[str], keys: Sequence[Key], speeds: Sequence[float]) -> None:
        self.rule, self.dimensions, self._stored = rule, tuple(dimensions), keys
        # The library sorts on loading, the fastest of equal keys first.
        self._order = sorted(range(len(keys)), key=lambda position: (keys[position], -speeds[position]))
        self._keys = [keys[position] for position in self._order]
        self._speeds = [speeds[position] for position in self._order]

    @property
    def searchable(self) -> bool:
        if self.rule == "GridBased":
            return self.dimensions in (DIMENSIONS, ("m", "n", "k"))
        return self.rule in RULES and bool(self.dimensions) and set(self.dimensions) <= set(DIMENSIONS)

    def search(self, size: Key, usable: Usable) -> Iterator[Match]:
        """Find the rows that answer `(m, n, batch, k)`, best first. Only a grid gives more than one."""
        wanted = self._project(size)
        if self.rule == "GridBased":
            yield from self._search_grid(wanted, lambda row: usable(self._order[row]))
            return
        positions = (self._order[row] for row in self._list_tried(wanted))
        yield from map(Match, islice(filter(usable, positions), 1))

    def is_exact(self, match: Match, size: Key) -> bool:
        return self.rule not in ("GridBased", "Range") and self._stored[match.position] == self._project(size)

    def explain(self, match: Match, size: Key) -> str:
        """Say how the row was found, as the end of a sentence."""
        key = self._stored[match.position]
        if self.is_exact(match, size):
            return f"an exact hit in the {self.rule} table"
        if self.rule == "Range":
            return f"the first range that holds it, {format_size(key)}"
        if self.rule != "GridBased":
            return f"the nearest usable size by {self.rule} distance, {self._format_key(key)}"
        folded = f", after folding the batch to give {self._format_key(match.folded)}" if match.folded else ""
        moved = ", as the nearer cells have no usable solution" if match.moved else ""
        return f"the grid point {self._format_key(key)}{folded}{moved} (7.1 rules)"

    def _format_key(self, key: Key) -> str:
        return " ".join(f"{name}={value}" for name, value in zip(self.dimensions, key, strict=True))

    def _project(self, size: Key) -> Key:
        return tuple(size[DIMENSIONS.index(name)] for name in self.dimensions)

    def _list_tried(self, wanted: Key) -> Sequence[int]:
        """List the sorted rows that a table other than a grid considers, in order."""
        if self.rule == "Equality":
            row = bisect_left(self._keys, wanted)
            return [row] if self._keys[row : row + 1] == [wanted] else []
        if self.rule == "Range":
            return [row for row, bounds in enumerate(self._keys) if _is_within(wanted, bounds)][:1]
        if not self._keys:
            return []
        distances = _DISTANCES[self.rule](self._matrix, np.array(wanted, dtype=float)).sum(axis=1)
        return list(np.lexsort((-np.array(self._speeds), distances)))

    @cached_property
    def _matrix(self) -> np.ndarray:
        return np.array(self._keys, dtype=float)

    def _search_grid(self, wanted: Key, usable: Usable) -> Iterator[Match]:
        keys, start, folded = self._keys, 0, None
        rows = range(0)
        while start < len(keys):
            cell = self._round_up(self._round_up(range(start, len(keys)), 0, wanted), 1, wanted)
            rows = self._round_up(cell, 2, wanted) if "batch" in self.dimensions else cell
            by_k = sorted(rows, key=lambda row: (abs(keys[row][-1] - wanted[-1]), -row))
            best = next(filter(usable, by_k), None)
            if "batch" in self.dimensions and wanted[2] > 1:
                m, n, batch, k = wanted
                wanted = (m * batch, n, 1, k) if m > n else (m, n * batch, 1, k)
                if keys[best or 0][2] == 1:
                    folded = wanted
                    continue
            if best is not None:
                yield Match(self._order[best], folded, moved=start > 0)
            start = cell.stop
        for row in filter(usable, reversed(range(rows.stop))):
            yield Match(self._order[row], folded, moved=True)

    def _round_up(self, rows: range, column: int, wanted: Key) -> range:
        """Keep those of `rows` with the least value that is at least the wanted one, or else with the largest."""

        def get_value(key: Key) -> int:
            return key[column]

        keys = self._keys
        first = bisect_left(keys, min(wanted[column], keys[rows[-1]][column]), rows.start, rows.stop, key=get_value)
        return range(first, bisect_right(keys, keys[first][column], first, rows.stop, key=get_value))


def _is_within(size: Key, bounds: Key) -> bool:
    sides = zip(size, bounds[::2], bounds[1::2], strict=True)
    return all(low <= value and (high == -1 or value <= high) for value, low, high in sides)
