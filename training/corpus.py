"""Labelled messages, parsed as the extractor parses them, with a label on each sentence."""

from __future__ import annotations

import json
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from habitus.extractors.detect.features import context_features
from habitus.extractors.language.message import Message, Parsed, Sentence, parse
from habitus.text.strings import normalize

FOLDS = 4
REAL = ("en", "vi", "zh")
VALIDATED = (*REAL, "written-vi")
EXAMPLES = Path(__file__).parent / "examples"
_DISPUTED = 0.5
"""The target for a span on which reasonable people would disagree."""

Record = dict[str, Any]


@dataclass
class Row:
    sentence: Sentence
    context: list[float]
    source: str
    person: str
    fold: int | None
    """None for a written sentence that every fit sees."""
    natural: bool
    label: str
    """Its message's: `must`, `may` or `none`."""
    target: float
    weight: float
    kind: str | None
    scope: str | None

    @property
    def real(self) -> bool:
        return self.source in REAL


@dataclass
class Labelled:
    record: Record
    source: str
    fold: int | None
    parsed: Parsed
    rows: slice


def load(corpus: Path, examples: Path = EXAMPLES) -> tuple[list[Labelled], list[Row]]:
    sources = {name: _read(corpus / f"{name}.jsonl") for name in (*VALIDATED, "written-en")}
    sources |= {f"examples-{path.stem}": list(read_examples(path)) for path in sorted(examples.glob("*.txt"))}
    messages: list[Labelled] = []
    rows: list[Row] = []
    for source, records in sources.items():
        folds = folds_of(records) if source in VALIDATED else {}
        for record, message in zip(records, messages_of(records), strict=True):
            parsed = parse(message)
            number = folds.get(record["person"])
            new = list(_rows(record, parsed, source, number))
            messages.append(Labelled(record, source, number, parsed, slice(len(rows), len(rows) + len(new))))
            rows += new
    _temper_repeats(rows)
    return messages, rows


def folds_of(records: list[Record]) -> dict[str, int]:
    """Each person is in one fold; the largest are dealt out first, so that the folds are about equal."""
    sizes = Counter[str]()
    for record in records:
        sizes[record["person"]] += 10 if record["label"] == "must" else 1
    loads, folds = [0] * FOLDS, {}
    for person, size in sizes.most_common():
        folds[person] = loads.index(min(loads))
        loads[folds[person]] += size
    return folds


def messages_of(records: list[Record]) -> Iterator[Message]:
    conversations: dict[object, list[str]] = defaultdict(list)
    for record in records:
        said = conversations[record["person"], record["conversation"]] if record["set"] == "natural" else []
        yield Message(record["text"], record["before"], topic=[*said, record["text"]][0][:200], previous=(*said[-3:],))
        said.append(record["text"])


def _read(path: Path) -> list[Record]:
    return [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]


def read_examples(path: Path) -> Iterator[Record]:
    """A `[kind scope]` or `[none]` line labels the sentences below it. Accents are also tried without."""
    label: list[str] = []
    for line in path.read_text("utf-8").splitlines():
        if line.startswith("["):
            label = line.strip("[]").split()
        elif line and not line.startswith("#"):
            for text in dict.fromkeys([line, normalize(line)] if path.stem.startswith("vi") else [line]):
                memories = [{"kind": label[0], "scope": label[1], "span": text}] if len(label) == 2 else []
                yield {
                    "person": f"{path.stem}-{zlib.crc32(line.encode()) % 20}",
                    "set": "enriched",
                    "before": "",
                    "text": text,
                    "label": "must" if memories else "none",
                    "memories": memories,
                }


def _rows(record: Record, parsed: Parsed, source: str, fold_number: int | None) -> Iterator[Row]:
    spans = [(record["text"].find(memory["span"]), memory) for memory in record["memories"]]

    def memory_of(sentence: Sentence) -> Record | None:
        piece = sentence.piece
        for start, memory in spans:
            shared = min(piece.end, start + len(memory["span"])) - max(piece.start, start)
            if 2 * shared >= min(len(piece.text), len(memory["span"])):
                return memory
        return None

    memories = [memory_of(sentence) for sentence in parsed.sentences]
    for sentence, context, memory in zip(parsed.sentences, context_features(parsed), memories, strict=True):
        if memory:
            # Not every sentence of a long span is a memory by itself.
            target, weight = 1.0 if record["label"] == "must" else _DISPUTED, memories.count(memory) ** -0.7
        else:
            target, weight = 0.0, {"none": 1.0, "must": 0.5, "may": 0.5 if spans else 0.0}[record["label"]]
        kind, scope = (memory["kind"], memory["scope"]) if memory else (None, None)
        natural = record["set"] == "natural"
        yield Row(
            sentence,
            context,
            source,
            record["person"],
            fold_number,
            natural,
            record["label"],
            target,
            weight,
            kind,
            scope,
        )


def _temper_repeats(rows: list[Row]) -> None:
    """A text that one person pasted five times counts little more than once."""
    counts = Counter((row.person, row.sentence.reading.plain) for row in rows)
    for row in rows:
        row.weight *= counts[row.person, row.sentence.reading.plain] ** -0.7
