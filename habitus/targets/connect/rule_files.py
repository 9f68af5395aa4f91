"""What the person's rule files, and the notes that their tools wrote, already say."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import Literal, NamedTuple

from habitus.places import Places
from habitus.targets.base import Target
from habitus.targets.connect.pending import PendingFile
from habitus.targets.edits.base import is_unicode
from habitus.targets.edits.plain import without_block
from habitus.targets.registry import targets
from habitus.text.strings import HANDOFF_CLOSE, HANDOFF_OPEN, PACK_CLOSE, PACK_OPEN
from habitus.text.team_block import without_team_block

LARGEST_FILE = 1_000_000
_FRONT_MATTER = re.compile(r"\A---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
_ALWAYS = re.compile(r"^(?:alwaysApply: *true|trigger: *always_on|inclusion: *always)", re.MULTILINE)
_CONDITIONAL = re.compile(
    r"""^(?:paths:|globs:|alwaysApply:|trigger:|inclusion:|applyTo: *+(?!["']?\*\*["']? *$))""", re.MULTILINE
)
_ITEM = re.compile(r"(?:[-*+]|\d{1,3}[.)])\s+(?:\[[ xX]\]\s+)?")
_NOT_PROSE = re.compile(r"#{1,6}(?:\s|$)|\||[-=_* ]{3,}$|§$|@\S+$|</?[\w-]+>$|\[[^\]]*\]: ")
_UNDERLINE = re.compile(r"(?:=+|-+)$")
_FENCE = re.compile(r"`{3,}+(?!.*`)|~{3,}")
_SKIPPED = {"<!--": "-->", PACK_OPEN: PACK_CLOSE, HANDOFF_OPEN: HANDOFF_CLOSE}
_HEADING = re.compile(r"(#{1,6})\s+(.*)")
_STOPS, _COLONS = tuple(".!?。！？"), (":", "：")
_LABEL_WORDS = 4
_DIRECTIVE = re.compile(
    r"(?i)\W*(?:(?:please |you (?:must|should) )?(?:never|always|do not|don['’]t|do|avoid|must not|must|no|prefer"
    r"|đừng|không được|không bao giờ|cấm|luôn luôn|luôn|hãy|tránh)\b|不要|禁止|切勿|绝不|严禁|避免|总是|始终|必须)"
)
_SAYS_NOTHING = re.compile(
    r"(?i)\W*(?:\S+\.md|(?:(?:my|global|general|project|user|personal|important|agent|coding) )*"
    r"(?:rules|guidelines|instructions|preferences|conventions|notes|memory|memories|general)|quy tắc|规则|规范)?\W*"
)


class _Block(NamedTuple):
    kind: Literal["heading", "item", "paragraph"]
    depth: int
    """A heading's level, or the indent."""
    text: str


class _Rule(NamedTuple):
    context: tuple[str, ...]
    """Its headings and lead-ins, outermost first."""
    words: str

    def whole(self) -> str:
        """The rule with its context, without which "force-push" under "Never" would say the opposite."""
        text = self.words
        for label in (each.strip("*_:： ") for each in reversed(self.context)):
            directive = text is self.words and _DIRECTIVE.fullmatch(label)
            if directive and _DIRECTIVE.match(text):
                continue  # It says so itself, and "Never" before "No tabs" would reverse it.
            if label[-1:] >= "\u2e80":
                text = f"{label}{text}" if directive else f"{label}：{text}"
            else:
                text = f"{label} {text}" if directive else f"{label}: {text}"
        return text


class RuleFile(NamedTuple):
    tool: str
    path: Path
    project: str | None

    def rules(self) -> list[str]:
        """Its rules, each standing on its own. Raises ValueError or OSError if it cannot be read."""
        return [rule.whole() for rule in _rules(without_team_block(_read(self.path)))]


def all_rule_files(places: Places, projects: Iterable[str | Path]) -> Iterator[RuleFile]:
    """The rule files and saved notes of every tool. A file that several tools load is given once."""
    places = replace(places, projects=tuple(map(Path, projects)))
    files: list[tuple[str, Path, Path | None]] = []
    for target in targets().values():
        files += [(target.name, path, None) for path in target.rule_files(places)]
    for target in targets().values():
        files += [(target.name, path, root) for root in places.projects for path in project_files(target, root)]
        files += [(target.name, path, root) for path, root in target.memory_files(places)]
    seen = set()
    files.sort(key=lambda file: (file[2] is not None, not targets()[file[0]].lends_rule_files))
    for tool, path, root in files:
        if (real := os.path.realpath(path)) not in seen and os.path.isfile(real):
            seen.add(real)
            yield RuleFile(tool, path, str(root) if root else None)


def project_files(target: Target, root: Path) -> list[Path]:
    """The tool's rule files in a project. A link out of it is not followed: a clone could point one at any file."""
    inside = os.path.realpath(root)
    found = (path for pattern in target.project_rules for path in sorted(root.glob(pattern)))
    return [path for path in found if Path(os.path.realpath(path)).is_relative_to(inside)]


def always_said(paths: Iterable[Path]) -> list[str]:
    """The rules of those files that load in every conversation, not only for certain paths."""
    said: list[str] = []
    for path in paths:
        with suppress(OSError, ValueError):
            front = _FRONT_MATTER.match(text := _read(path))
            if not (front and _CONDITIONAL.search(front[1]) and not _ALWAYS.search(front[1])):
                said += (each for rule in _rules(text) for each in {rule.whole(), rule.words})
    return said


def _read(path: Path) -> str:
    if path.stat().st_size > LARGEST_FILE:
        raise ValueError("it is larger than 1 MB")
    text = PendingFile(path).text
    if not is_unicode(text):
        raise ValueError("it is not UTF-8")
    return without_block("\n".join(text.lstrip("\ufeff").splitlines()))


def _rules(text: str) -> Iterator[_Rule]:
    """Each list item and paragraph, with the headings and lead-ins that it stands under."""
    blocks = list(_blocks(_FRONT_MATTER.sub("", text)))
    headings = [block for block in blocks if block.kind == "heading"]
    titled = len(headings) > 1 and all(other.depth > headings[0].depth for other in headings[1:])
    above: list[_Block] = []
    for block, following in zip_longest(blocks, blocks[1:]):
        while above and not _stands_under(block, above[-1]):
            above.pop()
        if block.kind == "heading":
            is_title = titled and block is headings[0] and not any(map(_DIRECTIVE.match, block.text.split()))
            above.append(block._replace(text="") if is_title or _SAYS_NOTHING.fullmatch(block.text) else block)
        elif following and _leads_in(block, following):
            if block.kind == "paragraph" and above and _DIRECTIVE.fullmatch(above[-1].text):
                above.pop()  # A bare "Never" governs its own list, not one that has a lead-in.
            above.append(block)
        elif not block.text.endswith(_COLONS):
            yield _Rule(tuple(each.text for each in above if each.text), block.text)


def _stands_under(block: _Block, other: _Block) -> bool:
    if other.kind == "heading":
        return block.kind != "heading" or block.depth > other.depth
    return block.kind == "item" and (other.kind == "paragraph" or block.depth > other.depth)


def _leads_in(block: _Block, following: _Block) -> bool:
    """Whether `block` only introduces the list that follows: it ends in a colon, or is a few words and no sentence."""
    words = block.text.strip("*_ ")
    is_label = len(words.split()) <= _LABEL_WORDS and not words.endswith(_STOPS)
    return _stands_under(following, block) and (words.endswith(_COLONS) or is_label)


def _blocks(text: str) -> Iterator[_Block]:
    """The headings, list items and paragraphs, with their wrapped lines joined."""
    block: _Block | None = None
    for indent, line in _prose(text):
        if block and block.kind == "paragraph" and _UNDERLINE.match(line):
            yield _Block("heading", 1 if line[0] == "=" else 2, block.text)
            block = None
            continue
        item, is_prose = _ITEM.match(line), bool(line) and not _NOT_PROSE.match(line)
        if block and is_prose and not item and not (block.text.endswith(_STOPS) or line[0].isupper()):
            block = block._replace(text=f"{block.text} {line}")
            continue
        if block:
            yield block
        block = _Block("item" if item else "paragraph", indent, line[item.end() if item else 0 :]) if is_prose else None
        if heading := _HEADING.match(line):
            yield _Block("heading", len(heading[1]), heading[2].strip("# "))
    if block:
        yield block


def _prose(text: str) -> Iterator[tuple[int, str]]:
    """Each line's indent and its stripped text, which is blank for code, a comment or our own output."""
    closing, in_list, previous = None, False, ""
    for raw in text.splitlines():
        line = raw.strip().lstrip("> ")
        if closing:
            closing, line = None if closing in line else closing, ""
        elif fence := _FENCE.match(line):
            closing, line = fence[0], ""
        elif opening := next((mark for mark in _SKIPPED if mark in line), None):
            line, _, rest = line.partition(opening)
            closing = None if _SKIPPED[opening] in rest else _SKIPPED[opening]
        elif raw.startswith(("    ", "\t")) and not previous and not (in_list and _ITEM.match(line)):
            line = ""
        previous = line.strip()
        in_list = bool(_ITEM.match(previous)) or (in_list and (not previous or raw[0].isspace()))
        yield len(raw.expandtabs(4)) - len(raw.expandtabs(4).lstrip("> ")), previous
