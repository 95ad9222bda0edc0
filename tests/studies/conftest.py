import subprocess
import sys

import pandas as pd
import pytest

from foragesim.studies.result import TABLES


@pytest.fixture
def assert_same_study():
    def compare(first, second):
        for name in TABLES:
            pd.testing.assert_frame_equal(
                getattr(first, name), getattr(second, name), check_exact=True
            )

    return compare


@pytest.fixture
def start():
    """Starts `python -m ...`. Whatever is still running when the test ends is killed."""
    started = []

    def start(*arguments, **options):
        command = [sys.executable, "-m", *map(str, arguments)]
        options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True} | options
        started.append(subprocess.Popen(command, **options))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()
