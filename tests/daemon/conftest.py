import pytest

from habitus.core.health import daemon_state
from habitus.system.paths import Paths
from tests.support.processes import eventually, start


@pytest.fixture
def run_daemon():
    """Start real daemons, each of which is ended with the test."""
    started = []

    def run(**options):
        started.append(process := start("daemon", "run", **options))
        eventually(lambda: daemon_state(Paths.locate()).pid == process.pid, "the daemon's start")
        return process

    yield run
    for process in started:
        process.terminate()
        process.wait()
