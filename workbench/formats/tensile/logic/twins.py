"""Finding a solution among those of another file."""

from collections.abc import Hashable, Iterable

from workbench.formats.tensile.logic.model import Solution

_TELLING = ("MacroTile0", "MacroTile1", "DepthU", "GlobalSplitU", "WorkGroupMapping")


class Twins:
    """Most solutions are written alike on both sides, so few need a fingerprint.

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
        self._written.setdefault(self._as_written(solution), number)
        if not self._verbatim:
            self._unprinted.setdefault(_glance(solution), []).append((number, solution))

    def find(self, wanted: Solution) -> int | None:
        """The number of a solution that is the same kernel."""
        if (number := self._written.get(self._as_written(wanted))) is not None or self._verbatim:
            return number
        for number, solution in self._unprinted.pop(_glance(wanted), ()):
            self._printed.setdefault(solution.fingerprint, number)
        return self._printed.get(wanted.fingerprint)

    def _as_written(self, solution: Solution) -> bytes:
        return solution.record if self._verbatim else solution.packed


def _glance(solution: Solution) -> Hashable:
    return tuple(
        value if isinstance(value, int | float) and value == value else None
        for value in map(solution.parameters.get, _TELLING)
    )
