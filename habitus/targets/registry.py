"""The installed targets. Ours come through the same entry points as a plug-in's."""

from __future__ import annotations

from functools import cache

from habitus.errors import HabitusError
from habitus.targets.base import Target


@cache
def _load() -> tuple[dict[str, Target], dict[str, str]]:
    from importlib.metadata import entry_points

    loaded: dict[str, Target] = {}
    broken: dict[str, str] = {}
    # Ours go first, so that a plug-in cannot take the name of a built-in target.
    for point in sorted(
        entry_points(group="habitus.targets"), key=lambda point: not point.module.startswith("habitus.")
    ):
        try:
            target = point.load()()
            if not isinstance(target, Target) or not target.title or target.name in loaded:
                raise TypeError("it must be a habitus.targets.base.Target with a title and a name of its own")
            loaded[target.name] = target
        except Exception as error:  # A broken plug-in must not take the other tools down.
            broken[point.name] = f"The plug-in {point.value} cannot be loaded: {error!r}. Upgrade or uninstall it."
    return dict(sorted(loaded.items())), broken


def targets() -> dict[str, Target]:
    return _load()[0]


def broken_targets() -> dict[str, str]:
    return _load()[1]


def target_named(name: str) -> Target:
    if name in targets():
        return targets()[name]
    if name in broken_targets():
        raise HabitusError(broken_targets()[name])
    from difflib import get_close_matches

    close = get_close_matches(name, targets(), n=1, cutoff=0.7)
    cure = f"Did you mean {close[0]}?" if close else f"The tools are: {', '.join(targets())}."
    raise HabitusError(f"No tool that takes a pack is called {name!r}. {cure}")
