"""Findings for a short report: a group for each code, the errors first."""

from dataclasses import replace

import polars as pl

from workbench.core.display import Excerpt
from workbench.core.findings import NOUNS, SEVERITIES
from workbench.core.summary import Tone
from workbench.core.units import count, name_distinctly
from workbench.report.model import Group

_TONES: dict[str, Tone] = {"error": "bad", "warning": "warn", "info": "plain"}


def group_findings(table: pl.DataFrame, age: str = "", *, names_files: bool = True) -> list[Group]:
    """Group a table of findings that also has `file`. `age` is "new" or "old" in a diff."""
    files = table["file"].unique().to_list()
    file = pl.col("file").replace(files, name_distinctly(files)) if names_files and files else pl.lit("")
    table = table.with_columns(place=pl.concat_list(file, "where").list.filter(pl.element() != "").list.join(", "))
    ordered = table.sort(pl.col("severity").cast(pl.Enum(SEVERITIES)), maintain_order=True)
    groups = [_build_group(rows, age) for rows in ordered.partition_by("severity", "code")]
    # The first new warnings may be the best reason to reject a change, so they are always shown.
    first = [group for group in groups if group.tone == "warn"][:2]
    return [replace(group, is_minor=False) if group in first else group for group in groups]


def _build_group(rows: pl.DataFrame, age: str) -> Group:
    severity, code, remedy = rows["severity", "code", "remedy"].row(0)
    has_one_remedy = rows["remedy"].n_unique() == 1

    def take_rows(limit: int) -> Excerpt:
        texts = (
            f"{place}: " * bool(place) + message + ("" if has_one_remedy else f" {own}")
            for place, message, own in rows.head(limit)["place", "message", "remedy"].rows()
        )
        return Excerpt.from_cells([text] for text in texts)

    name = f"{count(rows.height, f'{age} {NOUNS[severity]}'.lstrip())}: {code}"
    is_note = severity == "info"
    return Group(
        name,
        rows.height,
        take_rows,
        f"{age} {code} ({rows.height:,})".lstrip(),
        "plain" if age == "old" else _TONES[severity],
        footer=remedy if has_one_remedy else "",
        least=1,
        wanted=(3 if severity == "error" else 1) if age else 2 if is_note else 20,
        is_minor=severity != "error" and (is_note or bool(age)),
        is_background=age == "old" or (is_note and bool(age)),
        counted_as="old finding" if age == "old" else "new note" if age and is_note else "",
    )
