"""This machine's place among the person's others. It lies outside the database, so a restore revives no removed one."""

from __future__ import annotations

import shutil
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from habitus.errors import HabitusError
from habitus.store.keys.keychain import ask_keyring, drop_from_keyring, keyring_keeps
from habitus.system.files import write_atomic
from habitus.system.paths import Paths

_CURE = "Run `habitus devices leave`, and join again."


class Member(BaseModel):
    model_config = ConfigDict(defer_build=True)

    name: str
    public_key: str
    sequence: int = 0
    heard: datetime | None = None
    left: bool = False


class Pairing(BaseModel):
    model_config = ConfigDict(defer_build=True)

    place: str
    me: str
    members: dict[str, Member]
    in_keyring: bool = False


def pairing_folder(paths: Paths) -> Path:
    return paths.state / "devices"


def load_pairing(paths: Paths) -> Pairing | None:
    file = pairing_folder(paths) / "pairing.json"
    try:
        return Pairing.model_validate_json(file.read_bytes())
    except FileNotFoundError:
        return None
    except ValueError:
        raise HabitusError(f"{file} is damaged. Delete it, and run `habitus devices join` again.") from None


def save_pairing(paths: Paths, pairing: Pairing) -> None:
    write_atomic(pairing_folder(paths) / "pairing.json", pairing.model_dump_json())


def load_secret(paths: Paths, pairing: Pairing) -> str:
    file = _secret_file(paths)
    secret = ask_keyring(_account(pairing)) if pairing.in_keyring else file.exists() and file.read_text("utf-8")
    if not secret:
        raise HabitusError(f"The key shared with your other machines is missing. {_CURE}")
    return secret


def save_secret(paths: Paths, pairing: Pairing, secret: str) -> None:
    pairing.in_keyring = keyring_keeps(_account(pairing), secret)
    if pairing.in_keyring:
        _secret_file(paths).unlink(missing_ok=True)
    else:
        write_atomic(_secret_file(paths), secret)


def drop_pairing(paths: Paths) -> None:
    if (pairing := load_pairing(paths)) and pairing.in_keyring:
        drop_from_keyring(_account(pairing))
    shutil.rmtree(pairing_folder(paths), ignore_errors=True)


def _account(pairing: Pairing) -> str:
    return f"devices-{pairing.me}"


def _secret_file(paths: Paths) -> Path:
    return pairing_folder(paths) / "devices.key"
