from workbench.core.format import Format
from workbench.core.origin import Origin
from workbench.formats.rocsparse.diff import ReportDiff
from workbench.formats.rocsparse.document import Report
from workbench.formats.rocsparse.read import read_content, recognises

FORMATS = (
    Format(
        kind=Report.kind,
        recognises=recognises,
        read=lambda source: Report(_origin=Origin(source), _content=read_content(source)),
        diff=ReportDiff,
        export_json=lambda report: report.to_json().encode(),
    ),
)
