import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=50, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def real_data():
    """The folder of real scenes, photographs and human games."""
    if not os.environ.get("WHICHONE_DATA"):
        pytest.skip("WHICHONE_DATA is not set")
    return Path(os.environ["WHICHONE_DATA"])
