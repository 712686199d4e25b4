"""What one row's time says about another's."""

from collections.abc import Iterator

import polars as pl

from workbench.core.findings import Finding
from workbench.core.units import format_change, format_duration
from workbench.formats.aiter import columns
from workbench.formats.aiter.rows import name_gpu
from workbench.model.timed import IS_WELL_BEATEN, Timed


def find_copies(table: Timed) -> Iterator[Finding]:
    """Find the rows with the shape, kernel and time of a row for another GPU. The one that can be true was measured."""
    rows = table.entries.with_columns(gpu=name_gpu(table.problem_columns))
    if rows["gpu"].n_unique() < 2:
        return
    key = [*(name for name in table.problem_columns if name not in columns.GPU), "kernel", "time_ms"]
    timed = rows.with_columns(is_true=table.flag_yardsticks(table.limits)).drop_nulls(["time_ms", "gpu"])
    # A round time, such as 10 µs, can come twice by chance or as a placeholder.
    timed = timed.filter((pl.col("time_ms").round_sig_figs(2) / pl.col("time_ms") - 1).abs() > 1e-9)
    ranked = timed.sort("is_true", descending=True, maintain_order=True)
    copies = ranked.with_columns(source=pl.first("id").over(key)).filter(pl.col("gpu") != pl.first("gpu").over(key))
    sources = {row["id"]: row for row in rows.filter(pl.col("id").is_in(copies["source"].implode())).rows(named=True)}
    for row in copies.sort("id").rows(named=True):
        source = sources[row["source"]]
        message = (
            f"It repeats the shape, kernel and time of {table.locate_entry(source)}, a row for {source['gpu']}, so it "
            "was copied and not measured. AITER raises if this GPU's build lacks the kernel. "
            f"The row: {row['problem']}."
        )
        yield table.build_entry_finding(row, "copied-row", message, "Tune it on this GPU, or remove it.")


def find_slow_rows(table: Timed) -> Iterator[Finding]:
    """Find the rows that a larger size beats by far, those with most to gain first."""
    beaten = table.find_faster_sizes(table.flag_yardsticks(table.limits)).filter(IS_WELL_BEATEN)
    beaten = beaten.sort(pl.col("proven_ms") - pl.col("time_ms"), "position")
    rows = table.entries[beaten["position"]].rows(named=True)
    for row, (time, best, size) in zip(rows, beaten.select("time_ms", "proven_ms", "proven_size").rows(), strict=True):
        name = next(name for name in table.size_columns if row[name] is not None)
        message = (
            f"It is slower than {name}={size}: {format_duration(time)} against {format_duration(best)} "
            f"({format_change(time / best)}). The row: {row['problem']}."
        )
        remedy = "Tune it again, or try the larger size's kernel."
        yield table.build_entry_finding(row, "slower-than-larger", message, remedy)
