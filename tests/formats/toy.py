"""A whole format: a line `#toy`, then lines of `problem kernel milliseconds`."""

from dataclasses import dataclass, replace

import polars as pl

from workbench.core.choices import MergeableChoices
from workbench.core.document import Document
from workbench.core.findings import Finding
from workbench.core.origin import Origin
from workbench.core.summary import Summary
from workbench.core.tabular import row_id
from workbench.formats import Format


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Toy(Document):
    kind, title, table_names = "toy", "toy table", ("entries",)

    lines: tuple[str, ...]

    def summary(self):
        return Summary(f"{len(self.lines)} toys.")

    def to_bytes(self):
        return "".join(f"{line}\n" for line in ("#toy", *self.lines)).encode()

    def _build_table(self, name):
        rows = [(row_id(problem), problem, kernel, float(time)) for problem, kernel, time in map(str.split, self.lines)]
        schema = {"id": pl.Int64, "problem": pl.String, "kernel": pl.String, "time_ms": pl.Float64}
        return pl.DataFrame(rows, schema, orient="row")

    def _check(self):
        for problem in self.table().filter(pl.col("time_ms") <= 0)["problem"]:
            yield Finding("no-time", "error", "Nothing runs in no time.", problem, "Measure it again.")


class ToyChoices(MergeableChoices[Toy]):
    measure = "time_ms"

    def _rows(self):
        return self.document.table().with_columns(choice="kernel", label="kernel")

    def take(self, theirs, pairs):
        ours, other = ({line.split()[0]: line for line in side.document.lines} for side in (self, theirs))
        merged = ours | {problem: other.get(problem) for problem in pairs["problem"]}
        return replace(self.document, lines=tuple(filter(None, merged.values()))) if pairs.height else self.document, []


class ToyFormat(Format[Toy]):
    document, choices = Toy, ToyChoices


def recognises(source):
    return source.head.startswith("#toy")


def read(source):
    return Toy(origin=Origin(source), lines=tuple(source.text().splitlines()[1:]))
