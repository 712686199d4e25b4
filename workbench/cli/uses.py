"""List every problem that runs a kernel. Exit 2 if a file could not be searched."""

import argparse

from workbench.cli import output

EXAMPLE = "workbench uses MT256x256x64 main:Logic"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("kernel", metavar="KERNEL", help="a part of its name")
    parser.add_argument("paths", metavar="PATH", nargs="+", help="files, folders or REV:folder")
    output.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    from workbench.actions.kernel_uses import uses
    from workbench.cli.reports import build_tables_report
    from workbench.core.errors import WorkbenchError
    from workbench.core.units import count

    result = uses(arguments.kernel, *arguments.paths)
    output.emit_report(arguments, build_tables_report(f"Uses of {arguments.kernel}", result), arguments.paths)
    if result.unreadable:
        raise WorkbenchError(f"{count(len(result.unreadable), 'file')} could not be searched. {result.unreadable[0]}")
    return 0
