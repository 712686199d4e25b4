"""Which entry a problem hits and why; on a miss, the nearest entry and how it differs."""

from collections.abc import Iterator
from functools import partial

import polars as pl

from workbench.formats.hipdnn.check import explain_rejection
from workbench.formats.hipdnn.content import Content
from workbench.formats.hipdnn.flaws import find_key_flaws
from workbench.formats.hipdnn.matching import build_match_key
from workbench.formats.hipdnn.problem import (
    WILDCARD,
    Problem,
    Tensor,
    name_tensor,
    parse_problem,
    spell_criterion,
    spell_slots,
)
from workbench.model.answer import EXACT, MISS, Answer

WILDCARD_HIT = "wildcard"
_NO_MATCH = "No entry matches, so hipDNN uses its default order."
_SHORTLIST = 300
_STRUCTURAL = 100


def answer_problem(content: Content, problem: Problem) -> Answer:
    """Find the first entry that matches. Explaining costs far more than matching, so that waits until it is read."""
    position = content.find_first_match(problem) if content.loads else None
    explain = partial(_explain, content, problem, position)
    if position is None:
        return Answer(MISS, _NO_MATCH, problem, explain=explain, rule_index=None)
    row_id, is_exact = content.hits[position]
    outcome, reason = EXACT if is_exact else WILDCARD_HIT, f"Entry {position} is the first that matches."
    return Answer(outcome, reason, problem, row_id, explain=explain, rule_index=position)


def _explain(content: Content, problem: Problem, position: int | None) -> dict[str, object]:
    if position is not None:
        row = content.rows.row(position, named=True)
        how = "exactly" if row["mask"] is None else f"as the pattern {row['problem']}"
        by = ", comparing tensors by position (version 1)" if content.version < 2 else ""
        later = sorted(set(content.index.list_matches(build_match_key(problem, content.version))) - {position})
        losers = f" Entry {later[0]} also fits, but the first match wins." if later else ""
        reason = f"Entry {position} matches {how}{by}, so hipDNN tries {row['engine']} first.{losers}"
        return {"explanation": reason, "nearest_index": None} | {
            name: row[name] for name in ("engine_id", "engine_name")
        }
    nearest, reason = _find_nearest(content, problem) if content.loads else None, _NO_MATCH
    if flaws := find_key_flaws(problem.op, problem.criteria, tuple(tensor.tensor_id for tensor in problem.tensors)):
        reason += f" hipDNN would never ask this: {flaws[0].cause}."
    if not content.loads:
        reason = f"No entry applies: {explain_rejection(content)}"
    elif nearest is None:
        reason += f" The file has no entry for {problem.op}."
    else:
        reason += f" The nearest is entry {nearest[0]}, where {'; '.join(nearest[1][:3])}."
    return {"explanation": reason, "nearest_index": nearest and nearest[0], "engine_id": None, "engine_name": None}


def _find_nearest(content: Content, problem: Problem) -> tuple[int, list[str]] | None:
    """Give the position of the entry that comes closest to matching, and the ways in which it does not."""
    rows = content.rows.with_row_index().filter(pl.col("op").str.to_lowercase() == problem.op.lower())
    pieces = [f"={spell_slots(tensor.dim)}" for tensor in problem.tensors] + problem.text.split()
    shared = pl.sum_horizontal(pl.col("problem").str.contains(piece, literal=True) for piece in pieces)
    shortlist = rows.sort(shared, descending=True, maintain_order=True).head(_SHORTLIST)
    scored = []
    for position, rule_text in shortlist.select("index", "problem").iter_rows():
        found = list(_list_differences(parse_problem(rule_text), problem, by_position=content.version < 2))
        scored.append((sum(cost for cost, _ in found), position, [words for _, words in found]))
    return min(scored)[1:] if scored else None


def _list_differences(rule: Problem, problem: Problem, *, by_position: bool) -> Iterator[tuple[float, str]]:
    """List each way in which the rule does not fit, with how far off that is."""
    if rule.op != problem.op:
        yield 1, f"the op is spelled {rule.op!r}"
    if rule.criteria != problem.criteria:
        theirs, ours = (" ".join(spell_criterion(*pair) for pair in p.criteria) or "none" for p in (rule, problem))
        yield 2, f"the criteria are {theirs}, not {ours}"
    ids = [[tensor.tensor_id for tensor in p.tensors] for p in (rule, problem)]
    if len(ids[0]) != len(ids[1]) or not (by_position or sorted(ids[0]) == sorted(ids[1])):
        theirs, ours = (", ".join(map(name_tensor, names)) or "none" for names in ids)
        yield 3, f"the tensors are {theirs}, not {ours}"
    asked = {tensor.tensor_id: tensor for tensor in problem.tensors}
    for position, pattern in enumerate(rule.tensors):
        in_place = problem.tensors[position] if position < len(problem.tensors) else None
        if tensor := in_place if by_position else asked.get(pattern.tensor_id, in_place):
            yield from _list_shape_differences(pattern, tensor)


def _list_shape_differences(pattern: Tensor, tensor: Tensor) -> Iterator[tuple[float, str]]:
    name = name_tensor(pattern.tensor_id)
    for field, weight in (("dim", 1.0), ("stride", 0.1)):
        wanted, given = getattr(pattern, field), getattr(tensor, field)
        if field == "stride" and not wanted:
            continue
        if len(wanted) != len(given):
            cost = weight * (_STRUCTURAL if given else 1)
            yield cost, f"{name} {field} is {spell_slots(wanted)}, not {spell_slots(given) or 'left out'}"
        elif off := [n for n, slot in enumerate(wanted) if slot not in (WILDCARD, given[n])]:
            distance = sum(1 + abs(wanted[n] - given[n]) / (abs(wanted[n]) + abs(given[n])) / 10 for n in off)
            if len(off) == 1:
                yield weight * distance, f"{name} {field}[{off[0]}] is {wanted[off[0]]}, not {given[off[0]]}"
            else:
                yield weight * distance, f"{name} {field} is {spell_slots(wanted)}, not {spell_slots(given)}"
