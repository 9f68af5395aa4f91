"""Checks the values in `[sources]` against the installed tools and the disk."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from habitus.context import Context
from habitus.sources.registry import all_sources
from habitus.system.projects import expanded, matches_any
from habitus.system.spaces import PREFIX as SPACE
from habitus.system.wsl import is_wsl

_UNFILLED = re.compile(r"\$\{?[A-Za-z_]\w*|%\w+%|^~[^/\\]")
_WINDOWS_HOME = re.compile(r"/mnt/[a-z]/Users/[^/:]+(?=/AppData/)")


class Problems(NamedTuple):
    """Each is one line that names its cure."""

    faults: list[str]
    """An exclusion that cannot match. Nothing is read until it is corrected, since reading cannot be undone."""
    warnings: list[str]


def check_sources(context: Context) -> Problems:
    settings, problems = context.settings.sources, Problems([], [])
    for setting, names in (("exclude_tools", settings.exclude_tools), ("extra_roots", settings.extra_roots)):
        for name in names:
            if problem := _unknown_tool(context, name):
                is_fault = setting == "exclude_tools" and "Did you mean" in problem
                (problems.faults if is_fault else problems.warnings).append(f"sources.{setting}: {problem}")
    for setting in ("exclude_projects", "exclude_paths"):
        for pattern in getattr(settings, setting):
            if cause := _cannot_match(pattern):
                problems.faults.append(f"sources.{setting}: {pattern!r} {cause}.")
            elif _matches_nothing(context, pattern):
                problems.warnings.append(f"sources.{setting}: {pattern!r} names no folder here. Check its spelling.")
    for name, roots in settings.extra_roots.items():
        missing = (root for root in roots if not os.path.exists(expanded(root)))
        problems.warnings.extend(
            f"sources.extra_roots: {root!r}, given for {name}, does not exist." for root in missing
        )
    problems.warnings.extend(_unread_on_windows(context))
    return problems


def _unknown_tool(context: Context, name: str) -> str | None:
    """A feed can bring any name, so one that is like no tool's may be meant."""
    sources = all_sources()
    if name in sources or name in context.store.journal.typed_by_tool():
        return None
    from difflib import get_close_matches

    plain = re.sub(r"[\s_]+", "-", name.strip().lower())
    titled = [each for each, source in sources.items() if plain in (each, source.title.lower().replace(" ", "-"))]
    begun = [each for each in sources if each.startswith(f"{plain}-") or plain in (f"{each}-cli", f"{each}-code")]
    close = titled or begun or get_close_matches(plain, sources, n=1, cutoff=0.8)
    cure = f"Did you mean {' or '.join(close)}?" if close else f"The tools are: {', '.join(sources)}."
    return f"no tool is called {name!r}. {cure}"


def _cannot_match(pattern: str) -> str | None:
    if any(character < " " for character in pattern):
        return "holds a tab or a line end. In TOML, put a Windows path in 'single quotes'"
    if pattern.startswith(SPACE):
        return "names no space. `habitus space list` shows them"
    if pattern != pattern.strip() or not pattern:
        return "is empty, or has a space at one end"
    if (unfilled := _UNFILLED.search(expanded(pattern))) and not os.path.exists(expanded(pattern)):
        return f"uses {unfilled[0]}, which is not set here. Write the path out"
    if re.match(r"\.\.?(?:[/\\]|$)", pattern):
        return "is relative to no folder. Write the path out"
    return None


def _matches_nothing(context: Context, pattern: str) -> bool:
    path = Path(expanded(pattern))
    if not path.is_absolute() or re.search(r"[*?\[]", pattern) or os.path.lexists(path):
        return False
    there = [*map(str, path.parent.glob("*")), *context.store.projects.roots()]
    return not any(matches_any(folder, [pattern]) for folder in there)


def _unread_on_windows(context: Context) -> Iterator[str]:
    """Under WSL the editors keep their chats in the Windows home folder, which is offered but not read unasked."""
    places, settings = context.places(), context.settings.sources
    if not (is_wsl() and (home := _WINDOWS_HOME.search(places.env.get("PATH", "")))):
        return
    windows = replace(places, home=Path(home[0]), env={}, platform="win32", projects=(), is_live=False)
    for name, source in all_sources().items():
        if name not in (*settings.exclude_tools, *settings.extra_roots) and (
            roots := [str(root) for root in source.roots(windows) if os.path.exists(root)]
        ):
            line = f"{name} = {json.dumps(roots, ensure_ascii=False)}"
            yield f"{source.title} has logs on Windows. To read them, add under [sources.extra_roots]: {line}"
