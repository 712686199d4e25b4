"""A tuned table as a document."""

import shlex
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import polars as pl
from typing_extensions import Self

from workbench.core.columns import TILE
from workbench.core.edits import Edit
from workbench.core.errors import EditError, SaveRefused
from workbench.core.findings import Finding, warn
from workbench.core.gpus import Gpu
from workbench.core.origin import Origin
from workbench.core.source import Source
from workbench.core.summary import Summary, build_count_figure
from workbench.core.tree import OnDisk
from workbench.core.units import count
from workbench.documents.document import Document
from workbench.formats.aiter import (
    check_times,
    columns,
    differences,
    edit,
    kernel_edit,
    merging,
    neighbours,
    pairing,
    read,
    work,
)
from workbench.formats.aiter.check import Checker
from workbench.formats.aiter.joined import JoinedFamily
from workbench.formats.aiter.kernel_names import parse_stages
from workbench.formats.aiter.log_syntax import AITER, Shape, ShapeSyntax
from workbench.formats.aiter.names import name_layers
from workbench.formats.aiter.neighbours import find_collisions_in_place
from workbench.formats.aiter.queries import accept_shapes, list_served_gpus
from workbench.formats.aiter.resolve import PADDED, answer_shape, read_shape
from workbench.formats.aiter.row_copying import set_columns
from workbench.formats.aiter.rows import name_gpu, read_setting, read_text
from workbench.formats.aiter.table_file import TableFile
from workbench.model.answer import MISS, Answer
from workbench.model.comparing import Comparison, DiffDetails, find_moved_scope
from workbench.model.diff import Diff
from workbench.model.entries import Terms
from workbench.model.kernel_changes import Difference
from workbench.model.kernel_choice import ChoosesKernel
from workbench.model.patch import Patch
from workbench.model.patching import MergeSides
from workbench.model.query import LISTED, Query
from workbench.problems.work import count_gemm_work

if TYPE_CHECKING:
    from workbench.plots.chart import Chart
    from workbench.plots.theme import Palette
    from workbench.views.base import Screen

_OUTCOME = ("winner", "backend", "time_ms", "tflops", "error_share", "in_force")
_FROM_BLAS = "A BLAS counts by columns, so its n was looked up as M, and its m as N."


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TunedTable(ChoosesKernel, Document):
    """One of AITER's tuned tables. An entry is named by its `id`, or all rows of one key by their `problem`."""

    kind = "aiter-tuned"
    title = "tuned AITER table"
    terms = Terms(problem="shape", near=PADDED, near_words="a padded size")
    log_syntax = ShapeSyntax()
    answer_columns: ClassVar = {"nearest": pl.String}
    timing_fields = frozenset(columns.MEASURES) - set(columns.ERRORS)
    holds_many_scopes = True

    #: One for a file, and one per family for a folder.
    joins: tuple[JoinedFamily, ...]
    #: Ids are never used twice, even after the last row is removed.
    next_id: int = 0

    @classmethod
    def recognise(cls, source: Source) -> bool:
        return read.is_tuned_table(source)

    @classmethod
    def parse(cls, source: Source) -> Self:
        file = read.read(source)
        return cls(origin=Origin(source), joins=(JoinedFamily(file.family, (file,)),), next_id=file.cells.height)

    @classmethod
    def still_reads(cls, old_path: str, new_path: str) -> bool:
        return neighbours.still_reads(old_path, new_path)

    @property
    def family(self) -> str | None:
        """The family in the file's name. It is None where the name does not tell it, and for a folder of several."""
        return (self.joins[0].family.name or None) if len(self.joins) == 1 else None

    @property
    def key(self) -> tuple[str, ...]:
        """The columns that a row is looked up by."""
        return tuple(map(self._spell_column, self._key))

    @property
    def problem_columns(self) -> tuple[str, ...]:
        has_fallbacks = columns.TAG in self.entries and (self.entries[columns.TAG] == columns.FALLBACK).any()
        return (*(["family"] if self.read_only else []), *self.key, *([columns.TAG] if has_fallbacks else []))

    @cached_property
    def kernel_columns(self) -> tuple[str, ...]:
        settings = (name for joined in self.joins for name in joined.settings if name not in self.problem_columns)
        names = dict.fromkeys(("backend", *self.derived_columns.columns, *settings))
        return tuple(sorted(names, key=differences.rank_column))

    @property
    def sibling_key(self) -> Hashable | None:
        return self.family

    @property
    def header(self) -> Mapping[str, object]:
        """Each column's heading. A folder has no one header."""
        named = zip(self._file.names, self._file.headings, strict=True) if not self.read_only else ()
        return {merging.HEADER_PREFIX + name: heading for name, heading in named if name}

    def repair(self) -> Self:
        if self.read_only or not self._file.faults:
            return self
        return self.record_edit(
            self._hold(edit.repair_file(self._file)), Edit.call("Write the file as AITER does", "repair")
        )

    def to_bytes(self) -> bytes:
        return self._file.lines.to_bytes()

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

    def _pick_brief_columns(self, name: str) -> tuple[str, ...]:
        if self.joins[0].batch_size != "M":
            return ("problem", "backend", "time_ms")
        rows, sizes = self.entries, [self._spell_column(name) for name in self._key if name in columns.SIZES]
        varying = [name for name in self.key if name not in sizes and rows[name].n_unique() > 1]
        if set(varying) - set(columns.GPU):
            return ("problem", "backend", "time_ms")
        return (*varying, *sizes, "backend", "time_ms", *([] if varying else ["winner"]))

    @cached_property
    def scopes(self) -> tuple[str, ...]:
        rows = (joined.rows.filter("in_force").select(name_gpu(joined.key).unique()) for joined in self.joins)
        return tuple(sorted({name for names in rows for name in names.to_series() if name}))

    def summary(self) -> Summary:
        rows = self.entries
        gpus = f" for {', '.join(self.scopes)}" if 0 < len(self.scopes) < 4 else ""
        gpus = gpus or (f" for {len(self.scopes)} GPUs" if self.scopes else "")
        figures = (
            build_count_figure("kernels", self.list_kernel_names()["kernel"].n_unique()),
            build_count_figure("with no time", rows["time_ms"].null_count(), "warn"),
            build_count_figure("not used", int((~rows["in_force"]).sum()), "warn"),
        )
        sentence = f"{count(rows.height, 'entry')}{self._extent}{gpus}."
        return Summary(sentence, figures, tuple(self._list_cautions()), tuple(self._list_notes()))

    @property
    def _extent(self) -> str:
        return f" of {self.family}" if self.family else ""

    def _list_cautions(self) -> Iterator[Finding]:
        if refusal := self.save_refusal():
            yield warn("refused", str(refusal))

    def _list_notes(self) -> Iterator[str]:
        family = self.joins[0].family
        if not (family.variable and family.key):
            yield f"The key is assumed to be {', '.join(self.key)}."

    def _write_usage(self, path: Path) -> str:
        if not (variable := self.joins[0].family.variable):
            return "# Name the file for its family, and put it in aiter/configs/model_configs/."
        return (
            "# This replaces all of the family's shipped tables. To keep some, list them too, with : between.\n"
            f"export AITER_CONFIG_{variable}={shlex.quote(str(path))}"
        )

    @property
    def _file(self) -> TableFile:
        return self.joins[0].files[0]

    @property
    def _key(self) -> tuple[str, ...]:
        return columns.order_key([name for joined in self.joins for name in joined.key])

    def _spell_column(self, name: str) -> str:
        return self.joins[0].family.spell_column(name) if len(self.joins) == 1 else name

    def _hold(self, file: TableFile) -> Self:
        return replace(self, joins=(replace(self.joins[0], files=(file,)),))

    def _check_with_neighbours(self) -> Iterable[Finding]:
        place = OnDisk(self.path) if self.path else self.origin.place
        return find_collisions_in_place(self._file, place) if place and not self.read_only else ()

    def _check(self) -> Iterator[Finding]:
        for joined in self.joins:
            yield from Checker(joined).list_findings()
        yield from (*check_times.find_copies(self), *check_times.find_slow_rows(self))

    # Tables and charts

    def _read_entries(self) -> pl.DataFrame:
        parts = (joined.rows.with_columns(family=pl.lit(joined.family.name)) for joined in self.joins)
        rows = pl.concat(parts, how="diagonal_relaxed").drop("clash", "hidden_by", "answered_by", "misspelt")
        first = ("id", "problem", *self._key, *_OUTCOME, *(("family", "file", "line") if self.read_only else ("line",)))
        rows = rows.select(*first, pl.exclude(*first, "family", "file"), kernel="winner")
        return rows.rename({name: self._spell_column(name) for name in self._key})

    def _derive_columns(self) -> pl.DataFrame:
        parsed, own = parse_stages(pl.concat((joined.cells for joined in self.joins), how="diagonal")), self.entries
        # Where the file has a column of a parameter's name, its cells come first.
        return pl.DataFrame(
            [
                column
                if column.name not in own
                else own[column.name].fill_null(column.cast(own.schema[column.name], strict=False))
                for column in parsed
            ]
        )

    def select_columns(self, names: Sequence[str]) -> pl.DataFrame:
        # One family has a tile in its cells, where the others have it in their kernels' names.
        return self.table("entries")[list(names)] if set(TILE) & set(names) else super().select_columns(names)

    def count_work(self, rows: pl.DataFrame) -> pl.DataFrame | None:
        gemms = work.describe_gemms(rows.rename({self._spell_column(name): name for name in self._key}), self.family)
        return None if gemms is None else count_gemm_work(gemms)

    def name_gpus(self, rows: pl.DataFrame) -> pl.DataFrame:
        arch, units = (rows.get_column(name, default=rows["id"].clear(rows.height)) for name in columns.GPU)
        return pl.DataFrame({"arch": arch.cast(pl.String), "cu_count": units})

    @property
    def size_columns(self) -> tuple[str, ...]:
        return tuple({self._spell_column(name): None for joined in self.joins if (name := joined.batch_size)})

    def name_layers(self) -> pl.Series:
        return pl.concat(name_layers(joined, with_family=len(self.joins) > 1) for joined in self.joins)

    def locate_entry(self, row: Mapping[str, Any]) -> str:
        return f"{row['file']}, line {row['line']}" if self.read_only else f"line {row['line']}"

    def list_kernel_names(self) -> pl.DataFrame:
        stages = (
            joined.cells.select("id", kernel=pl.concat_list(read_text(joined.cells, name) for name in columns.KERNELS))
            for joined in self.joins
        )
        named = pl.concat(stages).explode("kernel").drop_nulls()
        return pl.concat([named, self.entries.select("id", "kernel").drop_nulls().join(named, on="id", how="anti")])

    def list_charts(self, palette: "Palette", ids: pl.Series | None = None) -> Sequence["Chart"]:
        from workbench.formats.aiter.plots.charts import list_presets

        return [*list_presets(self, palette, ids), *super().list_charts(palette, ids)]

    def list_diff_charts(self, diff: Diff[Self], palette: "Palette") -> Sequence["Chart"]:
        from workbench.formats.aiter.plots.charts import list_diff_charts

        return list_diff_charts(diff)

    def build_screen(self) -> "Screen":
        from workbench.formats.aiter.views.screens import SCREEN

        return SCREEN

    def filter_entries(self, ids: pl.Series) -> Self:
        if not self.read_only:
            return super().filter_entries(ids)

        def keep(joined: JoinedFamily) -> JoinedFamily:
            files = (replace(file, cells=file.cells.filter(pl.col("id").is_in(ids.implode()))) for file in joined.files)
            return replace(joined, files=tuple(files))

        return replace(self, joins=tuple(map(keep, self.joins)))

    # Looking up

    def read_question(self, text: str) -> Query:
        return Query(AITER, text, read_shape(self.joins, text))

    def accept_queries(self, queries: Sequence[Query]) -> list[Query | None]:
        return accept_shapes(self.joins, queries)

    def list_gpus(self, queries: Sequence[Query]) -> Sequence[Gpu]:
        return list_served_gpus(self.joins, queries)

    def find_answer(self, query: Query, gpu: Gpu) -> Answer:
        if not isinstance(query.subject, Shape):
            return Answer(MISS, "No table here has this key.", None)
        answer = answer_shape(self.joins, query.subject, gpu)
        return answer if query.library in (AITER, LISTED) else answer.revise(answer.brief, _FROM_BLAS)

    # Comparing

    def _list_pairing_columns(self) -> Mapping[str, pl.Series]:
        def describe(joined: JoinedFamily) -> pl.DataFrame:
            used = [pl.lit(f"{name}=") + read_setting(name).replace(["", "0"], None) for name in joined.settings]
            label = pl.concat_str(pl.lit(joined.rows["winner"]), *used, separator=" ", ignore_nulls=True)
            # Two families of a folder can have the same key.
            family = f"family={joined.family.name} " if self.joins[1:] else ""
            rows = joined.rows.select(
                "backend", problem=family + pl.col("problem"), label=joined.cells.select(label).to_series()
            )
            return rows.select(
                "problem", "label", fingerprint=pl.concat_str("backend", "label", separator=" ", ignore_nulls=True)
            )

        return pl.concat(map(describe, self.joins)).to_dict()

    def align_keys(self, after: Self, *, across_scopes: bool) -> pl.DataFrame:
        old, new = self.active_entries, after.active_entries
        unpaired = old.join(new, on="problem", how="anti")["id"], new.join(old, on="problem", how="anti")["id"]
        ignored = columns.GPU if across_scopes and find_moved_scope(self, after) else ()
        if not all(map(len, unpaired)):
            return old
        found = pairing.find_partners(self.joins, after.joins, unpaired, ignored, strict=not across_scopes)
        texts = dict(new.select("id", "problem").iter_rows()) if found else {}
        renamed = {own: texts[other] for own, other in found.items()}
        return (
            old.with_columns(problem=pl.col("id").replace_strict(renamed, default=pl.col("problem"))) if found else old
        )

    def lost_scopes(self, after: Self) -> str:
        old, new = ({joined.family.name for joined in side.joins} for side in (self, after))
        gpus = (
            was
            for was in self.scopes
            if after.scopes and not any(differences.is_same_gpu(was, now) for now in after.scopes)
        )
        return ", ".join([*([] if "" in new else sorted(old - new - {""})), *gpus])

    @cached_property
    def _kernel_cells(self) -> pl.DataFrame:
        return differences.read_kernel_cells(self.joins)

    def list_differences(self, after: Self, pairs: pl.DataFrame) -> list[list[Difference]]:
        old, new = self._kernel_cells[pairs["before_position"]].drop("id"), after._kernel_cells[pairs["after_position"]]
        return list(map(differences.compare_kernel_cells, old.rows(named=True), new.rows(named=True)))

    def explain_diff(self, comparison: Comparison[Self]) -> DiffDetails:
        sides = (comparison.before, self)
        if any(side.read_only for side in sides):
            return DiffDetails()
        unused = [side.entry_digests["digest"].filter(~side.entries["in_force"]) for side in sides]
        return DiffDetails(list(differences.warn_of_differences(comparison.before.joins[0], self.joins[0], unused)))

    # Editing and merging

    def _apply(self, patch: Patch) -> Self:
        if patch.header:
            headings = {name.removeprefix(merging.HEADER_PREFIX): str(new or "") for name, new in patch.header.items()}
            return self._hold(set_columns(self.joins[0], headings)).apply(replace(patch, header={}))
        next_id = max(self.next_id, max(patch.put, default=-1) + 1)
        return replace(self._hold(edit.apply_rows(self._file, patch)), next_id=next_id)

    @property
    def build_columns(self) -> Sequence[str]:
        return [name for name in self._key if name in columns.BUILT_FOR]

    def read_kernel_parameters(self, ids: Sequence[int]) -> list[Mapping[str, object]]:
        rows = pl.DataFrame({"id": ids}, {"id": pl.Int64}).join(self.entries, on="id", maintain_order="left")
        return [{name: row[name] for name in self.joins[0].settings} for row in rows.rows(named=True)]

    def _write_kernel(self, ids: Sequence[int], like: int | None, parameters: Mapping[str, Any]) -> Self:
        if self._file.faults:
            raise EditError(f"AITER would misread {self.name}. {self._file.faults[0].message} Repair it first.")
        table = self.joins[0]
        cells, wanted = kernel_edit.split_parameters(table, self.kernel_columns, parameters)
        in_names = [name for name in self.kernel_columns if name not in table.settings]
        donors = {row: row if like is None else like for row in kernel_edit.list_with_repeats(table, ids)}
        if wanted:
            find = cache(lambda row: kernel_edit.find_kernel(self.rank_neighbours([row]), in_names, wanted))
            donors = {row: find(donor) for row, donor in donors.items()}
        return self.apply(Patch(dict(kernel_edit.write_lines(table, donors, cells))))

    def plan_copy(self, theirs: Self, pairs: pl.DataFrame) -> Patch:
        return merging.plan_rows(self.joins[0], theirs.joins[0], pairs, self.next_id)

    def prepare_merge(self, theirs: Self) -> tuple[Self, Self, list[str]]:
        (own,), (other,) = self.joins, theirs.joins
        merging.refuse_other_family(own, other, (self.name, theirs.name))
        notes = [] if self.family and theirs.family else ["A file's name tells no family. Check that both are of one."]
        notes += pairing.describe_key_change(own, other)
        idle = theirs.entry_digests.filter(~other.rows["in_force"] & other.rows["answered_by"].is_null())
        if unused := idle.join(self.entry_digests, on="digest", how="anti").height:
            notes.append(f"Left out: {count(unused, 'row')} of {theirs.name} that AITER does not use.")
        if (repaired := self.repair()) is not self:
            return repaired, theirs, [f"{self.name} was repaired first.", *notes]
        return self, theirs, notes

    def finish_merge(self, sides: MergeSides[Self]) -> Patch:
        """Without a base, add their rows for further activations, which are stored though they are not in force."""
        theirs = sides.theirs.joins[0].rows.drop_nulls("answered_by")
        lacking = theirs.join(self.joins[0].rows, on="problem", how="anti", maintain_order="left")
        if sides.base or lacking.is_empty():
            return Patch()
        return self.plan_copy(sides.theirs, lacking.select("problem", after_id="id", before_id=pl.lit(None, pl.Int64)))

    def depends_on_header(self, field: str, value: object) -> bool:
        """A row can gain a column, but it would lose what it has in one that goes."""
        return value is None

    def read_fields(self, ids: pl.Series) -> list[Mapping[str, object]]:
        return merging.read_cells(self.joins[0], ids)

    def pick_annotations(self, names: Collection[str]) -> set[str]:
        return set(names) - ({*columns.KNOWN, *self.joins[0].settings} - set(self._key).intersection(columns.KEYS))

    def plan_annotations(self, changes: Mapping[int, Mapping[str, object]]) -> Patch:
        return merging.plan_cells(self._file, changes)

    def list_leftovers(self, base: Self | None) -> Counter[str]:
        return merging.list_unused(self.joins[0], (base or self)._file.names)

    def _digest_entries(self) -> pl.Series:
        return pl.concat(map(merging.digest_rows, self.joins))
