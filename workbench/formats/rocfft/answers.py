"""FFTs in rocFFT's log, and the root of a map that each gets."""

import re
from collections.abc import Iterable, Sequence

import polars as pl

from workbench.core.choice_lookup import ChoiceLookup, Hit
from workbench.core.gpus import Gpu
from workbench.core.notation import NOTHING, Notation, Record, cut_off
from workbench.core.units import count
from workbench.core.workload import Asked
from workbench.formats.rocfft.bench_token import START
from workbench.formats.rocfft.document import SolutionMap
from workbench.formats.rocfft.lookup import STRIDED, token_of
from workbench.formats.rocfft.model import Key
from workbench.formats.rocfft.question import write_command
from workbench.formats.rocfft.tables import root_id
from workbench.formats.rocfft.tokens import Token

_TOKEN_END = r"_ooffset_\d|_ofield\w*_dev_\d"


class FftNotation(Notation):
    libraries, marker = ("rocFFT",), r"rocfft-(?:bench|rider)(?:\.exe)?\s+-"
    whole = rf"--ooffset \d|{_TOKEN_END}|^(?!.*--(itype|token))"
    sign = rf"^\s*(\d+ )?(\d[\d_x×]*(_(sp|dp|half)_[io]p_| .*\b(complex|real|[czdr]2[czdr]|ip|op)\b)|\S*{START})"
    list_line = (
        rf"(?:(?P<leading>[0-9]+) (?=[0-9]+_|\S*(?:rocfft|{START})))?(?P<problem>.*?)(?: calls=(?P<calls>[0-9]+))?"
    )

    def logged(self, text: str) -> Sequence[Asked]:
        if "--token" in text and not re.search(_TOKEN_END, text):
            raise cut_off()
        return self.typed(text)

    def typed(self, given: str | Record, /, *, file: str = "", shared: Record = NOTHING) -> Sequence[Asked]:
        token, unclear = token_of(given.split() if isinstance(given, str) else given)
        return [Asked("rocFFT", token.full or token.minimal, token, unclear=unclear)]

    def line(self, asked: Asked) -> str:
        assert isinstance(asked.subject, Token)
        return write_command(asked.subject)


class PlanAnswers(ChoiceLookup[SolutionMap]):
    notation, noun, near, near_words = FftNotation(), "FFT", "wildcard", "an entry for any batch"

    def gpus(self, asked: Sequence[Asked]) -> Sequence[Gpu]:
        return [Gpu(arch) for arch in self.choices.scopes]

    def notes(self, table: pl.DataFrame) -> Iterable[str]:
        if strided := int(table["reason"].str.contains(STRIDED, literal=True).sum()):
            yield f"For {count(strided, 'FFT')} the data is not contiguous, so a newer rocFFT may discard the plan."

    def _hit(self, asked: Asked, gpu: Gpu) -> Hit:
        match = self.document.resolve(asked.problem, gpu.arch)
        if match.arch is None or match.token is None:
            return Hit("miss", match.reason)
        outcome = "exact" if match.token == asked.problem else self.near
        reason = f"{match.reason} {STRIDED}" if STRIDED in match.notes else match.reason
        return Hit(outcome, reason, root_id(Key(match.arch, match.token)))
