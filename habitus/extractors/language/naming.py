"""Reads naming rules, such as "start method names with `m_`". Another literal replaces the rule."""

from __future__ import annotations

import re
from typing import NamedTuple

from habitus.extractors.language.files import languages_of

LITERAL = re.compile(r"""(?<![A-Za-z0-9])['"`‘“]([^\s'"`‘’“”]{1,40}?)[.,]?['"`’”](?![A-Za-z0-9])""")
_NAMED = {
    "argument": r"(?:function |method )?(?:argument|parameter)s?|tham số|参数",
    "attribute": r"(?:class |instance )?(?:attribute|propert(?:y|ie))s?|thuộc tính|属性",
    "method": r"(?:class )?methods?|phương thức|方法",
    "variable": r"variables?|biến|变量",
    "function": r"functions?|hàm|函数",
    "constant": r"constants?|hằng số|常量",
    "class": r"class(?:es)?|lớp|类名",
    "interface": r"interfaces?|接口",
    "table": r"tables?|bảng|表名",
    "column": r"columns?|cột|字段",
    "branch": r"branch(?:es)?|nhánh|分支",
    "file": r"files?|文件",
}
_THING = re.compile("|".join(f"(?<![a-z])(?P<{name}>{words})(?![a-z])" for name, words in _NAMED.items()), re.I)
_FORMER = re.compile(
    r"(?:instead of|rather than|not|no longer|from|previous(?:ly)?|thay vì|而不是)\W+(?:\w+\W+){0,3}$", re.I
)


class NamingRule(NamedTuple):
    thing: str
    side: str
    """`start` or `end`."""
    literal: str

    @property
    def line(self) -> str:
        return f"{self.side.title()} {self.thing} names with '{self.literal}'."


def naming_rules(text: str, before: str = "") -> list[NamingRule]:
    """`before` is the sentence that may say what "them" means."""
    literals = list(LITERAL.finditer(text))
    if not literals:
        return []
    sides = [
        (found.start(), name.partition("_")[0])
        for language in languages_of(text)
        for found in language.pattern("affix").finditer(text)
        for name, value in found.groupdict().items()
        if value
    ]
    things = [(found.start(), str(found.lastgroup)) for found in _THING.finditer(text)]
    earlier = {str(found.lastgroup) for found in _THING.finditer(before)}
    things = things or [(0, thing) for thing in earlier if len(earlier) == 1]
    rules: dict[tuple[str, str], NamingRule] = {}
    start = 0
    for literal in literals if sides and things else ():
        lead = re.sub(r"from now on", "", text[start : literal.start()], flags=re.I)
        if not _FORMER.search(lead):
            thing, side = (_governing(found, literal.start()) for found in (things, sides))
            rules.setdefault((thing, side), NamingRule(thing, side, literal[1]))
        start = literal.end()
    return list(rules.values())


def _governing(found: list[tuple[int, str]], at: int) -> str:
    """The last one before the literal, or else the first after it."""
    before = [name for place, name in sorted(found) if place < at]
    return before[-1] if before else min(found)[1]
