"""Say what the library would pick for a problem, and why."""

import argparse
import sys
from pathlib import Path

from workbench.cli import output
from workbench.core.errors import WorkbenchError
from workbench.core.units import make_printable

EXAMPLE = 'workbench resolve tuned.json "conv_fprop x=16x3x224x224/150528x1x672x3 w=64x3x7x7/147x1x21x3"'


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE")
    parser.add_argument("problem", metavar="PROBLEM", nargs="*", help="as the Look up tab takes it")
    output.add_workload(parser, "--list", "a log, a trace or a list of problems, to see which are tuned")
    parser.add_argument("--missing", metavar="FILE", help="write the list's misses for the tuner, the costliest first")
    parser.add_argument("--rounded", action="store_true", help="with --missing, also what is not tuned exactly")
    parser.add_argument("--padded", action="store_true", help="with --missing, the fewer sizes that the misses pad to")
    output.add_arch(parser)
    output.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    from workbench.actions.loading import load
    from workbench.cli.reports import build_answer_report, build_coverage_report

    if bool(arguments.problem) == bool(arguments.logs):
        raise WorkbenchError("Give either a PROBLEM or --list LOG.")
    if (arguments.missing and not arguments.logs) or (
        (arguments.rounded or arguments.padded) and not arguments.missing
    ):
        raise WorkbenchError("--rounded and --padded need --missing, and that needs --list.")
    document = load(arguments.file, arch=arguments.arch)
    if arguments.problem:
        problem = " ".join(arguments.problem)
        output.emit_report(arguments, build_answer_report(problem, document.resolve(problem)), [arguments.file])
        return 0
    first, *others = output.log_paths(arguments)
    problems = first if first.is_file() and not others else output.read_workload(arguments)
    coverage = document.coverage(problems, arch=arguments.arch, cu_count=arguments.cu_count)
    if not coverage.workload.queries:
        raise WorkbenchError(" ".join(coverage.workload.summary().warnings))
    if coverage.gpu_question:
        raise WorkbenchError(coverage.gpu_question)
    inputs = [arguments.file, *coverage.workload.files, *filter(None, [arguments.missing])]
    output.emit_report(arguments, build_coverage_report(f"Coverage of {document.name}", coverage), inputs)
    if arguments.missing:
        sizes = {"rounded": arguments.rounded, "padded": arguments.padded}
        coverage.write_missing(arguments.missing, overwrite=arguments.overwrite, **sizes)
        files = coverage.build_tuner_files(Path(arguments.missing).name, **sizes)
        print(
            make_printable(files.summary + (files.offer and f" {files.offer} For those, add --padded.")),
            file=sys.stderr,
        )
    return 0
