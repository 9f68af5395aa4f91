"""A sentence as a row of concepts that are the same in every language."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from itertools import groupby, pairwise
from typing import NamedTuple

from habitus.extractors.language.files import (
    REMEMBERED,
    Language,
    languages,
    languages_of,
    listed,
    respelled,
    topic_file,
)
from habitus.text.strings import CJK, normalize

_NUMBER = rf"\d+(?:\.\d+)*(?:(?![^\W{CJK}])|(?=(?:[ap]m|[kmgt]b|ms|px|[ghms])(?![a-z0-9])))"
_TOKEN = re.compile(rf"{_NUMBER}|[{CJK}]|[^\W_{CJK}]+(?:'[a-z]+|\+\+|#)?|[,;:，；：。(]|\.(?!\S)")
_REDACTED = re.compile(r"\[redacted:[^\]]{0,40}\]")
_CAPITALISED = re.compile(r"(?<=[^.!?] )[A-Z][a-z]+")
_ENDING = re.compile(r"(?<=[a-z]{3})(?:(?<=([bgmnpt]))\1(?:ing|ed)|ings?|ed|ies|es|ys|(?<![su])s|e|y)$")
_DERIVED = re.compile(r"(?<=[a-z]{5})(?:ly|ments?)$")
_UNSTEMMED = re.compile(r"(note|theme|stripe|plane|https|wordy|beginning)s?")
"""Their stems are other words: a note is no "not"."""
_LONGEST_PHRASE = 6
_MOST_TAGS = 5
_READ_CHARS = 600


class Word(NamedTuple):
    said: str
    concept: str
    role: str
    """A key of [grammar], `concept` for a listed word, `number`, or `other`."""

    @property
    def is_content(self) -> bool:
        return self.role in ("concept", "other")


@dataclass(frozen=True)
class Topic:
    name: str
    about: frozenset[str]
    values: frozenset[str]


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    if whole := _UNSTEMMED.fullmatch(word):
        return whole[1]
    return _ENDING.sub("", _DERIVED.sub("", word))


def _key(phrase: str) -> tuple[str, ...]:
    return tuple(map(stem, _TOKEN.findall(phrase)))


def concept_of(name: str) -> str:
    return " ".join(_key(name))


def concepts_of(names: str) -> frozenset[str]:
    return frozenset(map(concept_of, names.split()))


@cache
def topics() -> dict[str, Topic]:
    return {
        name: Topic(
            name,
            concepts_of(entry["about"]),
            frozenset(concept_of(value.partition("|")[0]) for value in listed(entry["values"])),
        )
        for name, entry in topic_file().items()
    }


@cache
def topics_by_value() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for topic in topics().values():
        for value in topic.values:
            found.setdefault(value, []).append(topic.name)
    return found


@cache
def opposites() -> frozenset[frozenset[str]]:
    pairs = tomllib.loads((files(__package__) / "data" / "opposites.toml").read_text("utf-8"))["pairs"]
    return frozenset(frozenset(map(concept_of, pair.split("/"))) for pair in listed(pairs))


@cache
def _ambiguous_names() -> dict[str, str]:
    values = (value.split("|") for entry in topic_file().values() for value in listed(entry["values"]))
    return {name[1:]: concept_of(names[0]) for names in values for name in names if name[0] == "~"}


@cache
def _phrases(spoken: tuple[Language, ...]) -> dict[tuple[str, ...], tuple[str, str]]:
    table: dict[tuple[str, ...], tuple[str, str]] = {}
    for entry in topic_file().values():
        table |= {_key(word): (concept_of(word), "concept") for word in entry["about"].split()}
        for names in (value.split("|") for value in listed(entry["values"])):
            table |= {_key(name): (concept_of(names[0]), "concept") for name in names if name[0] != "~"}
    for language in spoken:
        entries = [
            (phrase, (role, role)) for role, entry in language.data["grammar"].items() for phrase in listed(entry)
        ]
        for name, entry in language.data["concepts"].items():
            entries += [(phrase, (concept_of(name), "concept")) for phrase in (name, *listed(entry))]
        if language.accents_optional:
            table |= {_key(normalize(phrase)): meaning for phrase, meaning in entries}
        table |= {_key(phrase): meaning for phrase, meaning in entries}
    return table


def words_of(text: str) -> list[Word]:
    """The longest listed phrase wins."""
    return list(_words_of(text[:_READ_CHARS]))


@lru_cache(maxsize=REMEMBERED // 4)
def _words_of(text: str) -> list[Word]:
    text = _REDACTED.sub(" ", text)
    table = _phrases(languages_of(text))
    said = _TOKEN.findall(respelled(text))
    stems = tuple(map(stem, said))
    names = {name.lower() for name in _CAPITALISED.findall(text)}
    words: list[Word] = []
    at = 0
    while at < len(said):
        size = min(_LONGEST_PHRASE, len(said) - at)
        while size and stems[at : at + size] not in table:
            size -= 1
        if (
            size == 1
            and said[at] in names
            and words
            and (words[-1].role, table[stems[at : at + 1]][1]) == ("use", "empty")
        ):
            # "We use Make" names a tool.
            words.append(Word(said[at], said[at], "other"))
        elif size:
            concept, role = table[stems[at : at + size]]
            words.append(Word(_joined(said[at : at + size]), concept, "number" if concept.isdigit() else role))
        elif said[at] in _ambiguous_names() and (said[at] in names or (words and words[-1].role == "use")):
            words.append(Word(said[at], _ambiguous_names()[said[at]], "concept"))
        elif [word.role for word in words[-2:]] == ["use", "other"] and {words[-1].said, said[at]} <= names:
            name = f"{words.pop().said} {said[at]}"
            words.append(Word(name, concept_of(name), "other"))
        else:
            role = "number" if said[at].replace(".", "").isdigit() else "other" if said[at][0].isalnum() else "pause"
            words.append(Word(said[at], said[at] if role == "number" else normalize(stems[at]), role))
        at += size or 1
    return _with_omissions_signed(list(_with_joints(words, languages_of(text))))


def concepts_in(text: str) -> frozenset[str]:
    return frozenset(word.concept for word in words_of(text) if word.is_content)


def _with_joints(words: list[Word], spoken: tuple[Language, ...]) -> Iterator[Word]:
    joints = {opener: roles for language in spoken for opener, roles in language.data.get("joints", {}).items()}
    awaited: dict[str, str] = {}
    for before, word in pairwise([Word("", "", "pause"), *words]):
        role = awaited.get(word.said) if before.is_content else None
        yield Word(word.said, role, role) if role else word
        rest = {said: later for said, later in awaited.items() if role and said != word.said and later != role}
        awaited = rest if role or word.role == "pause" else joints.get(word.said, awaited)


def _with_omissions_signed(words: list[Word]) -> list[Word]:
    """To skip a thing is to refuse it, and never to skip it is to ask for it. "Before dropping" names an occasion."""
    signed: list[Word] = []
    for word in words:
        if word.role != "omit":
            signed.append(word)
        elif signed and signed[-1].role == "not":
            signed.pop()
        elif signed and signed[-1].role in ("before", "after", "when"):
            signed.append(word._replace(concept=stem(word.said), role="other"))
        else:
            signed.append(word._replace(role="not"))
    return signed


def _joined(tokens: list[str]) -> str:
    return re.sub(f"(?<=[{CJK}]) (?=[{CJK}])", "", " ".join(tokens))


def language_code(name: str) -> str | None:
    """`vi` for "Vietnamese", "tieng Viet" or "越南语"."""
    codes = {concept_of(key): code for each in languages() for key, code in each.data.get("language_codes", {}).items()}
    return next((codes[word.concept] for word in words_of(name) if word.concept in codes), None)


def tags_of(text: str, topic: str = "") -> tuple[str, ...]:
    """The sentence's key words, listed ones first, then the chief ones of the conversation's topic."""
    own, context = (sorted(_key_phrases(source), key=lambda tag: not tag[1]) for source in (text, topic))
    tags = [tag for tag, _ in own[: _MOST_TAGS - 1] + context[:2]]
    return tuple(dict.fromkeys(tags))[:_MOST_TAGS]


def _key_phrases(text: str) -> Iterator[tuple[str, bool]]:
    """Each phrase, and whether it is a listed one. Syllables and characters between other words form one phrase."""
    spoken = languages_of(text)

    def phrase_length(word: Word) -> int:
        sizes = (each.data["tag_words"] for each in spoken if each.letters.search(word.said))
        return max(sizes, default=1) if word.role == "other" else 0

    for size, group in groupby(words_of(text), key=phrase_length):
        run = [word for word in group if word.is_content]
        for at in range(0, len(run), size or 1):
            part = [word.said for word in run[at : at + (size or 1)]]
            if not size or (len(part) > 1 if size > 1 else len(part[0]) > 2):
                yield _joined(part), not size
