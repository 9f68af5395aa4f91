"""The word lists of each language, compiled on first use. A file in `languages/` is all that a language needs."""

from __future__ import annotations

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from habitus.text.strings import normalize

_MACRO = re.compile(r"\{([a-z_]+)\}")
_SHORT_CHARS = 12

_Choice = tuple[tuple[str, bool], ...]
"""Languages, each with whether its accents were left off."""


@cache
def _languages() -> dict[str, dict[str, Any]]:
    paths = sorted(files(__package__).joinpath("languages").iterdir(), key=lambda path: path.name)
    return {path.name: tomllib.loads(path.read_text(encoding="utf-8")) for path in paths}


class Words:
    """The patterns of the languages that one message is in. They read lower-case text."""

    def __init__(self, choice: _Choice) -> None:
        self._choice = choice
        self._compiled: dict[str, re.Pattern[str]] = {}

    def pattern(self, template: str) -> re.Pattern[str]:
        """Compile `template`, in which `{name}` is any of the phrases under that name."""
        if template not in self._compiled:
            self._compiled[template] = re.compile(_MACRO.sub(lambda name: self._source(name[1]), template))
        return self._compiled[template]

    def named_in(self, table: str, text: str) -> frozenset[str]:
        """Which entries of `table`, such as `acts`, occur in `text`."""
        groups = "|".join(f"(?P<{name}>{{{name}}})" for name in _languages()["en.toml"][table])
        return frozenset(found.lastgroup or "" for found in self.pattern(groups).finditer(text))

    def _source(self, name: str) -> str:
        # Beside Chinese, a borrowed word needs no space around it.
        letter = r"\w" if all(_languages()[file]["spaced"] for file, _ in self._choice) else "[a-z0-9_]"
        sources = []
        for file, bare in self._choice:
            data = _languages()[file]
            entries = data["phrases"] | data["acts"] | data["environments"] | data["checks"]
            phrases = "|".join(data["acts"].values()) if name == "act" else entries.get(name, "")
            if phrases := re.sub(r"\s*\n\s*", "", phrases):
                # `normalize` would also turn `\W` into `\w`.
                phrases = re.sub(r"[^\0-\x7f]+", lambda found: normalize(found[0]), phrases) if bare else phrases
                sources.append(f"(?<!{letter})(?:{phrases})(?!{letter})" if data["spaced"] else phrases)
        return f"(?:{'|'.join(reversed(sources)) or '(?!)'})"


_words = cache(Words)


def lowered(text: str) -> str:
    """`text` as the patterns read it. Its length does not change, except for a few rare capitals."""
    return text.lower() if text.isascii() else text.lower().translate(_variants())


@cache
def _variants() -> dict[int, int]:
    pairs = [("’", "'"), *(data["variants"] for data in _languages().values() if "variants" in data)]
    return {code: plain for old, new in pairs for code, plain in str.maketrans(old, new).items()}


def words_for(text: str) -> Words:
    """The patterns of English, and of each other language that shows in `text`."""
    start, choice = text[:2000].lower(), []
    for file, data in _languages().items():
        if re.search(data["letters"], start):
            choice.append((file, False))
        elif "bare" in data and re.search(data["bare" if len(text) > _SHORT_CHARS else "bare_short"], start):
            choice.append((file, True))
    return _words(tuple(choice))
