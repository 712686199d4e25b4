"""What a model asks of its libraries: distinct problems, and how often each is called."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl

from workbench.core.gpus import UNKNOWN_GPU, Gpu
from workbench.core.summary import Summary, counted
from workbench.core.tabular import Tabular
from workbench.core.units import count, printable

_NAMED = 3


class Asked(NamedTuple):
    """One problem. `subject` is the problem as its format has it, and `problem` the same as text.

    `detail` tells apart what the text does not, and `remark` says what the line left open.
    `unclear` says why no file can answer it, such as an option that changes the kernel in a way that we do not model.
    Such a problem is still counted. `logged_miss` is set where the log itself says that the library found no entry.
    """

    library: str
    problem: str
    subject: object
    calls: float = 1
    detail: str = ""
    name: str | None = None
    remark: str = ""
    gpu: Gpu = UNKNOWN_GPU
    unclear: str = ""
    logged_miss: bool = False


class Unreadable(NamedTuple):
    """A line that looks like a problem. `lines` counts those like it."""

    place: str
    cause: str
    text: str = ""
    lines: int = 1


@dataclass(eq=False, repr=False)
class Workload(Tabular):
    """A row per distinct problem, the most called first. `skipped` counts the lines that are no problem."""

    _internal = ("asked", "gpu", "is_list", "remarks", "files")

    name: str
    asked: Sequence[Asked]
    skipped: int = 0
    unreadable: Sequence[Unreadable] = ()
    remarks: Sequence[str] = ()
    gpu: Gpu = UNKNOWN_GPU
    #: A list that was given to `coverage` keeps its order, and its repeats.
    is_list: bool = False
    files: Sequence[str] = field(default_factory=tuple)

    @property
    def table_names(self) -> tuple[str, ...]:
        return ("problems", *(["unreadable"] if self.unreadable else []))

    def brief_columns(self, name: str | None = None) -> tuple[str, ...]:
        return Unreadable._fields if name == "unreadable" else ("problem", "library", "calls")

    def summary(self) -> Summary:
        table = self.table()
        libraries = ", ".join(table["library"].unique(maintain_order=True))
        sentence = f"{count(table.height, 'problem')} in {calls_text(calls_in(table))}, of {libraries}."
        damaged = sum(line.lines for line in self.unreadable)
        figures = (counted("other lines", self.skipped), counted("unreadable", damaged, "bad"))
        warnings = [f"Left out {line.place}: {line.cause}" for line in self.unreadable[:_NAMED]]
        if more := damaged - len(warnings):
            warnings.append(f"{count(more, 'more line')} could not be read either. See the table of unreadable lines.")
        if not self.asked:
            sentence = f"No problem in {count(self.skipped + damaged, 'line')}."
            warnings.append(f"{self.name} has no problem. Check that the library's logging was switched on.")
        return Summary(sentence, figures, tuple(warnings), tuple(self.remarks))

    def _build_table(self, name: str) -> pl.DataFrame:
        if name == "unreadable":
            rows = pl.DataFrame(list(self.unreadable), list(Unreadable._fields), orient="row")
            return rows.with_columns(id=pl.int_range(pl.len()))
        table = problems_table(self.asked)
        is_whole = all(one.calls % 1 == 0 and one.calls < 1 << 53 for one in self.asked)
        return table.cast({"calls": pl.Int64}) if is_whole else table

    def __repr__(self) -> str:
        return printable(f"<Workload {self.name}: {self.summary().sentence}>")


def problems_table(asked: Iterable[Asked]) -> pl.DataFrame:
    schema = dict.fromkeys(("problem", "library", "name", "detail"), pl.String) | {"calls": pl.Float64}
    rows = [(one.problem, one.library, one.name, one.detail or None, float(one.calls)) for one in asked]
    table = pl.DataFrame(rows, schema, orient="row")
    is_shared = pl.col("detail").n_unique().over("library", "problem") > 1
    told_apart = pl.concat_str(pl.when(is_shared).then("detail"), "problem", separator=" ", ignore_nulls=True)
    return table.select(pl.int_range(pl.len()).alias("id"), told_apart.alias("problem"), "library", "calls", "name")


def calls_in(rows: pl.DataFrame) -> float:
    return float(rows["calls"].sum())


def calls_text(calls: float) -> str:
    return f"{calls:,.15g} call{'' if calls == 1 else 's'}"


def share_text(part: float, whole: float) -> str:
    """Never rounded to all or nothing."""
    share = part / whole if whole else 0
    return "under 0.1%" if 0 < share < 0.0005 else "over 99.9%" if 0.9995 <= share < 1 else f"{share:.1%}"
