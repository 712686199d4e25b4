"""Which entry of a config each of many problems hits. Convolutions come from MIOpen's log."""

from collections.abc import Iterable, Sequence

import polars as pl

from workbench.core.choice_lookup import ChoiceLookup, Hit
from workbench.core.errors import WorkbenchError
from workbench.core.gpus import Gpu
from workbench.core.lists import CALLS
from workbench.core.lookup import UNCLEAR
from workbench.core.notation import NOTHING, Notation, Record
from workbench.core.units import count
from workbench.core.workload import Asked
from workbench.formats.hipdnn.check import why_ignored
from workbench.formats.hipdnn.convolutions import problem_of
from workbench.formats.hipdnn.document import Config
from workbench.formats.hipdnn.given import as_problem
from workbench.formats.hipdnn.operations import OPERATIONS
from workbench.formats.hipdnn.problem import Problem, tensor_name
from workbench.problems.convolution import Convolution


class ProblemNotation(Notation):
    libraries, sign = ("hipDNN",), rf"^\s*(\d+\s+)?({'|'.join(OPERATIONS)})\s+\w+="
    list_line = r"(?:(?P<leading>[0-9]+)\s+)?(?P<problem>.*?)(?:(?:\s+calls=|[\s,;]+)(?P<calls>[0-9]+))?"

    def typed(self, given: str | Record, /, *, file: str = "", shared: Record = NOTHING) -> Sequence[Asked]:
        if not given:
            raise WorkbenchError("The table of problems needs a column `problem`, and may have `calls` and `name`.")
        if not (problem := as_problem(given)).tensors:
            raise WorkbenchError(f"{given!r} is not a problem: it names no tensor.")
        if any(tensor_name(tensor.tensor_id).lower() in CALLS for tensor in problem.tensors):
            raise WorkbenchError("The count is unclear. Write calls=N at the end of the line, with digits only.")
        return [Asked("hipDNN", problem.text, problem)]


class ConfigAnswers(ChoiceLookup[Config]):
    notation, near, near_words = ProblemNotation(), "wildcard", "a wildcard"

    def takes(self, asked: Sequence[Asked]) -> list[Asked | None]:
        return [one if isinstance(one.subject, Problem | Convolution) else None for one in asked]

    def _hit(self, asked: Asked, gpu: Gpu) -> Hit:
        content = self.document.content
        try:
            index = content.first_match(_problem(asked)) if content.loads else None
        except WorkbenchError as error:
            return Hit(UNCLEAR, str(error))
        if index is None:
            return Hit("miss", "No entry matches, so hipDNN uses its default order.")
        is_exact, row_id = content.rows["mask"][index] is None, content.rows["id"][index]
        return Hit("exact" if is_exact else self.near, f"Entry {index} is the first that matches.", row_id)

    def answers(self, asked: Sequence[Asked], gpu: Gpu) -> pl.DataFrame:
        table, positions = super().answers(asked, gpu), self.document.table().select("index", row_id="id")
        keys = [
            None if outcome == UNCLEAR else _problem(one).text
            for one, outcome in zip(asked, table["outcome"], strict=True)
        ]
        # A wildcard entry was measured on one size, which need not be this one.
        time = pl.when(~pl.col("entry").str.contains("*", literal=True)).then("time_ms")
        table = table.join(positions, on="row_id", how="left", maintain_order="left")
        return table.with_columns(time, key=pl.Series(keys, dtype=pl.String))

    def with_own_columns(self, table: pl.DataFrame) -> pl.DataFrame:
        return table.with_columns(engine="kernel", hit="outcome", shares_key=pl.col("key").is_duplicated())

    def brief_columns(self, table: pl.DataFrame) -> tuple[str, ...]:
        return tuple("engine" if name == "kernel" else name for name in super().brief_columns(table))

    def notes(self, table: pl.DataFrame) -> Iterable[str]:
        if sharing := int(table["shares_key"].sum()):
            yield f"{count(sharing, 'problem')} share a key with another: it has no data type, stride or padding."

    def warnings(self) -> Iterable[str]:
        return () if self.document.content.loads else (why_ignored(self.document.content),)


def _problem(asked: Asked) -> Problem:
    assert isinstance(asked.subject, Problem | Convolution)
    return asked.subject if isinstance(asked.subject, Problem) else problem_of(asked.subject)
