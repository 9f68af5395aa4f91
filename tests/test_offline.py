import shutil
import subprocess
import sys

import pytest

from tests.support.claude_log import Conversation

pytestmark = pytest.mark.slow


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace, which sees native code and the worker too")
def test_with_the_model_cached_nothing_opens_a_network_connection(cli, home):
    cli("explain", "Always fetch the model first.")
    Conversation(home, "shop", "a").human("From now on never use emojis in commit messages.")
    script = '"$0" -m habitus sync && "$0" -m habitus search smileys --meaning && "$0" -m habitus pack'
    tracing = [
        "strace",
        "--follow-forks",
        "--seccomp-bpf",
        "-e",
        "trace=connect,sendto,sendmsg,sendmmsg",
        "-o",
        home / "calls",
    ]
    done = subprocess.run([*tracing, "sh", "-c", script, sys.executable], capture_output=True, text=True, check=True)
    calls = (home / "calls").read_text()
    assert "emojis" in done.stdout
    assert "AF_UNIX" in calls
    assert "AF_INET" not in calls
