"""Walking the tree as the library does, to tell which solution a GEMM gets and why."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from workbench.core.document import Answer, understood
from workbench.core.errors import ReadError
from workbench.formats.tensile.library.model import Node, Predicate, Solution
from workbench.formats.tensile.library.predicates import Failure, Judge
from workbench.formats.tensile.library.problem_type import ProblemType, terms
from workbench.formats.tensile.library.shard import Leaf, Shard
from workbench.formats.tensile.library.store import Store
from workbench.formats.tensile.library.tables import size_id
from workbench.problems.gemm import Gemm

Outcome = Literal["exact", "grid", "unanswered"]
_REJECTIONS_TOLD = 3
_CANNOT_TELL = "The files cannot tell: {}"
_BY_MODEL = ("Prediction", "DecisionTree", "MLPClassification")


class Candidate(NamedTuple):
    """`row_key` is the key of the row that gave it, as the table stores it, and `row_id` its id in `sizes`."""

    solution: Solution
    table: str
    row_key: tuple[int, ...] | None
    row_id: int | None
    exact: bool
    how: str


@dataclass(frozen=True)
class Selection(Answer):
    """`index` is None where the files cannot tell. `steps` are the path, and `notes` what was assumed.

    `outcome` is "exact" for a size that was tuned itself, and "grid" for one that a table rounds to a row.
    """

    index: int | None
    outcome: Outcome
    shard: str | None = field(repr=False)
    table: str | None
    row_key: tuple[int, ...] | None
    steps: tuple[str, ...] = field(repr=False)
    notes: tuple[str, ...] = field(repr=False)
    candidates: tuple[Candidate, ...] = field(repr=False)

    @property
    def found(self) -> bool:
        return self.index is not None


@dataclass(frozen=True)
class Acceptance(Answer):
    """`accepted` is None where the files cannot tell. `predicate` is the one that fails, or is in doubt."""

    index: int
    accepted: bool | None
    predicate: str | None

    @property
    def found(self) -> bool:
        return bool(self.accepted)

    def __bool__(self) -> bool:
        return self.found


@dataclass(frozen=True)
class Location(Answer):
    """What an index stands for."""

    index: int
    name: str
    shard: str

    @property
    def found(self) -> bool:
        return True


def locate(solution: Solution) -> Location:
    reason = f"Solution {solution.index} has the tile {solution.tile}, and is in {solution.shard}."
    return Location(reason, solution.index, solution.name, solution.shard)


def accepts(solution: Solution, gemm: Gemm) -> Acceptance:
    judge = Judge(gemm)
    failure, subject = judge.rejects(solution), f"Solution {solution.index}"
    if failure is None:
        reason = " ".join([f"{subject} accepts this GEMM.", *judge.notes])
        return Acceptance(understood(reason, gemm), solution.index, True, None)
    kind = next(iter(terms([failure.predicate])), {"type": None})["type"]
    if failure.certain:
        reason = f"{subject} does not accept this GEMM: {failure} fails."
    else:
        reason = f"The files cannot tell: {subject.lower()} depends on {failure}, which is unknown here."
    return Acceptance(understood(reason, gemm), solution.index, False if failure.certain else None, kind)


def select(store: Store, gemm: Gemm, top: int) -> Selection:
    search = _Search(store, Judge(gemm, store.archs))
    found: dict[int, Candidate] = {}
    steps = search.steps
    try:
        for candidate in search.candidates():
            if not found:
                steps = list(search.steps)
            found.setdefault(candidate.solution.index, candidate)
            if len(found) >= top:
                break
        reason = search.dead_end()
    except (_Undecided, ReadError) as obstacle:
        reason = _CANNOT_TELL.format(obstacle)
    notes = tuple(search.judge.notes)
    if not found:
        reason = understood(reason, gemm)
        return Selection(reason, None, "unanswered", search.last_shard, None, None, tuple(steps), notes, ())
    solution, table, key, _, exact, _ = best = next(iter(found.values()))
    reason = understood(_chosen(best), gemm)
    place = (solution.shard, table, key, tuple(steps), notes, tuple(found.values()))
    return Selection(reason, solution.index, "exact" if exact else "grid", *place)


class Router:
    """`select` for many GEMMs that differ only in size, which walks the tree for them once."""

    def __init__(self, store: Store, gemm: Gemm) -> None:
        self._store, self._walk = store, _Search(store, Judge(gemm, store.archs))
        self._ahead, self._ends = self._walk.ends(), list[tuple[Shard, Leaf]]()
        self._settled: dict[tuple[str, int], list[Predicate]] = {}
        self._obstacle = ""

    def best(self, gemm: Gemm) -> tuple[Candidate | None, str, str | None]:
        """The first candidate, the reason, and the last shard that was tried."""
        search = _Search(self._store, Judge(gemm, self._store.archs, self._settled))
        found, shard = None, None
        try:
            for shard, leaf in self._route():
                if found := next(search.at(shard, leaf), None):
                    break
            reason = _chosen(found) if found else self._obstacle or self._walk.dead_end()
            last = found.solution.shard if found else self._walk.last_shard
        except (_Undecided, ReadError) as obstacle:
            reason, last = _CANNOT_TELL.format(obstacle), shard.name if shard else None
        if self._walk.judge.saw_size and gemm is not self._walk.judge.gemm:
            return Router(self._store, gemm).best(gemm)
        return found, reason, last

    def _route(self) -> Iterator[tuple[Shard, Leaf]]:
        yield from self._ends
        try:
            for end in self._ahead:
                self._ends.append(end)
                yield end
        except (_Undecided, ReadError) as obstacle:
            self._obstacle = _CANNOT_TELL.format(obstacle)


def _chosen(found: Candidate) -> str:
    return f"Solution {found.solution.index}, tile {found.solution.tile}: {found.how}."


class _Undecided(Exception):
    """The search met something that only the running library can settle."""


class _Search:
    def __init__(self, store: Store, judge: Judge) -> None:
        self._store, self._gemm, self.judge = store, judge.gemm, judge
        self.steps: list[str] = []
        self.last_shard: str | None = None
        self._verdicts: dict[int, Failure | None] = {}
        self._near_misses: dict[str, None] = {}

    def candidates(self) -> Iterator[Candidate]:
        for end in self.ends():
            yield from self.at(*end)

    def ends(self) -> Iterator[tuple[Shard, Leaf]]:
        """The leaves that the tree leads this GEMM to, in order."""
        archs = self._store.archs
        if self._gemm.arch is None and len(archs) > 1:
            raise _Undecided(f"this library serves several GPUs. Give arch as one of {', '.join(archs)}.")
        yield from self._below(self._store.master, self._store.master.root, ())

    def dead_end(self) -> str:
        if self.last_shard:
            return (
                "The files cannot tell: no table has a usable row for this size. "
                "The library then falls back on some valid solution of its own choice."
            )
        misses = list(self._near_misses)[:_REJECTIONS_TOLD]
        nearest = f" The nearest need {', or '.join(misses)}." if misses else ""
        return f"No branch of this library takes these transposes, types and features.{nearest}"

    def _below(self, shard: Shard, node: Node, path: tuple[Predicate, ...]) -> Iterator[tuple[Shard, Leaf]]:
        if node.is_leaf:
            yield from self._at_leaf(shard, shard.leaf(node), path)
            return
        for branch in node.branches:
            failure = self.judge.failure(branch.predicate)
            if failure is None:
                yield from self._below(shard, branch.library, (*path, branch.predicate))
            elif not failure.certain:
                raise _Undecided(f"the way depends on the predicate {failure}, which is unknown here.")
            elif failure.predicate["type"] not in ("OperationIdentifierEqual", "TypesEqual"):
                self._near_misses[str(failure)] = None

    def _at_leaf(self, shard: Shard, leaf: Leaf, path: tuple[Predicate, ...]) -> Iterator[tuple[Shard, Leaf]]:
        node = leaf.node
        if conditions := str(ProblemType.of(path, with_arch=True)):
            self.steps.append(f"The predicates hold for: {conditions}.")
        self.last_shard = node.value if node.type == "Placeholder" else shard.name
        if node.type == "Placeholder":
            if shard is not self._store.master or node.value == shard.name:
                raise _Undecided(f"{shard.name} leads on to another shard, which only a master may do.")
            self.steps.append(f"Shard {node.value}.")
            below = self._store.load(node.value)
            yield from self._below(below, below.root, ())
        else:
            yield shard, leaf

    def at(self, shard: Shard, leaf: Leaf) -> Iterator[Candidate]:
        node = leaf.node
        if node.type == "Matching":
            yield from self._in_table(shard, leaf)
        elif node.type == "Single":
            if self._usable(shard, node.index) and node.index is not None:
                yield Candidate(shard.solution(node.index), "Single", None, None, False, "the only one on its branch")
        elif node.type == "FreeSize":
            self.steps.append("A FreeSize pool is passed over: it is never chosen by size.")
        elif node.type in _BY_MODEL:
            raise _Undecided(f"a {node.type} node chooses at run time, with a model of the GPU.")
        else:
            raise _Undecided(f"the way ends in a {node.type} node, which is unknown here.")

    def _in_table(self, shard: Shard, leaf: Leaf) -> Iterator[Candidate]:
        rows, table, size = leaf.rows, leaf.sizes, self._gemm.size
        if rows and not table.searchable:
            raise _Undecided(f"the rule of its {table.rule} table, on {', '.join(table.dimensions)}, is unknown here.")
        answered = False
        for match in table.search(size, lambda position: self._usable(shard, rows[position].index)) if rows else ():
            row, how, answered = rows[match.position], table.explain(match, size), True
            assert row.index is not None
            self.steps.append(f"{leaf.title}: {how}.")
            row_id = size_id(self._store, shard, leaf, match.position)
            yield Candidate(shard.solution(row.index), table.rule, row.key, row_id, table.is_exact(match, size), how)
        if not answered:
            self.steps.append(f"{leaf.title}: no usable row for this size.")

    def _usable(self, shard: Shard, index: int | None) -> bool:
        if index is None:
            raise _Undecided("a row leads to a further node, not to one solution.")
        if index not in shard.positions:
            raise _Undecided(f"a row names index {index}, which its shard lacks. That crashes the library.")
        if index not in self._verdicts:
            self._verdicts[index] = failure = self.judge.rejects(shard.solution(index))
            if failure and not failure.certain:
                raise _Undecided(f"solution {index} depends on the predicate {failure}, which is unknown here.")
            if failure and sum(map(bool, self._verdicts.values())) <= _REJECTIONS_TOLD:
                self.steps.append(f"Solution {index} is passed over: {failure} fails.")
        return self._verdicts[index] is None
