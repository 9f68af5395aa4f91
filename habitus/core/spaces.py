"""Making and removing spaces, and suggesting them."""

from __future__ import annotations

import getpass
import os
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from habitus.context import Context
from habitus.core.publish import publish
from habitus.errors import HabitusError
from habitus.store.tables.projects import Checkout
from habitus.store.tables.spaces import SpaceFolder
from habitus.system.clock import microseconds, now
from habitus.system.projects import project_root
from habitus.system.spaces import PREFIX
from habitus.text.strings import normalize

_WORK = {"work", "job", "company", "employer", "corp", "cong-viec", "congviec", "cong-ty", "工作", "公司"}
_CLIENTS = {"clients", "client", "customers", "khach-hang", "客户"}
_PUBLIC_HOSTS = {
    "github.com",
    "gitlab.com",
    "bitbucket.org",
    "codeberg.org",
    "gitee.com",
    "git.sr.ht",
    "huggingface.co",
}


class Space(NamedTuple):
    name: str
    folders: list[str]
    projects: list[str]
    memories: int
    """The active ones that hold only inside it."""


class Suggestion(NamedTuple):
    name: str
    folders: list[str]
    reason: str


def list_spaces(context: Context) -> list[Space]:
    spaces, active = context.spaces, context.store.memories.having(["active"])
    return [
        Space(
            name,
            sorted(folder for folder, space in spaces.folders.items() if space == name),
            sorted(project for project, space in spaces.projects.items() if space == name),
            sum(memory.realm == PREFIX + name for memory in active),
        )
        for name in sorted(set(spaces.folders.values()))
    ]


def space_named(context: Context, name: str) -> Space:
    spaces = {space.name: space for space in list_spaces(context)}
    if found := spaces.get(name.removeprefix(PREFIX).lower()):
        return found
    known = f"Yours are: {', '.join(spaces)}." if spaces else "`habitus space add NAME DIR` makes one."
    raise HabitusError(f"There is no space {name!r}. {known}")


def add_space(context: Context, name: str, folders: Sequence[str | os.PathLike[str]]) -> Space:
    """Put folders in a space, which is made if it is new. A folder inside a repository stands for all of that."""
    if not re.fullmatch(r"\w[\w.-]{0,39}", name):
        raise HabitusError(f"{name!r} cannot name a space. Put a word first, as in `habitus space add work ~/work`.")
    _assign(context, [_root(folder) for folder in folders], name.lower())
    return space_named(context, name)


def remove_space(context: Context, name: str, folders: Sequence[str | os.PathLike[str]] = ()) -> None:
    """Take some folders, or all, out of a space. What was learned there then holds as if there had been none."""
    space = space_named(context, name)
    roots = [_root(folder) for folder in folders]
    if strangers := set(roots) - set(space.folders):
        raise HabitusError(f"{min(strangers)} is not a folder of {space.name}. `habitus space list` shows them.")
    settings = context.given_settings
    named = {*settings.sources.exclude_projects, *settings.devices.private_projects} & {space.name, PREFIX + space.name}
    if named and set(roots or space.folders) == set(space.folders):
        raise HabitusError(f"{space.name} is excluded or private. Take it out of {context.paths.config} first.")
    _assign(context, roots or space.folders, None)


def suggest_spaces(context: Context) -> list[Suggestion]:
    """Groups of projects that look like one employer's or client's, by their folders or their remotes."""
    spaces, labels = context.spaces, context.store.projects.roots()
    free = [each for each in context.store.projects.local() if not spaces.name_of(labels[each.root])]
    found: dict[str, Suggestion] = {}
    owners: dict[tuple[str, str], list[str]] = defaultdict(list)
    for checkout in free:
        if folder := _telling_folder(Path(checkout.root)):
            name = _as_name(folder.name)
            found.setdefault(name, Suggestion(name, [str(folder)], f"the projects under {folder}"))
        elif checkout.remote and not _is_own(checkout):
            host, _, path = checkout.remote.partition("/")
            owners[host, path.partition("/")[0]].append(checkout.root)
    for (host, owner), roots in owners.items():
        # One clone from a public host is as likely somebody's library, and a space around everything walls nothing.
        if (len(roots) > 1 or host not in _PUBLIC_HOSTS) and len(roots) < len(labels):
            found.setdefault(_as_name(owner), Suggestion(_as_name(owner), roots, f"the projects of {host}/{owner}"))
    return sorted(found.values())


def _assign(context: Context, folders: Sequence[str], name: str | None) -> None:
    store = context.store
    clock = max([microseconds(now()), *(each.clock + 1 for each in store.spaces.all())])
    store.record([SpaceFolder(folder, name, clock) for folder in folders])
    publish(context)


def _root(folder: str | os.PathLike[str]) -> str:
    return project_root(os.path.abspath(os.path.expanduser(folder)))


def _telling_folder(root: Path) -> Path | None:
    """A folder such as `~/work`, or one client's under `~/clients`, that holds the project."""
    home = Path(os.path.realpath(Path.home()))
    for folder in (root, *root.parents):
        if home not in folder.parents:
            break
        if normalize(folder.parent.name) in _CLIENTS or normalize(folder.name) in _WORK:
            return folder
    return None


def _is_own(checkout: Checkout) -> bool:
    with suppress(OSError, KeyError):
        return f"/{getpass.getuser().lower()}/" in (checkout.remote or "")
    return False


def _as_name(text: str) -> str:
    return re.sub(r"[^\w.-]+", "-", text.lower()).strip(".-")[:40] or "work"
