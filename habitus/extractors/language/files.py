"""The language files, compiled on first use. A file in `languages/` is all that a language needs."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from typing import Any

from habitus.text.strings import normalize

REMEMBERED = 4000
"""How many texts' readings are kept. A batch's sentences are read to be judged, to be stored and to be compared."""

_MACRO = re.compile(r"\{([a-z_]+)\}")
_ACCENTED = re.compile("[à-ỹ]")
_GROUP_NAME = re.compile(r"\(\?P<(\w+)>")


def listed(entry: str) -> list[str]:
    """The items of a comma-separated entry."""
    return [item.strip() for item in entry.split(",") if item.strip()]


class Language:
    def __init__(self, data: dict[str, Any]) -> None:
        self.data = data
        self.code: str = data["code"]
        self.spaced: bool = data.get("spaced", True)
        self.accents_optional: bool = data.get("accents_optional", False)
        self.detect = re.compile(data["detect"].replace("\n", ""), re.IGNORECASE)
        self.letters = re.compile(data["letters"], re.IGNORECASE)
        self._patterns: dict[str, re.Pattern[str]] = {}

    @cached_property
    def rules(self) -> dict[str, re.Pattern[str]]:
        """They read the output of `respell`."""
        return {name: re.compile(self._source(rule["patterns"])) for name, rule in self.data["rules"].items()}

    def pattern(self, name: str) -> re.Pattern[str]:
        """An entry of [patterns]. These read the text as it was typed."""
        if name not in self._patterns:
            source = self._source(self.data["patterns"][name])
            self._patterns[name] = re.compile(source, re.IGNORECASE | re.MULTILINE)
        return self._patterns[name]

    def respell(self, lowered: str) -> str:
        """`lowered` with shorthand and slips of the finger put right."""
        variants, pattern = self._spelling
        for word, source in self.data.get("respell", {}).items():
            lowered = re.sub(source, word, lowered)
        return pattern.sub(lambda found: variants[found[0]], lowered)

    @cached_property
    def _spelling(self) -> tuple[dict[str, str], re.Pattern[str]]:
        variants = {slip: word for word in self.data.get("typo_prone", "").split() for slip in _slips(word)}
        variants |= {variant: word for word, entry in self.data["spelling"].items() for variant in listed(entry)}
        source = "|".join(map(re.escape, sorted(variants, key=len, reverse=True)))
        return variants, re.compile(rf"(?<![\w'./-])(?:{source})(?![\w'/-])" if self.spaced else source)

    def _source(self, patterns: Iterable[str]) -> str:
        words = self.data["words"] | {"tool": _tool_names()}
        source = "|".join(f"(?:{pattern})" for pattern in patterns)
        source = _MACRO.sub(lambda found: f"(?:{words[found[1]]})", source).replace("\n", "")
        # A group's name may come back in several alternatives; `captured` undoes the numbering.
        source = _GROUP_NAME.sub(lambda found: f"(?P<{found[1]}_{found.start()}>", source)
        return _ACCENTED.sub(_with_bare_letter, source) if self.accents_optional else source


@cache
def topic_file() -> dict[str, dict[str, str]]:
    return tomllib.loads((files(__package__) / "data" / "topics.toml").read_text("utf-8"))


@cache
def _tool_names() -> str:
    values = [value for topic in topic_file().values() if not topic.get("plain") for value in listed(topic["values"])]
    names = {name for value in values for name in value.split("|") if name[0] != "~"}
    return "(?:" + "|".join(re.escape(name).replace("\\ ", "[ ._-]?") for name in sorted(names)) + ")(?![a-z])"


def _with_bare_letter(found: re.Match[str]) -> str:
    return f"[{found[0]}{normalize(found[0])}]" if found[0].islower() else found[0]


def _slips(word: str) -> Iterator[str]:
    for at in range(1, len(word) - 1):
        yield word[:at] + word[at + 1 :]
        yield word[:at] + word[at + 1] + word[at] + word[at + 2 :]


def captured(found: re.Match[str]) -> str:
    """The text of the named group that took part in the match."""
    return next(value for value in found.groupdict().values() if value)


@cache
def languages() -> tuple[Language, ...]:
    paths = sorted((files(__package__) / "languages").iterdir(), key=lambda path: path.name)
    return tuple(Language(tomllib.loads(path.read_text("utf-8"))) for path in paths if path.name.endswith(".toml"))


@lru_cache(maxsize=REMEMBERED)
def languages_of(text: str) -> tuple[Language, ...]:
    """Every language that may be in `text`, since people mix them."""
    return tuple(language for language in languages() if language.detect.search(text))


def main_language(text: str) -> str:
    """The code of its language. English words turn up in every other, so English is the last guess."""
    return next((language.code for language in languages_of(text) if language.code != "en"), "en")


def search(name: str, text: str) -> re.Match[str] | None:
    """The first match of a [patterns] entry, in any language of `text`."""
    return next((found for language in languages_of(text) if (found := language.pattern(name).search(text))), None)


@lru_cache(maxsize=REMEMBERED)
def respelled(text: str) -> str:
    """Lower case, single spaces and standard spelling."""
    plain = " ".join(text.lower().replace("’", "'").replace("**", "").split())
    for language in languages_of(text):
        plain = language.respell(plain)
    return plain
