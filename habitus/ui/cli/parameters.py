"""Declaring a command's parameters without typer, whose import, with pydantic's, takes longer than a quick command.

`Option` and `Argument` take what typer's do. `plain_call` reads the plainest command lines from them; all others, and
so every mistake, the help and completion, are left to typer.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

Command = Callable[..., None]

_UNDERSTOOD = {"help", "metavar", "show_default", "autocompletion", "min", "max"}
_EXPANDED_ON_WINDOWS = "[*?[~%$]"


class _Parameter:
    def __init__(self, *flags: str, **details: Any) -> None:
        self.flags, self.details = flags, details


class Option(_Parameter):
    pass


class Argument(_Parameter):
    pass


def declare_to_typer(command: Command) -> None:
    import typer

    for name, (kind, declared) in _declared(command).items():
        make: Any = typer.Option if isinstance(declared, Option) else typer.Argument
        command.__annotations__[name] = Annotated[kind, make(*declared.flags, **declared.details)]


def plain_call(command: Command, words: Sequence[str]) -> dict[str, Any] | None:
    """The arguments that typer would pass, defaults apart; None unless that is certain."""
    parameters = _declared(command)
    if len(parameters) != command.__code__.co_argcount:
        return None
    if any(declared.details.keys() - _UNDERSTOOD for _, declared in parameters.values()):
        return None
    unfilled = [name for name, (_, declared) in parameters.items() if isinstance(declared, Argument)]
    flags = {
        flag: (name, not negated)
        for name, (_, declared) in parameters.items()
        if isinstance(declared, Option)
        for spelling in declared.flags or ["--" + name.replace("_", "-")]
        for negated, flag in enumerate(spelling.split("/"))
    }
    given: dict[str, Any] = {}
    rest = iter(words)
    for word in rest:
        if None in given.values():
            break
        if word in flags:
            name, value = flags[word]
            kind, declared = parameters[name]
            given[name] = value if _required(kind) is bool else _value(next(rest, ""), kind, declared)
        elif unfilled:
            name = unfilled.pop(0)
            given[name] = _value(word, *parameters[name])
        else:
            return None
    return None if unfilled or None in given.values() else given


@cache
def _declared(command: Command) -> dict[str, tuple[Any, _Parameter]]:
    """Cached, since `declare_to_typer` replaces the annotations."""
    hints = {name: get_args(hint) for name, hint in get_type_hints(command, include_extras=True).items()}
    return {name: (hint[0], hint[-1]) for name, hint in hints.items() if hint and isinstance(hint[-1], _Parameter)}


def _required(kind: Any) -> Any:
    return (
        next(each for each in get_args(kind) if each is not NoneType)
        if get_origin(kind) in (Union, UnionType)
        else kind
    )


def _value(word: str, kind: Any, declared: _Parameter) -> object:
    if (
        not word
        or word[0] == "-"
        or not word.isprintable()
        or (os.name == "nt" and re.search(_EXPANDED_ON_WINDOWS, word))
    ):
        return None
    kind = _required(kind)
    if kind is str or (get_origin(kind) is Literal and word in get_args(kind)):
        return word
    if kind is Path and os.access(word, os.R_OK):
        return Path(word)
    if kind is int and re.fullmatch("[0-9]{1,9}", word):
        number = int(word)
        return number if declared.details.get("min", number) <= number <= declared.details.get("max", number) else None
    return None
