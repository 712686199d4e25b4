"""How well a config serves a list of problems, such as the layers of a model."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import polars as pl

from workbench.core.errors import ReadError, WorkbenchError
from workbench.core.progress import track
from workbench.core.sheet import Sheet, header_key, header_separator
from workbench.core.source import Source
from workbench.core.summary import Figure, Summary, counted
from workbench.core.tabular import Tabular
from workbench.core.units import count, duration
from workbench.formats.hipdnn.check import why_ignored
from workbench.formats.hipdnn.content import Content
from workbench.formats.hipdnn.model import ProblemLike, as_problem
from workbench.formats.hipdnn.problem import Problem, tensor_name

Problems = str | os.PathLike[str] | pl.DataFrame | Iterable[ProblemLike]
#: A name, a problem, and how often it is called.
_Asked = tuple[str | None, Problem, float]

_CALLS = ("calls", "count", "call_count")
# A count may lead the line, as `uniq -c` writes it, or end it.
_LINE = re.compile(r"(?:(?P<leading>[0-9]+)\s+)?(?P<problem>.*?)(?:(?:\s+calls=|[\s,;]+)(?P<calls>[0-9]+))?")


class Coverage(Tabular):
    """Tables: `problems`, with what each hits, and `unused`, the entries that none hits."""

    def __init__(self, content: Content, entries: pl.DataFrame, problems: Problems) -> None:
        self._content, self._entries, self._asked = content, entries, _read(problems)

    @property
    def table_names(self) -> tuple[str, ...]:
        return ("problems", "unused")

    @property
    def total_ms(self) -> float:
        """Time times calls, summed over the problems whose entry was measured on exactly their shapes."""
        return float(self.table()["total_ms"].sum())

    def brief_columns(self, name: str | None = None) -> tuple[str, ...]:
        if name == "unused":
            return ("index", "problem", "engine")
        named = ("name",) if self.table()["name"].count() else ()
        return (*named, "problem", "hit", "engine", "calls", "total_ms", "shares_key")

    def summary(self) -> Summary:
        table = self.table()
        exact, wildcard, missed = (int((table["hit"] == hit).sum()) for hit in ("exact", "wildcard", "miss"))
        figures = (
            counted("missed", missed, "bad"),
            counted("share a key", int(table["shares_key"].sum()), "warn"),
            counted("entries unused", self.table("unused").height),
            Figure("weighted time", duration(self.total_ms)),
        )
        sentence = f"Of {count(table.height, 'problem')}, {exact:,} hit an exact entry, {wildcard:,} a wildcard"
        untimed = table["total_ms"].null_count()
        notes = (f"The weighted time leaves out {count(untimed, 'problem')} without a measurement of their own.",)
        warnings = () if self._content.loads else (why_ignored(self._content),)
        return Summary(f"{sentence} and {missed:,} nothing.", figures, warnings, notes if untimed else ())

    def _build_table(self, name: str) -> pl.DataFrame:
        if name == "unused":
            return self._entries.join(self.table(), on="index", how="anti", maintain_order="left")
        content = self._content
        asked = track(self._asked, "Looking up problems", len(self._asked))
        rows = [(n, p.text, calls, content.first_match(p) if content.loads else None) for n, p, calls in asked]
        schema = {"name": pl.String, "problem": pl.String, "calls": pl.Float64, "index": pl.Int64}
        entries = self._entries.select(
            "index", "engine", "min_time_ms", general=content.rows["mask"].is_not_null(), rule="problem"
        )
        hit = pl.when("general").then(pl.lit("wildcard")).when(~pl.col("general")).then(pl.lit("exact"))
        # A wildcard entry was measured on one size, which need not be this one.
        time = pl.when(~pl.col("rule").str.contains("*", literal=True)).then("min_time_ms")
        return (
            pl.DataFrame(rows, schema=schema, orient="row")
            .join(entries, on="index", how="left", maintain_order="left")
            .select(
                pl.int_range(pl.len()).alias("id"),
                *schema,
                "engine",
                hit=hit.otherwise(pl.lit("miss")),
                time_ms=time,
                total_ms=time * pl.col("calls"),
                shares_key=pl.col("problem").is_duplicated(),
            )
        )


def _read(problems: Problems) -> list[_Asked]:
    if isinstance(problems, pl.DataFrame):
        return [_from_record(row) for row in problems.rename(header_key).iter_rows(named=True)]
    if isinstance(problems, str) and ("\n" in problems or ("=" in problems and not os.path.exists(problems))):  # noqa: PTH110
        return _from_text("The list of problems", problems)
    if isinstance(problems, str | os.PathLike):
        source = Source.read(Path(problems).expanduser())
        source.refuse_non_content()
        return _from_text(source.name, source.text())
    if isinstance(problems, Mapping):
        return [_from_record({"problem": problem, "calls": calls}) for problem, calls in problems.items()]
    return [(None, as_problem(problem), 1.0) for problem in problems]


def _from_record(record: Mapping[str, Any]) -> _Asked:
    if "problem" not in record:
        raise WorkbenchError("The table of problems needs a column `problem`, and may have `calls` and `name`.")
    calls = next((record[key] for key in _CALLS if record.get(key) is not None), 1)
    if not isinstance(calls, int | float) or not calls >= 0:
        raise WorkbenchError(f"The calls of {record['problem']} must be a number from 0 up, not {calls!r}.")
    if not (problem := as_problem(record["problem"])).tensors:
        raise WorkbenchError(f"{record['problem']!r} is not a problem: it names no tensor.")
    if any(tensor_name(tensor.tensor_id).lower() in _CALLS for tensor in problem.tensors):
        raise WorkbenchError("The count is unclear. Write calls=N at the end of the line, with digits only.")
    return str(record.get("name") or "") or None, problem, float(calls)


def _from_text(file: str, text: str) -> list[_Asked]:
    records: list[tuple[int, dict[str, Any]]] = []
    if separator := header_separator(text, ["problem"]):
        sheet = Sheet.parse(file, text, separator)
        for row, cells in sheet.records(["problem"]):
            counts = {key: sheet.integer(cells[key], row, key) for key in _CALLS if cells.get(key)}
            records.append((row.line, {"problem": cells["problem"], "name": cells.get("name"), **counts}))
    else:
        for number, line in enumerate(text.splitlines(), 1):
            body, _, name = line.partition("#")
            if body.strip() and (match := _LINE.fullmatch(" ".join(body.split()))):
                calls = float(match["calls"] or 1) * float(match["leading"] or 1)
                records.append((number, {"problem": match["problem"], "calls": calls, "name": name.strip()}))
    asked = []
    for number, record in records:
        try:
            asked.append(_from_record(record))
        except WorkbenchError as error:
            raise ReadError(file, str(error), "Start a line with # to skip it.", number) from None
    return asked
