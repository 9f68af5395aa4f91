"""Opens the store that the Python API works on: the machine's owner's, or that of one user of an app."""

from __future__ import annotations

import os
from dataclasses import replace
from hashlib import sha256

from habitus.config import Settings
from habitus.core.facade import Habitus
from habitus.errors import HabitusError
from habitus.sources.registry import all_sources
from habitus.store.apps import mark_as_users_own
from habitus.system.files import private_folder
from habitus.system.paths import Paths

Folder = str | os.PathLike[str]


class _UsersHabitus(Habitus):
    """The store of an app's user. Every tool is excluded, so that nothing reads the owner's logs into it."""

    @property
    def settings(self) -> Settings:
        given = super().settings
        return replace(
            given, sources=replace(given.sources, exclude_tools=[*given.sources.exclude_tools, *all_sources()])
        )

    @settings.setter
    def settings(self, settings: Settings) -> None:
        self.given_settings = settings


def open_store(home: Folder | None, user: str | None) -> Habitus:
    """A user's store lies inside the owner's folder and shares its config file, and nothing else."""
    owner = Paths.locate(home)
    if user is None:
        return Habitus(owner)
    # An empty name must not fall back on the owner's store, as a missing login would have it.
    if not isinstance(user, str) or not user.strip():
        raise HabitusError(f"user must be a name or an id as text, not {user!r}.")
    name = sha256(user.encode(errors="surrogatepass")).hexdigest()[:32]
    habitus = _UsersHabitus(Paths(private_folder(private_folder(owner.home) / "users") / name, owner.config))
    mark_as_users_own(habitus.store)
    return habitus
