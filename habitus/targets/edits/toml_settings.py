"""An edit to TOML settings."""

from __future__ import annotations

import tomllib
from dataclasses import dataclass
from typing import Any

from habitus.targets.edits.base import (
    Edit,
    OccupiedError,
    Undo,
    cut_appended,
    gap_after,
    newline_of,
    span_of,
    starts_habitus,
)
from habitus.targets.edits.json_settings import with_their_settings


@dataclass(frozen=True)
class TomlTable(Edit):
    """A table of ours inside one of theirs, such as `[mcp_servers.habitus]`."""

    keys: tuple[str, str]
    value: dict[str, Any]

    def is_in(self, text: str) -> bool:
        present = self._present(text)
        return present == self.value or starts_habitus(present)

    def apply(self, text: str, pack: str) -> tuple[str, Undo]:
        import tomlkit

        present = self._present(text)
        if present is not None and not self.is_in(text):
            raise OccupiedError(f"{self.path} already has its own {'.'.join(self.keys)}")
        wanted = with_their_settings(self.value, present)
        if present == wanted:
            return text, {}
        table = tomlkit.inline_table()
        table.update(wanted)
        lines = [f"[{'.'.join(self.keys)}]", *(f"{key} = {tomlkit.item(table[key]).as_string()}" for key in wanted), ""]
        written, gap = newline_of(text).join(lines), gap_after(text)
        if present is None and _parses(text + gap + written):
            return text + gap + written, {"gap": gap, "written": written}
        # Ours is there already, or theirs is an inline table, which a later header may not extend.
        document = tomlkit.parse(text)
        servers: Any = document[self.keys[0]]
        if present is None:
            servers[self.keys[1]] = table
        else:
            servers[self.keys[1]].update({key: table[key] for key in wanted if wanted[key] != present.get(key)})
        return self._checked(text, tomlkit.dumps(document)), {}

    def undo(self, text: str, undo: Undo) -> str:
        if not self.is_in(text):
            return text
        if "written" in undo and (span := span_of(undo["written"], text)):
            without = cut_appended(text, *span, undo["gap"])
            if _parses(without) and self._present(without) is None and self._theirs(without) == self._theirs(text):
                return without
        import tomlkit

        document = tomlkit.parse(text)
        servers: Any = document[self.keys[0]]
        del servers[self.keys[1]]
        return self._checked(text, tomlkit.dumps(document))

    def _present(self, text: str) -> Any:
        parent = _settings(text).get(self.keys[0], {})
        if not isinstance(parent, dict):
            raise ValueError(f"{self.keys[0]} should be a table")
        return parent.get(self.keys[1])

    def _theirs(self, text: str) -> dict[str, Any]:
        # As text, since `nan` does not equal itself.
        settings = tomllib.loads(text, parse_float=str)
        settings.setdefault(self.keys[0], {}).pop(self.keys[1], None)
        return settings

    def _checked(self, before: str, after: str) -> str:
        if self._theirs(after) != self._theirs(before):
            raise ValueError(f"{self.keys[0]} is written in a way that habitus cannot change safely")
        return after


def _settings(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise ValueError(f"it is not valid TOML: {error}") from None
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def _parses(text: str) -> bool:
    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return False
    return True
