"""What the person has said not to keep: exclusions, pauses and purges."""

from __future__ import annotations

from datetime import datetime
from functools import lru_cache
from pathlib import Path, PureWindowsPath

from habitus.config import Sources
from habitus.model import Event, Exclusion, Statement
from habitus.sources.base import Source
from habitus.system.git import is_tracked
from habitus.system.projects import matches_any, workspace_root
from habitus.text.strings import POLISH_FOLDER

EXCLUDED = "excluded in the config"
TRACKED = "tracked by git, so perhaps someone else's (`habitus import` reads it)"
_REASONS = {"pause": "said while paused", "purge": "purged"}


class ExclusionFilter:
    def __init__(self, settings: Sources, exclusions: list[Exclusion]) -> None:
        self._settings = settings
        self._exclusions = exclusions
        self._by_message = {message: exclusion for exclusion in exclusions for message in exclusion.messages}
        self._excludes = lru_cache(maxsize=1024)(self._excludes_folder)

    def refuses_log(self, source: Source, path: Path, *, requested: bool) -> str | None:
        if matches_any(str(path), self._settings.exclude_paths):
            return EXCLUDED
        if source.in_projects and not requested and not self._settings.read_tracked_logs:
            workspace = workspace_root(path.parent)
            # The link itself may be what git tracks, so only its folder is resolved.
            if is_tracked(path.parent.resolve() / path.name, workspace):
                return TRACKED
        return None

    def refuses(self, event: Event | Statement, folder: str | None) -> str | None:
        """`event` is cleaned; `folder` is the working directory that its log gave."""
        if event.tool in self._settings.exclude_tools or self._excludes(folder, event.project):
            return EXCLUDED
        if folder and POLISH_FOLDER in folder and PureWindowsPath(folder).name.startswith(POLISH_FOLDER):
            return "a run of `habitus polish`"
        exclusion = self._by_message.get(event.key) or next(
            (exclusion for exclusion in self._exclusions if exclusion.covers(event)), None
        )
        return _REASONS[exclusion.reason] if exclusion else None

    def pause_holding(self, event: Event, written: datetime) -> Exclusion | None:
        """An event with no time of its own is taken to be from a pause if its log was written during it."""
        pauses = (
            exclusion
            for exclusion in self._exclusions
            if exclusion.reason == "pause" and exclusion.until is None and event.time_guessed
        )
        return next((exclusion for exclusion in pauses if exclusion.since and written >= exclusion.since), None)

    def _excludes_folder(self, folder: str | None, root: str | None) -> bool:
        return any(matches_any(place, self._settings.excluded_folders) for place in (folder, root) if place)
