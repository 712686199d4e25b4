"""A hipDNN autotune config, as a document."""

# This keeps the aliases of types short in `help`.
from __future__ import annotations

import shlex
import warnings
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import msgspec
import polars as pl
from typing_extensions import Self

from workbench.core.edits import Edit
from workbench.core.errors import EditError, SaveRefused
from workbench.core.findings import Finding
from workbench.core.gpus import Gpu
from workbench.core.origin import Origin
from workbench.core.progress import track
from workbench.core.source import Source
from workbench.core.summary import Summary
from workbench.core.units import count, format_byte_size
from workbench.documents.document import Document
from workbench.formats.hipdnn import edit, merging, repairs, tables
from workbench.formats.hipdnn.check import check, explain_rejection
from workbench.formats.hipdnn.comparability import SCATTER
from workbench.formats.hipdnn.content import CURRENT_VERSION, Content
from workbench.formats.hipdnn.convolutions import parse_pasted_problem
from workbench.formats.hipdnn.diff import explain_change, list_diff_columns
from workbench.formats.hipdnn.edit_engine import set_engine
from workbench.formats.hipdnn.engine_offers import offer_engines
from workbench.formats.hipdnn.engine_times import EngineTimes
from workbench.formats.hipdnn.log_syntax import ProblemSyntax, get_problem
from workbench.formats.hipdnn.order import describe_moves, list_precedences
from workbench.formats.hipdnn.problem import Problem, name_tensor
from workbench.formats.hipdnn.problem_columns import SplitProblems
from workbench.formats.hipdnn.problem_input import ProblemLike, to_problem
from workbench.formats.hipdnn.read import read_content, reread
from workbench.formats.hipdnn.recognition import is_config
from workbench.formats.hipdnn.resolve import WILDCARD_HIT, answer_problem
from workbench.model.answer import EXACT, Answer
from workbench.model.comparing import Comparison, DiffDetails
from workbench.model.diff import Diff
from workbench.model.entries import Terms
from workbench.model.kernel_choice import ChoosesKernel, KernelOffer
from workbench.model.patch import Patch
from workbench.model.patching import MergeSides
from workbench.model.query import Query
from workbench.problems.convolution import Convolution

if TYPE_CHECKING:
    from workbench.plots.chart import Chart
    from workbench.plots.theme import Palette
    from workbench.views.base import Screen

_SHARES_KEY = "The key has no data type, stride or padding, so another problem of the workload has it too."
_USAGE = """\
export HIPDNN_HEUR_CONFIG_PATH={path}
# If you set the policy order at all, Config must be in it:
export HIPDNN_HEUR_POLICY_ORDER=SelectionHeuristic::Config,SelectionHeuristic::StaticOrdering
# Newer hipDNN has a ranking cache, whose hits override the file:
export HIPDNN_DISABLE_EXACT_ENGINE_CACHE=1"""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Config(ChoosesKernel, Document):
    """An ordered list of rules: for this operation on these shapes, try this engine first.

    Edits take an entry's `index`, its position in the file as it now stands.
    """

    kind = "hipdnn"
    kernel_change_note = "The recorded time stays in the file, marked as that of the present engine."
    title = "hipDNN config"
    terms = Terms(kernel="engine", near=WILDCARD_HIT, near_words="a wildcard")
    log_syntax = ProblemSyntax()
    answer_columns: ClassVar = {"rule_index": pl.Int64, "key": pl.String}
    # hipDNN does not apply the knobs that an entry records, so only the engine decides what runs.
    compared_columns = ()
    judges_single_times = True

    content: Content
    times: EngineTimes | None = None
    #: Why the timings beside the file could not be read.
    times_error: str = ""
    #: The problems before the last edit. Most edits change none, and splitting them again is most of a click's work.
    earlier_problems: SplitProblems | None = None

    @classmethod
    def recognise(cls, source: Source) -> bool:
        return is_config(source)

    @classmethod
    def parse(cls, source: Source) -> Self:
        content = read_content(source)
        return cls(origin=Origin(source, content.version), content=content)

    def attach_sidecar(self, read_timings: Callable[[], Document | str]) -> Self:
        if isinstance(timings := read_timings(), str):
            return replace(self, times_error=timings)
        return replace(self, times=EngineTimes.from_samples(timings.table(), {}))

    @property
    def version(self) -> int:
        return self.content.version

    @property
    def runtime_loads(self) -> bool:
        """Whether hipDNN would load the file. It is false where hipDNN would ignore all of it."""
        return self.content.loads

    @property
    def table_names(self) -> tuple[str, ...]:
        return ("entries", "engines", *(("candidates", "samples") if self.times else ()))

    def _pick_brief_columns(self, name: str) -> tuple[str, ...]:
        return {
            "entries": ("index", "problem", "engine", "min_time_ms"),
            "engines": ("engine", "wins", "total_ms", "time_share"),
            "candidates": ("problem", "engine_name", "time_ms", "slowdown"),
            "samples": ("problem", "engine_name", "iteration", "time_ms"),
        }[name]

    def summary(self) -> Summary:
        return tables.summarise(self.content, self.entries)

    def resolve(self, problem: ProblemLike) -> Answer:
        """Say which entry a problem hits, and why.

        Args:
            problem: Problem text, an `MIOpenDriver` command, or a mapping with `op`, `tensors` and any `criteria`.

        Examples:
            >>> config = wb.load("sample_configs/hipdnn/wildcards.json")
            >>> config.resolve("reduction in=8x64/64x1 reduction_mode=ADD").found
            True
        """
        is_logged = isinstance(problem, str) and "MIOpenDriver" in problem
        return answer_problem(self.content, parse_pasted_problem(str(problem)) if is_logged else to_problem(problem))

    def set_engine(self, index: int | Iterable[int], name: str) -> Self:
        """Give one entry, or several, another engine.

        Args:
            index: One position in the file as it stands, or several.
            name: The engine's name, or its id in decimal or hex.

        Examples:
            >>> config = wb.load("sample_configs/hipdnn/wildcards.json")
            >>> config.set_engine(0, "MIOPEN_ENGINE").table()["engine"][0]
            'MIOPEN_ENGINE'
        """
        positions, name = edit.check_positions(index, self.content), edit.spell_engine(name)
        one = len(positions) == 1
        words = f"Set the engine of {_describe_entries(positions)} to {name}"
        call = Edit.call(words, "set_engine", positions[0] if one else positions, name)
        return self._set_engines(call, dict.fromkeys(positions, name))

    @property
    def can_set_kernel(self) -> bool:
        return self.version <= CURRENT_VERSION

    def read_kernel_parameters(self, ids: Sequence[int]) -> list[Mapping[str, object]]:
        return [{"engine": name} for name in self.entries.filter(pl.col("id").is_in(ids))["engine"]]

    def list_kernel_offers(self, ids: Sequence[int]) -> list[KernelOffer]:
        return offer_engines(self.entries.filter(pl.col("id").is_in(ids)), self.table("engines"), self.times)

    def _write_kernel(self, ids: Sequence[int], like: int | None, parameters: Mapping[str, Any]) -> Self:
        positions = self.entries.filter(pl.col("id").is_in(ids))["index"]
        return self.set_engine(positions, self._pick_sole_parameter("engine", like, parameters))

    def reorder_tensors(self, index: int, order: Sequence[int]) -> Self:
        """Change the order of an entry's tensors. Only version 1 matches by position.

        Args:
            index: The entry's position in the file as it stands.
            order: The old positions in their new order.

        Examples:
            >>> config = wb.load("sample_configs/hipdnn/wildcards.json")
            >>> config.reorder_tensors(0, [1, 0]).edits[-1].python
            'doc.reorder_tensors(0, [1, 0])'
        """
        position = self._check_position(index)
        tensors = self.content.get_rule(position).problem.tensors
        order = [edit.check_position(old, len(tensors), "tensor") for old in order]
        text = edit.set_tensor_order(self.content, position, order)
        names = ", ".join(name_tensor(tensors[old].tensor_id) for old in order)
        call = Edit.call(f"Order the tensors of entry {position} as {names}", "reorder_tensors", position, order)
        return self._rewrite_entries(call, {position: text})

    def set_wildcard(self, index: int, tensor: int | str, axis: int) -> Self:
        """Let one dimension of a tensor match any size. The strides that depend on it are freed too.

        Args:
            index: The entry's position in the file as it stands.
            tensor: The tensor's name or position.
            axis: The dimension, counted from 0.

        Examples:
            >>> config = wb.load("sample_configs/hipdnn/wildcards.json")
            >>> config.set_wildcard(0, "x", 0).table()["x_shape"][0]
            '*x64x28x28'
        """
        position = self._check_position(index)
        rule = self.content.get_rule(position)
        which = edit.find_tensor(rule, tensor)
        chosen = rule.problem.tensors[which]
        axis = edit.check_position(axis, len(chosen.dim), "axis")
        words = f"Make axis {axis} of {name_tensor(chosen.tensor_id)} in entry {position} a wildcard"
        text = edit.set_wildcard(self.content, position, which, axis)
        return self._rewrite_entries(Edit.call(words, "set_wildcard", position, which, axis), {position: text})

    def set_problem(self, index: int, problem: ProblemLike) -> Self:
        """Change what an entry matches. Its timings are dropped if they were for other shapes.

        Args:
            index: The entry's position in the file as it stands.
            problem: Problem text, or a mapping with `op`, `tensors` and any `criteria`.

        Examples:
            >>> config = wb.load("sample_configs/hipdnn/wildcards.json")
            >>> config.set_problem(0, "matmul a=4x8 b=8x2").table().select("op", "time_ms").row(0)
            ('matmul', None)
        """
        position, new = self._check_position(index), to_problem(problem)
        call = Edit.call(f"Make entry {position} match {new.text}", "set_problem", position, problem)
        return self._rewrite_entries(call, {position: edit.set_problem(self.content, position, new)})

    def add_entry(self, problem: ProblemLike, engine_name: str, index: int | None = None) -> Self:
        """Add an entry that has no measurement.

        Args:
            problem: Problem text, or a mapping with `op`, `tensors` and any `criteria`.
            engine_name: The engine to try first, as a name or an id.
            index: Where it goes. By default that is last, or just above what would shadow it.

        Examples:
            >>> config = wb.load("sample_configs/hipdnn/wildcards.json")
            >>> config.add_entry("matmul a=4x8 b=8x2", "HIPBLASLT_ENGINE").resolve("matmul a=4x8 b=8x2").engine_name
            'HIPBLASLT_ENGINE'
        """
        content, new, name = self.content, to_problem(problem), edit.spell_engine(engine_name)
        text = content.layout.write_entry({**edit.write_problem(new), "engine_name": name})
        if index is None:
            first = content.find_first_match(new)
            index = content.rows.height if first is None else first
        position = edit.check_position(index, content.rows.height + 1, "position")
        call = Edit.call(f"Add entry {position}: {new.text}", "add_entry", problem, name, position)
        return self.apply(content.plan_insertion(position, text), call)

    def duplicate_entry(self, index: int) -> Self:
        """Put a copy just after an entry, where it is shadowed until its problem is changed.

        Args:
            index: The entry's position in the file as it stands.

        Examples:
            >>> config = wb.load("sample_configs/hipdnn/wildcards.json")
            >>> config.duplicate_entry(0).table()["in_force"].to_list()[:2]
            [True, False]
        """
        position = self._check_position(index)
        patch = self.content.plan_insertion(position + 1, bytes(self.content.layout.entries[position]))
        return self.apply(patch, Edit.call(f"Duplicate entry {position}", "duplicate_entry", position))

    def move_entry(self, index: int, to: int) -> Self:
        """Move an entry. Order matters, since the first match wins.

        Args:
            index: The entry's position in the file as it stands.
            to: The position that it has afterwards.

        Examples:
            >>> config = wb.load("sample_configs/hipdnn/wildcards.json")
            >>> config.move_entry(0, 2).table()["id"].to_list()[:3]
            [1, 2, 0]
        """
        position, target = self._check_position(index), self._check_position(to)
        if position == target:
            return self
        ids = self.content.list_ids()
        ids.insert(target, ids.pop(position))
        call = Edit.call(f"Move entry {position} to {target}", "move_entry", position, target)
        return self.apply(Patch(order=ids), call)

    def delete_entry(self, index: int | Iterable[int]) -> Self:
        """Remove one entry, or several.

        Args:
            index: One position in the file as it stands, or several.

        Examples:
            >>> config = wb.load("sample_configs/hipdnn/wildcards.json")
            >>> config.table().height - config.delete_entry([0, 1]).table().height
            2
        """
        if not (positions := edit.check_positions(index, self.content)):
            return self
        call = Edit.call(
            f"Delete {_describe_entries(positions)}", "delete_entry", positions if positions[1:] else positions[0]
        )
        return self.apply(Patch(remove=self.content.list_ids(positions)), call)

    def with_timings(self, timings: Document, tie: Mapping[str, int] | None = None) -> Self:
        """Attach every engine's timings. The file does not change.

        Args:
            timings: A loaded set of timings.
            tie: For blocks of a log, which have no shapes, the entry that each belongs to.

        Examples:
            >>> config = wb.load("sample_configs/hipdnn/all_operations.json")
            >>> log = wb.load("sample_configs/hipdnn/autotune.log")
            >>> "candidates" in config.with_timings(log, tie={"block 1": 0}).table_names
            True
        """
        if getattr(timings, "kind", None) != "timings":
            raise EditError("with_timings takes a document of kind timings, as wb.load gives for a log or a table.")
        blocks = set(timings.table()["problem"])
        if unknown := sorted(set(tie or ()) - blocks):
            raise EditError(f"{timings.name} has no block {unknown[0]!r}. See its table('problems').")
        problems = self.content.rows["problem"]
        renamed = {block: problems[self._check_position(index)] for block, index in (tie or {}).items()}
        call = Edit.call(
            f"Attach the timings of {timings.name}", "with_timings", timings, *([dict(tie)] if tie else [])
        )
        return self.record_edit(
            replace(self, times=EngineTimes.from_samples(timings.table(), renamed, self.times), times_error=""), call
        )

    def repick(
        self, *, rank_by: str | None = None, max_workspace_bytes: int | None = None, banned: Iterable[str] = ()
    ) -> Self:
        """Choose the winners again from every engine's timings. An entry with no alternative stays as it is.

        Args:
            rank_by: "median" or "min" ranks every timed entry again. Without it, only the entries that break a rule
                change.
            max_workspace_bytes: The most workspace that an engine may need.
            banned: The engines that may not run.

        Examples:
            >>> config = wb.load("sample_configs/measured/h100_device_run1.json")
            >>> config.repick(banned=["CUDNN_ENG62"]).table().filter(engine="CUDNN_ENG62").height
            0
        """
        if self.times is None:
            raise EditError(f"{self.name} holds only its winners. Attach every engine's timings first.")
        banned = [banned] if isinstance(banned, str) else list(banned)
        listed = self.times.repick(self.entries, rank_by, max_workspace_bytes, banned)
        engines = dict(listed.drop_nulls("new_engine").select("index", "new_engine").iter_rows())
        stuck = listed.filter(pl.col("new_engine").is_null())["index"].to_list()
        terms = {
            "rank_by": (rank_by, f"by {rank_by}"),
            "max_workspace_bytes": (max_workspace_bytes, f"within {format_byte_size(max_workspace_bytes)}"),
            "banned": (banned or None, f"without {', '.join(banned)}"),
        }
        given = {name: term for name, term in terms.items() if term[0] is not None}
        words = f"Pick again {', '.join(text for _, text in given.values())}: {count(len(engines), 'entry')} changed"
        words += f", {_describe_entries(stuck)} left for lack of an alternative" if stuck else ""
        if stuck and not engines:
            # There is no edit whose description could say so.
            warnings.warn(f"{words}.", stacklevel=2)
        return self._set_engines(Edit.call(words, "repick", **{n: value for n, (value, _) in given.items()}), engines)

    def upgrade(self) -> Self:
        """Turn version 1 into version 2, matching the same problems. Saving it keeps the old file beside it.

        Examples:
            >>> wb.load("sample_configs/hipdnn/version1.json").upgrade().version
            2
        """
        if self.version >= CURRENT_VERSION:
            return self
        content = repairs.upgrade_content(self.content, self.name)
        return self.record_edit(replace(self, content=content), Edit.call("Upgrade to version 2", "upgrade"))

    def repair(self) -> Self:
        content = repairs.repair_content(self.content, self.name)
        repaired = self if content is self.content else replace(self, content=content)
        return self.record_edit(repaired, Edit.call("Repair the spelling", "repair"))

    def to_bytes(self) -> bytes:
        return self.content.to_bytes()

    def save_refusal(self) -> SaveRefused | None:
        if self.version > CURRENT_VERSION:
            return SaveRefused(
                f"{self.name} is version {self.version}, newer than the workbench knows, so it is read-only."
            )
        if not self.runtime_loads:
            repairable = repairs.can_repair(self.content)
            advice = "It needs a repair first." if repairable else "Edit or delete that entry first."
            message = f"{self.name} cannot be saved: {explain_rejection(self.content)} {advice}"
            return SaveRefused(message, "repair" if repairable else None)
        if self.version < CURRENT_VERSION:
            return SaveRefused(
                f"{self.name} is version 1, which the tuner no longer writes. It needs an upgrade first.", "upgrade"
            )
        return None

    def _write_usage(self, path: Path) -> str:
        return _USAGE.format(path=shlex.quote(str(path)))

    def _check(self) -> Iterable[Finding]:
        yield from check(self.content)
        if self.times_error:
            remedy = "Replace or remove it. The config itself is not affected."
            yield Finding("timings-unreadable", "warning", self.times_error, "the timings beside the file", remedy)

    def get_listing_limit(self, finding: Finding) -> int:
        return 5 if finding.severity == "info" or finding.code in ("not-converged", "exhaustive-not-run") else 500

    def _check_position(self, index: int) -> int:
        return edit.check_position(index, self.content.rows.height)

    def _set_engines(self, call: Edit, engines: Mapping[int, str]) -> Self:
        pairs = track(engines.items(), "Setting engines", len(engines))
        return self._rewrite_entries(call, {n: set_engine(self.content, n, name) for n, name in pairs})

    def _rewrite_entries(self, call: Edit, texts: Mapping[int, bytes]) -> Self:
        entries = self.content.layout.entries
        texts = {position: text for position, text in texts.items() if text != bytes(entries[position])}
        return self.apply(Patch(dict(zip(self.content.list_ids(texts), texts.values(), strict=True))), call)

    def _apply(self, patch: Patch) -> Self:
        content = self.content.apply(patch)
        if content.faults:
            # The edit may have moved or removed a misspelling.
            content = reread(content, self.name, content.layout.join(), content.encoding)
        return replace(self, content=content, earlier_problems=vars(self).get("_problems", self.earlier_problems))

    # Tables and charts

    @property
    def problem_columns(self) -> tuple[str, ...]:
        return ("op", *self._problems.parts.columns)

    @property
    def kernel_columns(self) -> tuple[str, ...]:
        return ("engine", *(name for name in self.derived_columns.columns if name.startswith(tables.KNOB_PREFIX)))

    def _read_entries(self) -> pl.DataFrame:
        return tables.build_entries_table(self.content, self.times)

    def _derive_columns(self) -> pl.DataFrame:
        return tables.derive_columns(self.entries, self._problems)

    def select_columns(self, names: Sequence[str]) -> pl.DataFrame:
        # A diff needs the problem's parts, and is spared its sizes and the knobs.
        if tuple(names) == self.problem_columns:
            return self.entries.select("op", *self._problems.parts)
        return super().select_columns(names)

    @cached_property
    def _problems(self) -> SplitProblems:
        problems, earlier = self.entries["problem"], self.earlier_problems
        return earlier if earlier and earlier.problems.equals(problems) else SplitProblems(problems)

    def _build_table(self, name: str) -> pl.DataFrame:
        if name == "engines":
            return tables.build_engines_table(self.entries)
        if name == "entries" or self.times is None:
            return super()._build_table(name)
        if name == "samples":
            return self.times.samples.with_columns(id=pl.int_range(pl.len()))
        return self._order_columns(tables.list_candidates(self.times, self.table()))

    def list_own_charts(self, palette: Palette) -> Sequence[Chart]:
        from workbench.formats.hipdnn.plots.charts import list_document_charts

        return list_document_charts(self, palette)

    def list_diff_charts(self, diff: Diff[Self], palette: Palette) -> Sequence[Chart]:
        from workbench.formats.hipdnn.plots.charts import list_diff_charts

        return list_diff_charts(diff, palette)

    def build_screen(self) -> Screen:
        from workbench.formats.hipdnn.views.screens import SCREEN

        return SCREEN

    # Looking up

    def accept_queries(self, queries: Sequence[Query]) -> list[Query | None]:
        return [query if isinstance(query.subject, Problem | Convolution) else None for query in queries]

    def find_answer(self, query: Query, gpu: Gpu) -> Answer:
        answer = answer_problem(self.content, problem := get_problem(query))
        return answer.revise(answer.brief, key=problem.text)

    def _complete_answers(self, answers: pl.DataFrame) -> pl.DataFrame:
        shares_key = pl.col("key").is_duplicated() & pl.col("key").is_not_null()
        return (
            super()
            ._complete_answers(answers)
            .with_columns(
                # A wildcard entry was measured on one size, which need not be this one.
                pl.when(pl.col("outcome") == EXACT).then("time_ms"),
                hit="outcome",
                shares_key=shares_key,
                caveats=pl.when(shares_key).then(pl.lit([_SHARES_KEY])),
            )
        )

    # Comparing. An entry is known by its problem text, so tensor order, key order and spelling are no change.

    def _list_pairing_columns(self) -> Mapping[str, str | pl.Expr]:
        return {"fingerprint": "engine_id", "knobs": "knobs", "scatter": SCATTER, "mean_ms": "avg_time_ms"}

    def describe_reordering(self, after: Self, pairs: pl.DataFrame) -> Mapping[str, str]:
        return describe_moves(self.content, after.content, pairs)

    def find_medians(self, entries: pl.DataFrame) -> pl.Series | None:
        return self.times.find_medians(entries) if self.times else None

    def extend_diff_table(self, comparison: Comparison[Self]) -> pl.DataFrame:
        return comparison.table.hstack(list_diff_columns(comparison.pairs, self.times, comparison.options.threshold))

    def explain_diff(self, comparison: Comparison[Self]) -> DiffDetails:
        return explain_change(comparison, comparison.before.content, self.content, self.times)

    def list_stable_lines(self) -> list[str]:
        """Order shows where it is meaning: as the rule that an overlapping one loses to."""
        return [*super().list_stable_lines(), *list_precedences(self.content)]

    # Merging

    @property
    def header(self) -> Mapping[str, object]:
        return merging.read_header(self.content)

    def depends_on_header(self, field: str, value: object) -> bool:
        return False

    def prepare_merge(self, theirs: Self) -> tuple[Self, Self, list[str]]:
        for side in (self, theirs):
            if not side.runtime_loads:
                raise EditError(f"{side.name} cannot be merged: {explain_rejection(side.content)} Mend that first.")
            if side.version > CURRENT_VERSION:
                raise EditError(f"{side.name} is version {side.version}, which is too new to merge.")
        notes = [f"{self.name} was upgraded to version 2."] if self.version < CURRENT_VERSION else []
        return self.upgrade(), theirs.upgrade(), notes

    def plan_copy(self, theirs: Self, pairs: pl.DataFrame) -> Patch:
        return merging.plan_entries(self.content, theirs.content, pairs)

    def finish_merge(self, sides: MergeSides[Self]) -> Patch:
        base, ours, theirs = sides.base.content if sides.base else None, sides.ours.content, sides.theirs.content
        return merging.plan_order(self.content, MergeSides(base, ours, theirs, sides.taken, sides.prefer_theirs))

    def read_fields(self, ids: pl.Series) -> list[Mapping[str, object]]:
        return [self.content.get_rule(position).value for position in self._find_positions(ids)]

    def pick_annotations(self, names: Collection[str]) -> set[str]:
        return set(names) - merging.CHOSEN_TOGETHER

    def plan_annotations(self, changes: Mapping[int, Mapping[str, object]]) -> Patch:
        texts = (bytes(self.content.layout.entries[n]) for n in self._find_positions(pl.Series(list(changes))))
        return Patch({row: merging.set_members(text, changes[row]) for row, text in zip(changes, texts, strict=True)})

    def list_leftovers(self, base: Self | None) -> Counter[str]:
        hidden = self.entries.filter(~pl.col("in_force")).select("problem", "index").rows()
        texts = (
            (problem, msgspec.json.encode(self.content.get_rule(n).value, order="sorted")) for problem, n in hidden
        )
        return Counter(f"a further entry for {problem}: {text.decode()}" for problem, text in texts)

    def _digest_entries(self) -> pl.Series:
        return pl.Series(list(map(bytes, self.content.layout.entries)), dtype=pl.Binary).hash()

    def _find_positions(self, ids: pl.Series) -> pl.Series:
        return (
            ids.alias("id").to_frame().join(self.entries.select("id", "index"), on="id", maintain_order="left")["index"]
        )


def _describe_entries(positions: list[int]) -> str:
    return f"entry {positions[0]}" if len(positions) == 1 else count(len(positions), "entry")
