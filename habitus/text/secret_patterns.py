"""What secrets look like, for `redact`. Every kind has a sample and a near miss in the tests."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from habitus.text import secret_values as values
from habitus.text.secret_values import Span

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
    "api-key": r"(?:gsk_|xai-|pplx-|r8_|sbp_|sb_secret_|lin_api_|ntn_|nvapi-|tvly-|dapi|figd_|glsa_|sntry[su]_"
    r"|PMAK-|ATATT|ATBB|pul-|dp\.(?:pt|st|sa)\.|pscale_(?:tkn|pw|oauth)_|tskey-|fo1_|rnd_|re_|pcsk_|lsv2_|hcp_|nfp_"
    r"|sq0(?:atp|csp)-|NRAK-|rubygems_|glc_|xkeysib-|pat-(?:na|eu)1-|ops_eyJ|csk-|fw_|sk_)"
    r"(?=[\w-]{0,40}?[A-Za-z0-9]{20})[\w-]{24,}+",
    "jwt": r"(?<![_-])eyJ[\w-]{8,}+\.[\w-]{8,}+(?:\.[\w-]++){0,3}",
}
"""Tokens known by their shape alone. The first that fits gives the name; none may hold a capturing group."""


class ContextPattern(NamedTuple):
    kind: str
    expression: str
    """Matched against the lower-cased text. Its group `value` is the possible secret."""
    locate: Callable[[str, re.Match[str]], Span]
    """Where the secret lies in the original text, or None if this is ordinary code or talk."""


# The closing quote is looked for but not taken, so that it stays in the text.
_QUOTED = r"""\\?"[^"\n]{1,2000}+(?=")|'[^'\n]{1,2000}+(?=')|`[^`\n]{1,200}+(?=`)|[“‘「][^”’」\n]{1,200}+(?=[”’」])"""
_BARE = r"""[^\s"'`\\“‘「\u3000-\u9fff\uff00-\uffef]"""
_VALUE = rf"(?P<value>{_QUOTED}|{_BARE}++)"
# In a query string or a connection string the next `name=` ends the value.
_SETTING = rf"""(?P<value>{_QUOTED}|(?![=:>])(?:(?![&;,][\w ]{{1,30}}=){_BARE})++|["']{_BARE}{{200,}}+)"""
_ASSIGN = (
    r"""(?P<ending>[a-z0-9_-]{0,40}+)(?:\\?["'])?\]?(?: \[[\w*]{1,30}+\])?"""
    r"(?P<sign>(?:: ?(?:str|string) )?(?:\*\*)?[ \t]{0,20}+(?::=|=>|[=:：])(?:\*\*(?= ))?[ \t]{0,20}+)" + _SETTING
)
_APART = (
    r"""(?:\w{0,30}+["'], ?(?=["'])|\((?=["'])"""
    r"""|\**+ {0,20}+\| {0,20}+|\**+[:：]\**+ ?(?:\r?\n){1,2}(?:```\w*+\n)? {0,8}+)"""
)
"""A call's argument, the next cell of a table, or the next line."""
_IS = (
    r"(?: (?:for|to|of|on|của|cho) (?:[^\n.,;]|\.(?=\w)){1,60}?"
    r"| [^\s.,;]{1,20}(?= là))? {1,3}(?:is|was|là|la)(?: now)?:? {1,3}"
)
_IS_CHINESE = r" ?(?:[就都还也]?是|(?:已经?)?(?:[改设换]|设置|修改|重置)?[为為成]了?)[:：]? {0,3}"
_SAYS = rf"(?:{_IS}|{_IS_CHINESE})"
_KEY_FOLLOWS = (
    r"""(?![\w(])(?:[^\n.!?。]{0,40}?)(?:[\s:：=`"']|[^\0-~])(?P<value>[a-z0-9_+/-]{20,200}+=*+)(?![\w(]|\.\w)"""
)
_OPTION = rf" {{1,3}}(?!-){_VALUE}"


def _flag(word: str) -> str:
    return rf"{word}(?:(?<=--{word})|(?<=[a-z]-{word})){_OPTION}"


def _named(kind: str, word: str, said: Callable[[str, re.Match[str]], Span]) -> tuple[ContextPattern, ...]:
    return (
        ContextPattern(kind, f"(?P<word>{word}){_ASSIGN}", values.assigned),
        ContextPattern(kind, f"{word}{_SAYS}{_VALUE}", said),
        ContextPattern(kind, f"{word}{_KEY_FOLLOWS}", values.nearby_key),
        ContextPattern(kind, f"{word}{_APART}{_VALUE}", values.credential),
        ContextPattern(kind, f"{word}{_OPTION}" if "(" in word else _flag(word), values.flag_value),
    )


def _after_command(command: str, option: str, *, capital: bool = False) -> tuple[ContextPattern, ...]:
    """The value of a command's option, also where the command goes on over several lines."""
    expression = rf"{command}(?:[^\n|;&]|(?<=\\)\n|(?<=\\\r)\n){{0,300}}?\s(?P<option>{option}){_VALUE}"

    def locate(text: str, match: re.Match[str]) -> Span:
        # The case of an option matters: `mysql -P3306` names a port.
        is_capital = text[match.start("option") + 1].isupper()
        return values.given(text, match) if is_capital == capital and match["value"][0] != "-" else None

    return (ContextPattern("password", expression, locate),)


_MARKS = "[\u0300-\u036f]{0,2}"
_PASSWORD = "pass(?:word|wd|phrase|code)?"
CONTEXT_PATTERNS: dict[str, tuple[ContextPattern, ...]] = {
    "pass": (
        *_named("password", _PASSWORD, values.told_password),
        ContextPattern(
            "password", r"password(?: to)? (?P<value>'[^'\s]{1,200}+(?=')|\"[^\"\s]{1,200}+(?=\"))", values.given
        ),
        ContextPattern("password", rf"password(?: to)? (?P<value>{_BARE}++)", values.random),
        ContextPattern("password", r"password>(?P<value>[^<\s]{1,200}+)</", values.given),
        ContextPattern("password", rf"pass(?:(?<=-storepass)|(?<=-keypass)|(?<=requirepass)) {_VALUE}", values.given),
        ContextPattern("password", rf"pass(?:in|out)? pass:{_VALUE}", values.given),
        ContextPattern(
            "password",
            r"password(?:(?<=setpassword)\(|(?<=_password)', ?)(?P<value>'[^'\s]{6,99}+|\"[^\"\s]{6,99}+)",
            values.literal,
        ),
        ContextPattern("password", r"pass\w{0,30}+ ?= ?(?P<value>(?:[a-z]{4} ){3}[a-z]{4})(?![ ]?\w)", values.given),
        ContextPattern("password", r"pass(?<![a-z_.]pass)(?:words?|wd|phrase|code|(?= ))(?![\w(])", values.nearby),
    ),
    "pw": (
        ContextPattern("password", f"(?P<word>pwd|pw(?<![a-z]pw)){_ASSIGN}", values.assigned),
        ContextPattern("password", r"pw(?<![\w.]pw)d? ", values.nearby),
    ),
    "creds": (ContextPattern("password", r"creds(?<![\w.]creds):? ", values.nearby),),
    "账号": (ContextPattern("password", r"账号[^\n。]{0,30}?/ ?" + _VALUE, values.credential),),
    "_pat": (ContextPattern("token", f"(?P<word>pat)(?<=_pat){_ASSIGN}", values.assigned),),
    "credential": (
        ContextPattern("password", f"(?P<word>credential){_ASSIGN}", values.assigned),
        ContextPattern("password", r"credential(?<![a-z_.]credential)s?(?![\w(])", values.nearby),
    ),
    "log in": (ContextPattern("password", r"log in(?:to)? ", values.nearby),),
    "login": (
        ContextPattern("password", r"login(?<![\w/.-]login):? ", values.nearby),
        *_after_command("login(?<= login)(?= )", "-p "),
    ),
    "sign in": (ContextPattern("password", r"sign in(?:to)? ", values.nearby),),
    "ng nh": (ContextPattern("password", r"ng nh[aậ]p", values.nearby),),
    "登": (ContextPattern("password", "登[录錄陆入]", values.nearby),),
    "mk": (
        ContextPattern(
            "password", rf"mk(?<![\w.]mk)(?: \w{{1,20}}+)?(?: ?[:=] ?| l[aà] | ){_VALUE}", values.credential
        ),
    ),
    "value": (
        ContextPattern(
            "secret", rf"""value["']?(?: ?[:=] ?|>)(?P<value>{_QUOTED}|(?:(?!</){_BARE})++)""", values.named_before
        ),
    ),
    "secret": _named("secret", "secret", values.random),
    "token": (
        *_named("token", "token", values.random),
        ContextPattern("token", rf"token(?:(?<=authtoken)|(?<=[_.]token)) {_VALUE}", values.credential),
    ),
    "salt": (ContextPattern("secret", f"salt{_KEY_FOLLOWS}", values.nearby_key),),
    "key": (
        ContextPattern("api-key", f"key{_KEY_FOLLOWS}", values.nearby_key),
        ContextPattern("api-key", f"(?P<word>key){_ASSIGN}", values.assigned),
        ContextPattern(
            "api-key", rf"key(?:(?<=api.key)|(?<=apikey)|(?<=ss.key)|(?<=et.key)){_APART}{_VALUE}", values.credential
        ),
        ContextPattern(
            "api-key", rf"key(?:(?<=api.key)|(?<=apikey)|(?<=ss.key)|(?<=et.key))(?:{_SAYS}| ){_VALUE}", values.random
        ),
        ContextPattern("api-key", rf"key(?:{_SAYS}|(?<=[?&]key)=)(?P<value>[a-z0-9_-]{{20,}}+)", values.random),
    ),
    "auth": (
        ContextPattern(
            "password", rf"""auth(?:=?\(["'][^"'\n]{{1,60}}+["'], ?|(?<= auth) ){_VALUE}""", values.credential
        ),
        ContextPattern("authorization", f"(?P<word>auth)(?<=_auth){_ASSIGN}", values.assigned),
        ContextPattern(
            "authorization",
            r"""authorization\\?["']?\]? ?[:=,] ?\\?["']?"""
            r"""(?:bearer|basic|token|bot|apikey) (?P<value>[\w.~+/=|-]{8,}+)""",
            lambda text, match: (
                None if re.fullmatch(r"[a-z]++|[A-Z_]++", text[slice(*match.span(1))]) else values.given(text, match)
            ),
        ),
        ContextPattern(
            "authorization", r"""auth(?:orization)?["']? ?[:=] ?["']?(?P<value>[\w+/=-]{16,}+)""", values.random
        ),
    ),
    "bearer ": (ContextPattern("authorization", r"bearer (?P<value>[a-z0-9_.~+/=|-]{12,}+)", values.random),),
    "cookie": (
        ContextPattern(
            "cookie", r"""cookie["']?: ?["']?(?P<value>[\w.-]{1,80}+=[^\s"']{6}[^\r\n"']*+)""", values.given
        ),
    ),
    "://": (
        ContextPattern(
            "url-password",
            r"""://[^\s/:"'\[]{0,100}+:(?!\d{1,5}/)(?P<value>[^\s/"']{1,300}|[^\s@"']{1,100}(?<!/))@(?=[\w\[$<{])""",
            values.url_password,
        ),
        ContextPattern("url-password", r"://(?P<value>[a-z0-9_-]{20,200}+)@", values.random),
        ContextPattern(
            "webhook",
            r"://(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks"
            r"|open\.feishu\.cn/open-apis/bot/v2/hook)/"
            r"(?P<value>[\w/-]{20,}+)",
            values.given,
        ),
        ContextPattern(
            "signature", r"sig(?:(?<=[?&]sig)|(?<=[?&-]sig)nature)=(?P<value>[\w%+/=-]{20,}+)", values.random
        ),
    ),
    "curl ": _after_command("curl(?= )", r"""(?:-u|--user) ?["']?[^\s:]{1,80}+:"""),
    "mysql": _after_command("mysql", "-p"),
    "mariadb": _after_command("mariadb", "-p"),
    "mongo": _after_command("mongo(?:sh|dump|restore|export|import)?(?= )", "-p ?"),
    "sqlcmd": _after_command("sqlcmd", "-p ?", capital=True),
    "sshpass": _after_command("sshpass(?= -p)", "-p ?"),
    "ldap": _after_command("ldap(?:search|add|modify|delete|whoami)", "-w "),
    "zip ": _after_command("zip(?= )", "-p ", capital=True),
    "7z": _after_command("7za?(?= )", "-p"),
    "smbclient": _after_command("smbclient", r"-u ?[^\s%]{1,80}+%", capital=True),
    "echo ": (
        ContextPattern(
            "password",
            rf"""echo (?:-n )?{_VALUE}["']? ?\| ?(?:sudo -s|(?:sudo )?chpasswd"""
            r"""|[^\n|]{0,200}?--(?:password-stdin|with-token))""",
            values.given,
        ),
    ),
    "@": (ContextPattern("url-password", r"@(?=[a-z/])", values.before_database),),
    "sqlplus": (ContextPattern("url-password", r"sqlplus (?:-\w )?\w{1,40}+/(?P<value>[^\s/@]{3,60}+)", values.given),),
    "@tcp(": (ContextPattern("url-password", r"@tcp\(", values.before_address),),
    **dict.fromkeys(
        (":543", ":643", ":*:"),
        (
            ContextPattern(
                "password", r":(?:\d{4}|\*):[\w*-]{1,63}+:[\w*.@-]{1,63}+:(?P<value>\S{3,200}+)", values.given
            ),
        ),
    ),
    "akia": (
        ContextPattern("aws-key", r"akia[a-z0-9]{16}[\s,;:|]{1,5}+(?P<value>[a-z0-9/+]{40})(?![\w/+])", values.given),
    ),
    "ls0tls1crudjti": (ContextPattern("private-key", r"ls0tls1crudjti[a-z0-9+/=]{50,}+", values.encoded_private_key),),
    "private-lines": (
        ContextPattern(
            "private-key", r"private-lines: \d++\s++(?P<value>(?:\s*+[a-z0-9+/=]{4,}+(?![-:]))++)", values.whole
        ),
    ),
    "openvpn": (
        ContextPattern("private-key", r"openvpn [\w -]{1,40}+\s++(?P<value>(?:\s*+[a-z0-9+/=]{32,}+)++)", values.whole),
    ),
    "redis-cli": _after_command("redis-cli", "-a "),
    "identified ": (
        ContextPattern("password", rf"identified (?:with \S{{1,40}}+ )?by (?=[\"'])(?P<value>{_QUOTED})", values.given),
    ),
    "t kh": (
        ContextPattern(
            "password",
            rf"t kh[aẩ]{_MARKS}u(?:(?: [^\s.,;]{{1,20}}){{0,5}}? "
            rf"(?:l[aà]{_MARKS}|th[aà]{_MARKS}nh):? {{1,3}}| ?[:=] {{0,3}}){_VALUE}",
            values.told_password,
        ),
        ContextPattern("password", rf"t kh[aẩ]{_MARKS}u", values.nearby),
        ContextPattern(
            "password", rf"t kh[aẩ]{_MARKS}u(?: [^\s.,;:]{{1,20}}+){{1,3}}: {{0,3}}{_VALUE}", values.told_password
        ),
    ),
    "秘": (ContextPattern("api-key", rf"秘[钥鑰](?:{_IS_CHINESE}| ?[:：=] ?){_VALUE}", values.random),),
    "密": (
        ContextPattern("password", "密[码碼]", values.nearby),
        ContextPattern("password", rf"密[码碼](?:{_IS_CHINESE}| ?[:：=] ?| )?{_VALUE}", values.told_password),
        ContextPattern("api-key", rf"密[钥鑰](?:{_IS_CHINESE}| ?[:：=] ?){_VALUE}", values.random),
    ),
    "口令": (ContextPattern("password", rf"口令(?:{_IS_CHINESE}| ?[:：=] ?){_VALUE}", values.told_password),),
    "令牌": (ContextPattern("token", rf"令牌(?:{_IS_CHINESE}| ?[:：=] ?){_VALUE}", values.random),),
}
"""Values known by the words before them, under a literal without which the patterns are not run."""
