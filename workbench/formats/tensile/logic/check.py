"""What is wrong with a logic file."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from workbench.core.findings import Finding, abridged
from workbench.core.source import Encoding
from workbench.core.units import count
from workbench.formats.tensile.gemm import size_text
from workbench.formats.tensile.logic.edit import in_force
from workbench.formats.tensile.logic.model import POOLS
from workbench.formats.tensile.logic.read import Contents
from workbench.formats.tensile.logic.tables import SolutionColumns
from workbench.formats.tensile.matching import RULES
from workbench.formats.tensile.yaml_text import flow

_KEPT_PER_CODE = 50
_SCALARS = {bool: "a boolean", int: "an integer", float: "a float", str: "text"}
_PRUNE = "Prune the file: that drops hidden rows and unused solutions, and renumbers the rest."


def check(contents: Contents, columns: SolutionColumns, encoding: Encoding) -> Iterator[Finding]:
    if not encoding.is_utf8:
        yield Finding("encoding", "error", wrong_encoding(encoding), "the whole file", "Repair it.", fix="repair")
    if (rule := contents.header.rule) not in (*RULES, *POOLS, "JSD", "Random"):
        remedy = f"Check that the file is whole. The usual kinds are {', '.join((*RULES, *POOLS))}."
        yield Finding("unknown-table", "warning", f"{rule!r} is no known kind of table.", "LibraryType", remedy)
    for found in (_dangling(contents), _repeats(contents), _unused(contents), _misnumbered(contents), _types(columns)):
        yield from abridged(list(found), _KEPT_PER_CODE)


def wrong_encoding(encoding: Encoding) -> str:
    return f"The file is saved as {encoding.label}, and Tensile's build reads UTF-8."


def _dangling(contents: Contents) -> Iterator[Finding]:
    total = len(contents.solutions)
    for row in contents.rows:
        if not 0 <= row.solution < total:
            message = f"It points at solution {row.solution}, and the file has {count(total, 'solution')}, from 0."
            where = size_text(row.key[: contents.header.size_length])
            yield Finding("dangling-solution", "error", message, where, "Point it elsewhere, or remove it.", row.id)


def _repeats(contents: Contents) -> Iterator[Finding]:
    winners = in_force(contents)
    rule = "the last row wins" if contents.header.rule == "GridBased" else "the highest perf wins"
    for row in contents.rows:
        size = row.key[: contents.header.size_length]
        if (winner := winners[size]) is not row:
            effect = "the same solution" if winner.solution == row.solution else f"solution {winner.solution}"
            message = (
                f"This size is repeated. This row, for solution {row.solution}, loses to one for {effect}: {rule}."
            )
            yield Finding("repeated-size", "warning", message, size_text(size), _PRUNE, row.id)


def _unused(contents: Contents) -> Iterator[Finding]:
    if contents.header.rule not in POOLS:
        used = {row.solution for row in contents.rows}
        for index in sorted(set(range(len(contents.solutions))) - used):
            message = "No size uses this solution, but it is still compiled and shipped."
            yield Finding("unused-solution", "info", message, f"solution {index}", _PRUNE)


def _misnumbered(contents: Contents) -> Iterator[Finding]:
    for position, solution in enumerate(contents.solutions):
        if (stated := solution.stored.get("SolutionIndex", position)) != position:
            message = f"Its SolutionIndex is {flow(stated)}, but the build goes by position, and this is {position}."
            remedy = "Check which solutions the rows mean, and number them from 0 in order."
            yield Finding("misnumbered-solution", "warning", message, f"solution {position}", remedy)


def _types(columns: SolutionColumns) -> Iterator[Finding]:
    for name, values in columns.values.items():
        if len(set(map(type, values)) & _SCALARS.keys()) < 2:
            continue
        places = defaultdict(list)
        for index, value in enumerate(values):
            places[type(value)].append(index)
        ranked = Counter({kind: len(places[kind]) for kind in _SCALARS if places[kind]}).most_common()
        (usual, most), (odd, fewest) = ranked[0], ranked[-1]
        first = places[odd][0]
        message = (
            f"It is {_SCALARS[usual]} in {count(most, 'solution')} and {_SCALARS[odd]} in {fewest:,}, "
            f"such as {flow(values[first])} in solution {first}."
        )
        remedy = "Write it one way throughout: a build can pack the stray type, which the library may then reject."
        yield Finding("inconsistent-type", "warning", message, name, remedy)
