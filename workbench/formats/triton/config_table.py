"""What the tables of vLLM, SGLang and AITER have in common as documents."""

import json
from abc import abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count as count_from
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

import polars as pl
from typing_extensions import Self

from workbench.core.edits import Edit
from workbench.core.errors import EditError, SaveRefused
from workbench.core.findings import Finding, warn
from workbench.core.origin import Origin
from workbench.core.source import Encoding, Source
from workbench.core.summary import Summary, build_count_figure
from workbench.core.units import count, make_printable
from workbench.documents.document import Document
from workbench.formats.triton import config_diff, parameters
from workbench.formats.triton.config_diff import RangeChange, compare_ranges, compare_rows, label_row
from workbench.formats.triton.config_file import ConfigFile, NewRow
from workbench.formats.triton.rows import Row, spell_ranges
from workbench.model.answer import Answer
from workbench.model.comparing import OTHER_SCOPE, Comparison, DiffDetails, SideTable
from workbench.model.diff import Diff
from workbench.model.kernel_changes import Difference, describe_differences
from workbench.model.kernel_choice import ChoosesKernel, KernelOffer, refuse_unknown_parameters
from workbench.model.patch import Patch
from workbench.model.patching import MergeSides

if TYPE_CHECKING:
    from workbench.plots.chart import Chart
    from workbench.plots.theme import Palette
    from workbench.views.base import Screen

F = TypeVar("F", bound=ConfigFile)
_ENTRIES = pl.Schema(
    {
        "id": pl.Int64,
        "problem": pl.String,
        "kernel": pl.String,
        "in_force": pl.Boolean,
        "m_range": pl.String,
        "m_from": pl.Int64,
    }
    | {"tile": pl.String, "file": pl.String, "line": pl.Int64}
)
#: The library reads no row of a file that has one of these errors.
_FATAL = ("wrong-encoding", "bad-key")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ConfigTable(ChoosesKernel, Document, Generic[F]):
    """Winners with no times, from one file or from a folder of them."""

    measure = None
    is_found_by_name = True
    answer_columns: ClassVar = dict.fromkeys(("file", "entry", "kernel", "nearest"), pl.String)
    kernel_change_note = "The table holds no times, so nothing here shows whether other parameters are faster."
    file_class: ClassVar[type[ConfigFile]]
    #: The types of all problem columns. A document has those for which it has a value.
    problem_schema: ClassVar[Mapping[str, type[pl.DataType]]]

    files: tuple[F, ...]

    @classmethod
    def parse(cls, source: Source) -> Self:
        files: tuple[Any, ...] = (cls.file_class.read(source),)
        return cls(origin=Origin(source), files=files)

    @abstractmethod
    def write_question(self, entry: Mapping[str, Any]) -> str:
        """Write a question that a row of `entries` answers."""

    @cached_property
    def rows(self) -> dict[int, tuple[F, Row]]:
        """Each entry with its file, by id."""
        return {row.id: (file, row) for file in self.files for row in file.rows}

    @cached_property
    def _by_name(self) -> dict[str, F]:
        return {file.name: file for file in self.files}

    @cached_property
    def problem_columns(self) -> tuple[str, ...]:
        names = [name for name in self.problem_schema if name in self.entries]
        is_ambiguous = (
            self.read_only and self.entries.select(*names, "file").n_unique() > self.entries[names].n_unique()
        )
        return (*names, *(["file"] if is_ambiguous else []))

    @property
    def kernel_columns(self) -> tuple[str, ...]:
        return tuple(self.derived_columns.columns)

    @property
    def first_axes(self) -> tuple[str, ...]:
        size = "M" if "M" in self.problem_columns else "m_from"
        return size, parameters.find_tile_columns(self.kernel_columns)[0], "tile"

    @property
    def header(self) -> Mapping[str, object]:
        return {} if self.read_only else self.files[0].remarks

    @property
    def scopes(self) -> tuple[str, ...]:
        return () if self.read_only else tuple(filter(None, [self.files[0].scope]))

    def summary(self) -> Summary:
        entries, refusal = self.entries, None if self.read_only else self.save_refusal()
        distinct = self.keyed_entries["fingerprint"].n_unique()
        figures = (
            build_count_figure("distinct configs", distinct),
            build_count_figure("not used", int((~entries["in_force"]).sum()), "warn"),
        )
        cautions = [warn("refused", str(refusal))] if refusal else []
        sentence = f"{count(entries.height, self.terms.entry)} {self._describe_extent()}."
        return Summary(sentence, figures, (*cautions, *self._list_cautions()), tuple(self._list_notes()))

    def to_bytes(self) -> bytes:
        return self.files[0].to_bytes()

    def save_refusal(self) -> SaveRefused | None:
        for finding in () if self.read_only else (found for found in self.errors if found.code in _FATAL):
            return SaveRefused(f"{self.name} would not be read. {finding.message} {finding.remedy}", finding.fix)
        return super().save_refusal()

    def repair(self) -> Self:
        mendable = [finding for finding in self.errors if finding.fix and not self.read_only]
        if not mendable:
            return self
        remarks = {finding.subject: None for finding in mendable if finding.subject in self.header}
        mended = replace(self.files[0].apply(Patch(header=remarks)), encoding=Encoding())
        return self.record_edit(replace(self, files=(mended,)), Edit.call("Write what the library reads", "repair"))

    def spell_entry(self, file: F, row: Row) -> str:
        return f"{file.name} {file.spell_row(row)}" if self.read_only else file.spell_row(row)

    def build_answer(self, outcome: str, reason: str, question: object, file: F, row: Row, **fields: Any) -> Answer:
        """Make the answer that a row gives."""
        entry, config = self.spell_entry(file, row), dict(row.config) if row.config else None
        fields |= {"file": file.name, "bucket": row.bucket, "entry": entry, "kernel": label_row(file, row)}
        return Answer(outcome, reason, question, row.id, config=config, **fields)

    @abstractmethod
    def _describe_extent(self) -> str:
        """Say what the entries are for, to end the summary's sentence."""

    def _list_cautions(self) -> Iterable[Finding]:
        return ()

    def _list_notes(self) -> Iterable[str]:
        return ()

    def _check(self) -> Iterator[Finding]:
        return self.files[0].check()

    # Tables and charts

    def _read_entries(self) -> pl.DataFrame:
        rows = [
            (
                *(row.id, self.spell_entry(file, row), parameters.name_config(row.config) or label_row(file, row)),
                *(
                    row in file.reached,
                    file.spell_served(row),
                    file.find_first_size(row),
                    parameters.spell_tile(row.config),
                    file.name,
                    row.line,
                ),
            )
            for file, row in self.rows.values()
        ]
        problems = pl.DataFrame([file.describe_row(row) for file, row in self.rows.values()], self.problem_schema)
        known = [column for column in problems if column.count() or column.name == problems.columns[-1]]
        return pl.DataFrame(rows, _ENTRIES, orient="row").hstack(known)

    def _derive_columns(self) -> pl.DataFrame:
        return parameters.tabulate_configs([row.config for _, row in self.rows.values()], self.entries.columns)

    def _pick_brief_columns(self, name: str) -> tuple[str, ...] | None:
        entries = self.table("entries")
        sizes = ["m_range"] if entries["m_range"].count() else []
        if self.read_only:
            return ("problem", *sizes, "tile", *(own for own in ("num_warps", "num_stages") if own in entries))
        return (self.problem_columns[-1], *sizes, *self.kernel_columns)

    def filter_entries(self, ids: pl.Series) -> Self:
        # Without the other rows, these would seem to answer other sizes.
        return self

    def list_own_charts(self, palette: "Palette") -> Sequence["Chart"]:
        from workbench.formats.triton.plots.ranges import offer_ranges

        ids = set(self.table("entries")["id"])
        return offer_ranges([file for file in self.files if any(row.id in ids for row in file.served)], ids)

    def list_diff_charts(self, diff: Diff[Self], palette: "Palette") -> Sequence["Chart"]:
        from workbench.formats.triton.plots.ranges import offer_changed_ranges

        return offer_changed_ranges(self._compare_ranges(diff.before))

    def build_screen(self) -> "Screen":
        from workbench.formats.triton.views.tables import SCREEN

        return SCREEN

    # Comparing

    def _list_pairing_columns(self) -> Mapping[str, pl.Series]:
        configs = [
            (parameters.name_config(dict(sorted(row.config.items()))) or label_row(file, row), label_row(file, row))
            for file, row in self.rows.values()
        ]
        return pl.DataFrame(configs, dict.fromkeys(("fingerprint", "label"), pl.String), orient="row").to_dict()

    def list_differences(self, after: Self, pairs: pl.DataFrame) -> list[list[Difference]]:
        ids = pairs.select("before_id", "after_id").rows()
        return [compare_rows(*self.rows[old], *after.rows[new]) for old, new in ids]

    def pair_files(self, before: Self) -> list[tuple[F, F]]:
        """Pair each file with its earlier version."""
        if not (self.read_only or before.read_only):
            return [(before.files[0], self.files[0])]
        return [(before._by_name[file.name], file) for file in self.files if file.name in before._by_name]

    def _compare_ranges(self, before: Self) -> list[RangeChange]:
        return [change for pair in self.pair_files(before) for change in compare_ranges(*pair)]

    def extend_diff_table(self, comparison: Comparison[Self]) -> pl.DataFrame:
        table, before = comparison.table, comparison.before
        added, removed = set(table.filter(change="added")["id"]), set(table.filter(change="removed")["before_id"])
        words = config_diff.describe_handovers(self._compare_ranges(before), added, removed)
        owners = [self.rows[own] if own >= 0 else before.rows[-1 - own] for own in table["id"]]
        return table.with_columns(
            what_changed=pl.col("id").replace_strict(words, default=pl.col("what_changed"))
            if words
            else "what_changed",
            m_range=pl.Series([file.spell_served(row) for file, row in owners], dtype=pl.String),
            m_from=pl.Series([file.find_first_size(row) for file, row in owners], dtype=pl.Int64),
        )

    def explain_diff(self, comparison: Comparison[Self]) -> DiffDetails:
        table, before = comparison.table, comparison.before
        findings = []
        if before.lost_scopes(self):
            message = "The two have different names, and the library finds a table by its name."
            findings.append(warn(OTHER_SCOPE, message))
        if not (changes := self._compare_ranges(before)):
            return DiffDetails(findings)
        retuned = set(table.filter(pl.col("retuned") | (pl.col("change") == "added"))["id"])
        redrawn = config_diff.count_redrawn(changes, set(table.filter(change="removed")["before_id"]), retuned)
        brief = (*(["file"] if self.read_only else []), "m_range", "before_bucket", "after_bucket", "what_changed")
        ranges = SideTable(config_diff.tabulate_ranges(changes), brief, pl.col("change") == "changed")
        if sizes := spell_ranges(change.sizes for change in changes if change.is_changed):
            addendum = "" if self.read_only else f"Other parameters for M = {sizes}."
        else:
            addendum = "Every M keeps its parameters." * bool((table["change"] != "unchanged").any())
        columns = ("problem", "m_range", "change", "what_changed")
        return DiffDetails(findings, {"ranges": ranges}, columns, addendum=addendum, further_lost=-redrawn)

    def describe_rerouting(self, after: Self, answers: pl.DataFrame) -> pl.Series:
        def describe(old_file: str, new_file: str, old: int | None, new: int | None) -> str:
            if old is not None and new is not None:
                return describe_differences(compare_rows(*self.rows[old], *after.rows[new]))
            changes = compare_ranges(self._by_name[old_file], after._by_name[new_file])
            sizes = spell_ranges(change.sizes for change in changes if change.is_changed)
            return sizes and f"other parameters for M = {sizes}"

        routes = answers.select("before_file", "after_file", "before_row_id", "after_row_id").rows()
        return pl.Series([describe(*route) for route in routes], dtype=pl.String)

    def stable_text(self) -> pl.Series:
        sizes = self.entries.filter("in_force")["m_range"]
        return self.active_entries["fingerprint"] + (" for M = " + sizes).fill_null("")

    # Editing and merging

    def _apply(self, patch: Patch) -> Self:
        """New rows go in their place in a file that is in order, and else at the end."""
        file = self.files[0].apply(patch)
        if patch.order is None and self.files[0].is_sorted and not file.is_sorted:
            file = file.apply(Patch(order=[row.id for row in sorted(file.rows, key=file.rank_row)]))
        return replace(self, files=(file,))

    def read_kernel_parameters(self, ids: Sequence[int]) -> list[Mapping[str, object]]:
        configs = [self.rows[row_id][1].config for row_id in ids]
        names = dict.fromkeys(name for config in configs for name in config)
        return [{name: config.get(name) for name in names} for config in configs]

    def list_kernel_offers(self, ids: Sequence[int]) -> list[KernelOffer]:
        offers = ((offer, self.rows[offer.like]) for offer in super().list_kernel_offers(ids) if offer.like is not None)
        return [
            offer._replace(label=label_row(file, row), parameters=row.config, name=parameters.name_config(row.config))
            for offer, (file, row) in offers
            if all(self._can_take(self.rows[own][1], row) for own in ids)
        ]

    def _can_take(self, taker: Row, donor: Row) -> bool:
        """Tell whether two rows are for one kernel. A file with no look-up by M can hold those of several."""
        return bool(self.files[0].ranges) or taker.config.keys() == donor.config.keys()

    def _write_kernel(self, ids: Sequence[int], like: int | None, given: Mapping[str, Any]) -> Self:
        known: dict[str, list[object]] = {}
        for name, value in (item for _, row in self.rows.values() for item in row.config.items()):
            known.setdefault(name, []).append(value)
        refuse_unknown_parameters(given, list(dict.fromkeys([*map(make_printable, known), *parameters.OPTIONS])))
        values = {name: parameters.read_typed_value(name, value, known.get(name, ())) for name, value in given.items()}
        put = {}
        for row in (self.rows[row_id][1] for row_id in ids):
            start = row if like is None else self.rows[like][1]
            if not self._can_take(row, start):
                raise EditError(f"{start.bucket} has other parameters than {row.bucket}, so it is for another kernel.")
            if values and not start.config:
                raise EditError(f"{start.bucket} holds no config to change. Give like= an entry that does.")
            value = {**start.config, **values} if values else start.value
            if _digest(value) != _digest(row.value):
                put[row.id] = NewRow(row.keys, value)
        return self.apply(Patch(put))

    def plan_copy(self, theirs: Self, pairs: pl.DataFrame) -> Patch:
        new_ids, put = count_from(self.files[0].next_id), {}
        # A row that no size reaches is in no pair, and its key must not come twice.
        idle = {row.keys: row.id for row in self.files[0].rows}
        for own, their in pairs.select("before_id", "after_id").rows():
            row = theirs.rows[their][1]
            put[idle.get(row.keys, next(new_ids)) if own is None else own] = NewRow(row.keys, row.value)
        return Patch(put)

    def finish_merge(self, sides: MergeSides[Self]) -> Patch:
        """Put the rows in order, since a tie goes to the first. Theirs leads where a change of order was taken."""
        own, ours, theirs = self.files[0], sides.ours.files[0], sides.theirs.files[0]
        takes_order = sides.taken.filter(~pl.col("retuned"), change="changed").height or (
            sides.base and _has_same_order(sides.base.files[0], ours) and not _has_same_order(ours, theirs)
        )
        leader, follower = (theirs, ours) if takes_order else (ours, theirs)
        ranks = config_diff.merge_orders(leader.rows, follower.rows)
        rows = sorted(own.rows, key=own.rank_row if leader.is_sorted else lambda row: (ranks[row.keys],))
        return Patch() if rows == own.rows else Patch(order=[row.id for row in rows])

    def describe_conflicts(self, theirs: Self, conflicts: pl.DataFrame) -> list[tuple[str, str]]:
        usual = super().describe_conflicts(theirs, conflicts)
        return [
            (" ".join(f"{n}={was}" for n, was, _ in found), " ".join(f"{n}={now}" for n, _, now in found))
            if found
            else labels
            for found, labels in zip(self.list_differences(theirs, conflicts), usual, strict=True)
        ]

    def depends_on_header(self, field: str, value: object) -> bool:
        """No library reads a remark, so every row holds whatever it says."""
        return False

    def list_leftovers(self, base: Self | None) -> Counter[str]:
        file = self.files[0]
        return Counter(f"{row.bucket}: {_digest(row.value)}" for row in file.rows if row not in file.reached)

    def _digest_entries(self) -> pl.Series:
        return pl.Series([_digest(row.value) for _, row in self.rows.values()], dtype=pl.String).hash()


def _digest(value: object) -> str:
    return json.dumps(value, sort_keys=True)


def _has_same_order(one: ConfigFile, other: ConfigFile) -> bool:
    first, second = (dict.fromkeys(row.keys for row in file.rows) for file in (one, other))
    return [keys for keys in first if keys in second] == [keys for keys in second if keys in first]
