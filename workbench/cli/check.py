"""List what is wrong with files. Exit 1 if a finding is an error."""

import argparse

from workbench.cli import output
from workbench.core.errors import WorkbenchError

EXAMPLE = "workbench check configs/*.json"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", metavar="FILE", nargs="+")
    parser.add_argument("--library", metavar="FOLDER", help="the Tensile library to check override files against")
    output.add_arch(parser)
    output.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    from workbench.actions.loading import load
    from workbench.report.model import check_report

    library = load(arguments.library, arch=arguments.arch) if arguments.library else None
    checked, refusals = {}, []
    for file in arguments.files:
        try:
            document = load(file, arch=arguments.arch)
            against = [library] if library and document.kind == "gemm-overrides" else []
            checked[document] = document.check(*against)
        except WorkbenchError as error:
            refusals.append(str(error))
    # A file that cannot be opened does not hide the findings of the others.
    if checked:
        output.emit_report(arguments, check_report(checked, library), arguments.files)
    if refusals:
        raise WorkbenchError(" ".join(refusals))
    return int(any(finding.severity == "error" for findings in checked.values() for finding in findings))
