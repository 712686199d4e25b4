"""A hipDNN autotune config, as a document."""

import shlex
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import polars as pl
from typing_extensions import Self

from workbench.core.document import Document
from workbench.core.edits import Edit
from workbench.core.errors import EditError, SaveRefused
from workbench.core.findings import Finding
from workbench.core.origin import Origin
from workbench.core.progress import track
from workbench.core.source import Source
from workbench.core.summary import Summary
from workbench.core.units import byte_size, count
from workbench.formats.hipdnn import edit, mend, tables
from workbench.formats.hipdnn.check import check, why_ignored
from workbench.formats.hipdnn.content import CURRENT_VERSION, Content
from workbench.formats.hipdnn.convolutions import pasted_problem
from workbench.formats.hipdnn.edit_engine import with_engine
from workbench.formats.hipdnn.engine_times import EngineTimes
from workbench.formats.hipdnn.given import ProblemLike, as_problem
from workbench.formats.hipdnn.problem import tensor_name
from workbench.formats.hipdnn.read import read_content, reread
from workbench.formats.hipdnn.resolve import Resolution

_USAGE = """\
export HIPDNN_HEUR_CONFIG_PATH={path}
# If you set the policy order at all, Config must be in it:
export HIPDNN_HEUR_POLICY_ORDER=SelectionHeuristic::Config,SelectionHeuristic::StaticOrdering
# Newer hipDNN has a ranking cache, whose hits override the file:
export HIPDNN_DISABLE_EXACT_ENGINE_CACHE=1"""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Config(Document):
    """An ordered list of rules: for this operation on these shapes, try this engine first.

    Edits take an entry's `index`, its position in the file as it now stands.
    """

    kind = "hipdnn"
    title = "hipDNN config"
    _internal = ("content", "times", "times_error")

    content: Content
    times: EngineTimes | None = None
    #: Why the timings beside the file could not be read.
    times_error: str = ""

    @property
    def version(self) -> int:
        return self.content.version

    @property
    def runtime_loads(self) -> bool:
        """False where hipDNN would ignore the whole file."""
        return self.content.loads

    @property
    def table_names(self) -> tuple[str, ...]:
        return ("entries", "engines", *(("candidates", "samples") if self.times else ()))

    def brief_columns(self, name: str | None = None) -> tuple[str, ...]:
        return {
            "entries": ("index", "problem", "engine", "min_time_ms"),
            "engines": ("engine", "wins", "total_ms", "time_share"),
            "candidates": ("problem", "engine_name", "time_ms", "slowdown"),
            "samples": ("problem", "engine_name", "iteration", "time_ms"),
        }[name or "entries"]

    def summary(self) -> Summary:
        return tables.summary(self.content, self.table(), self.times)

    def resolve(self, problem: ProblemLike) -> Resolution:
        """The entry that a problem hits. It is text, a driver command, or `{"op", "criteria", "tensors"}`."""
        is_logged = isinstance(problem, str) and "MIOpenDriver" in problem
        return Resolution(self.content, pasted_problem(str(problem)) if is_logged else as_problem(problem))

    def set_engine(self, index: int | Iterable[int], name: str) -> Self:
        """Give one entry, or several, another engine: a name, or an id in decimal or hex."""
        positions, name = edit.positions_in(index, self.content), edit.engine_text(name)
        one = len(positions) == 1
        words = f"Set the engine of {_entries(positions)} to {name}"
        call = Edit.call(words, "set_engine", positions[0] if one else positions, name)
        return self._with_engines(call, dict.fromkeys(positions, name))

    def reorder_tensors(self, index: int, order: Sequence[int]) -> Self:
        """`order` has the old positions in their new order. Only version 1 matches by position."""
        position = self._position(index)
        tensors = self.content.rule(position).problem.tensors
        order = [edit.position_in(old, len(tensors), "tensor") for old in order]
        text = edit.with_tensor_order(self.content, position, order)
        names = ", ".join(tensor_name(tensors[old].tensor_id) for old in order)
        call = Edit.call(f"Order the tensors of entry {position} as {names}", "reorder_tensors", position, order)
        return self._rewritten(call, {position: text})

    def set_wildcard(self, index: int, tensor: int | str, axis: int) -> Self:
        """Let one dimension of a tensor, given by name or position, match any size."""
        position = self._position(index)
        rule = self.content.rule(position)
        which = edit.tensor_position(rule, tensor)
        chosen = rule.problem.tensors[which]
        axis = edit.position_in(axis, len(chosen.dim), "axis")
        words = f"Make axis {axis} of {tensor_name(chosen.tensor_id)} in entry {position} a wildcard"
        text = edit.with_wildcard(self.content, position, which, axis)
        return self._rewritten(Edit.call(words, "set_wildcard", position, which, axis), {position: text})

    def set_problem(self, index: int, problem: ProblemLike) -> Self:
        """Change what an entry matches. Its timings are dropped if they were for other shapes."""
        position, new = self._position(index), as_problem(problem)
        call = Edit.call(f"Make entry {position} match {new.text}", "set_problem", position, problem)
        return self._rewritten(call, {position: edit.with_problem(self.content, position, new)})

    def add_entry(self, problem: ProblemLike, engine_name: str, index: int | None = None) -> Self:
        """Add an unmeasured entry at `index`. By default it goes last, or just before what would shadow it."""
        content, new, name = self.content, as_problem(problem), edit.engine_text(engine_name)
        text = content.layout.written({**edit.as_written(new), "engine_name": name})
        if index is None:
            first = content.first_match(new)
            index = content.rows.height if first is None else first
        position = edit.position_in(index, content.rows.height + 1, "position")
        call = Edit.call(f"Add entry {position}: {new.text}", "add_entry", problem, name, position)
        return self._changed(call, content.inserted(position, text))

    def duplicate_entry(self, index: int) -> Self:
        """Put a copy just after an entry, where it is shadowed until its problem is changed."""
        position = self._position(index)
        content = self.content.inserted(position + 1, bytes(self.content.layout.entries[position]))
        return self._changed(Edit.call(f"Duplicate entry {position}", "duplicate_entry", position), content)

    def move_entry(self, index: int, to: int) -> Self:
        """Move an entry so that its index becomes `to`. The first match wins."""
        position, target = self._position(index), self._position(to)
        if position == target:
            return self
        order = list(range(self.content.rows.height))
        order.insert(target, order.pop(position))
        call = Edit.call(f"Move entry {position} to {target}", "move_entry", position, target)
        return self._changed(call, self.content.arranged(order))

    def delete_entry(self, index: int | Iterable[int]) -> Self:
        """Remove one entry, or several."""
        if not (positions := edit.positions_in(index, self.content)):
            return self
        gone = set(positions)
        kept = [position for position in range(self.content.rows.height) if position not in gone]
        call = Edit.call(f"Delete {_entries(positions)}", "delete_entry", positions if positions[1:] else positions[0])
        return self._changed(call, self.content.arranged(kept))

    def with_timings(self, timings: Document, tie: Mapping[str, int] | None = None) -> Self:
        """Attach every engine's timings. `tie` maps blocks that have no shapes to entries. The file is unchanged."""
        if getattr(timings, "kind", None) != "timings":
            raise EditError("with_timings takes a document of kind timings, as wb.load gives for a log or a table.")
        blocks = set(timings.table()["problem"])
        if unknown := sorted(set(tie or ()) - blocks):
            raise EditError(f"{timings.name} has no block {unknown[0]!r}. See its table('problems').")
        problems = self.content.rows["problem"]
        renamed = {block: problems[self._position(index)] for block, index in (tie or {}).items()}
        call = Edit.call(
            f"Attach the timings of {timings.name}", "with_timings", timings, *([dict(tie)] if tie else [])
        )
        return self._edited(call, times=EngineTimes.of(timings.table(), renamed, self.times), times_error="")

    def repick(
        self, *, rank_by: str | None = None, max_workspace_bytes: int | None = None, banned: Iterable[str] = ()
    ) -> Self:
        """What if: choose winners again from every engine's timings.

        With `rank_by` ("median" or "min") every timed entry is ranked again. Without it, only those whose
        engine is banned or needs more workspace change. An entry with no alternative stays as it is.
        """
        if self.times is None:
            raise EditError(f"{self.name} holds only its winners. Attach every engine's timings first.")
        banned = [banned] if isinstance(banned, str) else list(banned)
        listed = self.times.repicked(self.table(), rank_by, max_workspace_bytes, banned)
        engines = dict(listed.drop_nulls("new_engine").select("index", "new_engine").iter_rows())
        stuck = listed.filter(pl.col("new_engine").is_null())["index"].to_list()
        terms = {
            "rank_by": (rank_by, f"by {rank_by}"),
            "max_workspace_bytes": (max_workspace_bytes, f"within {byte_size(max_workspace_bytes)}"),
            "banned": (banned or None, f"without {', '.join(banned)}"),
        }
        given = {name: term for name, term in terms.items() if term[0] is not None}
        words = f"Pick again {', '.join(text for _, text in given.values())}: {count(len(engines), 'entry')} changed"
        words += f", {_entries(stuck)} left for lack of an alternative" if stuck else ""
        if stuck and not engines:
            # There is no edit whose description could say so.
            warnings.warn(f"{words}.", stacklevel=2)
        return self._with_engines(Edit.call(words, "repick", **{n: value for n, (value, _) in given.items()}), engines)

    def upgrade(self) -> Self:
        """Version 1 as version 2, matching the same problems. Saving it keeps the old file beside it."""
        if self.version >= CURRENT_VERSION:
            return self
        content = mend.upgraded(self.content, self.name)
        return self._edited(Edit.call("Upgrade to version 2", "upgrade"), content=content)

    def repair(self) -> Self:
        content = mend.repaired(self.content, self.name)
        return (
            self
            if content is self.content
            else self._edited(Edit.call("Repair the spelling", "repair"), content=content)
        )

    def to_bytes(self) -> bytes:
        return self.content.to_bytes()

    def save_refusal(self) -> SaveRefused | None:
        if self.version > CURRENT_VERSION:
            return SaveRefused(
                f"{self.name} is version {self.version}, newer than the workbench knows, so it is read-only."
            )
        if not self.runtime_loads:
            repairable = mend.can_repair(self.content)
            advice = "It needs a repair first." if repairable else "Edit or delete that entry first."
            message = f"{self.name} cannot be saved: {why_ignored(self.content)} {advice}"
            return SaveRefused(message, "repair" if repairable else None)
        if self.version < CURRENT_VERSION:
            return SaveRefused(
                f"{self.name} is version 1, which the tuner no longer writes. It needs an upgrade first.", "upgrade"
            )
        return None

    def _usage(self) -> str:
        return _USAGE.format(path=shlex.quote(str(self._usable_path)))

    def _build_table(self, name: str) -> pl.DataFrame:
        if name == "engines":
            return tables.engines_table(self.table())
        if name == "entries" or self.times is None:
            return tables.entries_table(self.content, self.times)
        table = self.times.candidates if name == "candidates" else self.times.samples
        return table.with_columns(id=pl.int_range(pl.len()))

    def _check(self) -> Iterable[Finding]:
        yield from check(self.content)
        if self.times_error:
            remedy = "Replace or remove it. The config itself is not affected."
            yield Finding("timings-unreadable", "warning", self.times_error, "the timings beside the file", remedy)

    def _most_listed(self, finding: Finding) -> int:
        return 5 if finding.severity == "info" or finding.code in ("not-converged", "exhaustive-not-run") else 500

    def _position(self, index: int) -> int:
        return edit.position_in(index, self.content.rows.height)

    def _with_engines(self, call: Edit, engines: Mapping[int, str]) -> Self:
        pairs = track(engines.items(), "Setting engines", len(engines))
        return self._rewritten(call, {n: with_engine(self.content, n, name) for n, name in pairs})

    def _rewritten(self, call: Edit, texts: Mapping[int, bytes]) -> Self:
        entries = self.content.layout.entries
        texts = {position: text for position, text in texts.items() if text != bytes(entries[position])}
        return self._changed(call, self.content.rewritten(texts)) if texts else self

    def _changed(self, call: Edit, content: Content) -> Self:
        if content.faults:
            # The edit may have moved or removed a misspelling.
            content = reread(content, self.name, content.layout.join(), content.encoding)
        return self._edited(call, content=content)


def _entries(positions: list[int]) -> str:
    return f"entry {positions[0]}" if len(positions) == 1 else count(len(positions), "entry")


def read(source: Source) -> Config:
    content = read_content(source)
    return Config(origin=Origin(source, content.version), content=content)
