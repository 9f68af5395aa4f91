"""Turns a memory's text into tokens: what part each stretch plays in a rule, such as "not", a program or a path."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from habitus.text.strings import CJK, normalize

_LETTER = rf"[^\W{CJK}]"
_END = r"(?!(?<=[a-z])[-/.]?[a-z_])"
"""A word's end. One with accents needs none: cut short, it loses to the longer unknown word."""
_PATH = re.compile(r"(?:[a-z0-9_*~.@-]*/)+[a-z0-9_*.@-]*(?<!\.)|[a-z0-9_*.-]*\.[a-z][a-z0-9_*-]*")
_CODE = re.compile(r"`([^`]+)`")
_COMMAND = re.compile(r"[\w./-]+(?: [\w./:=@-]+)*", re.ASCII)
_PUNCTUATION = {",": ",，(（)）—–", ".": ".。!！;；\n", ":": ":：", "l": "?？"}
_UNKNOWN = re.compile(rf"{_LETTER}+(?:['-]{_LETTER}+)*|.", re.DOTALL)


class Token(NamedTuple):
    part: str
    """A letter of `data/wording.toml`; or `a` an action, `p` a program, `x` a path, `?` unknown, or punctuation."""
    value: str
    """An action's name; else the text."""


@cache
def data(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(f"data/{name}.toml").read_text(encoding="utf-8"))


def may_be_checked(text: str) -> bool:
    """A quick sieve, which spares most memories the rest."""
    return bool(_subjects().search(normalize(text)))


def tokens(text: str) -> list[Token]:
    lowered = text.lower().replace("’", "'")
    # Flags and paths keep their case, which a few letters' lower case would shift.
    written = text if len(text) == len(lowered) else lowered
    plain = lowered.isascii()
    for pattern, replacement in data("wording")["unaccented"] if plain else ():
        if (changed := re.sub(pattern, replacement, lowered)) != lowered:
            written = lowered = changed
    found: list[Token] = []
    at = 0
    while at < len(lowered):
        if lowered[at] in " \t\"'“”「」" or lowered.startswith("**", at):
            at += 2 if lowered[at] == "*" else 1
            continue
        if code := _CODE.match(written, at):
            token, at = _code(code[1].strip(), after_run=bool(found) and found[-1].part == "v"), code.end()
        else:
            token, at = max(_readings(lowered, written, at, plain), key=lambda reading: reading[1])
        if token.part != "-":
            found.append(token)
    return found


def _readings(lowered: str, written: str, at: int, plain: bool) -> Iterator[tuple[Token, int]]:
    """Each way to read what starts at `at`, with its end."""
    for part, name, pattern in _lexicon(plain):
        if found := pattern.match(lowered, at):
            yield Token(part, name or written[at : found.end()]), found.end()
    paths = data("wording")["paths"]
    if found := re.compile(paths["lockfile"]).match(lowered, at):
        yield Token("x", "lockfile"), found.end()
    folder = re.compile(normalize(paths["folder"]) if plain else paths["folder"]).match(lowered, at)
    if folder and (name := folder[1] or folder[2]) not in paths["no_name"].split():
        yield Token("x", name.rstrip("/.") + "/"), folder.end()
    if found := _PATH.match(lowered, at) or re.compile(f"(?:{paths['bare']}){_END}").match(lowered, at):
        yield Token("x", written[at : found.end()]), found.end()
    mark = "," if lowered.startswith("- ", at) else lowered[at]
    part = next((part for part, marks in _PUNCTUATION.items() if mark in marks), "?")
    end = unknown.end() if (unknown := _UNKNOWN.match(lowered, at)) else at + 1
    yield Token(part, lowered[at:end]), end


def _code(text: str, *, after_run: bool) -> Token:
    """What stands between backticks."""
    inner = tokens(text)
    if len(inner) == 1 and inner[0].part in ("a" if after_run else "ax"):
        return inner[0]
    is_command = after_run or text.partition(" ")[0] in data("commands")["programs"].split()
    return Token("p" if is_command and _COMMAND.fullmatch(text) else "?", text)


@cache
def _lexicon(plain: bool) -> list[tuple[str, str, re.Pattern[str]]]:
    """Each part, an action's name, and a pattern. With `plain`, for text that was typed without accents."""
    commands = data("commands")
    programs, subcommands = ("|".join(commands[name].split()) for name in ("programs", "subcommands"))
    entries = [("a", name, action["said"]) for name, action in commands["actions"].items()]
    entries.append(("p", "", [rf"(?:{programs}){_END}(?: (?:{subcommands}|--?[a-z][a-z-]*){_END})*"]))
    entries += [(key[0], "", patterns) for key, patterns in data("wording")["words"].items()]
    return [
        (part, name, re.compile(f"(?:{normalize(pattern) if plain else pattern}){_END}"))
        for part, name, patterns in entries
        for pattern in patterns
        if not plain or re.search("[a-z/]", normalize(pattern))
    ]


@cache
def _subjects() -> re.Pattern[str]:
    commands, paths = data("commands"), data("wording")["paths"]
    said = [pattern for action in commands["actions"].values() for pattern in action["said"]]
    named = normalize("|".join([*said, paths["lockfile"], paths["bare"], "folder|dir|thư mục|目录|文件夹"]))
    return re.compile(rf"[/`]|\.[a-z]|{named}|(?<![a-z])(?:{'|'.join(commands['programs'].split())})(?![a-z])")
