"""Splits a shell line into simple commands, with their quotes removed.

The guard runs this before every tool call, so it imports nothing: `re` alone takes half as long as Python's start.
"""

from __future__ import annotations

_BLANKS = frozenset(" \t\r\f\v")
_WORD_ENDS = _BLANKS | frozenset("\n;&|<>()")
_NOT_PLAIN = _WORD_ENDS | frozenset("'\"`\\$")
_REDIRECTS = ("<<<", "<<-", "&>>", "<<", ">&", "<&", ">>", ">|", "&>", ">", "<")
_WRITING = frozenset({">", ">>", ">|", "&>", "&>>"})
_DEEPEST = 20


class SimpleCommand:
    """The words between two operators. `start` and `end` are its place in the line."""

    __slots__ = ("end", "inner", "joined_by", "reads", "start", "stdin", "subshells", "words", "writes")

    def __init__(self, start: int, joined_by: str, subshells: tuple[int, ...]) -> None:
        self.start, self.end, self.joined_by = start, start, joined_by
        self.subshells = subshells
        """Where each parenthesis that is open around it stands."""
        self.words: list[str] = []
        self.writes: list[str] = []
        self.reads: list[str] = []
        self.inner: list[str] = []
        """The text of its command substitutions."""
        self.stdin = ""


def split(line: str) -> list[SimpleCommand]:
    return _scan(line, 0, 0)[0]


def _scan(line: str, at: int, depth: int) -> tuple[list[SimpleCommand], int]:
    """The commands from `at` on, and where they end: inside a substitution, at its closing parenthesis."""
    found = [SimpleCommand(at, "", ())]
    heredocs: list[tuple[SimpleCommand, str]] = []
    redirect, size = "", len(line)
    while at < size:
        char, current = line[at], found[-1]
        if char in _BLANKS:
            at += 1
        elif char == "\\" and line.startswith("\n", at + 1):
            at += 2
        elif char == "#":
            at = _next(line, "\n", at)
        elif char in "<>" or (char == "&" and line.startswith(">", at + 1)):
            redirect = next(each for each in _REDIRECTS if line.startswith(each, at))
            at += len(redirect)
        elif char.isdigit() and line.startswith(("<", ">"), at + 1):
            at += 1
        elif char not in _WORD_ENDS:
            word, at = _word(line, at, current.inner, depth)
            if not redirect:
                current.words.append(word)
            elif redirect in ("<<", "<<-"):
                heredocs.append((current, word.lstrip("\\")))
            elif redirect == "<<<":
                current.stdin = word
            elif redirect == "<":
                current.reads.append(word)
            elif redirect in _WRITING and not word.startswith("/dev/"):
                current.writes.append(word)
            current.end, redirect = current.end if redirect == ">&" else at, ""
        elif char == ")" and depth and not current.subshells:
            break
        elif char == "(" and current.words and line[at - 1] == "=":
            at = _next(line, ")", at) + 1  # An array's items are no command.
        else:
            operator = line[at : at + 2] if line.startswith(("&&", "||", "|&"), at) else char
            at += len(operator)
            while char == "\n" and heredocs:
                owner, mark = heredocs.pop(0)
                owner.stdin, at = _heredoc(line, at, mark)
            subshells = (*current.subshells, at) if char == "(" else current.subshells[: -1 if char == ")" else None]
            idle = not current.words and char in "\n("
            found.append(SimpleCommand(at, current.joined_by if idle else operator, subshells[:_DEEPEST]))
            redirect = ""
    return [simple for simple in found if simple.words or simple.writes], at


def _word(line: str, at: int, inner: list[str], depth: int) -> tuple[str, int]:
    """The word that starts at `at`, and its end. Its substitutions are added to `inner`, and stay in it as written."""
    parts, size, quoted = [], len(line), False
    while at < size and (quoted or line[at] not in _WORD_ENDS):
        char, start = line[at], at
        if char == '"':
            quoted, at = not quoted, at + 1
        elif char == "'" and not quoted:
            at = _next(line, "'", at + 1) + 1
            parts.append(line[start + 1 : at - 1])
        elif char == "\\":
            escaped, at = line[at + 1 : at + 2], at + 2
            # Before a letter or a dot it is more likely a part of a Windows path.
            kept = escaped != '"' if quoted else escaped.isalnum() or escaped in "._"
            parts.append("" if escaped == "\n" else char + escaped if kept else escaped)
        elif char == "`":
            at = _next(line, "`", at + 1) + 1
            inner.append(line[start + 1 : at - 1])
            parts.append(line[start:at])
        elif line.startswith("$(", at) and depth < _DEEPEST:
            at = _scan(line, at + 2, depth + 1)[1] + 1
            if not line.startswith("$((", start):
                inner.append(line[start + 2 : at - 1])
            parts.append(line[start:at])
        else:
            stops = '"`\\$' if quoted else _NOT_PLAIN
            at += 1
            while at < size and line[at] not in stops:
                at += 1
            parts.append(line[start:at])
    return "".join(parts), min(at, size)


def _heredoc(line: str, start: int, mark: str) -> tuple[str, int]:
    """The text from `start` to the line that holds only `mark`, and the end of that line."""
    at = start
    while mark and (at := line.find(mark, at)) >= 0:
        opening, end = max(line.rfind("\n", start, at) + 1, start), _next(line, "\n", at)
        after = line[at + len(mark) : end].strip()
        if not line[opening:at].strip() and after[:1] in ("", ")"):
            return line[start:opening], at + len(mark)
        at = end
    return line[start:], len(line)


def _next(line: str, char: str, start: int) -> int:
    return found if (found := line.find(char, start)) >= 0 else len(line)
