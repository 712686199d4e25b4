"""Whether a change of statuses is for the worse. A test is judged as a class of one."""

from collections.abc import Mapping
from itertools import accumulate

from workbench.formats.rocsparse.model import TEST_STATUSES, Status

WORSE, LOST, NEW_OUTPUT, BETTER, NEW = OUTCOMES = ("worse", "lost coverage", "new output", "better", "new")

#: Tests by status.
Counts = Mapping[Status, int]


def judge_counts(before: Counts, after: Counts) -> str:
    """Judge counts that differ. Added tests may explain more bad results, but not a new worst status."""
    old, new = (list(accumulate(counts.get(status, 0) for status in TEST_STATUSES)) for counts in (before, after))
    # Each value is now the number of tests at least that bad, and the last is all of them.
    growth = new[-1] - old[-1]
    steps = list(zip(old[:-1], new[:-1], strict=True))
    if any(now > was + max(growth, 0) or (now and not was) for was, now in steps):
        return WORSE
    if growth < 0 or _count_without_evidence(after) > _count_without_evidence(before) + growth:
        return LOST
    return BETTER if any(now < was for was, now in steps) else NEW


def _count_without_evidence(counts: Counts) -> int:
    return counts.get("non_tested", 0) + counts.get("irrelevant", 0)


def format_counts(counts: Counts) -> str:
    return ", ".join(f"{counts[status]:,} {status}" for status in TEST_STATUSES if counts.get(status)) or "no tests"
