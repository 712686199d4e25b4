"""How hipDNN configs plug into the workbench."""

from workbench.core.format import Format
from workbench.core.origin import Origin
from workbench.core.source import Source
from workbench.formats.hipdnn.diff import ConfigDiff
from workbench.formats.hipdnn.document import Config, with_sidecar
from workbench.formats.hipdnn.merge import merge_configs
from workbench.formats.hipdnn.read import read_content, recognises


def _read(source: Source) -> Config:
    content = read_content(source)
    return Config(_origin=Origin(source, content.version), _content=content)


FORMATS = (
    Format(
        kind=Config.kind,
        recognises=recognises,
        read=_read,
        diff=ConfigDiff,
        merge=merge_configs,
        merge_policies=("refuse", "faster", "ours", "theirs"),
        with_sidecar=with_sidecar,
    ),
)
