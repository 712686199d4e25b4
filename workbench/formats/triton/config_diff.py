"""What a change to tables of configs does to each size of M."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import polars as pl

from workbench.formats.triton.config_file import ConfigFile
from workbench.formats.triton.parameters import abridge_config, compare_configs, write_value
from workbench.formats.triton.rows import Overlap, Row, overlay_ranges, spell_range
from workbench.model.kernel_changes import Difference, describe_differences

_RANGES = pl.Schema(
    dict.fromkeys(("file", "m_range", "before_bucket", "after_bucket", "change", "what_changed"), pl.String)
    | dict.fromkeys(("m_from", "m_to", "row_id"), pl.Int64)
)
_LARGEST = (1 << 63) - 1


class RangeChange(NamedTuple):
    """Some sizes of one file, and the parameters that differ for them."""

    file: str
    sizes: Overlap
    differences: list[Difference]

    @property
    def is_changed(self) -> bool:
        return bool(self.differences)


def label_row(file: ConfigFile, row: Row) -> str:
    """Name a row's kernel briefly."""
    return abridge_config(row.config) or file.name_non_config(row) or write_value(row.value)[:40]


def compare_rows(old: ConfigFile, before: Row | None, new: ConfigFile, after: Row | None) -> list[Difference]:
    if before and after and before.config and after.config:
        return compare_configs(before.config, after.config)
    was, now = (label_row(file, row) if row else "none" for file, row in ((old, before), (new, after)))
    return [] if was == now else [Difference("kernel", was, now)]


def compare_ranges(old: ConfigFile, new: ConfigFile) -> Iterator[RangeChange]:
    for part in overlay_ranges(old.ranges, new.ranges) if old.ranges and new.ranges else ():
        yield RangeChange(new.name, part, compare_rows(old, part.before, new, part.after))


def tabulate_ranges(changes: Sequence[RangeChange]) -> pl.DataFrame:
    rows = [
        (
            *(file, spell_range(first, last), before and before.bucket, after and after.bucket),
            *("changed" if differences else "unchanged", describe_differences(differences)),
            *(min(first, _LARGEST), last and min(last, _LARGEST), after and after.id),
        )
        for file, (first, last, before, after), differences in changes
    ]
    return pl.DataFrame(rows, _RANGES, orient="row").with_columns(id=pl.int_range(pl.len()))


def count_redrawn(changes: Sequence[RangeChange], removed: set[int], retuned: set[int]) -> int:
    """Count the removed rows that are no loss, since their sizes keep their parameters or go to a retuned row."""
    lost, seen = set[int](), set[int]()
    for change in changes:
        before, after = change.sizes[2:]
        if before and before.id in removed:
            seen.add(before.id)
            lost |= {before.id} if change.is_changed and not (after and after.id in retuned) else set()
    return len(seen - lost)


def describe_handovers(changes: Sequence[RangeChange], added: set[int], removed: set[int]) -> dict[int, str]:
    """Say what the sizes of each added row got before, and what those of a removed row get now, by a diff's ids."""
    words: dict[int, str] = {}
    # Where the sizes of a row are split, a part that gets other parameters says more than one that does not.
    for change in sorted(changes, key=lambda change: change.is_changed):
        before, after = change.sizes[2:]
        what = describe_differences(change.differences) or "the same parameters"
        if before and after and after.id in added:
            words[after.id] = f"in place of {before.bucket}: {what}"
        if before and after and before.id in removed:
            words[-1 - before.id] = f"now by {after.bucket}: {what}"
    return words


def merge_orders(leader: Sequence[Row], follower: Sequence[Row]) -> dict[tuple[str, ...], int]:
    """Rank keys in the leader's order. One that only the follower has comes after the key that it follows there."""
    led = dict.fromkeys(row.keys for row in leader)
    extras: dict[tuple[str, ...], list[tuple[str, ...]]] = {}
    previous: tuple[str, ...] = ()
    for row in follower:
        if row.keys in led:
            previous = row.keys
        else:
            extras.setdefault(previous, []).append(row.keys)
    order = (keys for own in ((), *led) for keys in (own, *extras.get(own, ())))
    return {keys: place for place, keys in enumerate(dict.fromkeys(order))}
