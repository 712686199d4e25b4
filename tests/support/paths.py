"""Where test inputs live."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
FAULTS = ROOT / "tests/vectors/faults"
SAMPLES = ROOT / "sample_configs"
MEASURED = SAMPLES / "measured"
VECTORS = ROOT / "tests" / "vectors"


def corpus(*parts):
    """A path among other people's real files, which are not in this repository. Skips without them."""
    folder = os.environ.get("WORKBENCH_CORPUS")
    if not folder or not Path(folder).is_dir():
        pytest.skip("WORKBENCH_CORPUS is not set", allow_module_level=True)
    return Path(folder).joinpath(*parts)
