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
    parser.add_argument("--list", metavar="FILE", help="write the first problems for the tuner")
    parser.add_argument("--top", type=int, default=20, metavar="N", help="how many to write (default: 20)")
    output.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    from workbench.actions.exploring import headroom
    from workbench.cli.reports import build_tables_report

    if arguments.cu_count and not arguments.logs:
        raise WorkbenchError(
            "--cu-count is for a workload. Name the GPU as a product such as MI300A, or as gfx942/228."
        )
    workload = output.read_workload(arguments) if arguments.logs else None
    room = headroom(arguments.file, arguments.arch, workload, arguments.peak_tflops, arguments.bandwidth_tb_s)
    report = build_tables_report(f"Headroom of {room.document.name}", room)
    inputs = [arguments.file, *(workload.files if workload else ()), *filter(None, [arguments.list])]
    output.emit_report(arguments, replace(report, list_charts=room.list_charts, answer_first=True), inputs)
    if arguments.list:
        room.write_list(arguments.list, top=arguments.top, overwrite=arguments.overwrite)
        written = room.build_tuner_files(Path(arguments.list).name, room.table()["id"].head(arguments.top))
        print(make_printable(written.summary), file=sys.stderr)
    return 0
