"""What AITER would run for a problem."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from workbench.core.errors import WorkbenchError
from workbench.core.gpus import Gpu
from workbench.core.units import count, format_duration
from workbench.formats.aiter import columns, question
from workbench.formats.aiter.families import expand_name
from workbench.formats.aiter.index import Layer
from workbench.formats.aiter.joined import JoinedFamily
from workbench.formats.aiter.log_line import read_line
from workbench.formats.aiter.log_syntax import Shape
from workbench.formats.aiter.padding import list_attempts
from workbench.formats.aiter.spelling import PATTERNS, spell_briefly
from workbench.model.answer import EXACT, MISS, Answer
from workbench.model.log_syntax import strip_colours

_Asked = Mapping[str, str]
PADDED = "padded"
_HAS_LARGER_TIME = "A padded shape has the time of the larger one that it runs as."
_HOW = {
    "exact": "The exact size is tuned",
    "fine": "The fine padding hits, at {}",
    "coarse": "The coarse padding hits, at {}",
    "rounded": "Rounded to {}, it is tuned",
    "lower tier": "The lower tier hits, at {}",
}


def read_shape(joins: Sequence[JoinedFamily], text: str) -> Shape:
    """Read a single question: a line of the log, or a shape in words."""
    if line := read_line(strip_colours(text)):
        if line.unclear:
            raise WorkbenchError(line.unclear)
        if not any(joined.family.name in (*line.families, "") for joined in joins):
            wanted = " or ".join(line.families)
            raise WorkbenchError(
                f"There is no family {wanted} here. Use {_describe_alternatives('family', _list_family_names(joins))}."
            )
        return Shape("", line.key, line.families) if line.families[1:] else Shape(line.families[0], line.key)
    key = question.parse_question(
        strip_colours(text), columns.order_key([name for joined in joins for name in joined.key])
    )
    return Shape(key.pop("family", ""), key)


def answer_shape(joins: Sequence[JoinedFamily], shape: Shape, gpu: Gpu) -> Answer:
    """Answer as AITER would. The GPU counts only for a shape that names none."""
    named = {name: str(value) for name, value in zip(columns.GPU, gpu, strict=True) if value}
    asked = {**({} if "cu_num" in shape.key else named), **shape.key}
    if asked.pop(columns.TAG, None) == columns.FALLBACK:
        return _build_miss(f"AITER leaves out the rows tagged {columns.FALLBACK}.", _spell_question(asked, list(asked)))
    fitting = _find_fitting_families(joins, shape, asked)
    having = [joined for joined in fitting if _find_similar(joined, asked)] if fitting[1:] else fitting
    if shape.among and having and fitting[1:]:
        raise WorkbenchError(
            f"The line does not say which table AITER read, and "
            f"{' and '.join(_list_family_names(having))} has this layer. "
            "Ask the one table that your model uses."
        )
    if having[1:]:
        raise WorkbenchError(
            f"Several families have this shape. Add {_describe_alternatives('family', _list_family_names(having))}."
        )
    if not having:
        return _build_miss(
            "No family has a row of this shape, so a default kernel runs.", _spell_question(asked, list(asked))
        )
    (joined,) = having
    asked = _complete_question(joined, asked)
    return _look_up(
        joined, asked, f"{f'family={joined.family.name} ' if joins[1:] else ''}{_spell_question(asked, joined.key)}"
    )


def find_implied(joined: JoinedFamily, asked: _Asked) -> dict[str, str]:
    """Find what a question leaves out beside the GPU and the flags, where its layer's rows have one value for it.

    For a layer that is not tuned, the whole table must agree, and it says nothing of a size.
    """
    left_out = [name for name in joined.key if name not in (*asked, *columns.GPU, *columns.OFF, joined.batch_size)]
    if not left_out:
        return {}
    layers = _find_similar(joined, asked) or _find_similar(joined, asked, *columns.GPU)
    if not layers:
        layers = _find_similar(joined, asked, *columns.SIZES)
        left_out = [name for name in left_out if name not in columns.SIZES]
    values = _list_values(layers, left_out)
    return {name: options[0] for name, options in values.items() if len(options) == 1}


def _find_fitting_families(joins: Sequence[JoinedFamily], shape: Shape, asked: _Asked) -> list[JoinedFamily]:
    """Find the families whose key has what is asked, and whose sizes are all given."""
    if shape.among:
        joins = [joined for joined in joins if joined.family.name in (*shape.among, "")]
    if family := shape.family:
        named = [
            joined for joined in joins if joined.family.name in (expand_name(family, _list_family_names(joins)), "")
        ]
        if not named:
            raise WorkbenchError(
                f"There is no family {family} here. Use {_describe_alternatives('family', _list_family_names(joins))}."
            )
        joins = named
    fitting = [joined for joined in joins if set(asked) <= {*joined.key, *columns.GPU}]
    if not fitting:
        raise WorkbenchError(f"No table here{f' of {family}' if family else ''} has all of {', '.join(asked)}.")
    lacking = {joined: [n for n in joined.key if n in columns.NEEDED and n not in asked] for joined in fitting}
    if all(lacking.values()):
        least = min(lacking.values(), key=len)
        raise WorkbenchError(f"Give {' and '.join(least)} too. Write a problem like {question.EXAMPLE}.")
    return [joined for joined in fitting if not lacking[joined]]


def _list_compared_columns(joined: JoinedFamily) -> list[str]:
    """List the key columns that AITER compares. A lone GEMM table with no `gfx` serves any GPU of its CU count."""
    by_count = "gfx" not in joined.cells.columns and joined.family.tries != "rounded"
    return [name for name in joined.key if name != "gfx" or not by_count]


def _list_wanted_values(joined: JoinedFamily, asked: _Asked, *ignored: str) -> dict[str, str]:
    """Give what a row must have, but for its batch size. A flag that is not named is off."""
    given, free = {**columns.OFF, **asked}, (joined.batch_size, *ignored)
    return {
        name: given[name]
        for name in _list_compared_columns(joined)
        if name in given and name in joined.compared and name not in free
    }


def _find_similar(joined: JoinedFamily, asked: _Asked, *ignored: str) -> list[Layer]:
    return joined.index.find_layers(_list_wanted_values(joined, asked, *ignored))


def _list_values(layers: Sequence[Layer], names: Sequence[str]) -> dict[str, list[str]]:
    return {name: sorted({value for layer in layers if (value := layer.key[name])}) for name in names}


def _complete_question(joined: JoinedFamily, asked: _Asked) -> dict[str, str]:
    """Add what was left out, where the rows leave no choice."""
    left_out = [
        name for name in _list_compared_columns(joined) if name not in asked and name not in columns.OFF_BY_DEFAULT
    ]
    values = _list_values(_find_similar(joined, asked) if left_out else [], left_out)
    if doubts := [
        _describe_alternatives(name, options)
        for name, options in values.items()
        if options[1:] and name in joined.compared
    ]:
        raise WorkbenchError(f"Several rows fit. Add {doubts[0]}.")
    return {**asked, **{name: options[0] for name, options in values.items() if len(options) == 1}}


def _look_up(joined: JoinedFamily, asked: _Asked, problem: str) -> Answer:
    layers, size, steps = _find_similar(joined, asked), joined.batch_size, list[str]()
    tries = list_attempts(joined.family, int(asked[size]), int(asked.get("N", 0))) if size else {"exact": 0}
    for attempt, padded in tries.items():
        hits = [layer for layer in layers if padded in layer.rows]
        place = f"{size}={padded}" if size else "this key"
        steps.append(f"{attempt.capitalize()}: {'a' if hits else 'no'} row at {place}.")
        if hits:
            row, layer = min(((layer.rows[padded], layer) for layer in hits), key=lambda hit: hit[0].id)
            file = f" of {row.file}" if joined.is_in_folder else ""
            time = f"timed at {format_duration(row.time_ms)}" if row.time_ms else "with no time"
            remarks = tuple(_describe_other_activation(layer, asked))
            return Answer(
                EXACT if attempt == "exact" else PADDED,
                f"{_HOW[attempt].format(place)}: line {row.line}{file}, {time}.",
                problem,
                row.id,
                caveats=remarks if attempt == "exact" else (_HAS_LARGER_TIME, *remarks),
                explain=partial(_explain, joined, asked, row.backend, remarks),
                winner=row.winner,
                backend=row.backend,
                time_ms=row.time_ms,
                asked_m=int(asked[size]) if size else None,
                padded_m=padded if size else None,
                attempt=attempt,
                steps=tuple(steps),
            )
    outcome = "AITER raises" if "shared_expert_id" in joined.family.key else "a default kernel runs"
    nearest = (*_describe_misspelt(joined, asked), *_describe_nearest(joined, asked))
    explain = partial(_explain, joined, asked, None, nearest)
    return _build_miss(f"No row fits, so {outcome}.", problem, explain, tuple(steps), " ".join(nearest) or None)


def _build_miss(
    reason: str,
    problem: str,
    explain: Callable[[], Mapping[str, object]] = lambda: {"notes": ()},
    steps: tuple[str, ...] = (),
    nearest: str | None = None,
) -> Answer:
    nothing: dict[str, Any] = dict.fromkeys(("winner", "backend", "time_ms", "asked_m", "padded_m", "attempt"))
    return Answer(MISS, reason, problem, explain=explain, steps=steps, nearest=nearest, **nothing)


def _explain(joined: JoinedFamily, asked: _Asked, backend: str | None, remarks: Sequence[str]) -> dict[str, object]:
    return {"notes": (*_list_notes(joined, asked, backend), *remarks)}


def _describe_other_activation(layer: Layer, asked: _Asked) -> Iterator[str]:
    stored = layer.key.get("act_type")
    if stored and spell_briefly("act_type", stored) != asked.get("act_type", spell_briefly("act_type", stored)):
        yield f"AITER gives every activation the first row that fits otherwise, and that one is for {stored}."


def _describe_misspelt(joined: JoinedFamily, asked: _Asked) -> Iterator[str]:
    wanted = _list_wanted_values(joined, asked, *PATTERNS)
    for layer in joined.misspelt_index.find_layers(wanted)[:1]:
        row = next(iter(layer.rows.values()))
        file = f" of {row.file}" if joined.is_in_folder else ""
        yield f"Line {row.line}{file} has this layer, in a spelling that AITER never matches. See the findings."


def _describe_nearest(joined: JoinedFamily, asked: _Asked) -> Iterator[str]:
    if (size := joined.batch_size) and (alike := _find_similar(joined, asked)):
        sizes = sorted({own for layer in alike for own in layer.sizes}) if alike[1:] else alike[0].sizes
        above = bisect_left(sizes, int(asked[size]))
        yield f"The nearest that is tuned: {_describe_alternatives(size, sizes[max(above - 1, 0) : above + 1])}."
        return
    others = [[name] for name in _list_compared_columns(joined) if name != size and name not in columns.GPU]
    for names in ([name for name in columns.GPU if name in joined.key], *others):
        if names and (layers := _find_similar(joined, asked, *names)):
            options = list(dict.fromkeys(tuple(layer.key[name] for name in names) for layer in layers))
            if names[0] in columns.SIZES and names[0] in asked:
                options.sort(key=lambda values: abs(int(values[0] or 0) - int(asked[names[0]])))
            shown = (" ".join(f"{n}={v}" for n, v in zip(names, values, strict=True) if v) for values in options[:4])
            yield f"It is tuned with {' or '.join(shown)}{', among others' if options[4:] else ''}."


def _list_notes(joined: JoinedFamily, asked: _Asked, backend: str | None) -> Iterator[str]:
    if colliding := joined.collisions.height:
        yield f"AITER raises before it gets this far, on {count(colliding, 'colliding row')}. See the findings."
    if faulty := next((file for file in joined.files if file.faults), None):
        yield f"This holds once {faulty.name} is repaired. {faulty.faults[0].message}"
    if joined.family.tries is None:
        yield "The workbench does not know how AITER looks this family up, and tried the exact key only."
    elif not joined.family.variable:
        yield "The file's name tells no family, so the rules are those that its columns suggest."
    if unused := [name for name in columns.GPU if name in asked and name not in _list_compared_columns(joined)]:
        yield f"The table has no {' or '.join(unused)}, so any fits."
    if backend == "flydsl" and "outdtype" in joined.family.key:
        yield "Where the installation cannot run this FlyDSL kernel, AITER goes on to the next try."


def _list_family_names(joins: Sequence[JoinedFamily]) -> list[str]:
    return [joined.family.name for joined in joins]


def _describe_alternatives(name: str, values: Sequence[object]) -> str:
    return " or ".join(f"{name}={value}" for value in values[:12]) + (" or another" if values[12:] else "")


def _spell_question(asked: _Asked, key: Sequence[str]) -> str:
    return " ".join(f"{name}={asked[name]}" for name in columns.order_key([*key, *columns.GPU]) if name in asked)
