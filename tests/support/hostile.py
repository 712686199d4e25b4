"""Text that would act, if anything took it for markup, a formula, a terminal command or code."""

from tests.support.configs import CONV, MATMUL, entry, text_of

MARKUP = '<img src=x onerror="window.hacked=1"><a href="/trap">link</a></script>'
NAMES = [MARKUP, "=1+1", "\x1b[2J\x9b\u202e", "a|b `c` [d](e) **f** @g $h$ %{x}\nnext"]
FILE_NAME = "<b onclick='x'>bold&é.json"


def config_text(ms=1.0):
    problems = [CONV, MATMUL, "matmul a=1x1/1x1 b=1x1/1x1", "matmul a=2x2/2x1 b=2x2/2x1"]
    entries = [entry(problem, name, ms) for problem, name in zip(problems, NAMES, strict=True)]
    return text_of(*entries, {**entry(CONV, ms=ms, mode=MARKUP), "op": MARKUP})
