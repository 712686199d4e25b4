"""Which entry of a config each of many problems hits."""

import re
from typing import ClassVar

import polars as pl

from workbench.core import coverage
from workbench.core.errors import WorkbenchError
from workbench.core.summary import Figure, Summary, counted
from workbench.core.units import count, duration
from workbench.formats.hipdnn.check import why_ignored
from workbench.formats.hipdnn.content import Content
from workbench.formats.hipdnn.model import as_problem
from workbench.formats.hipdnn.problem import Problem, tensor_name


class Coverage(coverage.Coverage[Problem]):
    """Tables: `problems`, with what each hits, and `unused`, the entries that none hits."""

    # A count may lead the line, as `uniq -c` writes it, or end it.
    _line = re.compile(r"(?:(?P<leading>[0-9]+)\s+)?(?P<problem>.*?)(?:(?:\s+calls=|[\s,;]+)(?P<calls>[0-9]+))?")
    _columns: ClassVar = {"index": pl.Int64}

    def __init__(self, content: Content, entries: pl.DataFrame, problems: coverage.Problems) -> None:
        self._content, self._entries, self._masks = content, entries, content.rows["mask"]
        super().__init__(problems)

    @property
    def table_names(self) -> tuple[str, ...]:
        return ("problems", "unused")

    @property
    def total_ms(self) -> float:
        """Time times calls, summed over the problems whose entry was measured on exactly their shapes."""
        return float(self.table()["total_ms"].sum())

    def brief_columns(self, name: str | None = None) -> tuple[str, ...]:
        if name == "unused":
            return ("index", "problem", "engine")
        named = ("name",) if self.table()["name"].count() else ()
        return (*named, "problem", "hit", "engine", "calls", "total_ms", "shares_key")

    def summary(self) -> Summary:
        table = self.table()
        exact, wildcard, missed = map(self._count, ("exact", "wildcard", "miss"))
        figures = (
            counted("missed", missed, "bad"),
            counted("share a key", int(table["shares_key"].sum()), "warn"),
            counted("entries unused", self.table("unused").height),
            Figure("weighted time", duration(self.total_ms)),
        )
        sentence = f"Of {count(table.height, 'problem')}, {exact:,} hit an exact entry, {wildcard:,} a wildcard"
        untimed = table["total_ms"].null_count()
        notes = (f"The weighted time leaves out {count(untimed, 'problem')} without a measurement of their own.",)
        warnings = () if self._content.loads else (why_ignored(self._content),)
        return Summary(
            f"{sentence} and {missed:,} nothing.", figures, warnings, (*self._notes(), *(notes if untimed else ()))
        )

    def _problem(self, given: str | coverage.Record) -> Problem:
        if not given:
            raise WorkbenchError("The table of problems needs a column `problem`, and may have `calls` and `name`.")
        if not (problem := as_problem(given)).tensors:
            raise WorkbenchError(f"{given!r} is not a problem: it names no tensor.")
        if any(tensor_name(tensor.tensor_id).lower() in coverage.CALLS for tensor in problem.tensors):
            raise WorkbenchError("The count is unclear. Write calls=N at the end of the line, with digits only.")
        return problem

    def _answer(self, problem: Problem) -> tuple[object, ...]:
        index = self._content.first_match(problem) if self._content.loads else None
        return problem.text, "miss" if index is None else "wildcard" if self._masks[index] else "exact", index

    def _build_table(self, name: str) -> pl.DataFrame:
        if name == "unused":
            return self._entries.join(self.table(), on="index", how="anti", maintain_order="left")
        # A wildcard entry was measured on one size, which need not be this one.
        time = pl.when(~pl.col("problem").str.contains("*", literal=True)).then("min_time_ms")
        entries = self._entries.select("index", "engine", time_ms=time)
        rows = super()._build_table(name).join(entries, on="index", how="left", maintain_order="left")
        return rows.select(
            *("id", "name", "problem", "calls", "index", "engine", pl.col("outcome").alias("hit"), "time_ms"),
            (pl.col("time_ms") * pl.col("calls")).alias("total_ms"),
            *(pl.col("problem").is_duplicated().alias("shares_key"), "found", "outcome"),
        )
