"""Scripted conversations with known truth. The truth is model-labelled.

== name                      starts a conversation
U text, A text               the person, the assistant; `\\n` is a line break
$ command => output          it succeeded;  `$!` failed,  `$+` approved at a prompt,  `$-` refused at one
E path, R path => text       an edit, a read;  `E- path => reason` an edit that was rejected
C /command                   a slash command
T status: item | ...         the assistant's todo list
Q question => option         a dialog, and what the person picked
W url => text                a fetched page
S text                       a compaction summary
~                            a stretch of routine reading
hours N                      time passes
? field: a | b               each must be in that field.  `? not field:` none may be
"""

from __future__ import annotations

import json
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

from tests.support.claude_log import Conversation

FOLDER = Path(__file__).parents[1] / "handoff" / "conversations"
SECRETS = {
    "{aws}": "AKIA" + "Q3EGRZ7X2MNB5TKD",
    "{github}": "ghp_" + "k3Jd8sLq0PzX7vBn2MhT5wYc9RfG4aUe6iOo",
    "{stripe}": "sk_live_" + "51Hq8ZtLk2Jd9PxWv7Rm3NcB",
    "{password}": "Tr0ub4dor-9xQz",
}
REFUSAL = "The user doesn't want to proceed with this tool use. The tool use was rejected."
_ROUTINE = "".join(f"def handler_{n}(request):\n    return render(request, 'page_{n}.html')\n" for n in range(18))


class Script(NamedTuple):
    name: str
    lines: list[str]

    def play(self, home: Path) -> Conversation:
        talk = Conversation(home, self.name, self.name)
        for line in self.lines:
            perform(talk, line)
        return talk

    def truths(self) -> list[tuple[str, str]]:
        """Pairs of a field and something that it must hold."""
        fields = (line[2:].partition(": ") for line in self.lines if line.startswith("? "))
        return [(field, wanted) for field, _, each in fields for wanted in each.split(" | ")]

    def mistakes(self, contract: dict) -> list[tuple[str, str]]:
        wrong = [(field, wanted) for field, wanted in self.truths() if not _holds(contract, field, wanted)]
        allowed = [wanted.lower() for field, wanted in self.truths() if field == "approved"]
        for item in contract["approvals"]["approved"]:
            if not any(wanted in item["text"].lower() for wanted in allowed):
                wrong.append(("not approved", item["text"]))
        return wrong + [("secret", name) for name, secret in SECRETS.items() if secret in json.dumps(contract)]


def scripts(*names: str) -> list[Script]:
    files = [FOLDER / f"{name}.txt" for name in names] or sorted(FOLDER.glob("*.txt"))
    blocks = [block for file in files for block in file.read_text(encoding="utf-8").split("\n== ")[1:]]
    return [Script(name, lines) for name, *lines in (block.strip().splitlines() for block in blocks)]


def perform(talk: Conversation, line: str) -> None:
    for name, secret in SECRETS.items():
        line = line.replace(name, secret)
    mark, _, text = line.replace("{long}", "The shop sells tea to cafés. " * 60).replace("\\n", "\n").partition(" ")
    subject, _, output = text.partition(" => ")
    if mark == "U":
        talk.human(text)
    elif mark == "A":
        talk.assistant(text)
    elif mark == "S":
        talk.human(text, isCompactSummary=True)
    elif mark in ("$", "$!", "$+", "$-"):
        output = {"$!": f"Exit code 1\n{output}", "$-": REFUSAL}.get(mark, output)
        talk.tool("Bash", {"command": subject}, output, error=mark in ("$!", "$-"))
        if mark == "$+":
            _approve_last(talk.path)
    elif mark in ("E", "R"):
        talk.tool("Edit" if mark == "E" else "Read", {"file_path": str(talk.cwd / subject)}, output or "ok")
    elif mark == "E-":
        talk.tool("Edit", {"file_path": str(talk.cwd / subject)}, f"{REFUSAL} the user said:\n{output}", error=True)
    elif mark == "C":
        name, _, arguments = text.partition(" ")
        talk.human(f"<command-name>{name}</command-name><command-args>{arguments}</command-args>")
    elif mark == "T":
        todos = [dict(zip(("status", "content"), item.split(": "), strict=True)) for item in text.split(" | ")]
        talk.tool("TodoWrite", {"todos": todos}, "ok")
    elif mark == "Q":
        talk.tool("AskUserQuestion", {"questions": [{"question": subject}]}, f'Answered: "{subject}"="{output}".')
    elif mark == "W":
        talk.tool("WebFetch", {"url": subject}, output)
    elif mark == "~":
        for number in range(3):
            talk.tool("Read", {"file_path": str(talk.cwd / f"views/page_{number}.py")}, _ROUTINE)
    elif mark == "hours":
        talk.now += timedelta(hours=float(text))
    elif mark != "?":
        raise ValueError(f"unknown line: {line}")


def _approve_last(log: Path) -> None:
    *earlier, last = log.read_text(encoding="utf-8").splitlines()
    record = json.loads(last) | {"permissionDecision": {"decision": "accept", "source": "user_temporary"}}
    log.write_text("\n".join([*earlier, json.dumps(record), ""]), encoding="utf-8")


def _holds(contract: dict, field: str, wanted: str) -> bool:
    if field.startswith("not "):
        return not _holds(contract, field[4:], wanted)
    value = (contract | contract["approvals"] | contract["verification"])[field]
    texts = [value] if isinstance(value, str) else [item["text"] for item in value]
    return any(wanted.lower() in text.lower() for text in texts)
