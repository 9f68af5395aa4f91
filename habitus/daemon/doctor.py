"""Checking every part, and naming the cure for each fault."""

from __future__ import annotations

import shutil
from collections.abc import Callable, Generator, Iterator
from typing import Literal

from habitus.config import load_settings
from habitus.core.facade import Habitus
from habitus.core.health import daemon_state, log_warnings
from habitus.daemon.control import Control
from habitus.errors import HabitusError
from habitus.ingest.settings_check import check_sources
from habitus.model import Record
from habitus.store.index import matches_manifest
from habitus.store.keys.key import key_location, load_key
from habitus.system.paths import Paths

_LEAST_FREE_BYTES = 200_000_000


class Check(Record):
    name: str
    result: Literal["ok", "warning", "fault"]
    detail: str


def examine(paths: Paths) -> Iterator[Check]:
    """A part that depends on a faulty one is not checked."""
    if (yield from _check("config", lambda: _config(paths))) & (yield from _check("key", lambda: _key(paths))):
        yield from _open_store(paths)
    free = shutil.disk_usage(paths.home if paths.home.exists() else paths.home.anchor).free
    if free < _LEAST_FREE_BYTES:
        yield Check(name="disk", result="fault", detail=f"Only {free // 1_000_000} MB are free. Free some space.")
    yield from _service(paths)


def _check(name: str, test: Callable[[], str]) -> Generator[Check, None, bool]:
    try:
        check = Check(name=name, result="ok", detail=test())
    except (HabitusError, OSError) as error:
        check = Check(name=name, result="fault", detail=str(error))
    yield check
    return check.result == "ok"


def _config(paths: Paths) -> str:
    load_settings(paths.config)
    return str(paths.config) if paths.config.exists() else "the defaults"


def _key(paths: Paths) -> str:
    load_key(paths)
    return "in the keyring" if key_location(paths) == "keyring" else f"in {paths.key_file}, since there is no keyring"


def _open_store(paths: Paths) -> Iterator[Check]:
    def sound() -> str:
        with Habitus(paths) as habitus:
            habitus.store.db.check()
        return f"{paths.store}, {paths.store.stat().st_size / 1e6:.1f} MB"

    if not (yield from _check("store", sound)):
        return
    with Habitus(paths) as habitus:
        yield from _check("index", lambda: _index(habitus))
        yield from _check("model", lambda: _model(habitus))
        faults, warnings = check_sources(habitus)
        yield from (Check(name="config", result="fault", detail=each) for each in faults)
        yield from (Check(name="config", result="warning", detail=each) for each in warnings)
        for name, states in habitus.store.logs.by_source().items():
            yield from (
                Check(name=f"{name} logs", result="warning", detail=each) for each in log_warnings(name, states)
            )
        for name, state in habitus.connections.states().items():
            yield from (Check(name=name, result="fault", detail=str(problem)) for problem in state.problems)
            if state.awaiting:
                yield Check(name=name, result="warning", detail=state.awaiting)
            elif state.connected and not state.problems:
                yield Check(name=name, result="ok", detail="connected")


def _index(habitus: Habitus) -> str:
    whole = habitus.worker.is_running() or matches_manifest(habitus.paths.index) or not habitus.store.memories.counts()
    habitus.worker.call("upkeep")
    return "up to date" if whole else "it was missing or damaged, and has been rebuilt"


def _model(habitus: Habitus) -> str:
    habitus.worker.call("load")
    return habitus.settings.embedding.model


def _service(paths: Paths) -> Iterator[Check]:
    service, state = Control(paths).installed(), daemon_state(paths)
    if service and state.running:
        yield Check(name="service", result="ok", detail=f"{service.title}, running as process {state.pid}")
    elif service:
        cure = "Run `habitus daemon install` again; `habitus daemon logs` may say why."
        yield Check(name="service", result="fault", detail=f"The {service.title} is installed but not running. {cure}")
    else:
        yield Check(name="service", result="warning", detail="Nothing starts at login. Run `habitus daemon install`.")
    yield from (Check(name="daemon", result="fault", detail=problem) for problem in state.problems.values())
