"""What a change does to a workload: for each problem, what it gets before and after."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import polars as pl

from workbench.core.columns import split_words
from workbench.core.findings import Finding, reject, warn
from workbench.core.gpus import Gpu
from workbench.core.summary import Figure, Summary, Tone, build_count_figure
from workbench.core.units import GATE_THRESHOLDS, count, format_change, format_duration
from workbench.model.answer import UNCLEAR
from workbench.model.changed_rows import SIZE
from workbench.model.diff import Diff
from workbench.model.evidence import Evidence
from workbench.model.gate import LOST, LOST_SCOPE, NEW_ERRORS, UNJUDGED, UNREADABLE, WORSE
from workbench.model.named import Named
from workbench.model.query import Query
from workbench.model.searching import ANSWERS, Searchable
from workbench.workloads.coverage import (
    accept_workload,
    ask_for_gpu,
    flag_differing_rows,
    list_possible_gpus,
    set_aside_note,
)
from workbench.workloads.workload import Workload, count_calls, format_share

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


if TYPE_CHECKING:
    from workbench.plots.chart import Chart
    from workbench.plots.theme import Palette


class ConsultedFile(NamedTuple):
    """What a library consults, on each side where it exists. `lost_scopes` says what GPU only the old side was for."""

    file: str | None
    before: Searchable | None
    after: Searchable | None
    judged: pl.DataFrame
    lost_scopes: str = ""
    drifts_up: bool = False
    #: Where it has several files, those that the change touches.
    touched: Sequence[str] = ()


class Impact(Diff[Named]):
    """A row per problem of the workload, worst first. It is `added` or `removed` as it gains or loses an entry."""

    _noun = "problem"

    def __init__(self, whole: Diff[Named], workload: Workload, parts: Sequence[ConsultedFile]) -> None:
        super().__init__(whole.before, whole.after, whole.options)
        self.whole, self.workload, self._parts, self._doubts = whole, workload, parts, list[str]()
        self._found = [self._compare_part(part) for part in parts]

    @property
    def title(self) -> str:
        return f"{self.whole.title}, for {self.workload.name}"

    @property
    def table_names(self) -> tuple[str, ...]:
        return ("problems",)

    def list_charts(self, palette: "Palette") -> Sequence["Chart"]:
        from workbench.plots.workload import list_impact_charts

        return list_impact_charts(self.table())

    def _pick_brief_columns(self, name: str) -> tuple[str, ...]:
        timed = ("before_ms", "after_ms", "ratio", "delta_total_ms") if self._timed.height else ()
        return ("problem", "calls", "change", *timed, "verdict", "what_changed", "file")

    def changes(self) -> pl.DataFrame:
        return self.table().filter(len(_RANKS) > _RANK)

    def _list_changed_rows(self) -> pl.DataFrame:
        changes = self.changes()
        words = split_words(changes["problem"], rest="problem").drop("problem", strict=False)
        sizes = (column.alias(SIZE + column.name) for column in words)
        had_none = pl.when(_CHANGE == "added").then(pl.lit("before, no entry answered"))
        return super()._list_changed_rows().with_columns(*changes["file", "calls"], *sizes, fallback_route=had_none)

    def summary(self) -> Summary:
        table, whole = self.table(), count_calls(self.table())
        words = {"removed": "lose their entry", "changed": "change kernel", "added": "gain an entry"}
        answered = table.filter(~_IS_UNCLEAR.fill_null(value=False)).height
        parts = [
            f"{format_share(count_calls(rows), whole)} of calls {text} ({count(rows.height, 'problem')})"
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
            build_count_figure("lost", self._count("change", "removed"), "bad"),
            *([build_count_figure("slower", self._count("verdict", "slower"), "bad")] if self.judges_speed else []),
        ]
        notes = []
        left_out = sum(line.lines for line in self.workload.unreadable)
        if self._timed.height:
            before, after = self._totals
            tone: Tone = (
                "bad" if self._is_slower else "good" if after * (1 + self.options.threshold) < before else "plain"
            )
            calls = "the calls that could be read" if left_out else "calls"
            share = format_share(count_calls(self._timed), whole)
            sentence += f" Weighted time {format_change(after / before)}, over {share} of {calls}."
            figures.append(Figure("weighted time", format_change(after / before), tone))
            notes.append(
                f"Calls times time: {format_duration(before)} → {format_duration(after)}, where both sides have a time."
            )
        sentence += self.evidence.write_headline("problem", self.options.threshold)
        if unclear := table.filter(_IS_UNCLEAR).height:
            sentence += f" {count(unclear, 'problem')} cannot be answered."
        sentence += f" {count(left_out, 'line')} of the log could not be read." if left_out else ""
        read, unweighted = self.workload.summary(), self.whole.summary()
        aside = self.workload.table().join(table, on="id", how="anti")
        notes += [*set_aside_note(aside), *read.notes, f"Called or not: {unweighted.sentence}"]
        doubts = (warn("doubt", text) for text in dict.fromkeys(self._doubts))
        return Summary(sentence, tuple(figures), (*read.cautions, *doubts, *unweighted.cautions), tuple(notes))

    @property
    def judges_speed(self) -> bool:
        return self._has_times or self.whole.judges_speed

    @property
    def _has_times(self) -> bool:
        return bool(self.table()["before_ms"].count() + self.table()["after_ms"].count())

    @property
    def evidence(self) -> Evidence:
        if not self._has_times:
            return Evidence()
        table, old, new = self.table(), pl.col("before_ms"), pl.col("after_ms")
        erased = table.filter(old.is_not_null(), new.is_null(), change="unchanged").height
        return Evidence.from_retuned(table.filter(change="changed"), old, new)._replace(erased=erased)

    def gate_failures(self) -> Iterator[Finding]:
        """Judge what the workload gets. A damaged file fails whatever is called."""
        table = self.table()
        for part, rows in zip(self._parts, self._found, strict=True):
            if part.lost_scopes and rows["before_entry"].count():
                yield reject(LOST_SCOPE, part.lost_scopes)
        if (lost := table.filter(change="removed")).height:
            yield reject(LOST, f"{self._describe_amount(lost)} lost; first {lost['problem'][0]}.")
        if (failing := table.filter(_FAILS)).height:
            problem, ratio, words = failing.select("problem", "ratio", "what_changed").row(0)
            yield reject(
                WORSE, f"{self._describe_amount(failing)} got worse; first {problem}: {format_change(ratio) or words}."
            )
        if self._is_slower:
            rise = format_change(self._totals[1] / self._totals[0]).lstrip("+")
            yield reject(WORSE, f"The workload is {rise} slower, weighted by calls.")
        of_files = list(self.whole.gate_failures())
        # Until the GPU is named, one that is no longer served may be the workload's.
        codes = (UNREADABLE, NEW_ERRORS, *([LOST_SCOPE] if self._doubts else []))
        yield from (finding for finding in of_files if finding.code in codes)
        # Where the files did not change, nothing that the log leaves open can matter.
        if of_files or self.whole.changes().height:
            yield from (reject(UNJUDGED, doubt) for doubt in self._open_questions())

    def _open_questions(self) -> Iterator[str]:
        table, log = self.table(), self.workload
        yield from filter(None, [self.evidence.explain_doubt("problem")])
        if not self._has_times and self._count("change", "changed"):
            # A logic file's perf is no time of an answer, so only the files' own diff knows what it lacks.
            yield from (found.message for found in self.whole.gate_failures() if found.code == UNJUDGED)
        if (unclear := table.filter(_IS_UNCLEAR)).height:
            problem, reason = unclear.select("problem", "reason").row(0)
            yield f"{self._describe_amount(unclear)} cannot be answered; {problem}: {reason}"
        if log.unreadable:
            lines = count(sum(line.lines for line in log.unreadable), "line")
            yield f"{lines} of the log could not be read, and may change the answer; first {log.unreadable[0].place}."
        libraries = {one.library for one in log.queries}
        unasked = [
            part
            for part, rows in zip(self._parts, self._found, strict=True)
            if rows.is_empty()
            and (document := part.after or part.before)
            and libraries.isdisjoint(document.syntax.libraries)
        ]
        if table.is_empty() or unasked:
            what = unasked[0].file if unasked and unasked[0].file else "these files"
            yield f"Nothing was judged: no problem of {log.name} is for {what}."

    def _describe_amount(self, rows: pl.DataFrame) -> str:
        return (
            f"{count(rows.height, 'problem')} ({format_share(count_calls(rows), count_calls(self.table()))} of calls)"
        )

    @cached_property
    def _timed(self) -> pl.DataFrame:
        return self.table().filter(pl.col("ratio").is_not_null(), pl.col("calls") > 0)

    @cached_property
    def _totals(self) -> tuple[float, float]:
        before, after = (float(self._timed["calls"].dot(self._timed[f"{side}_ms"]) or 0) for side in _SIDES)
        return before, after

    @property
    def _is_slower(self) -> bool:
        """Whether the workload is slower. Only moves that stand out from noise count, unless the whole run moved."""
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

    def _compare_part(self, part: ConsultedFile) -> pl.DataFrame:
        """Compare what one part answers.

        Where several GPUs could be meant, a problem is unclear if what the change does to it depends on which.
        """
        documents = [document for document in (part.after, part.before) if document]
        taken = (
            next(filter(None, forms), None)
            for forms in zip(*(accept_workload(x, self.workload) for x in documents), strict=True)
        )
        asked = {number: one for number, one in enumerate(taken) if one}
        served = [gpu for document in documents for gpu in document.list_gpus(list(asked.values()))]
        found = {gpu: self._compare_answers(part, asked, gpu) for gpu in list_possible_gpus(self.workload, served)}
        tables = list(found.values())
        differs = flag_differing_rows(tables, [name for name in _ROWS if name not in ("reason", "file")])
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

    def _compare_answers(self, part: ConsultedFile, asked: dict[int, Query], gpu: Gpu) -> pl.DataFrame:
        sides = (_look_up_side(document, list(asked.values()), gpu) for document in (part.before, part.after))
        old, new = (rows.select(pl.all().name.prefix(f"{side}_")) for side, rows in zip(_SIDES, sides, strict=True))
        rows = old.hstack(new).with_columns(id=pl.Series(list(asked), dtype=pl.Int64))
        words = pl.repeat("", rows.height, eager=True)
        if part.before and part.after and len(both := (rows["before_found"] & rows["after_found"]).arg_true()):
            words = words.scatter(both, part.before.describe_rerouting(part.after, rows[both]))
        rows = rows.with_columns(_word_changes(pl.lit(words)), before_ms="before_time_ms", after_ms="after_time_ms")
        rows = _add_verdicts(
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


def _look_up_side(document: Searchable | None, asked: list[Query], gpu: Gpu) -> pl.DataFrame:
    absent = (
        ANSWERS.to_frame()
        .clear(len(asked))
        .with_columns(outcome=pl.lit("miss"), reason=pl.lit("There is no such file."), found=False)
    )
    rows = document.look_up(asked, gpu) if document else absent
    return rows if "file" in rows else rows.with_columns(file=pl.lit(None, pl.String))


def _word_changes(difference: pl.Expr) -> list[pl.Expr]:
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


def _add_verdicts(rows: pl.DataFrame, judged: pl.DataFrame, threshold: float) -> pl.DataFrame:
    """Add the verdicts.

    An entry that answers on both sides has the verdict of the file's diff, which knows the noise.
    """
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
