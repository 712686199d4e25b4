"""What each command reports, apart from how it is written."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

import polars as pl

from workbench.core import units
from workbench.core.findings import Findings
from workbench.core.summary import Summary, Tone
from workbench.documents.document import Document
from workbench.model.answer import EXACT, UNCLEAR, Answer
from workbench.model.named import identify_file, name_documents
from workbench.model.result import Result
from workbench.report.finding_groups import group_findings
from workbench.report.model import Group, Report, Section

if TYPE_CHECKING:
    from workbench.workloads.coverage import Coverage


def pick_default_table(document: Document) -> str:
    """Name the main table or, where the file has no such rows, the first that has any."""
    return next((name for name in document.table_names if document.table(name).height), document.table_names[0])


def build_document_report(document: Document, table: str | None = None) -> Report:
    name = table or pick_default_table(document)
    version = "" if document.version is None else f", version {document.version}"
    section = Section(name, document.table(name), document.brief_columns(name))
    title = f"{document.name} ({document.title}{version})"
    return Report(title, document.summary(), (section,), identify_file(document), document.list_charts)


def build_check_report(checked: Mapping[Document, Findings], library: Document | None = None) -> Report:
    documents = list(checked)
    names = name_documents(documents)
    table, abridged = (
        pl.concat(
            own.table().select(pl.lit(units.make_printable(name)).alias("file"), pl.all())
            for name, own in zip(names, lists, strict=True)
        )
        for lists in (
            checked.values(),
            (checked[document].abridge(document.get_listing_limit) for document in documents),
        )
    )
    counts = Findings(finding for findings in checked.values() for finding in findings).tally()
    single = len(documents) == 1
    title = f"Check of {names[0] if single else units.count(len(names), 'file')}"
    section = Section("findings", table, tuple(table.columns[single:]), abridged)
    notes = (f"Checked against {library.path or library.name}: {library.summary().sentence}",) if library else ()
    facts = {"files": [identify_file(document) for document in documents]}
    groups = group_findings(table, names_files=not single)
    return Report(title, Summary(f"{counts.capitalize()}.", notes=notes), (section,), facts, groups=groups)


def build_tables_report(title: str, subject: Result) -> Report:
    """Report every table of a result, such as a merge or a coverage."""
    sections = (Section(name, subject.table(name), subject.brief_columns(name)) for name in subject.table_names)
    return Report(title, subject.summary(), tuple(sections), {})


def build_coverage_report(title: str, coverage: "Coverage") -> Report:
    report = build_tables_report(title, coverage)
    problems, *others = report.sections
    groups = list(_group_by_outcome(problems))
    for section in others:
        is_news = section.key == "other_kernel"
        group = Group.from_section(section, is_background=True)
        groups += [
            replace(group, tone="bad", least=1, wanted=8, is_minor=False, is_background=False) if is_news else group
        ] * bool(group.size)
    groups.sort(key=lambda group: group.tone != "bad")
    return replace(report, list_charts=coverage.list_charts, answer_first=True, groups=groups)


def _group_by_outcome(problems: Section) -> Iterator[Group]:
    """Put the problems that get no entry first, and the exact hits last."""
    columns = tuple(name for name in problems.columns if name != "outcome")
    for rows in problems.table.sort("found", pl.col("outcome") == EXACT, maintain_order=True).partition_by("outcome"):
        outcome, is_found = rows["outcome", "found"].row(0)
        heading = f"{outcome}: {units.count(rows.height, 'problem')}"
        tone: Tone = "good" if outcome == EXACT else "warn" if is_found or outcome == UNCLEAR else "bad"
        section = Section(outcome, rows, (*columns, "reason") if outcome == UNCLEAR else columns)
        wanted = rows.height if problems.table.height <= 30 else 12 if tone == "bad" else 6
        yield Group(heading, rows.height, section.take_excerpt, heading, tone, least=1, wanted=wanted)


def build_lines_report(title: str, sentence: str, changes: list[str]) -> Report:
    table = pl.Series("change", list(map(units.make_printable, changes)), pl.String).to_frame()
    section = Section("changes", table, ("change",), table.clear())
    return Report(title, Summary(sentence, notes=tuple(changes)), (section,), {})


def build_answer_report(problem: str, answer: Answer) -> Report:
    values = answer.to_dict()
    facts = {"problem": problem} | {k: v for k, v in values.items() if isinstance(v, str | int | float | None)}
    row = pl.DataFrame([{k: units.make_printable(v) if isinstance(v, str) else v for k, v in facts.items()}])
    shown = tuple(name for name in row.columns if name not in ("problem", "reason"))
    plan = repr(values["plan"]).splitlines() if values.get("plan") else ()
    notes = (*values.get("steps", ()), *plan, *values.get("notes", ()))
    return Report(
        problem, Summary(answer.reason, notes=tuple(map(str, notes))), (Section("answer", row, shown),), facts
    )
