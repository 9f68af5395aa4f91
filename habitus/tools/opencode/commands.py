"""OpenCode stores a custom command's template as if it had been typed. Other files of its give that away."""

from __future__ import annotations

import re
from functools import cached_property
from itertools import pairwise
from pathlib import Path

from habitus.places import Places
from habitus.sources.parsing.streams import neighbour_text
from habitus.sources.parsing.values import dig, digest, embedded, string
from habitus.sources.parsing.wrappers import is_command

_TELLING_LENGTH = 15


class Commands:
    def __init__(self, database: Path, places: Places) -> None:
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
        folders = [self._places.folder("XDG_CONFIG_HOME", ".config") / "opencode"]
        for folder in [*folders, Path(project, ".opencode")] if project else folders:
            for opening, name in self._openings(folder).items():
                if text.startswith(opening):
                    return f"/{name}"
        return None

    @cached_property
    def history(self) -> list[str]:
        """The last lines typed at the prompt, oldest first."""
        beside = self._database.parent.parent.parent / "state"
        for state in (beside, self._places.folder("XDG_STATE_HOME", ".local/state")):
            if lines := neighbour_text(state / "opencode/prompt-history.jsonl"):
                return [string(dig(embedded(line), "input")).strip() for line in lines.split("\n") if line.strip()]
        return []

    def _openings(self, folder: Path) -> dict[str, str]:
        """The name of each command, under the fixed words that its template starts with."""
        if folder not in self._templates:
            found = self._templates[folder] = {}
            for file in folder.glob("command*/**/*.md"):
                body = neighbour_text(file)
                body = body.split("---", 2)[-1] if body.startswith("---") else body
                opening = re.split(r"\$ARGUMENTS|\$\d|!`", body, maxsplit=1)[0].strip()
                if len(opening) >= _TELLING_LENGTH:
                    found[opening] = file.stem
        return self._templates[folder]
