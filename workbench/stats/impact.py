"""What a change does to a workload: for each problem, what it gets before and after."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import polars as pl

from workbench.core.coverage import answers_of, ask_for_gpu, differing_rows, possible_gpus, set_aside_note, taken_by
from workbench.core.diff import Diff
from workbench.core.evidence import Evidence
from workbench.core.gate import Topic
from workbench.core.gpus import Gpu
from workbench.core.lookup import ANSWERS, UNCLEAR, Lookup
from workbench.core.named import Named
from workbench.core.summary import Figure, Summary, Tone, counted
from workbench.core.units import change, count, duration
from workbench.core.workload import Asked, Workload, calls_in, share_text
from workbench.stats.recorded import GATE_THRESHOLDS

#: What a file's own diff says of its entries. `file` is null unless a look-up has several.
JUDGED = pl.Schema(dict.fromkeys(("file", "entry", "verdict", "reason"), pl.String) | {"fails_gate": pl.Boolean})
_SIDES = ("before", "after")
_ROWS = pl.Schema(
    {"id": pl.Int64}
    | dict.fromkeys(("change", "what_changed", "verdict", "reason", "file"), pl.String)
    | dict.fromkeys(("before_ms", "after_ms", "ratio"), pl.Float64)
    | {f"{side}_{name}": ANSWERS[name] for name in ("outcome", "entry", "kernel", "row_id") for side in _SIDES}
    | {"fails_gate": pl.Boolean}
)
_REROUTED = "Another entry answers now. The two were timed on different sizes, so this is as recorded, not proven."
_CHANGE, _FAILS = pl.col("change"), pl.col("fails_gate")
_IS_UNCLEAR = (pl.col("before_outcome") == UNCLEAR) | (pl.col("after_outcome") == UNCLEAR)
_RANKS = (
    _FAILS,
    _CHANGE == "removed",
    pl.col("verdict") == "slower",
    _CHANGE != "unchanged",
    pl.col("verdict") == "faster",
)
_RANK = pl.coalesce(*(pl.when(rank).then(n) for n, rank in enumerate(_RANKS)), len(_RANKS))


class Consulted(NamedTuple):
    """What a library consults, on each side where it exists. `unserved` says what GPU only the old side was for."""

    file: str | None
    before: Lookup | None
    after: Lookup | None
    judged: pl.DataFrame
    unserved: str = ""
    drifts_up: bool = False
    #: Where it has several files, those that the change touches.
    touched: Sequence[str] = ()


class Impact(Diff[Named]):
    """A row per problem of the workload, worst first. It is `added` or `removed` as it gains or loses an entry."""

    _noun = "problem"
    _internal = ("whole",)

    def __init__(self, whole: Diff[Named], workload: Workload, parts: Sequence[Consulted]) -> None:
        super().__init__(whole.before, whole.after, whole.options)
        self.whole, self.workload, self._parts, self._doubts = whole, workload, parts, list[str]()
        self._found = [self._of_part(part) for part in parts]

    @property
    def title(self) -> str:
        return f"{self.whole.title}, for {self.workload.name}"

    @property
    def table_names(self) -> tuple[str, ...]:
        return ("problems",)

    def brief_columns(self, name: str | None = None) -> tuple[str, ...]:
        timed = ("before_ms", "after_ms", "ratio", "delta_total_ms") if self._timed.height else ()
        return ("problem", "calls", "change", *timed, "verdict", "what_changed", "file")

    def changes(self) -> pl.DataFrame:
        return self.table().filter(len(_RANKS) > _RANK)

    def summary(self) -> Summary:
        table, whole = self.table(), calls_in(self.table())
        words = {"removed": "lose their entry", "changed": "change kernel", "added": "gain an entry"}
        answered = table.filter(~_IS_UNCLEAR.fill_null(value=False)).height
        parts = [
            f"{share_text(calls_in(rows), whole)} of calls {text} ({count(rows.height, 'problem')})"
            for name, text in words.items()
            if (rows := table.filter(change=name)).height
        ]
        parts += (
            [f"no call changes kernel, in {count(answered, 'problem')}"]
            if answered and not self._count("change", "changed")
            else []
        )
        sentence = f"{'; '.join(parts) or 'nothing was judged'}.".capitalize()
        sentence = sentence if table.height else "The workload calls nothing of this kind."
        figures = [
            counted("lost", self._count("change", "removed"), "bad"),
            *([counted("slower", self._count("verdict", "slower"), "bad")] if self.judges_speed else []),
        ]
        notes = []
        left_out = sum(line.lines for line in self.workload.unreadable)
        if self._timed.height:
            before, after = self._totals
            tone: Tone = (
                "bad" if self._is_slower else "good" if after * (1 + self.options.threshold) < before else "plain"
            )
            calls = "the calls that could be read" if left_out else "calls"
            share = share_text(calls_in(self._timed), whole)
            sentence += f" Weighted time {change(after / before)}, over {share} of {calls}."
            figures.append(Figure("weighted time", change(after / before), tone))
            notes.append(f"Calls times time: {duration(before)} → {duration(after)}, where both sides have a time.")
        sentence += self.evidence().headline("problem", self.options.threshold)
        if unclear := table.filter(_IS_UNCLEAR).height:
            sentence += f" {count(unclear, 'problem')} cannot be answered."
        sentence += f" {count(left_out, 'line')} of the log could not be read." if left_out else ""
        read, unweighted = self.workload.summary(), self.whole.summary()
        aside = self.workload.table().join(table, on="id", how="anti")
        notes += [*set_aside_note(aside), *read.notes, f"Called or not: {unweighted.sentence}"]
        return Summary(
            sentence, tuple(figures), (*read.warnings, *dict.fromkeys(self._doubts), *unweighted.warnings), tuple(notes)
        )

    @property
    def judges_speed(self) -> bool:
        return self._has_times or self.whole.judges_speed

    @property
    def _has_times(self) -> bool:
        return bool(self.table()["before_ms"].count() + self.table()["after_ms"].count())

    def evidence(self) -> Evidence:
        if not self._has_times:
            return Evidence()
        table, old, new = self.table(), pl.col("before_ms"), pl.col("after_ms")
        erased = table.filter(old.is_not_null(), new.is_null(), change="unchanged").height
        return Evidence.of_retuned(table.filter(change="changed"), old, new)._replace(erased=erased)

    def objections(self) -> Iterator[tuple[Topic, str]]:
        """A damaged file fails whatever is called."""
        table = self.table()
        for part, rows in zip(self._parts, self._found, strict=True):
            if part.unserved and rows["before_entry"].count():
                yield "scope", part.unserved
        if (lost := table.filter(change="removed")).height:
            yield "lost", f"{self._amount(lost)} lost; first {lost['problem'][0]}."
        if (failing := table.filter(_FAILS)).height:
            problem, ratio, words = failing.select("problem", "ratio", "what_changed").row(0)
            yield "worse", f"{self._amount(failing)} got worse; first {problem}: {change(ratio) or words}."
        if self._is_slower:
            yield (
                "worse",
                f"The workload is {change(self._totals[1] / self._totals[0]).lstrip('+')} slower, weighted by calls.",
            )
        of_files = list(self.whole.objections())
        # Until the GPU is named, one that is no longer served may be the workload's.
        topics = ("unreadable", "errors", *(["scope"] if self._doubts else []))
        yield from (reason for reason in of_files if reason[0] in topics)
        # Where the files did not change, nothing that the log leaves open can matter.
        if of_files or self.whole.changes().height:
            yield from (("unjudged", doubt) for doubt in self._open_questions())

    def _open_questions(self) -> Iterator[str]:
        table, log = self.table(), self.workload
        yield from filter(None, [self.evidence().doubt("problem")])
        if not self._has_times and self._count("change", "changed"):
            # A logic file's perf is no time of an answer, so only the files' own diff knows what it lacks.
            yield from (text for topic, text in self.whole.objections() if topic == "unjudged")
        if (unclear := table.filter(_IS_UNCLEAR)).height:
            yield f"{self._amount(unclear)} cannot be answered; {unclear['problem'][0]}: {unclear['reason'][0]}"
        if log.unreadable:
            lines = count(sum(line.lines for line in log.unreadable), "line")
            yield f"{lines} of the log could not be read, and may change the answer; first {log.unreadable[0].place}."
        libraries = {one.library for one in log.asked}
        unasked = [
            part
            for part, rows in zip(self._parts, self._found, strict=True)
            if rows.is_empty()
            and (lookup := part.after or part.before)
            and libraries.isdisjoint(lookup.notation.libraries)
        ]
        if table.is_empty() or unasked:
            what = unasked[0].file if unasked and unasked[0].file else "these files"
            yield f"Nothing was judged: no problem of {log.name} is for {what}."

    def _amount(self, rows: pl.DataFrame) -> str:
        return f"{count(rows.height, 'problem')} ({share_text(calls_in(rows), calls_in(self.table()))} of calls)"

    @cached_property
    def _timed(self) -> pl.DataFrame:
        return self.table().filter(pl.col("ratio").is_not_null(), pl.col("calls") > 0)

    @cached_property
    def _totals(self) -> tuple[float, float]:
        before, after = (float(self._timed["calls"].dot(self._timed[f"{side}_ms"]) or 0) for side in _SIDES)
        return before, after

    @property
    def _is_slower(self) -> bool:
        """Only the moves that stand out from noise count, unless the whole run moved."""
        moved = self._timed.filter(
            pl.col("verdict").is_in(["slower", "faster"]) | any(p.drifts_up for p in self._parts)
        )
        before, after = self._totals
        return min(float(moved["delta_total_ms"].sum()), after - before) > self.options.threshold * before

    def _build_table(self, name: str) -> pl.DataFrame:
        worst = pl.concat([_ROWS.to_frame(), *self._found]).sort(
            _RANK, pl.col("after_entry").is_null(), maintain_order=True
        )
        rows = self.workload.table().join(worst.unique("id", keep="first"), on="id", maintain_order="left")
        rows = rows.with_columns(delta_total_ms=(pl.col("after_ms") - pl.col("before_ms")) * pl.col("calls"))
        return rows.sort(_RANK, -pl.col("delta_total_ms").abs(), nulls_last=True, maintain_order=True)

    def _of_part(self, part: Consulted) -> pl.DataFrame:
        """Where several GPUs could be meant, a problem is unclear if what the change does to it depends on which."""
        lookups = [lookup for lookup in (part.after, part.before) if lookup]
        taken = (
            next(filter(None, forms), None)
            for forms in zip(*(taken_by(x, self.workload) for x in lookups), strict=True)
        )
        asked = {number: one for number, one in enumerate(taken) if one}
        served = [gpu for lookup in lookups for gpu in lookup.gpus(list(asked.values()))]
        found = {gpu: self._compared(part, asked, gpu) for gpu in possible_gpus(self.workload, served)}
        tables = list(found.values())
        differs = differing_rows(tables, [name for name in _ROWS if name not in ("reason", "file")])
        is_touched = pl.any_horizontal(rows.select(len(_RANKS) > _RANK).to_series() for rows in tables)
        question = ask_for_gpu(list(found))
        unclear = pl.when(differs & is_touched)
        rows = tables[0].with_columns(pl.when(~differs).then(pl.exclude("id")))
        self._doubts += [question] if rows.select(unclear.then(1).count()).item() else []
        return rows.with_columns(
            *(
                unclear.then(pl.lit(UNCLEAR)).otherwise(name).alias(name)
                for name in ("before_outcome", "after_outcome")
            ),
            _CHANGE.fill_null(unclear.then(pl.lit(UNCLEAR)).otherwise(pl.lit("unchanged"))),
            _FAILS.fill_null(value=False),
            reason=pl.when(differs).then(pl.lit(question)).otherwise("reason"),
        )

    def _compared(self, part: Consulted, asked: dict[int, Asked], gpu: Gpu) -> pl.DataFrame:
        sides = (_answers(lookup, list(asked.values()), gpu) for lookup in (part.before, part.after))
        old, new = (rows.select(pl.all().name.prefix(f"{side}_")) for side, rows in zip(_SIDES, sides, strict=True))
        rows = old.hstack(new).with_columns(id=pl.Series(list(asked), dtype=pl.Int64))
        words = pl.repeat("", rows.height, eager=True)
        if part.before and part.after and len(both := (rows["before_found"] & rows["after_found"]).arg_true()):
            words = words.scatter(both, part.before.differences(part.after, rows[both]))
        rows = rows.with_columns(_in_words(pl.lit(words)), before_ms="before_time_ms", after_ms="after_time_ms")
        rows = _with_verdicts(
            rows.with_columns(ratio=pl.col("after_ms") / pl.col("before_ms")), part.judged, self.options.threshold
        )
        touched = pl.when(pl.col("before_file").is_in(part.touched) & ~pl.col("after_file").is_in(part.touched)).then(
            "before_file"
        )
        return (
            rows.with_columns(file=pl.coalesce(touched, "after_file", "before_file", pl.lit(part.file)))
            .select(_ROWS.names())
            .cast(_ROWS)
        )


def _answers(lookup: Lookup | None, asked: list[Asked], gpu: Gpu) -> pl.DataFrame:
    absent = (
        ANSWERS.to_frame()
        .clear(len(asked))
        .with_columns(outcome=pl.lit("miss"), reason=pl.lit("There is no such file."), found=False)
    )
    rows = answers_of(lookup, asked, gpu) if lookup else absent
    return rows if "file" in rows else rows.with_columns(file=pl.lit(None, pl.String))


def _in_words(difference: pl.Expr) -> list[pl.Expr]:
    had, has = pl.col("before_found"), pl.col("after_found")
    route = pl.when(pl.col("before_entry") != pl.col("after_entry")).then("now by " + pl.col("after_entry"))
    kept = pl.when(route.is_not_null() & (difference == "")).then(pl.lit("same kernel")).otherwise(difference)
    cases = {
        UNCLEAR: (_IS_UNCLEAR, pl.lit("")),
        "added": (has & ~had, "gets " + pl.col("after_kernel").fill_null("an entry")),
        "removed": (had & ~has, "no entry answers; was " + pl.col("before_kernel").fill_null("unnamed")),
        "changed": (difference != "", pl.concat_str(kept, route, separator="; ", ignore_nulls=True)),
    }
    return [
        pl.coalesce(
            *(pl.when(case).then(pl.lit(name)) for name, (case, _) in cases.items()), pl.lit("unchanged")
        ).alias("change"),
        pl.coalesce(*(pl.when(case).then(text) for case, text in cases.values()), cases["changed"][1]).alias(
            "what_changed"
        ),
    ]


def _with_verdicts(rows: pl.DataFrame, judged: pl.DataFrame, threshold: float) -> pl.DataFrame:
    """An entry that answers on both sides has the verdict of the file's diff, which knows the noise."""
    same = pl.when(pl.col("before_entry") == pl.col("after_entry")).then("after_entry")
    rows = rows.with_columns(entry=same, file="after_file")
    verdicts = judged.drop_nulls("entry").unique(["file", "entry"], keep="first")
    rows = rows.join(verdicts, on=["file", "entry"], how="left", nulls_equal=True, maintain_order="left")
    move, large = pl.when(pl.col("entry").is_null()).then("ratio"), 1 + GATE_THRESHOLDS * threshold
    recorded = pl.when(move > large).then(pl.lit("slower")).when(move < 1 / large).then(pl.lit("faster"))
    unclear = pl.when(pl.col("before_outcome") == UNCLEAR).then("before_reason")
    return rows.with_columns(
        verdict=pl.coalesce("verdict", recorded, pl.when(move > 0).then(pl.lit("inconclusive"))),
        reason=pl.coalesce(unclear, "reason", pl.when(move > 0).then(pl.lit(_REROUTED)), "after_reason"),
        fails_gate=pl.coalesce(_FAILS, move > large, False),
    )
