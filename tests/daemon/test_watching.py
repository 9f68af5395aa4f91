import sys

import pytest

from habitus.daemon.watching import Watcher
from tests.support.processes import eventually


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_name_that_is_not_utf8_does_not_end_the_watch(tmp_path):
    seen = set()
    watcher = Watcher(lambda owner, path: seen.add(path.name))

    def is_reported(name):
        (tmp_path / name).touch()
        return name in seen

    watcher.watch({"tool": [tmp_path]})
    try:
        eventually(lambda: is_reported("before"))
        (tmp_path / "caf\udce9").touch()
        eventually(lambda: is_reported("after"))
        assert watcher.problem is None
    finally:
        watcher.stop()
