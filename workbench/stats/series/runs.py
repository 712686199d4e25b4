"""The kernels and times of many runs, side by side."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from workbench.stats.noise import Floats

Flags = NDArray[np.bool_]
Codes = NDArray[np.uint64]
#: The code of a problem that a run does not have.
ABSENT = 0


@dataclass(frozen=True)
class Runs:
    """The times of many runs. `choices` has equal codes where the same thing runs, and `kernels` names them by row."""

    labels: Sequence[str]
    problems: pl.Series
    logs: Floats
    choices: Codes
    kernels: pl.DataFrame
    noun: str
