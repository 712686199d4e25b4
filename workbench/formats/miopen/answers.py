"""Convolutions in MIOpen's log, and the entry of a find-db that each gets."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import polars as pl

from workbench.core.choice_lookup import ChoiceLookup, Hit
from workbench.core.errors import WorkbenchError
from workbench.core.notation import NOTHING, Notation, Record, cut_off
from workbench.core.workload import Asked, Gpu
from workbench.formats.miopen.document import FindDb
from workbench.problems.convolution import Convolution
from workbench.problems.driver_command import INT8_TYPES, read_command, write_command

_DIRECTION = r"\s(-F|--forw)[ =]\d"


class DriverNotation(Notation):
    libraries, sign = ("MIOpen",), r"^\s*(\d+ )?(\d+-){3,4}\d+x\d+"
    marker, whole = r"LogCmdFind|(?:\./bin/)?MIOpenDriver(?:\.exe)?\s+conv", _DIRECTION

    def logged(self, text: str) -> Sequence[Asked]:
        """A search for a solver is no call of the model."""
        if text.startswith("LogCmdFind"):
            return ()
        if text.startswith("./bin/") and not re.search(_DIRECTION, text):
            raise cut_off()
        convolutions, notes = read_command(text)
        return [Asked("MIOpen", one.key, one, remark=" ".join(notes)) for one in convolutions]

    def typed(self, given: str | Record, /, *, file: str = "", shared: Record = NOTHING) -> Sequence[Asked]:
        if not isinstance(given, str):
            raise WorkbenchError("Give each convolution as a key or a command, in a column `problem`.")
        return self.in_pasted(given) or [Asked("MIOpen", given.strip(), Convolution.of_key(given.strip()))]

    def line(self, asked: Asked) -> str:
        return write_command(_convolution(asked))


class FindAnswers(ChoiceLookup[FindDb]):
    notation, noun = DriverNotation(), "convolution"

    def answers(self, asked: Sequence[Asked], gpu: Gpu) -> pl.DataFrame:
        keys = [key for one in asked for key in _spellings(one)]
        self._ids = dict(self.choices.rows.filter(pl.col("problem").is_in(keys)).select("problem", "id").rows())
        return super().answers(asked, gpu)

    def _hit(self, asked: Asked, gpu: Gpu) -> Hit:
        if (key := next((key for key in _spellings(asked) if key in self._ids), None)) is None:
            return Hit("miss", "No entry has this key, so MIOpen must search or guess, unless its other db has it.")
        return Hit("exact", "An entry has this key. With enough workspace, its winner runs.", self._ids[key])

    @property
    def links(self) -> Mapping[str, tuple[str, str]]:
        return {**super().links, "candidates": ("problem", "entry")}


def _convolution(asked: Asked) -> Convolution:
    assert isinstance(asked.subject, Convolution)
    return asked.subject


def _spellings(asked: Asked) -> list[str]:
    it = _convolution(asked)
    return [replace(it, dtype=name).key for name in INT8_TYPES] if it.dtype == "INT8" else [asked.problem]
