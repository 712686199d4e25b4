"""Bringing one override file's rows into another, such as the files that TunableOp writes for each GPU."""

from dataclasses import replace

from workbench.core.edits import Edit
from workbench.core.errors import WorkbenchError
from workbench.core.merge import Merge, MergeOptions, Side
from workbench.core.units import count, duration
from workbench.formats.tensile.overrides.document import Overrides
from workbench.formats.tensile.overrides.model import Row


def merge(ours: Overrides, theirs: Overrides, options: MergeOptions) -> Merge[Overrides]:
    if (ours.dialect, ours.validators) != (theirs.dialect, theirs.validators):
        raise WorkbenchError(
            f"{ours.name} and {theirs.name} have different version or validator lines, so their indices "
            "belong to different builds. Their diff shows which lines differ."
        )
    own_rows, rows = _in_force(ours), {row.id: row for row in ours._rows}
    conflicts, next_id = [], max(len(ours._as_read.rows), max(rows, default=0) + 1)
    for problem, row in _in_force(theirs).items():
        if (own := own_rows.get(problem)) is None:
            rows[next_id] = replace(row, id=next_id, lines=range(0))
            next_id += 1
        elif own.meaning.winner != row.meaning.winner:
            conflicts.append(options.settle(problem, _describe(own), _describe(row), _faster(own, row)))
            if conflicts[-1].chosen == "theirs":
                rows[own.id] = replace(own, cells=row.cells, tail=row.tail or own.tail)
    merged = tuple(rows.values())
    draft = ours if merged == ours._rows else ours._edited(Edit("Merge", ""), _rows=merged)
    return Merge(draft, conflicts, (f"Added {count(len(merged) - len(ours._rows), 'row')}.",))


def _in_force(overrides: Overrides) -> dict[str, Row]:
    both = zip(overrides._rows, overrides.table()["in_force"], strict=True)
    return {row.meaning.problem: row for row, counts in both if counts}


def _describe(row: Row) -> str:
    return f"{row.meaning.winner} {duration(row.meaning.time_ms)}".strip()


def _faster(ours: Row, theirs: Row) -> tuple[Side, str]:
    mine, other = ours.meaning.time_ms, theirs.meaning.time_ms
    if mine is None or other is None:
        return "ours", "a time is not recorded"
    return ("theirs" if other < mine else "ours"), "the lower of two single times, which may be noise"
