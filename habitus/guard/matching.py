"""Whether a step fits a check's patterns.

A command's pattern is a program followed by conditions. Each may list choices with `|`, and a condition may hold `*`.

    push       the next operand            --force    a flag anywhere; `-f` is also found in `-uf`
    ~prod      any operand                 !--check   no such flag or operand
    @main      the branch that it changes  ?text      its text holds this, in any case
    $          no further operand

The program `task` stands for a script or a task, however it is started: `task dev` fits `pnpm dev` and `./dev.sh`.

A path's pattern names a file or a folder at any depth of the project, or by its absolute path. One that starts with
`!` is an exception.
"""

from __future__ import annotations

import os

from habitus.guard.checks import Check
from habitus.guard.steps import Step
from habitus.shell.parsing import Command

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_ONLY_TELLING = frozenset({"--help", "--version", "--dry-run", "--dryrun", "-whatif"})


def fits_command(check: Check, step: Step, branch_at: Callable[[str], str]) -> bool:
    """`branch_at` gives the git branch that a folder has checked out."""
    for name, operands in step.forms:
        if name not in check.programs or not (command := step.command) or _only_tells(step):
            continue
        for program, *conditions in map(str.split, check.patterns):
            if _among(name, program) and _holds(conditions, operands, step, command, branch_at):
                return check.kind != "program" or not _is_excused(check, step, command)
    return False


def fits_path(check: Check, path: str, root: str) -> bool:
    """`root` is that of the project. The folders above it are not looked at: it may well lie in one named `build`."""
    if not any(
        max(pattern.lower().lstrip("~").replace("/", "*").split("*"), key=len) in path.lower()
        for pattern in check.patterns
    ):
        return False  # Only a quick sieve.
    whole = _names(path)
    inside = whole[len(above) :] if whole[: len(above := _names(root))] == above else whole
    found = False
    for pattern in check.patterns:
        wanted = os.path.expanduser(pattern.removeprefix("!"))
        names = _names(wanted)
        places = [whole] if wanted[:1] == "/" or os.path.isabs(wanted) else [inside[n:] for n in range(len(inside))]
        if any(len(place) >= len(names) and all(map(_like, place, names)) for place in places):
            if pattern[0] == "!":
                return False
            found = True
    return found


def _only_tells(step: Step) -> bool:
    asks_version = not step.operands and step.flags in (["-v"], ["-V"])
    flags = {flag.lower().partition("=")[0] for flag in step.flags}
    return asks_version or step.flags == ["-h"] or not _ONLY_TELLING.isdisjoint(flags)


def _is_excused(check: Check, step: Step, command: Command) -> bool:
    """Another machine has other programs. And the alternative may run the forbidden one, or be installed by it."""
    wanted = check.instead.partition(" ")[0]
    if command.remote or not wanted or wanted in check.programs:
        return command.remote
    through_it = any(wrapper.partition(" ")[0] == wanted for wrapper in command.wrappers)
    named = [operand.partition("@")[0] for operand in step.operands]
    return through_it or (bool(command.wrappers) and command.program == wanted) or named[1:] == [wanted]


def _holds(
    conditions: list[str], operands: list[str], step: Step, command: Command, branch_at: Callable[[str], str]
) -> bool:
    left = list(operands)
    for condition in conditions:
        sign, choices = condition[0], condition[1:]
        if sign == "-":
            met = _has_flag(step, condition)
        elif sign == "!":
            met = not (_has_flag(step, choices) or any(_among(operand, choices) for operand in left))
        elif sign == "~":
            met = any(_among(operand, choices) for operand in left)
        elif sign == "?":
            text = " ".join([*command.setting, *command.words, command.stdin]).lower()
            met = any(choice in text for choice in choices.split("|"))
        elif sign == "@":
            met = any(_among(branch, choices) for branch in _branches(step, branch_at))
        else:
            met = not left if condition == "$" else bool(left) and _among(left.pop(0), condition)
        if not met:
            return False
    return True


def _branches(step: Step, branch_at: Callable[[str], str]) -> list[str]:
    """Those that a git command changes: the ones that a push names, or else the current one."""
    pushed = step.operands[2:] if step.operands[:1] == ["push"] else []
    named = [name.rpartition(":")[2].lstrip("+").removeprefix("refs/heads/") for name in pushed]
    if (named and "HEAD" not in named) or "--tags" in step.flags:
        return named
    return [*named, branch_at(step.folder) if step.branch is None else step.branch]


def _has_flag(step: Step, choices: str) -> bool:
    for flag in step.flags:
        letters = [f"-{letter}" for letter in flag[1:]] if flag[1:].isalpha() else []
        if any(_among(each, choices) for each in (flag, flag.partition("=")[0], *letters)):
            return True
    return False


def _among(word: str, choices: str) -> bool:
    return any(_like(word, choice) for choice in choices.split("|"))


def _like(word: str, pattern: str) -> bool:
    if "*" not in pattern:
        return word == pattern
    first, *middle, last = pattern.split("*")
    at = len(first)
    for part in middle:
        if (at := word.find(part, at)) < 0:
            return False
        at += len(part)
    return word.startswith(first) and word.endswith(last) and len(word) - len(last) >= at


def _names(path: str) -> list[str]:
    return [name for name in path.replace("\\", "/").lower().split("/") if name not in ("", ".")]
