"""Changes of order that alter which entry wins, and the order of a merge."""

import itertools
from collections import defaultdict
from collections.abc import Iterator

import polars as pl

from workbench.formats.hipdnn.content import Content
from workbench.formats.hipdnn.matching import Family, allow_any_strides, apply_mask, build_mask, get_family, may_fit_any
from workbench.formats.hipdnn.problem import WILDCARD, Problem, Tensor, parse_problem


def describe_moves(before: Content, after: Content, paired: pl.DataFrame) -> dict[str, str]:
    """Say by problem what its new place does. `paired` has `problem`, `before_position` and `after_position`."""
    common = paired.select("problem", "before_position", "after_position").drop_nulls()
    if common["before_position"].is_sorted() or not after.rows["mask"].count():
        return {}
    general = after.rows.drop_nulls("mask")["problem"].unique()
    common = common.filter(may_fit_any(pl.col("problem"), general))
    places = {text: (old, new) for text, old, new in common.iter_rows()}
    changes: dict[str, str] = {}
    for a, b, shared in _find_overlaps(list(places)):
        if (places[a][0] < places[b][0]) == (places[a][1] < places[b][1]):
            continue
        old, new = before.find_first_match(shared), after.find_first_match(shared)
        if old is None or new is None or before.rows["engine_id"][old] == after.rows["engine_id"][new]:
            continue
        loser, winner = before.rows["problem"][old], after.rows["problem"][new]
        if {loser, winner} == {a, b}:
            changes.setdefault(loser, f"order: now loses to entry {new} ({after.rows['engine'][new]})")
            changes.setdefault(winner, f"order: now wins over entry {places[loser][1]} ({before.rows['engine'][old]})")
    return changes


def list_precedences(content: Content) -> list[str]:
    places = find_first_positions(content, _find_overlap_suspects(content))
    pairs = (sorted(pair, key=places.__getitem__) for pair in (found[:2] for found in _find_overlaps(list(places))))
    return sorted(f"{first} comes before {second}" for first, second in pairs)


def find_first_positions(content: Content, problems: pl.Series) -> dict[str, int]:
    rows = content.rows.select("problem").with_row_index("position").filter(pl.col("problem").is_in(problems.implode()))
    return dict(rows.reverse().select("problem", "position").iter_rows())


def _find_overlap_suspects(content: Content) -> pl.Series:
    general = content.rows.drop_nulls("mask")["problem"].unique()
    return content.rows.filter(may_fit_any(pl.col("problem"), general))["problem"] if len(general) else general


def order_rules(
    merged: Content, base: Content | None, ours: Content, theirs: Content, yielding: set[str], *, prefer_theirs: bool
) -> tuple[list[int] | None, list[str]]:
    """Order the ids so that each rule of theirs still wins what it won in their file, or give None if it does.

    For the problems in `yielding` their order holds against ours. With `prefer_theirs`, it also holds for a rule that
    only they have against one that only we have, where neither is the more specific.
    """
    texts = _find_overlap_suspects(merged)
    now, own, other = (find_first_positions(side, texts) for side in (merged, ours, theirs))
    was, notes, earlier = find_first_positions(base, texts) if base else {}, [], defaultdict(set)
    for first, second, shared in _find_overlaps(list(now)):
        a, b = sorted((first, second), key=now.__getitem__)
        if a in other and b in other:
            ours_stayed = a in was and b in was and a in own and b in own and (was[a] < was[b]) == (own[a] < own[b])
            flips = other[b] < other[a] and (a not in own or b not in own or ours_stayed or bool({a, b} & yielding))
        elif a in own and b in own:
            flips = own[b] < own[a]
        else:
            specific = [text for text in (a, b) if allow_any_strides(parse_problem(text)).text == shared.text]
            flips = b in specific if specific else (b in other) == prefer_theirs
            if not specific and merged.rows["engine_id"][now[a]] != merged.rows["engine_id"][now[b]]:
                their, our = (a, b) if a in other else (b, a)
                notes.append(
                    f"Their {their} overlaps our {our}; {'theirs' if prefer_theirs else 'ours'} wins where both fit."
                )
        earlier[now[a] if flips else now[b]].add(now[b] if flips else now[a])
    if all(position > max(before) for position, before in earlier.items()):
        return None, notes
    return merged.list_ids(_sort_positions(merged.rows.height, earlier)), notes


def _sort_positions(count: int, earlier: dict[int, set[int]]) -> list[int]:
    """Keep the positions in order, but pull one up to just above the first that it must come before."""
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


def _find_overlaps(texts: list[str]) -> Iterator[tuple[str, str, Problem]]:
    """Find the pairs of rules that some problem fits both of, with the pattern of those problems."""
    families: dict[Family, dict[Problem, list[tuple[str, Problem]]]] = defaultdict(lambda: defaultdict(list))
    for text in texts:
        rule = allow_any_strides(parse_problem(text))
        families[get_family(rule)][build_mask(rule)].append((text, rule))
    for by_mask in families.values():
        for first, second in itertools.combinations(by_mask, 2):
            # Two rules overlap when they agree wherever neither has a wildcard.
            either = _combine_patterns(first, second, keep_wildcards=True)
            groups = defaultdict(list)
            for text, rule in by_mask[first]:
                groups[apply_mask(rule, either)].append((text, rule))
            groups.pop(None, None)
            for text, rule in by_mask[second]:
                for other_text, other in groups.get(apply_mask(rule, either), ()):
                    yield other_text, text, _combine_patterns(other, rule, keep_wildcards=False)


def _combine_patterns(a: Problem, b: Problem, *, keep_wildcards: bool) -> Problem:
    def combine_slots(ours: tuple[int, ...], theirs: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(y if (x == WILDCARD) != keep_wildcards else x for x, y in zip(ours, theirs, strict=False))

    pairs = zip(a.tensors, b.tensors, strict=True)
    tensors = (Tensor(x.tensor_id, combine_slots(x.dim, y.dim), combine_slots(x.stride, y.stride)) for x, y in pairs)
    return Problem(a.op, a.criteria, tuple(tensors))
