"""What a report says, apart from how it is written."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any

import polars as pl

from workbench.core import units
from workbench.core.coverage import Coverage
from workbench.core.diff import Diff
from workbench.core.document import Answer, Document
from workbench.core.findings import Finding, findings_table, tally
from workbench.core.gate import Gated
from workbench.core.named import Named, names_of
from workbench.core.summary import Summary
from workbench.core.tabular import Tabular

if TYPE_CHECKING:
    from workbench.stats.series.result import Series


@dataclass(frozen=True)
class Section:
    """A table. People get `columns` of the rows in `notable`; programs get all of `table`."""

    key: str
    table: pl.DataFrame
    columns: tuple[str, ...]
    notable: pl.DataFrame | None = None
    #: Whether rows are prose, better read one under another than in columns.
    prose: bool = False
    #: Whether it is detail, which a page shows on a click.
    folded: bool = False

    @property
    def title(self) -> str:
        return units.heading(self.key).capitalize()

    def excerpt(self, limit: int) -> "Excerpt":
        return Excerpt.of(self.shown.select(self.columns), limit)

    @property
    def shown(self) -> pl.DataFrame:
        return self.table if self.notable is None else self.notable


@dataclass(frozen=True)
class Excerpt:
    """The first rows of a table, as text. Columns that are empty in all of them are left out."""

    headings: list[str]
    numeric: list[bool]
    rows: list[list[str]]
    omitted: int

    @classmethod
    def of(cls, table: pl.DataFrame, limit: int) -> "Excerpt":
        columns = {c.name: [units.cell(c.name, value) for value in c.to_list()] for c in table.head(limit)}
        kept = [name for name, cells in columns.items() if any(cells)]
        return cls(
            [units.heading(name) for name in kept],
            [table.schema[name].is_numeric() for name in kept],
            [list(row) for row in zip(*(columns[name] for name in kept), strict=True)],
            max(0, table.height - limit),
        )

    @property
    def remark(self) -> str:
        return f"{units.count(self.omitted, 'more row')} not shown; CSV and JSON have all." if self.omitted else ""


@dataclass(frozen=True)
class Report:
    """`subject` is what the charts are of. `facts` are for programs."""

    title: str
    summary: Summary
    sections: tuple[Section, ...]
    facts: dict[str, Any]
    subject: "Document | Diff[Named] | Coverage | Series | None" = None
    #: Whether the sentence stands above the warnings.
    answer_first: bool = False


def _identity(document: Named) -> dict[str, Any]:
    return {"file": str(document.path or document.name), "kind": document.kind, "version": document.version}


def default_table(document: Document) -> str:
    """The main table or, where the file has no such rows, the first that has any."""
    return next((name for name in document.table_names if document.table(name).height), document.table_names[0])


def document_report(document: Document, table: str | None = None) -> Report:
    name = table or default_table(document)
    version = "" if document.version is None else f", version {document.version}"
    section = Section(name, document.table(name), document.brief_columns(name))
    title = f"{document.name} ({document.title}{version})"
    return Report(title, document.summary(), (section,), _identity(document), document)


def check_report(checked: Mapping[Document, list[Finding]], library: Document | None = None) -> Report:
    documents = list(checked)
    names = names_of(documents)
    table, abridged = (
        pl.concat(
            findings_table(own).select(pl.lit(units.printable(name)).alias("file"), pl.all())
            for name, own in zip(names, lists, strict=True)
        )
        for lists in (checked.values(), (document.abridge(checked[document]) for document in documents))
    )
    counts = tally(finding for findings in checked.values() for finding in findings)
    single = len(documents) == 1
    title = f"Check of {names[0] if single else units.count(len(names), 'file')}"
    section = Section("findings", table, tuple(table.columns[single:]), abridged, prose=True)
    notes = (f"Checked against {library.path or library.name}: {library.summary().sentence}",) if library else ()
    facts = {"files": [_identity(document) for document in documents]}
    return Report(title, Summary(f"{counts.capitalize()}.", notes=notes), (section,), facts)


def diff_report(diff: Diff[Named], *, gate: bool = False, allow_unjudged: bool = False) -> Report:
    main = diff.table_names[0]
    sections = [
        Section(
            n,
            diff.table(n),
            diff.brief_columns(n),
            diff.notable(n),
            n.endswith("findings"),
            n not in (main, "new_findings"),
        )
        for n in diff.table_names
    ]
    sections.sort(key=lambda section: section.folded)
    facts: dict[str, Any] = {"before": _identity(diff.before), "after": _identity(diff.after)}
    from workbench.stats.choice_diff import ChoiceDiff

    if isinstance(diff, ChoiceDiff) and diff.overall:
        facts["overall"] = asdict(diff.overall)
    report = Report(diff.title, diff.summary(), tuple(sections), facts, diff, answer_first=True)
    return _gated(report, diff, allow_unjudged=allow_unjudged) if gate else report


def series_report(series: "Series", *, gate: bool = False, allow_unjudged: bool = False) -> Report:
    """Every problem's times are left to `table("times")`: there can be millions."""
    names = ("events", "missing", "runs")
    tables = {name: series.table(name) for name in names}
    notable = {"runs": tables["runs"].drop_nulls("note")}
    sections = (Section(n, tables[n], series.brief_columns(n), notable.get(n), folded=n != "events") for n in names)
    title = f"{series.labels[0]} → {series.labels[-1]}"
    report = Report(title, series.summary(), tuple(sections), {"labels": series.labels}, series, answer_first=True)
    return _gated(report, series, allow_unjudged=allow_unjudged) if gate else report


def _gated(report: Report, gated: Gated, *, allow_unjudged: bool) -> Report:
    summary, lines = report.summary, gated.gate_lines(allow_unjudged=allow_unjudged)
    reasons, outcome = gated.gate(allow_unjudged=allow_unjudged), gated.gate_outcome(allow_unjudged=allow_unjudged)
    passed, warnings = ([], lines) if reasons else (lines[:1], lines[1:])
    summary = replace(summary, warnings=(*warnings, *summary.warnings), notes=(*summary.notes, *passed))
    facts = {"passed": not reasons, "outcome": outcome, "reasons": reasons}
    return replace(report, summary=summary, facts=report.facts | {"gate": facts})


def tables_report(title: str, subject: Tabular) -> Report:
    """Every table of a result, such as a merge or a coverage."""
    sections = (Section(name, subject.table(name), subject.brief_columns(name)) for name in subject.table_names)
    return Report(title, subject.summary(), tuple(sections), {})


def coverage_report(title: str, coverage: Coverage) -> Report:
    report = tables_report(title, coverage)
    sections = tuple(replace(section, folded=section.key in ("unused", "set_aside")) for section in report.sections)
    return replace(report, sections=sections, subject=coverage, answer_first=True)


def lines_report(title: str, sentence: str, changes: list[str]) -> Report:
    table = pl.Series("change", list(map(units.printable, changes)), pl.String).to_frame()
    section = Section("changes", table, ("change",), table.clear())
    return Report(title, Summary(sentence, notes=tuple(changes)), (section,), {})


def answer_report(problem: str, answer: Answer) -> Report:
    values = {name: getattr(answer, name) for name in dir(answer) if not name.startswith("_")}
    facts = {"problem": problem} | {k: v for k, v in values.items() if isinstance(v, str | int | float | None)}
    row = pl.DataFrame([{k: units.printable(v) if isinstance(v, str) else v for k, v in facts.items()}])
    shown = tuple(name for name in row.columns if name not in ("problem", "reason"))
    plan = repr(values["plan"]).splitlines() if values.get("plan") else ()
    notes = (*values.get("steps", ()), *plan, *values.get("notes", ()))
    return Report(
        problem, Summary(answer.reason, notes=tuple(map(str, notes))), (Section("answer", row, shown),), facts
    )
