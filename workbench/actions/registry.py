"""The one list of formats, in the order in which they are tried."""

from workbench.core.errors import UnknownFormat
from workbench.core.format import Format
from workbench.core.source import Source
from workbench.formats.hipdnn import format as hipdnn
from workbench.formats.rocfft import format as rocfft
from workbench.formats.rocsparse import format as rocsparse
from workbench.formats.tensile import format as tensile
from workbench.formats.timings import format as timings

_BY_FOLDER = {
    "rocsparse": rocsparse.FORMATS,
    "hipdnn": hipdnn.FORMATS,
    "rocfft": rocfft.FORMATS,
    "timings": timings.FORMATS,
    "tensile": tensile.FORMATS,
}
FORMATS: tuple[Format, ...] = tuple(item for formats in _BY_FOLDER.values() for item in formats)
_FOLDERS = {item.kind: folder for folder, formats in _BY_FOLDER.items() for item in formats}


def detect(source: Source) -> Format:
    source.refuse_non_content()
    for candidate in FORMATS:
        if candidate.recognises(source):
            return candidate
    raise UnknownFormat(
        source.name,
        "this is no format that the workbench knows, or it is truncated near its start",
        "It opens hipDNN configs, timings, rocFFT solution maps, Tensile libraries and logic, "
        "GEMM override files and rocSPARSE reports.",
        line=1,
    )


def format_of(kind: str) -> Format:
    return next(candidate for candidate in FORMATS if candidate.kind == kind)


def folder_of(kind: str) -> str | None:
    """The name under which a kind has its charts in `plots/` and its views in `widgets/`."""
    return _FOLDERS.get(kind)
