"""Finding a solution among those of another file."""

from collections.abc import Hashable, Iterable, Mapping

from workbench.formats.tensile.logic.model import Solution
from workbench.formats.tensile.parameters import find_differences

_TELLING = ("MacroTile0", "MacroTile1", "DepthU", "GlobalSplitU", "WorkGroupMapping")
_FEW = 3


class EqualSolutions:
    """An index of equal solutions. Most are written alike on both sides, so few need a fingerprint.

    With `verbatim`, only a solution that stores all the same is a twin.
    """

    def __init__(self, solutions: Iterable[Solution], *, verbatim: bool = False) -> None:
        self._verbatim = verbatim
        self._written: dict[bytes, int] = {}
        self._unprinted: dict[Hashable, list[tuple[int, Solution]]] = {}
        self._printed: dict[Hashable, int] = {}
        for number, solution in enumerate(solutions):
            self.add(number, solution)

    def add(self, number: int, solution: Solution) -> None:
        self._written.setdefault(self._get_written_form(solution), number)
        if not self._verbatim:
            self._unprinted.setdefault(_read_glance(solution), []).append((number, solution))

    def find(self, wanted: Solution) -> int | None:
        """Find the number of a solution that is the same kernel."""
        if (number := self._written.get(self._get_written_form(wanted))) is not None or self._verbatim:
            return number
        for number, solution in self._unprinted.pop(_read_glance(wanted), ()):
            self._printed.setdefault(solution.fingerprint, number)
        return self._printed.get(wanted.fingerprint)

    def _get_written_form(self, solution: Solution) -> bytes:
        return solution.record if self._verbatim else solution.packed


def find_successors(gone: Mapping[int, Solution], come: Mapping[int, Solution]) -> dict[int, int]:
    """Map the number of a new solution to that of the old one with its name, or with its tile and nearly all else."""
    waiting: dict[Hashable, list[int]] = {}
    for number, solution in gone.items():
        for sign in filter(None, (solution.name, _read_glance(solution))):
            waiting.setdefault(sign, []).append(number)
    found, taken = dict[int, int](), set[int]()
    for by_name in (True, False):
        for number, solution in ((n, s) for n, s in come.items() if n not in found):
            offered = (
                old for old in waiting.get(solution.name if by_name else _read_glance(solution), ()) if old not in taken
            )
            apart = {old: len(find_differences(gone[old].parameters, solution.parameters)) for old in offered}
            if apart and (by_name or min(apart.values()) <= _FEW):
                found[number] = min(apart, key=apart.__getitem__)
                taken.add(found[number])
    return found


def _read_glance(solution: Solution) -> Hashable:
    return tuple(
        value if isinstance(value, int | float) and value == value else None
        for value in map(solution.parameters.get, _TELLING)
    )
