import shutil

import pytest
from hypothesis import settings

from tests.support.paths import SAMPLES

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture
def samples(tmp_path):
    """A copy of the samples that a test may write to."""
    return shutil.copytree(SAMPLES, tmp_path / "sample_configs")
