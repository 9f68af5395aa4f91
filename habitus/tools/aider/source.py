"""Aider: one appended Markdown file in each project, holding all its runs."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

from habitus.places import Places
from habitus.sources.base import Batch, Cursor, Source
from habitus.sources.parsing.finding import files_under
from habitus.sources.parsing.lines import position, resume, sized_lines
from habitus.sources.parsing.streams import modified, open_log, read_head
from habitus.sources.parsing.transcript import Transcript
from habitus.sources.parsing.values import digest, text_in

_HISTORY = ".aider.chat.history.md"
_STARTED = "# aider chat started at "
_OWN_PROMPTS = ("<blank>", "# Fix any errors below", "I've written your instructions in comments")
_REPEATED = ("/ask", "/code", "/architect", "/context", "/help")
_TOKENS = re.compile(r"Tokens: (\d[\d,]{0,12}(?:\.\d{1,3})?)([kM]?) sent")
_RUN_ANSWER = re.compile(r"Run shell commands?\? .{0,100}: (\w)\w*+$")
_SCRIPTED = re.compile(r"\S*aider\S* (?:.* )?(?:-m|-f|--msg|--message(?:-file)?)[ =]")
"""A run logs its own command line first."""
_RULES = re.compile(r"Added (.{1,1000}) to the chat \(read-only\)")


class Aider(Source):
    name = "aider"
    title = "Aider"
    variables = ("AIDER_CHAT_HISTORY_FILE",)
    in_projects = True
    limitation = "Aider's log lies in each project, so only known projects are read; it holds no command output."

    def roots(self, places: Places) -> list[Path]:
        names = (_HISTORY, places.env.get("AIDER_CHAT_HISTORY_FILE") or _HISTORY)
        found = [project / name for project in places.projects for name in names]
        return list(dict.fromkeys([*found, places.folder("AIDER_CHAT_HISTORY_FILE", _HISTORY)]))

    def find(self, root: Path) -> Iterable[Path]:
        return files_under(root, _HISTORY, f"*/{_HISTORY}")

    def recognises(self, path: Path, head: bytes) -> bool:
        return head.lstrip().startswith(_STARTED.encode())

    def read(self, path: Path, cursor: Cursor | None, places: Places) -> Iterator[Batch]:
        return _Reader(self.name, path).batches(cursor)


class _Reader(Transcript):
    """A turn is a prompt and what follows it. The last one may still grow, so the cursor stays at its start."""

    command_marks = "/!"

    def __init__(self, tool: str, path: Path) -> None:
        super().__init__(tool, modified(path))
        self._path = path
        self._turn = 0
        self._echo = ""
        """The digest of the text after `/ask`, which is logged again as if it were typed."""
        self.project = str(path.absolute().parent) if path.name == _HISTORY else None
        # Two trailing spaces tell a typed line from the model's heading. If an editor trimmed them, nothing is sure.
        self._trimmed = self.headless = re.search(rb"(?m)^(?:####|>) .*  \r?$", head := read_head(path)) is None
        self._counts_tokens = b"\n> Tokens: " in head

    def batches(self, cursor: Cursor | None) -> Iterator[Batch]:
        with open_log(self._path) as stream:
            start = offset = resume(stream, cursor)
            provisional: set[str] = set()
            if start and cursor:
                provisional.update(cursor["provisional"])
                self.session, self._turn, self._echo, at = cursor["context"]
                self.headless = self._trimmed or cursor.get("scripted", False)
                self.guess_time(at)
            turn: list[tuple[str, str]] = []
            for data, size in sized_lines(stream, self):
                if not data.endswith((b"\n", b"  ")):
                    break
                line = self._classify(text_in(data).rstrip("\r\n"), turn)
                if turn and (line[0] == "started" or (line[0] == "typed" and turn[-1][0] != "typed")):
                    provisional -= self._read_turn(turn)
                    start, turn = offset, []
                    if self.full:
                        yield self.batch(position(stream, start) | self._context(provisional))
                turn.append(line)
                offset += size
            reached = position(stream, start) | self._context(set())
            latest = self._read_turn(turn)
            self.withdrawn += sorted(provisional - latest)
            yield self.batch(reached | {"provisional": sorted(latest)})

    def _context(self, provisional: set[str]) -> Cursor:
        return {
            "context": [self.session, self._turn, self._echo, self.at.isoformat()],
            "scripted": self.headless and not self._trimmed,
            "provisional": sorted(provisional),
        }

    def _classify(self, line: str, turn: list[tuple[str, str]]) -> tuple[str, str]:
        if line.startswith(_STARTED):
            return "started", line.removeprefix(_STARTED).strip()
        if self._trimmed and line.startswith("#### ") and self._is_mid_reply(turn):
            return "model", line
        if line.endswith("  ") or self._trimmed:
            for mark, kind in (("#### ", "typed"), ("> ", "notice")):
                if line.startswith(mark):
                    return kind, line[len(mark) :].removesuffix("  ")
        return "model", line

    def _is_mid_reply(self, turn: list[tuple[str, str]]) -> bool:
        """Whether the model is still speaking, in a log with no trailing spaces. A count of tokens ends a reply."""
        kind, text = next(((kind, text) for kind, text in reversed(turn) if text.strip()), ("", ""))
        return kind == "model" and (self._counts_tokens or text.rstrip().endswith(":"))

    def _read_turn(self, turn: list[tuple[str, str]]) -> set[str]:
        first = len(self.events)
        self._turn += 1
        for number, (kind, group) in enumerate(groupby(turn, key=lambda line: line[0])):
            lines = [text for _, text in group]
            text = "\n".join(lines).strip()
            key = digest(self.session, self._turn, number, kind, text)
            if kind == "started":
                self.session, self._turn = "aider-" + re.sub(r"\D", "", lines[-1]), 0
                self.guess_time(lines[-1])
                self.headless = self._trimmed
            elif kind == "typed":
                self._typed(key, text)
            elif kind == "model":
                self.reply(key, text)
            else:
                self._notices(digest(self.session, self._turn, number), lines)
        return {event.key for event in self.events[first:]}

    def _typed(self, key: str, text: str) -> None:
        command, _, rest = text.partition(" ")
        if digest(text) == self._echo:
            self._echo = ""
        else:
            self._echo = digest(rest.strip()) if command in _REPEATED else ""
            self.prompt(key, text, "other" if text.startswith(_OWN_PROMPTS) or "(Y)es/(N)o" in text else None)

    def _notices(self, block: str, lines: list[str]) -> None:
        for number, line in enumerate(lines):
            key = f"{block}:{number}"
            if self._turn == 0 and _SCRIPTED.match(line):
                self.headless = True
            elif tokens := _TOKENS.match(line):
                self.usage(key, round(float(tokens[1].replace(",", "")) * {"": 1, "k": 1e3, "M": 1e6}[tokens[2]]))
            elif rules := _RULES.match(line):
                self.rules(key, [rules[1]])
            elif line.startswith("Applied edit to "):
                self.call(key, "edit", {"path": line.removeprefix("Applied edit to ")})
                self.result(key, line)
            elif (answer := _RUN_ANSWER.match(line)) and number:
                agreed = answer[1].lower() in "ya"
                self.call(key, "shell", lines[number - 1], "approved" if agreed else "denied")
