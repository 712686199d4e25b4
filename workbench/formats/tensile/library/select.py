"""Walking the tree as the library does, to tell which solution a GEMM gets and why."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from workbench.core.errors import ReadError
from workbench.formats.tensile.library.model import Node, Predicate, Solution
from workbench.formats.tensile.library.predicates import Failure, Judge
from workbench.formats.tensile.library.problem_type import ProblemType, list_terms
from workbench.formats.tensile.library.shard import Leaf, Shard
from workbench.formats.tensile.library.store import Store
from workbench.formats.tensile.library.tables import compute_size_id
from workbench.formats.tensile.matching import GRID, GRID_CAVEAT
from workbench.model.answer import EXACT, MISS, UNCLEAR, Answer
from workbench.problems.gemm import Gemm

_REJECTIONS_TOLD = 3
_CANNOT_TELL = "The files cannot tell: {}"
UNANSWERED = "unanswered"
_BY_MODEL = ("Prediction", "DecisionTree", "MLPClassification")


class Candidate(NamedTuple):
    """A solution that fits.

    `row_key` is its row's key as the table stores it, and `row_id` that row's id in `sizes`.
    """

    solution: Solution
    table: str
    row_key: tuple[int, ...] | None
    row_id: int | None
    exact: bool
    how: str


def locate(solution: Solution) -> Answer:
    """Say what an index stands for."""
    reason = f"Solution {solution.index} has the tile {solution.tile}, and is in {solution.shard}."
    return Answer(EXACT, reason, None, index=solution.index, name=solution.name, shard=solution.shard)


def accepts(solution: Solution, gemm: Gemm) -> Answer:
    """Say whether a solution can run a GEMM. `accepted` is None where the files cannot tell."""
    judge = Judge(gemm)
    failure, subject = judge.find_rejection(solution), f"Solution {solution.index}"
    if failure is None:
        reason = " ".join([f"{subject} accepts this GEMM.", *judge.notes])
        return Answer(EXACT, reason, gemm, index=solution.index, accepted=True, predicate=None)
    kind = next(iter(list_terms([failure.predicate])), {"type": None})["type"]
    if failure.certain:
        reason = f"{subject} does not accept this GEMM: {failure} fails."
    else:
        reason = f"The files cannot tell: {subject.lower()} depends on {failure}, which is unknown here."
    outcome, accepted = (MISS, False) if failure.certain else (UNCLEAR, None)
    return Answer(outcome, reason, gemm, index=solution.index, accepted=accepted, predicate=kind)


def _trace(store: Store, gemm: Gemm, top: int) -> dict[str, object]:
    """Follow one GEMM, for the `steps` to its first candidate, `notes` on what was assumed, and `top` `candidates`."""
    search, found = _Search(store, Judge(gemm, store.archs)), dict[int, Candidate]()
    steps = search.steps
    # The answer itself names any obstacle.
    with suppress(_Undecided, ReadError):
        for candidate in search.list_candidates():
            if not found:
                steps = list(search.steps)
            found.setdefault(candidate.solution.index, candidate)
            if len(found) >= top:
                break
    return {"steps": tuple(steps), "notes": tuple(search.judge.notes), "candidates": tuple(found.values())}


class Router:
    """The look-up of GEMMs that differ only in size, which walks the tree for them once."""

    def __init__(self, store: Store, gemm: Gemm) -> None:
        self._store, self._walk = store, _Search(store, Judge(gemm, store.archs))
        self._ahead, self._ends = self._walk.list_leaves(), list[tuple[Shard, Leaf]]()
        self._settled: dict[tuple[str, int], list[Predicate]] = {}
        self._obstacle = ""

    def answer(self, gemm: Gemm, question: object, top: int = 1) -> Answer:
        """Find the solution that a GEMM gets. Its `index` is None where the files cannot tell."""
        found, reason, shard = self._find_best(gemm)
        explain = partial(_trace, self._store, gemm, top)
        if found is None:
            return Answer(
                UNANSWERED, reason, question, explain=explain, index=None, shard=shard, table=None, row_key=None
            )
        index, tile = found.solution.index, found.solution.tile
        return Answer(
            EXACT if found.exact else GRID,
            reason,
            question,
            found.row_id,
            caveats=() if found.exact else (GRID_CAVEAT,),
            explain=explain,
            index=index,
            shard=shard,
            table=found.table,
            row_key=found.row_key,
            tile=tile,
            entry=f"{found.table} {'x'.join(map(str, found.row_key or ()))}".strip(),
            kernel=f"#{index}, tile {tile}",
            kernel_name=found.solution.kernel_name or found.solution.name,
        )

    def _find_best(self, gemm: Gemm) -> tuple[Candidate | None, str, str | None]:
        """Give the first candidate, the reason, and the last shard that was tried."""
        search = _Search(self._store, Judge(gemm, self._store.archs, self._settled))
        found, shard = None, None
        try:
            for shard, leaf in self._route():
                if found := next(search.search_leaf(shard, leaf), None):
                    break
            reason = _describe_choice(found) if found else self._obstacle or self._walk.describe_dead_end()
            last = found.solution.shard if found else self._walk.last_shard
        except (_Undecided, ReadError) as obstacle:
            reason, last = _CANNOT_TELL.format(obstacle), shard.name if shard else None
        if self._walk.judge.saw_size and gemm is not self._walk.judge.gemm:
            return Router(self._store, gemm)._find_best(gemm)
        return found, reason, last

    def _route(self) -> Iterator[tuple[Shard, Leaf]]:
        yield from self._ends
        try:
            for end in self._ahead:
                self._ends.append(end)
                yield end
        except (_Undecided, ReadError) as obstacle:
            self._obstacle = _CANNOT_TELL.format(obstacle)


def _describe_choice(found: Candidate) -> str:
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

    def list_candidates(self) -> Iterator[Candidate]:
        for end in self.list_leaves():
            yield from self.search_leaf(*end)

    def list_leaves(self) -> Iterator[tuple[Shard, Leaf]]:
        """List the leaves that the tree leads this GEMM to, in order."""
        archs = self._store.archs
        if self._gemm.arch is None and len(archs) > 1:
            raise _Undecided(f"this library serves several GPUs. Give arch as one of {', '.join(archs)}.")
        yield from self._walk_below(self._store.master, self._store.master.root, ())

    def describe_dead_end(self) -> str:
        if self.last_shard:
            return (
                "The files cannot tell: no table has a usable row for this size. "
                "The library then falls back on some valid solution of its own choice."
            )
        misses = list(self._near_misses)[:_REJECTIONS_TOLD]
        nearest = f" The nearest need {', or '.join(misses)}." if misses else ""
        return f"No branch of this library takes these transposes, types and features.{nearest}"

    def _walk_below(self, shard: Shard, node: Node, path: tuple[Predicate, ...]) -> Iterator[tuple[Shard, Leaf]]:
        if node.is_leaf:
            yield from self._enter_leaf(shard, shard.find_leaf(node), path)
            return
        for branch in node.branches:
            failure = self.judge.find_failure(branch.predicate)
            if failure is None:
                yield from self._walk_below(shard, branch.library, (*path, branch.predicate))
            elif not failure.certain:
                raise _Undecided(f"the way depends on the predicate {failure}, which is unknown here.")
            elif failure.predicate["type"] not in ("OperationIdentifierEqual", "TypesEqual"):
                self._near_misses[str(failure)] = None

    def _enter_leaf(self, shard: Shard, leaf: Leaf, path: tuple[Predicate, ...]) -> Iterator[tuple[Shard, Leaf]]:
        node = leaf.node
        if conditions := str(ProblemType.from_path(path, with_arch=True)):
            self.steps.append(f"The predicates hold for: {conditions}.")
        self.last_shard = node.value if node.type == "Placeholder" else shard.name
        if node.type == "Placeholder":
            if shard is not self._store.master or node.value == shard.name:
                raise _Undecided(f"{shard.name} leads on to another shard, which only a master may do.")
            self.steps.append(f"Shard {node.value}.")
            below = self._store.load(node.value)
            yield from self._walk_below(below, below.root, ())
        else:
            yield shard, leaf

    def search_leaf(self, shard: Shard, leaf: Leaf) -> Iterator[Candidate]:
        node = leaf.node
        if node.type == "Matching":
            yield from self._search_table(shard, leaf)
        elif node.type == "Single":
            if self._is_usable(shard, node.index) and node.index is not None:
                yield Candidate(
                    shard.read_solution(node.index), "Single", None, None, False, "the only one on its branch"
                )
        elif node.type == "FreeSize":
            self.steps.append("A FreeSize pool is passed over: it is never chosen by size.")
        elif node.type in _BY_MODEL:
            raise _Undecided(f"a {node.type} node chooses at run time, with a model of the GPU.")
        else:
            raise _Undecided(f"the way ends in a {node.type} node, which is unknown here.")

    def _search_table(self, shard: Shard, leaf: Leaf) -> Iterator[Candidate]:
        rows, table, size = leaf.rows, leaf.sizes, self._gemm.size
        if rows and not table.searchable:
            raise _Undecided(f"the rule of its {table.rule} table, on {', '.join(table.dimensions)}, is unknown here.")
        answered = False
        for match in table.search(size, lambda position: self._is_usable(shard, rows[position].index)) if rows else ():
            row, how, answered = rows[match.position], table.explain(match, size), True
            assert row.index is not None
            self.steps.append(f"{leaf.title}: {how}.")
            row_id = compute_size_id(self._store, shard, leaf, match.position)
            yield Candidate(
                shard.read_solution(row.index), table.rule, row.key, row_id, table.is_exact(match, size), how
            )
        if not answered:
            self.steps.append(f"{leaf.title}: no usable row for this size.")

    def _is_usable(self, shard: Shard, index: int | None) -> bool:
        if index is None:
            raise _Undecided("a row leads to a further node, not to one solution.")
        if index not in shard.positions:
            raise _Undecided(f"a row names index {index}, which its shard lacks. That crashes the library.")
        if index not in self._verdicts:
            self._verdicts[index] = failure = self.judge.find_rejection(shard.read_solution(index))
            if failure and not failure.certain:
                raise _Undecided(f"solution {index} depends on the predicate {failure}, which is unknown here.")
            if failure and sum(map(bool, self._verdicts.values())) <= _REJECTIONS_TOLD:
                self.steps.append(f"Solution {index} is passed over: {failure} fails.")
        return self._verdicts[index] is None
