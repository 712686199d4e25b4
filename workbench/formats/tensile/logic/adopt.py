"""Bringing another logic file's solutions into ours. Our own keep their numbers, so that no line of ours moves."""

import textwrap
from collections.abc import Iterator
from functools import cached_property

from workbench.core.errors import WorkbenchError
from workbench.formats.tensile.logic.aliases import written_out
from workbench.formats.tensile.logic.document import Logic
from workbench.formats.tensile.logic.model import Solution
from workbench.formats.tensile.logic.scope import scope_changes
from workbench.formats.tensile.logic.twins import Twins
from workbench.formats.tensile.logic.write import solution_texts
from workbench.formats.tensile.parameters import Difference, in_brief


class Adoption:
    """`solutions` are ours, and grow by those of theirs that none of ours equals.

    With `verbatim`, ours must also have the same names and idle parameters, since a branch may have edited those.
    """

    def __init__(self, ours: Logic, theirs: Logic, *, verbatim: bool) -> None:
        self._verbatim = verbatim
        self.solutions, self._theirs, self._defaults = (
            list(ours.contents.solutions),
            theirs,
            ours.contents.header.defaults,
        )
        self._unset: set[str] = set()

    def number_of(self, theirs: int) -> int:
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

    def notes(self) -> Iterator[str]:
        if unset := sorted(self._unset):
            names = ", ".join(unset[:6]) + (f" and {len(unset) - 6} more" if unset[6:] else "")
            yield f"Their solutions do not set {names}, so these come from our DefaultSolution. Check them."

    @cached_property
    def _twins(self) -> Twins:
        return Twins(self.solutions, verbatim=self._verbatim)

    @cached_property
    def _texts(self) -> list[str]:
        return solution_texts(written_out(self._theirs.text, self._theirs.name), self._theirs.contents)


def refuse_unlike(ours: Logic, theirs: Logic) -> None:
    """As Tensile does, for another GPU, CU count, problem type or kind of table."""
    own, other = ours.contents.header, theirs.contents.header
    found = scope_changes(own, other) or [Difference(name, new, old) for name, old, new in scope_changes(other, own)]
    if found := found or ([Difference("kind of table", own.rule, other.rule)] if own.rule != other.rule else []):
        raise WorkbenchError(f"{ours.name} and {theirs.name} are not for the same GEMMs: {in_brief(found)}.")
    for side in (ours, theirs):
        if side.contents.malformed:
            raise WorkbenchError(f"{side.name} has a malformed row. Mend that before merging.")
        if any(not 0 <= row.solution < len(side.contents.solutions) for row in side.contents.rows):
            raise WorkbenchError(f"{side.name} has a size whose solution does not exist. Mend that before merging.")
