"""What each rule means. The language files say how it is worded; a rule has the same name in all of them."""

from __future__ import annotations

from dataclasses import dataclass

from habitus.extractors.language import languages_of, normalise
from habitus.extractors.wording import lasting_part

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
}
OTHERS = (
    *("general", "practice", "obligation", "wish", "task", "follow_up"),
    *("revises", "this_project", "everywhere", "emphasis", "mild"),
)
NAMES = (*EXPLICIT, *CUES, *DOUBTS, *OTHERS)

# A rule for the assistant may well mention a fault or a page: "From now on tell me if it fails".
_TOLERATED = {
    "standing": {"bug"},
    "always": {"bug"},
    "decided": {"product"},
    "convention": {"product"},
    "identity": {"product", "trial"},
}
_READ_CHARS = 600


@dataclass(frozen=True)
class Reading:
    """What the rules see in one sentence."""

    text: str
    """Without the filler around it."""
    plain: str
    """`text`, normalised."""
    rules: frozenset[str]

    def has(self, *names: str) -> bool:
        return not self.rules.isdisjoint(names)

    @property
    def doubts(self) -> frozenset[str]:
        tolerated = {doubt for name in self.rules for doubt in _TOLERATED.get(name, ())}
        if self.has("decided", "convention", "identity"):
            tolerated.add("vague")
        return self.rules.intersection(DOUBTS) - tolerated

    @property
    def explicit(self) -> bool:
        return self.has(*EXPLICIT) and not self.doubts

    @property
    def reasons(self) -> list[str]:
        doubts = self.doubts
        return [why for name, why in (EXPLICIT | CUES).items() if name in self.rules] + [
            why for name, why in DOUBTS.items() if name in doubts
        ]


def read(sentence: str) -> Reading:
    sentence = sentence[:_READ_CHARS]
    text = lasting_part(sentence)
    plain, whole = normalise(text), normalise(sentence) if text != sentence else None
    rules = {
        name
        for language in languages_of(sentence)
        for name, pattern in language.rules.items()
        if pattern.search(plain) or (whole and name in _SEEN_IN_FILLER and pattern.search(whole))
    }
    return Reading(text, plain, frozenset(rules))


_SEEN_IN_FILLER = {"reminder", "correction", "revises", "emphasis", "go_ahead"}
