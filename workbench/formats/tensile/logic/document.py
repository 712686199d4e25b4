"""A logic file as a document."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, ClassVar

import polars as pl
from typing_extensions import Self

from workbench.core.edits import Edit
from workbench.core.errors import EditError, ReadError, SaveRefused, WorkbenchError
from workbench.core.findings import Finding, warn
from workbench.core.gpus import Gpu
from workbench.core.origin import Origin
from workbench.core.parallel import pause_collector
from workbench.core.source import Encoding, Source
from workbench.core.summary import Summary, build_count_figure
from workbench.core.units import count
from workbench.formats.tensile.asserts import Assert
from workbench.formats.tensile.document import ROUTE, SizeDocument
from workbench.formats.tensile.logic import diff, edit, merging, tables
from workbench.formats.tensile.logic.aliases import expand_aliases, find_aliases
from workbench.formats.tensile.logic.check import check, check_text, describe_encoding
from workbench.formats.tensile.logic.model import NAMES, POOLS
from workbench.formats.tensile.logic.perf import judge_perf
from workbench.formats.tensile.logic.read import Contents, parse
from workbench.formats.tensile.logic.recognition import is_logic
from workbench.formats.tensile.logic.resolve import (
    build_size_table,
    complete_from_header,
    complete_gemm,
    read_gemm,
    resolve,
)
from workbench.formats.tensile.logic.scope import fit_gemm, list_capabilities, list_scope_changes, read_problem_type
from workbench.formats.tensile.logic.write import patch_text
from workbench.formats.tensile.logic.write_header import list_fields, set_fields
from workbench.formats.tensile.matching import SizeTable
from workbench.formats.tensile.parameters import (
    GLANCE_PARAMETERS,
    Parameters,
    build_values_table,
    compute_fingerprint,
    describe_kernel,
    describe_solutions,
    find_differences,
)
from workbench.formats.tensile.sizes import (
    UPPER_BOUNDS,
    list_size_columns,
    list_sizes,
    select_rows_in_force,
    spell_sizes,
)
from workbench.formats.tensile.yaml_text import list_comments
from workbench.model.answer import Answer
from workbench.model.comparing import Comparison, DiffDetails
from workbench.model.entries import Terms
from workbench.model.kernel_changes import Difference, describe_differences
from workbench.model.kernel_choice import ChoosesKernel, KernelOffer
from workbench.model.patch import Patch
from workbench.model.patching import MergeSides
from workbench.model.query import Query
from workbench.problems.gemm import DIMENSIONS, format_size, make_gemm, parse_keywords, parse_size


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Logic(ChoosesKernel, SizeDocument):
    """A size is `(m, n, batch, k)`, or the eight bounds of a range. A solution is its position in the file."""

    kind = "tensile-logic"
    kernel_change_note = "The recorded perf is that of the present solution, so it is dropped."
    title = "Tensile logic file"
    table_names = ("sizes", "solutions", "constants", "header")
    measure = "perf"
    answer_columns: ClassVar = {"solution": pl.Int64} | dict.fromkeys(
        ("entry", "kernel", "kernel_name", "tile", "file"), pl.String
    )

    _source: Source
    _encoding: Encoding
    _as_read: Contents
    contents: Contents
    columns: tables.SolutionColumns
    next_id: int

    @classmethod
    def recognise(cls, source: Source) -> bool:
        return is_logic(source)

    @classmethod
    def parse(cls, source: Source) -> Self:
        contents = parse(source.decode(), source.name)
        return cls(
            origin=Origin(source),
            _source=source,
            _encoding=source.encoding,
            _as_read=contents,
            contents=contents,
            columns=tables.SolutionColumns(contents.solutions),
            next_id=len(contents.rows) + len(contents.malformed),
        )

    @classmethod
    def still_reads(cls, old_path: str, new_path: str) -> bool:
        """Tell whether the build still takes a file.

        The build takes every `.yaml` that is not in a folder called Experimental.
        """
        was, now = (path.endswith(".yaml") and "Experimental" not in path.split("/") for path in (old_path, new_path))
        return now or not was

    @property
    def arch(self) -> str:
        return self.contents.header.arch

    @property
    def cu_count(self) -> int | None:
        return self.contents.header.cu_count

    @property
    def library_type(self) -> str:
        """The kind of table: Equality, GridBased, Range, Euclidean, FreeSize and so on."""
        return self.contents.header.rule

    def parameters(self, solution: int) -> dict[str, Any]:
        """Give every parameter of a solution, with the defaults filled in.

        Args:
            solution: The solution's number in this file.

        Examples:
            >>> logic = wb.load("sample_configs/tensile/logic_before.yaml")
            >>> logic.parameters(0)["MacroTile0"]
            16
        """
        position = edit.check_target(self.contents, solution, 0).solution
        return deepcopy(self.contents.solutions[position].parameters)

    def set_solution(self, size: Sequence[int], solution: int, perf: float = 0.0) -> Self:
        """Point a size at another solution. The recorded perf was the old solution's, so it is dropped.

        Args:
            size: M, N, batch and K, or the eight bounds of a range.
            solution: The solution's number in this file.
            perf: What was measured for it, or 0 for nothing.

        Examples:
            >>> logic = wb.load("sample_configs/tensile/logic_before.yaml")
            >>> logic.set_solution((4096, 2048, 1, 1024), 8).resolve("m=4096 n=2048 k=1024").solution
            8
        """
        key, target = edit.check_size(self.contents.header, size), edit.check_target(self.contents, solution, perf)
        words = f"Point {format_size(key)} at solution {target.solution}"
        record = Edit.call(words, "set_solution", key, target.solution, **({"perf": target.perf} if perf else {}))
        return self.apply(edit.plan_solution(self.contents, key, target), record)

    def read_kernel_parameters(self, ids: Sequence[int]) -> list[Mapping[str, object]]:
        solutions = dict(self.entries.select("id", "solution").rows())
        return [{"solution": solutions[row_id]} for row_id in ids]

    def list_kernel_offers(self, ids: Sequence[int]) -> list[KernelOffer]:
        unused = self.table("solutions").filter(sizes=0).select("index", "tile", "name").rows()
        return super().list_kernel_offers(ids) + [
            KernelOffer(
                f"{tile or ''} solution {index}".strip(), "used by no size", {"solution": index}, name=name or ""
            )
            for index, tile, name in unused
        ]

    def _write_kernel(self, ids: Sequence[int], like: int | None, parameters: Mapping[str, Any]) -> Self:
        solution = self._pick_sole_parameter("solution", like, parameters)
        is_typed = isinstance(solution, str) and solution.strip().isdecimal()
        target = edit.check_target(self.contents, int(solution) if is_typed else solution, 0.0)
        sizes = list_sizes(self.entries.filter(pl.col("id").is_in(ids)))
        plans = (
            edit.plan_solution(self.contents, edit.check_size(self.contents.header, size), target) for size in sizes
        )
        return self.apply(Patch({row_id: row for plan in plans for row_id, row in plan.put.items()}))

    def add_size(self, size: Sequence[int], solution: int, perf: float = 0.0) -> Self:
        """Add a size at the end of the table.

        Args:
            size: M, N, batch and K, or the eight bounds of a range.
            solution: The solution's number in this file.
            perf: What was measured for it, or 0 for nothing.

        Examples:
            >>> logic = wb.load("sample_configs/tensile/logic_before.yaml")
            >>> logic.add_size((512, 4096, 1, 4096), 7).table().select("m", "solution").row(-1)
            (512, 7)
        """
        key, target = edit.check_size(self.contents.header, size), edit.check_target(self.contents, solution, perf)
        words = f"Add {format_size(key)} with solution {target.solution}"
        record = Edit.call(words, "add_size", key, target.solution, **({"perf": target.perf} if perf else {}))
        return self.apply(edit.plan_size(self.contents, key, target, self.next_id), record)

    def remove_size(self, size: Sequence[int]) -> Self:
        """Remove a size. Its solution stays, so nothing is renumbered.

        Args:
            size: M, N, batch and K, or the eight bounds of a range.

        Examples:
            >>> logic = wb.load("sample_configs/tensile/logic_before.yaml")
            >>> logic.table().height - logic.remove_size((4096, 2048, 1, 1024)).table().height
            1
        """
        key = edit.check_size(self.contents.header, size)
        record = Edit.call(f"Remove {format_size(key)}", "remove_size", key)
        return self.apply(edit.plan_size_removal(self.contents, key), record)

    def prune(self) -> Self:
        """Drop malformed rows, those that a repeat hides, and the solutions that no size uses. This renumbers.

        Examples:
            >>> logic = wb.load("sample_configs/tensile/logic_before.yaml")
            >>> logic.prune().table("solutions")["sizes"].min() > 0
            True
        """
        malformed = len(self.contents.malformed)
        words = "Drop what is never used" + (f", and {count(malformed, 'malformed row')}" if malformed else "")
        return self.apply(edit.plan_pruning(self.contents), Edit.call(words, "prune"))

    def repair(self) -> Self:
        """Give this file as UTF-8, with its aliases written out.

        Examples:
            >>> logic = wb.load("sample_configs/tensile/logic_before.yaml")
            >>> logic.repair() is logic
            True
        """
        text = self._source.decode()
        steps = {"write out the aliases": bool(find_aliases(text)), "save as UTF-8": not self._encoding.is_utf8}
        if not (words := " and ".join(step for step, needed in steps.items() if needed)):
            return self
        encoding = self._encoding if self._encoding.is_utf8 else Encoding()
        source = Source(self._source.name, encoding.encode(expand_aliases(text, self.name)))
        return self.record_edit(
            replace(self, _encoding=encoding, _source=source), Edit.call(words[0].upper() + words[1:], "repair")
        )

    def _pick_brief_columns(self, name: str) -> tuple[str, ...] | None:
        if name == "solutions":
            return ("index", "tile", "depth_u", "split", "instruction", "sizes")
        if name != "sizes":
            return None
        table = self.entries
        varying = [column for column in ("depth_u", "split") if table[column].n_unique() > 1]
        return (*list_size_columns(table), "solution", "tile", *varying, *(["perf"] if table["perf"].count() else []))

    def summary(self) -> Summary:
        header, solutions, rows, malformed = self.contents
        sentence = f"{header.rule} logic for {header.label}."
        figures = (build_count_figure("sizes", len(rows)), build_count_figure("solutions", len(solutions)))
        unrecorded = self.entries["perf"].null_count()
        share = "any size" if unrecorded == len(rows) else count(unrecorded, "size")
        notes = [f"Perf is not recorded for {share}."] if unrecorded else []
        if unrecorded < len(rows):
            notes.append(
                "Higher perf is better. The file does not record its unit, so compare it only within the file."
            )
        warnings = [] if self._encoding.is_utf8 else [warn("encoding", describe_encoding(self._encoding))]
        if malformed:
            message = f"The table has {count(len(malformed), 'malformed row')}, left out here. See the findings."
            warnings.append(warn("malformed-row", message))
        return Summary(sentence, figures, warnings, tuple(notes))

    def to_bytes(self) -> bytes:
        return self._bytes

    def save_refusal(self) -> SaveRefused | None:
        if not self._encoding.is_utf8:
            return SaveRefused(f"{describe_encoding(self._encoding)} Repair it first.", "repair")
        for finding in check_text(self.contents, self._source.decode()):
            remedy = "Repair it first." if finding.fix else finding.remedy
            return SaveRefused(f"{self.name}, {finding.where}: {finding.message} {remedy}", finding.fix)
        if dangling := self.entries.filter(~pl.col("solution").is_between(0, len(self.contents.solutions) - 1)).height:
            return SaveRefused(
                f"{self.name} has {count(dangling, 'size')} whose solution does not exist, so it would not build. "
                "Point each at another solution, or remove it."
            )
        return None

    def _write_usage(self, path: Path) -> str:
        return "# A logic file is an input of the build. Put it back under Logic/asm_full, and rebuild the library."

    @cached_property
    @pause_collector()
    def _bytes(self) -> bytes:
        if self.contents == self._as_read:
            return self._source.data
        text = expand_aliases(self._source.decode(), self.name)
        return self._encoding.encode(patch_text(text, self._as_read, self.contents, self.name))

    @cached_property
    def size_table(self) -> SizeTable:
        return build_size_table(self.contents)

    def _build_table(self, name: str) -> pl.DataFrame:
        if name == "sizes":
            return super()._build_table(name)
        if name == "solutions":
            return tables.build_solutions_table(self.contents, self.columns)
        return build_values_table(self.columns.constants if name == "constants" else self.contents.header.settings)

    @property
    def text(self) -> str:
        """The text as the user's edits left it. A merge that is under way does not write its draft for this."""
        return (Source(self.name, self.to_bytes()) if self.edits else self._source).decode()

    def _check(self) -> Iterable[Finding]:
        yield from check_text(self.contents, self._source.decode())
        yield from check(self.contents, self.columns, self.entries, self._encoding, self._source.name)

    def _apply(self, patch: Patch) -> Self:
        if patch.header:
            return self._set_header(patch.header).apply(replace(patch, header={}))
        if (contents := edit.apply_rows(self.contents, patch)) == self.contents:
            return self
        is_same_pool = contents.solutions == self.contents.solutions
        columns = self.columns if is_same_pool else tables.SolutionColumns(contents.solutions)
        return replace(
            self, contents=contents, columns=columns, next_id=max(self.next_id, max(patch.put, default=-1) + 1)
        )

    def _set_header(self, fields: Mapping[str, object]) -> Self:
        edited, wanted = self, {name: value for name, value in {**self.header, **fields}.items() if value is not None}
        with suppress(ReadError):
            data = self._encoding.encode(set_fields(self.text, self.contents.header, fields))
            edited = self.parse(Source(self._source.name, data))
        if edited.header != wanted:
            raise WorkbenchError(
                f"The layout of {self.name} does not let {', '.join(fields)} be set. Do that by hand first."
            )
        return replace(edited, origin=self.origin, edits=self.edits, registry=self.registry)

    # Entries

    @property
    def _is_pool(self) -> bool:
        return self.library_type in POOLS

    @property
    def terms(self) -> Terms:
        """A pool has no sizes, so its solutions stand for them."""
        return super().terms._replace(entry="solution") if self._is_pool else super().terms

    @property
    def problem_columns(self) -> tuple[str, ...]:
        return DIMENSIONS + (UPPER_BOUNDS if self.library_type == "Range" else ())

    @property
    def kernel_columns(self) -> tuple[str, ...]:
        return (*GLANCE_PARAMETERS, *self.columns.tuned.columns)

    @property
    def entry_key(self) -> tuple[str, ...]:
        return tuple(name for name in self.problem_columns if name != "batch" or not self.contents.header.ignores_batch)

    @property
    def header(self) -> Mapping[str, object]:
        return list_fields(self.contents.header)

    @property
    def scopes(self) -> tuple[str, ...]:
        return (self.contents.header.label,)

    @property
    def scope_columns(self) -> Mapping[str, str]:
        return {
            "arch": self.arch,
            "gpu": self.contents.header.gpu,
            "problem_type": self.contents.header.problem_type_label,
        }

    @property
    def sibling_key(self) -> Hashable:
        return compute_fingerprint(read_problem_type(self.contents.header))

    @property
    def capabilities(self) -> frozenset[Hashable]:
        return list_capabilities(self.contents.header)

    @property
    def is_placeholder(self) -> bool:
        sizes = self.entries.filter("in_force")
        return sizes.height == 1 and sizes.filter(diff.IS_PLACEHOLDER).height == 1

    def _read_entries(self) -> pl.DataFrame:
        sizes = tables.build_sizes_table(self.contents, self.columns)
        used = select_rows_in_force(sizes, self.entry_key, pl.lit(self.library_type), "perf")["id"]
        return sizes.with_columns(problem=spell_sizes(sizes), in_force=pl.col("id").is_in(used.implode()))

    def _derive_columns(self) -> pl.DataFrame:
        solutions = self.entries["solution"]
        known = solutions.set(~solutions.is_between(0, len(self.contents.solutions) - 1), None)
        return pl.DataFrame([column.gather(known) for column in self.columns.tuned])

    def list_kernel_names(self) -> pl.DataFrame:
        solutions = enumerate(self.contents.solutions)
        names = [(n, str(one.stored[key])) for n, one in solutions for key in NAMES if one.stored.get(key)]
        named = pl.DataFrame(names, {"solution": pl.Int64, "kernel": pl.String}, orient="row")
        return named.join(self.entries, on="solution", how="left" if self._is_pool else "inner").select("id", "kernel")

    # Looking up

    def read_question(self, text: str) -> Query:
        return read_gemm(text)

    def list_queries(self, ids: pl.Series) -> list[Query]:
        """Each question states this file's types and GPU, so that other files can be asked it too."""
        return [complete_from_header(self.contents.header, query) for query in super().list_queries(ids)]

    def list_gpus(self, queries: Sequence[Query]) -> Sequence[Gpu]:
        return [Gpu(self.arch, self.cu_count)]

    def find_answer(self, query: Query, gpu: Gpu) -> Answer:
        return resolve(self.contents, self.size_table, complete_gemm(query, gpu))

    @property
    def answer_links(self) -> Mapping[str, tuple[str, str]]:
        return {**super().answer_links, "solutions": ("index", "solution")}

    def describe_rerouting(self, after: Self, answers: pl.DataFrame) -> pl.Series:
        describe = cache(lambda old, new: describe_solutions(self.compare_solutions(after, old, new)[0]))
        return pl.Series([describe(*route) for route in answers.select(ROUTE).rows()], dtype=pl.String)

    # Comparing

    def _list_pairing_columns(self) -> Mapping[str, str | pl.Expr]:
        digests = {number: hash(solution.packed) for number, solution in enumerate(self.contents.solutions)}
        label = pl.format("solution {}, tile {}", "solution", pl.col("tile").fill_null("unknown"))
        own = {name: name for name in ("solution", "tile", "batch")}
        return own | {"fingerprint": pl.col("solution").replace(digests), "label": label}

    def align_keys(self, after: Self, *, across_scopes: bool) -> pl.DataFrame:
        diff.refuse_ranges_beside_sizes(self.contents.header, after.contents.header, (self.name, after.name))
        return self.active_entries

    def lost_scopes(self, after: Self) -> str:
        found = list_scope_changes(self.contents.header, after.contents.header)
        return f"{self.scopes[0]} ({describe_differences(found)})" if found else ""

    def read_parameters(self, solution: int) -> Parameters | None:
        solutions = self.contents.solutions
        return solutions[solution].parameters if 0 <= solution < len(solutions) else None

    def _compare_stored(self, after: Self, old: int, new: int) -> list[Difference] | None:
        was, now = self.read_parameters(old), after.read_parameters(new)
        return None if was is None or now is None else find_differences(was, now)

    def _read_asserts(self, after: Self, old: int, new: int) -> tuple[frozenset[Assert], frozenset[Assert]]:
        if self.read_parameters(old) is None or after.read_parameters(new) is None:
            return frozenset(), frozenset()
        return self.contents.solutions[old].asserts, after.contents.solutions[new].asserts

    def _list_one_sided_solutions(self, before: Self) -> pl.DataFrame:
        return diff.list_one_sided_solutions((before.contents, before.columns), (self.contents, self.columns))

    def extend_diff_table(self, comparison: Comparison[Self]) -> pl.DataFrame:
        before, table = comparison.before, super().extend_diff_table(comparison)
        table = judge_perf(
            table.hstack(comparison.pairs.select("before_perf", "after_perf")), comparison.options.threshold
        )
        if not (before._is_pool and self._is_pool):
            return table
        changes = diff.list_pool_changes(before.contents, self.contents, self._list_one_sided_solutions(before))
        return pl.concat([table, changes], how="diagonal")

    def explain_diff(self, comparison: Comparison[Self]) -> DiffDetails:
        before, brief = comparison.before, ("change", "index", "tile", "depth_u", "split", "sizes")
        twins = diff.find_twins(before.contents, self.contents) if before._is_pool and self._is_pool else []
        details = self.explain_sizes(comparison, self._list_one_sided_solutions(before), brief, twins)
        routes = twins or comparison.pairs.select(ROUTE).drop_nulls().unique().sort(ROUTE).rows()
        return diff.explain_logic(before.contents, self.contents, comparison.table, routes, details)

    def stable_text(self) -> pl.Series:
        texts = dict(enumerate(describe_kernel(solution.parameters) for solution in self.contents.solutions))
        return pl.Series([texts.get(number) for number in self.active_entries["solution"]], dtype=pl.String)

    def list_stable_lines(self) -> list[str]:
        pool = (describe_kernel(solution.parameters) for solution in self.contents.solutions)
        return sorted(pool) if self._is_pool else super().list_stable_lines()

    # Merging

    def prepare_merge(self, theirs: Self) -> tuple[Self, Self, list[str]]:
        merging.refuse_unlike(self, theirs)
        return self, theirs, []

    def plan_copy(self, theirs: Self, pairs: pl.DataFrame) -> Patch:
        return merging.plan_sizes(self, theirs, pairs, self.next_id)

    def finish_merge(self, sides: MergeSides[Self]) -> Patch:
        return merging.plan_solutions(self, sides)

    def depends_on_header(self, field: str, value: object) -> bool:
        old = self.header.get(field)
        is_gain = isinstance(old, list) and isinstance(value, list) and all(item in value for item in old)
        return field != "MinimumRequiredVersion" and not (field == "DeviceNames" and is_gain)

    def list_leftovers(self, base: Self | None) -> Counter[str]:
        hidden = self.entries.filter(~pl.col("in_force")).join(self.entry_digests, on="id")
        rows = hidden.select(pl.format("a further row for {} [{}]", "problem", "digest")).to_series()
        return Counter([*list_comments(self.text), *rows])

    def _digest_entries(self) -> pl.Series:
        records = {number: hash(solution.record) for number, solution in enumerate(self.contents.solutions)}
        return pl.Series(
            [hash((row.key, row.perf, records.get(row.solution))) for row in self.contents.rows], dtype=pl.Int64
        )


def parse_fitting_size(logic: Logic, text: str) -> tuple[int, ...]:
    """Read the size that a text gives, if the rest of the text fits the file."""
    size = parse_size(text, ranges=logic.library_type == "Range")
    _, misfit = fit_gemm(logic.contents.header, make_gemm(parse_keywords(text) | dict.fromkeys(DIMENSIONS, 1)))
    if misfit:
        raise EditError(f"{misfit} Add the size to the file of that problem type.")
    return size
