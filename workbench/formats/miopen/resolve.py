"""Which solver MIOpen would run for a convolution."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import polars as pl

from workbench.core.lines import Lines
from workbench.core.units import count, format_byte_size, format_duration
from workbench.formats.miopen.content import Content
from workbench.model.answer import EXACT, MISS, Answer
from workbench.problems.convolution import DIRECTIONS, Convolution
from workbench.problems.convolution_keys import list_fields

STAND_IN = "stand-in"
_STANDING_IN = "No entry is for TF32, so that of full precision ranks the solvers."
_NO_ENTRY = "No entry has this key, so MIOpen must search or guess, unless its other db has it."
_NO_SOLVER = {"engine": None, "time_ms": None, "workspace_bytes": None}
_NEAREST = 3


class NearEntry(NamedTuple):
    """An entry that a miss comes close to. `differences` gives its values, and those that were asked for."""

    row_id: int
    problem: str
    differences: str


def answer_convolution(lines: Lines, content: Content, tried: Sequence[Convolution], limit: int | None) -> Answer:
    """Answer for the first of these spellings that the db has, with at most `limit` bytes of workspace."""
    found = next((one for one in tried if one.key in content.positions), None)
    asked = found or tried[0]
    fields: dict[str, Any] = {"problem": asked.key, "direction": asked.direction, "parts": (), "notes": ()} | _NO_SOLVER
    if found is None:
        return Answer(MISS, _NO_ENTRY, asked, explain=partial(_explain_miss, lines, content, asked), **fields)
    line, solver, time, space = content.winners.row(content.positions[found.key])
    lead, rest = ("" if found.ending == tried[0].ending else f"{_STANDING_IN} "), ""
    if limit is not None and space > limit:
        ranked = content.select_candidates(line)
        if (fitting := ranked.filter(pl.col("workspace_bytes") <= limit)).is_empty():
            least = format_byte_size(min(ranked["workspace_bytes"]))
            reason = f"{lead}No solver of this entry fits in {format_byte_size(limit)}; the most frugal needs {least}."
            return Answer(MISS, reason, asked, line, nearest=(), **fields)
        solver, time, space, rank = fitting.select("engine", "time_ms", "workspace_bytes", "rank").row(0)
        rest = f" The limit of {format_byte_size(limit)} rules out {count(rank - 1, 'solver')} ahead of it."
    timing = (
        f"in {format_duration(time)}"
        if time > 0
        else "on an estimate"
        if time
        else "on a time of 0, which is no measure"
    )
    reason = (
        f"{lead}{solver} runs, {timing}, with {f'{format_byte_size(space)} of' if space else 'no'} workspace.{rest}"
    )
    fields |= {"engine": solver, "time_ms": time, "workspace_bytes": space}
    return Answer(STAND_IN if lead else EXACT, reason, asked, line, nearest=(), **fields)


def join_directions(parts: Sequence[Answer], notes: Sequence[str]) -> Answer:
    """Make one answer of those for each direction of a command."""
    if len(parts) == 1:
        return parts[0].revise(parts[0].brief, notes=tuple(notes))
    told = " ".join(f"{DIRECTIONS[part.direction].capitalize()}: {part.reason}" for part in parts)
    fields: dict[str, Any] = {"problem": None, "parts": tuple(parts), "notes": tuple(notes), "nearest": ()} | _NO_SOLVER
    return Answer(next((part.outcome for part in parts if not part.found), EXACT), told, None, **fields)


def _explain_miss(lines: Lines, content: Content, convolution: Convolution) -> dict[str, object]:
    nearest, reason = _find_nearest(content.entries, convolution), _NO_ENTRY
    if len(unusable := content.flaws.filter(pl.col("code") != "line-ends", problem=convolution.key)["line"]):
        reason = f"Line {lines.number(unusable[0])} has this key, but MIOpen cannot use it. See the findings."
    if nearest:
        reason += f" The nearest is {nearest[0].problem}: {nearest[0].differences}."
    return {"explanation": reason, "nearest": nearest}


def _find_nearest(entries: pl.DataFrame, convolution: Convolution) -> tuple[NearEntry, ...]:
    """Find the entries with the fewest fields that differ, and among those the closest sizes."""
    asked = list_fields(convolution)
    unlike = pl.sum_horizontal(pl.col(name).ne_missing(value) for name, value in asked.items())
    sizes = {name: value for name, value in asked.items() if isinstance(value, int)}
    distance = pl.sum_horizontal(((pl.col(name) + 1) / (value + 1)).log().abs() for name, value in sizes.items())
    rows = entries.lazy().select("id", "problem", *asked, unlike=unlike).drop_nulls("direction")
    rows = rows.filter(pl.col("unlike") <= pl.col("unlike").bottom_k(_NEAREST).max())
    found = []
    for row in rows.sort("unlike", distance, "id").head(_NEAREST).collect().rows(named=True):
        differing = (name for name, value in asked.items() if row[name] != value)
        words = "; ".join(f"{name} is {row[name] or 'absent'}, not {asked[name] or 'absent'}" for name in differing)
        found.append(
            NearEntry(row["id"], row["problem"], words or "only the output's size, the bias or a cast differs")
        )
    return tuple(found)
