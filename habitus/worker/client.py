"""Reaching the worker, and starting it when it is not running."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client
from pathlib import Path
from typing import Any

from habitus.config import Settings
from habitus.errors import HabitusError, ModelUnavailableError
from habitus.store.db.errors import DamagedStoreError
from habitus.store.db.locks import is_held
from habitus.system.paths import Paths
from habitus.system.processes import NO_WINDOW
from habitus.worker import protocol
from habitus.worker.preparing import NOTICE, downloaded_bytes

_START_SECONDS = 60
_ANSWER_SECONDS = 1800
"""Long enough to download the model."""
_NO_BLAS_THREADS = {"OPENBLAS_NUM_THREADS": "1"}
"""numpy's own threads gain nothing on our small matrices, and spin on the cores that the model needs."""
_NO_PYDANTIC_PLUGINS = {"PYDANTIC_DISABLE_PLUGINS": "1"}
"""To find them, pydantic reads the entry points of every installed package."""
_ERRORS = {error.__name__: error for error in (ModelUnavailableError, DamagedStoreError)}


class WorkerCrashedError(HabitusError):
    """It died, or hung, before it answered."""


class Worker:
    """Safe to share between threads: each has its own line. The worker stays only while some client has one open."""

    def __init__(self, paths: Paths, settings: Settings, key: str) -> None:
        self.settings = settings
        self._paths = paths
        self._key = key
        self._idle: list[protocol.Channel] = []
        self._starting = threading.Lock()
        self._explained = False
        self._process: subprocess.Popen[bytes] | None = None

    def call(self, method: str, *, waiting: Callable[[], None] | None = None, **arguments: object) -> Any:
        """`waiting` is called about once a second until the answer comes."""
        waiting = waiting or self._explain_wait
        try:
            return self._ask(self._line(), method, arguments, waiting)
        except _LeftError:
            # It had left for being idle just as we called.
            try:
                return self._ask(self._line(), method, arguments, waiting)
            except _LeftError as error:
                raise self._crashed() from error

    def is_warm(self) -> bool:
        """Whether the model is loaded. It starts nothing."""
        line = self._open_line()
        try:
            return line is not None and bool(self._ask(line, "is_warm", {}))
        except (_LeftError, WorkerCrashedError):
            return False

    def is_running(self) -> bool:
        return is_held(self._paths, protocol.LOCK)

    def warm_up(self) -> None:
        """Have it start loading the model, without waiting for that."""
        self.call("warm_up")

    def stop(self) -> None:
        """End it even if others are using it; they start another."""
        if line := self._open_line():
            with suppress(_LeftError, WorkerCrashedError):
                self._ask(line, "stop", {})
        self.close()
        deadline = time.monotonic() + 10
        while self.is_running() and time.monotonic() < deadline:
            time.sleep(0.02)

    def close(self) -> None:
        """Hang up. If that leaves it no client, wait for it to end, so that no process outlives the command."""
        while len(self._idle) > 1:
            self._idle.pop().close()
        if self._idle:
            line = self._idle.pop()
            with suppress(OSError, EOFError):
                protocol.send(line, {"method": "bye"})
                if line.poll(10) and protocol.receive(line)["last"] and self._process:
                    with suppress(subprocess.TimeoutExpired):
                        self._process.wait(10)
            line.close()
        self.reap()

    def reap(self) -> None:
        if self._process and self._process.poll() is not None:
            self._process = None

    def _explain_wait(self) -> None:
        """Tell a person at a terminal, once, if it is the model that takes so long."""
        if not self._explained and sys.stderr and sys.stderr.isatty():
            self._explained = True
            if downloaded_bytes(protocol.model_of(self.settings)) is not None:
                print(NOTICE, file=sys.stderr)

    def _ask(
        self,
        line: protocol.Channel,
        method: str,
        arguments: dict[str, object],
        waiting: Callable[[], None] = lambda: None,
    ) -> Any:
        try:
            protocol.send(line, {"method": method, "arguments": arguments})
            deadline = time.monotonic() + _ANSWER_SECONDS
            while not line.poll(1):
                if time.monotonic() >= deadline:
                    if self._process:
                        self._process.kill()
                    raise TimeoutError
                waiting()
            answer = protocol.receive(line)
        except BaseException as error:
            line.close()
            if isinstance(error, BrokenPipeError):
                raise _LeftError from error
            if isinstance(error, OSError | EOFError):
                raise self._crashed() from error
            raise
        if answer.get("leaving"):
            line.close()
            raise _LeftError
        self._idle.append(line)
        if "error" in answer:
            raise _ERRORS.get(answer["error"], HabitusError)(answer["message"])
        return answer["result"]

    def _crashed(self) -> WorkerCrashedError:
        return WorkerCrashedError(f"The worker stopped unexpectedly; see {self._paths.logs / 'worker.log'}. Try again.")

    def _line(self) -> protocol.Channel:
        with self._starting:
            deadline = time.monotonic() + _START_SECONDS
            starts = 0
            while (line := self._open_line()) is None:
                self.reap()
                if self._process is None and not self.is_running():
                    if (starts := starts + 1) > 4:
                        raise self._crashed()
                    self._start()
                if time.monotonic() > deadline:
                    raise self._crashed()
                time.sleep(0.02)
            return line

    def _open_line(self) -> protocol.Channel | None:
        with suppress(IndexError):
            while True:
                line = self._idle.pop()
                # Nothing is due on an idle line, so anything there is the worker hanging up.
                with suppress(OSError):
                    if not line.poll(0):
                        return line
                line.close()
        try:
            announced = json.loads(Path(protocol.announcement(self._paths)).read_bytes())
            line = Client(announced["address"], authkey=protocol.password(self._key))
            if announced["build"] == protocol.build(self.settings):
                return line
            protocol.send(line, {"method": "stop"})
            line.close()
        except (OSError, EOFError, ValueError, AuthenticationError):
            pass
        return None

    def _start(self) -> None:
        inherited = {name: value for name, value in os.environ.items() if not name.upper().startswith("CHROMA_")}
        # -P keeps the working folder, which may be a stranger's repository, off the import path.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "habitus.worker"],
            # Chroma reads a `.env` in the working folder, and its own variables: neither is meant for us.
            cwd=self._paths.home,
            env=inherited | _NO_BLAS_THREADS | _NO_PYDANTIC_PLUGINS,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=NO_WINDOW,
        )
        assert self._process.stdin
        settings = asdict(self.settings) | {"embedding": {"model": protocol.model_of(self.settings)}}
        start = {"home": os.path.abspath(self._paths.home), "key": self._key, "settings": settings}
        with suppress(BrokenPipeError), self._process.stdin as pipe:
            pipe.write(json.dumps(start).encode())


class _LeftError(Exception):
    """The worker was on its way out, and did nothing with the request."""
