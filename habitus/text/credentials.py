"""Finding words that look like a credential, whatever stands around them.

This is the second line of defence, after `redact`. It knows no formats, so it is sometimes wrong, and nothing is erased
on its word alone: a sentence with such a word waits for review, and the word is masked in packs and handoffs.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

MASK = "[masked]"

_WORD = r"[A-Za-z0-9!#$%&*+./?@^_~-]{6,}+"
_ABOUT_ACCESS = (
    r"(?i)passw|passphrase|passcode|\bpwd?\b|credential|\bcreds\b|\b(?:log|sign)(?:ging|ing|ged)?[ -]?(?:in|on)|unlock"
    r"|authenticat|m[aậ]t kh[aẩ]u|[dđ][aă]ng nh[aậ]p|t[aà]i kho[aả]n|密[码碼]|口令|登[录錄陆入]|[账帐]号"
)
_NOT_A_CREDENTIAL = (
    r"(?:[.~]{0,2}/.*|.*\.[a-z][a-z0-9]{0,5}/?|.*/.*/.*[_.-].*"  # a path, file, host or address
    r"|(?:0x|#)?(?:[0-9a-f-]++|[0-9A-F-]++)"  # a hash, id, colour or number
    r"|.*(?:[@#][v^~]?\d++(?:\.[\dx*]++)++.*|@v\d++|@\d\d?|@sha\d++|@[0-9a-f]{7,}+|%(?:20|2F|3[AD]).*|__.*)"
    r"|\d{4}-?\d\d-?\d\dT.*|sha\d++-.*)"
)
_TECHNICAL = (
    r"(?i)(?<![a-z])(?:sha|aes|rsa|[hrep]s|ed|md|crc|argon|oauth|pbkdf|base|utf|latin|iso|rfc|cve|pep|u?int|float|bf|fp"
    r"|x|arm|amd|aarch|win|windows|office|ubuntu|debian|centos|fedora|python|py|cp|node|java|jdk|php|vue|react|angular"
    r"|postgres|pg|mysql|http|tls|ipv|ec|gpt|route|secp|curve|chacha|poly|pkcs|fido|saml|auth|h|cuda|cu|v)[-_.]?\d++"
    r"|e2e|k[38]s|i18n|l10n|a11y|[bp]2[bcp]|2fa|s3|mb4|log4j|neo4j|[123]d$"
)
_AFTER_USER = (
    r"(?:\b(?:with|as|using|user|b[aằ]ng|v[oớ]i)|用|号) ?(?!(?:e-?mail|user(?:name)?|phone|google|github|https?)\b)"
    r"[a-z][\w.@-]*+(?: / |:)$"
)
"""What stands before the password in "log in with admin / swordfish"."""
_PIECE = r"[A-Z]?[a-z]++|[A-Z]+(?![a-z])|\d++"

_compiled = cache(re.compile)


def has_credential(text: str) -> bool:
    return any(credential_spans(text))


def mask_credentials(text: str) -> str:
    """`text` with `MASK` in place of each word that looks like a credential."""
    pieces, done = [], 0
    for start, end in credential_spans(text):
        pieces += [text[done:start], MASK]
        done = end
    return "".join([*pieces, text[done:]])


def credential_spans(text: str, *, about_access: bool | None = None) -> Iterator[tuple[int, int]]:
    """Where such words lie. Near talk of passwords or logging in, a plainer word such as `admin123` is enough."""
    for found in _compiled(_WORD).finditer(text):
        start, word = found.start(), found[0].rstrip(".?")
        if word.startswith(("*", "_")) and word.endswith(word[0]):
            start, word = start + len(word) - len(word.lstrip(word[0])), word.strip(word[0])
        after_user = about_access is None and _follows_user(text, start)
        is_plain = word.isalpha() and (len(word) < 12 or word[1:].islower())
        if text[start - 1 : start] == "\\" or (is_plain and not after_user):
            continue
        near = about_access
        if near is None:
            near = bool(_compiled(_ABOUT_ACCESS).search(text, max(start - 80, 0), found.end() + 40))
        # Masking loses nothing, so it goes further than `redact`, which gives `about_access`.
        suspect = about_access is None and near and (after_user or _is_mixed(word))
        if (suspect and not _compiled(_NOT_A_CREDENTIAL).fullmatch(word)) or looks_like_credential(
            word, about_access=near
        ):
            yield start, start + len(word)


def looks_like_credential(word: str, *, about_access: bool = False) -> bool:
    """Whether one word is random or made like a password, and is no hash, version, path or name in code."""
    if not 6 <= len(word) <= 400 or _compiled(_NOT_A_CREDENTIAL).fullmatch(word):
        return False
    if any(map(_is_random, re.findall("[A-Za-z0-9]{8,}", word))) or (about_access and _is_jumbled(word)):
        return True
    plain = _compiled(_TECHNICAL).sub("", word.rpartition("/")[2])
    if not (re.search("[A-Za-z]{2}", plain) and re.search(r"\d", plain)):
        return False
    # A sign that only opens the word marks a variable or a mention, and a lone `!` may end the sentence.
    has_sign = re.search(r"[^$@#&*!%][!@#$%^&*]++[^!]|\d\d[!@#$%^&*]", plain)
    if about_access:
        return bool(
            has_sign
            or re.fullmatch(
                r"(?:[A-Za-z]{3,}+[.-]?){1,3}(?<!-)\d{2,}+[A-Za-z]?|[A-Za-z]{2,}+\d{2,}+[a-z]{2,}+|\d{3,}+[a-z]{3,}+",
                plain,
            )
        )
    mixed_case = re.search("[a-z]", plain) and re.search("[A-Z]", plain)
    return bool(has_sign and mixed_case and len(word) >= 8 and not re.fullmatch(r"[\w.-]++#L?\d++", plain))


def _follows_user(text: str, start: int) -> bool:
    # Few words pass the first test, which spares them the pattern.
    after_mark = text.endswith((" / ", ":", " / \n", ":\n"), 0, start)
    return after_mark and bool(_compiled(_AFTER_USER).search(text, max(start - 60, 0), start))


def _is_mixed(word: str) -> bool:
    """Whether it is one run of letters and digits, and no technical name."""
    plain = _compiled(_TECHNICAL).sub("", word)
    return plain.isalnum() and bool(re.search(r"\d", plain) and re.search("[A-Za-z]{2}", plain))


def _is_jumbled(word: str) -> bool:
    """Whether its case changes often, and too little of it could be said aloud for a name in code."""
    pieces = re.findall(_PIECE, _compiled(_TECHNICAL).sub(" ", word))
    sayable = [
        p for p in pieces if len(p) > 2 and re.fullmatch("(?:[^aeiou]{0,3}[aeiouy]{1,2})+[^aeiou]{0,3}", p.lower()[:14])
    ]
    changes = len(re.findall(r"[a-z][A-Z]|[A-Z]{2}[a-z]|\d[A-Za-z]", word))
    return len(word) >= 10 and changes >= 3 and sum(map(len, sayable)) < len(word) * 0.6


def _is_random(run: str) -> bool:
    """Whether letters and digits alternate too often for words, as they do in a generated key."""
    if re.fullmatch("(?:0x|g)?[0-9a-fA-F]++", run):
        return False
    # Once is a name such as `i18nKeys`. A long key holds such letters by chance, and loses little without them.
    pieces = re.findall(_PIECE, _compiled(_TECHNICAL).sub(" ", run))
    words = sum(len(piece) for piece in pieces if len(piece) > 2 and re.fullmatch("(?=.*[aeiouy]).*[a-z]", piece))
    numbers = sum(piece.isdigit() for piece in pieces)
    if len(run) >= 20:
        return len(pieces) * 3.2 > len(run) and words < len(run) * 0.55
    if not numbers:
        return len(run) >= 12 and len(pieces) * 2.3 > len(run) and words < len(run) * 0.4
    return len(pieces) >= 4 and len(pieces) * 2.6 > len(run) and words < len(run) * 0.5
