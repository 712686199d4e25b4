"""Bringing one logic file's sizes into another. Our solutions keep their numbers, so the change stays small."""

from collections.abc import Hashable

from workbench.core.edits import Edit
from workbench.core.errors import WorkbenchError
from workbench.core.merge import Conflict, Merge, MergeOptions, Side
from workbench.core.units import count
from workbench.formats.tensile.logic.document import Logic, contents_of, next_id_of, with_contents
from workbench.formats.tensile.logic.edit import in_force, new_key
from workbench.formats.tensile.logic.model import POOLS, Row, Solution
from workbench.formats.tensile.logic.read import Contents
from workbench.formats.tensile.parameters import differences, essential, fingerprint, in_brief
from workbench.problems.gemm import size_text


class _Solutions:
    """Ours, growing by those of theirs that no solution of ours equals."""

    def __init__(self, ours: Contents, theirs: Contents) -> None:
        self.all = list(ours.solutions)
        self._keys = [fingerprint(essential(solution.parameters)) for solution in self.all]
        self._numbers = {key: number for number, key in reversed(list(enumerate(self._keys)))}
        self._theirs = [_adopted(solution, ours) for solution in theirs.solutions]
        self._their_keys: list[Hashable] = [fingerprint(essential(solution.parameters)) for solution in self._theirs]

    def same(self, ours: int, theirs: int) -> bool:
        return self._keys[ours] == self._their_keys[theirs]

    def take(self, theirs: int) -> int:
        """Our number for a solution of theirs."""
        key, solution = self._their_keys[theirs], self._theirs[theirs]
        if key not in self._numbers:
            self._numbers[key] = len(self.all)
            self.all.append(Solution(solution.stored | {"SolutionIndex": len(self.all)}, solution.defaults, None))
        return self._numbers[key]


def merge(ours: Logic, theirs: Logic, options: MergeOptions) -> Merge[Logic]:
    mine, other = contents_of(ours), contents_of(theirs)
    _refuse_unlike(ours, theirs)
    solutions, own_rows = _Solutions(mine, other), in_force(mine)
    conflicts: list[Conflict] = []
    taken: dict[tuple[int, ...], Row] = {}
    added: list[Row] = []
    for identity, row in in_force(other).items():
        size = row.key[: mine.header.size_length]
        if (own := own_rows.get(identity)) is None:
            added.append(
                Row(next_id_of(ours) + len(added), new_key(mine, size), solutions.take(row.solution), row.perf)
            )
        elif not solutions.same(own.solution, row.solution):
            sides = _describe(mine, own), _describe(other, row)
            conflicts.append(options.settle(size_text(size), *sides, _faster(own, row)))
            if conflicts[-1].chosen == "theirs":
                taken[identity] = row._replace(solution=solutions.take(row.solution))
    if mine.header.rule in POOLS:
        for number in range(len(other.solutions)):
            solutions.take(number)
    rows = [Row(row.id, row.key, *taken.get(mine.header.identity(row.key), row)[2:]) for row in mine.rows] + added
    merged = Contents(mine.header, tuple(solutions.all), tuple(rows))
    notes = [f"Added {count(len(added), 'size')} and {count(len(solutions.all) - len(mine.solutions), 'solution')}."]
    if idle := {row.solution for row in mine.rows} - {row.solution for row in rows}:
        notes.append(f"{count(len(idle), 'solution')} no longer used. Pruning drops such solutions, and renumbers.")
    if options.policy == "faster" and conflicts:
        notes.append("Perf has no recorded unit. 'faster' is sound only if both files were tuned the same way.")
    return Merge(with_contents(ours, merged, Edit("Merge", "")), conflicts, tuple(notes))


def _refuse_unlike(ours: Logic, theirs: Logic) -> None:
    old, new = (
        {"architecture": side.arch, "kind of table": side.library_type, **contents_of(side).header.problem_type}
        for side in (ours, theirs)
    )
    # A newer tool adds settings, which matter only when they are on.
    found = [
        d for d in differences(old, new) if d.parameter in old.keys() & new.keys() or _is_on(d.parameter, old | new)
    ]
    if found:
        raise WorkbenchError(f"{ours.name} and {theirs.name} are not for the same GEMMs: {in_brief(found)}.")
    for side in (ours, theirs):
        if contents_of(side).malformed:
            raise WorkbenchError(f"{side.name} has a malformed row. Mend that before merging.")
        if any(not 0 <= row.solution < len(contents_of(side).solutions) for row in contents_of(side).rows):
            raise WorkbenchError(f"{side.name} has a size whose solution does not exist. Mend that before merging.")


def _is_on(name: str, settings: dict[str, object]) -> bool:
    return name.startswith(("Use", "Swizzle", "Sparse", "Grouped", "Gradient")) and bool(settings[name])


def _adopted(solution: Solution, ours: Contents) -> Solution:
    """A solution of theirs as our file would hold it: their defaults spelled out, and ours left unsaid."""
    defaults = ours.header.defaults
    filled = solution.defaults | solution.stored
    stored = {name: value for name, value in filled.items() if name not in defaults or defaults[name] != value}
    return Solution(stored, defaults, None)


def _describe(contents: Contents, row: Row) -> str:
    parameters = contents.solutions[row.solution].parameters
    tile = "x".join(str(parameters.get(name, "?")) for name in ("MacroTile0", "MacroTile1"))
    return f"solution {row.solution}, tile {tile}" + (f", perf {row.perf:g}" if row.perf else "")


def _faster(ours: Row, theirs: Row) -> tuple[Side, str]:
    if not ours.perf and not theirs.perf:
        return "ours", "perf is not recorded"
    return ("theirs", "higher perf") if theirs.perf > ours.perf else ("ours", "perf is at least as high")
