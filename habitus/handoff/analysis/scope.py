"""Whether two things are about the same act: a question and its answer, or the person's word and a command."""

from __future__ import annotations

import re
from fnmatch import fnmatch
from functools import lru_cache

from habitus.handoff.analysis.answers import MINOR_ACTS
from habitus.handoff.analysis.speech import Phrase, stems
from habitus.handoff.analysis.words import environments
from habitus.shell.operations import SHARED, Operation, operations

_ALSO_MEANS = {
    "deploy": {"publish", "restart"},
    "publish": {"deploy", "tag"},
    "delete": {"drop"},
    "drop": {"delete"},
    "reset": {"drop"},
    "force_push": {"push"},
    "pull_request": {"push"},
}
_BRANCHES = frozenset({"main", "master", "develop", "trunk"})
_WORD = re.compile(r"[^\s`.,?!，。？]+")
_DATABASE = stems("database db 据库")
_GENERIC = stems("file files folder directory table database db branch data rows records")


def _meanings(phrase: Phrase) -> set[str]:
    meant = {*phrase.acts, *(also for act in phrase.acts for also in _ALSO_MEANS.get(act, ()))}
    return meant | {"deploy"} if "push" in phrase.acts and phrase.environments & SHARED else meant


def _differ(one: frozenset[str], other: frozenset[str]) -> bool:
    return bool(one and other and not one & other)


@lru_cache(maxsize=256)
def _branches(phrase: Phrase) -> frozenset[str]:
    named = set(_WORD.findall(phrase.lower.replace("/main", " main")))
    return frozenset(named & _BRANCHES | {name for name in phrase.literals if "/" in name and "origin" not in name})


def speaks_of(said: Phrase, asked: Phrase) -> bool:
    """Whether a clause of the answer is about this question."""
    if _differ(said.environments, asked.environments) or _differ(_branches(said), _branches(asked)):
        return False
    if not said.acts - MINOR_ACTS:
        if said.environments:
            return bool(said.environments & asked.environments)
        return bool(said.objects) and said.objects <= asked.objects and (said.acts <= asked.acts or not asked.acts)
    if not said.acts & {*asked.acts, *(_meanings(asked) - {"push", "restart", "tag"})}:
        return False
    if said.negated and said.environments - asked.environments:
        return False
    removes = said.acts & {"delete", "drop"}
    return not (removes and said.objects - _GENERIC and not (said.objects - _GENERIC) & asked.objects)


def same_subject(new: Phrase, old: Phrase, *, loosely: bool = False) -> bool:
    """Whether `new` settles `old`. With `loosely`, a `new` that names no environment means every one."""
    if new.text == old.text:
        return True
    if not old.environments <= new.environments and not (loosely and not new.environments):
        return False
    if _differ(_branches(new), _branches(old)) or (not loosely and _branches(old) and not _branches(new)):
        return False
    acts = old.acts - MINOR_ACTS
    if not acts or not new.acts - MINOR_ACTS:
        return bool(loosely and new.environments & old.environments) or (
            bool(old.objects) and old.objects <= new.objects
        )
    if not (acts & _meanings(new) if loosely else acts <= _meanings(new)):
        return False
    return not (acts & {"delete", "drop"} and _differ(new.objects - _GENERIC, old.objects - _GENERIC))


def covers(subject: Phrase, command: str | None, context: str, operation: Operation) -> bool:
    """Whether an approval of `subject`, or of exactly `command`, allows the operation."""
    if command is not None:
        return _is_among(operation, command)
    if any(quoted.words == operation.words for quoted in subject.commands):
        return True
    if operation.kind == "edit":
        return "edit" in subject.acts and _names_path(subject, operation)
    if _differ(subject.environments, operation.environments):
        return False
    # `Deploy it` is no yes to production while the talk is of staging.
    if not subject.environments and "production" in operation.environments and environments(context) == {"staging"}:
        return False
    named = stems(" ".join(operation.words)) & subject.objects
    if operation.kind not in _meanings(subject):
        runs = "run" in subject.acts or not subject.acts or operation.kind == "run"
        return runs and bool(named - _GENERIC) and operation.environments & SHARED <= subject.environments
    if operation.kind in ("push", "force_push"):
        return not _differ(_branches(subject), frozenset(operation.targets))
    if operation.kind in ("delete", "drop"):
        return _names_targets(subject, context, operation)
    return True


def forbids(subject: Phrase, command: str | None, operation: Operation) -> bool:
    if command is not None:
        return _is_among(operation, command) or any(
            refused.kind == operation.kind
            and bool(refused.risk or refused.kind in ("delete", "push", "commit"))
            and not _differ(refused.environments, operation.environments)
            and (refused.kind not in ("delete", "drop", "push") or _paths(refused) & _paths(operation))
            for refused in operations(command)
        )
    if any(quoted.words == operation.words for quoted in subject.commands):
        return True
    if (
        operation.kind in ("edit", "delete")
        and subject.acts <= {"edit", operation.kind}
        and _guards_path(subject, operation)
    ):
        return True
    if not subject.acts - MINOR_ACTS:
        # `Don't touch production` forbids whatever is live there.
        return bool(operation.risk and subject.environments & operation.environments & SHARED)
    kinds = {*subject.acts, *(_meanings(subject) - {"push", "restart", "tag"})}
    if operation.kind not in kinds and not (operation.kind == "force_push" and "push" in subject.acts):
        return False
    if subject.environments and not subject.environments & operation.environments:
        return not operation.environments and bool(operation.risk)
    if operation.kind in ("push", "force_push") and (branches := _branches(subject)):
        return bool(branches & set(operation.targets))
    if operation.kind in ("delete", "drop"):
        about = subject.objects - _GENERIC
        return bool(about & stems(" ".join(operation.targets))) or (bool(operation.risk) and not _latin(about))
    if operation.kind in ("commit", "install", "restart", "send", "merge", "reset") and subject.literals:
        return any(name in operation.source.lower() for name in subject.literals)
    if operation.kind == "commit":
        # `Never commit secrets` is about what goes in, not about committing.
        return not subject.objects or subject.has("awaits_person") or subject.is_question
    return True


def _is_among(operation: Operation, command: str) -> bool:
    if operation.kind == "edit" and command.startswith("edit "):
        return bool(operation.targets) and all(target in command for target in operation.targets)
    return operation.source == command or any(
        each.words == operation.words and each.kind == operation.kind for each in operations(command)
    )


def _paths(operation: Operation) -> set[str]:
    return {target.removeprefix("./").rstrip("/*") for target in operation.targets}


def _latin(objects: frozenset[str]) -> frozenset[str]:
    return frozenset(word for word in objects if word.isascii())


def _names_targets(subject: Phrase, context: str, operation: Operation) -> bool:
    about = subject.objects - _GENERIC
    said = subject.objects | (stems(context) if not subject.literals else frozenset())
    if operation.kind == "drop" and not operation.targets + subject.literals and subject.objects & _DATABASE:
        return True
    targets = [stems(target) for target in operation.targets]
    if operation.words[0] in ("rm", "rimraf") and targets:
        # `tmp_reports` is no word for `reports`.
        said -= stems(" ".join(subject.literals))
        named = all(
            target & said or any(_fits(path.lower(), name) for name in subject.literals)
            for path, target in zip(operation.targets, targets, strict=True)
        )
    else:
        named = bool(stems(" ".join(operation.words)) & (said - _GENERIC or said))
    # Words in another language cannot be compared with a path.
    vague = not about or (not subject.text.isascii() and not subject.literals)
    return named or (vague and not Phrase(context, subject.words).literals)


def _names_path(subject: Phrase, operation: Operation) -> bool:
    return any(_fits(path.lower(), name) for path in operation.targets for name in subject.literals)


def _guards_path(subject: Phrase, operation: Operation) -> bool:
    """`Don't touch vendor/` guards a path. `Don't change the port in app.toml` guards only a part of one."""
    if subject.has("exception"):
        return False
    about = subject.objects_beside("{place}") - stems(" ".join(subject.literals))
    if subject.literals:
        return not about and _names_path(subject, operation)
    folders = {stem for path in operation.targets for part in path.split("/")[:-1] for stem in stems(part)}
    plural = any(f"{stem}s" in subject.lower for stem in about)
    return len(about) == 1 and about <= folders and (plural or subject.has("place") or "touch" in subject.lower)


def _fits(path: str, name: str) -> bool:
    name = name.removeprefix("./").rstrip("/")
    return bool(name) and any(fnmatch(f"/{path.strip('/')}/", f"*/{form}/*") for form in (name, name.lstrip("/")))
