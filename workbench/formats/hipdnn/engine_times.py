"""The timings of every engine, attached to a config, and what they say about its entries."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from workbench.core.errors import EditError, WorkbenchError
from workbench.formats.hipdnn.engines import engine_id, name_engine
from workbench.formats.hipdnn.problem import parse_problem
from workbench.stats.samples import IS_SAMPLE, pick_best_per_engine, rank_candidates

# The log prints six digits.
_SAME_SAMPLE = 1e-5
_RANKINGS = {"median": "time_ms", "min": "min_ms"}


def _normalise_problem(text: str) -> str:
    try:
        return parse_problem(text).text if "=" in text else text
    except WorkbenchError:
        return text


@dataclass(frozen=True, eq=False)
class EngineTimes:
    """Every engine's timings. `samples` is a tidy table whose problems are spelled as the config spells them."""

    samples: pl.DataFrame

    @classmethod
    def from_samples(
        cls, samples: pl.DataFrame, renamed: Mapping[str, str], earlier: "EngineTimes | None" = None
    ) -> "EngineTimes":
        """Attach samples, where `renamed` ties blocks to problems. Their problems replace those of `earlier`."""
        problems = {text: renamed.get(text) or _normalise_problem(text) for text in samples["problem"].unique()}
        names = samples["engine_name"].unique().to_list()
        samples = samples.drop("id").with_columns(
            pl.col("problem").replace(problems),
            pl.col("engine_name").replace(names, [name_engine(name) for name in names]),
            engine_id=pl.col("engine_name").replace_strict(names, [engine_id(n) for n in names], return_dtype=pl.Int64),
        )
        if earlier:
            kept = earlier.samples.join(samples, on="problem", how="anti")
            samples = pl.concat([kept, samples], how="diagonal_relaxed")
        return cls(samples)

    @cached_property
    def candidates(self) -> pl.DataFrame:
        return rank_candidates(self.samples)

    @cached_property
    def engines(self) -> pl.DataFrame:
        """A row per problem and engine that ran, fastest first."""
        return pick_best_per_engine(self.candidates.drop_nulls("time_ms"))

    def find_time(self, rows: pl.DataFrame, engine_column: str = "engine_id") -> pl.Series:
        """Find for each row the time of that engine on its problem."""
        keys = rows.select("problem", pl.col(engine_column).alias("engine_id"))
        times = self.engines.unique(["problem", "engine_id"], keep="first", maintain_order=True)
        return keys.join(times, on=["problem", "engine_id"], how="left", maintain_order="left")["time_ms"]

    def find_minimum(self, rows: pl.DataFrame) -> pl.Series:
        """Find for each row what the tuner would have recorded for that engine."""
        minima = self.candidates.group_by("problem", "engine_id").agg(pl.coalesce("min_ms", "time_ms").min())
        return rows.join(minima, on=["problem", "engine_id"], how="left", maintain_order="left")["min_ms"]

    def find_runners_up(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Find for each row the best other engine, and its time over that of the row's own."""
        others = (
            rows.select("id", "problem", own="engine_id")
            .join(self.engines, on="problem", maintain_order="right")
            .filter(pl.col("own") != pl.col("engine_id"))
            .unique("id", keep="first")
        )
        found = rows.select("id").join(others, on="id", how="left", maintain_order="left")
        return found.select(runner_up="engine_name", margin_ratio=pl.col("time_ms") / self.find_time(rows))

    def compare_engines(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Give what each timed engine would take on these entries, the ratio to their own engines, and on how many."""
        own = rows.select("problem", own_ms=self.find_time(rows))
        known = pl.col("own_ms").is_not_null()
        return (
            own.join(self.engines, on="problem")
            .group_by("engine_name")
            .agg(
                pl.sum("time_ms"),
                ratio=(pl.col("time_ms").filter(known).sum() / pl.sum("own_ms")).fill_nan(None),
                problems=pl.len(),
            )
            .sort(["problems", "time_ms"], descending=[True, False])
        )

    def find_medians(self, rows: pl.DataFrame) -> pl.Series:
        """Find for each row the median of its engine's raw samples, if its recorded minimum is one of them.

        Otherwise the samples are of another run, and say nothing about this entry's measurement.
        """
        time = pl.col("time_ms")
        medians = (
            rows.select("id", "problem", engine_id="fingerprint", min_time_ms="time_ms")
            .join(self.samples.filter(IS_SAMPLE), on=["problem", "engine_id"])
            .group_by("id", "knobs")
            .agg(median=time.median(), holds=((time / pl.col("min_time_ms") - 1).abs() < _SAME_SAMPLE).any())
            .filter("holds")
            .group_by("id")
            .agg(pl.col("median").min())
        )
        return rows.select("id").join(medians, on="id", how="left", maintain_order="left")["median"]

    def repick(
        self, rows: pl.DataFrame, rank_by: str | None, max_workspace_bytes: int | None, banned: Iterable[str]
    ) -> pl.DataFrame:
        """List the entries that get a `new_engine`, with both times.

        It is null where an engine must go and none fits.
        """
        if rank_by not in (None, *_RANKINGS):
            raise EditError(f"rank_by is 'median' or 'min', not {rank_by!r}.")
        if max_workspace_bytes is not None and max_workspace_bytes < 0:
            raise EditError("The workspace cap cannot be negative.")
        breaks = pl.col("engine_id").is_in([engine_id(name) for name in banned])
        if max_workspace_bytes is not None:
            breaks |= pl.col("workspace_size").fill_null(0) > max_workspace_bytes
        timed = self.candidates.drop_nulls("time_ms")
        allowed = timed.filter(~breaks).sort(
            pl.coalesce(_RANKINGS[rank_by or "median"], "time_ms"), maintain_order=True
        )
        best = allowed.unique("problem", keep="first").select("problem", new_engine="engine_name", best_id="engine_id")

        keys = ["problem", "engine_id"]
        unfit = pl.concat([rows.filter(breaks).select(keys), timed.select(keys).join(allowed, on=keys, how="anti")])
        entries = rows.join(best, on="problem", how="left")
        must_change = entries.join(unfit, on=keys, how="semi")
        changing = (entries if rank_by else must_change).filter(pl.col("best_id") != pl.col("engine_id"))
        listed = pl.concat([must_change.filter(pl.col("new_engine").is_null()).sort("index"), changing.sort("index")])
        times = {"before_ms": self.find_time(listed), "after_ms": self.find_time(listed, "best_id")}
        kept = listed.select("id", "index", "problem", "engine", "workspace_size", "new_engine", **times)
        return kept.with_columns(ratio=pl.col("after_ms") / pl.col("before_ms"))
