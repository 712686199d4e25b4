"""What is wrong with a logic file."""

from collections.abc import Iterator

import polars as pl

from workbench.core.findings import Finding
from workbench.core.source import Encoding
from workbench.core.units import count
from workbench.formats.tensile.asserts import find_rejected
from workbench.formats.tensile.grid_flaws import find_grid_flaws
from workbench.formats.tensile.logic.aliases import find_aliases
from workbench.formats.tensile.logic.brackets import locate_list
from workbench.formats.tensile.logic.check_solutions import find_unfit_mappings, find_unknown_asserts, find_wrong_types
from workbench.formats.tensile.logic.edit import find_rows_in_force
from workbench.formats.tensile.logic.model import POOLS
from workbench.formats.tensile.logic.read import Contents
from workbench.formats.tensile.logic.tables import SolutionColumns
from workbench.formats.tensile.matching import RULES
from workbench.formats.tensile.yaml_text import write_flow
from workbench.problems.gemm import DIMENSIONS, format_size

#: Finding the line of a row takes a pass over the text.
_ROWS_PLACED = 100
#: Kinds of table that some release loads, though the workbench cannot search them.
_OTHER_TABLES = ("JSD", "Random", "Matching", "DecisionTree", "MLPClassification")
_PRUNE = "Prune the file: that drops hidden rows and unused solutions, and renumbers the rest."


def check(
    contents: Contents, columns: SolutionColumns, sizes: pl.DataFrame, encoding: Encoding, file: str
) -> Iterator[Finding]:
    if not encoding.is_utf8:
        yield Finding("encoding", "error", describe_encoding(encoding), "the whole file", "Repair it.", fix="repair")
    if (rule := contents.header.rule) not in (*RULES, *POOLS, *_OTHER_TABLES):
        remedy = f"Check that the file is whole. The usual kinds are {', '.join((*RULES, *POOLS))}."
        message = f"{rule!r} is no known kind of table, so a library built from it fails to load."
        yield Finding("unknown-table", "error", message, "LibraryType", remedy)
    yield from (
        *_check_dangling(contents),
        *(() if sizes["in_force"].all() else _check_repeats(contents)),
        *_check_misnumbered(contents),
    )
    yield from (
        *find_wrong_types(columns),
        *find_unknown_asserts(columns),
        *find_unfit_mappings(contents, file),
        *_check_unused(contents),
        *_check_rejected(contents, sizes),
    )
    if rule == "GridBased":
        yield from find_grid_flaws(sizes.filter("in_force"))


def check_text(contents: Contents, text: str) -> Iterator[Finding]:
    """Find the errors that have a line in `text`, the file as it was read."""
    if aliases := find_aliases(text):
        more = f", the first of {len(aliases):,}" if len(aliases) > 1 else ""
        message = f"{aliases[0][0]} is a YAML alias{more}. TensileLite's loader cannot read one, so its build fails."
        remedy = "Repair it: that writes out what each alias stands for."
        yield Finding(
            "yaml-alias",
            "error",
            message,
            f"line {_find_line_number(text, aliases[0].start())}",
            remedy,
            fix="repair",
            subject="the whole file",
        )
    yield from _check_malformed(contents, text)


def _check_malformed(contents: Contents, text: str) -> Iterator[Finding]:
    if not contents.malformed:
        return
    text = (text if "\n" in text else text.replace("\r", "\n")) + "\n"
    table = locate_list(text, "ExactLogic", is_mapping=contents.header.is_mapping)
    offsets = list(table.list_offsets()) if table else []
    form = "the 8 bounds" if contents.header.rule == "Range" else "M, N, batch, K"
    for number, (position, key, excerpt) in enumerate(contents.malformed):
        placed = position < len(offsets) and number <= _ROWS_PLACED
        where = f"line {_find_line_number(text, offsets[position])}" if placed else f"row {position + 1} of the table"
        mend = f"Add {format_size(key[: contents.header.size_length])} again" if key else "Correct it in an editor"
        message = f"This row is {excerpt}, not [[{form}], [solution, perf]]."
        yield Finding(
            "malformed-row",
            "error",
            message,
            where,
            f"{mend} to mend it, or prune the file to drop it.",
            subject=excerpt,
        )


def _find_line_number(text: str, offset: int) -> int:
    return text.count("\n" if "\n" in text else "\r", 0, offset) + 1


def _check_rejected(contents: Contents, sizes: pl.DataFrame) -> Iterator[Finding]:
    """Find the sizes that their own solution rejects.

    Only in an Equality table is a row of no use to any size but its own.
    """
    if contents.header.rule == "Equality":
        asserts = {number: solution.asserts for number, solution in enumerate(contents.solutions)}
        for row in find_rejected(sizes, "solution", asserts).iter_rows(named=True):
            message = f"Solution {row['solution']} needs {row['needs']}, so this row is never used."
            where = format_size([row[name] for name in DIMENSIONS])
            yield Finding("rejected-size", "warning", message, where, "Point it elsewhere, or remove it.", row["id"])


def describe_encoding(encoding: Encoding) -> str:
    return f"The file is saved as {encoding.label}, and Tensile's build reads UTF-8."


def _check_dangling(contents: Contents) -> Iterator[Finding]:
    total = len(contents.solutions)
    for row in contents.rows:
        if not 0 <= row.solution < total:
            message = f"It points at solution {row.solution}, and the file has {count(total, 'solution')}, from 0."
            where = format_size(row.key[: contents.header.size_length])
            yield Finding("dangling-solution", "error", message, where, "Point it elsewhere, or remove it.", row.id)


def _check_repeats(contents: Contents) -> Iterator[Finding]:
    winners = find_rows_in_force(contents)
    rule = "the last row wins" if contents.header.rule == "GridBased" else "the highest perf wins"
    header = contents.header
    for row in contents.rows:
        if (winner := winners[header.identify(row.key)]) is not row:
            size, other = row.key[: header.size_length], winner.key[: header.size_length]
            twin = "" if size == other else f" as {format_size(other)}, since a {header.rule} table has no batch"
            effect = "the same solution" if winner.solution == row.solution else f"solution {winner.solution}"
            message = (
                f"This size is repeated{twin}. This row, for solution {row.solution}, loses to one for {effect}: "
                f"{rule}."
            )
            yield Finding("repeated-size", "warning", message, format_size(size), _PRUNE, row.id)


def _check_unused(contents: Contents) -> Iterator[Finding]:
    if contents.header.rule not in POOLS:
        used = {row.solution for row in contents.rows}
        for index in sorted(set(range(len(contents.solutions))) - used):
            message = "No size uses this solution, but it is still compiled and shipped."
            yield Finding("unused-solution", "info", message, f"solution {index}", _PRUNE)


def _check_misnumbered(contents: Contents) -> Iterator[Finding]:
    for position, solution in enumerate(contents.solutions):
        if (stated := solution.stored.get("SolutionIndex", position)) != position:
            message = (
                f"Its SolutionIndex is {write_flow(stated)}, but the build goes by position, and this is {position}."
            )
            remedy = "Check which solutions the rows mean, and number them from 0 in order."
            yield Finding("misnumbered-solution", "warning", message, f"solution {position}", remedy)
