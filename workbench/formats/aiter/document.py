"""A tuned table as a document."""

import shlex
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import polars as pl
from typing_extensions import Self

from workbench.core.document import Document
from workbench.core.edits import Edit
from workbench.core.errors import EditError, SaveRefused
from workbench.core.findings import Finding
from workbench.core.origin import Origin
from workbench.core.source import Source
from workbench.core.summary import Summary, counted
from workbench.core.tree import OnDisk
from workbench.core.units import count
from workbench.formats.aiter import columns, edit, read
from workbench.formats.aiter.check import Checker
from workbench.formats.aiter.joined import Joined
from workbench.formats.aiter.neighbours import collisions_in_place
from workbench.formats.aiter.resolve import TunedAnswer, resolve
from workbench.formats.aiter.rows import gpu_name
from workbench.formats.aiter.table_file import TableFile

_OUTCOME = ("winner", "backend", "time_ms", "tflops", "error_share", "in_force")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TunedTable(Document):
    """An entry is named by its `id`, or by its `problem`, which means every row with that key."""

    kind = "aiter-tuned"
    title = "tuned AITER table"
    _internal = ("joins", "next_id", "gpus", "kernels", "of")

    #: One for a file, and one per family for a folder.
    joins: tuple[Joined, ...]
    #: Ids are never used twice, even after the last row is removed.
    next_id: int = 0

    @classmethod
    def of(cls, source: Source) -> Self:
        file = read.read(source)
        return cls(origin=Origin(source), joins=(Joined(file.family, (file,)),), next_id=file.cells.height)

    @property
    def family(self) -> str | None:
        """None where the file's name does not tell it, and for a folder of several."""
        return (self.joins[0].family.name or None) if len(self.joins) == 1 else None

    @property
    def key(self) -> tuple[str, ...]:
        """The columns that a row is looked up by."""
        return tuple(map(self._spelling, self._key))

    def resolve(self, problem: str) -> TunedAnswer:
        return resolve(self.joins, problem)

    def remove_entry(self, entry: edit.Entry | Iterable[edit.Entry]) -> Self:
        """Remove one entry or many, as one edit. AITER then pads to another row, or runs a default kernel."""
        if self.read_only:
            raise EditError(f"{self.name} is a folder, which is read-only. Load the file that has the row.")
        rows = edit.find(self.joins[0].rows, entry)
        if rows.is_empty():
            return self
        ids = rows["id"].to_list()
        label = f"Remove {rows['problem'][0] if len(ids) == 1 else count(len(ids), 'entry')}"
        record = Edit.call(label, "remove_entry", ids[0] if len(ids) == 1 else ids)
        return self._with(record, edit.patched(self._file, dict.fromkeys(ids), {}))

    def repair(self) -> Self:
        if self.read_only or not self._file.faults:
            return self
        return self._with(Edit.call("Write the file as AITER does", "repair"), edit.repaired(self._file))

    def to_bytes(self) -> bytes:
        return self._file.encoding.encode("".join(self._file.lines))

    def save_refusal(self) -> SaveRefused | None:
        if self.read_only:
            return super().save_refusal()
        if faults := self._file.faults:
            return SaveRefused(f"AITER would misread {self.name}. {faults[0].message} Repair it first.", "repair")
        if (colliding := self.joins[0].collisions).height:
            return SaveRefused(
                f"AITER would raise on {self.name}: line {colliding['line'][0]} has the key of an earlier row. "
                "Remove one of the two first."
            )
        return None

    @property
    def table_names(self) -> tuple[str, ...]:
        return ("entries",)

    def brief_columns(self, name: str | None = None) -> tuple[str, ...]:
        if self.joins[0].batch_size != "M":
            return ("problem", "backend", "time_ms")
        rows, sizes = self.table(), [self._spelling(name) for name in self._key if name in columns.SIZES]
        varying = [name for name in self.key if name not in sizes and rows[name].n_unique() > 1]
        if set(varying) - set(columns.GPU):
            return ("problem", "backend", "time_ms")
        return (*varying, *sizes, "backend", "time_ms", *([] if varying else ["winner"]))

    @cached_property
    def gpus(self) -> tuple[str, ...]:
        rows = (joined.rows.filter("in_force").select(gpu_name(joined.key).unique()) for joined in self.joins)
        return tuple(sorted({name for names in rows for name in names.to_series() if name}))

    @cached_property
    def kernels(self) -> pl.DataFrame:
        """A row's `id` beside each `kernel` that it runs."""
        return self.table().select("id", kernel=pl.col("winner").str.split(" + ")).explode("kernel").drop_nulls()

    def summary(self) -> Summary:
        rows = self.table()
        gpus = f" for {', '.join(self.gpus)}" if 0 < len(self.gpus) < 4 else ""
        gpus = gpus or (f" for {len(self.gpus)} GPUs" if self.gpus else "")
        figures = (
            counted("kernels", self.kernels["kernel"].n_unique()),
            counted("with no time", rows["time_ms"].null_count(), "warn"),
            counted("not used", int((~rows["in_force"]).sum()), "warn"),
        )
        sentence = f"{count(rows.height, 'entry')}{self._extent}{gpus}."
        return Summary(sentence, figures, tuple(self._obstacles()), tuple(self._small_print()))

    @property
    def _extent(self) -> str:
        return f" of {self.family}" if self.family else ""

    def _obstacles(self) -> Iterator[str]:
        if refusal := self.save_refusal():
            yield str(refusal)

    def _small_print(self) -> Iterator[str]:
        family = self.joins[0].family
        if not (family.variable and family.key):
            yield f"The key is assumed to be {', '.join(self.key)}."

    def _usage(self) -> str:
        if not (variable := self.joins[0].family.variable):
            return "# Name the file for its family, and put it in aiter/configs/model_configs/."
        return (
            "# This replaces all of the family's shipped tables. To keep some, list them too, with : between.\n"
            f"export AITER_CONFIG_{variable}={shlex.quote(str(self._usable_path))}"
        )

    @property
    def _file(self) -> TableFile:
        return self.joins[0].files[0]

    @property
    def _key(self) -> tuple[str, ...]:
        return columns.ordered([name for joined in self.joins for name in joined.key])

    def _spelling(self, name: str) -> str:
        return self.joins[0].family.spelling(name) if len(self.joins) == 1 else name

    def _with(self, record: Edit, file: TableFile) -> Self:
        return self._edited(record, joins=(replace(self.joins[0], files=(file,)),))

    def _build_table(self, name: str) -> pl.DataFrame:
        parts = (joined.rows.with_columns(family=pl.lit(joined.family.name)) for joined in self.joins)
        rows = pl.concat(parts, how="diagonal_relaxed").drop("clash", "hidden_by", "answered_by", "misspelt")
        place = ("family", "file", "line") if self.read_only else ("line",)
        first = ("id", "problem", *self._key, *_OUTCOME, *place)
        return rows.select(*first, pl.exclude(*first, "family", "file")).rename(
            {n: self._spelling(n) for n in self._key}
        )

    def _check_with_neighbours(self) -> Iterable[Finding]:
        place = OnDisk(self.path) if self.path else self.origin.place
        return collisions_in_place(self._file, place) if place and not self.read_only else ()

    def _check(self) -> Iterator[Finding]:
        for joined in self.joins:
            yield from Checker(joined).findings()
