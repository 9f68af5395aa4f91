"""What each rule means. The language files say how it is worded; a rule has the same name in all of them."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache

from habitus.extractors.language.files import REMEMBERED, languages_of, respelled, search
from habitus.extractors.language.wording import lasting_part

EXPLICIT = {
    "standing": "it says that it holds from now on",
    "always": "it is an instruction for always or never",
    "taste": "it states a taste",
    "decided": "it states a decision",
    "identity": "it says who you are",
    "machine": "it says what machine you work on",
    "convention": "it states a convention of the project",
}
CUES = {
    "reminder": "it asks to remember something",
    "correction": "it corrects the assistant",
    "contrast": "it puts one thing in place of another",
    "prohibition": "it forbids something",
    "routine": "it names a recurring occasion",
    "tool": "it says what to use",
    "manner": "it says how to answer or work",
    "asks_assistant": "it says what you expect of the assistant",
    "commitment": "it settles something",
    "about_self": "it is about you",
}
DOUBTS = {
    "question": "it is a question",
    "trial": "it is a trial or a guess",
    "one_step": "it is limited to this step",
    "bug": "it reports a fault",
    "product": "it is about the thing being built",
    "vague": "it does not say what it refers to",
    "reported": "it reports what someone else said, or what used to be",
    "go_ahead": "it is only a go-ahead",
    "quotation": "most of it is a quotation",
}
OTHERS = (
    *("general", "practice", "obligation", "wish", "task", "instruction", "chore", "names_tool", "follow_up"),
    *("revises", "this_project", "everywhere", "emphasis", "mild"),
)
NAMES = (*EXPLICIT, *CUES, *DOUBTS, *OTHERS)

# A rule for the assistant may well mention a fault or a page: "From now on tell me if it fails".
_TOLERATED = {
    "standing": {"bug", "product"},
    "always": {"bug"},
    "decided": {"product"},
    "convention": {"product"},
    "identity": {"product", "trial"},
}
_SEEN_IN_FILLER = {"reminder", "correction", "revises", "emphasis", "go_ahead"}
_READ_CHARS = 600


@dataclass(frozen=True)
class Reading:
    """What the rules see in one sentence."""

    text: str
    """Without the filler around it."""
    plain: str
    """The whole sentence, normalised."""
    rules: frozenset[str]

    def has(self, *names: str) -> bool:
        return not self.rules.isdisjoint(names)

    @property
    def doubts(self) -> frozenset[str]:
        tolerated = {doubt for name in self.rules for doubt in _TOLERATED.get(name, ())}
        if self.has("decided", "convention", "identity"):
            tolerated.add("vague")
        if {"always", "practice"} <= self.rules or {"taste", "names_tool"} <= self.rules:
            tolerated.add("product")
        if self.has("quotation") and read(re.split('["“「]', self.text)[0]).has(*EXPLICIT):
            tolerated.add("quotation")
        return self.rules.intersection(DOUBTS) - tolerated

    @property
    def grave_doubts(self) -> frozenset[str]:
        """Those that keep it from being a line. One may well mention the product, or a fault."""
        return self.doubts - {"product", "bug"}

    @property
    def explicit(self) -> bool:
        insisted = self.has("correction") and self.has("prohibition", "manner", "general") and self.has("emphasis")
        noted = self.has("reminder") and self.has("general", "names_tool") and not self.has("wish", "task")
        return (self.has(*EXPLICIT) or insisted or noted) and not self.doubts

    @property
    def reasons(self) -> list[str]:
        doubts = self.doubts
        return [why for name, why in (EXPLICIT | CUES).items() if name in self.rules] + [
            why for name, why in DOUBTS.items() if name in doubts
        ]


@lru_cache(maxsize=REMEMBERED)
def read(sentence: str) -> Reading:
    sentence = sentence[:_READ_CHARS]
    text = lasting_part(sentence)
    plain = respelled(sentence)
    core = plain if text == sentence else respelled(text)
    rules = {
        name
        for language in languages_of(sentence)
        for name, pattern in language.rules.items()
        if pattern.search(plain if name in _SEEN_IN_FILLER else core)
    }
    if "reminder" in rules and search("remember", sentence):
        rules.add("standing")
    if {"revises", "tool"} <= rules and rules & {"contrast", "names_tool"} and search("change_of_mind", sentence):
        rules.add("standing")
    return Reading(text, plain, frozenset(rules))
