"""How a document answers a whole workload, and what is left to tune."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Protocol

import polars as pl

from workbench.core.errors import WorkbenchError
from workbench.core.gpus import UNKNOWN_GPU, Gpu
from workbench.core.lookup import UNCLEAR, Lookup
from workbench.core.notation import Notation, Record
from workbench.core.parallel import collector_paused
from workbench.core.source import Source
from workbench.core.summary import Figure, Summary, counted
from workbench.core.tabular import Tabular
from workbench.core.tuner_files import TunerFiles, tuner_files
from workbench.core.units import count, duration, printable
from workbench.core.workload import Asked, Workload, calls_in, calls_text, share_text

#: A workload; a log, or a CSV or list, as a file or a text; a frame; a list; or a mapping from problems to calls.
Problems = Workload | Source | str | os.PathLike[str] | pl.DataFrame | Iterable[str | Record]


class Writer(Protocol):
    def __call__(self, outputs: Mapping[Path, bytes], inputs: Iterable[str], *, overwrite: bool) -> list[Path]: ...


class Questions(NamedTuple):
    """The part of a workload that a document is asked. `table` has their rows of the workload's."""

    asked: list[Asked]
    table: pl.DataFrame

    @classmethod
    def of(cls, lookup: Lookup, workload: Workload) -> "Questions":
        taken = taken_by(lookup, workload)
        kept = pl.Series([one is not None for one in taken], dtype=pl.Boolean)
        return cls([one for one in taken if one], workload.table().cast({"calls": pl.Float64}).filter(kept))


def taken_by(lookup: Lookup, workload: Workload) -> list[Asked | None]:
    """Each problem as this look-up is asked it. What its line left unclear stays unclear in any library's terms."""
    pairs = zip(lookup.takes(workload.asked), workload.asked, strict=True)
    return [one and one._replace(unclear=one.unclear or logged.unclear) for one, logged in pairs]


def possible_gpus(workload: Workload, served: Iterable[Gpu]) -> list[Gpu]:
    fitting = (workload.gpu.over(gpu) for gpu in served if gpu.fits(workload.gpu))
    return list(dict.fromkeys(fitting)) or [workload.gpu]


def ask_for_gpu(gpus: Sequence[Gpu]) -> str:
    names = ", ".join(map(str, gpus[:5])) + (" and others" if gpus[5:] else "")
    return f"The answer differs for {names}, so name your GPU: with --arch, arch= or the Coverage tab's menu."


def differing_rows(tables: Sequence[pl.DataFrame], columns: Sequence[str]) -> pl.Series:
    """For tables of the same problems on several GPUs, whether a row differs in any of these columns."""
    first, *others = tables
    apart = (first[name].ne_missing(other[name]) for other in others for name in columns)
    return pl.select(pl.any_horizontal(pl.repeat(False, first.height), *apart)).to_series()


def as_unclear(answers: pl.DataFrame, reasons: pl.Expr) -> pl.DataFrame:
    """Without the answer in each row that has one of the `reasons`."""
    return answers.with_columns(pl.when(reasons.is_null()).then(pl.all())).with_columns(
        pl.col("outcome").fill_null(UNCLEAR), reason=pl.coalesce(reasons, "reason")
    )


def answers_of(lookup: Lookup, asked: Sequence[Asked], gpu: Gpu) -> pl.DataFrame:
    with collector_paused():
        answers = lookup.answers(asked, gpu)
    if any(one.unclear for one in asked):
        answers = as_unclear(answers, pl.lit(pl.Series([one.unclear or None for one in asked], dtype=pl.String)))
    return answers.with_columns(found=~pl.col("outcome").is_in([lookup.missed, UNCLEAR]))


def set_aside_note(rows: pl.DataFrame) -> Iterator[str]:
    if rows.height:
        libraries = ", ".join(rows["library"].unique(maintain_order=True))
        amount = f"{count(rows.height, 'problem')} in {calls_text(calls_in(rows))}"
        yield f"Set aside {amount}, of another library or family ({libraries})."


class Coverage(Tabular):
    """A row per problem: its `calls`, `found`, `outcome`, and the `entry` that answers. The costliest come first."""

    _internal = ("lookup", "gpus", "tuner_files", "called", "gpu_question")

    def __init__(self, lookup: Lookup, workload: Workload, notations: Sequence[Notation], write: Writer) -> None:
        self.lookup, self.workload, self._notations, self._write = lookup, workload, notations, write
        self._questions = Questions.of(lookup, workload)

    @property
    def table_names(self) -> tuple[str, ...]:
        others = {
            "unused": self._unused is not None,
            "set_aside": self.set_aside,
            "unreadable": self.workload.unreadable,
        }
        return (self.lookup.table_name, *(name for name, is_there in others.items() if is_there))

    @property
    def set_aside(self) -> int:
        """How many problems are of another library."""
        return len(self.workload.asked) - len(self._questions.asked)

    @property
    def total_ms(self) -> float:
        """Time times calls, summed over the problems that have a time."""
        return float(self._main["total_ms"].sum())

    @cached_property
    def gpus(self) -> list[Gpu]:
        return list(dict.fromkeys(self.lookup.gpus(self._questions.asked)))

    @cached_property
    def called(self) -> Tabular:
        return self.lookup.narrowed(self._main["row_id"].drop_nulls())

    @property
    def gpu_question(self) -> str:
        """The request to name the GPU, if several could be meant and their answers differ."""
        return ask_for_gpu(self._possible) if self._answers[1].any() else ""

    def write_missing(
        self, path: str | os.PathLike[str], *, rounded: bool = False, padded: bool = False, overwrite: bool = False
    ) -> list[Path]:
        """Write the misses for the library's tuner, most called first. `rounded` adds all that is not tuned exactly.

        With `padded`, the sizes are those that the library pads to, of which fewer answer as many calls.
        Where the tuner takes a file for each family, further ones are written beside this.
        A tuning file is replaced only with `overwrite`.
        """
        texts = self.tuner_files(Path(path).name, rounded=rounded, padded=padded).texts
        outputs = {Path(path).with_name(name): text.encode() for name, text in texts.items()}
        inputs = [*self.workload.files, str(getattr(self.lookup.document, "path", None) or "")]
        return self._write(outputs, inputs, overwrite=overwrite)

    def tuner_files(self, name: str, *, rounded: bool, padded: bool = False) -> TunerFiles:
        if self.gpu_question:
            raise WorkbenchError(self.gpu_question)
        outcome = pl.col("outcome")
        wanted = self._main.filter(~outcome.is_in(["exact", UNCLEAR]) if rounded else outcome == self.lookup.missed)
        by_id = dict(zip(self._questions.table["id"], self._questions.asked, strict=True))
        ids = wanted.sort("calls", "id", descending=[True, False])["id"]
        return tuner_files(name, [by_id[number] for number in ids], self._notations, padded=padded)

    def brief_columns(self, name: str | None = None) -> tuple[str, ...]:
        if name == "unused":
            return self.lookup.document.brief_columns()
        if name in ("set_aside", "unreadable"):
            return self.workload.brief_columns(name)
        return self.lookup.brief_columns(self._main)

    def summary(self) -> Summary:
        table, lookup, read = self._main, self.lookup, self.workload.summary()
        exact, near = table.filter(outcome="exact"), table.filter("found", pl.col("outcome") != "exact")
        missed, unclear, whole = table.filter(outcome=lookup.missed), table.filter(outcome=UNCLEAR), calls_in(table)
        answered = table.height - unclear.height
        sentences = [lookup.sentence(exact.height, near.height, answered)] if answered else []
        sentences += [f"{count(unclear.height, lookup.noun)} cannot be answered."] if unclear.height else []
        sentence = " ".join(sentences) or "Nothing to look up."
        if whole and (table["calls"] != 1).any():
            parts = {"exact": exact, lookup.near: near, "missed": missed, UNCLEAR: unclear}
            told = (f"{share_text(calls_in(rows), whole)} {name}" for name, rows in parts.items() if rows.height)
            sentence += f" Of {calls_text(whole)}: {', '.join(told)}."
        figures = [counted("missed", missed.height, "bad")]
        figures += [counted(UNCLEAR, unclear.height, "warn")] if unclear.height else []
        figures += [Figure("weighted time", duration(self.total_ms))] if table["total_ms"].count() else []
        is_for_one = len(self._possible) == 1 and self._possible[0] != UNKNOWN_GPU and self.gpus
        notes = (
            *([f"The answers are for {self._possible[0]}."] if is_for_one else ()),
            *self._about_times(),
            *set_aside_note(self._aside),
            *lookup.notes(table),
            *read.notes,
        )
        notes += (f"Skipped {count(self.workload.skipped, 'other line')}.",) if self.workload.skipped else ()
        return Summary(sentence, tuple(figures), (*read.warnings, *lookup.warnings(), *self._doubts()), notes)

    def _about_times(self) -> Iterator[str]:
        untimed = self._main.filter(pl.col("total_ms").is_null())
        if 0 < untimed.height < self._main.height:
            share = share_text(calls_in(untimed), calls_in(self._main))
            yield f"The weighted time leaves out {count(untimed.height, 'problem')} with no time, {share} of calls."

    def _doubts(self) -> Iterator[str]:
        yield from filter(None, [self.gpu_question])
        missed_then = pl.Series([one.logged_miss for one in self._questions.asked], dtype=pl.Boolean)
        if found := int((missed_then & self._answers[0]["found"]).sum()):
            yield (
                f"The log reports {count(found, self.lookup.noun)} as not found that this file answers for "
                f"{' or '.join(map(str, self._possible))}, so the log may be from another GPU or table."
            )
        if (unclear := self._main.filter(pl.col("reason") != self.gpu_question, outcome=UNCLEAR)).height:
            problem, reason = unclear.select("problem", "reason").row(0)
            yield f"{count(unclear.height, 'problem')} cannot be answered, such as {problem}: {reason}"
        if self.set_aside and not self._questions.asked:
            yield f"No problem of {self.workload.name} is for this kind of file."

    @cached_property
    def _possible(self) -> list[Gpu]:
        return possible_gpus(self.workload, self.gpus)

    @cached_property
    def _answers(self) -> tuple[pl.DataFrame, pl.Series]:
        """A row for each question, and whether its answer depends on which GPU is meant."""
        tables = [answers_of(self.lookup, self._questions.asked, gpu) for gpu in self._possible]
        differs = differing_rows(tables, ["outcome", "row_id", "entry"])
        answers = as_unclear(tables[0], pl.when(differs).then(pl.lit(ask_for_gpu(self._possible))))
        return answers.with_columns(pl.col("found").fill_null(value=False)), differs

    @cached_property
    def _main(self) -> pl.DataFrame:
        table = self.lookup.with_own_columns(self._questions.table.hstack(self._answers[0]))
        total = pl.col("time_ms") * pl.col("calls")
        table = table.with_columns(total_ms=total, call_share=(pl.col("calls") / pl.sum("calls")).fill_nan(None))
        ranked = table.sort("total_ms", "calls", descending=True, nulls_last=True, maintain_order=True)
        return table if self.workload.is_list else ranked

    @cached_property
    def _unused(self) -> pl.DataFrame | None:
        return self.lookup.unused(self._main)

    @property
    def _aside(self) -> pl.DataFrame:
        return self.workload.table().join(self._questions.table, on="id", how="anti", maintain_order="left")

    def _build_table(self, name: str) -> pl.DataFrame:
        if name == "unused" and self._unused is not None:
            return self._unused
        return self.workload.table(name) if name == "unreadable" else self._aside if name == "set_aside" else self._main

    def __repr__(self) -> str:
        return printable(f"<Coverage: {self.summary().sentence}>")
