"""Two plans, step beside step."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import islice, zip_longest
from typing import NamedTuple

from workbench.formats.rocfft.graph import MAX_SHOWN_STEPS
from workbench.formats.rocfft.plan import Step, format_value
from workbench.formats.rocfft.schemes import CALLBACK

_MOST_NAMED = 3


class Pair(NamedTuple):
    """Two steps side by side. `fields` names what differs between them: "scheme", or fields of their kernels."""

    depth: int
    before: Step | None
    after: Step | None
    fields: tuple[str, ...]


def align_plans(before: Step | None, after: Step | None, ignored: tuple[str, ...] = ()) -> list[Pair]:
    """Pair the steps of two plans. A step that only one plan has stands beside None."""
    return list(islice(_pair_steps(0, before, after, ignored), MAX_SHOWN_STEPS))


def _pair_steps(depth: int, before: Step | None, after: Step | None, ignored: tuple[str, ...]) -> Iterator[Pair]:
    fields = (
        tuple(name for name in _list_differing_fields(before, after) if name not in ignored) if before and after else ()
    )
    yield Pair(depth, before, after, fields)
    old, new = (step.children[:MAX_SHOWN_STEPS] if step else () for step in (before, after))
    matcher = SequenceMatcher(None, [s.scheme for s in old], [s.scheme for s in new], autojunk=False)
    for _, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        olds, news = old[old_start:old_end], new[new_start:new_end]
        # A callback stands for no other step, even where one took its place.
        for left, right in zip_longest(*([s for s in side if s.scheme != CALLBACK] for side in (olds, news))):
            yield from _pair_steps(depth + 1, left, right, ignored)
        for left, right in zip_longest(*([s for s in side if s.scheme == CALLBACK] for side in (olds, news))):
            yield from _pair_steps(depth + 1, left, right, ignored)


def _list_differing_fields(before: Step, after: Step) -> list[str]:
    if (before.scheme, before.fault, before.is_leaf) != (after.scheme, after.fault, after.is_leaf):
        return ["scheme"]
    if not (before.kernel and after.kernel):
        return ["kernel"] if before.kernel or after.kernel else []
    old, new = before.kernel.list_fields(), after.kernel.list_fields()
    return [name for name in old | new if old.get(name) != new.get(name)]


def describe_pairs(pairs: list[Pair]) -> str:
    phrases = list(dict.fromkeys(_list_phrases(pairs)))
    more = [f"and {len(phrases) - _MOST_NAMED} more"] if len(phrases) > _MOST_NAMED else []
    # The callback comes first: it is often all that an upgrade did, and must not be cut off.
    phrases.sort(key=lambda phrase: not phrase.startswith("callback"))
    return "; ".join([*phrases[:_MOST_NAMED], *more]) or "the plan differs"


def _list_phrases(pairs: list[Pair]) -> Iterator[str]:
    told_at: int | None = None
    for depth, before, after, fields in pairs:
        lone = None if before and after else before or after
        if lone and lone.scheme == CALLBACK and (told_at is None or depth <= told_at + 1):
            yield f"callback leaf {'removed' if before else 'added'}"
            continue
        if told_at is not None and depth > told_at:
            continue  # Below a step that was replaced, everything differs.
        told_at = depth if lone or fields == ("scheme",) else None
        if lone:
            yield f"{_name(lone)} {'removed' if before else 'added'}"
        elif before and after and fields:
            yield _change(before, after, fields)


def _change(before: Step, after: Step, fields: tuple[str, ...]) -> str:
    if fields == ("scheme",) or not (before.kernel and after.kernel):
        return f"{_name(before)} → {_name(after)}"
    old, new = before.kernel.list_fields(), after.kernel.list_fields()
    changes = (f"{name} {format_value(name, old.get(name))} → {format_value(name, new.get(name))}" for name in fields)
    return f"{_name(after)}: {', '.join(changes)}"


def _name(step: Step) -> str:
    built_in = "(built in)" if step.is_leaf and not step.kernel else ""
    return " ".join(filter(None, [step.title, step.size if step.is_leaf else "", step.fault, built_in]))
