"""Say what the library would pick for a problem, and why."""

import argparse

from workbench.cli import output
from workbench.core.errors import WorkbenchError

EXAMPLE = 'workbench resolve tuned.json "conv_fprop x=16x3x224x224/150528x1x672x3 w=64x3x7x7/147x1x21x3"'


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE")
    parser.add_argument("problem", metavar="PROBLEM", nargs="*", help="as the Look up tab takes it")
    parser.add_argument(
        "--list", metavar="FILE", help="a list of problems, for the coverage of a hipDNN config or a Tensile library"
    )
    output.add_arch(parser)
    output.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    from workbench.actions.loading import load
    from workbench.core.coverage import Covers
    from workbench.report.model import answer_report, tables_report

    if bool(arguments.problem) == bool(arguments.list):
        raise WorkbenchError("Give either a PROBLEM or --list FILE.")
    document = load(arguments.file, arch=arguments.arch)
    if arguments.problem:
        problem = " ".join(arguments.problem)
        report = answer_report(problem, document.resolve(problem))
    elif isinstance(document, Covers):
        report = tables_report(f"Coverage of {document.name}", document.coverage(arguments.list))
    else:
        raise WorkbenchError(f"{document.name} is a {document.title}, which takes no --list.")
    output.emit_report(arguments, report, [arguments.file, arguments.list or arguments.file])
    return 0
