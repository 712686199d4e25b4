"""The part of a document that says what the library would run for a problem."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import ClassVar

import polars as pl
from typing_extensions import Self

from workbench.core.errors import ReadError, WorkbenchError
from workbench.core.gpus import UNKNOWN_GPU, Gpu
from workbench.core.parallel import pause_collector
from workbench.core.progress import track
from workbench.model.answer import EXACT, MISS, NOT_FOUND, UNCLEAR, Answer
from workbench.model.comparing import describe_pairs
from workbench.model.log_syntax import ColumnSyntax, LogSyntax
from workbench.model.patching import Patchable
from workbench.model.query import Query

#: The columns of every look-up's frame. A format adds its `answer_columns`.
ANSWERS = pl.Schema(
    {"outcome": pl.String, "reason": pl.String, "row_id": pl.Int64}
    | {"entry": pl.String, "kernel": pl.String, "time_ms": pl.Float64}
)


class Searchable(Patchable):
    """A document whose `find_answer` is the one look-up, for one problem and for many. The default matches exactly."""

    can_look_up: ClassVar[bool] = True
    #: Whether a document that answers no problem can still write its own for a tuner.
    can_list_to_tune: ClassVar[bool] = False
    #: How the library's log and its tuner spell a problem, if they do.
    log_syntax: ClassVar[LogSyntax | None] = None
    #: The fields of an answer that a coverage has as columns.
    answer_columns: ClassVar[Mapping[str, type[pl.DataType]]] = {}

    def find_answer(self, query: Query, gpu: Gpu) -> Answer:
        """Answer one query for a GPU. Raise `WorkbenchError` if the query does not say enough."""
        for key in (query.problem, self._read_column_values(query.problem)):
            if (row_id := self._ids_by_problem.get(key)) is not None:
                entry = self.entries.row(by_predicate=pl.col("id") == row_id, named=True)
                fields = {name: entry[name] for name in ("kernel", "time_ms")}
                return Answer(
                    EXACT, f"An entry has this problem, so {entry['kernel']} runs.", query.problem, row_id, **fields
                )
        return Answer(MISS, "No entry has this problem.", query.problem, kernel=None, time_ms=None)

    def accept_queries(self, queries: Sequence[Query]) -> list[Query | None]:
        """Give each query as this document is asked it, or None for one that is for another library."""
        return [
            query
            if query.library in self.syntax.libraries
            or (not self.log_syntax and self._read_column_values(query.problem))
            else None
            for query in queries
        ]

    def read_question(self, text: str) -> Query:
        """Read a single question. What would be unclear in a log is refused here."""
        query, *others = self.syntax.read_typed(text)
        if others or query.unclear:
            raise WorkbenchError(query.unclear or "This asks about several problems. Ask about each by itself.")
        return query

    def list_queries(self, ids: pl.Series) -> list[Query]:
        """Give the problems of these entries as questions, from which a tuner's list can be written."""
        if not self.can_look_up:
            raise WorkbenchError(f"{self.name} is a {self.title}, which names no tuner to write a list for.")
        rows = ids.alias("id").to_frame().join(self.keyed_entries, on="id", maintain_order="left")
        return list(map(self.read_question, rows.select(self.spell_problems(rows)).to_series()))

    def list_gpus(self, queries: Sequence[Query]) -> Sequence[Gpu]:
        """Where the answers depend on the GPU, list those that the document serves."""
        return ()

    @property
    def has_unread_files(self) -> bool:
        """Whether a folder had to leave out a file, which might have given another answer."""
        return False

    @property
    def only_arch(self) -> str | None:
        """The one kind of GPU that the whole file is for, so that it answers nothing for another."""
        return None

    @property
    def syntax(self) -> LogSyntax:
        return self.log_syntax or ColumnSyntax(self.problem_columns)

    def list_syntaxes(self) -> list[LogSyntax]:
        """List this format's syntax and those of all libraries, since one workload can hold the problems of several."""
        return [self.syntax, *self.registry.list_log_syntaxes()]

    @property
    def answer_links(self) -> Mapping[str, tuple[str, str]]:
        """The tables that a workload narrows, each with its column and the matching column of the answers."""
        return {self.table_names[0]: ("id", "row_id")}

    def resolve(self, problem: str) -> Answer:
        """Say what the library would run for a problem, and why.

        Args:
            problem: A `problem` from the table of entries, a line of the library's log, or any other form that the
                format's page lists.

        Returns:
            An answer with `found`, `reason`, and the format's own fields.

        Examples:
            >>> tuned = wb.load("sample_configs/aiter/a8w8_blockscale_tuned_gemm_after.csv")
            >>> tuned.resolve("gfx=gfx950 cu_num=256 M=90 N=2048 K=3072").padded_m
            96
        """
        self.refuse_without_look_up()
        return self.find_answer(self.read_question(problem), UNKNOWN_GPU)

    def look_up(self, queries: Sequence[Query], gpu: Gpu) -> pl.DataFrame:
        """Answer many queries, with a row for each. Its `caveats` are those of the answer."""
        order = sorted(range(len(queries)), key=lambda position: queries[position].group)
        schema = {name: ANSWERS[name] for name in ("outcome", "reason", "row_id")} | {"caveats": pl.String}
        rows: list[tuple[object, ...]] = [()] * len(queries)
        with pause_collector():
            for position in track(order, "Looking up problems", len(order)):
                answer = self._answer_or_doubt(queries[position], gpu)
                reason, caveats = answer.end_with_question(answer.brief), "\n".join(answer.caveats)
                rows[position] = (
                    answer.outcome,
                    reason,
                    answer.row_id,
                    caveats,
                    *map(answer.fields.get, self.answer_columns),
                )
        answers = pl.DataFrame(rows, schema | dict(self.answer_columns), orient="row")
        answers = answers.with_columns(
            pl.col("caveats").replace("", None).str.split("\n"), found=~pl.col("outcome").is_in(NOT_FOUND)
        )
        return self._complete_answers(answers)

    def _complete_answers(self, answers: pl.DataFrame) -> pl.DataFrame:
        """Add the `entry` that answers, with its `kernel` and its time."""
        if "entry" in answers:
            return answers.with_columns(time_ms=pl.lit(None, pl.Float64))
        entries = self.keyed_entries.filter(pl.col("id").is_in(answers["row_id"].implode()))
        time = pl.col("time_ms") if self.measure == "time_ms" else pl.lit(None, pl.Float64)
        entries = entries.select(row_id="id", entry=self.spell_problems(entries), kernel="label", time_ms=time)
        return answers.join(entries, on="row_id", how="left", maintain_order="left")

    def name_picked_kernels(self, answers: pl.DataFrame) -> pl.Series:
        """Give the whole name of the kernel behind each answer, as far as the file has it."""
        if "kernel_name" in answers or self.entries_name is None:
            return answers.get_column("kernel_name", default=answers["kernel"])
        names = self.entries.select(row_id="id", name="kernel_name" if "kernel_name" in self.entries else "kernel")
        return answers.select("row_id").join(names, "row_id", "left", maintain_order="left")["name"].cast(pl.String)

    def describe_rerouting(self, after: Self, answers: pl.DataFrame) -> pl.Series:
        """Word what changes between the answers `before_` and `after_`, or give "" where the same thing runs."""
        pairs = answers.select(before_id="before_row_id", after_id="after_row_id")
        for side, document in (("before", self), ("after", after)):
            entries = document.keyed_entries.select(pl.all().name.prefix(f"{side}_"))
            pairs = pairs.join(entries, on=f"{side}_id", how="left", maintain_order="left")
        return describe_pairs(self, after, pairs)["what_changed"].fill_null("")

    def refuse_without_look_up(self) -> None:
        if not self.can_look_up:
            raise WorkbenchError(f"{self.name} is a {self.title}, in which there is nothing to look up.")

    def _answer_or_doubt(self, query: Query, gpu: Gpu) -> Answer:
        if query.unclear:
            return Answer(UNCLEAR, query.unclear, None)
        if gpu.arch and (arch := self.only_arch) and not gpu.fits(Gpu(arch)):
            return Answer(self.terms.miss, f"This file is for {arch}, not for {gpu}.", None)
        try:
            return self.find_answer(query, gpu)
        except ReadError:
            # A file that cannot be read is no fault of one query.
            raise
        except WorkbenchError as error:
            return Answer(UNCLEAR, str(error), None)

    def _read_column_values(self, text: str) -> tuple[str, ...] | None:
        """Give the value of each problem column in a text of `name=value` words, or None if one is missing."""
        given = dict(re.findall(r"(\w+)=(\S+)", text.lower()))
        values = tuple(given.get(name.lower(), "") for name in self.problem_columns)
        return values if values and all(values) else None

    @cached_property
    def _ids_by_problem(self) -> dict[object, int]:
        """The active entries by their text, and by the values of their problem columns."""
        entries = self.table("entries").filter("in_force")
        ids: dict[object, int] = dict(entries.select("problem", "id").rows())
        values = entries.select(pl.col(self.problem_columns).cast(pl.String).str.to_lowercase()).rows()
        return ids | dict(zip(values, entries["id"], strict=False))
