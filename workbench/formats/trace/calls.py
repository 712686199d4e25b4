"""Which operator each piece of the GPU's work belongs to.

An operator's time is that of all the work whose launch lies within its span, on its thread.
"""

import math
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import msgspec

from workbench.core.errors import WorkbenchError
from workbench.formats.trace.operators import DISPATCHERS, KNOWN, LOOKS_LIKE_ONE, Argument, Asked, read_operator
from workbench.formats.trace.stream import Event

_OPERATOR, _LAUNCH, _KERNEL, _COPY = range(1, 5)
#: The names with capitals are those of older releases.
_ROLES = {
    **dict.fromkeys(("cpu_op", "Operator"), _OPERATOR),
    **dict.fromkeys(("cuda_runtime", "cuda_driver", "Runtime"), _LAUNCH),
    **dict.fromkeys(("kernel", "Kernel"), _KERNEL),
    **dict.fromkeys(("gpu_memset", "gpu_memcpy", "Memset", "Memcpy"), _COPY),
}
_NUMBER = (int, float)


class _Link(msgspec.Struct, gc=False):
    correlation: float | None = None
    device: Any = None


class _Inputs(msgspec.Struct, gc=False):
    dims: msgspec.Raw = msgspec.field(default=msgspec.Raw(b"null"), name="Input Dims")
    strides: msgspec.Raw = msgspec.field(default=msgspec.Raw(b"null"), name="Input Strides")
    types: msgspec.Raw = msgspec.field(default=msgspec.Raw(b"null"), name="Input type")
    values: msgspec.Raw = msgspec.field(default=msgspec.Raw(b"null"), name="Concrete Inputs")


_LINK, _INPUTS = msgspec.json.Decoder(_Link), msgspec.json.Decoder(_Inputs)


class Signature(NamedTuple):
    """An operator with its arguments. It is `asked` for a problem, or else `cause` says why it is not understood."""

    op: str
    shapes: str | None
    asked: Asked | None
    cause: str = ""


@dataclass(slots=True, eq=False)
class OperatorCall:
    """One call of an operator that is, or looks like, a GEMM or a convolution."""

    signature: Signature
    start: float
    end: float
    #: The call around this one, or this one itself, that its work counts for.
    owner: "OperatorCall | None" = None
    holds_a_problem: bool = False
    time_us: float = 0
    #: The longest of its kernels, which is the one to name.
    kernel: str | None = None
    kernel_us: float = -1


@dataclass
class _Thread:
    calls: list[OperatorCall] = field(default_factory=list)
    launch_times: "array[float]" = field(default_factory=lambda: array("d"))
    launch_ids: list[float] = field(default_factory=list)


class Recording:
    """What is kept of the events: the calls that may be problems, all launches, and all work on the GPU."""

    def __init__(self) -> None:
        self.event_counts = Counter[str]()
        self.device: object = None
        self._threads: dict[object, _Thread] = {}
        self._is_wanted: dict[str, bool] = {}
        self._signatures: dict[tuple[object, ...], Signature] = {}
        self._kernel_names: dict[str, str] = {}
        self._replays = set[float]()
        self._work_ids, self._work_us, self._work_names = list[float | None](), array("d"), list[str | None]()

    @property
    def gpu_us(self) -> float:
        return math.fsum(self._work_us)

    @property
    def replayed_us(self) -> float:
        """The time of the work that replayed graphs launched, which has no operators."""
        return math.fsum(time for own, time in zip(self._work_ids, self._work_us, strict=True) if own in self._replays)

    def add_events(self, events: Iterable[Event]) -> None:
        operators = 0
        for event in events:
            role = _ROLES.get(event.cat) if type(event.cat) is str else None
            if role is None:
                continue
            if not (
                type(event.name) is str
                and type(event.ts) in _NUMBER
                and type(event.dur) in _NUMBER
                and 0 <= event.dur < 1e18 > abs(event.ts)
            ):
                self.event_counts["unusable"] += 1
            elif role == _OPERATOR:
                operators += 1
                if self._is_wanted.get(event.name, True):
                    self._add_operator(event)
            else:
                self._add_work_or_launch(event, role)
        self.event_counts["operators"] += operators

    def _add_operator(self, event: Event) -> None:
        name = event.name
        if name not in self._is_wanted:
            # Autograd's own events only wrap the operators that do the work.
            self._is_wanted[name] = name in KNOWN or (bool(LOOKS_LIKE_ONE.search(name)) and "Backward" not in name)
        if self._is_wanted[name]:
            call = OperatorCall(self._read_signature(name, event.args), event.ts, event.ts + event.dur)
            self._find_thread(event).calls.append(call)

    def _read_signature(self, name: str, args: msgspec.Raw) -> Signature:
        try:
            inputs = _INPUTS.decode(args)
        except msgspec.DecodeError:
            inputs = _Inputs()
        texts = bytes(inputs.dims), bytes(inputs.strides), bytes(inputs.types), bytes(inputs.values)
        if (key := (name, *texts)) not in self._signatures:
            self._signatures[key] = _build_signature(name, texts)
        return self._signatures[key]

    def _add_work_or_launch(self, event: Event, role: int) -> None:
        try:
            link = _LINK.decode(event.args)
        except msgspec.DecodeError:
            link = _Link()
        if role != _LAUNCH:
            self.device = link.device if self.device is None else self.device
            self._work_ids.append(link.correlation)
            self._work_us.append(event.dur)
            self._work_names.append(self._kernel_names.setdefault(event.name, event.name) if role == _KERNEL else None)
        elif link.correlation is not None:
            thread = self._find_thread(event)
            thread.launch_times.append(event.ts)
            thread.launch_ids.append(link.correlation)
            if "GraphLaunch" in event.name:
                self._replays.add(link.correlation)

    def _find_thread(self, event: Event) -> _Thread:
        key = str(event.pid), str(event.tid)
        return self._threads.get(key) or self._threads.setdefault(key, _Thread())

    def list_calls(self) -> list[OperatorCall]:
        """List the calls that count, in the order of time, each with its work on the GPU."""
        owners = {launch: call for thread in self._threads.values() for launch, call in _assign_launches(thread)}
        for launch, time, kernel in zip(self._work_ids, self._work_us, self._work_names, strict=True):
            if launch is not None and (call := owners.get(launch)):
                call.time_us += time
                if kernel is not None and time > call.kernel_us:
                    call.kernel, call.kernel_us = kernel, time
        calls = (call for thread in self._threads.values() for call in thread.calls)
        return sorted((call for call in calls if _find_owner(call) is call), key=lambda call: call.start)


def _build_signature(name: str, texts: tuple[bytes, ...]) -> Signature:
    try:
        dims, *others = map(msgspec.json.decode, texts)
    except msgspec.DecodeError:
        return Signature(name, "", None, "its arguments cannot be read")
    if not isinstance(dims, list):
        return Signature(name, None, None, "the trace lacks its shapes")
    shapes = " ".join("x".join(map(str, own)) for own in dims if own and isinstance(own, list))
    strides, types, values = ([*(own if isinstance(own, list) else ()), *[None] * len(dims)] for own in others)
    arguments = [
        Argument(*parts[:2], str(parts[2] or ""), str(parts[3] or ""))
        for parts in zip(dims, strides, types, values, strict=False)
    ]
    if name not in KNOWN:
        return Signature(name, shapes, None, "this operator is not known here")
    try:
        return Signature(name, shapes, read_operator(name, arguments))
    except WorkbenchError as error:
        return Signature(name, shapes, None, str(error).rstrip("."))


def _assign_launches(thread: _Thread) -> Iterator[tuple[float, OperatorCall]]:
    """Give each launch that lies within a call the call that it counts for."""
    calls = sorted(thread.calls, key=lambda call: (call.start, -call.end))
    _link_calls(calls)
    upcoming, active = iter(calls), list[OperatorCall]()
    following = next(upcoming, None)
    for time, launch in sorted(zip(thread.launch_times, thread.launch_ids, strict=True)) if calls else ():
        while following and following.start <= time:
            active.append(following)
            following = next(upcoming, None)
        while active and active[-1].end < time:
            active.pop()
        if active and (owner := _find_owner(active[-1])):
            yield launch, owner


def _link_calls(calls: Iterable[OperatorCall]) -> None:
    """Operators nest, and a call counts once: for the outermost that is understood, unless that only dispatches."""
    active: list[OperatorCall] = []
    for call in calls:
        while active and active[-1].end <= call.start:
            active.pop()
        call.owner = active[-1].owner if active else None
        if call.signature.asked and (call.owner is None or call.owner.signature.op in DISPATCHERS):
            call.owner = call
            for outer in reversed(active):
                if outer.holds_a_problem:
                    break
                outer.holds_a_problem = True
        active.append(call)


def _find_owner(call: OperatorCall) -> OperatorCall | None:
    """What a wrapper launches beside the problem that it holds, such as a copy, belongs to no problem."""
    owner = call.owner or call
    return None if owner.holds_a_problem else owner
