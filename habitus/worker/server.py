"""The worker's life: it answers one request at a time, and leaves when it is idle or alone."""

from __future__ import annotations

import json
import logging
import os
import threading
import time
from contextlib import suppress
from multiprocessing import AuthenticationError
from multiprocessing.connection import Listener
from pathlib import Path
from typing import Any

from habitus.config import Settings
from habitus.errors import HabitusError
from habitus.store.store import Store
from habitus.system.files import write_atomic
from habitus.worker import protocol
from habitus.worker.services import Services

log = logging.getLogger(__name__)

_FIRST_CLIENT_SECONDS = 5
_TICK_SECONDS = 0.5


class Server:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._store = store
        self._settings = settings
        self._services = Services(store, settings)
        self._working = threading.Lock()
        self._leaving = threading.Event()
        self._clients: set[protocol.Channel] = set()
        self._last_work = time.monotonic()

    def run(self) -> None:
        address = protocol.new_address(self._store.paths)
        announcement = Path(protocol.announcement(self._store.paths))
        with suppress(OSError):
            os.unlink(address)
        listener = Listener(address, backlog=16, authkey=protocol.password(self._store.key))
        threading.Thread(target=self._accept, args=(listener,), daemon=True).start()
        details = {"address": address, "pid": os.getpid(), "build": protocol.build(self._settings)}
        write_atomic(announcement, json.dumps(details))
        started = time.monotonic()
        while not self._leaving.wait(_TICK_SECONDS):
            idle = time.monotonic() - self._last_work > self._settings.daemon.worker_idle_seconds
            alone = not self._clients and time.monotonic() - started > _FIRST_CLIENT_SECONDS
            if alone or (idle and self._clients and not self._working.locked()):
                self._leaving.set()
        announcement.unlink(missing_ok=True)
        listener.close()
        if Path(address).parent.name.startswith("habitus-"):
            with suppress(OSError):
                Path(address).parent.rmdir()
        # Work that nobody waits for is abandoned: every write is a transaction, and an unsealed index is rebuilt.
        if self._working.acquire(timeout=0.2):
            self._services.close()
        else:
            self._services.abandon()

    def _accept(self, listener: Listener) -> None:
        while not self._leaving.is_set():
            with suppress(OSError, EOFError, AuthenticationError):
                line = listener.accept()
                self._clients.add(line)
                threading.Thread(target=self._serve, args=(line,), daemon=True).start()

    def _serve(self, line: protocol.Channel) -> None:
        """Requests run on another thread, so that a client that dies is noticed at once."""
        with suppress(OSError, EOFError):
            while (request := protocol.receive(line))["method"] not in ("bye", "stop"):
                threading.Thread(target=self._reply, args=(line, request), daemon=True).start()
            self._clients.discard(line)
            if request["method"] == "stop":
                self._leaving.set()
            protocol.send(line, {"result": None, "last": not self._clients})
        self._clients.discard(line)
        if not self._clients:
            self._leaving.set()

    def _reply(self, line: protocol.Channel, request: dict[str, Any]) -> None:
        method = request["method"]
        with suppress(OSError):
            if method in ("is_warm", "warm_up"):
                protocol.send(line, {"result": self._services.is_warm})
            if method == "warm_up":
                self._work("load", {})
            elif method != "is_warm":
                protocol.send(line, self._work(method, request["arguments"]))

    def _work(self, method: str, arguments: dict[str, Any]) -> dict[str, Any]:
        with self._working:
            if self._leaving.is_set():
                return {"leaving": True}
            try:
                return {"result": self._services.methods[method](**arguments)}
            except HabitusError as error:
                return {"error": type(error).__name__, "message": str(error)}
            except Exception as error:
                log.exception("%s failed", method)
                message = f"The worker failed ({type(error).__name__}); see {self._store.paths.logs / 'worker.log'}."
                return {"error": "HabitusError", "message": message}
            finally:
                self._last_work = time.monotonic()
