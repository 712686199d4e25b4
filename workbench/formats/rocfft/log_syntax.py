"""FFTs as rocFFT's log and its bench spell them."""

import re
from collections.abc import Sequence

from workbench.formats.rocfft.bench_token import START
from workbench.formats.rocfft.lookup import build_token
from workbench.formats.rocfft.question import write_command
from workbench.formats.rocfft.tokens import Token
from workbench.model.log_syntax import NOTHING, LogSyntax, Record, build_cut_off_error
from workbench.model.query import Query

_TOKEN_END = r"_ooffset_\d|_ofield\w*_dev_\d"


class FftSyntax(LogSyntax):
    libraries, marker = ("rocFFT",), r"rocfft-(?:bench|rider)(?:\.exe)?\s+-"
    whole = rf"--ooffset \d|{_TOKEN_END}|^(?!.*--(itype|token))"
    sign = rf"^\s*(\d+ )?(\d[\d_x×]*(_(sp|dp|half)_[io]p_| .*\b(complex|real|[czdr]2[czdr]|ip|op)\b)|\S*{START})"
    list_line = (
        rf"(?:(?P<leading>[0-9]+) (?=[0-9]+_|\S*(?:rocfft|{START})))?(?P<problem>.*?)(?: calls=(?P<calls>[0-9]+))?"
    )

    def read_logged(self, text: str) -> Sequence[Query]:
        if "--token" in text and not re.search(_TOKEN_END, text):
            raise build_cut_off_error()
        return self.read_typed(text)

    def read_typed(self, given: str | Record, /, *, file: str = "", shared: Record = NOTHING) -> Sequence[Query]:
        token, unclear = build_token(given.split() if isinstance(given, str) else given)
        return [Query("rocFFT", token.full or token.minimal, token, unclear=unclear)]

    def write_line(self, query: Query) -> str:
        assert isinstance(query.subject, Token)
        return write_command(query.subject)
