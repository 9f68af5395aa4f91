"""What a source is: where one tool's logs are, and how a log becomes events."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from habitus.errors import HabitusError
from habitus.model import Event
from habitus.places import Places

Cursor = dict[str, Any]
"""Where reading stopped, as JSON. It holds no message text, since it is stored as it is."""


class UnreadableLogError(HabitusError):
    """This file cannot be read as it is now. It is reported, and tried again when it changes."""


@dataclass
class Batch:
    """A bounded part of a log. Its events and its cursor are committed together."""

    events: list[Event]
    cursor: Cursor
    skipped: Counter[str] = field(default_factory=Counter)
    """Records that could not be used, counted by reason. Ordinary bookkeeping records are not counted."""
    withdrawn: list[str] = field(default_factory=list)
    """Keys of events, given earlier or in this batch, that the person has since edited away or rolled back."""
    folders: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """By an event's key, the folders besides its project that it may be from. Excluding one keeps it out."""
    remotes: dict[str, str] = field(default_factory=dict)
    """By working folder, the git remote that the log names. It finds the project if the folder is gone."""
    notes: list[Event] = field(default_factory=list)
    """What the tool's model saved about the person, one memory each. They are offered as candidates."""


class Source(ABC):
    """Finds and reads one tool's logs. It stores nothing: the log importer cleans and keeps what it gives."""

    name: ClassVar[str]
    title: ClassVar[str]
    variables: ClassVar[tuple[str, ...]] = ()
    """The variables that move its logs, which a login service must be told."""
    copies_other_tools: ClassVar[bool] = False
    """Its conversations carry another tool's session ids, and give way to that tool's own log."""
    in_projects: ClassVar[bool] = False
    """Its logs lie inside repositories, so one that git tracks may be someone else's."""
    limitation: ClassVar[str | None] = None
    """What cannot be read, in one sentence for `habitus status`."""

    @abstractmethod
    def roots(self, places: Places) -> list[Path]:
        """The folders or files where its logs would be, whether or not they exist. They are watched."""

    @abstractmethod
    def find(self, root: Path) -> Iterable[Path]:
        """The logs at or under one existing root. It runs on every scan, so it opens none."""

    @abstractmethod
    def recognises(self, path: Path, head: bytes) -> bool:
        """Whether this is one of its logs, judged by content. `head` is the start of the file."""

    @abstractmethod
    def read(self, path: Path, cursor: Cursor | None, places: Places) -> Iterator[Batch]:
        """What is new since `cursor`, in order. An event may be given again: the first with each key is kept."""

    def is_usual_place(self, path: Path) -> bool:
        """Whether the file lies where this tool would put it. It settles a tie between tools that share a format."""
        return False

    def is_prompt_list(self, path: Path) -> bool:
        """Whether this log is a lesser copy, such as a list of prompts. A conversation's own log goes before it."""
        return False

    def own_log(self, prompt_list: Path, event: Event) -> Path | None:
        """Where the own log of a listed prompt's conversation would be. Excluding that path keeps the prompt out."""
        return None

    def why_unreadable(self, path: Path) -> str | None:
        """What to tell a person who imports one of this tool's files that cannot be read, such as an encrypted one."""
        return None

    def key_of_captured(self, prompt: str) -> str | None:
        """The key of a prompt that the hook captured, if the tool's own files may give that prompt too."""
        return None

    def stamp(self, path: Path) -> str:
        """A fingerprint that changes whenever the log may have. A log whose fingerprint is the same is not opened."""
        status = path.stat()
        return f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}"
