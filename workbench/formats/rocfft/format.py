from workbench.core.format import Format
from workbench.core.origin import Origin
from workbench.core.source import Source
from workbench.formats.rocfft.diff import MapDiff
from workbench.formats.rocfft.document import SolutionMap
from workbench.formats.rocfft.merge import merge_maps
from workbench.formats.rocfft.read import read_content, recognises


def _read(source: Source) -> SolutionMap:
    content = read_content(source)
    return SolutionMap(_origin=Origin(source, content.version), _content=content)


FORMATS = (Format(kind=SolutionMap.kind, recognises=recognises, read=_read, diff=MapDiff, merge=merge_maps),)
