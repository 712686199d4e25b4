"""Which entry a problem hits and why; on a miss, the nearest entry and how it differs."""

from collections.abc import Iterator
from functools import cached_property

import polars as pl

from workbench.core.document import Answer, understood
from workbench.formats.hipdnn.check import why_ignored
from workbench.formats.hipdnn.content import Content
from workbench.formats.hipdnn.flaws import key_flaws
from workbench.formats.hipdnn.matching import match_key
from workbench.formats.hipdnn.problem import (
    WILDCARD,
    Problem,
    Tensor,
    criterion_text,
    parse_problem,
    slots_text,
    tensor_name,
)

_SHORTLIST = 300
_STRUCTURAL = 100


class Resolution(Answer):
    """`rule_index`, `engine_id` and `engine_name` are None on a miss, where `nearest_index` may help.

    Explaining costs far more than matching, so `reason` is worked out when it is read.
    """

    def __init__(self, content: Content, problem: Problem) -> None:
        self._content, self._problem = content, problem
        self.rule_index = content.first_match(problem) if content.loads else None

    @property
    def found(self) -> bool:
        return self.rule_index is not None

    @property
    def engine_id(self) -> int | None:
        return None if self.rule_index is None else int(self._content.rows["engine_id"][self.rule_index])

    @property
    def engine_name(self) -> str | None:
        return None if self.rule_index is None else str(self._content.rows["engine_name"][self.rule_index])

    @property
    def nearest_index(self) -> int | None:
        return self._nearest[0] if self._nearest else None

    @cached_property
    def reason(self) -> str:
        return understood(self._why(), self._problem.text)

    def _why(self) -> str:
        content, problem = self._content, self._problem
        if not content.loads:
            return f"No entry applies: {why_ignored(content)}"
        if self.rule_index is not None:
            return self._hit(self.rule_index)
        miss = "No entry matches, so hipDNN uses its default order."
        if flaws := key_flaws(problem.op, problem.criteria, tuple(t.tensor_id for t in problem.tensors)):
            miss += f" hipDNN would never ask this: {flaws[0].cause}."
        if self._nearest is None:
            return f"{miss} The file has no entry for {problem.op}."
        position, differences = self._nearest
        return f"{miss} The nearest is entry {position}, where {'; '.join(differences[:3])}."

    def _hit(self, position: int) -> str:
        content = self._content
        row = content.rows.row(position, named=True)
        how = "exactly" if row["mask"] is None else f"as the pattern {row['problem']}"
        by = ", comparing tensors by position (version 1)" if content.version < 2 else ""
        later = sorted(set(content.index.matches(match_key(self._problem, content.version))) - {position})
        losers = f" Entry {later[0]} also fits, but the first match wins." if later else ""
        return f"Entry {position} matches {how}{by}, so hipDNN tries {row['engine']} first.{losers}"

    @cached_property
    def _nearest(self) -> tuple[int, list[str]] | None:
        if self.found or not self._content.loads:
            return None
        problem, text = self._problem, pl.col("problem")
        rows = self._content.rows.with_row_index().filter(pl.col("op").str.to_lowercase() == problem.op.lower())
        pieces = [f"={slots_text(t.dim)}" for t in problem.tensors] + problem.text.split()
        shared = pl.sum_horizontal(text.str.contains(piece, literal=True) for piece in pieces)
        shortlist = rows.sort(shared, descending=True, maintain_order=True).head(_SHORTLIST)
        scored = []
        for position, rule_text in shortlist.select("index", "problem").iter_rows():
            rule = parse_problem(rule_text)
            found = list(_differences(rule, problem, by_position=self._content.version < 2))
            scored.append((sum(cost for cost, _ in found), position, [words for _, words in found]))
        return min(scored)[1:] if scored else None

    def __repr__(self) -> str:
        return f"<Resolution: {self.reason}>"


def _differences(rule: Problem, problem: Problem, *, by_position: bool) -> Iterator[tuple[float, str]]:
    """Each way in which the rule does not fit, with how far off that is."""
    if rule.op != problem.op:
        yield 1, f"the op is spelled {rule.op!r}"
    if rule.criteria != problem.criteria:
        theirs, ours = (" ".join(criterion_text(*pair) for pair in p.criteria) or "none" for p in (rule, problem))
        yield 2, f"the criteria are {theirs}, not {ours}"
    ids = [[tensor.tensor_id for tensor in p.tensors] for p in (rule, problem)]
    if len(ids[0]) != len(ids[1]) or not (by_position or sorted(ids[0]) == sorted(ids[1])):
        theirs, ours = (", ".join(map(tensor_name, names)) or "none" for names in ids)
        yield 3, f"the tensors are {theirs}, not {ours}"
    asked = {tensor.tensor_id: tensor for tensor in problem.tensors}
    for position, pattern in enumerate(rule.tensors):
        in_place = problem.tensors[position] if position < len(problem.tensors) else None
        if tensor := in_place if by_position else asked.get(pattern.tensor_id, in_place):
            yield from _shape_differences(pattern, tensor)


def _shape_differences(pattern: Tensor, tensor: Tensor) -> Iterator[tuple[float, str]]:
    name = tensor_name(pattern.tensor_id)
    for field, weight in (("dim", 1.0), ("stride", 0.1)):
        wanted, given = getattr(pattern, field), getattr(tensor, field)
        if field == "stride" and not wanted:
            continue
        if len(wanted) != len(given):
            cost = weight * (_STRUCTURAL if given else 1)
            yield cost, f"{name} {field} is {slots_text(wanted)}, not {slots_text(given) or 'left out'}"
        elif off := [n for n, slot in enumerate(wanted) if slot not in (WILDCARD, given[n])]:
            distance = sum(1 + abs(wanted[n] - given[n]) / (abs(wanted[n]) + abs(given[n])) / 10 for n in off)
            if len(off) == 1:
                yield weight * distance, f"{name} {field}[{off[0]}] is {wanted[off[0]]}, not {given[off[0]]}"
            else:
                yield weight * distance, f"{name} {field} is {slots_text(wanted)}, not {slots_text(given)}"
