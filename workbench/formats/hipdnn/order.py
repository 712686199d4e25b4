"""Changes of order that alter which entry wins."""

import itertools
from collections import defaultdict
from collections.abc import Iterator

import polars as pl

from workbench.formats.hipdnn.content import Content
from workbench.formats.hipdnn.matching import Family, family_of, mask_of, masked, may_fit_any, with_any_strides
from workbench.formats.hipdnn.problem import WILDCARD, Problem, Tensor, parse_problem


def reordered(before: Content, after: Content, paired: pl.DataFrame) -> dict[str, str]:
    """By problem, what its new place does. `paired` has `problem`, `before_position` and `after_position`."""
    common = paired.select("problem", "before_position", "after_position").drop_nulls()
    if common["before_position"].is_sorted() or not after.rows["mask"].count():
        return {}
    general = after.rows.drop_nulls("mask")["problem"].unique()
    common = common.filter(may_fit_any(pl.col("problem"), general))
    places = {text: (old, new) for text, old, new in common.iter_rows()}
    changes: dict[str, str] = {}
    for a, b, shared in _overlaps(list(places)):
        if (places[a][0] < places[b][0]) == (places[a][1] < places[b][1]):
            continue
        old, new = before.first_match(shared), after.first_match(shared)
        if old is None or new is None or before.rows["engine_id"][old] == after.rows["engine_id"][new]:
            continue
        loser, winner = before.rows["problem"][old], after.rows["problem"][new]
        if {loser, winner} == {a, b}:
            changes.setdefault(loser, f"order: now loses to entry {new} ({after.rows['engine'][new]})")
            changes.setdefault(winner, f"order: now wins over entry {places[loser][1]} ({before.rows['engine'][old]})")
    return changes


def _overlaps(texts: list[str]) -> Iterator[tuple[str, str, Problem]]:
    """Pairs of rules that some problem fits both of, with the pattern of those problems."""
    families: dict[Family, dict[Problem, list[tuple[str, Problem]]]] = defaultdict(lambda: defaultdict(list))
    for text in texts:
        rule = with_any_strides(parse_problem(text))
        families[family_of(rule)][mask_of(rule)].append((text, rule))
    for by_mask in families.values():
        for first, second in itertools.combinations(by_mask, 2):
            # Two rules overlap when they agree wherever neither has a wildcard.
            either = _combined(first, second, keep_wildcards=True)
            groups = defaultdict(list)
            for text, rule in by_mask[first]:
                groups[masked(rule, either)].append((text, rule))
            groups.pop(None, None)
            for text, rule in by_mask[second]:
                for other_text, other in groups.get(masked(rule, either), ()):
                    yield other_text, text, _combined(other, rule, keep_wildcards=False)


def _combined(a: Problem, b: Problem, *, keep_wildcards: bool) -> Problem:
    def slots(ours: tuple[int, ...], theirs: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(y if (x == WILDCARD) != keep_wildcards else x for x, y in zip(ours, theirs, strict=False))

    pairs = zip(a.tensors, b.tensors, strict=True)
    tensors = (Tensor(x.tensor_id, slots(x.dim, y.dim), slots(x.stride, y.stride)) for x, y in pairs)
    return Problem(a.op, a.criteria, tuple(tensors))
