"""The reports of a diff and of a series, with their gate."""

from dataclasses import asdict, replace
from typing import Any

from workbench.core.findings import warn
from workbench.diffs.series import Series
from workbench.model.diff import Diff
from workbench.model.gate import Gated
from workbench.model.named import Named, identify_file
from workbench.report.model import Report, Section


def build_diff_report(diff: Diff[Named], *, gate: bool = False, allow_unjudged: bool = False) -> Report:
    main = diff.table_names[0]
    sections = [
        Section(
            n,
            diff.table(n),
            diff.brief_columns(n),
            diff.list_notable(n),
            n.endswith("findings"),
            n not in (main, "new_findings"),
        )
        for n in diff.table_names
    ]
    sections.sort(key=lambda section: section.folded)
    facts: dict[str, Any] = {"before": identify_file(diff.before), "after": identify_file(diff.after)}
    if diff.overall:
        facts["overall"] = asdict(diff.overall)
    report = Report(diff.title, diff.summary(), tuple(sections), facts, diff.list_charts, answer_first=True)
    return _add_gate(report, diff, allow_unjudged=allow_unjudged) if gate else report


def build_series_report(series: Series, *, gate: bool = False, allow_unjudged: bool = False) -> Report:
    """Report a series. Every problem's times are left to `table("times")`, since there can be millions."""
    names = ("events", "missing", "runs")
    tables = {name: series.table(name) for name in names}
    notable = {"runs": tables["runs"].drop_nulls("note")}
    sections = (Section(n, tables[n], series.brief_columns(n), notable.get(n), folded=n != "events") for n in names)
    title = f"{series.labels[0]} → {series.labels[-1]}"
    report = Report(
        title, series.summary(), tuple(sections), {"labels": series.labels}, series.list_charts, answer_first=True
    )
    return _add_gate(report, series, allow_unjudged=allow_unjudged) if gate else report


def _add_gate(report: Report, gated: Gated, *, allow_unjudged: bool) -> Report:
    summary, lines = report.summary, gated.describe_gate(allow_unjudged=allow_unjudged)
    reasons, outcome = gated.gate(allow_unjudged=allow_unjudged), gated.gate_outcome(allow_unjudged=allow_unjudged)
    passed, warnings = ([], lines) if reasons else (lines[:1], lines[1:])
    summary = replace(
        summary,
        cautions=(*(warn("gate", line) for line in warnings), *summary.cautions),
        notes=(*summary.notes, *passed),
    )
    facts = {"passed": not reasons, "outcome": outcome, "reasons": reasons}
    return replace(report, summary=summary, facts=report.facts | {"gate": facts})
