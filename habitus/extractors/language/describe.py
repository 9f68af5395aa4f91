"""A statement's kind, scope, importance, tags and profile fields, by rules alone."""

from __future__ import annotations

from collections.abc import Callable

from habitus.extractors.language.files import captured, search
from habitus.extractors.language.private_names import private_name_in
from habitus.extractors.language.rules import Reading, read
from habitus.extractors.language.vocabulary import language_code, tags_of
from habitus.model import Finding, Importance, Kind, Scope

LANGUAGE_KEY = "communication.language"


def describe(text: str, kind: Kind | None = None) -> Finding:
    """`text` as an active finding, word for word."""
    reading = read(text)
    kind = kind or stated_kind(reading) or "preference"
    return finding_of(reading, kind, stated_scope(reading, kind) or "user").model_copy(
        update={"text": text, "end": len(text)}
    )


def finding_of(reading: Reading, kind: Kind, scope: Scope, topic: Callable[[], str] = str) -> Finding:
    return Finding(
        start=0,
        end=len(reading.text),
        text=reading.text,
        kind=kind,
        scope=scope,
        strength="active",
        score=1.0,
        importance=_importance(reading, kind),
        tags=tags_of(reading.text, topic() if kind == "decision" else ""),
        profile=profile_of(reading, kind),
        revises=reading.has("revises"),
        corrects=reading.has("correction"),
        about_machine=reading.has("machine"),
    )


def stated_kind(reading: Reading) -> Kind | None:
    if reading.has("identity", "machine"):
        return "identity"
    if reading.has("decided"):
        return "decision"
    if reading.has("standing", "always", "taste"):
        return "preference"
    return None


def stated_scope(reading: Reading, kind: Kind, project_name: str | None = None) -> Scope | None:
    """The scope, where the words or the kind settle it. What names a client stays where it was said."""
    if reading.has("everywhere"):
        return "user"
    if private_name_in(reading.text, project_name, about_person=kind == "identity") is not None:
        return "project"
    if kind == "identity":
        return "user"
    if kind == "decision" or reading.has("this_project", "convention"):
        return "project"
    return "user" if reading.has("manner") else None


def profile_of(reading: Reading, kind: Kind | None = None) -> dict[str, str]:
    profile = {}
    if reading.has("identity") or kind == "identity":
        profile = {key: captured(found) for key in ("name", "role") if (found := search(key, reading.text))}
    if asked := search("reply_language", reading.text):
        refused = read(reading.text[: asked.end()]).has("prohibition")
        if not refused and (code := language_code(captured(asked))):
            profile[LANGUAGE_KEY] = code
    return profile


def _importance(reading: Reading, kind: Kind) -> Importance:
    if reading.has("emphasis", "identity") or (kind == "decision" and reading.has("decided")):
        return "high"
    return "low" if reading.has("mild") else "normal"
