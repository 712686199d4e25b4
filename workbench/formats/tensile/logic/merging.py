"""Bringing another logic file's sizes and solutions in. Our own keep their numbers, so no line of ours moves."""

import textwrap
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Protocol

import polars as pl

from workbench.core.errors import WorkbenchError
from workbench.core.units import count
from workbench.formats.tensile.logic.aliases import expand_aliases
from workbench.formats.tensile.logic.edit import build_key, plan_pool
from workbench.formats.tensile.logic.equal_solutions import EqualSolutions
from workbench.formats.tensile.logic.model import POOLS, Row, Solution
from workbench.formats.tensile.logic.read import Contents
from workbench.formats.tensile.logic.scope import list_scope_changes
from workbench.formats.tensile.logic.write import list_solution_texts
from workbench.model.kernel_changes import Difference, describe_differences
from workbench.model.patch import Patch
from workbench.model.patching import MergeSides


class LogicFile(Protocol):
    """What a merge needs of a logic file."""

    @property
    def name(self) -> str: ...

    @property
    def text(self) -> str: ...

    @property
    def contents(self) -> Contents: ...


class SolutionAdopter:
    """Our `solutions`, which grow by those of theirs that none of ours equals.

    With `verbatim`, ours must also have the same names and idle parameters, since a branch may have edited those.
    """

    def __init__(self, ours: LogicFile, theirs: LogicFile, *, verbatim: bool) -> None:
        self._verbatim = verbatim
        self.solutions, self._theirs, self._defaults = (
            list(ours.contents.solutions),
            theirs,
            ours.contents.header.defaults,
        )
        self._unset: set[str] = set()

    def find_number(self, theirs: int) -> int:
        solution = self._theirs.contents.solutions[theirs]
        # Their defaults are spelled out, and ours left unsaid.
        filled = solution.stored if solution.defaults == self._defaults else solution.defaults | solution.stored
        stored = (
            filled
            if filled is solution.stored
            else {k: v for k, v in filled.items() if (k, v) not in self._defaults.items()}
        )
        if (number := self._twins.find(Solution(stored, self._defaults, None))) is None:
            number, lines = len(self.solutions), self._texts[theirs] if stored == solution.stored else ""
            text = textwrap.dedent(lines.replace("\r\n", "\n"))
            self.solutions.append(Solution(stored | {"SolutionIndex": number}, self._defaults, None, text))
            self._twins.add(number, self.solutions[-1])
        self._unset |= self._defaults.keys() - (solution.defaults | solution.stored).keys()
        return number

    def list_notes(self) -> Iterator[str]:
        if unset := sorted(self._unset):
            names = ", ".join(unset[:6]) + (f" and {len(unset) - 6} more" if unset[6:] else "")
            yield f"Their solutions do not set {names}, so these come from our DefaultSolution. Check them."

    @cached_property
    def _twins(self) -> EqualSolutions:
        return EqualSolutions(self.solutions, verbatim=self._verbatim)

    @cached_property
    def _texts(self) -> list[str]:
        return list_solution_texts(expand_aliases(self._theirs.text, self._theirs.name), self._theirs.contents)


def refuse_unlike(ours: LogicFile, theirs: LogicFile) -> None:
    """As Tensile does, for another GPU, CU count, problem type or kind of table."""
    own, other = ours.contents.header, theirs.contents.header
    found = list_scope_changes(own, other) or [
        Difference(name, new, old) for name, old, new in list_scope_changes(other, own)
    ]
    if found := found or ([Difference("kind of table", own.rule, other.rule)] if own.rule != other.rule else []):
        raise WorkbenchError(
            f"{ours.name} and {theirs.name} are not for the same GEMMs: {describe_differences(found)}."
        )
    for side in (ours, theirs):
        if side.contents.malformed:
            raise WorkbenchError(f"{side.name} has a malformed row. Mend that before merging.")
        if any(not 0 <= row.solution < len(side.contents.solutions) for row in side.contents.rows):
            raise WorkbenchError(f"{side.name} has a size whose solution does not exist. Mend that before merging.")


def plan_sizes(ours: LogicFile, theirs: LogicFile, pairs: pl.DataFrame, next_id: int) -> Patch:
    """Plan to give each pair their row, with any solution that we lack. New rows get the ids from `next_id`."""
    mine, has_base = ours.contents, "base_id" in pairs
    adoption = SolutionAdopter(ours, theirs, verbatim=has_base)
    own_rows, their_rows = ({row.id: row for row in side.rows} for side in (mine, theirs.contents))
    identity, added, targets = mine.header.identify, list[Row](), dict[tuple[int, ...], Row]()
    for own, their in pairs.select("before_id", "after_id").rows():
        target = their_rows[their]._replace(solution=adoption.find_number(their_rows[their].solution))
        if own is None:
            key = target.key if has_base else build_key(mine, target.key[: mine.header.size_length])
            added.append(target._replace(id=next_id + len(added), key=key))
        else:
            targets[identity(own_rows[own].key)] = target
    # A hidden row must follow too, or it could take over.
    following = ((row, targets.get(identity(row.key))) for row in mine.rows if targets)
    rekeyed = set(pairs["before_id"]) if has_base else set()
    rows = [new._replace(id=old.id, key=(new if old.id in rekeyed else old).key) for old, new in following if new]
    return Patch({row.id: row for row in (*rows, *added)}, pool=adoption.solutions, notes=list(adoption.list_notes()))


def plan_solutions(merged: LogicFile, sides: MergeSides[LogicFile]) -> Patch:
    """Plan to add their new solutions that no size uses, such as a pool's, and to drop those that they removed."""
    contents, start, other = merged.contents, sides.ours.contents, sides.theirs.contents
    adoption = SolutionAdopter(merged, sides.theirs, verbatim=sides.base is not None)
    was = EqualSolutions(sides.base.contents.solutions if sides.base else (), verbatim=True)
    theirs_used, used = ({row.solution for row in side.rows} for side in (other, contents))
    for number, solution in enumerate(other.solutions if contents.header.rule in POOLS or sides.base else ()):
        if number not in theirs_used and was.find(solution) is None:
            adoption.find_number(number)
    now, pool = EqualSolutions(other.solutions if sides.base else (), verbatim=True), adoption.solutions
    kept = [
        n
        for n, solution in enumerate(pool)
        if n in used or was.find(solution) is None or now.find(solution) is not None
    ]
    added, gained = sides.taken["before_id"].null_count(), len(pool) - len(start.solutions)
    notes = [f"Added {count(added, 'size')} and {count(gained, 'solution')}."] if added or gained else []
    if idle := ({row.solution for row in start.rows} - used) & set(kept):
        notes.append(
            f"{count(len(idle), 'solution')} no longer used. Pruning renumbers the rest, so commit that apart."
        )
    if len(kept) < len(pool):
        patch = plan_pool(pool, kept, contents.rows)
    else:
        patch = Patch(pool=pool if len(pool) > len(contents.solutions) else None)
    return replace(patch, notes=[*notes, *adoption.list_notes()])
