"""Identifiers that come out the same on every machine. They are part of the stored formats, so they never change."""

from __future__ import annotations

import hashlib
import re
import unicodedata
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from habitus.model import Event, Finding, Origin, Statement

# Signs that change a meaning stay: `C++` is not `C#`.
_WORD = re.compile(r"[\w+#<>=]+")


def _digest(*parts: object) -> str:
    return hashlib.blake2b("\0".join(map(str, parts)).encode("utf-8", "replace"), digest_size=12).hexdigest()


def message_key(tool: str, key: str) -> str:
    return _digest("message", tool, key)


def statement_of(finding: Finding, message: Event, origin: Origin, device: str) -> Statement:
    from habitus.model import Statement

    return Statement(
        **dict(finding),
        key=_digest("statement", message.key, finding.start, finding.end, fingerprint(finding.text)),
        message=message.key,
        quote=message.text[finding.start : finding.end],
        origin=origin,
        tool=message.tool,
        session=message.session,
        project=message.project,
        at=message.at,
        device=device,
    )


def fingerprint(text: str) -> str:
    """The same for wordings that differ only in case, spacing and punctuation."""
    return _digest("words", *_WORD.findall(unicodedata.normalize("NFC", text).lower()) or [text])
