"""One file of the cache: a key, and each candidate's config and times."""

import json
import math
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec

from workbench.core.errors import ReadError
from workbench.core.source import Encoding, Source
from workbench.core.units import make_printable
from workbench.formats.triton import json_text
from workbench.formats.triton.parameters import Config, name_config
from workbench.formats.triton.recognition import CACHE_SUFFIX

#: This stands for the Infinity of a failed candidate, which strict JSON lacks. A larger number is slow to parse.
FAILED = 1e22
_TIMINGS = "configs_timings"
_DEFAULTS = {"num_warps": 4, "num_stages": 3, "num_ctas": 1, "maxnreg": None, "pre_hook": None, "ir_override": None}
Times = list[float]


class _Stored(msgspec.Struct, gc=False):
    key: list[Any]
    configs_timings: list[tuple[msgspec.Raw, list[float]]]


_DECODER = msgspec.json.Decoder(_Stored)


class Candidate(NamedTuple):
    """A config as one flat mapping, and its name. `fault` says why Triton would raise on it."""

    config: Config
    name: str
    fault: str = ""


@lru_cache(maxsize=1 << 14)
def read_candidate(text: bytes) -> Candidate:
    """Read a config. A cache has few distinct ones, however many files it has."""
    try:
        stored = json.loads(text)
    except (ValueError, RecursionError):
        stored = None
    if not isinstance(stored, dict) or not isinstance(stored.get("kwargs"), dict):
        return Candidate({}, make_printable(text[:80].decode(errors="replace")), "a config has no kwargs")
    # Later releases and forks of Triton add options, so one that is unknown here may be known there.
    options = _DEFAULTS | {name: value for name, value in stored.items() if name != "kwargs"}
    config = stored["kwargs"] | {name: value for name, value in options.items() if value is not None}
    name = name_config({name: value for name, value in config.items() if (name, value) != ("num_ctas", 1)})
    unknown = [name for name in stored if name not in ("kwargs", *_DEFAULTS)]
    return Candidate(config, name, f"a config has the field {unknown[0]!r}" if unknown else "")


class CacheFile(NamedTuple):
    """`name` is the path from the cache's folder. `timings` are by the text of each config, in the file's order."""

    name: str
    data: bytes
    key: Sequence[object]
    timings: dict[bytes, Times]
    encoding: Encoding = Encoding()
    #: Why Triton could not rank these times.
    fault: str = ""

    @classmethod
    def read(cls, name: str, data: bytes, place: object) -> "CacheFile":
        """Read a file as Triton wrote it quickly, and any other with care. `place` names it in an error."""
        try:
            stored = _DECODER.decode(data.replace(b"[Infinity, Infinity, Infinity]", b"[1e22, 1e22, 1e22]"))
        except (ValueError, RecursionError):
            return cls._read_carefully(name, Source.from_stored(str(place), data))
        return cls(name, data, stored.key, {bytes(config): times for config, times in stored.configs_timings})

    @classmethod
    def _read_carefully(cls, name: str, source: Source) -> "CacheFile":
        source.refuse_non_content()
        stored = json_text.read_json(source)[1]
        pairs, key = stored.get(_TIMINGS), stored.get("key", [])
        if not isinstance(pairs, list) or not all(isinstance(pair, list) and len(pair) == 2 for pair in pairs):
            cause = f"it has no list {_TIMINGS} of pairs of a config and its times"
            raise ReadError(source.name, cause, "Triton raises on that too. Delete the file, and it tunes again.")
        times = [_read_times(own) for _, own in pairs]
        fault = "a candidate's times are not numbers" if None in times else ""
        timings = {json.dumps(config).encode(): own or [FAILED] for (config, _), own in zip(pairs, times, strict=True)}
        return cls(name, source.data, key if isinstance(key, list) else [key], timings, source.encoding, fault)

    @property
    def function(self) -> str | None:
        """Only the file's name says the kernel's."""
        name = self.name.rpartition("/")[2]
        return make_printable(name[: -len(CACHE_SUFFIX)]) if name.lower().endswith(CACHE_SUFFIX) else None

    def rank(self) -> list[bytes]:
        """Rank the configs as Triton does: by their lists of times, and then by their order."""
        return sorted(self.timings, key=self.timings.__getitem__)

    def find_times(self, kernel: str | None) -> Times | None:
        """Give the times of the candidate of this name, if it ran."""
        found = (times for config, times in self.timings.items() if read_candidate(config).name == kernel)
        return next((times for times in found if has_run(times)), None)

    def remove_candidates(self, kernels: Collection[str]) -> "CacheFile":
        """Cut these candidates out of the text, and leave all else as it is."""
        before, root, after = json_text.split_text(Source(self.name, self.data).decode())
        member = next(member for member in reversed(root.members) if member.key == _TIMINGS)
        names = (read_candidate(json.dumps(config).encode()).name for config, _ in json.loads(member.write_value()))
        places = {place for place, name in enumerate(names) if name in kernels}
        member.value = json_text.remove_items(member.write_value(), places)
        return self.read(self.name, self.encoding.encode(before + root.write() + after), self.name)

    def repair(self) -> "CacheFile":
        is_plain = self.encoding == Encoding()
        return self if is_plain else self.read(self.name, Source(self.name, self.data).decode().encode(), self.name)


def _read_times(stored: object) -> Times | None:
    """A custom `do_bench` may give one number, or any list of them."""
    values: list[Any] = stored if isinstance(stored, list) else [stored]
    if not all(type(value) in (int, float) for value in values):
        return None
    return [float(max(min(value, FAILED), -FAILED)) for value in values]


def has_run(times: Times) -> bool:
    return bool(times) and math.isfinite(times[0]) and times[0] < FAILED


def read_quantiles(times: Times) -> tuple[float | None, float | None, float | None]:
    """Give the median and the 20th and 80th percentiles. Other times than Triton's own give only their first."""
    if not has_run(times):
        return None, None, None
    return (
        (times[0], times[1], times[2])
        if len(times) == 3 and times[1] <= times[0] <= times[2] < FAILED
        else (times[0], None, None)
    )


def is_near_tie(one: Times | None, other: Times | None, threshold: float) -> bool:
    """Tell whether two medians are within the threshold, or the ranges between their percentiles overlap."""
    if not (one and other and has_run(one) and has_run(other)):
        return False
    fast, slow = sorted((one, other))
    high, low = read_quantiles(fast)[2], read_quantiles(slow)[1]
    return slow[0] <= fast[0] * (1 + threshold) or (high is not None and low is not None and low <= high)
