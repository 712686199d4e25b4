"""Whether the kernel that a trace names is the one that a tuning file names."""

import re

_TENSILE = re.compile(r"(?:Custom_)?(Cijk_\w+?)_(MT\d+x\d+x\d+\w*)")
_PARAMETER = re.compile(r"(?:^|_)([0-9]?[A-Z]+(?:[0-9]EM)?)((?:[0-9n]\w*?)?)(?=_[0-9]?[A-Z]|$)")
#: Tensile passes these to a kernel when it runs, so solutions that differ only in them share one kernel.
_AT_RUN_TIME = {"GSU", "GSUC", "GSUWGMRR", "SU", "SUM", "SUS", "WGM", "WGMXCC", "WGMXCCG", "ISA"}
_AITER = re.compile(r"_ZN5aiter\d+(\w+)E|aiter::(\w+)")


def is_same_kernel(picked: str | None, ran: str | None) -> bool | None:
    """Tell whether two names are of one kernel, or give None where they are not written in the same way."""
    if not (picked and ran):
        return None
    if picked == ran:
        return True
    if (one := _TENSILE.fullmatch(picked)) and (other := _TENSILE.fullmatch(ran.removesuffix(".kd"))):
        return _compare_tensile_names(one, other)
    # AITER's tables have the symbols of its assembly kernels, which a profiler spells out.
    if (one := _AITER.fullmatch(picked)) and (other := _AITER.fullmatch(ran.removesuffix(".kd"))):
        return (one[1] or one[2]) == (other[1] or other[2])
    return None


def _compare_tensile_names(one: re.Match[str], other: re.Match[str]) -> bool | None:
    """A name may leave parameters out. Where each has some that the other lacks, they are from different releases."""
    first, second = (
        {name: value for name, value in _PARAMETER.findall(found[2]) if name not in _AT_RUN_TIME}
        for found in (one, other)
    )
    shared = first.keys() & second.keys()
    # Releases differ in how many of its sizes a matrix instruction is named by.
    if any(first[name] != second[name] for name in shared if first[name].count("x") == second[name].count("x")):
        return False
    return True if one[1] == other[1] and len(shared) == min(len(first), len(second)) else None
