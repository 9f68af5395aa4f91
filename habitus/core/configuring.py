"""Changing one setting in `config.toml`, and leaving the rest of the file as the person wrote it."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path

import tomlkit
from tomlkit.exceptions import TOMLKitError

from habitus.config import Settings, check_settings, read_config, unknown_setting
from habitus.errors import HabitusError
from habitus.system.files import write_atomic


def set_setting(path: Path, key: str, value: object) -> object:
    """Check the value, write it, and return it as written. Text is read as the type that the setting has."""
    section, _, name = key.partition(".")
    usual = asdict(Settings()).get(section, {})
    if name not in usual:
        raise HabitusError(unknown_setting(key))
    if isinstance(value, str) and isinstance(usual[name], list | dict):
        value = _collection(key, value)
    checked = getattr(getattr(check_settings({section: {name: value}}, "That value"), section), name)
    try:
        text = read_config(path)
        document = tomlkit.parse(text.replace("\r\n", "\n"))
        document.setdefault(section, {})[name] = int(checked) if _is_whole(checked) else checked
    except (TOMLKitError, TypeError, ValueError) as error:
        raise HabitusError(f"{path} cannot be read as TOML: {error}. Correct it with `habitus config edit`.") from None
    written = tomlkit.dumps(document)
    write_atomic(path, written.replace("\n", "\r\n") if "\r\n" in text else written)
    return checked


def _collection(key: str, text: str) -> object:
    """A list or a table in TOML, or a list's items with commas between them."""
    if not text.lstrip().startswith(("[", "{")):
        return [item.strip() for item in text.split(",") if item.strip()]
    try:
        return tomlkit.value(text.strip()).unwrap()
    except TOMLKitError as error:
        raise HabitusError(f'{key}: {error}. Write a list as ["a", "b"], or as a,b.') from None


def _is_whole(value: object) -> bool:
    return isinstance(value, float) and value.is_integer()
