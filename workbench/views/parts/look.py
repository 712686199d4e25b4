"""How a table's columns are headed and their values written."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from workbench.core import units
from workbench.core.summary import Tone

#: The column of those words of a problem that are no `name=value`.
OTHER_WORDS = "problem_words"
TONES: dict[str, dict[str, Tone]] = {
    "change": {"changed": "warn", "added": "good", "removed": "bad"},
    "verdict": {"slower": "bad", "faster": "good", "inconclusive": "plain"},
    "severity": {"error": "bad", "warning": "warn", "info": "plain"},
}


@dataclass(frozen=True)
class Look:
    """How columns differ from the default, by name."""

    headings: Mapping[str, str] = field(default_factory=dict)
    #: These rewrite a value. Its tooltip keeps it whole.
    texts: Mapping[str, Callable[[Any], str]] = field(default_factory=dict)
    #: What stands for a null.
    missing: Mapping[str, str] = field(default_factory=dict)
    #: These put values in pills.
    tones: Mapping[str, Mapping[str, Tone]] = field(default_factory=dict)
    #: These give a colour to show before a value.
    swatches: Mapping[str, Callable[[str], str]] = field(default_factory=dict)
    #: The columns that stand for `problem` in a table that has them all. None means those of the open document.
    problem_columns: Sequence[str] | None = None
    #: This makes such columns for a table that has only the text. Where it gives None, the text is split into words.
    split_problems: Callable[[pl.Series], pl.DataFrame | None] = lambda _: None
    #: The problem columns that are shown only where nothing else tells two rows apart.
    minor: Collection[str] = ()
    #: This writes a problem briefly, for the labels of a chart.
    label_problem: Callable[[str], str] = str

    def write_heading(self, name: str) -> str:
        return self.headings.get(name) or units.format_heading("problem" if name == OTHER_WORDS else name)

    def write_text(self, name: str, value: object) -> str:
        if value is None:
            return self.missing.get(name, "")
        rewrite = self.texts.get(name)
        return units.make_printable(rewrite(value)) if rewrite else units.format_cell(name, value)

    def get_tones(self, name: str) -> Mapping[str, Tone]:
        return self.tones.get(name) or TONES.get(name, {})

    def is_minor(self, name: str) -> bool:
        return name in self.minor or name.endswith("_stride")


def split_by_entries(*tables: pl.DataFrame) -> Callable[[pl.Series], pl.DataFrame | None]:
    """Make a `Look.split_problems` that finds each text among rows of `problem` and its columns."""

    def split(texts: pl.Series) -> pl.DataFrame | None:
        known = pl.concat(tables, how="diagonal_relaxed").unique("problem", keep="first", maintain_order=True)
        found = texts.alias("problem").to_frame().join(known, on="problem", maintain_order="left")
        return found.drop("problem") if found.height == len(texts) else None

    return split
