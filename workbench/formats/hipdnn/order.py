"""Changes of order that alter which entry wins, and the order of a merge."""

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


def precedences(content: Content) -> list[str]:
    places = first_positions(content, _may_overlap(content))
    pairs = (sorted(pair, key=places.__getitem__) for pair in (found[:2] for found in _overlaps(list(places))))
    return sorted(f"{first} comes before {second}" for first, second in pairs)


def first_positions(content: Content, problems: pl.Series) -> dict[str, int]:
    rows = content.rows.select("problem").with_row_index("position").filter(pl.col("problem").is_in(problems.implode()))
    return dict(rows.reverse().select("problem", "position").iter_rows())


def _may_overlap(content: Content) -> pl.Series:
    general = content.rows.drop_nulls("mask")["problem"].unique()
    return content.rows.filter(may_fit_any(pl.col("problem"), general))["problem"] if len(general) else general


def in_order(
    merged: Content, base: Content | None, ours: Content, theirs: Content, yielding: set[str], *, insists: bool
) -> tuple[Content, list[str]]:
    """So that each rule of theirs still wins what it won in their file. Other entries move as little as they can.

    For the problems in `yielding` their order holds against ours. With `insists`, it also holds for a rule that only
    they have against one that only we have, where neither is the more specific.
    """
    texts = _may_overlap(merged)
    now, own, other = (first_positions(side, texts) for side in (merged, ours, theirs))
    was, notes, earlier = first_positions(base, texts) if base else {}, [], defaultdict(set)
    for first, second, shared in _overlaps(list(now)):
        a, b = sorted((first, second), key=now.__getitem__)
        if a in other and b in other:
            ours_stayed = a in was and b in was and a in own and b in own and (was[a] < was[b]) == (own[a] < own[b])
            flips = other[b] < other[a] and (a not in own or b not in own or ours_stayed or bool({a, b} & yielding))
        elif a in own and b in own:
            flips = own[b] < own[a]
        else:
            specific = [text for text in (a, b) if with_any_strides(parse_problem(text)).text == shared.text]
            flips = b in specific if specific else (b in other) == insists
            if not specific and merged.rows["engine_id"][now[a]] != merged.rows["engine_id"][now[b]]:
                their, our = (a, b) if a in other else (b, a)
                notes.append(
                    f"Their {their} overlaps our {our}; {'theirs' if insists else 'ours'} wins where both fit."
                )
        earlier[now[a] if flips else now[b]].add(now[b] if flips else now[a])
    if all(position > max(before) for position, before in earlier.items()):
        return merged, notes
    return merged.arranged(_sorted(merged.rows.height, earlier)), notes


def _sorted(count: int, earlier: dict[int, set[int]]) -> list[int]:
    """The positions in their order, except that one is pulled up to just above the first that it must come before."""
    order, seen = [], set()
    pending = [(position, False) for position in reversed(range(count))]
    while pending:
        position, is_ready = pending.pop()
        if is_ready:
            order.append(position)
        elif position not in seen:
            seen.add(position)
            pending += [
                (position, True),
                *((other, False) for other in sorted(earlier.get(position, ()), reverse=True)),
            ]
    return order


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
