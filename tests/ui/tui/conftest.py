import time

import pytest

from tests.support.reviewing import fill


@pytest.fixture(autouse=True)
def _same_everywhere():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "UTC")
        for name in ("NO_COLOR", "COLORFGBG"):
            patch.delenv(name, raising=False)
        time.tzset()
        yield
    time.tzset()


@pytest.fixture
def filled(habitus):
    fill(habitus)
    return habitus
