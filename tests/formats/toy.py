"""A whole format: a line `#toy GPU`, and then lines of `M N kernel milliseconds`. A kernel is named like `t64x32`."""

import polars as pl

from workbench.core.findings import Finding
from workbench.documents.line_document import LineDocument

COLUMNS = {"id": pl.Int64, "M": pl.Int64, "N": pl.Int64, "kernel": pl.String, "time_ms": pl.Float64}


class Toy(LineDocument):
    kind, title = "toy", "toy table"
    problem_columns, kernel_columns = ("M", "N"), ("tile_m", "tile_n")

    @classmethod
    def recognise(cls, source):
        return source.head.startswith("#toy")

    @property
    def scopes(self):
        return tuple(self.lines[0].split()[1:])

    def _read_entries(self):
        rows = [(line, *text.split()) for line, text in self.lines.items() if not text.startswith("#")]
        return pl.DataFrame(rows, list(COLUMNS), orient="row").cast(COLUMNS)

    def _derive_columns(self):
        tile = self.entries["kernel"].str.extract_groups(r"t(?<tile_m>\d+)x(?<tile_n>\d+)")
        return tile.struct.unnest().cast(pl.Int64)

    def _check(self):
        for problem in self.entries.filter(pl.col("time_ms") <= 0)["problem"]:
            yield Finding("no-time", "error", "Nothing runs in no time.", problem, "Measure it again.")
