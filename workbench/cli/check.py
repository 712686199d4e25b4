"""List what is wrong with files. Exit 1 if a finding is an error."""

import argparse

from workbench.cli import output
from workbench.core.errors import WorkbenchError

EXAMPLE = "workbench check configs/*.json"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", metavar="FILE", nargs="+")
    output.add_arch(parser)
    output.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    from workbench.formats.loading import load
    from workbench.report.model import check_report

    documents, refusals = [], []
    for file in arguments.files:
        try:
            documents.append(load(file, arch=arguments.arch))
        except WorkbenchError as error:
            refusals.append(str(error))
    # A file that cannot be opened does not hide the findings of the others.
    if documents:
        output.emit_report(arguments, check_report(documents), arguments.files)
    if refusals:
        raise WorkbenchError(" ".join(refusals))
    return int(any(finding.severity == "error" for document in documents for finding in document.check()))
