"""Lines to rows, in bulk, by MIOpen's rules. What it would skip or stumble on becomes a flaw."""

from typing import NamedTuple

import numpy as np
import polars as pl

from workbench.problems.convolution_keys import split_keys

#: What an editor may leave around a line. We read past it, but MIOpen does not.
PADDING = " \t\r"
#: Starts the items of the older form, which are `algorithm:solver,time,workspace,…`.
OLD_FORM = "miopenConvolution"
_ALGORITHMS = [
    f"{OLD_FORM}{direction}Algo{name}"
    for direction in ("Fwd", "BwdData", "BwdWeights")
    for name in ("GEMM", "Direct", "FFT", "Winograd", "ImplicitGEMM")
]
_CUT_ALGORITHMS = {name[:length] for name in _ALGORITHMS for length in range(len(name))}
_FLOAT32_MAX = 3.4e38

_line, _time = pl.col("line"), pl.col("time_ms")


class ParsedBlock(NamedTuple):
    """Each frame starts with the line. `keys` has every line's `problem`; `flaws` also a `code` and a `text`."""

    keys: pl.DataFrame
    entries: pl.DataFrame
    candidates: pl.DataFrame
    flaws: pl.DataFrame


def read_solver(item: str) -> str:
    name, _, values = item.partition(":")
    return values.partition(",")[0] if name.startswith(OLD_FORM) else name


def mark_flawed(rows: pl.DataFrame, code: str, text: str) -> pl.DataFrame:
    return rows.select("line", "problem", code=pl.lit(code), text=text)


def parse_block(block: pl.DataFrame) -> ParsedBlock:
    """Parse a frame of `line` and `text`. Each line is read alone, so a repeated key is left to the caller."""
    bare = block["text"].str.strip_chars(PADDING)
    key, body, beyond = bare.str.splitn("=", 3).struct.unnest()
    lines = block.with_columns(bare=bare, problem=key.set(body.is_null() | (key == ""), None), body=body, beyond=beyond)
    keyed = lines.drop_nulls("problem")

    skipped, items = _partition(_split_items(keyed), pl.col("skipped"))
    again, items = _partition(items, ~(_line * 2**32 + pl.col("solver").to_physical()).is_first_distinct())
    merged, garbled = keyed.drop_nulls("beyond"), _find_damaged(items)
    broken = pl.concat([merged["line"], garbled["line"]])
    items = items.filter(~_line.is_in(broken.implode())) if len(broken) else items

    entries, candidates = _rank_items(items.drop("item", "skipped"))
    entries = entries.with_columns(digest=lines["bare"].hash().gather(lines["line"].search_sorted(entries["id"])))
    usable = _line.is_in(entries["id"].implode())
    padded = pl.col("bare").str.len_bytes() < pl.col("text").str.len_bytes()
    unread = lines if entries.height < lines.height else lines.clear()
    # The rows to look in, which of them have the flaw, its code, and the column to quote.
    flaws = (
        mark_flawed(rows.filter(which), code, text)
        for rows, which, code, text in (
            (lines, padded, "line-ends", "problem"),
            (unread, (pl.col("bare") != "") & ~usable & ~_line.is_in(broken.implode()), "skipped-line", "bare"),
            (skipped, usable, "skipped-item", "item"),
            (again, usable, "repeated-solver", "engine"),
            (merged, True, "merged-line", "bare"),
            (garbled, _line.is_first_distinct() & ~_line.is_in(merged["line"].implode()), "damaged-line", "item"),
        )
        if rows.height or rows is lines
    )
    return ParsedBlock(lines.select("line", "problem"), entries, candidates, pl.concat(flaws))


def _partition(rows: pl.DataFrame, which: pl.Expr) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Give these rows, and the others. Mostly there are none, and nothing is copied."""
    marks = rows.select(which).to_series()
    return (rows.filter(marks), rows.filter(~marks)) if marks.any() else (rows.clear(), rows)


def _split_items(keyed: pl.DataFrame) -> pl.DataFrame:
    items = keyed.select("line", "problem", item=pl.col("body").str.split(";")).explode("item")
    _, items = _partition(items, pl.col("item").fill_null("") == "")
    head, second, third, fourth = items["item"].str.split_exact(",", 3).struct.unnest()
    name, first = head.str.splitn(":", 2).struct.unnest()
    old = name.str.starts_with(OLD_FORM)
    fields = [name, first, second, third]
    if old.any():
        fields = [one.zip_with(old, other) for one, other in zip((first, second, third, name), fields, strict=True)]
    return items.with_columns(
        engine=fields[0],
        solver=fields[0].cast(pl.Categorical),
        time_ms=fields[1].cast(pl.Float64, strict=False),
        workspace_bytes=fields[2].cast(pl.Int64, strict=False),
        algorithm=fields[3].cast(pl.Categorical),
        skipped=first.is_null() | (old & fourth.is_null()),
    )


def _find_damaged(items: pl.DataFrame) -> pl.DataFrame:
    """Find the garbled items.

    An algorithm that we do not know may be a newer one, so only what cannot be a name counts against it.
    """
    names = items["algorithm"].unique().to_list()
    whole = [name for name in names if name and name.isidentifier() and name not in _CUT_ALGORITHMS]
    sound = (_time.abs() < _FLOAT32_MAX) & (pl.col("workspace_bytes") >= 0) & (pl.col("engine") != "")
    if len(whole) < len(names):
        sound &= pl.col("algorithm").cast(pl.String).is_in(whole)
    return items.filter(~sound.fill_null(value=False))


def _rank_items(items: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    # The bits of a float sort as MIOpen ranks: positive times upwards, then negative ones away from zero.
    bits = (items["time_ms"].to_numpy() + 0.0).astype(np.float32).view(np.uint32)
    line = items["line"].to_numpy()
    # A name that was split from a line would keep the text of the whole block alive.
    names = items["solver"].unique().cast(pl.String).to_list()
    numbers = items["solver"].cast(pl.Enum(names)).to_physical()
    items = items.with_columns(engine=pl.Series(names, dtype=pl.String).gather(numbers))
    items = items[np.argsort(line << 32 | bits, kind="stable")]
    first = np.flatnonzero(np.diff(line, prepend=-1))
    sizes = np.diff(first, append=len(line))
    items = items.with_columns(rank=np.arange(len(line)) - np.repeat(first, sizes) + 1)
    best = pl.when(_time > 0, (pl.col("rank") == 1) | (_time.shift() == 0)).then(_time).forward_fill()
    items = items.with_columns(slowdown=pl.when(_time > 0).then(_time / best))

    second, rivalled = items.select("engine", "slowdown")[first + (sizes > 1)], pl.Series(sizes > 1)
    entries = items[first].select(
        id="line",
        problem="problem",
        winner="engine",
        time_ms="time_ms",
        workspace_bytes="workspace_bytes",
        algorithm="algorithm",
        runner_up=pl.when(rivalled).then(second["engine"]),
        margin_ratio=pl.when(rivalled, _time > 0).then(second["slowdown"]),
        candidates=pl.Series(sizes),
    )
    return entries.hstack(split_keys(entries["problem"])), items
