"""The store's key: in the system keyring, or in a private file where there is none."""

from __future__ import annotations

import hashlib
import json
import os
import re
from dataclasses import asdict, dataclass
from pathlib import Path

from habitus.errors import HabitusError
from habitus.store.db.errors import KeyLostError
from habitus.store.db.locks import locked
from habitus.store.keys.keychain import ask_keyring, backend_holding, drop_from_keyring, keyring_keeps
from habitus.system.files import decode, write_atomic
from habitus.system.paths import Paths

_CURE = "Put it back with `habitus key restore FILE`, or start again from the logs with `habitus restore --empty`."


@dataclass(frozen=True)
class _KeyNote:
    """Lies beside the store. The check tells a wrong key from a damaged store."""

    account: str | None
    check: str
    backend: str | None = None


def load_key(paths: Paths) -> str:
    """The key as 64 hex digits. One is made only while there is no store."""
    if not paths.store.exists():
        with locked(paths, "key"):
            try:
                return _existing_key(paths)
            except KeyLostError:
                if paths.store.exists():
                    raise
                return keep_key(paths, new_key())
    return _existing_key(paths)


def key_location(paths: Paths) -> str:
    note = _read_note(paths)
    return "keyring" if note and note.account else "file"


def new_key() -> str:
    return os.urandom(32).hex()


def keep_key(paths: Paths, key: str) -> str:
    account = f"store-{_check(key)}"
    if keyring_keeps(account, key):
        write_atomic(_note_path(paths), json.dumps(asdict(_KeyNote(account, _check(key), backend_holding(account)))))
        paths.key_file.unlink(missing_ok=True)
    else:
        keep_key_in_file(paths, key)
    return key


def keep_key_in_file(paths: Paths, key: str) -> None:
    write_atomic(paths.key_file, key + "\n")
    write_atomic(_note_path(paths), json.dumps(asdict(_KeyNote(None, _check(key)))))


def put_key_back(paths: Paths, key: str) -> None:
    note = _read_note(paths)
    if note and note.check != _check(key) and paths.store.exists():
        raise HabitusError(f"That is not the key of {paths.store}. For a backup's: `habitus restore FILE --key KEY`.")
    keep_key(paths, key)


def key_files(paths: Paths) -> list[Path]:
    return [paths.key_file, _note_path(paths)]


def delete_key(paths: Paths) -> None:
    note = _read_note(paths)
    if note and note.account:
        drop_from_keyring(note.account)
    for file in key_files(paths):
        file.unlink(missing_ok=True)


def read_key_file(path: Path) -> str:
    key = decode(path.read_bytes(), "replace").strip().lower()
    if not re.fullmatch("[0-9a-f]{64}", key):
        raise KeyLostError(f"{path} does not hold a habitus key, which is 64 hex digits. {_CURE}")
    return key


def _existing_key(paths: Paths) -> str:
    note = _read_note(paths)
    if note and note.account:
        key, place = ask_keyring(note.account, note.backend), "the keyring"
    else:
        key, place = read_key_file(paths.key_file) if paths.key_file.exists() else None, str(paths.key_file)
    if key is None:
        raise KeyLostError(f"The key of {paths.store} is missing from {place}. {_CURE}")
    if note and note.check != _check(key):
        raise KeyLostError(f"The key in {place} is not that of {paths.store}. {_CURE}")
    return key


def _check(key: str) -> str:
    return hashlib.blake2b(key.encode(), digest_size=8, person=b"habitus-check").hexdigest()


def _note_path(paths: Paths) -> Path:
    return paths.home / "store.json"


def _read_note(paths: Paths) -> _KeyNote | None:
    try:
        note = json.loads(_note_path(paths).read_bytes())
        return _KeyNote(note["account"], note["check"], note.get("backend"))
    except (FileNotFoundError, ValueError, TypeError, KeyError):
        return None
