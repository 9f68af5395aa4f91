"""Words the findings that one sentence does not give as they are: with a reason, several in one, or partly private."""

from __future__ import annotations

from habitus.extractors.detect.judge import Explanation, obstacle_to
from habitus.extractors.language.describe import describe
from habitus.extractors.language.files import captured, main_language, search
from habitus.extractors.language.message import Parsed
from habitus.extractors.language.naming import naming_rules
from habitus.extractors.language.private_names import private_name_in
from habitus.extractors.language.retractions import scratches
from habitus.extractors.language.rules import read
from habitus.model import MAX_MEMORY_CHARS, Finding
from habitus.text.credentials import has_credential

_NAMING_SCORE = 0.85
_LONGEST_MESSAGE = 20
_NAME_LEAD_IN = ("at", "for", "on", "with", "of", "in", "from", "the", "ở", "tại", "cho", "của")


def refine(parsed: Parsed, judged: list[Explanation]) -> None:
    """`judged` has one for each of the message's sentences, and is changed in place."""
    for at, (sentence, own) in enumerate(zip(parsed.sentences, judged, strict=True)):
        before = judged[at - 1] if at else None
        if before and scratches(sentence.piece.text):
            before.findings = []
            before.reasons.append("you took it back")
        if (
            before
            and (why := search("reason", sentence.reading.text))
            and _give_reason(before, captured(why), sentence.piece.end)
        ):
            own.findings = []
            own.reasons.append("it is the reason for the sentence before it, and is kept with that")
        elif not obstacle_to(parsed, sentence) and (rules := _naming(parsed, at, own, before.text if before else "")):
            own.findings = rules
            own.reasons.append("it gives a naming rule")
        else:
            own.findings += [part for finding in own.findings if (part := _public_part(finding))]


def _give_reason(decision: Explanation, why: str, end: int) -> bool:
    """The reason joins the line, so that it leaves when the decision is replaced."""
    if len(decision.findings) != 1 or (finding := decision.findings[0]).strength == "hint":
        return False
    joint = (
        "，"
        if main_language(why) == "zh"
        else ", "
        if why.lower().startswith(("because", "vì", "bởi", "tại"))
        else ": "
    )
    text = finding.text.rstrip(".。!！") + joint + why[0].lower() + why[1:]
    safe = "[redacted:" not in why and not has_credential(why)
    if safe and len(text) <= MAX_MEMORY_CHARS and (finding.scope == "project" or private_name_in(why) is None):
        decision.findings = [finding.model_copy(update={"text": text, "end": end})]
    return True


def _naming(parsed: Parsed, at: int, own: Explanation, before: str) -> list[Finding]:
    """Each rule is a memory of its own, so that one can change and the others stay."""
    reading, piece = parsed.sentences[at].reading, parsed.sentences[at].piece
    rules = naming_rules(reading.text, before)
    if (
        not rules
        or reading.doubts - {"product", "vague", "bug"}
        or reading.has("prohibition")
        or main_language(piece.text) != "en"
    ):
        return []
    whole = next(iter(own.findings), None)
    plain = whole and whole.strength == "active" and not whole.by_score
    if plain and len(rules) == 1 and naming_rules(reading.text):
        return []
    # A request to rename one thing is no rule.
    asked = (
        reading.has("standing", "always", "general", "convention", "obligation", "practice", "revises")
        or "names" in reading.plain
    )
    if not (asked or read(before).has("standing", "practice")) or len(parsed.sentences) > _LONGEST_MESSAGE:
        return []
    said = describe(piece.text)
    stated = {"start": piece.start, "end": piece.end, "score": _NAMING_SCORE, "scope": "project"}
    stated |= {"scope_guessed": said.scope == "user"}
    return [describe(rule.line).model_copy(update=stated) for rule in rules]


def _public_part(finding: Finding) -> Finding | None:
    """Of "I'm a backend engineer at Acme", the role still follows the person."""
    if finding.kind != "identity" or finding.scope == "user" or not finding.profile:
        return None
    words = finding.text.split()
    for count in range(len(words) - 1, 1, -1):
        text = " ".join(words[:count]).rstrip(",;")
        last, following = words[count - 1].lower(), words[count].lower()
        at_a_joint = (following in _NAME_LEAD_IN or last[-1] in ",;") and last not in _NAME_LEAD_IN
        if at_a_joint and (part := describe(text)).scope == "user" and part.profile:
            public = {"text": text, "scope": "user", "profile": part.profile, "tags": part.tags}
            return finding.model_copy(update=public)
    return None
