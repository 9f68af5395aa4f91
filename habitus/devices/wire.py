"""The two kinds of file on the transport: a member's signed head, and the parts that it names."""

from __future__ import annotations

import hashlib
import re
import zlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import datetime
from typing import Literal, NamedTuple

from nacl.exceptions import CryptoError
from nacl.public import SealedBox
from nacl.secret import Aead
from nacl.signing import VerifyKey
from pydantic import ConfigDict, TypeAdapter

from habitus.devices.keys import GroupKey, Keys, member_id
from habitus.model import Record, Statement, Verdict
from habitus.store.tables.projects import Checkout
from habitus.store.tables.spaces import SpaceFolder

VERSION = 2
"""Of the files that we write. Those of every earlier version are read too."""
HEAD = "head"
PART_NAME = re.compile(r"[0-9a-f]{32}")
MEMBER_NAME = re.compile(r"[0-9a-f]{16}")
MAGIC = b"habitus-devices "
MOST_BYTES = 64_000_000

_PUBLIC_KEY_BYTES = 32
_GRANT = TypeAdapter(list[GroupKey])
Fault = Literal["damaged", "newer", "foreign"]


class BadFileError(Exception):
    def __init__(self, fault: Fault) -> None:
        self.fault = fault


class Manifest(Record):
    name: str
    sequence: int
    at: datetime
    parts: tuple[str, ...]
    keys: tuple[GroupKey, ...]
    members: dict[str, str]
    """The name of each member that it knows, by public key."""
    left: bool = False


class TravellingHandoff(Record):
    device: str
    root: str
    payload: str


class Item(Record):
    """Exactly one field is set."""

    statement: Statement | None = None
    verdict: Verdict | None = None
    project: Checkout | None = None
    handoff: TravellingHandoff | None = None
    space: SpaceFolder | None = None
    withdrawn: str | None = None
    """The key of a statement that its writer takes back. Merely no longer offering one deletes nothing."""

    @property
    def name(self) -> str:
        if self.statement:
            return f"statement {self.statement.key}"
        if self.verdict:
            return f"verdict {self.verdict.id}"
        if self.withdrawn:
            return f"withdrawn {self.withdrawn}"
        if self.space:
            return f"space {self.space.folder}"
        if self.handoff:
            return f"handoff {self.handoff.device} {self.handoff.root}"
        return f"project {self.project.device} {self.project.root}" if self.project else "unknown"


class _Envelope(Record):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    grants: dict[str, bytes]
    manifest: bytes


class Head(NamedTuple):
    """A head whose signature holds. Whether its writer belongs is not yet known."""

    public_key: str
    envelope: _Envelope
    version: int

    def grant(self, keys: Keys) -> list[GroupKey]:
        """The keys that it hands to this machine."""
        sealed = self.envelope.grants.get(member_id(keys.public_key), b"")
        with suppress(CryptoError, ValueError):
            return _GRANT.validate_json(SealedBox(keys.signing_key.to_curve25519_private_key()).decrypt(sealed))
        return []

    def manifest(self, keys: Iterable[GroupKey]) -> tuple[Manifest, str]:
        """With the secret that opened it."""
        data, secret = _open(self.envelope.manifest, keys, self.public_key, self.version)
        try:
            return Manifest.model_validate_json(data), secret
        except ValueError:
            raise BadFileError("newer") from None


def write_head(manifest: Manifest, keys: Keys) -> bytes:
    others = [public for public in manifest.members if public != keys.public_key] if keys.removed else []
    grants = {
        member_id(public): SealedBox(VerifyKey(bytes.fromhex(public)).to_curve25519_public_key()).encrypt(
            _GRANT.dump_json(keys.group)
        )
        for public in others
    }
    envelope = _Envelope(grants=grants, manifest=_seal(manifest.model_dump_json().encode(), keys))
    return _bound(keys.public_key, VERSION) + bytes(keys.signing_key.sign(envelope.model_dump_json().encode()))


def read_head(member: str, data: bytes) -> Head:
    version, body = _split(data)
    public, signed = body[:_PUBLIC_KEY_BYTES], body[_PUBLIC_KEY_BYTES:]
    try:
        head = Head(public.hex(), _Envelope.model_validate_json(VerifyKey(public).verify(signed)), version)
    except (CryptoError, ValueError):
        raise BadFileError("damaged") from None
    if member_id(head.public_key) != member:
        raise BadFileError("foreign")
    return head


def write_part(lines: Iterable[bytes], keys: Keys) -> bytes:
    return _first_line(VERSION) + _seal(b"\n".join(lines), keys)


def part_name(data: bytes) -> str:
    """The hash of its ciphertext, so the signed head vouches for every byte."""
    return hashlib.blake2b(data, digest_size=16).hexdigest()


def read_part(name: str, data: bytes, public_key: str, keys: Keys) -> list[Item]:
    version, body = _split(data)
    if part_name(data) != name:
        raise BadFileError("damaged")
    lines = _open(body, keys.group, public_key, version)[0].split(b"\n")
    try:
        return [Item.model_validate_json(line) for line in lines]
    except ValueError:
        raise BadFileError("newer") from None


def lines_of(items: Iterable[Item]) -> Mapping[str, bytes]:
    return {item.name: item.model_dump_json(exclude_defaults=True).encode() for item in items}


def _first_line(version: int) -> bytes:
    return MAGIC + b"%d\n" % version


def _split(data: bytes) -> tuple[int, bytes]:
    """A file's version, and what follows its first line."""
    if not (line := re.match(re.escape(MAGIC) + rb"([1-9]\d{0,8})\n", data)):
        raise BadFileError("damaged")
    if int(line[1]) > VERSION:
        raise BadFileError("newer")
    return int(line[1]), data[line.end() :]


def _seal(data: bytes, keys: Keys) -> bytes:
    cipher = Aead(bytes.fromhex(keys.current().secret))
    return bytes(cipher.encrypt(zlib.compress(data), _bound(keys.public_key, VERSION)))


def _open(sealed: bytes, keys: Iterable[GroupKey], public_key: str, version: int) -> tuple[bytes, str]:
    for key in keys:
        with suppress(CryptoError, ValueError, zlib.error):
            packed = Aead(bytes.fromhex(key.secret)).decrypt(sealed, _bound(public_key, version))
            return zlib.decompressobj().decompress(packed, MOST_BYTES), key.secret
    raise BadFileError("foreign")


def _bound(public_key: str, version: int) -> bytes:
    """Ties a ciphertext to its format and its writer, so that nobody can sign it as their own."""
    return _first_line(version) + bytes.fromhex(public_key)
