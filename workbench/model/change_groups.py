"""The changed rows of a diff, grouped by the change that they share, worst first."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import polars as pl

from workbench.core.summary import Tone
from workbench.core.units import count, format_change, format_duration, name_distinctly, shorten_name
from workbench.model.changed_rows import SIZE

_CHANGE, _VERDICT, _RETUNED = pl.col("change"), pl.col("verdict"), pl.col("retuned")
_OLD, _NEW = (pl.coalesce(f"{side}_ms", f"{side}_perf") for side in ("before", "after"))
#: A row has the first status whose condition it meets.
_STATUSES: dict[str, tuple[pl.Expr, Tone]] = {
    "slower": (_VERDICT == "slower", "bad"),
    "worse": (pl.col("fails_gate") & (_CHANGE != "removed"), "bad"),
    "removed": (_CHANGE == "removed", "bad"),
    "changed, with no new time": (_RETUNED & _OLD.is_not_null() & _NEW.is_null(), "warn"),
    "changed, not timed again": (_RETUNED & (_OLD == _NEW), "warn"),
    "changed, not clearly slower or faster": (
        (_CHANGE == "changed") & _VERDICT.is_in(["same", "inconclusive"]),
        "plain",
    ),
    "changed": ((_CHANGE == "changed") & _VERDICT.is_null(), "plain"),
    "faster": (_VERDICT == "faster", "good"),
    "moved": (_CHANGE == "moved", "plain"),
    "added": (_CHANGE == "added", "plain"),
    "unclear": (pl.lit(value=True), "warn"),
}
_ORDER = list(_STATUSES)
_MOST_GROUPS, _MOST_VALUES = 8, 3
#: A change gets a group of its own if so many rows have it, and at least this share of those with its status.
_LEAST_ROWS, _LEAST_SHARE = 3, 0.1
#: A problem that is longer than this loses what all rows share.
LONG_PROBLEM = 48


class ChangeGroup(NamedTuple):
    """Rows of one status. `shared` says what happened to all of them, and is None if they changed in several ways."""

    status: str
    shared: str | None
    rows: pl.DataFrame

    @property
    def tone(self) -> Tone:
        return _STATUSES[self.status][1]

    @property
    def what_changed(self) -> str:
        if self.status in ("added", "removed"):
            was = self.shared if self.status == "removed" else None
            return "; ".join(filter(None, [was, _describe_fallbacks(self.rows)]))
        if self.shared is None:
            return f"in {self.rows['what_changed'].n_unique():,} different ways"
        return self.shared or ("the same kernel" if self.status in ("slower", "faster") else "")

    @property
    def heading(self) -> str:
        return ": ".join(filter(None, [f"{self.rows.height:,} {self.status}", self.what_changed]))

    def describe_sizes(self, columns: Iterable[str]) -> str:
        """Give the range of each of these problem columns or, where they say nothing, the first problem."""
        ranges = " ".join(filter(None, (_describe_range(self.rows[name]) for name in columns)))
        return ranges or self.rows["problem"][0] + (" and others" if self.rows["problem"].n_unique() > 1 else "")

    def describe_times(self) -> str:
        rows = self.rows
        old, new = (_span(rows[f"{side}_ms"], format_duration) for side in ("before", "after"))
        if (rows["ratio"] != 1).any():
            return f"{_span(rows['ratio'], format_change)} in time, now {new}"
        if (rows["perf_ratio"] != 1).any():
            return f"recorded perf {_span(rows['perf_ratio'], format_change)}"
        return new or (old and f"was {old}")

    def describe_files(self) -> str:
        files = self.rows["file"].drop_nulls().unique(maintain_order=True).to_list()
        return count(len(files), "file") if files[1:] else "".join(name_distinctly(files))


def group_changes(rows: pl.DataFrame) -> list[ChangeGroup]:
    """Make at least a group for each status. The changes that most rows share then get one of their own.

    Rows have the shared columns and the sizes, with `id`, `file`, `fallback_kernel` and `fallback_route`.
    """
    status = pl.coalesce(pl.when(test).then(pl.lit(name)) for name, (test, _) in _STATUSES.items())
    # The kernels of added and removed rows say little. They are told apart by their kind of problem, and what it ran.
    kind = pl.concat_str("fallback_route", pl.col(f"^{SIZE}.*$").is_null(), ignore_nulls=True)
    key = pl.when(_CHANGE.is_in(["added", "removed"])).then(kind).otherwise("what_changed")
    rows = rows.with_columns(status=status, key=key.fill_null(""))
    found = {str(name): own for (name,), own in rows.group_by("status", maintain_order=True)}
    by_status = {name: found[name] for name in _ORDER if name in found}
    ranked = sorted(
        (rank, _ORDER.index(name), key) for name, own in by_status.items() for rank, key in enumerate(_list_keys(own))
    )
    chosen = ranked[: _MOST_GROUPS - len(by_status)]
    return [
        group
        for name, own in by_status.items()
        for group in _split_status(name, own, [key for _, position, key in chosen if _ORDER[position] == name])
    ]


def _list_keys(rows: pl.DataFrame) -> list[str]:
    """List the changes that several rows share, and so are worth a group. One is left for the rest."""
    counts = rows.group_by("key", maintain_order=True).len().sort("len", descending=True, maintain_order=True)
    least = 1 if rows["status"][0] in ("added", "removed") else max(_LEAST_ROWS, _LEAST_SHARE * rows.height)
    return counts.filter(pl.col("len") >= least)["key"].head(min(_MOST_GROUPS, counts.height - 1)).to_list()


def _split_status(status: str, rows: pl.DataFrame, keys: Sequence[str]) -> list[ChangeGroup]:
    parts = [*(rows.filter(key=key) for key in keys), rows.filter(~pl.col("key").is_in(keys))]
    if status == "slower":
        parts = [part.sort(-pl.col("ratio"), "perf_ratio", nulls_last=True, maintain_order=True) for part in parts]
        parts.sort(key=lambda part: -(part["ratio"][0] or 0))
    shared = (part["what_changed"][0] or "" if part["what_changed"].n_unique() == 1 else None for part in parts)
    return [ChangeGroup(status, words, part) for words, part in zip(shared, parts, strict=True)]


def choose_size_columns(groups: Sequence[ChangeGroup]) -> list[str]:
    """Name the problem columns that are worth giving: all of short problems, and of long ones those that vary."""
    if not groups:
        return []
    rows = pl.concat(group.rows for group in groups)
    least = 1 + bool((rows["problem"].str.len_chars() > LONG_PROBLEM).any())
    sizes = (column for column in rows if column.name.startswith(SIZE) and not column.name.endswith("_stride"))
    return [column.name for column in sizes if column.drop_nulls().n_unique() >= least]


def tabulate_groups(groups: Sequence[ChangeGroup]) -> pl.DataFrame:
    varying = choose_size_columns(groups)
    rows = [
        (
            *(number, group.rows.height, group.status, group.what_changed),
            *(
                group.describe_sizes(varying),
                group.describe_times(),
                group.describe_files(),
                group.rows["id"].to_list(),
            ),
        )
        for number, group in enumerate(groups)
    ]
    words = dict.fromkeys(("status", "what_changed", "sizes", "times", "files"), pl.String)
    return pl.DataFrame(rows, {"id": pl.Int64, "rows": pl.Int64, **words, "row_ids": pl.List(pl.Int64)}, orient="row")


def _describe_fallbacks(rows: pl.DataFrame) -> str:
    routes = Counter(rows["fallback_route"].drop_nulls())
    kernels = Counter(rows["fallback_kernel"].drop_nulls()).most_common()
    told = "; ".join(
        f"{route} for {amount:,}" if routes.total() > amount else route for route, amount in routes.items()
    )
    return f"{told}{f' ({_list_commonest(kernels)})' if kernels else ''}" if told else ""


def _list_commonest(kernels: Sequence[tuple[str, int]]) -> str:
    first = shorten_name(kernels[0][0], 50)
    return f"{first} for {kernels[0][1]:,}, and {count(len(kernels) - 1, 'other')}" if kernels[1:] else first


def _describe_range(column: pl.Series) -> str:
    values, name = column.drop_nulls().unique().sort(), column.name.removeprefix(SIZE)
    if values.is_empty():
        return ""
    # A value such as torch.bfloat16 is as clear without its module.
    listed = ",".join(re.sub(r"^[A-Za-z]+\.(?=[A-Za-z])", "", str(value)) for value in values.head(_MOST_VALUES + 1))
    if len(values) == 1 or (len(values) <= _MOST_VALUES and len(listed) <= 40):
        return f"{name}={listed}"
    return f"{name}={values[0]}–{values[-1]}" if column.dtype.is_numeric() else f"{name}=({len(values):,} values)"


def _span(values: pl.Series, write: Callable[[float], str]) -> str:
    known = values.drop_nulls().sort()
    return " to ".join(dict.fromkeys(map(write, (known[0], known[-1])))) if len(known) else ""
