"""FFTs in rocFFT's log, and the root of a map that each gets."""

from collections.abc import Sequence

from workbench.core.choice_lookup import ChoiceLookup, Hit
from workbench.core.notation import NOTHING, Notation, Record
from workbench.core.workload import Asked, Gpu
from workbench.formats.rocfft.document import SolutionMap
from workbench.formats.rocfft.lookup import token_of
from workbench.formats.rocfft.model import Key
from workbench.formats.rocfft.question import write_command
from workbench.formats.rocfft.tables import root_id
from workbench.formats.rocfft.tokens import Token


class FftNotation(Notation):
    libraries, marker, whole = ("rocFFT",), r"rocfft-(?:bench|rider)(?:\.exe)?\s+-", r"--ooffset \d|^(?!.*--itype)"
    sign = r"^\s*(\d+ )?\d[\d_x×]*(_(sp|dp|half)_[io]p_| .*\b(complex|real|[czdr]2[czdr]|ip|op)\b)"
    list_line = r"(?:(?P<leading>[0-9]+) (?=[0-9]+_|\S*rocfft))?(?P<problem>.*?)(?: calls=(?P<calls>[0-9]+))?"

    def logged(self, text: str) -> Sequence[Asked]:
        return self.typed(text)

    def typed(self, given: str | Record, /, *, file: str = "", shared: Record = NOTHING) -> Sequence[Asked]:
        token = token_of(given.split() if isinstance(given, str) else given)
        return [Asked("rocFFT", token.full or token.minimal, token)]

    def line(self, asked: Asked) -> str:
        assert isinstance(asked.subject, Token)
        return write_command(asked.subject)


class PlanAnswers(ChoiceLookup[SolutionMap]):
    notation, noun, near, near_words = FftNotation(), "FFT", "wildcard", "an entry for any batch"

    def gpus(self, asked: Sequence[Asked]) -> Sequence[Gpu]:
        return [Gpu(arch) for arch in self.choices.scopes]

    def _hit(self, asked: Asked, gpu: Gpu) -> Hit:
        match = self.document.resolve(asked.problem, gpu.arch)
        if match.arch is None or match.token is None:
            return Hit("miss", match.reason)
        outcome = "exact" if match.token == asked.problem else self.near
        return Hit(outcome, match.reason, root_id(Key(match.arch, match.token)))
