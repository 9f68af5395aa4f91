"""Checks of the Python API's arguments, so that a mistake is named where it is made."""

from __future__ import annotations

from habitus.errors import HabitusError


def check_text(argument: str, value: object) -> None:
    if not isinstance(value, str):
        raise HabitusError(f"{argument} must be text, not {type(value).__name__}.")


def check_choice(argument: str, value: object, allowed: tuple[str | None, ...]) -> None:
    if value not in allowed:
        raise HabitusError(f"{argument} must be one of {', '.join(filter(None, allowed))}, not {value!r}.")


def check_count(argument: str, value: object) -> None:
    if value is not None and (not isinstance(value, int) or value < 1):
        raise HabitusError(f"{argument} must be a whole number above 0, not {value!r}.")
