"""What AITER would run for a problem."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from workbench.core.document import Answer, understood
from workbench.core.errors import WorkbenchError
from workbench.core.units import count, duration
from workbench.formats.aiter import columns, question
from workbench.formats.aiter.joined import Entry, Joined
from workbench.formats.aiter.padding import attempts

_Asked = Mapping[str, str]
_NEEDED = ("B", "M", "N", "K", "token", "model_dim", "inter_dim")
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
    asked = question.parse(text, columns.ordered([name for joined in joins for name in joined.key]))
    if asked.pop(columns.TAG, None) == columns.FALLBACK:
        return TunedAnswer(understood(f"AITER leaves out the rows tagged {columns.FALLBACK}.", text))
    return answer_to(joins, asked, explains=True)


def answer_to(joins: Sequence[Joined], asked: dict[str, str], *, explains: bool) -> TunedAnswer:
    """Finding what comes nearest to a miss, which `explains` asks for, costs far more than the rest."""
    fitting = _fitting(joins, asked)
    having = [joined for joined in fitting if _alike(joined, asked)] if fitting[1:] else fitting
    if having[1:]:
        raise WorkbenchError(f"Several families have this shape. Add {_either('family', _names(having))}.")
    if not having:
        reason = "No family has a row of this shape, so a default kernel runs."
        return TunedAnswer(understood(reason, _spelt(asked, list(asked))))
    (joined,) = having
    asked = _completed(joined, asked)
    answer = _look_up(joined, asked)
    problem = f"{f'family={joined.family.name} ' if joins[1:] else ''}{_spelt(asked, joined.key)}"
    nearest = _nearest(joined, asked) if explains and not answer.found else ()
    notes = (*_notes(joined, asked, answer), *answer.notes, *nearest) if explains else ()
    return replace(answer, reason=understood(answer.reason, problem), notes=notes)


def _fitting(joins: Sequence[Joined], asked: dict[str, str]) -> list[Joined]:
    """The families whose key has what is asked, and whose sizes are all given."""
    if family := asked.pop("family", None):
        named = [joined for joined in joins if joined.family.name in (family, "")]
        if not named:
            raise WorkbenchError(f"There is no family {family} here. Use {_either('family', _names(joins))}.")
        joins = named
    fitting = [joined for joined in joins if set(asked) <= {*joined.key, *columns.GPU}]
    if not fitting:
        raise WorkbenchError(f"No table here{f' of {family}' if family else ''} has all of {', '.join(asked)}.")
    lacking = {joined: [n for n in joined.key if n in _NEEDED and n not in asked] for joined in fitting}
    if all(lacking.values()):
        least = min(lacking.values(), key=len)
        raise WorkbenchError(f"Give {' and '.join(least)} too. Write a problem like {question.EXAMPLE}.")
    return [joined for joined in fitting if not lacking[joined]]


def _used(joined: Joined) -> list[str]:
    """A lone GEMM table with no `gfx` serves any GPU of its CU count."""
    by_count = "gfx" not in joined.cells.columns and joined.family.tries != "rounded"
    return [name for name in joined.key if name != "gfx" or not by_count]


def _is(row: Entry, name: str, value: str) -> bool:
    # Only `gfx` can be absent from a row in force, and then AITER takes the GPU that it runs on.
    return (row.key[name] or value).lower() == value.lower()


def _alike(joined: Joined, asked: _Asked, *ignored: str) -> list[Entry]:
    """The rows that fit but for their batch size, and for MoE their activation. What is not named is off."""
    free = (joined.batch_size, *ignored, *(["act_type"] if joined.family.is_lenient else []))
    off = {name: "False" if name in columns.FLAGS else "0" for name in columns.OFF_BY_DEFAULT}
    given = {**off, **asked}
    wanted = {name: given[name] for name in _used(joined) if name in given and name not in free}
    if set(joined.layer) <= wanted.keys():
        rows = joined.by_layer.get(tuple(wanted.pop(name) for name in joined.layer), [])
    else:
        rows = [row for layer in joined.by_layer.values() for row in layer]
    for name, value in wanted.items():
        rows = [row for row in rows if _is(row, name, value)]
    return rows


def _with_activation(rows: list[Entry], asked: _Asked) -> list[Entry]:
    return [row for row in rows if "act_type" not in asked or _is(row, "act_type", asked["act_type"])]


def _completed(joined: Joined, asked: _Asked) -> dict[str, str]:
    """With what was left out, where the rows leave no choice."""
    left_out = [name for name in _used(joined) if name not in asked and name not in columns.OFF_BY_DEFAULT]
    rows = _alike(joined, asked) if left_out else []
    rows = _with_activation(rows, asked) or rows
    values = {name: sorted({value for row in rows if (value := row.key[name])}) for name in left_out}
    if doubts := [_either(name, options) for name, options in values.items() if options[1:]]:
        raise WorkbenchError(f"Several rows fit. Add {doubts[0]}.")
    return {**asked, **{name: options[0] for name, options in values.items() if options}}


def _look_up(joined: Joined, asked: _Asked) -> TunedAnswer:
    rows, size, steps = _alike(joined, asked), joined.batch_size, list[str]()
    tries = attempts(joined.family, int(asked[size]), int(asked.get("N", 0))) if size else {"exact": 0}
    for attempt, padded in tries.items():
        hits = [row for row in rows if not size or row.key[size] == str(padded)]
        place = f"{size}={padded}" if size else "this key"
        steps.append(f"{attempt.capitalize()}: {'a' if hits else 'no'} row at {place}.")
        if hits:
            own = _with_activation(hits, asked)
            row = (own or hits)[0]
            file = f" of {row.file}" if joined.is_in_folder else ""
            time = f"timed at {duration(row.time_ms)}" if row.time_ms else "with no time"
            reason = f"{_HOW[attempt].format(place)}: line {row.line}{file}, {time}."
            notes = [] if own else [f"No row has this activation, so AITER takes the first: {row.key['act_type']}."]
            found = (row.winner, row.backend, row.time_ms, padded if size else None, attempt, row.id)
            return TunedAnswer(reason, *found, tuple(steps), tuple(notes))
    outcome = "AITER raises" if "shared_expert_id" in joined.family.key else "a default kernel runs"
    return TunedAnswer(f"No row fits, so {outcome}.", steps=tuple(steps))


def _nearest(joined: Joined, asked: _Asked) -> Iterator[str]:
    if (size := joined.batch_size) and (alike := _alike(joined, asked)):
        sizes = sorted({int(row.key[size] or 0) for row in alike})
        above = bisect_left(sizes, int(asked[size]))
        yield f"The nearest that is tuned: {_either(size, sizes[max(above - 1, 0) : above + 1])}."
        return
    others = [[name] for name in _used(joined) if name != size and name not in columns.GPU]
    for names in ([name for name in columns.GPU if name in joined.key], *others):
        if names and (rows := sorted(_alike(joined, asked, *names), key=lambda row: row.id)):
            options = (" ".join(f"{name}={row.key[name]}" for name in names if row.key[name]) for row in rows)
            spellings = list(dict.fromkeys(options))
            yield f"It is tuned with {' or '.join(spellings[:4])}{', among others' if spellings[4:] else ''}."


def _notes(joined: Joined, asked: _Asked, answer: TunedAnswer) -> Iterator[str]:
    if colliding := joined.collisions.height:
        yield f"AITER raises before it gets this far, on {count(colliding, 'colliding row')}. See the findings."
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
