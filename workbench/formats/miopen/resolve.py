"""Which solver MIOpen would run for a convolution."""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple

import polars as pl

from workbench.core.document import Answer, understood
from workbench.core.errors import WorkbenchError
from workbench.core.units import byte_size, count, duration
from workbench.formats.miopen.content import Content
from workbench.formats.miopen.keys import fields_of
from workbench.formats.miopen.layouts import with_shared_layout
from workbench.formats.miopen.question import keys_tried, read_problem
from workbench.problems.command import is_command
from workbench.problems.convolution import DIRECTIONS, Convolution
from workbench.problems.driver_command import read_command

STAND_IN = "No entry is for TF32, so that of full precision ranks the solvers."
_NEAREST = 3
_LIMIT = re.compile(r"(?<!\S)workspace_bytes=([0-9]{1,18})(?!\S)")


class Near(NamedTuple):
    """An entry that a miss comes close to. `differences` gives its values, and those that were asked for."""

    row_id: int
    problem: str
    differences: str


@dataclass(frozen=True)
class FindAnswer(Answer):
    """`problem` is the key. A command for several directions has an answer for each in `parts`, and no `engine`."""

    problem: str | None = None
    row_id: int | None = None
    engine: str | None = None
    time_ms: float | None = None
    workspace_bytes: int | None = None
    nearest: tuple[Near, ...] = ()
    parts: tuple["FindAnswer", ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def found(self) -> bool:
        return all(part.found for part in self.parts) if self.parts else self.engine is not None


def resolve(content: Content, question: str, limit: int | None) -> FindAnswer:
    if stated := _LIMIT.search(question):
        if limit not in (None, int(stated[1])):
            raise WorkbenchError("The workspace limit is given twice. Leave it out of the question.")
        question, limit = question.replace(stated[0], "", 1), int(stated[1])
    if not is_command(question):
        return _answer(content, keys_tried(read_problem(question), any_output=False), limit)
    convolutions, notes, _ = read_command(question)
    parts = tuple(_answer(content, keys_tried(with_shared_layout(one), any_output=True), limit) for one in convolutions)
    if len(parts) == 1:
        return replace(parts[0], notes=notes)
    told = (f"{DIRECTIONS[one.direction].capitalize()}: {p.reason}" for one, p in zip(convolutions, parts, strict=True))
    return FindAnswer(" ".join(told), parts=parts, notes=notes)


def _answer(content: Content, spellings: list[Convolution], limit: int | None) -> FindAnswer:
    """For the first of the spellings that the db has."""
    for convolution in spellings:
        if (row := content.entries["problem"].index_of(convolution.key)) is not None:
            answer = _pick(content.candidates_of(content.entries["id"][row]), limit)
            if convolution.ending != spellings[0].ending:
                answer = replace(answer, reason=f"{STAND_IN} {answer.reason}")
            break
    else:
        convolution = spellings[0]
        answer = _miss(content, convolution)
    return replace(answer, reason=understood(answer.reason, convolution), problem=convolution.key)


def _pick(ranked: pl.DataFrame, limit: int | None) -> FindAnswer:
    fitting = ranked if limit is None else ranked.filter(pl.col("workspace_bytes") <= limit)
    if fitting.is_empty():
        least = byte_size(min(ranked["workspace_bytes"]))
        reason = f"No solver of this entry fits in {byte_size(limit)}; the most frugal needs {least}."
        return FindAnswer(reason, row_id=ranked["line"][0])
    line, solver, time, space, rank = fitting.select("line", "engine", "time_ms", "workspace_bytes", "rank").row(0)
    timing = f"in {duration(time)}" if time > 0 else "on an estimate" if time else "on a time of 0, which is no measure"
    reason = f"{solver} runs, {timing}, with {f'{byte_size(space)} of' if space else 'no'} workspace."
    if rank > 1:
        reason += f" The limit of {byte_size(limit)} rules out {count(rank - 1, 'solver')} ahead of it."
    return FindAnswer(reason, row_id=line, engine=solver, time_ms=time, workspace_bytes=space)


def _miss(content: Content, convolution: Convolution) -> FindAnswer:
    nearest = _nearest(content.entries, convolution)
    reason = "No entry has this key, so MIOpen must search or guess, unless its other db has it."
    if len(unusable := content.flaws.filter(pl.col("code") != "line-ends", problem=convolution.key)["line"]):
        reason = f"Line {content.lines.number(unusable[0])} has this key, but MIOpen cannot use it. See the findings."
    if nearest:
        reason += f" The nearest is {nearest[0].problem}: {nearest[0].differences}."
    return FindAnswer(reason, nearest=nearest)


def _nearest(entries: pl.DataFrame, convolution: Convolution) -> tuple[Near, ...]:
    """The fewest fields that differ, and among those the closest sizes."""
    asked = fields_of(convolution)
    unlike = pl.sum_horizontal(pl.col(name).ne_missing(value) for name, value in asked.items())
    sizes = {name: value for name, value in asked.items() if isinstance(value, int)}
    distance = pl.sum_horizontal(((pl.col(name) + 1) / (value + 1)).log().abs() for name, value in sizes.items())
    rows = entries.lazy().select("id", "problem", *asked, unlike=unlike).drop_nulls("direction")
    rows = rows.filter(pl.col("unlike") <= pl.col("unlike").bottom_k(_NEAREST).max())
    found = []
    for row in rows.sort("unlike", distance, "id").head(_NEAREST).collect().rows(named=True):
        differing = (name for name, value in asked.items() if row[name] != value)
        words = "; ".join(f"{name} is {row[name] or 'absent'}, not {asked[name] or 'absent'}" for name in differing)
        found.append(Near(row["id"], row["problem"], words or "only the output's size, the bias or a cast differs"))
    return tuple(found)
