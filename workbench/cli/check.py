"""List what is wrong with files or folders. Exit 1 if a finding is an error."""

import argparse

from workbench.cli import output
from workbench.core.errors import WorkbenchError

EXAMPLE = "workbench check configs/*.json"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", metavar="FILE", nargs="+")
    parser.add_argument("--library", metavar="FOLDER", help="the Tensile library to check override files against")
    parser.add_argument("--skip-others", action="store_true", help="pass over what is no tuning file, as a hook must")
    output.add_arch(parser)
    output.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    from workbench.actions.folders.folder import load_documents
    from workbench.actions.folders.joint_errors import find_clashes
    from workbench.actions.loading import load
    from workbench.cli.reports import build_check_report

    library = load(arguments.library, arch=arguments.arch) if arguments.library else None
    checked, refusals = {}, []
    for found in (
        found
        for file in arguments.files
        for found in load_documents(file, arguments.arch, skip_others=arguments.skip_others)
    ):
        try:
            if isinstance(found, WorkbenchError):
                raise found
            against = [library] if library and found.kind == "gemm-overrides" else []
            checked[found] = found.check(*against) if against else found.check_fully()
        except WorkbenchError as error:
            refusals.append(str(error))
    known = {(document, finding.code, finding.subject) for document in checked for finding in checked[document]}
    for document, finding in find_clashes(list(checked)):
        if (key := (document, finding.code, finding.subject)) not in known:
            known.add(key)
            checked[document].append(finding)
    # A file that cannot be opened does not hide the findings of the others.
    if checked:
        output.emit_report(arguments, build_check_report(checked, library), arguments.files)
    if refusals:
        raise WorkbenchError(" ".join(refusals))
    return int(any(finding.severity == "error" for findings in checked.values() for finding in findings))
