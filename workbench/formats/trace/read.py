"""From a trace to its problems, each with every call's time, or to the reason why it has none."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from workbench.core.errors import ReadError, UnknownFormat
from workbench.core.gpus import Gpu, find_gpu
from workbench.core.source import Source
from workbench.core.units import count, make_printable
from workbench.formats.trace.calls import OperatorCall, Recording, Signature
from workbench.formats.trace.operators import Asked
from workbench.formats.trace.stream import EventStream
from workbench.problems.convolution import Convolution
from workbench.workloads.workload import format_share

_GFX = {(9, 4): "gfx942", (9, 5): "gfx950"}
_EAGER = (
    "Record it again with graphs off, as with --enforce-eager or --disable-cuda-graph, and with record_shapes=True."
)


@dataclass
class TracedProblem:
    """The calls of one operator on one problem, in the order of time."""

    op: str
    asked: Asked
    times_ms: list[float] = field(default_factory=list)
    kernels: list[str | None] = field(default_factory=list)


class UnknownOperator(NamedTuple):
    op: str
    shapes: str
    cause: str
    calls: int
    total_ms: float


class Contents(NamedTuple):
    """`problems` are by their text, the costliest first. `idle_calls` asked for a problem, and ran nothing on a GPU."""

    problems: dict[str, TracedProblem]
    unknown: list[UnknownOperator]
    product: str
    gpu: Gpu
    gpu_ms: float
    replayed_ms: float
    idle_calls: int
    unusable_events: int


def read_trace(source: Source) -> Contents:
    recording, stream = Recording(), EventStream(source)
    for events in stream:
        recording.add_events(events)
    calls = recording.list_calls()
    ran = [call for call in calls if call.time_us]
    _refuse_without_problems(source.name, recording, ran)
    return Contents(
        _gather_problems(ran),
        _gather_unknown(ran),
        *_read_device(stream.devices, recording.device),
        recording.gpu_us / 1000,
        recording.replayed_us / 1000,
        sum(1 for call in calls if call.signature.asked and not call.time_us),
        recording.event_counts["unusable"],
    )


def spell_problem(op: str, asked: Asked) -> str:
    """Write a problem as a log has it. The operator is named only where it is not the usual one for that text."""
    first, *others = asked.problems
    if isinstance(first, Convolution):
        is_usual = op.endswith(("_convolution", "backward")) and "depthwise" not in op
        text = first.key + "+W" * len(others) + " (backward)" * (op.endswith("backward") and first.direction == "F")
    else:
        text, gemm = str(first), first.gemm
        usual = "aten::bmm" if gemm.batch > 1 else "aten::addmm" if gemm.bias else "aten::mm"
        is_usual = op in (usual, "aten::_scaled_mm", "aten::_int_mm") or bool(gemm.activation)
    return text if is_usual else f"{text} ({op})"


def _gather_problems(calls: Sequence[OperatorCall]) -> dict[str, TracedProblem]:
    problems, by_signature = dict[str, TracedProblem](), dict[int, TracedProblem]()
    for call in calls:
        op, _, asked, _ = call.signature
        if asked and asked.problems:
            if (key := id(call.signature)) not in by_signature:
                by_signature[key] = problems.setdefault(spell_problem(op, asked), TracedProblem(op, asked))
            by_signature[key].times_ms.append(call.time_us / 1000)
            by_signature[key].kernels.append(call.kernel)
    return dict(sorted(problems.items(), key=lambda item: -sum(item[1].times_ms)))


def _gather_unknown(calls: Sequence[OperatorCall]) -> list[UnknownOperator]:
    times: dict[Signature, list[float]] = {}
    for call in calls:
        if call.signature.asked is None:
            times.setdefault(call.signature, []).append(call.time_us / 1000)
    found = (
        UnknownOperator(make_printable(op), make_printable(shapes or ""), make_printable(cause), len(own), sum(own))
        for (op, shapes, _, cause), own in times.items()
    )
    return sorted(found, key=lambda one: -one.total_ms)


def _refuse_without_problems(file: str, recording: Recording, calls: Sequence[OperatorCall]) -> None:
    if any(call.signature.shapes is not None for call in calls):
        return
    if calls:
        remedy = "Record it again with torch.profiler.profile(record_shapes=True)."
        raise ReadError(file, "this trace has no shapes, so its problems are not known", remedy)
    if unusable := recording.event_counts["unusable"]:
        cause = f"this trace has no problem, and {count(unusable, 'event')} whose name or time cannot be used"
        raise ReadError(file, cause, "Give the file as the profiler wrote it.")
    if recording.replayed_us:
        share = format_share(recording.replayed_us, recording.gpu_us)
        raise ReadError(file, f"{share} of its GPU time is under a replayed graph, which has no operators", _EAGER)
    remedy = "Record with activities=[ProfilerActivity.CPU, ProfilerActivity.CUDA] and record_shapes=True."
    if not recording.gpu_us:
        error = ReadError if recording.event_counts["operators"] else UnknownFormat
        raise error(file, "this trace has no work on a GPU", remedy)
    cause = "this trace has kernels and no GEMM or convolution operators, as under a replayed graph"
    raise ReadError(file, cause, f"Switch graphs off. {remedy}")


def _read_device(devices: Any, number: object) -> tuple[str, Gpu]:
    """Give the name of the GPU that ran the work, and what it is. A trace names no gfx version."""
    listed = [device for device in devices if isinstance(device, dict)] if isinstance(devices, list) else []
    device = next((one for one in listed if one.get("id") == number), listed[0] if listed else {})
    name, units = make_printable(str(device.get("name", ""))), device.get("numSms")
    major, minor = (part if type(part) is int else 0 for part in map(device.get, ("computeMajor", "computeMinor")))
    by_version = f"sm{major}{minor}" if name.startswith("NVIDIA") and major else _GFX.get((major, minor))
    named = find_gpu(name) or Gpu(by_version)
    return name, Gpu(named.arch, units if type(units) is int and 0 < units < 10_000 else named.cu_count)
