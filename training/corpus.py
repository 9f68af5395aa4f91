"""Every labelled sentence, parsed as the extractor parses it."""

from __future__ import annotations

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from habitus.extractors.detect.features import context_features
from habitus.extractors.language.message import Message, Parsed, Sentence, parse
from habitus.extractors.language.standing_alone import clauses_that_may_stand
from habitus.text.strings import normalize
from training import histories
from training.histories import LABELS, History

FOLDS = 4
EXAMPLES, THEMES = Path(__file__).parent / "examples", Path(__file__).parent / "themes"
_DISPUTED = 0.5
"""The target for a span on which reasonable people would disagree."""
_INVENTED_PEOPLE = 24

Record = dict[str, Any]


@dataclass
class Row:
    """A label that is None is not known."""

    sentence: Sentence
    context: list[float]
    person: str | None
    """None for a written sentence, which every fit sees."""
    lasting: float | None = None
    plain: float | None = None
    alone: float | None = None
    theme: str | None = None
    """Empty if it is on none."""
    lure: str | None = None
    kind: str | None = None
    scope: str | None = None
    weight: float = 1.0
    fold: int | None = None


class Labelled(NamedTuple):
    parsed: Parsed
    rows: list[Row]


class Corpus(NamedTuple):
    rows: list[Row]
    histories: list[tuple[History, int, list[Labelled]]]
    """Each with its fold and its messages."""
    digest: str


def load(folder: Path | None, mirror: Path | None = None, examples: Path = EXAMPLES, themes: Path = THEMES) -> Corpus:
    written = [record for path in sorted(examples.glob("*.txt")) for record in read_examples(path)]
    on_themes = list(read_themes(themes))
    if folder:
        whole = [*histories.in_corpus(folder), *(histories.by_pointer(mirror) if mirror else ())]
        written += _read(folder / "written-en.jsonl") + _read(folder / "written-vi.jsonl")
        single = [record for code in ("en", "vi", "zh") for record in _read(folder / f"{code}.jsonl")]
    else:
        sentences = [(r["text"], r["text"], next(iter(r["memories"]), None)) for r in written]
        sentences += [(text, theme, theme and {"kind": "preference", "scope": "user"}) for text, theme, _ in on_themes]
        whole, written, single = histories.invented(sentences, _INVENTED_PEOPLE), [], []
    labelled = [list(_of_history(history)) for history in whole]
    rows = [row for messages in labelled for message in messages for row in message.rows]
    seen = {message["text"][:80] for history in whole for message in history["messages"]}
    for record, message in zip(single, _in_conversation(single), strict=True):
        if record["person"] not in histories.people()["aside"] and record["text"][:80] not in seen:
            rows += _of_record(record, message, histories.person_of(record["person"]))
    rows += (
        _with_sentence_labels(rows) if folder else _with_own_labels(rows, {text: theme for text, theme, _ in on_themes})
    )
    rows += [row for record in written for row in _of_record(record, Message(record["text"], record["before"]), None)]
    for text, theme, alone in on_themes:
        rows += [Row(each, [], None, plain=alone if theme else 0.0, alone=alone, theme=theme) for each in _whole(text)]
    folds = _share_out(rows)
    digest = hashlib.sha256(repr([(r.sentence.piece.text, r.lasting, r.theme, r.alone) for r in rows]).encode())
    in_folds = [(h, folds[histories.person_of(h["person"])], m) for h, m in zip(whole, labelled, strict=True)]
    return Corpus(rows, in_folds, digest.hexdigest()[:16])


def read_examples(path: Path) -> Iterator[Record]:
    """A `[kind scope]` or `[none]` line labels the sentences below it. Vietnamese is also tried without accents."""
    label: list[str] = []
    for line in path.read_text("utf-8").splitlines():
        if line.startswith("["):
            label = line.strip("[]").split()
        elif line and not line.startswith("#"):
            for text in dict.fromkeys([line, normalize(line)] if path.stem.startswith("vi") else [line]):
                memories = [{"kind": label[0], "scope": label[1], "span": text}] if len(label) == 2 else []
                yield {"before": "", "text": text, "label": "must" if memories else "none", "memories": memories}


def read_themes(folder: Path = THEMES) -> Iterator[tuple[str, str, float | None]]:
    """Each sentence, its theme, and whether it stands alone.

    Under a `[theme]` line, a `+` sentence is evidence of it, as are a `*` one, which stands alone, and a `~` one, which
    does not. A `-` sentence is a near miss on no theme.
    """
    theme = ""
    for line in (line for path in sorted(folder.glob("*.txt")) for line in path.read_text("utf-8").splitlines()):
        if line.startswith("["):
            theme = line.strip("[]")
        elif line.startswith(("+ ", "* ", "~ ", "- ")):
            yield line[2:], "" if line[0] == "-" else theme, {"*": 1.0, "~": 0.0}.get(line[0])


def label_key(text: str) -> str:
    """Names a real sentence in `labels/sentences.json`, which must not hold its words."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:10]


def holds(sentence: Sentence, message: str, span: str) -> bool:
    start, piece = message.find(span), sentence.piece
    shared = min(piece.end, start + len(span)) - max(piece.start, start)
    return start >= 0 and 2 * shared >= min(len(piece.text), len(span))


def _of_history(history: History) -> Iterator[Labelled]:
    said: dict[int, list[tuple[str, Record]]] = defaultdict(list)
    for item in history["items"]:
        for number, span in item["evidence"]:
            said[number].append((span, item))
    for number, span, kind in history.get("lures", ()):
        said[number].append((span, {"lure": kind}))
    for record, message in zip(history["messages"], histories.messages_of(history), strict=True):
        parsed, rows = parse(message), []
        for sentence, context in zip(parsed.sentences, context_features(parsed), strict=True):
            labels = next((labels for span, labels in said[record["n"]] if holds(sentence, message.text, span)), {})
            lure = "none" if "kind" in labels else labels.get("lure")
            person, lasting = histories.person_of(history["person"]), float("kind" in labels)
            rows.append(
                Row(sentence, context, person, lasting, lure=lure, kind=labels.get("kind"), scope=labels.get("scope"))
            )
        yield Labelled(parsed, rows)


def _of_record(record: Record, message: Message, person: str | None) -> Iterator[Row]:
    parsed = parse(message)
    memories = [
        next((each for each in record["memories"] if holds(sentence, record["text"], each["span"])), {})
        for sentence in parsed.sentences
    ]
    for sentence, context, memory in zip(parsed.sentences, context_features(parsed), memories, strict=True):
        if memory:
            # Not every sentence of a long span is a memory by itself.
            lasting, weight = 1.0 if record["label"] == "must" else _DISPUTED, memories.count(memory) ** -0.7
        else:
            lasting, weight = (
                0.0,
                {"none": 1.0, "must": 0.5, "may": 0.5 if record["memories"] else 0.0}[record["label"]],
            )
        row = Row(sentence, context, person, lasting, kind=memory.get("kind"), scope=memory.get("scope"), weight=weight)
        if person is None:
            row.plain, row.alone, row.theme = lasting, float(lasting > 0), None if lasting else ""
        yield row


def _with_sentence_labels(rows: list[Row]) -> list[Row]:
    """Label real sentences as they read out of context. Returns rows for the clauses that have a label too."""
    labels = json.loads((LABELS / "sentences.json").read_bytes())
    plain, alone, tangled = (set(labels[name].split()) for name in ("plain", "alone", "not alone"))
    themes = {key: theme for theme, keys in labels["themes"].items() for key in keys.split()}
    clauses = []
    for row in rows:
        key = label_key(row.sentence.reading.text)
        row.plain, row.theme = float(key in plain), themes.get(key, "")
        own = [Row(each, row.context, row.person) for each in clauses_that_may_stand(row.sentence)]
        for each in (row, *own):
            key = label_key(each.sentence.reading.text)
            each.alone = float(key in alone) if key in alone or key in tangled else None
        clauses += [each for each in own if each.alone is not None]
    return clauses


def _with_own_labels(rows: list[Row], themes: dict[str, str]) -> list[Row]:
    for row in rows:
        row.plain = row.alone = row.lasting
        row.theme = themes.get(row.sentence.piece.text)
    return []


def _whole(text: str) -> list[Sentence]:
    """Of several sentences it is not known which is the evidence, so the longest stands for them."""
    return sorted(parse(Message(text)).sentences, key=lambda each: len(each.piece.text))[-1:]


def _share_out(rows: list[Row]) -> dict[str, int]:
    """Put each person in one fold, the largest first, and let a text that they pasted five times count little more."""
    real = [row for row in rows if row.person]
    loads, folds = [0] * FOLDS, {}
    for person, size in Counter(row.person for row in real).most_common():
        folds[person] = loads.index(min(loads))
        loads[folds[person]] += size
    counts = Counter((row.person, row.sentence.reading.plain) for row in real)
    for row in real:
        row.fold = folds[row.person]
        row.weight *= counts[row.person, row.sentence.reading.plain] ** -0.7
    return folds


def _in_conversation(records: list[Record]) -> Iterator[Message]:
    conversations: dict[object, list[str]] = defaultdict(list)
    for record in records:
        said = conversations[record["person"], record["conversation"]] if record["set"] == "natural" else []
        yield Message(record["text"], record["before"], previous=(*said[-3:],))
        said.append(record["text"])


def _read(path: Path) -> list[Record]:
    return [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]
