"""The person's word on one subject, and which operations and other decisions that reaches."""

from __future__ import annotations

from dataclasses import dataclass
from fnmatch import fnmatch

from habitus.handoff.analysis.answers import MINOR_ACTS, State
from habitus.handoff.analysis.phrases import Phrase, ending, stems
from habitus.handoff.analysis.turns import Said, Turn
from habitus.handoff.contract import Origin
from habitus.shell.operations import SHARED, Operation, operations

REMOVALS = frozenset({"delete", "drop", "reset"})
_COVERS = {
    "deploy": {"push", "commit", "restart", "run"},
    "publish": {"tag", "push", "commit", "deploy"},
    "pull_request": {"push", "commit"},
    "push": {"commit"},
    "merge": {"push"},
    "force_push": {"push"},
    "rebase": {"force_push"},
    "migrate": {"run"},
    "run": {"migrate", "deploy", "restart", "send"},
    **dict.fromkeys(REMOVALS, REMOVALS),
}
"""The other kinds of operation that an approved act needs."""
PLAIN_ACTS = frozenset(
    {"commit", "push", "force_push", "pull_request", "merge", "rebase", "deploy", "migrate", "publish"}
)
"""Their object is the work at hand. Any other act must name one."""


@dataclass(eq=False)
class Decision:
    state: State
    text: str
    acts: frozenset[str]
    environments: frozenset[str]
    subject: Phrase
    said: Said
    kind: str
    """How it came about: `prompt`, `request` or `answer`; else why it needs a check, such as `unanswered`."""
    note: str | None = None
    command: str | None = None
    listed: bool = True
    """False for "remove the unused import", which is a task and no approval worth a line."""
    done: bool = False
    carried_from: Origin | None = None

    @property
    def is_major(self) -> bool:
        return bool(self.acts - MINOR_ACTS or self.environments & SHARED)


def about(subject: Phrase, state: State, said: Said, kind: str, note: str | None = None) -> Decision:
    """A decision on the acts and environments that `subject` names."""
    text = ending(subject.text, 320).removeprefix("and ").removeprefix("then ")
    return Decision(state, text, subject.acts, subject.environments, subject, said, kind, note)


def addresses(acts: frozenset[str], environments: frozenset[str], offer: Decision) -> bool:
    """Whether a clause with these acts and environments speaks of the offer. Any two edits would seem alike."""
    return bool(acts & offer.acts - MINOR_ACTS or (environments and offer.environments and not acts - MINOR_ACTS))


def same_subject(old: Decision, new: Decision) -> bool:
    if old.command or not old.acts & new.acts or (old.environments and new.environments != old.environments):
        return False
    if old.acts & new.acts & PLAIN_ACTS:
        # "Commit this" does not lift "never commit secrets".
        narrow = [each for each in (old, new) if each.state == "denied" and each.kind == "request" and objects(each)]
        return not narrow or bool(old.subject.names & new.subject.names)
    return bool(old.subject.names & new.subject.names) or (new.subject.has("{pronoun}") and not new.subject.names)


def objects(decision: Decision) -> frozenset[str]:
    """What it names besides the work at hand: "secrets" in "never commit secrets", and nothing in "push to main"."""
    return decision.subject.names - stems(
        " ".join(decision.subject.words.pattern("{generic}").findall(decision.subject.lower))
    )


def _names_target(decision: Decision, target: str) -> bool:
    """Whether the decision names this file, folder or table: by its path if it gives one, else by a word."""
    path = target.lower().strip("/").removeprefix("./")
    if literals := [literal.strip("/").removeprefix("./") for literal in decision.subject.literals]:
        return any(f"/{literal}/" in f"/{path}/" or fnmatch(path, literal) for literal in literals)
    return bool(objects(decision) & stems(path))


def forbids(denial: Decision, operation: Operation) -> bool:
    if denial.command:
        refused = (each for each in operations(denial.command) if each.risk and each.kind == operation.kind)
        return any(set(each.targets) & set(operation.targets) or each.words == operation.words for each in refused)
    if denial.environments & SHARED and not denial.acts - MINOR_ACTS:
        return bool(operation.risk and denial.environments & operation.environments)
    kinds = (
        denial.acts
        | (REMOVALS if denial.acts & REMOVALS else set())
        | ({"force_push"} if "push" in denial.acts else set())
    )
    if operation.kind not in kinds or (denial.environments and not denial.environments & operation.environments):
        return False
    if operation.kind == "edit":
        named = denial.kind == "request" and denial.subject.literals and not denial.subject.has("{exception}")
        return bool(named) and any(_names_target(denial, target) for target in operation.targets)
    if operation.kind in PLAIN_ACTS and (denial.kind != "request" or not objects(denial)):
        return True
    return any(_names_target(denial, target) for target in operation.targets)


def fit(decision: Decision, operation: Operation) -> bool | None:
    """True if the decision is about this operation, False if it may be, and None if it is not."""
    if decision.command:
        return operation.source[:100] in decision.command or None
    if operation.source.lower() in decision.subject.lower:
        return True
    if not any(operation.kind == act or operation.kind in _COVERS.get(act, ()) for act in decision.acts):
        return None
    if decision.environments and operation.environments & SHARED - decision.environments:
        return None
    if operation.kind in REMOVALS and operation.targets:
        if all(_names_target(decision, target) for target in operation.targets):
            return True
        return None if decision.subject.literals else False
    return bool(decision.acts - {"run"} or decision.environments or objects(decision) & stems(operation.source)) or None


def mentions(turn: Turn, operation: Operation) -> bool:
    """Whether the message speaks of this kind of act without forbidding it, in whatever wording."""
    if operation.kind == "edit":
        return False
    clauses = (clause for sentence in turn.own if operation.kind in sentence.acts for clause in sentence.clauses)
    return any(
        operation.kind in clause.acts
        and not clause.has("{prohibition}|{puts_off}|{by_person}")
        and (not clause.environments or operation.environments & SHARED <= clause.environments)
        for clause in clauses
    )
