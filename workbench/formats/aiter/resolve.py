"""What AITER would run for a problem."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from workbench.core.document import Answer, understood
from workbench.core.errors import WorkbenchError
from workbench.core.notation import uncoloured
from workbench.core.units import count, duration
from workbench.formats.aiter import columns, question
from workbench.formats.aiter.families import full_name
from workbench.formats.aiter.index import Layer
from workbench.formats.aiter.joined import Joined
from workbench.formats.aiter.log_line import read_line
from workbench.formats.aiter.padding import attempts
from workbench.formats.aiter.spelling import PATTERNS, short_spelling

_Asked = Mapping[str, str]
#: Finds what comes nearest in the brief reason for a miss.
NEAREST = r"^No row fits[^.]*\. (.+) Understood as "
_HOW = {
    "exact": "The exact size is tuned",
    "fine": "The fine padding hits, at {}",
    "coarse": "The coarse padding hits, at {}",
    "rounded": "Rounded to {}, it is tuned",
    "lower tier": "The lower tier hits, at {}",
}


@dataclass(frozen=True)
class TunedAnswer(Answer):
    """`attempt` names the try that hit, and `padded_m` is its M or number of tokens. `steps` lists every try."""

    winner: str | None = None
    backend: str | None = None
    time_ms: float | None = None
    padded_m: int | None = None
    attempt: str | None = None
    row_id: int | None = None
    steps: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def found(self) -> bool:
        return self.row_id is not None


def resolve(joins: Sequence[Joined], text: str) -> TunedAnswer:
    if line := read_line(uncoloured(text)):
        if line.unclear:
            raise WorkbenchError(line.unclear)
        if not (named := [joined for joined in joins if joined.family.name in (*line.families, "")]):
            wanted = " or ".join(line.families)
            raise WorkbenchError(f"There is no family {wanted} here. Use {_either('family', _names(joins))}.")
        if line.families[1:]:
            return answer_to(named, line.key, is_logged=True)
        return answer_to(joins, line.key | {"family": line.families[0]})
    asked = question.parse(uncoloured(text), columns.ordered([name for joined in joins for name in joined.key]))
    if asked.pop(columns.TAG, None) == columns.FALLBACK:
        return TunedAnswer(understood(f"AITER leaves out the rows tagged {columns.FALLBACK}.", text))
    return answer_to(joins, asked)


def answer_to(
    joins: Sequence[Joined], asked: dict[str, str], *, is_logged: bool = False, is_brief: bool = False
) -> TunedAnswer:
    """With `is_logged`, AITER looked in one of `joins`, and the line does not say which.

    With `is_brief`, there are no notes, and the reason for a miss says what comes nearest.
    """
    fitting = _fitting(joins, asked)
    having = [joined for joined in fitting if _alike(joined, asked)] if fitting[1:] else fitting
    if is_logged and having and fitting[1:]:
        raise WorkbenchError(
            f"The line does not say which table AITER read, and {' and '.join(_names(having))} has this layer. "
            "Ask the one table that your model uses."
        )
    if having[1:]:
        raise WorkbenchError(f"Several families have this shape. Add {_either('family', _names(having))}.")
    if not having:
        reason = "No family has a row of this shape, so a default kernel runs."
        return TunedAnswer(understood(reason, _spelt(asked, list(asked))))
    (joined,) = having
    asked = _completed(joined, asked)
    answer = _look_up(joined, asked)
    problem = f"{f'family={joined.family.name} ' if joins[1:] else ''}{_spelt(asked, joined.key)}"
    nearest = () if answer.found else (*_misspelt(joined, asked), *_nearest(joined, asked))
    if is_brief:
        return replace(answer, reason=understood(" ".join([answer.reason, *answer.notes, *nearest]), problem), notes=())
    notes = (*_notes(joined, asked, answer), *answer.notes, *nearest)
    return replace(answer, reason=understood(answer.reason, problem), notes=notes)


def implied(joined: Joined, asked: _Asked) -> dict[str, str]:
    """What a question leaves out but for the GPU and the flags, where its layer's rows have one value for it.

    For a layer that is not tuned, the whole table must agree, and it says nothing of a size.
    """
    left_out = [name for name in joined.key if name not in (*asked, *columns.GPU, *columns.OFF, joined.batch_size)]
    if not left_out:
        return {}
    layers = _alike(joined, asked) or _alike(joined, asked, *columns.GPU)
    if not layers:
        layers = _alike(joined, asked, *columns.SIZES)
        left_out = [name for name in left_out if name not in columns.SIZES]
    values = _values(layers, left_out)
    return {name: options[0] for name, options in values.items() if len(options) == 1}


def _fitting(joins: Sequence[Joined], asked: dict[str, str]) -> list[Joined]:
    """The families whose key has what is asked, and whose sizes are all given."""
    if family := asked.pop("family", None):
        named = [joined for joined in joins if joined.family.name in (full_name(family, _names(joins)), "")]
        if not named:
            raise WorkbenchError(f"There is no family {family} here. Use {_either('family', _names(joins))}.")
        joins = named
    fitting = [joined for joined in joins if set(asked) <= {*joined.key, *columns.GPU}]
    if not fitting:
        raise WorkbenchError(f"No table here{f' of {family}' if family else ''} has all of {', '.join(asked)}.")
    lacking = {joined: [n for n in joined.key if n in columns.NEEDED and n not in asked] for joined in fitting}
    if all(lacking.values()):
        least = min(lacking.values(), key=len)
        raise WorkbenchError(f"Give {' and '.join(least)} too. Write a problem like {question.EXAMPLE}.")
    return [joined for joined in fitting if not lacking[joined]]


def _used(joined: Joined) -> list[str]:
    """A lone GEMM table with no `gfx` serves any GPU of its CU count."""
    by_count = "gfx" not in joined.cells.columns and joined.family.tries != "rounded"
    return [name for name in joined.key if name != "gfx" or not by_count]


def _wanted(joined: Joined, asked: _Asked, *ignored: str) -> dict[str, str]:
    """What a row must have, but for its batch size. A flag that is not named is off."""
    given, free = {**columns.OFF, **asked}, (joined.batch_size, *ignored)
    return {
        name: given[name] for name in _used(joined) if name in given and name in joined.compared and name not in free
    }


def _alike(joined: Joined, asked: _Asked, *ignored: str) -> list[Layer]:
    return joined.index.having(_wanted(joined, asked, *ignored))


def _values(layers: Sequence[Layer], names: Sequence[str]) -> dict[str, list[str]]:
    return {name: sorted({value for layer in layers if (value := layer.key[name])}) for name in names}


def _completed(joined: Joined, asked: _Asked) -> dict[str, str]:
    """With what was left out, where the rows leave no choice."""
    left_out = [name for name in _used(joined) if name not in asked and name not in columns.OFF_BY_DEFAULT]
    values = _values(_alike(joined, asked) if left_out else [], left_out)
    if doubts := [
        _either(name, options) for name, options in values.items() if options[1:] and name in joined.compared
    ]:
        raise WorkbenchError(f"Several rows fit. Add {doubts[0]}.")
    return {**asked, **{name: options[0] for name, options in values.items() if len(options) == 1}}


def _look_up(joined: Joined, asked: _Asked) -> TunedAnswer:
    layers, size, steps = _alike(joined, asked), joined.batch_size, list[str]()
    tries = attempts(joined.family, int(asked[size]), int(asked.get("N", 0))) if size else {"exact": 0}
    for attempt, padded in tries.items():
        hits = [layer for layer in layers if padded in layer.rows]
        place = f"{size}={padded}" if size else "this key"
        steps.append(f"{attempt.capitalize()}: {'a' if hits else 'no'} row at {place}.")
        if hits:
            row, layer = min(((layer.rows[padded], layer) for layer in hits), key=lambda hit: hit[0].id)
            file = f" of {row.file}" if joined.is_in_folder else ""
            time = f"timed at {duration(row.time_ms)}" if row.time_ms else "with no time"
            reason = f"{_HOW[attempt].format(place)}: line {row.line}{file}, {time}."
            found = (row.winner, row.backend, row.time_ms, padded if size else None, attempt, row.id)
            return TunedAnswer(reason, *found, tuple(steps), tuple(_other_activation(layer, asked)))
    outcome = "AITER raises" if "shared_expert_id" in joined.family.key else "a default kernel runs"
    return TunedAnswer(f"No row fits, so {outcome}.", steps=tuple(steps))


def _other_activation(layer: Layer, asked: _Asked) -> Iterator[str]:
    stored = layer.key.get("act_type")
    if stored and short_spelling("act_type", stored) != asked.get("act_type", short_spelling("act_type", stored)):
        yield f"AITER gives every activation the first row that fits otherwise, and that one is for {stored}."


def _misspelt(joined: Joined, asked: _Asked) -> Iterator[str]:
    wanted = _wanted(joined, asked, *PATTERNS)
    for layer in joined.misspelt_index.having(wanted)[:1]:
        row = next(iter(layer.rows.values()))
        file = f" of {row.file}" if joined.is_in_folder else ""
        yield f"Line {row.line}{file} has this layer, in a spelling that AITER never matches. See the findings."


def _nearest(joined: Joined, asked: _Asked) -> Iterator[str]:
    if (size := joined.batch_size) and (alike := _alike(joined, asked)):
        sizes = sorted({own for layer in alike for own in layer.sizes}) if alike[1:] else alike[0].sizes
        above = bisect_left(sizes, int(asked[size]))
        yield f"The nearest that is tuned: {_either(size, sizes[max(above - 1, 0) : above + 1])}."
        return
    others = [[name] for name in _used(joined) if name != size and name not in columns.GPU]
    for names in ([name for name in columns.GPU if name in joined.key], *others):
        if names and (layers := _alike(joined, asked, *names)):
            options = list(dict.fromkeys(tuple(layer.key[name] for name in names) for layer in layers))
            if names[0] in columns.SIZES and names[0] in asked:
                options.sort(key=lambda values: abs(int(values[0] or 0) - int(asked[names[0]])))
            shown = (" ".join(f"{n}={v}" for n, v in zip(names, values, strict=True) if v) for values in options[:4])
            yield f"It is tuned with {' or '.join(shown)}{', among others' if options[4:] else ''}."


def _notes(joined: Joined, asked: _Asked, answer: TunedAnswer) -> Iterator[str]:
    if colliding := joined.collisions.height:
        yield f"AITER raises before it gets this far, on {count(colliding, 'colliding row')}. See the findings."
    if faulty := next((file for file in joined.files if file.faults), None):
        yield f"This holds once {faulty.name} is repaired. {faulty.faults[0].message}"
    if joined.family.tries is None:
        yield "The workbench does not know how AITER looks this family up, and tried the exact key only."
    elif not joined.family.variable:
        yield "The file's name tells no family, so the rules are those that its columns suggest."
    if unused := [name for name in columns.GPU if name in asked and name not in _used(joined)]:
        yield f"The table has no {' or '.join(unused)}, so any fits."
    if answer.backend == "flydsl" and "outdtype" in joined.family.key:
        yield "Where the installation cannot run this FlyDSL kernel, AITER goes on to the next try."


def _names(joins: Sequence[Joined]) -> list[str]:
    return [joined.family.name for joined in joins]


def _either(name: str, values: Sequence[object]) -> str:
    return " or ".join(f"{name}={value}" for value in values[:12]) + (" or another" if values[12:] else "")


def _spelt(asked: _Asked, key: Sequence[str]) -> str:
    return " ".join(f"{name}={asked[name]}" for name in columns.ordered([*key, *columns.GPU]) if name in asked)
