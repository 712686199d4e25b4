"""The idea under every tuning format: for this problem, run that kernel; it took so long."""

from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from typing import ClassVar, Literal, NamedTuple

import polars as pl

from workbench.core.columns import spell_values
from workbench.core.errors import WorkbenchError
from workbench.core.parallel import pause_collector
from workbench.core.summary import Summary, build_count_figure
from workbench.core.units import count
from workbench.model.stored_file import StoredFile

#: The columns that every table of entries or candidates starts with.
LEADING_COLUMNS = ("id", "problem", "kernel", "time_ms", "in_force")


class Terms(NamedTuple):
    """A format's own words, for sentences."""

    entry: str = "entry"
    kernel: str = "kernel"
    problem: str = "problem"
    #: The outcome of a look-up that hits by rounding or by a wildcard, and the same within a sentence.
    near: str = "rounded"
    near_words: str = "a rounded size"
    miss: str = "miss"


class Entries(StoredFile):
    """The part of a document that lists its entries, with each problem and each kernel as typed columns."""

    #: The format's own word for its table of entries, or None if it has no entries.
    entries_name: ClassVar[str | None] = "entries"
    #: The column that says how good an entry is. A higher perf is better, and has no unit.
    measure: ClassVar[Literal["time_ms", "perf"] | None] = "time_ms"

    def _read_entries(self) -> pl.DataFrame:
        """Give a row for each entry, with `id`, `kernel`, and whatever else is cheap to give.

        Without `problem`, it is spelt from `problem_columns`. Without `in_force`, the first row of a problem is.
        """
        raise WorkbenchError(f"{self.name} is a {self.title}, which has no entries.")

    def _derive_columns(self) -> pl.DataFrame:
        """Give the further columns that take work, such as those parsed from names. This runs on first use."""
        return pl.DataFrame()

    @property
    def problem_columns(self) -> tuple[str, ...]:
        """The typed columns of `table("entries")` that together tell any two problems apart."""
        return ()

    @property
    def kernel_columns(self) -> tuple[str, ...]:
        """The typed columns of `table("entries")` that hold the kernel's parameters, the weightiest first."""
        return ()

    @property
    def terms(self) -> Terms:
        return Terms()

    @property
    def header(self) -> Mapping[str, object]:
        """What the file says outside its entries."""
        return {}

    @property
    def scopes(self) -> tuple[str, ...]:
        """What the file is for, such as a GPU. It is empty where the file does not say, or serves anything."""
        return ()

    @property
    def sibling_key(self) -> Hashable | None:
        """A value that is equal for the files that the library consults together, between which an entry can move."""
        return None

    @property
    def scope_columns(self) -> Mapping[str, str]:
        """What the file says once for all of its entries, which tells them apart when many files are stacked."""
        return {}

    @cached_property
    def entries(self) -> pl.DataFrame:
        """The entries without their derived columns, which is all that most work needs."""
        with pause_collector():
            entries = self._read_entries()
        if "problem" not in entries and "problem" in self.entry_key:
            entries = entries.with_columns(problem=self.spell_problems(entries))
        if "time_ms" not in entries:
            entries = entries.with_columns(time_ms=pl.lit(None, pl.Float64))
        if "in_force" not in entries:
            entries = entries.with_columns(in_force=pl.struct(self.entry_key).is_first_distinct())
        return entries

    @cached_property
    def derived_columns(self) -> pl.DataFrame:
        with pause_collector():
            return self._derive_columns()

    @property
    def entry_key(self) -> tuple[str, ...]:
        """The columns by which the library looks an entry up. One is `scope`, where each entry has its own."""
        return ("problem",)

    def spell_problems(self, rows: pl.DataFrame) -> pl.Expr:
        """Write the problem of each of these rows as text."""
        if "problem" in rows:
            return pl.col("problem")
        return spell_values(self.problem_columns)

    def list_kernel_names(self) -> pl.DataFrame:
        """List an entry's `id` beside the name of each `kernel` that it runs. A kernel in a pool has no id."""
        return self.entries.select("id", "kernel")

    def select_columns(self, names: Sequence[str]) -> pl.DataFrame:
        """Give these columns of every entry, deriving only if one of them needs that."""
        is_derived = not set(names) <= set(self.entries.columns)
        return (self.entries.with_columns(self.derived_columns.get_columns()) if is_derived else self.entries)[
            list(names)
        ]

    @property
    def table_names(self) -> tuple[str, ...]:
        return ("entries",)

    def summary(self) -> Summary:
        kernels = build_count_figure("kernels", self.entries["kernel"].drop_nulls().n_unique())
        return Summary(f"{count(self.entries.height, self.terms.entry)}.", (kernels,))

    def _find_table(self, name: str | None) -> str:
        return super()._find_table(self.entries_name or name if name == "entries" else name)

    def _build_table(self, name: str) -> pl.DataFrame:
        return self._order_columns(self.entries.with_columns(self.derived_columns.get_columns()))

    def _order_columns(self, table: pl.DataFrame) -> pl.DataFrame:
        return table[
            list(dict.fromkeys((*LEADING_COLUMNS, *self.problem_columns, *self.kernel_columns, *table.columns)))
        ]

    def _pick_brief_columns(self, name: str) -> tuple[str, ...] | None:
        return (*(self.problem_columns or ["problem"]), "kernel", "time_ms") if name == self.entries_name else None
