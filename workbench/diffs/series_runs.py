"""Following each problem through many runs, whatever its id or its spelling in each."""

import numpy as np
import polars as pl

from workbench.model.comparing import Comparable, pair_entries
from workbench.stats.series.runs import ABSENT, Runs


class RunsBuilder:
    """A collector of runs. It keeps only the run before, so memory follows the times and not the files."""

    def __init__(self, *, newest_first: bool = False) -> None:
        self._newest_first = newest_first
        self._labels: list[str] = []
        self._columns: list[pl.DataFrame] = []
        self._kernels: list[pl.DataFrame] = []
        self._problems = pl.DataFrame(schema={"slot": pl.Int64, "problem": pl.String})
        self._previous: tuple[Comparable, pl.DataFrame] | None = None

    def __len__(self) -> int:
        return len(self._labels)

    def add(self, label: str, run: Comparable) -> None:
        rows = self._assign_slots(self._link_rows(run))
        fresh = pl.col("fingerprint").cast(pl.String).fill_null("").hash() | 1
        rows = rows.with_columns(is_new=pl.col("code").is_null(), code=pl.coalesce("code", fresh))
        self._kernels.append(rows.filter("is_new").select("slot", "code", pl.col("label").cast(pl.String)))
        self._columns.append(rows.select("slot", "code", "time_ms"))
        self._labels.append(label)
        self._previous = run, rows.select("id", "slot", "code")

    def build(self) -> Runs:
        assert self._previous
        shape, order = (self._problems.height, len(self)), -1 if self._newest_first else 1
        times, choices = np.full(shape, np.nan), np.full(shape, ABSENT, np.uint64)
        for number, column in enumerate(self._columns[::order]):
            slots = column["slot"].to_numpy()
            times[slots, number], choices[slots, number] = column["time_ms"].cast(pl.Float64), column["code"]
        logs = np.log(np.where((times > 0) & np.isfinite(times), times, np.nan))
        kernels = pl.concat(self._kernels).unique(["slot", "code"], keep="first")
        return Runs(
            self._labels[::order], self._problems["problem"], logs, choices, kernels, self._previous[0].terms.entry
        )

    def _link_rows(self, run: Comparable) -> pl.DataFrame:
        """Give a run's rows, each with its `slot` in the run before, and that run's `code` if the kernel stayed."""
        own = run.named_entries.select("id", "problem", "fingerprint", "label", "time_ms")
        if self._previous is None:
            return own.with_columns(slot=pl.lit(None, pl.Int64), code=pl.lit(None, pl.UInt64))
        other, placed = self._previous
        mine, its = ("before", "after") if self._newest_first else ("after", "before")
        pairs = pair_entries(run, other) if self._newest_first else pair_entries(other, run)
        stayed = pl.col("before_fingerprint").eq_missing(pl.col("after_fingerprint")) | (
            pl.col("change") == "unchanged"
        )
        links = pairs.join(placed, left_on=f"{its}_id", right_on="id")
        links = links.select("slot", id=f"{mine}_id", code=pl.when(stayed).then("code"))
        return own.join(links, on="id", how="left", maintain_order="left")

    def _assign_slots(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Give a problem that comes back its old slot, and a new one the next. Each keeps its newest spelling."""
        if len(lacking := rows["slot"].is_null().arg_true()):
            free = self._problems.join(rows, on="slot", how="anti").unique("problem", keep="last")
            found = rows[lacking].select("problem").join(free, on="problem", how="left", maintain_order="left")
            is_new = pl.col("slot").is_null()
            found = found.select(
                is_new.alias("is_new"),
                "problem",
                pl.col("slot").fill_null(is_new.cum_sum() + (self._problems.height - 1)),
            )
            self._problems = pl.concat([self._problems, found.filter("is_new").select("slot", "problem")], rechunk=True)
            rows = rows.with_columns(rows["slot"].clone().scatter(lacking, found["slot"]))
        if not self._newest_first and (self._problems["problem"].gather(rows["slot"]) != rows["problem"]).any():
            self._problems = self._problems.update(rows.select("slot", "problem"), on="slot")
        return rows
