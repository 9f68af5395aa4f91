"""Just enough grammar to tell what a clause is for and what it is against."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import dropwhile, pairwise, takewhile

from habitus.extractors.language.vocabulary import Word, words_of

_LEADS_IN = ("when", "before", "after", "purpose", "where")


@dataclass
class Clause:
    words: list[Word] = field(default_factory=list)

    @property
    def concepts(self) -> frozenset[str]:
        return frozenset(word.concept for word in self.words if word.is_content)

    @property
    def without(self) -> bool:
        return self._has("without")

    @property
    def negative(self) -> bool:
        """Two negations cancel: "never commit without asking" asks for asking."""
        return self._has("not") != self.without

    @property
    def is_rule(self) -> bool:
        """As a guess: a remark has few of the vocabulary's words."""
        return sum(word.role == "concept" for word in self.words) > 1

    @property
    def signs(self) -> list[bool]:
        """For each word, whether the clause is for it."""
        wanted, refused_any, refusal = True, False, ""
        signs = []
        for word in self.words:
            if word.role in ("not", "instead"):
                wanted, refusal = False, word.role
            elif word.role == "without":
                wanted = not wanted
            elif refused_any and (word.role == "use" or (word.role, refusal) == ("purpose", "instead")):
                wanted = True
            refused_any |= word.is_content and not wanted
            signs.append(wanted)
        return signs

    @property
    def signed(self) -> list[tuple[str, bool]]:
        """Each concept, and whether the clause is for it."""
        return [(word.concept, sign) for word, sign in zip(self.words, self.signs, strict=True) if word.is_content]

    @property
    def used(self) -> frozenset[str]:
        return frozenset(self._following("use")[:1])

    @property
    def replaced(self) -> frozenset[str]:
        return frozenset(self._following("instead"))

    @property
    def purpose(self) -> frozenset[str]:
        return frozenset(self._following("purpose"))

    @property
    def qualities(self) -> frozenset[str]:
        """Leaves out the first word, which is mostly the verb."""
        pairs = pairwise(list(dropwhile(lambda word: word.role == "empty", self.words))[1:])
        return frozenset(word.concept for word, after in pairs if word.is_content and after.is_content)

    @property
    def placed(self) -> frozenset[str]:
        """The object of "put" or "store", if a place follows."""
        rest = list(dropwhile(lambda word: word.role != "place", self.words))
        thing = list(takewhile(lambda word: word.role != "where", rest))
        return Clause(thing).concepts if len(thing) < len(rest) else frozenset()

    def _has(self, role: str) -> bool:
        return any(word.role == role for word in self.words)

    def _following(self, role: str) -> list[str]:
        """The concepts straight after the last word of that role."""
        start = max((at for at, word in enumerate(self.words) if word.role == role), default=len(self.words))
        run = takewhile(lambda word: word.is_content or word.role == "empty", self.words[start + 1 :])
        return [word.concept for word in run if word.is_content]


def clauses_of(text: str) -> list[Clause]:
    """The main clause comes first, with any condition that leads up to it. A reason is left out."""
    clauses = [Clause()]
    leading = True
    for word in words_of(text):
        current = clauses[-1]
        said = current.concepts
        if word.role == "reason" and said:
            break
        if word.role != "pause":
            current.words.append(word)
        elif not said:
            current.words = [each for each in current.words if each.role == "not" and len(current.words) > 1]
        elif leading and (current.words[0].role in _LEADS_IN or current.words[-1].role in _LEADS_IN):
            leading = False
        else:
            leading = False
            clauses.append(Clause())
    return clauses
