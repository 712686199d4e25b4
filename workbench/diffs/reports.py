"""The reports of a diff and of a series, with their gate."""

from dataclasses import asdict, replace
from typing import Any

from workbench.core.summary import Tone
from workbench.diffs.report_groups import describe_common_words, group_files, group_rows
from workbench.diffs.series import Series
from workbench.model.diff import Diff
from workbench.model.gate import Gated
from workbench.model.named import Named, identify_file
from workbench.report.finding_groups import group_findings
from workbench.report.model import Group, Report, Section


def build_diff_report(diff: Diff[Named], *, gate: bool = False, allow_unjudged: bool = False) -> Report:
    main = diff.table_names[0]
    sections = [
        Section(n, diff.table(n), diff.brief_columns(n), diff.list_notable(n), n != main) for n in diff.table_names
    ]
    facts: dict[str, Any] = {"before": identify_file(diff.before), "after": identify_file(diff.after)}
    facts["groups"] = diff.groups().to_dicts()
    if diff.overall:
        facts["overall"] = asdict(diff.overall)
    summary = diff.summary()
    summary = replace(summary, notes=(*describe_common_words(diff.change_groups), *summary.notes))
    groups = _list_groups(diff, {section.key: section for section in sections})
    report = Report(diff.title, summary, tuple(sections), facts, diff.list_charts, answer_first=True, groups=groups)
    return _add_gate(report, diff, allow_unjudged=allow_unjudged) if gate else report


def _list_groups(diff: Diff[Named], sections: dict[str, Section]) -> list[Group]:
    """List the rows, the new findings and the files, with whatever is bad first."""
    if "files" not in sections:
        further = (Group.from_section(section) for section in list(sections.values())[1:] if section.shown.height)
        return [*group_rows(diff.change_groups, names_files=False), *further]
    files = sections["files"].shown
    groups = [
        *group_rows(diff.change_groups, names_files=files.height > 1),
        *group_findings(sections["new_findings"].table, "new", names_files=files.height > 1),
        *group_files(files),
        *group_findings(sections["old_findings"].table, "old"),
    ]
    return sorted(groups, key=lambda group: group.tone != "bad")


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
    lines = gated.describe_gate(allow_unjudged=allow_unjudged)
    reasons, outcome = gated.gate(allow_unjudged=allow_unjudged), gated.gate_outcome(allow_unjudged=allow_unjudged)
    failures = len(gated.gate(allow_unjudged=True))
    tones: list[Tone] = ["good"] if not reasons else ["bad"] * failures
    facts = {"passed": not reasons, "outcome": outcome, "reasons": reasons}
    toned = tuple((line, tones[number] if tones[number:] else "warn") for number, line in enumerate(lines))
    return replace(report, gate=toned, facts=report.facts | {"gate": facts})
