"""How a client and the worker find each other and talk: JSON over a private socket or named pipe."""

from __future__ import annotations

import hashlib
import json
import os
import sys
import tempfile
from typing import Any, Protocol

from habitus.config import Settings
from habitus.extractors.version import extractor_version
from habitus.system.paths import Paths
from habitus.version import VERSION

LOCK = "worker"
_LONGEST_SOCKET_PATH = 100


class Channel(Protocol):
    def send_bytes(self, data: bytes, /) -> None: ...
    def recv_bytes(self) -> bytes: ...
    def poll(self, timeout: float | None, /) -> bool: ...
    def close(self) -> None: ...


def send(channel: Channel, message: object) -> None:
    channel.send_bytes(json.dumps(message).encode())


def receive(channel: Channel) -> Any:
    return json.loads(channel.recv_bytes())


def password(key: str) -> bytes:
    """Only a process that can open the store can talk to its worker."""
    return hashlib.blake2b(key.encode(), person=b"habitus-worker").digest()


def build(settings: Settings) -> list[str]:
    """A running worker is of use only if this is the same for it."""
    return [VERSION, extractor_version(), model_of(settings)]


def model_of(settings: Settings) -> str:
    """The model's name, or its folder's whole path: the worker has another working folder."""
    model = settings.embedding.model
    return os.path.abspath(model) if os.path.isdir(model) else model


def new_address(paths: Paths) -> str:
    if sys.platform == "win32":
        return rf"\\.\pipe\habitus-{os.urandom(8).hex()}"
    address = str(paths.state / "worker.sock")
    if len(os.fsencode(address)) > _LONGEST_SOCKET_PATH:
        short = "/tmp" if os.access("/tmp", os.W_OK) else None
        return os.path.join(tempfile.mkdtemp(prefix="habitus-", dir=short), "worker.sock")
    return address


def announcement(paths: Paths) -> str:
    """The file in which a running worker gives its address and process id."""
    return str(paths.state / "worker.json")
