"""OpenCode stores a custom command's template as if it had been typed. Other files of its give that away."""

from __future__ import annotations

from functools import cached_property
from itertools import pairwise
from pathlib import Path

from habitus.places import Places
from habitus.sources.parsing.streams import neighbour_json, neighbour_text
from habitus.sources.parsing.templates import command_behind, template_files
from habitus.sources.parsing.values import dig, digest, embedded, mapping, string
from habitus.sources.parsing.wrappers import is_command


class Commands:
    def __init__(self, tool: str, database: Path, places: Places) -> None:
        self._tool = tool
        self._database = database
        self._places = places
        self._templates: dict[Path, dict[str, str]] = {}

    def behind(self, text: str, previous: str | None, project: str | None) -> str | None:
        """The command line that `text` was expanded from. `previous` is the digest of the prompt before it."""
        if text in self.history:
            return None
        for before, line in pairwise(["", *self.history]):
            arguments = line.partition(" ")[2].strip()
            fits = digest(before) == previous if previous else bool(arguments) and text.endswith(arguments)
            if is_command(line, "/") and fits and (arguments in text or arguments.split()[0] in text):
                return line
        folders = [self._places.config / self._tool, *([Path(project, f".{self._tool}")] if project else [])]
        return next(filter(None, (command_behind(text, self._templates_in(folder)) for folder in folders)), None)

    @cached_property
    def history(self) -> list[str]:
        """The last lines typed at the prompt, oldest first."""
        beside = self._database.parent.parent.parent / "state"
        for state in (beside, self._places.folder("XDG_STATE_HOME", ".local/state")):
            if lines := neighbour_text(state / self._tool / "prompt-history.jsonl"):
                return [string(dig(embedded(line), "input")).strip() for line in lines.split("\n") if line.strip()]
        return []

    def _templates_in(self, folder: Path) -> dict[str, str]:
        """The commands that are defined in the folder's Markdown files, and in the settings in or beside it."""
        if folder not in self._templates:
            found = self._templates[folder] = template_files(folder.glob("command*/**/*.md"))
            for file in (folder / f"{self._tool}.json", folder.with_name(f"{self._tool}.json")):
                defined = mapping(dig(neighbour_json(file), "command"))
                found |= {name: string(dig(command, "template")) for name, command in defined.items()}
        return self._templates[folder]
