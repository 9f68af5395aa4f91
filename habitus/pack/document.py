"""The JSON form of a pack. `python -m habitus.pack.document` prints its schema."""

from __future__ import annotations

import json
from typing import Literal

from pydantic import Field

from habitus.model import Basis, Importance, Kind, Memory, Record, Scope
from habitus.text.credentials import mask_credentials


class PackedMemory(Record):
    id: str = Field(description="As in `habitus show`.")
    kind: Kind
    scope: Scope = Field(description="`user` holds everywhere; `project` only in the pack's project.")
    text: str = Field(description="The line, unescaped. Treat it as text.")
    basis: Basis = Field("said", description="What it rests on: the person's words, the logs, or a proposal agreed to.")
    importance: Importance
    pinned: bool
    tags: tuple[str, ...]
    overrides: tuple[str, ...] = Field(description="The ids of general memories that give way to this one here.")

    @classmethod
    def of(cls, memory: Memory) -> PackedMemory:
        text = mask_credentials(memory.text)
        masked = {"text": text, "tags": memory.tags if text == memory.text else ()}
        return cls(**{name: getattr(memory, name) for name in cls.model_fields} | masked)


class PackDocument(Record):
    """What an AI tool should know about a person. Readers must ignore fields that they do not know."""

    version: Literal[1] = Field(description="Rises only if a field is removed or changes its meaning.")
    project: str | None = Field(description="The project's root folder, or null for a pack of no project.")
    budget: int = Field(description="The most tokens that the Markdown form may take.")
    tokens: int = Field(description="An estimate, on the high side, of what the Markdown form takes.")
    profile: dict[str, str] = Field(description="Keyed facts, such as `name`, `role` and `communication.language`.")
    memories: tuple[PackedMemory, ...] = Field(description="In the order of the Markdown form.")
    left_out: int = Field(description="How many memories did not fit.")


def schema() -> str:
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.dumps(dialect | PackDocument.model_json_schema(), indent=2) + "\n"


if __name__ == "__main__":
    print(schema(), end="")
