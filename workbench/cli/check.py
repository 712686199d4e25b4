"""List what is wrong with files. Exit 1 if a finding is an error."""

import argparse
import os

from workbench.cli import output
from workbench.core.errors import UnknownFormat, WorkbenchError

EXAMPLE = "workbench check configs/*.json"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", metavar="FILE", nargs="+")
    parser.add_argument("--library", metavar="FOLDER", help="the Tensile library to check override files against")
    parser.add_argument("--skip-others", action="store_true", help="pass over what is no tuning file, as a hook must")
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
            is_other = isinstance(error, UnknownFormat) or (os.path.isfile(file) and not os.path.getsize(file))  # noqa: PTH113, PTH202
            refusals += [] if is_other and arguments.skip_others else [str(error)]
    # A file that cannot be opened does not hide the findings of the others.
    if checked:
        output.emit_report(arguments, check_report(checked, library), arguments.files)
    if refusals:
        raise WorkbenchError(" ".join(refusals))
    return int(any(finding.severity == "error" for findings in checked.values() for finding in findings))
