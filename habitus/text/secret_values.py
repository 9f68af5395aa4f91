"""Telling a secret from ordinary code or talk, once a pattern has found a place where one might stand.

Each public function takes the text and a match in its lower-case copy, and gives the secret's place, or None.
"""

from __future__ import annotations

import re
from binascii import a2b_base64

from habitus.text.credentials import credential_spans, looks_like_credential

Span = tuple[int, int] | None

_ORDINARY = (
    r"(?:true|false|none|null|nil|undefined|yes|no|str(?:ing)?|bytes|number|boolean|object|any|text|varchar|secretstr"
    r"|(?:api[_-]?)?(?:key|token)|secret|pass(?:word)?|pwd|value|example|optional|required|include|inherit|default"
    r"|empty|blank|wrong|(?:in)?correct|(?:in)?valid|weak|strong|long|short|safe|(?:in)?secure|fine|good|bad|okay|here"
    r"|there|hidden|unknown|unset|gone|lost|stolen|broken|missing|different|simple|private|public|visible|mandatory"
    r"|random|unique|ready|right|forgotten|below|above|same|plaintext|expired|changed|hashed|encrypted|stored|saved"
    r"|base64|utf-?8|(?:sha|aes|rsa|hs|rs|ed|argon|oauth|pbkdf|md|u?int|[uif])-?\d+\w{0,2}|đúng|sai|trống)"
)
_PLACEHOLDER = (
    r"\[redacted|\$[{(]|\$[a-z_][a-z_:]*+\d?$|<(?!.*\d.*[!@#$%^&*])"
    r"|\{(?:[{$%'\"]|(?!\w*\.?\w*\d[a-z\d])[\w.\[\]]*+(?:[(}:,]|![rs]|$))"
    r"|%[(s]|%\w++%|#\{|your[\W_]|[x*•._-]{3,}+$|.{0,12}(?:\.\.\.|…)$"
    r"|(?:~|\.\.?)/|/[a-z]++/|https?://|" + _ORDINARY + "$"
)
_REFERENCE = (
    r"[&*]?[A-Za-z_]\w*+(?:(?:\??\.|->|::)[A-Za-z_]\w*+)*+[(\[<][^!@#$%^]*+|[A-Za-z_]\w*+(?:\??\.[A-Za-z_]\w*+)++!?"
)
_NAME = (
    r"[&*!_]{0,2}(?:[A-Za-z]++(?:_(?:[A-Za-z]++\d{0,3}+|\d\d?+))*+"
    r"|\w{0,40}(?i:pass|pwd|token|secret|key)[A-Za-z_]*+\d?)[?!]?"
)
_ACCOUNT = r"(?:db|sql|pg|redis|mongo|smtp|mail|ftp|ssh|ldap|proxy|wifi|user|admin|root|auth|store|key|app)[_-]$"
"""Before `pass`, which otherwise is as likely a round of work: `review_pass`."""
_KEY_QUALIFIER = (
    r"(?:api|access|secret|private|auth|signing|encryption|master|licen[sc]e|account|client|app|subscription|admin"
    r"|role|service|shared)[_ -]?$"
)
_PLAIN_ENDING = r"(?:[_-]?(?:base|value|prod|dev|test|live|\d{1,2}))?"
_ABOUT_A_SECRET = (
    r"(?:files?|path|dir|ur[li]|name|ids?|arn|ref|len(?:gth)?|min|max|size|count|limit|ttl|expir\w*|time(?:out)?|type"
    r"|alg\w*|policy|header|field|regex|pattern|prefix|hash\w*|sha|version|host|endpoint|method|mode|provider|label"
    r"|hint|prompt|reset|env|from|required|enabled|encoder|validators?|error|message)"
)
_SENTENCE_END = r"[.!?]\s|[\n。！？]"
_NAME_OF_PAIR = (
    r"""(?:name|key)["']?(?: ?[:=] ?|>)["']?[\w.:-]*?(?P<word>passw(?:or)?d|secret|token|api_?key|_pass|_key)"""
    r"""(?P<ending>[\w.-]*+)["']?(?:,|</\w++>)?\s*+["<]?$"""
)


def _is_placeholder(value: str) -> bool:
    return len(value) < 3 or re.match(_PLACEHOLDER, value.lower()) is not None


def _is_random(value: str) -> bool:
    """Unlike a word, a number or a name in code."""
    if len(value) < 8 or " " in value or not value.isascii():
        return False
    if re.search(r"\d[A-Za-z]|[A-Za-z]\d\d|[A-Za-z][-_]\d{3}", value):
        return True
    return len(value) >= 20 and len(re.findall(r"[a-z][A-Z]", value)) * 6 > len(value)


def _unquoted(text: str, match: re.Match[str]) -> tuple[int, str, bool]:
    """Where the value starts, the value, and whether it was in quotes."""
    start, end = match.span("value")
    value = text[start:end]
    if value[0] in "\"'`“‘「\\":
        width = 2 if value[0] == "\\" else 1
        return start + width, value[width:].removesuffix("\\"), True
    return start, value.rstrip(".,;:)]}"), False


def given(text: str, match: re.Match[str]) -> Span:
    start, value, _ = _unquoted(text, match)
    return None if _is_placeholder(value) else (start, start + len(value))


def random(text: str, match: re.Match[str]) -> Span:
    span = given(text, match)
    return span if span and _is_random(text[slice(*span)]) else None


def assigned(text: str, match: re.Match[str]) -> Span:
    """`NAME=value` in a shell, a settings file or code, where the value may well be only another name."""
    start, value, quoted = _unquoted(text, match)
    before = text[max(0, match.start() - 40) : match.start()]
    word, sign = match["word"], match["sign"].replace("*", "")
    in_shell = sign == "=" and (text[match.start() : match.end("word")].isupper() or re.search(r"--[\w-]*+$", before))
    if _is_placeholder(value) or (not quoted and _is_code(value, bool(in_shell))):
        return None
    is_password = word.startswith(("pass", "pw"))
    if not re.fullmatch(_PLAIN_ENDING, match["ending"]) or word in ("auth", "pat", "credential"):
        # `DB_PASSWORD_STAGING` holds a secret, and `PASSWORD_MIN_LENGTH` and `tokenizer` do not.
        ending = text[match.end("word") - 1 : match.end("ending")]
        if not re.fullmatch(r".[sS]?(?:[_-].*)?|[a-z]s?[A-Z].*", ending) or _describes(ending[1:]):
            return None
        if word == "key" and not re.search(_KEY_QUALIFIER, before[-16:].lower()):
            return None
        long_key = len(value) >= 20 and _is_random(value) and re.search("[A-Za-z0-9]{16}", value)
        plain = in_shell and word.startswith("passw") and len(value) >= 6 and not value.isupper()
        found = long_key or plain or looks_like_credential(value, about_access=True)
        return (start, start + len(value)) if found else None
    is_test_report = text.startswith("PASS:", match.start())
    if (
        word in ("pass", "pwd", "pw")
        and not before.endswith(("_", "-"))
        and (is_test_report or not _is_random(value + "0"))
    ):
        return None
    if word == "pass" and not in_shell and value.isalpha() and not re.search(_ACCOUNT, before[-12:].lower()):
        return None
    if word == "key" and not re.search(_KEY_QUALIFIER, before[-16:].lower()):
        is_variable = before.endswith("_") and text[match.start()] == "K" and "PUBLI" not in before[-16:]
        return random(text, match) if is_variable and len(value) >= 16 else None
    if _is_random(value):
        secret = quoted or bool(in_shell) or not re.fullmatch(_NAME, value) or value.isalpha()
    elif quoted:
        label = re.search(r"(?i)pass ?word|token|secret|key", value) and not re.search(r"\d", value)
        wordy = " " in value and not is_password
        secret = not wordy and (bool(in_shell) or (not label and (word != "token" or len(value) >= 20)))
    elif in_shell:
        secret = len(value) >= 4 and not re.fullmatch(r"[A-Z]++(?:_[A-Z]++)++", value)
        secret = secret and (is_password or not value.isdigit() or len(value) >= 12)
    elif not is_password and word != "secret":
        secret = False
    elif re.fullmatch(_NAME, value):
        # A plain word counts only as a whole setting: `password: swordfish`, never `login(password=given)`.
        alone = text[start + len(value) : start + len(value) + 1] in ("", "\n", "\r", "&") and sign[0] != " "
        secret = alone and len(value) >= 6 and value.isalpha() and value.islower() and word not in value
    else:
        secret = len(value) >= 4 and value.isascii() and re.search(r"[\d!@#$%^]", value) is not None
    return (start, start + len(value)) if secret else None


def _describes(ending: str) -> bool:
    """Whether the end of a name says that it holds a fact about a secret, such as its length, and not the secret."""
    return any(re.fullmatch(_ABOUT_A_SECRET, word.lower()) for word in re.findall("[A-Z]?[a-z]++|[A-Z]++", ending))


def _is_code(value: str, in_shell: bool) -> bool:
    """Whether it is an expression such as `os.environ[name]`, and not a password that happens to read like one."""
    if not re.fullmatch(_REFERENCE, value):
        return False
    if in_shell and _is_random(value) and not re.match(r"[a-z_]{2,}+(?:\.[A-Za-z_]++)*+[(\[]|[a-z_]++\.\w*_", value):
        return False
    return "(" in value or not any(len(part) >= 16 and _is_random(part) for part in value.split("."))


def credential(text: str, match: re.Match[str]) -> Span:
    """Where the words before it only suggest a secret, so the value must look like one."""
    start, value, _ = _unquoted(text, match)
    long_key = len(value) >= 32 and len(value) not in (40, 64) and value.isalnum() and _is_random(value)
    found = not _is_placeholder(value) and (long_key or looks_like_credential(value, about_access=True))
    return (start, start + len(value)) if found else None


def nearby(text: str, match: re.Match[str]) -> Span:
    """A word that looks like a password, in the same sentence as talk of one, however that is worded."""
    start, end = max(match.start() - 50, 0), match.end() + 70
    before = re.split(_SENTENCE_END, text[start : match.start()])[-1]
    after = re.split(_SENTENCE_END, text[match.end() : end])[0]
    sentence, offset = before + text[slice(*match.span())] + after, match.start() - len(before)
    for first, last in credential_spans(sentence, about_access=True):
        first, last = first + offset, last + offset
        # Only a whole word of prose: not one that the window cut, nor part of an expression.
        opens = first == 0 or re.match(r"""[\s"'`:]|[^\0-~]""", text[first - 1])
        if opens and re.match(r"""[\s"'`,;]|[.?](?:\s|$)|[^\0-~]|$""", text[last : last + 2]):
            pair = re.match(r"[A-Za-z]\w*+/", text[first:last])
            return first + (pair.end() if pair else 0), last
    return None


def nearby_key(text: str, match: re.Match[str]) -> Span:
    """A long generated word that follows talk of a key or a token. One as long as a commit's hash must not be hex."""
    start, end = match.span("value")
    value = text[start:end]
    if re.search(
        r"(?i)(?:public|pub|host|cache|primary|foreign|idempotency|sort)[ _-]?$",
        text[max(0, match.start() - 14) : match.start()],
    ):
        return None
    return (start, end) if re.fullmatch("[0-9a-f]{32}", value) or looks_like_credential(value) else None


def named_before(text: str, match: re.Match[str]) -> Span:
    """The `value` of a pair whose `name` is a secret's, as in Kubernetes, JSON and XML."""
    name = re.search(_NAME_OF_PAIR, text[max(0, match.start() - 160) : match.start()].lower())
    if not name or _describes(name["ending"]):
        return None
    return given(text, match) if name["word"].startswith("passw") else credential(text, match)


def encoded_private_key(text: str, match: re.Match[str]) -> Span:
    try:
        return match.span() if b"PRIVATE KEY" in a2b_base64(text[match.start() : match.start() + 64]) else None
    except ValueError:
        return None


def told_password(text: str, match: re.Match[str]) -> Span:
    """In a sentence, where what follows "is" is usually an ordinary word."""
    start, value, quoted = _unquoted(text, match)
    if _is_placeholder(value) or (not quoted and re.fullmatch(r"[A-Za-z_.]++\(.*+|\d{1,3}(?:-\w++)?", value)):
        return None
    end = start + len(value)
    unusual = re.search(r"\d|[@#$%^&*+=]|!.|[a-z][A-Z]", value) and len(value) >= 4
    owned = re.search(r"(?i)\b(?:my|our) (?:\w++ ){0,2}$", text[max(0, match.start() - 30) : match.start()])
    last_word = re.match(r"[.,;。，]|\s*+$|\r?\n", text[end : end + 3]) and re.fullmatch(r"[\w-]{6,}+", value)
    plain = (owned or not match[0].startswith("pass")) and last_word and not value.endswith(("ed", "ing", "ly", "ble"))
    return (start, end) if quoted or unusual or plain else None


def flag_value(text: str, match: re.Match[str]) -> Span:
    """`--password VALUE`, unless it is talk about the flag or a line of its help."""
    if not re.search(r"(?:^|\s)--[\w-]*+$", text[max(0, match.start() - 30) : match.start()]):
        return None
    start, value, quoted = _unquoted(text, match)
    ends_command = re.match(r" -|\s*+$|\r?\n", text[start + len(value) : start + len(value) + 2])
    word = re.fullmatch(r"[A-Z_]++|\[.*+", value) or (value.isalpha() and not (ends_command and len(value) >= 7))
    return None if word and not quoted else given(text, match)


def whole(text: str, match: re.Match[str]) -> Span:
    return match.span("value")


def literal(text: str, match: re.Match[str]) -> Span:
    """A string in a call, unless it is the name of another setting."""
    return None if re.fullmatch(r".[A-Z_]++", text[slice(*match.span("value"))]) else given(text, match)


def before_database(text: str, match: re.Match[str]) -> Span:
    """The password of `user/password@database`, as Oracle has it."""
    start = max(0, match.start() - 80)
    if "/" not in text[start : match.start()]:
        return None
    found = re.search(r"(?:^|[\s:=\"'])\w++/([^\s/]{6,}+)$", text[start : match.start()])
    is_secret = found and looks_like_credential(found[1], about_access=True)
    return (start + found.start(1), match.start()) if found and is_secret else None


def before_address(text: str, match: re.Match[str]) -> Span:
    """The password of `user:password@tcp(host)`, as Go's MySQL driver has it."""
    start = max(0, match.start() - 200)
    found = re.search(r"""\w:([^\s"']{3,}+)$""", text[start : match.start()])
    return (start + found.start(1), match.start()) if found and not _is_placeholder(found[1]) else None


def url_password(text: str, match: re.Match[str]) -> Span:
    return None if _is_placeholder(match[1]) and not match[1].isalpha() else match.span(1)
