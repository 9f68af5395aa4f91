"""The rules as the hook has them, and its verdict on the steps of one tool call."""

from __future__ import annotations

import os

from habitus.guard.checks import Check, Rule
from habitus.guard.matching import fits_command, fits_path
from habitus.guard.steps import Step

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

STOP_MARK = "habitus stopped"
"""It opens every reason, so a stop can be told in a tool's log."""


class Stop:
    """A check that a call goes against."""

    def __init__(self, rule: Rule, check: Check) -> None:
        self.rule, self.check, self.answer = rule, check, rule.answer(check)


class Rulebook:
    def __init__(
        self, rules: list[Rule], places: dict[str, list[str | None]], spaces: dict[str, str], *, live: bool = True
    ) -> None:
        self.rules = rules
        self.places = places
        """The project and the realm of each checkout's root, and of each git remote."""
        self.spaces = spaces
        """The realm of each space's folder."""
        self._live = live
        """False for calls of the past, of which today's checked-out branches say nothing."""

    def stored(self) -> dict[str, Any]:
        return {"rules": [rule.stored() for rule in self.rules], "places": self.places, "spaces": self.spaces}

    @classmethod
    def from_stored(cls, fields: dict[str, Any]) -> Rulebook:
        return cls(list(map(Rule.from_stored, fields["rules"])), fields["places"], fields["spaces"])

    def stops(self, steps: Iterable[Step], opened: str) -> list[Stop]:
        """What the steps go against, the denials first. `opened` is the folder that the tool was started in."""
        found: dict[tuple[str, str], Stop] = {}
        for step in steps:
            root = ""
            for rule in self.rules:
                for check in rule.checks:
                    if check.kind == step.kind:
                        root = root or _root_of(step.folder, opened)
                        fits = fits_path(check, step.path, root)
                    else:
                        fits = check.kind in ("program", "action") and fits_command(check, step, self._branch_at)
                    if fits and (rule.holds_everywhere or rule.holds_in(*self._place(_root_of(step.folder, opened)))):
                        found.setdefault((rule.memory, check.what), Stop(rule, check))
        return sorted(found.values(), key=lambda stop: stop.answer != "deny")

    def _place(self, root: str) -> list[str | None]:
        root = os.path.realpath(root) if root not in self.places else root
        if root not in self.places and os.path.exists(os.path.join(root, ".git")):
            # A worktree, or a clone in which no conversation has been read yet.
            from habitus.system.git import remote_of
            from habitus.system.projects import project_root

            root = project_root(root)
            if root not in self.places and (remote := remote_of(root)) in self.places:
                return self.places[remote]
        around = [folder for folder in self.spaces if _is_within(root, folder)]
        return self.places.get(root) or [root, self.spaces[max(around, key=len)] if around else None]

    def _branch_at(self, folder: str) -> str:
        if not self._live:
            return ""
        git = os.path.join(root := _root_of(folder, folder), ".git")
        try:
            if os.path.isfile(git):
                git = os.path.join(root, _first_line(git).removeprefix("gitdir:").strip())
            return _first_line(os.path.join(git, "HEAD")).removeprefix("ref: refs/heads/")
        except OSError:
            return ""


def reason(stops: list[Stop], *, to_person: bool = False) -> str:
    """Why a call is stopped: for the model, or for the person whom the tool is about to ask."""
    lines = []
    for stop in stops[:3]:
        check, quoted = stop.check, f'"{stop.rule.text}" (memory {stop.rule.memory})'
        instead = f" Use {check.instead} instead." if check.instead else ""
        if to_person:
            lines.append(f"{STOP_MARK} {check.what}, to ask first. The rule: {quoted}.{instead}")
            continue
        then = "Ask them first, and try again only if they agree." if stop.answer == "ask" else "Do not work around it."
        if instead or check.kind == "program":
            then = "If that cannot work, ask them." if instead else "Use another program, or ask them."
        lines.append(f"{STOP_MARK} {check.what}. The person's rule: {quoted}.{instead} {then}")
    return "\n".join(dict.fromkeys(lines))


def _root_of(folder: str, opened: str) -> str:
    """The checkout that holds `folder`. Outside git, the folder that was opened is the project."""
    candidate, home = folder, os.path.expanduser("~")
    while candidate != home and (parent := os.path.dirname(candidate)) != candidate:
        if os.path.exists(os.path.join(candidate, ".git")):
            return candidate
        candidate = parent
    return opened if _is_within(folder, opened) else folder


def _is_within(path: str, folder: str) -> bool:
    return os.path.join(os.path.normcase(path), "").startswith(os.path.join(os.path.normcase(folder), ""))


def _first_line(path: str) -> str:
    with open(path, encoding="utf-8", errors="replace") as file:
        return file.readline().strip()
