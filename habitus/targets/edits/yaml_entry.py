"""An edit inside nested YAML settings. Our part is written as JSON, which YAML accepts anywhere."""

from __future__ import annotations

import json
from copy import deepcopy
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
from habitus.targets.edits.yaml_settings import load_settings, root_node

_ABSENT = object()


@dataclass(frozen=True)
class YamlEntry(Edit):
    """`value` under a name of ours, such as `extensions.habitus`. With `is_item`, as one item of the list at `keys`."""

    keys: tuple[str, ...]
    value: Any
    is_item: bool = False

    def is_in(self, text: str) -> bool:
        present = _at(load_settings(text), self.keys)
        if self.is_item:
            return isinstance(present, list) and self.value in present
        return present == self.value or (present is not _ABSENT and starts_habitus(present))

    def apply(self, text: str, pack: str) -> tuple[str, Undo]:
        present, wanted = _at(load_settings(text), self.keys), self.value
        if self.is_in(text):
            if self.is_item or (wanted := with_their_settings(self.value, present)) == present:
                return text, {}
            text = self.undo(text, {})
        elif present is not _ABSENT and not self.is_item:
            raise OccupiedError(f"{self.path} already has its own {'.'.join(self.keys)}")
        changed, undo = self._inserted(text, [wanted] if self.is_item else wanted)
        if not self._differs_by_ours(changed, text):
            raise ValueError(f"habitus cannot add to `{self.keys[0]}` as it is laid out")
        return changed, undo

    def undo(self, text: str, undo: Undo) -> str:
        if not self.is_in(text):
            return text
        if "written" in undo and (span := span_of(undo["written"], text)):
            without = cut_appended(text, *span, undo.get("gap", ""))
            if self._differs_by_ours(text, without):
                return without
        # The tool has written the file again in its own style.
        if self._differs_by_ours(text, without := self._cut(text)):
            return without
        raise ValueError(f"our entry cannot be taken out of `{self.keys[0]}` safely")

    def _trail(self, text: str) -> list[tuple[Any, Any]]:
        """The key and the value node at each of `keys` that the file has."""
        trail, node = [], root_node(text)
        for name in self.keys:
            pairs = node.value if node is not None and node.id == "mapping" else []
            if not (pair := next((pair for pair in pairs if pair[0].value == name), None)):
                break
            trail.append(pair)
            node = pair[1]
        return trail

    def _inserted(self, text: str, value: Any) -> tuple[str, Undo]:
        trail, newline = self._trail(text), newline_of(text)
        for name in reversed(self.keys[len(trail) :]):
            value = {name: value}
        whole = json.dumps(value, ensure_ascii=False)
        member = whole[1:-1]
        if not trail:
            gap = gap_after(text)
            return text + gap + member + newline, {"gap": gap, "written": member + newline}
        key, node = trail[-1]
        if node.id == "scalar":
            at, written = text.index(":", key.end_mark.index) + 1, f" {whole}"
        elif node.flow_style:
            at, written = node.start_mark.index + 1, member + (", " if node.value else "")
        else:
            first = node.value[0][0] if node.id == "mapping" else node.value[0]
            at = text.rfind("\n", 0, first.start_mark.index) + 1
            written = text[at : first.start_mark.index] + member + newline
        return text[:at] + written + text[at:], {"written": written}

    def _cut(self, text: str) -> str:
        trail = self._trail(text)
        first, last = trail[-1]
        holder = trail[-2][1] if len(trail) > 1 else root_node(text)
        if self.is_item:
            holder = last
            first = last = next((item for item in holder.value if item.value == self.value), holder)
        # The end of a block lies at the next key, past any comment, so the end of its last value is taken.
        while last.id != "scalar" and not last.flow_style:
            last = last.value[-1][1] if last.id == "mapping" else last.value[-1]
        before, after = text[: first.start_mark.index], text[last.end_mark.index :]
        if holder.flow_style:
            return before + after.removeprefix(",").lstrip(" ")
        return before[: before.rfind("\n") + 1] + after.partition("\n")[2]

    def _differs_by_ours(self, having: str, lacking: str) -> bool:
        try:
            return self.is_in(having) and not self.is_in(lacking) and self._theirs(having) == self._theirs(lacking)
        except ValueError:
            return False

    def _theirs(self, text: str) -> dict[str, Any]:
        """The settings without our part, and without the containers that are then empty."""
        settings = deepcopy(load_settings(text))
        for depth in range(len(self.keys), 0, -1):
            holder, name = _at(settings, self.keys[: depth - 1]), self.keys[depth - 1]
            if isinstance(holder, dict) and name in holder:
                if depth == len(self.keys):
                    listed = self.is_item and isinstance(holder[name], list)
                    holder[name] = [item for item in holder[name] if item != self.value] if listed else None
                if not holder[name]:
                    del holder[name]
        return settings


def _at(value: Any, keys: tuple[str, ...]) -> Any:
    for key in keys:
        if not isinstance(value, dict) or key not in value:
            return _ABSENT
        value = value[key]
    return value
