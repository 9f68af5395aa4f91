"""What a target is: how one tool is given the pack, and where its own rule files are."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from pathlib import Path
from typing import ClassVar

from habitus.places import Places
from habitus.targets.edits import Edit
from habitus.targets.one_prompt import OnePrompt
from habitus.targets.wiring import Wiring


class Target(ABC):
    """Describes one tool. It changes nothing itself: `Connections` shows, applies and undoes its edits."""

    name: str
    title: str
    variables: ClassVar[tuple[str, ...]] = ()
    """The variables that move its files."""
    has_rule_file: ClassVar[bool] = True
    """It loads the person's part from a file: a `PackBlock`, or `Wiring.pack_file`."""
    has_start_hook: ClassVar[bool] = False
    """Our hook brings whatever the rule file does not: the project's part, or else all of the pack."""
    max_chars: ClassVar[int | None] = None
    """The most that its rule file or settings box takes of the pack."""
    hook_needs: ClassVar[str | None] = None
    """What the person must do before its hooks run, in one sentence."""
    project_rules: ClassVar[tuple[str, ...]] = ()
    """Globs, relative to a project, of the rule files that it loads there."""
    lends_rule_files: ClassVar[bool] = False
    """Other tools load its rule files too. A rule that is imported from one is credited to this tool."""
    program: ClassVar[tuple[str, ...]] = ()
    """The command that opens a new conversation. The first prompt follows as one argument."""
    fork_options: ClassVar[tuple[str, ...]] = ()
    """The options by which that program forks one of its conversations, leaving the original. The id follows."""
    vendor: ClassVar[str | None] = None
    """The company whose models it usually talks to. None if the person chooses one."""
    shell_variables: ClassVar[tuple[str, ...]] = ()
    """The variables that it sets in its model's shell, and never in the person's own terminal."""
    project_variable: ClassVar[str | None] = None
    """The variable in which it tells an MCP server the open folder, or several with commas between them."""
    session_variable: ClassVar[str | None] = None
    """The variable in which it tells an MCP server, or its model's shell, the conversation's id."""

    @abstractmethod
    def folders(self, places: Places) -> list[Path]:
        """The tool counts as found if one of these exists."""

    @abstractmethod
    def edits(self, wiring: Wiring) -> list[Edit]:
        """What `connect` changes. It only describes the changes."""

    def guard_edits(self, wiring: Wiring) -> list[Edit]:
        """What `connect --guard` adds: a hook before each tool call, and one at each prompt if `edits` has none."""
        return []

    def notes(self, wiring: Wiring) -> list[str]:
        """What the person should know before they connect it."""
        return []

    def rule_files(self, places: Places) -> Iterable[Path]:
        """The person's global rule files that it loads, whether or not they exist."""
        return []

    def memory_files(self, places: Places) -> Iterable[tuple[Path, Path | None]]:
        """The notes that its model wrote, each with its project."""
        return []

    def one_prompt(self, places: Places) -> OnePrompt | None:
        """How `polish` asks its `program` one question, if that can be done."""
        return None

    def is_found(self, places: Places) -> bool:
        return any(folder.exists() for folder in self.folders(places))

    def installed(self, places: Places) -> list[Path]:
        """Those of `folders` that exist, or else the first."""
        folders = self.folders(places)
        return [folder for folder in folders if folder.exists()] or folders[:1]
