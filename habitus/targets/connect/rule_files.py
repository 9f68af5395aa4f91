"""What the person's rule files, and the notes that their tools wrote, already say."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from habitus.places import Places
from habitus.targets.base import Target
from habitus.targets.connect.pending import PendingFile
from habitus.targets.edits.base import is_unicode
from habitus.targets.edits.plain import without_block
from habitus.targets.registry import targets
from habitus.text.strings import HANDOFF_CLOSE, HANDOFF_OPEN, PACK_CLOSE, PACK_OPEN

LARGEST_FILE = 1_000_000
_FRONT_MATTER = re.compile(r"\A---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
_ALWAYS = re.compile(r"^(?:alwaysApply: *true|trigger: *always_on)", re.MULTILINE)
_CONDITIONAL = re.compile(
    r"""^(?:paths:|globs:|alwaysApply:|trigger:|applyTo: *+(?!["']?\*\*["']? *$))""", re.MULTILINE
)
_ITEM = re.compile(r"(?:[-*+]|\d{1,3}[.)])\s+(?:\[[ xX]\]\s+)?")
_NOT_PROSE = re.compile(r"#{1,6}(?:\s|$)|\||[-=_* ]{3,}$|@\S+$|</?[\w-]+>$|\[[^\]]*\]: ")
_UNDERLINE = re.compile(r"(?:=+|-+)$")
_FENCE = re.compile(r"`{3,}+(?!.*`)|~{3,}")
_SKIPPED = {"<!--": "-->", PACK_OPEN: PACK_CLOSE, HANDOFF_OPEN: HANDOFF_CLOSE}


class RuleFile(NamedTuple):
    tool: str
    path: Path
    project: str | None

    def rules(self) -> list[str]:
        """Raises ValueError or OSError if it cannot be read."""
        return list(_rules(_read(self.path)))


def all_rule_files(places: Places, projects: Iterable[str | Path]) -> Iterator[RuleFile]:
    """Those of every tool. A file that several tools load is given once."""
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
    """A link out of the project is not followed: a cloned repository could point one at any file."""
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
                said += _rules(text)
    return said


def _read(path: Path) -> str:
    if path.stat().st_size > LARGEST_FILE:
        raise ValueError("it is larger than 1 MB")
    text = PendingFile(path).text
    if not is_unicode(text):
        raise ValueError("it is not UTF-8")
    return without_block("\n".join(text.lstrip("\ufeff").splitlines()))


def _rules(text: str) -> Iterator[str]:
    """Each list item and paragraph, with its wrapped lines joined."""
    rule = ""
    for line in _prose(_FRONT_MATTER.sub("", text)):
        if rule and _UNDERLINE.match(line):
            rule = ""
        item = _ITEM.match(line)
        is_prose = bool(line) and not _NOT_PROSE.match(line)
        if rule and is_prose and not item and not (rule.endswith(tuple(".!?。！？")) or line[0].isupper()):
            rule += " " + line
            continue
        if rule:
            yield rule
        rule = line[item.end() if item else 0 :] if is_prose else ""
    if rule:
        yield rule


def _prose(text: str) -> Iterator[str]:
    """The lines, stripped, with a blank one for each line of code, of a comment or of our own output."""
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
        yield previous
