import functools
import os

import pytest
from hypothesis import settings

from tests.reference.referee import RECORDING, Referee

os.environ.setdefault("MPLBACKEND", "Agg")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="module")
def referee(request):
    referee = Referee(request.path)
    yield referee
    if RECORDING:
        referee.save()


@pytest.fixture
def r(referee, request):
    """`r(code, d=frame)` is the value of R code, in which `printed(x)` is the text of `print(x)`."""
    return functools.partial(referee.ask, request.node.name)
