"""The rows of a table of configs, and the sizes of M that each answers."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from workbench.core.units import make_printable
from workbench.formats.triton.parameters import Config

_MOST_NAMED = 4
Keys = tuple[str, ...]


@dataclass(frozen=True, eq=False, slots=True)
class Row:
    """A config under its `keys`. Python's `json` keeps the last of equal keys, so an earlier one `is_repeated`."""

    id: int
    keys: Keys
    line: int
    value: object
    is_repeated: bool

    @property
    def bucket(self) -> str:
        return make_printable("/".join(self.keys))

    @property
    def config(self) -> Config:
        return self.value if isinstance(self.value, dict) else {}


class Range(NamedTuple):
    """Sizes that one row answers, or that none does. The last range of a file has no end."""

    first: int
    last: int | None
    row: Row | None


class Overlap(NamedTuple):
    """Sizes that get one row before a change and one after it."""

    first: int
    last: int | None
    before: Row | None
    after: Row | None


def join_ranges(starts: Iterable[tuple[int, Row | None]]) -> list[Range]:
    """Make ranges from the ascending sizes at which a row starts to answer. Of equal sizes, the last counts."""
    kept: list[tuple[int, Row | None]] = []
    for first, row in dict(starts).items():
        if not kept or kept[-1][1] is not row:
            kept.append((first, row))
    ends = [*(first - 1 for first, _ in kept[1:]), None]
    return [Range(first, last, row) for (first, row), last in zip(kept, ends, strict=False)]


def overlay_ranges(before: Sequence[Range], after: Sequence[Range]) -> Iterator[Overlap]:
    sides = [{part.first: part.row for part in ranges} for ranges in (before, after)]
    starts = sorted({*sides[0], *sides[1]})
    old = new = None
    for first, following in zip(starts, [*starts[1:], None], strict=False):
        old, new = sides[0].get(first, old), sides[1].get(first, new)
        yield Overlap(first, following and following - 1, old, new)


def spell_range(first: int, last: int | None) -> str:
    return f"{first} and up" if last is None else str(first) if first == last else f"{first}–{last}"


def spell_ranges(parts: Iterable[Range | Overlap]) -> str:
    """Write ascending ranges for a sentence. Those that touch are joined."""
    joined: list[tuple[int, int | None]] = []
    for part in parts:
        touches = joined and joined[-1][1] == part.first - 1
        joined.append((joined.pop()[0] if touches else part.first, part.last))
    more = [f"and {len(joined) - _MOST_NAMED} more ranges"] if joined[_MOST_NAMED + 1 :] else []
    return ", ".join([*(spell_range(*part) for part in (joined[:_MOST_NAMED] if more else joined)), *more])
