"""Which rule a problem hits: the first in the file that fits it.

Scanning the rules for each problem would be quadratic. But rules have few distinct patterns of
wildcards (masks), so we blank a problem by each mask and look the result up among the rules' texts.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import polars as pl

from workbench.formats.hipdnn.operations import ID_SUFFIX
from workbench.formats.hipdnn.problem import WILDCARD, Problem, Tensor, parse_problem, spell_slots

#: Only rules and problems of one family can match: the op, the criteria, and each tensor's id and rank.
Family = tuple[str, tuple[tuple[str, int], ...], tuple[tuple[str, int], ...]]


def build_match_key(problem: Problem, version: int) -> Problem:
    """Give what hipDNN compares. Version 1 goes by position, so there the positions become the ids."""
    if version >= 2:
        return problem.order_tensors()
    return problem.replace_ids([f"p{position:04}{ID_SUFFIX}" for position in range(len(problem.tensors))])


def get_family(problem: Problem) -> Family:
    return problem.op, problem.criteria, tuple([(tensor.tensor_id, len(tensor.dim)) for tensor in problem.tensors])


def build_mask(rule: Problem) -> Problem:
    """Give the rule with 0 in every slot that is not a wildcard."""

    def blank(slots: tuple[int, ...]) -> tuple[int, ...]:
        return tuple([WILDCARD if slot == WILDCARD else 0 for slot in slots])

    return Problem(
        rule.op, rule.criteria, tuple(Tensor(t.tensor_id, blank(t.dim), blank(t.stride)) for t in rule.tensors)
    )


def apply_mask(problem: Problem, mask: Problem) -> Problem | None:
    """Give the one rule with this mask that would fit the problem, if there can be one. Both are of one family."""

    def hide(slots: tuple[int, ...], hidden: tuple[int, ...]) -> tuple[int, ...]:
        return tuple([flag or slot for slot, flag in zip(slots, hidden, strict=False)]) if any(hidden) else slots

    tensors = []
    for tensor, pattern in zip(problem.tensors, mask.tensors, strict=True):
        if pattern.stride and len(pattern.stride) != len(tensor.stride):
            return None
        stride = pattern.stride and hide(tensor.stride, pattern.stride)
        tensors.append(Tensor(tensor.tensor_id, hide(tensor.dim, pattern.dim), stride))
    return Problem(problem.op, problem.criteria, tuple(tensors))


def allow_any_strides(rule: Problem) -> Problem:
    """Give a rule without strides wildcards for them, since it stands for problems with any."""
    tensors = (t if t.stride else Tensor(t.tensor_id, t.dim, (WILDCARD,) * len(t.dim)) for t in rule.tensors)
    return Problem(rule.op, rule.criteria, tuple(tensors))


def may_fit_any(texts: pl.Expr, patterns: pl.Series) -> pl.Expr:
    """Rule out, in bulk, most of the rules that none of these patterns covers."""
    return texts.str.contains_any(list(set(map(_find_fixed_part, patterns)))) if len(patterns) else pl.lit(value=False)


def _find_fixed_part(rule_text: str) -> str:
    """Find a text that this rule holds, and so does every rule that it covers."""
    dims = [spell_slots(tensor.dim) for tensor in parse_problem(rule_text).tensors]
    # Beside a wildcard is where patterns differ from their neighbours.
    telling = [text for text in dims if "*" in text] or dims
    return max((piece for text in telling for piece in text.split("*")), key=len, default="") or "="


class RuleIndex:
    """An index over the `key` and `mask` columns of a config's rows. It takes problems from `build_match_key`."""

    def __init__(self, rows: pl.DataFrame) -> None:
        keys = rows["key"].to_list()
        # Reversed, so that the first of equal rules is the one kept.
        self._first: dict[str, int] = dict(zip(reversed(keys), range(len(keys) - 1, -1, -1), strict=True))
        self._masks: dict[Family, list[Problem]] = defaultdict(list)
        for mask in map(parse_problem, rows["mask"].drop_nulls().unique(maintain_order=True)):
            self._masks[get_family(mask)].append(mask)

    def list_matches(self, problem: Problem) -> Iterator[int]:
        """List the first rule of each pattern that fits, in no order."""
        patterns: Iterable[Problem | None] = (apply_mask(problem, m) for m in self._masks.get(get_family(problem), ()))
        for pattern in (problem, *patterns):
            if pattern and (position := self._first.get(pattern.text)) is not None:
                yield position

    def find_first_match(self, problem: Problem) -> int | None:
        return min(self.list_matches(problem), default=None)

    def find_first_covering(self, key: str) -> int | None:
        """Find the first rule that matches everything that this rule does. It may be the rule itself."""
        if not self._masks:
            return self._first.get(key)
        rule = parse_problem(key)
        variants = {rule, allow_any_strides(rule)}
        return min((position for variant in variants for position in self.list_matches(variant)), default=None)
