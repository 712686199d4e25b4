"""How a document answers a whole workload, and what is left to tune."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import polars as pl

from workbench.core.errors import WorkbenchError
from workbench.core.findings import warn
from workbench.core.gpus import UNKNOWN_GPU, Gpu
from workbench.core.source import Source
from workbench.core.summary import Figure, Summary, build_count_figure
from workbench.core.units import count, format_calls, format_duration, make_printable
from workbench.model.answer import UNCLEAR
from workbench.model.log_syntax import Record
from workbench.model.query import Query
from workbench.model.result import Result
from workbench.model.searching import Searchable
from workbench.workloads.kernel_use import compare_kernels, describe_other_kernel, describe_use
from workbench.workloads.tuner_files import TunerFiles, build_tuner_files
from workbench.workloads.workload import MEASURED, HasWorkload, Workload, count_calls, format_share

#: A workload; a log, or a CSV or list, as a file or a text; a frame; a list; or a mapping from problems to calls.
Problems = Workload | HasWorkload | Source | str | os.PathLike[str] | pl.DataFrame | Iterable[str | Record]


if TYPE_CHECKING:
    from workbench.plots.chart import Chart
    from workbench.plots.theme import Palette


class Questions(NamedTuple):
    """The part of a workload that a document is asked. `table` has their rows of the workload's."""

    queries: list[Query]
    table: pl.DataFrame

    @classmethod
    def from_workload(cls, document: Searchable, workload: Workload) -> "Questions":
        taken = accept_workload(document, workload)
        kept = pl.Series([one is not None for one in taken], dtype=pl.Boolean)
        return cls([one for one in taken if one], workload.table().cast({"calls": pl.Float64}).filter(kept))


def accept_workload(document: Searchable, workload: Workload) -> list[Query | None]:
    """Give each problem as this document is asked it.

    What its line left unclear stays unclear in any library's terms.
    """
    pairs = zip(document.accept_queries(workload.queries), workload.queries, strict=True)
    return [one and one._replace(unclear=one.unclear or logged.unclear, ran=logged.ran) for one, logged in pairs]


def list_possible_gpus(workload: Workload, served: Iterable[Gpu]) -> list[Gpu]:
    fitting = (workload.gpu.fill_from(gpu) for gpu in served if gpu.fits(workload.gpu))
    return list(dict.fromkeys(fitting)) or [workload.gpu]


def ask_for_gpu(gpus: Sequence[Gpu]) -> str:
    names = ", ".join(map(str, gpus[:5])) + (" and others" if gpus[5:] else "")
    return f"The answer differs for {names}, so name your GPU: with --arch, arch= or the Coverage tab's menu."


def flag_differing_rows(tables: Sequence[pl.DataFrame], columns: Sequence[str]) -> pl.Series:
    """Flag the rows that differ in any of these columns, between tables of the same problems on several GPUs."""
    first, *others = tables
    apart = (first[name].ne_missing(other[name]) for other in others for name in columns)
    return pl.select(pl.any_horizontal(pl.repeat(False, first.height), *apart)).to_series()


def mark_unclear(answers: pl.DataFrame, reasons: pl.Expr) -> pl.DataFrame:
    """Drop the answer of each row that has one of the `reasons`."""
    return answers.with_columns(pl.when(reasons.is_null()).then(pl.all())).with_columns(
        pl.col("outcome").fill_null(UNCLEAR), reason=pl.coalesce(reasons, "reason")
    )


def set_aside_note(rows: pl.DataFrame) -> Iterator[str]:
    if rows.height:
        libraries = ", ".join(rows["library"].unique(maintain_order=True))
        amount = f"{count(rows.height, 'problem')} in {format_calls(count_calls(rows))}"
        yield f"Set aside {amount}, of another library or family ({libraries})."


class Coverage(Result):
    """A row per problem: its `calls`, `found`, `outcome`, and the `entry` that answers. The costliest come first."""

    def __init__(self, document: Searchable, workload: Workload) -> None:
        self.document, self.workload, self._terms = document, workload, document.terms
        self._questions = Questions.from_workload(document, workload)

    @property
    def table_names(self) -> tuple[str, ...]:
        others = {
            "other_kernel": self._is_traced and not self._main["ran_as_tuned"].all(),
            "unused": self._unused is not None,
            "set_aside": self.set_aside,
            "unreadable": self.workload.unreadable,
        }
        return ("problems", *(name for name, is_there in others.items() if is_there))

    @property
    def set_aside(self) -> int:
        """How many problems are of another library."""
        return len(self.workload.queries) - len(self._questions.queries)

    @property
    def total_ms(self) -> float:
        """The time times the calls, summed over the problems that have a time."""
        return float(self._main["total_ms"].sum())

    @cached_property
    def gpus(self) -> list[Gpu]:
        return list(dict.fromkeys(self.document.list_gpus(self._questions.queries)))

    @property
    def gpu_question(self) -> str:
        """The request to name the GPU, if several could be meant and their answers differ."""
        return ask_for_gpu(self._possible) if self._answers[1].any() else ""

    def write_missing(
        self, path: str | os.PathLike[str], *, rounded: bool = False, padded: bool = False, overwrite: bool = False
    ) -> list[Path]:
        """Write the misses for the library's tuner, costliest or most called first, and give the paths written.

        Args:
            path: The file to write. Where the tuner takes a file for each family, further ones go beside it.
            rounded: Whether to add all that is not tuned exactly.
            padded: Whether to write the sizes that the library pads to, of which fewer answer as many calls.
            overwrite: Whether a tuning file may be replaced.

        Examples:
            >>> db = wb.load("sample_configs/miopen/gfx90a68_after.fdb.txt")
            >>> coverage = db.coverage("sample_configs/workloads/training.log")
            >>> [path.name for path in coverage.write_missing("to_tune.txt")]
            ['to_tune.txt']
        """
        files = self.build_tuner_files(Path(path).name, rounded=rounded, padded=padded)
        return files.save(Path(path), self.document, self.workload.files, overwrite=overwrite)

    def build_tuner_files(self, name: str, *, rounded: bool, padded: bool = False) -> TunerFiles:
        if self.gpu_question:
            raise WorkbenchError(self.gpu_question)
        outcome = pl.col("outcome")
        wanted = self._main.filter(~outcome.is_in(["exact", UNCLEAR]) if rounded else outcome == self._terms.miss)
        by_id = dict(zip(self._questions.table["id"], self._questions.queries, strict=True))
        weights = [MEASURED, "calls"] if self._is_traced else ["calls"]
        ids = wanted.sort("id").sort(weights, descending=True, nulls_last=True, maintain_order=True)["id"]
        return build_tuner_files(name, [by_id[number] for number in ids], self.document.list_syntaxes(), padded=padded)

    def list_charts(self, palette: "Palette") -> Sequence["Chart"]:
        from workbench.plots.workload import list_coverage_charts

        return list_coverage_charts(self.table())

    def _pick_brief_columns(self, name: str) -> tuple[str, ...]:
        if name == "other_kernel":
            return ("problem", "calls", MEASURED, "what_differs")
        if name == "unused":
            return self.document.brief_columns()
        if name != "problems":
            return self.workload.brief_columns("unreadable" if name == "unreadable" else None)
        filled = [
            name for name in ("time_ms", "total_ms", "nearest") if name in self._main and self._main[name].count()
        ]
        measured = [MEASURED] if self._is_traced else []
        return ("problem", "name", "calls", *measured, "outcome", "kernel", *filled)

    def summary(self) -> Summary:
        table, terms, read = self._main, self._terms, self.workload.summary()
        exact, near = table.filter(outcome="exact"), table.filter("found", pl.col("outcome") != "exact")
        missed, unclear, whole = table.filter(outcome=terms.miss), table.filter(outcome=UNCLEAR), count_calls(table)
        answered = table.height - unclear.height
        between = f", {near.height:,} {terms.near_words}" if near.height else ""
        hits = f"{exact.height:,} hit an exact entry{between} and {missed.height:,} nothing"
        sentences = [f"Of {count(answered, terms.problem)}, {hits}."] if answered else []
        sentences += [f"{count(unclear.height, terms.problem)} cannot be answered."] if unclear.height else []
        sentence = " ".join(sentences) or "Nothing to look up."
        parts = {"exact": exact, terms.near: near, "missed": missed, UNCLEAR: unclear}
        if self._is_traced and (measured := float(table[MEASURED].sum())):
            shares = (
                f"{format_share(float(rows[MEASURED].sum()), measured)} {name}"
                for name, rows in parts.items()
                if rows.height
            )
            use = describe_use(table.filter("found").drop_nulls(MEASURED))
            sentence += f" Of {format_duration(measured)} as measured: {', '.join(shares)}. {use}".rstrip()
        elif whole and (table["calls"] != 1).any():
            told = (f"{format_share(count_calls(rows), whole)} {name}" for name, rows in parts.items() if rows.height)
            sentence += f" Of {format_calls(whole)}: {', '.join(told)}."
        figures = [build_count_figure("missed", missed.height, "bad")]
        figures += [build_count_figure(UNCLEAR, unclear.height, "warn")] if unclear.height else []
        figures += [Figure("weighted time", format_duration(self.total_ms))] if table["total_ms"].count() else []
        is_for_one = len(self._possible) == 1 and self._possible[0] != UNKNOWN_GPU and self.gpus
        notes = (
            *([f"The answers are for {self._possible[0]}."] if is_for_one else ()),
            *self._note_untimed(),
            *set_aside_note(self._aside),
            *self._count_caveats(),
            *read.notes,
        )
        notes += (f"Skipped {count(self.workload.skipped, 'other line')}.",) if self.workload.skipped else ()
        doubts = (warn("doubt", text) for text in self._list_doubts())
        return Summary(sentence, tuple(figures), (*read.cautions, *self.document.summary().cautions, *doubts), notes)

    def _count_caveats(self) -> Iterator[str]:
        caveats = Counter(caveat for own in self._answers[0]["caveats"].drop_nulls().to_list() for caveat in own)
        return (f"For {count(amount, self._terms.problem)}: {caveat}" for caveat, amount in caveats.items())

    def _note_untimed(self) -> Iterator[str]:
        untimed = self._main.filter(pl.col("total_ms").is_null())
        if 0 < untimed.height < self._main.height:
            share = format_share(count_calls(untimed), count_calls(self._main))
            yield f"The weighted time leaves out {count(untimed.height, 'problem')} with no time, {share} of calls."

    def _list_doubts(self) -> Iterator[str]:
        yield from filter(None, [self.gpu_question])
        missed_then = pl.Series([one.logged_miss for one in self._questions.queries], dtype=pl.Boolean)
        if found := int((missed_then & self._answers[0]["found"]).sum()):
            yield (
                f"The log reports {count(found, self._terms.problem)} as not found that this file answers for "
                f"{' or '.join(map(str, self._possible))}, so the log may be from another GPU or table."
            )
        if (unclear := self._main.filter(pl.col("reason") != self.gpu_question, outcome=UNCLEAR)).height:
            problem, reason = unclear.select("problem", "reason").row(0)
            yield f"{count(unclear.height, 'problem')} cannot be answered, such as {problem}: {reason}"
        if self.set_aside and not self._questions.queries:
            yield f"No problem of {self.workload.name} is for this kind of file."

    @property
    def _is_traced(self) -> bool:
        return bool(self.workload.gpu_ms)

    @cached_property
    def _possible(self) -> list[Gpu]:
        return list_possible_gpus(self.workload, self.gpus)

    @cached_property
    def _answers(self) -> tuple[pl.DataFrame, pl.Series]:
        """A row for each question, and whether its answer depends on which GPU is meant."""
        tables = [self.document.look_up(self._questions.queries, gpu) for gpu in self._possible]
        differs = flag_differing_rows(tables, ["outcome", "row_id", "entry"])
        answers = mark_unclear(tables[0], pl.when(differs).then(pl.lit(ask_for_gpu(self._possible))))
        return answers.with_columns(pl.col("found").fill_null(value=False)), differs

    @cached_property
    def _main(self) -> pl.DataFrame:
        table = self._questions.table.hstack(self._answers[0].drop("caveats"))
        total = pl.col("time_ms") * pl.col("calls")
        table = table.with_columns(total_ms=total, call_share=(pl.col("calls") / pl.sum("calls")).fill_nan(None))
        if self._is_traced:
            table = table.hstack(compare_kernels(self._questions.queries, self.document.name_picked_kernels(table)))
        # What a trace measured counts before what the file promises.
        weights = [*([MEASURED] if self._is_traced else []), "total_ms", "calls"]
        ranked = table.sort(weights, descending=True, nulls_last=True, maintain_order=True)
        return table if self.workload.is_list else ranked

    @cached_property
    def _unused(self) -> pl.DataFrame | None:
        """The entries that no answer gives. A document that reads its files on demand does not list them."""
        if self.document.table_names[0] != self.document.entries_name:
            return None
        own, answered = self.document.answer_links[self.document.table_names[0]]
        unused = self.document.table().join(
            self._main, left_on=own, right_on=answered, how="anti", maintain_order="left"
        )
        if not self.gpus[1:]:
            return unused
        # An entry for another GPU could not have been used.
        named = self.document.name_gpus(self.document.entries).with_columns(self.document.entries["id"])
        fitting = [
            gpu for gpu in map(Gpu._make, named.drop("id").unique().rows()) if any(map(gpu.fits, self._possible))
        ]
        ours = named.join(pl.DataFrame(fitting, named.drop("id").schema, orient="row"), Gpu._fields, nulls_equal=True)
        return unused.filter(pl.col("id").is_in(ours["id"].implode()))

    @property
    def _aside(self) -> pl.DataFrame:
        return self.workload.table().join(self._questions.table, on="id", how="anti", maintain_order="left")

    def _build_table(self, name: str) -> pl.DataFrame:
        if name == "other_kernel":
            rows = self._main.filter(~pl.col("ran_as_tuned"))
            words = map(describe_other_kernel, rows["picked_kernel"], rows["ran_kernel"])
            return rows.with_columns(what_differs=pl.Series(words, dtype=pl.String))
        if name == "unused" and self._unused is not None:
            return self._unused
        return self.workload.table(name) if name == "unreadable" else self._aside if name == "set_aside" else self._main

    def __repr__(self) -> str:
        return make_printable(f"<Coverage: {self.summary().sentence}>")
