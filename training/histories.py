"""Labelled whole histories: from a corpus folder, by pointer from public repositories, or made of written sentences."""

from __future__ import annotations

import json
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from habitus.extractors.language.message import Message

LABELS = Path(__file__).parent / "labels"
History = dict[str, Any]
"""`{person, messages: [{n, conversation, before, text}], items: [{kind, scope, grade, evidence: [[n, span]]}]}`."""


@cache
def people() -> dict[str, Any]:
    """`aside`: those that nothing is fitted or tuned on. `same`: the other names of one person."""
    return json.loads((LABELS / "people.json").read_bytes())


def person_of(name: str) -> str:
    return people()["same"].get(name, name)


def in_corpus(corpus: Path) -> list[History]:
    paths = sorted((corpus / "people").glob("*.json"))
    return [json.loads(path.read_bytes()) for path in paths if path.stem not in people()["aside"]]


def by_pointer(mirror: Path) -> Iterator[History]:
    """The project holds only pointers and labels. `mirror` has each repository, bare, at OWNER+NAME/repo."""

    @cache
    def blob(repo: str, name: str) -> str:
        command = ["git", "--git-dir", mirror / repo.replace("/", "+") / "repo", "cat-file", "blob", name]
        return subprocess.check_output(command).decode(errors="replace")

    for line in (LABELS / "histories.jsonl").read_bytes().splitlines():
        held, messages = json.loads(line), []
        for number, (conversation, at, text, before, strip) in enumerate(held["messages"], 1):
            source = blob(held["repo"], held["blobs"][at])
            reply = source[slice(*before)] if before else ""
            messages.append(
                {"n": number, "conversation": conversation, "before": reply, "text": _cut(source, text, strip)}
            )

        def quoted(number: int, start: int, end: int, messages: list[dict] = messages) -> list:
            return [number, messages[number - 1]["text"][start:end]]

        yield {
            "person": held["person"],
            "messages": messages,
            "items": [item | {"evidence": [quoted(*each) for each in item["evidence"]]} for item in held["items"]],
            "lures": [[*quoted(*place), kind] for *place, kind in held["lures"]],
        }


def _cut(source: str, span: list[int], strip: str | None) -> str:
    text = source[slice(*span)]
    if strip == "json":
        return json.loads(f'"{text}"', strict=False)
    return "\n".join(line.removeprefix(strip) for line in text.split("\n")) if strip else text


def invented(sentences: list[tuple[str, str | None, dict | None]], count: int) -> list[History]:
    """For a fit with no real messages. Each sentence comes with its item's name and labels, if it is evidence."""
    made = []
    for person in range(count):
        messages, items = [], {}
        for number, (text, name, labels) in enumerate(sentences[person::count], 1):
            messages.append({"n": number, "conversation": number, "before": "", "text": text})
            if labels:
                items.setdefault(name, labels | {"grade": "core", "evidence": []})["evidence"].append([number, text])
        made.append({"person": f"written-{person}", "messages": messages, "items": list(items.values())})
    return made


def messages_of(history: History) -> Iterator[Message]:
    said: dict[object, list[str]] = defaultdict(list)
    for message in history["messages"]:
        earlier = said[message["conversation"]]
        yield Message(message["text"], message["before"], previous=(*earlier[-3:],))
        earlier.append(message["text"])
