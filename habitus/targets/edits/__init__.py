"""The changes that a target can ask for in another program's files. Each can be taken out again."""

from habitus.targets.edits.base import Edit
from habitus.targets.edits.json_settings import JsonDefault, JsonEntry, JsonItem
from habitus.targets.edits.plain import OwnFile, PackBlock
from habitus.targets.edits.toml_settings import TomlTable
from habitus.targets.edits.yaml_entry import YamlEntry
from habitus.targets.edits.yaml_settings import YamlItem

KINDS: dict[str, type[Edit]] = {
    kind.__name__: kind
    for kind in (JsonDefault, JsonEntry, JsonItem, OwnFile, PackBlock, TomlTable, YamlEntry, YamlItem)
}

__all__ = [
    "KINDS",
    "Edit",
    "JsonDefault",
    "JsonEntry",
    "JsonItem",
    "OwnFile",
    "PackBlock",
    "TomlTable",
    "YamlEntry",
    "YamlItem",
]
