"""Convolutions in MIOpen's log, and the entry of a find-db that each gets."""

import re
from collections.abc import Mapping, Sequence

import polars as pl

from workbench.core.choice_lookup import ChoiceLookup, Hit
from workbench.core.errors import WorkbenchError
from workbench.core.gpus import Gpu
from workbench.core.notation import NOTHING, Notation, Record, cut_off
from workbench.core.workload import Asked
from workbench.formats.miopen.document import FindDb
from workbench.formats.miopen.layouts import with_shared_layout
from workbench.formats.miopen.question import SHOWN, keys_tried, read_problem
from workbench.formats.miopen.resolve import STAND_IN
from workbench.problems.command import is_command
from workbench.problems.convolution import TF32, Convolution
from workbench.problems.driver_command import read_logged_command, write_command

_DIRECTION = r"\s(-F|--forw)[ =]\d"


class DriverNotation(Notation):
    libraries, sign = ("MIOpen",), rf"^\s*(\d+ )?((\d+-){{3,4}}\d+x\d+|{SHOWN})"
    marker, whole = r"LogCmdFind|(?:\./bin/)?MIOpenDriver(?:\.exe)?\s+conv", _DIRECTION

    def logged(self, text: str) -> Sequence[Asked]:
        """A search for a solver asks for its convolution, but is no call of the model."""
        if is_search := text.startswith("LogCmdFind"):
            if not text.startswith("LogCmdFindConv"):
                return ()
            text = text.partition("]")[2].strip()
        if (is_search or text.startswith("./bin/")) and not re.search(_DIRECTION, text):
            raise cut_off()
        convolutions, notes, unclear = read_logged_command(text)
        calls, remark = 0 if is_search else 1, " ".join(notes)
        # The subject keeps the logged layouts, from which another library works out the strides.
        return [
            Asked("MIOpen", with_shared_layout(one).key, one, calls, remark=remark, unclear=unclear)
            for one in convolutions
        ]

    def typed(self, given: str | Record, /, *, file: str = "", shared: Record = NOTHING) -> Sequence[Asked]:
        if not isinstance(given, str):
            raise WorkbenchError("Give each convolution as a key or a command, in a column `problem`.")
        if is_command(given):
            return self.in_pasted(given) or self.logged(given)
        convolution = read_problem(given)
        return [Asked("MIOpen", convolution.key, convolution)]

    def line(self, asked: Asked) -> str:
        return write_command(_convolution(asked))


class FindAnswers(ChoiceLookup[FindDb]):
    notation, noun = DriverNotation(), "convolution"
    near, near_words = "stand-in", "that of full precision"

    def answers(self, asked: Sequence[Asked], gpu: Gpu) -> pl.DataFrame:
        keys = [key for one in asked for key in _spellings(one)]
        self._ids = dict(self.choices.rows.filter(pl.col("problem").is_in(keys)).select("problem", "id").rows())
        return super().answers(asked, gpu)

    @property
    def arch(self) -> str | None:
        """MIOpen takes the db with the nearest CU count, so that need not be equal."""
        return self.document.gpu and self.document.gpu.partition(" ")[0]

    def _hit(self, asked: Asked, gpu: Gpu) -> Hit:
        if (key := next((key for key in _spellings(asked) if key in self._ids), None)) is None:
            return Hit("miss", "No entry has this key, so MIOpen must search or guess, unless its other db has it.")
        if asked.problem.endswith(TF32) and not key.endswith(TF32):
            return Hit(self.near, STAND_IN, self._ids[key])
        return Hit("exact", "An entry has this key. With enough workspace, its winner runs.", self._ids[key])

    @property
    def links(self) -> Mapping[str, tuple[str, str]]:
        return {**super().links, "candidates": ("problem", "entry")}


def _convolution(asked: Asked) -> Convolution:
    assert isinstance(asked.subject, Convolution)
    return asked.subject


def _spellings(asked: Asked) -> list[str]:
    it = Convolution.of_key(asked.problem) if _convolution(asked).key != asked.problem else _convolution(asked)
    return [one.key for one in keys_tried(it, any_output=True)]
