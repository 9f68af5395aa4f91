"""The real command on a pseudo-terminal."""

import os
import re
import select
import subprocess
import sys

import pytest

_ESCAPE = re.compile(r"\x1b\[[0-9;?<>=$ ]*[a-zA-Z]")


class Terminal:
    def __init__(self, *arguments, setup="pass"):
        """`setup` is Python that runs first."""
        self._line, theirs = pytest.importorskip("pty").openpty()
        pytest.importorskip("termios").tcsetwinsize(theirs, (24, 200))
        command = [sys.executable, "-c", f"{setup}\nfrom habitus.__main__ import main; main()", *arguments]
        environment = os.environ | {"TERM": "xterm-256color", "COLUMNS": "200", "LINES": "24"}
        self.process = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment)
        os.close(theirs)
        self.raw = b""

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.process.wait()
        os.close(self._line)

    def expect(self, text, keys=""):
        """Wait for `text`, press `keys`, and return what was drawn since the last call."""
        start = len(self.raw)
        while text not in (drawn := _ESCAPE.sub("", self.raw[start:].decode(errors="ignore"))):
            assert self._read(), f"{text!r} never came, after: {drawn}"
        os.write(self._line, keys.encode())
        return drawn

    def exit_code(self):
        while self._read():
            pass
        return self.process.wait(10)

    def _read(self):
        try:
            more = os.read(self._line, 1 << 16) if select.select([self._line], [], [], 240)[0] else b""
        except OSError:
            more = b""
        self.raw += more
        return more
