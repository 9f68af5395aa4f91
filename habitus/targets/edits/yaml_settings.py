"""An edit to YAML settings. The parser only finds the place, since writing a document back would reformat it."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import Any

from habitus.targets.edits.base import Edit, Undo, cut_appended, gap_after, is_unicode, newline_of, span_of


@dataclass(frozen=True)
class YamlItem(Edit):
    """`value` as one item of the top-level list `key`."""

    key: str
    value: str

    @property
    def identity(self) -> tuple[str, ...]:
        return *super().identity, self.key

    def is_in(self, text: str) -> bool:
        return self.value in self._settings(text)[self.key]

    def apply(self, text: str, pack: str) -> tuple[str, Undo]:
        if self.is_in(text):
            return text, {}
        item, newline = json.dumps(self.value, ensure_ascii=False), newline_of(text)
        key, node = self._nodes(text)
        undo: Undo = {}
        if node is None:
            undo = {"gap": gap_after(text), "written": f"{self.key}:{newline}  - {item}{newline}"}
            changed = text + undo["gap"] + undo["written"]
        elif node.id == "sequence" and node.flow_style:
            undo = {"written": item + (", " if node.value else "")}
            changed = _inserted(text, text.index("[", node.start_mark.index) + 1, undo["written"])
        elif node.id == "sequence":
            at = text.rfind("\n", 0, node.value[0].start_mark.index) + 1
            undo = {"written": f"{text[at : text.find('-', at)]}- {item}{newline}"}
            changed = _inserted(text, at, undo["written"])
        elif node.value == "":
            undo = {"written": f" [{item}]"}
            changed = _inserted(text, text.index(":", key.end_mark.index) + 1, undo["written"])
        else:
            undo = {"written": f"[{item}, ", "wrapped": True}
            changed = _inserted(_inserted(text, node.end_mark.index, "]"), node.start_mark.index, undo["written"])
        if not self._differs_by_our_item(changed, text):
            raise ValueError(f"habitus cannot add to this layout, so put {item} in its `{self.key}` list yourself")
        return changed, undo

    def undo(self, text: str, undo: Undo) -> str:
        if not self.is_in(text):
            return text
        for attempt in (self._unwritten(text, undo), *self._without_item(text)):
            if self._differs_by_our_item(text, attempt):
                return attempt
        raise ValueError(f"{self.value} cannot be taken out of `{self.key}` safely")

    def _unwritten(self, text: str, undo: Undo) -> str:
        if "written" not in undo or not (span := span_of(undo["written"], text)):
            return text
        start, end = span
        if undo.get("wrapped"):
            closing = self._nodes(text)[1].end_mark.index
            return text[:start] + text[end : closing - 1] + text[closing:]
        return cut_appended(text, start, end, undo.get("gap", ""))

    def _without_item(self, text: str) -> list[str]:
        key, node = self._nodes(text)
        if node.id != "sequence":
            return [text[: key.start_mark.index] + text[node.end_mark.index :]]
        item = next((item for item in node.value if item.value == self.value), node)
        before, after = text[: item.start_mark.index], text[item.end_mark.index :]
        if not node.flow_style:
            return [before[: before.rfind("\n") + 1] + after.partition("\n")[2]]
        return [before + after.removeprefix(",").lstrip(" ")]

    def _differs_by_our_item(self, having: str, lacking: str) -> bool:
        try:
            more, fewer = self._settings(having), self._settings(lacking)
        except ValueError:
            return False
        theirs = [item for item in more[self.key] if item != self.value]
        return more != fewer and more | {self.key: theirs} == fewer

    def _settings(self, text: str) -> dict[str, Any]:
        """With `key` as a list, however it is written."""
        settings = load_settings(text)
        items = settings.get(self.key)
        return settings | {self.key: items if isinstance(items, list) else [] if items is None else [items]}

    def _nodes(self, text: str) -> tuple[Any, Any]:
        root = root_node(text)
        pairs = root.value if root is not None and root.id == "mapping" else []
        return next(((key, node) for key, node in pairs if key.value == self.key), (None, None))


def load_settings(text: str) -> dict[str, Any]:
    """Raises ValueError, with no quote from the file, if it is not a YAML mapping."""
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    if not is_unicode(text):
        raise ValueError("it is not UTF-8")
    try:
        settings = YAML(typ="safe", pure=True).load(text) or {}
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    except (YAMLError, TypeError, ValueError) as error:
        # The error's own text quotes the line, which may hold a key.
        mark = getattr(error, "problem_mark", None)
        raise ValueError("it is not valid YAML" + (f" at line {mark.line + 1}" if mark else "")) from None
    if not isinstance(settings, dict):
        raise ValueError("it is not a YAML mapping")
    return settings


def root_node(text: str) -> Any:
    from ruamel.yaml import YAML

    return YAML(typ="safe", pure=True).compose(text)


def _inserted(text: str, at: int, added: str) -> str:
    return text[:at] + added + text[at:]
