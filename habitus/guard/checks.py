"""What the guard looks for, and the memory that it comes from."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Literal

    CheckKind = Literal["program", "action", "edit", "read", "delete", "commit"]


class Check:
    """One thing that a memory forbids: running a program, an action such as a push, or doing something to a file."""

    def __init__(
        self, kind: CheckKind, what: str, patterns: list[str], words: list[str], instead: str = "", asks: bool = False
    ) -> None:
        self.kind = kind
        self.what = what
        """It in a few words, such as `running npm`. No other check has these, unless it forbids the same."""
        self.patterns = patterns
        """Of commands for a `program` or an `action`, else of paths. `matching` describes both."""
        self.words = words
        """Those by which the person would ask for it."""
        self.instead = instead
        self.asks = asks
        """The memory does not forbid it outright, but wants the person's word first."""
        self.programs = {name for pattern in patterns for name in pattern.partition(" ")[0].split("|")}

    def stored(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "programs"}


class Rule:
    """A memory that has checks, and where it holds."""

    def __init__(
        self,
        memory: str,
        text: str,
        checks: list[Check],
        confirmed: bool,
        project: str | None,
        realm: str | None,
        exceptions: list[list[str | None]],
    ) -> None:
        self.memory, self.text, self.checks, self.confirmed = memory, text, checks, confirmed
        self.project, self.realm = project, realm
        """None for any."""
        self.exceptions = exceptions
        """The project and the realm of each narrower memory that it gives way to."""

    @property
    def holds_everywhere(self) -> bool:
        return not (self.project or self.realm or self.exceptions)

    def holds_in(self, project: str | None, realm: str | None) -> bool:
        places = [[self.project, self.realm], *self.exceptions]
        inside = [wanted in (None, project) and space in (None, realm) for wanted, space in places]
        return inside[0] and not any(inside[1:])

    def answer(self, check: Check) -> Literal["ask", "deny"]:
        return "deny" if self.confirmed and not check.asks else "ask"

    def stored(self) -> dict[str, Any]:
        return vars(self) | {"checks": [check.stored() for check in self.checks]}

    @classmethod
    def from_stored(cls, fields: dict[str, Any]) -> Rule:
        checks: Any = [Check(**check) for check in fields["checks"]]
        return cls(**fields | {"checks": checks})
