"""Keeping a memory's text plain text inside a Markdown file that a tool interprets."""

from __future__ import annotations

import re

from habitus.text.strings import one_line

_OUR_MARK = re.compile(r"\[(habitus (?:pack|handoff) (?:begins|ends))\]", re.IGNORECASE)
_WRAPPER_END = re.compile(r"</(?=[a-z]{1,40}[-_:]|instructions)", re.IGNORECASE)
_STRUCTURE = re.compile(r"#|>|```|~~~|[-+*]\s|[-=_*]{3}|\[[^\]]*\]:")
_NUMBERED = re.compile(r"^(\d{1,9})([.)]\s)")
_AT_SIGN = re.compile(r"(?<!\\)(\\*)@")


def as_text(text: str) -> str:
    """One line that cannot close our block, hide in a comment, start a heading or import a file."""
    line = _OUR_MARK.sub(r"(\1)", one_line(text))
    line = _WRAPPER_END.sub(r"<\\/", line.replace("<!--", r"<\!--").replace("-->", r"--\>"))
    line = _AT_SIGN.sub(_without_import, line)
    return "\\" + line if _STRUCTURE.match(line) else _NUMBERED.sub(r"\1\\\2", line)


def _without_import(found: re.Match[str]) -> str:
    before, after = found.string[: found.start()], found.string[found.end() :]
    if found[1]:
        return found[0] if len(found[1]) % 2 else "\\" + found[0]
    in_address = before[-1:].isascii() and before[-1:].isalnum()
    opens_code = before.endswith("`") and before.count("`") % 2 == 1 and "`" in after
    plain_code = opens_code and "``" not in found.string and "\\`" not in found.string
    return "@" if in_address or plain_code else "\\@"
