"""hipDNN's log at level info: the tuner's only record of raw samples. Each autotune call is a block."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from workbench.core.source import Source
from workbench.formats.timings.reading import Reading, tidy_rows, warn_unfinished, warn_unread

_NUMBER = r"-?(?:[0-9]+(?:\.[0-9]*)?(?:e[-+]?[0-9]+)?|nan|inf)"
_THREAD = re.compile(r"\[tid ([^\]]+)\]")
_CANDIDATE = re.compile(r"\[[0-9]+/[0-9]+\] benchmarking engine (.+?)(?: \(.*)?")
_SAMPLE = re.compile(rf"engine (.+?): iter ([0-9]{{1,9}})/[0-9]+, time=({_NUMBER})ms.*")
_RESULT = re.compile(
    rf"engine (.+?): min=({_NUMBER})ms avg=({_NUMBER})ms(?: stddev=({_NUMBER})ms)? iters=([0-9]{{1,9}}).*"
)
_FAILURE = re.compile(r"engine (.+?): benchmark failed\W*(.*)")
_NO_PLAN = re.compile(r"failed to compile plan for engine (\S+): (.*)")
_TALLY = re.compile(r"([0-9]{1,9}) succeeded, ([0-9]{1,9}) failed")
#: A message that is none of the above, yet has a time or tells of a lost candidate.
_NOTABLE = re.compile(r"^engine \S+ (?:iter|min)\b|\btime=|\b(?:skip\w*|failed)\b")
_MARK = "autotune: "


@dataclass
class _Candidate:
    engine: str
    samples: list[tuple[int, float]] = field(default_factory=list)
    summary: dict[str, Any] | None = None
    error: str | None = None


@dataclass
class _Block:
    candidates: list[_Candidate] = field(default_factory=list)
    started: bool = False
    finished: bool = False

    def get_candidate(self, engine: str) -> _Candidate:
        if not self.candidates or self.candidates[-1].engine != engine:
            self.candidates.append(_Candidate(engine))
        return self.candidates[-1]

    def take(self, message: str) -> bool:
        """Take in a message, and tell whether it was of a known form."""
        if match := _SAMPLE.fullmatch(message):
            self.get_candidate(match[1]).samples.append((int(match[2]) - 1, float(match[3])))
        elif match := _CANDIDATE.fullmatch(message):
            self.candidates.append(_Candidate(match[1]))
        elif match := _RESULT.fullmatch(message):
            least, mean, deviation = (float(text) if text else None for text in match.group(2, 3, 4))
            figures = {"time_ms": least, "min_ms": least, "mean_ms": mean, "stddev_ms": deviation}
            self.get_candidate(match[1]).summary = {**figures, "count": int(match[5]), "statistic": "minimum"}
        elif match := _FAILURE.fullmatch(message) or _NO_PLAN.fullmatch(message):
            self.get_candidate(match[1]).error = match[2] or "failed"
        return match is not None


def recognises(source: Source) -> bool:
    return (
        f"{_MARK}starting" in source.head
        or f"{_MARK}engine " in source.head
        or b"] benchmarking engine " in source.data
    )


def read(source: Source) -> Reading:
    blocks: list[_Block] = []
    open_blocks: dict[str, _Block] = {}
    notable = []
    for line_number, line in enumerate(source.decode().splitlines(), 1):
        prefix, found, message = line.rstrip().partition(_MARK)
        if not found:
            continue
        thread = match[1] if (match := _THREAD.search(prefix)) else ""
        block, starts = open_blocks.get(thread), message.startswith("starting")
        if block is None or block.finished or (starts and block.started):
            blocks.append(block := _Block())
            open_blocks[thread] = block
        block.started |= starts
        block.finished = message.startswith("ranking complete")
        if not (block.take(message) or starts or block.finished) and _NOTABLE.search(message):
            notable.append((line_number, message))
        # A candidate that was rejected before its turn is only counted.
        if block.finished and sum(map(int, next(iter(_TALLY.findall(message)), ()))) > len(block.candidates):
            notable.append((line_number, message))
    blocks = [block for block in blocks if block.candidates]
    rows = (row for number, block in enumerate(blocks, 1) for row in _list_rows(f"block {number}", block))
    cut_short = [warn_unfinished(f"Block {n}") for n, block in enumerate(blocks, 1) if not block.finished]
    return Reading("hipDNN's log", tidy_rows(source.name, rows), (*cut_short, *warn_unread(notable)))


def _list_rows(problem: str, block: _Block) -> Iterator[dict[str, Any]]:
    seen: Counter[str] = Counter()
    for candidate in block.candidates:
        # Knobs are not logged, so an engine's variants are known only by their order.
        seen[candidate.engine] += 1
        variant = f"variant {seen[candidate.engine]}" if seen[candidate.engine] > 1 else ""
        key = {"problem": problem, "engine_name": candidate.engine, "knobs": variant}
        if candidate.error or not (candidate.samples or candidate.summary):
            yield {**key, "error": candidate.error or "no samples: its warm-up failed, or the log ends here"}
        elif candidate.samples:
            yield from ({**key, "iteration": n, "time_ms": time} for n, time in candidate.samples)
        else:
            yield {**key, **(candidate.summary or {})}
