"""Rank a file's problems by the time that they could gain, and say why."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

from workbench.cli import output
from workbench.core.errors import WorkbenchError
from workbench.core.units import make_printable

EXAMPLE = "workbench headroom gfx942130.HIP.fdb.txt --arch MI300X --list to_tune.txt"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE")
    output.add_workload(parser, "--workload", "a log, to rank only what it calls, weighted by its calls")
    output.add_arch(parser)
    parser.add_argument("--peak-tflops", type=float, metavar="N", help="the GPU's peak, in place of ours")
    parser.add_argument("--bandwidth-tb-s", type=float, metavar="N", help="its memory's bandwidth, in place of ours")
    parser.add_argument(
        "--keys", metavar="F=M,N,K", action="append", default=[], help="name the key of a Triton function"
    )
    parser.add_argument("--list", metavar="FILE", help="write the first problems for the tuner")
    parser.add_argument("--top", type=int, default=20, metavar="N", help="how many to show and write (default: 20)")
    output.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    from workbench.actions.exploring import headroom
    from workbench.actions.loading import load
    from workbench.report.model import Report, Section

    if arguments.top < 1:
        raise WorkbenchError(f"--top is a number of problems, 1 or more, not {arguments.top}.")
    if arguments.cu_count and not arguments.logs:
        raise WorkbenchError(
            "--cu-count is for a workload. Name the GPU as a product such as MI300A, or as gfx942/228."
        )
    workload = output.read_workload(arguments) if arguments.logs else None
    document = load(arguments.file, kind="triton-cache") if arguments.keys else None
    for function, _, names in (text.partition("=") for text in arguments.keys):
        document = document and document.name_keys(function, *names.replace(",", " ").split())
    room = headroom(
        document or arguments.file, arguments.arch, workload, arguments.peak_tflops, arguments.bandwidth_tb_s
    )
    first = Section("problems", room.table(), room.brief_columns(), room.table().head(arguments.top))
    summary = room.summary()
    if rest := first.table.height - first.shown.height:
        summary = replace(summary, notes=(*summary.notes, f"--top shows the other {rest:,}; CSV and JSON have all."))
    report = Report(f"Headroom of {room.document.name}", summary, (first,), {}, room.list_charts, answer_first=True)
    inputs = [arguments.file, *(workload.files if workload else ()), *filter(None, [arguments.list])]
    output.emit_report(arguments, report, inputs)
    if arguments.list:
        room.write_list(arguments.list, top=arguments.top, overwrite=arguments.overwrite)
        written = room.build_tuner_files(Path(arguments.list).name, room.table()["id"].head(arguments.top))
        print(make_printable(written.summary), file=sys.stderr)
    return 0
