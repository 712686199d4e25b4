"""A logic file's choices, and bringing another's sizes in. Our solutions keep their numbers, so little changes."""

from collections.abc import Hashable, Mapping
from typing import Self

import polars as pl

from workbench.core.choices import MergeableChoices
from workbench.core.errors import WorkbenchError
from workbench.core.units import count
from workbench.formats.tensile.asserts import Assert
from workbench.formats.tensile.logic.document import Logic
from workbench.formats.tensile.logic.edit import new_key
from workbench.formats.tensile.logic.model import NAMES, POOLS, Row, Solution
from workbench.formats.tensile.logic.read import Contents
from workbench.formats.tensile.logic.scope import capabilities, problem_type_of, scope_changes
from workbench.formats.tensile.logic.twins import Twins
from workbench.formats.tensile.parameters import Difference, Parameters, differences, fingerprint, in_brief
from workbench.formats.tensile.size_choices import SizeChoices
from workbench.formats.tensile.sizes import rows_in_force, size_names


class LogicChoices(SizeChoices[Logic], MergeableChoices[Logic]):
    about, measure = ("batch",), "score"

    @property
    def key(self) -> tuple[str, ...]:
        ignored = "batch" if self.document.contents.header.ignores_batch else None
        return tuple(name for name in size_names(self.document.table()) if name != ignored)

    @property
    def scopes(self) -> tuple[str, ...]:
        return (self.document.contents.header.label,)

    @property
    def header(self) -> Mapping[str, object]:
        return self.document.contents.header.settings

    @property
    def consulted_with(self) -> Hashable:
        return fingerprint(problem_type_of(self.document.contents.header))

    @property
    def capabilities(self) -> frozenset[Hashable]:
        return capabilities(self.document.contents.header)

    def kernels(self) -> pl.DataFrame:
        """Under each of a solution's names. Those of a pool have no row."""
        header, solutions, *_ = self.document.contents
        names = [(n, str(s.stored[key])) for n, s in enumerate(solutions) for key in NAMES if s.stored.get(key)]
        named = pl.DataFrame(names, {"solution": pl.Int64, "kernel": pl.String}, orient="row")
        return named.join(self.rows, on="solution", how="left" if header.rule in POOLS else "inner").select(
            "id", "kernel"
        )

    def unserved(self, after: Self) -> str:
        found = scope_changes(self.document.contents.header, after.document.contents.header)
        return f"{self.scopes[0]} ({in_brief(found)})" if found else ""

    def parameters(self, solution: int) -> Parameters | None:
        solutions = self.document.contents.solutions
        return solutions[solution].parameters if 0 <= solution < len(solutions) else None

    def _rows(self) -> pl.DataFrame:
        table = self.document.table()
        used = rows_in_force(table, self.key, pl.lit(self.document.library_type), "perf")["id"]
        digests = {number: hash(solution.packed) for number, solution in enumerate(self.document.contents.solutions)}
        return table.select(
            *("id", *size_names(table), "solution"),
            choice=pl.col("solution").replace(digests),
            label="tile",
            score="perf",
            in_force=pl.col("id").is_in(used.implode()),
        )

    def _differing(self, after: Self, old: int, new: int) -> list[Difference] | None:
        was, now = self.parameters(old), after.parameters(new)
        return None if was is None or now is None else differences(was, now)

    def _asserts(self, after: Self, old: int, new: int) -> tuple[frozenset[Assert], frozenset[Assert]]:
        if self.parameters(old) is None or after.parameters(new) is None:
            return frozenset(), frozenset()
        return self.document.contents.solutions[old].asserts, after.document.contents.solutions[new].asserts

    def ready(self, theirs: Self) -> tuple[Self, Self, list[str]]:
        _refuse_unlike(self.document, theirs.document)
        mine, other = self.document.contents, theirs.document.contents
        if mine.header.defaults != other.header.defaults:
            other = other._replace(solutions=tuple(_adopted(solution, mine) for solution in other.solutions))
        return self, type(self)(theirs.document.holding(other)), []

    def contrast(self, theirs: Self, conflicts: pl.DataFrame) -> list[tuple[str, str]]:
        labels = {
            f"{side}_label": pl.format(
                "solution {}, tile {}", f"{side}_solution", pl.col(f"{side}_label").fill_null("?")
            )
            for side in ("before", "after")
        }
        return super().contrast(theirs, conflicts.with_columns(**labels))

    def take(self, theirs: Self, pairs: pl.DataFrame) -> tuple[Logic, list[str]]:
        mine, other = self.document.contents, theirs.document.contents
        solutions, twins = list(mine.solutions), Twins(mine.solutions)

        def our_number(number: int) -> int:
            if (ours := twins.find(other.solutions[number])) is None:
                solution, ours = _adopted(other.solutions[number], mine), len(solutions)
                solutions.append(Solution(solution.stored | {"SolutionIndex": ours}, solution.defaults, None))
                twins.add(ours, solutions[-1])
            return ours

        own_rows, their_rows = ({row.id: row for row in side.rows} for side in (mine, other))
        identity, added = mine.header.identity, list[Row]()
        # By identity: a hidden row must follow too, or it could take over. None removes.
        targets: dict[tuple[int, ...], tuple[int, float] | None] = {}
        for own, their in pairs.select("before_id", "after_id").rows():
            target = None if their is None else (our_number(their_rows[their].solution), their_rows[their].perf)
            if own is not None:
                targets[identity(own_rows[own].key)] = target
            elif target:
                key = new_key(mine, their_rows[their].key[: mine.header.size_length])
                added.append(Row(self.document.next_id + len(added), key, *target))
        for number in range(len(other.solutions) if mine.header.rule in POOLS else 0):
            our_number(number)
        kept = ((row, targets.get(identity(row.key), (row.solution, row.perf))) for row in mine.rows)
        rows = [*(Row(row.id, row.key, *target) for row, target in kept if target), *added]
        notes = [f"Added {count(len(added), 'size')} and {count(len(solutions) - len(mine.solutions), 'solution')}."]
        if idle := {row.solution for row in mine.rows} - {row.solution for row in rows}:
            notes.append(f"{count(len(idle), 'solution')} no longer used. Pruning drops such solutions, and renumbers.")
        return self.document.holding(Contents(mine.header, tuple(solutions), tuple(rows))), notes


def _refuse_unlike(ours: Logic, theirs: Logic) -> None:
    old, new = (
        {"architecture": side.arch, "kind of table": side.library_type, **side.contents.header.problem_type}
        for side in (ours, theirs)
    )
    # A newer tool adds settings, which matter only when they are on.
    found = [
        d for d in differences(old, new) if d.parameter in old.keys() & new.keys() or _is_on(d.parameter, old | new)
    ]
    if found:
        raise WorkbenchError(f"{ours.name} and {theirs.name} are not for the same GEMMs: {in_brief(found)}.")
    for side in (ours, theirs):
        if side.contents.malformed:
            raise WorkbenchError(f"{side.name} has a malformed row. Mend that before merging.")
        if any(not 0 <= row.solution < len(side.contents.solutions) for row in side.contents.rows):
            raise WorkbenchError(f"{side.name} has a size whose solution does not exist. Mend that before merging.")


def _is_on(name: str, settings: dict[str, object]) -> bool:
    return name.startswith(("Use", "Swizzle", "Sparse", "Grouped", "Gradient")) and bool(settings[name])


def _adopted(solution: Solution, ours: Contents) -> Solution:
    """A solution of theirs as our file would hold it: their defaults spelled out, and ours left unsaid."""
    defaults = ours.header.defaults
    filled = solution.defaults | solution.stored
    stored = {name: value for name, value in filled.items() if name not in defaults or defaults[name] != value}
    return Solution(stored, defaults, None)
