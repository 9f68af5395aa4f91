"""The feed: plain JSON Lines, through which any program can give us conversations."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from pydantic import ValidationError

from habitus.model import Event
from habitus.places import Places
from habitus.sources.base import Batch, Cursor, Source
from habitus.sources.parsing.finding import files_under
from habitus.sources.parsing.lines import LineReader
from habitus.sources.parsing.streams import has_fields, head_records
from habitus.sources.parsing.transcript import OTHER_ENCODING
from habitus.sources.parsing.values import Json, digest, is_garbled, moment
from habitus.sources.registry import all_sources

_REQUIRED = ("tool", "session", "at", "role", "text")
_TOOL_NAME = re.compile(r"\w[\w. -]{0,63}")


class Feed(Source):
    name = "feed"
    title = "JSON Lines feed"

    def roots(self, places: Places) -> list[Path]:
        return []

    def find(self, root: Path) -> Iterable[Path]:
        return files_under(root, "**/*.jsonl")

    def recognises(self, path: Path, head: bytes) -> bool:
        records = list(head_records(head))
        if not records:
            return has_fields(head, b"{", "tool", "session", "text")
        # One missing field still makes it a feed, so that reading can name the field.
        return any(len(record.keys() & _REQUIRED) >= len(_REQUIRED) - 1 for record in records)

    def read(self, path: Path, cursor: Cursor | None, places: Places) -> Iterator[Batch]:
        return _Reader(self.name, path).batches(cursor)


class _Reader(LineReader):
    def take(self, record: Json) -> None:
        given = {name: value for name, value in record.items() if value is not None}
        if missing := [name for name in _REQUIRED if name not in given]:
            self.skipped[f'feed line without "{missing[0]}"'] += 1
        elif (at := moment(given["at"])) is None:
            self.skipped['feed line whose "at" is not an ISO 8601 time'] += 1
        elif not _TOOL_NAME.fullmatch(str(given["tool"])):
            self.skipped['feed line whose "tool" is not a short name'] += 1
        elif is_garbled(str(given["text"])):
            self.skipped[OTHER_ENCODING] += 1
        else:
            given.update(at=at, session=str(given["session"]))
            try:
                self.events.append(Event.model_validate(given | {"key": self._key(given)}))
            except ValidationError as error:
                self.skipped[f'feed line with a wrong "{error.errors()[0]["loc"][0]}"'] += 1
            self.characters += len(str(given["text"]))

    def _key(self, line: Json) -> str:
        if "id" in line:
            return digest(line["session"], line["id"])
        if "key" in line:
            return str(line["key"])
        source = all_sources().get(line["tool"]) if line["role"] == "human" else None
        if source and (key := source.key_of_captured(str(line["text"]))):
            return key
        # The same words can be said twice at one time, where the times were guessed.
        instant = digest(line["tool"], line["session"], line["at"])
        if self.state.get("instant") != instant:
            self.state = {"instant": instant, "said": {}}
        said = digest(instant, line["role"], line["text"])
        count = self.state["said"][said] = self.state["said"].get(said, 0) + 1
        return f"{said}:{count}"
