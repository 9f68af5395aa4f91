"""Edits to JSON settings, with or without comments."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

from habitus.targets.edits import jsonc
from habitus.targets.edits.base import Edit, OccupiedError, Undo, newline_of, spellings, starts_habitus


@dataclass(frozen=True)
class _JsonEdit(Edit):
    keys: tuple[str, ...]
    value: Any

    @abstractmethod
    def _find(self, text: str) -> tuple[str | int, ...] | None:
        """The keys that lead to our member."""

    def is_in(self, text: str) -> bool:
        return not jsonc.is_blank(text) and self._find(text) is not None

    def undo(self, text: str, undo: Undo) -> str:
        if jsonc.is_blank(text) or (keys := self._find(text)) is None:
            return text
        # Our member goes, and then each container that we made for it, while they are empty.
        for depth in range(len(keys), undo.get("depth", 0), -1):
            parent = jsonc.descend(text, keys[: depth - 1])[-1]
            member = parent.get(keys[depth - 1])
            assert member is not None
            if depth < len(keys) and text[member.value_start + 1 : member.end - 1].strip():
                break
            text = jsonc.remove(
                text, parent, member, undo.get("blank", "") if depth == undo.get("depth", 0) + 1 else ""
            )
        return text.removesuffix(next(filter(text.endswith, spellings(undo.get("root", ""))), ""))

    def _add(self, text: str, keys: tuple[str | None, ...]) -> tuple[str, Undo]:
        """`keys` ends in None to append to a list."""
        undo: Undo = {}
        if jsonc.is_blank(text):
            undo["root"] = (newline_of(text) if text and not text.endswith("\n") else "") + "{}" + newline_of(text)
            text += undo["root"]
        trail = jsonc.descend(text, self.keys[: len(keys) - 1])
        depth, parent, value = len(trail) - 1, trail[-1], self.value
        if parent.is_object == (keys[depth] is None):
            raise ValueError(f'"{keys[depth - 1]}" should be {"a list" if parent.is_object else "an object"}')
        for key in reversed(keys[depth + 1 :]):
            value = [value] if key is None else {key: value}
        inside = text[parent.opening + 1 : parent.closing]
        undo |= {"depth": depth, "blank": "" if inside.strip() else inside}
        return jsonc.append(text, parent, keys[depth], value), undo


def _member(text: str, keys: tuple[str | int, ...]) -> jsonc.Member | None:
    trail = [] if jsonc.is_blank(text) else jsonc.descend(text, keys[:-1])
    return trail[-1].get(keys[-1]) if len(trail) == len(keys) else None


@dataclass(frozen=True)
class JsonEntry(_JsonEdit):
    """`value` under a name of ours, such as `mcpServers.habitus`."""

    def _find(self, text: str) -> tuple[str | int, ...] | None:
        member = _member(text, self.keys)
        return self.keys if member and (member.value == self.value or starts_habitus(member.value)) else None

    def apply(self, text: str, pack: str) -> tuple[str, Undo]:
        member = _member(text, self.keys)
        if member is None:
            return self._add(text, self.keys)
        if self._find(text) is None:
            raise OccupiedError(f"{self.path} already has its own {'.'.join(self.keys)}")
        return jsonc.replace(text, member, with_their_settings(self.value, member.value)), {}


def with_their_settings(ours: Any, present: Any) -> Any:
    """Bringing our entry up to date keeps what the person added to it, such as a variable or a timeout."""
    if not (isinstance(ours, dict) and isinstance(present, dict)):
        return ours
    return present | {key: with_their_settings(value, present.get(key)) for key, value in ours.items()}


@dataclass(frozen=True)
class JsonDefault(_JsonEdit):
    """A top-level key that the file must have, such as `version`. A value that is already there stays."""

    def _find(self, text: str) -> tuple[str | int, ...] | None:
        return self.keys if _member(text, self.keys) else None

    def apply(self, text: str, pack: str) -> tuple[str, Undo]:
        if self.is_in(text):
            return text, {}
        text, undo = self._add(text, self.keys)
        return text, undo | {"members": len(jsonc.descend(text, ())[0].members)}

    def undo(self, text: str, undo: Undo) -> str:
        # What the person has added since may need it.
        unneeded = self.is_in(text) and len(jsonc.descend(text, ())[0].members) == undo.get("members")
        return super().undo(text, undo) if unneeded else text


@dataclass(frozen=True)
class JsonItem(_JsonEdit):
    """`value` as one item of the list at `keys`, such as one hook among the person's."""

    def _find(self, text: str) -> tuple[str | int, ...] | None:
        member = _member(text, self.keys)
        for index, item in enumerate(member.value if member and isinstance(member.value, list) else []):
            if item == self.value or starts_habitus(item):
                # A tool's own editor puts a new hook into the group that ours is in.
                group = item.get("hooks") if isinstance(item, dict) else None
                if isinstance(group, list) and len(group) > 1 and any(ours := list(map(starts_habitus, group))):
                    return (*self.keys, index, "hooks", ours.index(True))
                return (*self.keys, index)
        return None

    def apply(self, text: str, pack: str) -> tuple[str, Undo]:
        keys = self._find(text)
        if keys is None or (member := _member(text, keys)) is None:
            return self._add(text, (*self.keys, None))
        value = self.value if len(keys) == len(self.keys) + 1 else self.value["hooks"][0]
        return jsonc.replace(text, member, with_their_settings(value, member.value)), {}
