"""What secrets look like, for `redact`. Every kind has a sample and a near miss in the tests."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

_Span = tuple[int, int] | None

TOKEN_PATTERNS = {
    "anthropic-key": r"sk-ant-[\w-]{16,}+",
    "openai-key": r"sk-(?:(?:proj|svcacct|admin|or-v1)-[\w-]{16,}+|(?=[\w-]{0,40}?[A-Za-z0-9]{16})[\w-]{20,}+)",
    "github-token": r"(?:gh[pousr]_[A-Za-z0-9]{20,}+|github_pat_\w{20,}+)",
    "gitlab-token": r"gl(?:pat|ptt|rt|dt|cbt)-[\w-]{20,}+(?:\.\w{2}\.\w{6,}+)?",
    "aws-key": r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}(?![A-Za-z0-9])",
    "google-key": r"(?:AIza[\w-]{30,}+|GOCSPX-[\w-]{20,}+|ya29\.[\w.-]{20,}+|1//0[\w-]{30,}+)",
    "slack-token": r"(?:xox[abeprs]|xapp)-\d[\w-]{10,}+",
    "stripe-key": r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}+",
    "huggingface-token": r"hf_[A-Za-z0-9]{30,}+",
    "npm-token": r"npm_[A-Za-z0-9]{30,}+",
    "pypi-token": r"pypi-Ag[\w-]{30,}+",
    "docker-token": r"dckr_[po]at_[\w-]{20,}+",
    "sendgrid-key": r"SG\.[\w-]{16,64}+\.[\w-]{16,}+",
    "twilio-key": r"SK[0-9a-f]{32}(?![A-Za-z0-9])",
    "telegram-token": r"(?:bot)?\d{8,10}:AA[\w-]{30,}+",
    "digitalocean-token": r"do[opr]_v1_[0-9a-f]{40,}+",
    "shopify-token": r"shp(?:at|ca|pa|ss)_[0-9a-fA-F]{32,}+",
    "vault-token": r"hv[sbr]\.[A-Za-z0-9]{2}[\w-]{22,}+",
    "alibaba-key": r"LTAI[A-Za-z0-9]{16,24}(?![A-Za-z0-9])",
    "tencent-key": r"AKID[A-Za-z0-9]{28,}+",
    "age-key": r"AGE-SECRET-KEY-1[A-Z0-9]{40,}+",
    "api-key": r"(?:gsk_|xai-|pplx-|r8_|sbp_|sb_secret_|lin_api_|ntn_|nvapi-|tvly-|dapi|figd_|glsa_|sntry[su]_)"
    r"(?=[\w-]{0,40}?[A-Za-z0-9]{20})[\w-]{24,}+",
    "jwt": r"(?<![_-])eyJ[\w-]{8,}+\.[\w-]{8,}+(?:\.[\w-]++){0,3}",
}
"""Tokens known by their shape alone. The first that fits gives the name; none may hold a capturing group."""


class ContextPattern(NamedTuple):
    kind: str
    expression: str
    """Matched against the lower-cased text. Its group `value` is the possible secret."""
    locate: Callable[[str, re.Match[str]], _Span]
    """Where the secret lies in the original text, or None if this is ordinary code or talk."""


_ORDINARY = (
    r"(?:true|false|none|null|nil|undefined|yes|no|str(?:ing)?|bytes|number|boolean|object|any|text|varchar|secretstr"
    r"|(?:api[_-]?)?(?:key|token)|secret|pass(?:word)?|pwd|value|example|optional|required|include|inherit|default"
    r"|empty|blank|wrong|(?:in)?correct|(?:in)?valid|weak|strong|long|short|safe|(?:in)?secure|fine|good|bad|okay|here"
    r"|there|hidden|unknown|unset|gone|lost|stolen|broken|missing|different|simple|private|public|visible|mandatory"
    r"|random|unique|ready|right|forgotten|below|above|same|plaintext|expired|changed|hashed|encrypted|stored|saved"
    r"|base64|utf-?8|(?:sha|aes|rsa|hs|rs|ed|argon|oauth|pbkdf|md|u?int|[uif])-?\d+\w{0,2}|đúng|sai|trống)"
)
_PLACEHOLDER = (
    r"\[redacted|\$[{(]|\$[a-z_][a-z_:]*+\d?$|[<{]|%[(s]|%\w++%|#\{|your[\W_]|[x*•._-]{3,}+$|.{0,12}(?:\.\.\.|…)$"
    r"|(?:~|\.\.?)/|/[a-z]++/|https?://|" + _ORDINARY + "$"
)
_REFERENCE = (
    r"[&*]?[A-Za-z_]\w*+(?:(?:\??\.|->|::)[A-Za-z_]\w*+)*+[(\[<][^!@#$%^]*+|[A-Za-z_]\w*+(?:\??\.[A-Za-z_]\w*+)++!?"
)
_NAME = (
    r"[&*!_]{0,2}(?:[A-Za-z]++(?:_(?:[A-Za-z]++\d{0,3}+|\d\d?+))*+"
    r"|\w{0,40}(?i:pass|pwd|token|secret|key)[A-Za-z_]*+\d?)[?!]?"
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


def _given(text: str, match: re.Match[str]) -> _Span:
    start, value, _ = _unquoted(text, match)
    return None if _is_placeholder(value) else (start, start + len(value))


def _random(text: str, match: re.Match[str]) -> _Span:
    span = _given(text, match)
    return span if span and _is_random(text[slice(*span)]) else None


def _assigned(text: str, match: re.Match[str]) -> _Span:
    """`NAME=value` in a shell, a settings file or code, where the value may well be only another name."""
    start, value, quoted = _unquoted(text, match)
    if _is_placeholder(value) or (not quoted and re.fullmatch(_REFERENCE, value) and not _is_dotted_token(value)):
        return None
    before = text[max(0, match.start() - 40) : match.start()]
    word, sign = match["word"], match["sign"]
    is_password = word.startswith(("pass", "pwd"))
    is_test_report = text.startswith("PASS:", match.start())
    if word in ("pass", "pwd") and not before.endswith(("_", "-")) and (is_test_report or not _is_random(value + "0")):
        return None
    if word == "key" and not re.search(_KEY_QUALIFIER, before[-16:].lower()):
        is_variable = before.endswith("_") and text[match.start()] == "K" and "PUBLI" not in before[-16:]
        return _random(text, match) if is_variable and len(value) >= 16 else None
    in_shell = sign == "=" and (text[match.start() : match.end("word")].isupper() or re.search(r"--[\w-]*+$", before))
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


def _is_dotted_token(value: str) -> bool:
    return "(" not in value and any(len(part) >= 16 and _is_random(part) for part in value.split("."))


def _told_password(text: str, match: re.Match[str]) -> _Span:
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


_KEY_QUALIFIER = (
    r"(?:api|access|secret|private|auth|signing|encryption|master|licen[sc]e|account|client|app|subscription|admin"
    r"|role|service|shared)[_ -]?$"
)
# The closing quote is looked for but not taken, so that it stays in the text.
_QUOTED = r"""\\?"[^"\n]{1,2000}+(?=")|'[^'\n]{1,2000}+(?=')|`[^`\n]{1,200}+(?=`)|[“‘「][^”’」\n]{1,200}+(?=[”’」])"""
_BARE = r"""[^\s"'`\\“‘「\u3000-\u9fff\uff00-\uffef]"""
_VALUE = rf"(?P<value>{_QUOTED}|{_BARE}++)"
# In a query string or a connection string the next `name=` ends the value.
_SETTING = rf"""(?P<value>{_QUOTED}|(?![=:>])(?:(?![&;,][\w ]{{1,30}}=){_BARE})++|["']{_BARE}{{200,}}+)"""
_ASSIGN = (
    r"""(?:[_-]?(?:base|value|prod|dev|test|live|\d{1,2}))?(?:\\?["'])?\]?"""
    r"(?P<sign>(?:: ?(?:str|string) )?[ \t]{0,20}+(?::=|=>|[=:：])[ \t]{0,20}+)" + _SETTING
)
_IS = r"(?: (?:for|to|of|on|của|cho) [^\n.,;]{1,40}?| [^\s.,;]{1,20}(?= là))? {1,3}(?:is|was|là|la)(?: now)?:? {1,3}"
_IS_CHINESE = r" ?(?:就?是|[改设]?[为為成]|设置[为成])[:：]? {0,3}"
_SAYS = rf"(?:{_IS}|{_IS_CHINESE})"
_OPTION = rf" {{1,3}}(?!-){_VALUE}"


def _flag(word: str) -> str:
    return rf"{word}(?:(?<=--{word})|(?<=[a-z]-{word})){_OPTION}"


def _flag_value(text: str, match: re.Match[str]) -> _Span:
    """`--password VALUE`, unless it is talk about the flag or a line of its help."""
    if not re.search(r"(?:^|\s)--[\w-]*+$", text[max(0, match.start() - 30) : match.start()]):
        return None
    start, value, quoted = _unquoted(text, match)
    ends_command = re.match(r" -|\s*+$|\r?\n", text[start + len(value) : start + len(value) + 2])
    word = re.fullmatch(r"[A-Z_]++|\[.*+", value) or (value.isalpha() and not (ends_command and len(value) >= 7))
    return None if word and not quoted else _given(text, match)


def _named(kind: str, word: str, said: Callable[[str, re.Match[str]], _Span]) -> tuple[ContextPattern, ...]:
    return (
        ContextPattern(kind, f"(?P<word>{word}){_ASSIGN}", _assigned),
        ContextPattern(kind, f"{word}{_SAYS}{_VALUE}", said),
        ContextPattern(kind, f"{word}{_OPTION}" if "(" in word else _flag(word), _flag_value),
    )


def _after_command(command: str, option: str) -> tuple[ContextPattern, ...]:
    return (ContextPattern("password", rf"{command}[^\n|;&]{{0,200}}? {option}{_VALUE}", _option_value),)


def _option_value(text: str, match: re.Match[str]) -> _Span:
    # `mysql -P3306` names a port: the case of the option matters.
    start = match.start("value")
    return None if "-P" in text[start - 3 : start] else _given(text, match)


_MARKS = "[\u0300-\u036f]{0,2}"
_PASSWORD = "pass(?:word|wd|phrase|code)?"
CONTEXT_PATTERNS: dict[str, tuple[ContextPattern, ...]] = {
    "pass": (
        *_named("password", _PASSWORD, _told_password),
        ContextPattern("password", r"password(?: to)? (?P<value>'[^'\s]{1,200}+(?=')|\"[^\"\s]{1,200}+(?=\"))", _given),
        ContextPattern("password", rf"password(?: to)? (?P<value>{_BARE}++)", _random),
        ContextPattern("password", r"password>(?P<value>[^<\s]{1,200}+)</", _given),
        ContextPattern("password", rf"pass(?<=sshpass) -p ?{_VALUE}", _option_value),
    ),
    "pwd": (ContextPattern("password", f"(?P<word>pwd){_ASSIGN}", _assigned),),
    "secret": _named("secret", "secret", _random),
    "token": _named("token", "token", _random),
    "key": (
        ContextPattern("api-key", f"(?P<word>key){_ASSIGN}", _assigned),
        ContextPattern(
            "api-key", rf"key(?:(?<=api.key)|(?<=apikey)|(?<=ss.key)|(?<=et.key))(?:{_SAYS}| ){_VALUE}", _random
        ),
        ContextPattern("api-key", rf"key(?:{_SAYS}|(?<=[?&]key)=)(?P<value>[a-z0-9_-]{{20,}}+)", _random),
    ),
    "auth": (
        ContextPattern(
            "authorization",
            r"""authorization\\?["']?\]? ?[:=,] ?\\?["']?"""
            r"""(?:bearer|basic|token|bot|apikey) (?P<value>[\w.~+/=-]{8,}+)""",
            lambda text, match: (
                None if re.fullmatch(r"[a-z]++|[A-Z_]++", text[slice(*match.span(1))]) else _given(text, match)
            ),
        ),
        ContextPattern("authorization", r"""auth(?:orization)?["']? ?[:=] ?["']?(?P<value>[\w+/=-]{16,}+)""", _random),
    ),
    "bearer ": (ContextPattern("authorization", r"bearer (?P<value>[a-z0-9_.~+/=-]{12,}+)", _random),),
    "cookie": (
        ContextPattern("cookie", r"""cookie["']?: ?["']?(?P<value>[\w.-]{1,80}+=[^\s"']{6}[^\r\n"']*+)""", _given),
    ),
    "://": (
        ContextPattern(
            "url-password",
            r"""://[^\s/:@"']{0,100}+:(?!\d{1,5}/)(?P<value>[^\s/"']{1,300})@(?=[\w\[$<{])""",
            lambda text, match: None if _is_placeholder(match[1]) and not match[1].isalpha() else match.span(1),
        ),
        ContextPattern("url-password", r"://(?P<value>[a-z0-9_-]{20,200}+)@", _random),
        ContextPattern(
            "webhook",
            r"://(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks"
            r"|open\.feishu\.cn/open-apis/bot/v2/hook)/"
            r"(?P<value>[\w/-]{20,}+)",
            _given,
        ),
        ContextPattern("signature", r"sig(?:(?<=[?&]sig)|(?<=[?&-]sig)nature)=(?P<value>[\w%+/=-]{20,}+)", _random),
    ),
    "curl ": _after_command("curl(?= )", r"""(?:-u|--user) ?["']?[^\s:]{1,80}+:"""),
    "mysql": _after_command("mysql", "-p"),
    " login ": _after_command(" login(?= )", "-p "),
    "redis-cli": _after_command("redis-cli", "-a "),
    "identified by": (ContextPattern("password", r"identified by (?P<value>'[^'\n]{1,200}+(?='))", _given),),
    "t kh": (
        ContextPattern(
            "password",
            rf"t kh[aẩ]{_MARKS}u(?:(?: [^\s.,;]{{1,20}}){{0,5}}? "
            rf"(?:l[aà]{_MARKS}|th[aà]{_MARKS}nh):? {{1,3}}| ?[:=] {{0,3}}){_VALUE}",
            _told_password,
        ),
    ),
    "密": (
        ContextPattern("password", rf"密[码碼](?:{_IS_CHINESE}| ?[:：=] ?| )?{_VALUE}", _told_password),
        ContextPattern("api-key", rf"密[钥鑰](?:{_IS_CHINESE}| ?[:：=] ?){_VALUE}", _random),
    ),
    "口令": (ContextPattern("password", rf"口令(?:{_IS_CHINESE}| ?[:：=] ?){_VALUE}", _told_password),),
    "令牌": (ContextPattern("token", rf"令牌(?:{_IS_CHINESE}| ?[:：=] ?){_VALUE}", _random),),
}
"""Values known by the words before them, under a literal without which the patterns are not run."""
