"""A problem that a log, a list or a person asks about."""

from collections.abc import Mapping
from typing import NamedTuple

from workbench.core.gpus import UNKNOWN_GPU, Gpu

#: The `library` of a GEMM that was listed, and not logged.
LISTED = "any BLAS"
#: The libraries whose problems a trace has too.
PYTORCH, MIOPEN = "PyTorch", "MIOpen"


class Query(NamedTuple):
    """One problem. `subject` is the problem as its format has it, and `problem` the same as text.

    `detail` tells apart what the text does not, and `remark` says what the line left open.
    `unclear` says why no file can answer it, such as an option that changes the kernel in a way that we do not model.
    Such a problem is still counted. `logged_miss` is set where the log itself says that the library found no entry.
    """

    library: str
    problem: str
    subject: object
    calls: float = 1
    detail: str = ""
    name: str | None = None
    remark: str = ""
    gpu: Gpu = UNKNOWN_GPU
    unclear: str = ""
    logged_miss: bool = False
    #: Queries of one group are answered one after another, so that a file that they need is read once.
    group: str = ""
    #: A trace also knows the time of all calls together, and how many of them each kernel ran.
    measured_ms: float | None = None
    ran: Mapping[str, int] = {}


class Unreadable(NamedTuple):
    """A line that looks like a problem. `lines` counts those like it."""

    place: str
    cause: str
    text: str = ""
    lines: int = 1
