"""How one tool's hook calls are read and answered. Hooks import this, so it needs only the standard library.

A tool whose calls differ from Claude Code's has a `hook.py` in its folder, which sets `HOOK` to its own kind of `Hook`.
"""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple

from habitus.system.files import write_atomic
from habitus.system.paths import Paths
from habitus.system.quick_hash import sha256_hex

HookEvent = Literal["start", "prompt", "after-tool", "subagent", "compact", "reply"]
Reply = dict[str, Any]

COMPACTED = "compacted"


class Call(NamedTuple):
    """One call of the hook, in the same shape whichever tool made it."""

    paths: Paths
    hook: Hook
    tool: str
    event: str
    """A `HookEvent`."""
    fields: dict[str, Any]
    """All that the tool sent. Any field may be missing, or of any type."""
    session: str | None
    cwd: str | None
    transcript: str | None
    source: str | None
    """Why a conversation starts: `resume`, `clear` and `compact` matter. Set for a tool that does not say so itself."""
    prompt: str | None

    @property
    def after_compaction(self) -> bool:
        return self.source == "compact"


class Hook:
    """Reads and answers calls as Claude Code makes them. Plug-ins, and tools that we do not know, get this."""

    event_names: ClassVar[dict[str, str]] = {
        "start": "SessionStart",
        "prompt": "UserPromptSubmit",
        "subagent": "SubagentStart",
    }
    """What the tool calls each event whose reply can carry text."""
    runs_in_project: ClassVar[bool] = True
    """The hook's working folder is the project, if the call names none."""
    shows_notices: ClassVar[bool] = False
    """The tool shows `systemMessage` to the person without sending it to the model."""
    keeps_context: ClassVar[bool] = True
    """What the hook said stays in the conversation's history, so a resumed conversation still has it."""
    captures_prompts: ClassVar[bool] = False
    """The tool's own history cannot be read, so its prompt event saves each prompt for habitus."""

    def claim(self, call: Call) -> Call | None:
        """The call with the tool that really made it, or None if it is not ours to answer."""
        return call

    def as_start(self, call: Call) -> Call | None:
        """The call with its true `source`, if the model should be given its context now."""
        return call if call.event == "start" else None

    def note_compaction(self, call: Call) -> None:
        """Remember that the conversation is about to be compacted, if the tool will not say so afterwards."""

    def subagent_has_rules(self, call: Call) -> bool:
        """Whether the sub-agent that is starting loads the tool's rule files."""
        return True

    def reply(self, call: Call, context: str = "", notice: str = "") -> Reply:
        """The JSON to print. With no context and no notice, it only lets the tool carry on."""
        reply: Reply = {"systemMessage": notice} if notice else {}
        if context:
            reply["hookSpecificOutput"] = {"hookEventName": self.event_names[call.event], "additionalContext": context}
        return reply


class OncePerConversation(Hook):
    """Gives the context at a conversation's first call, whatever the event, and again after a compaction.

    For tools with no start event, or one that fires at every prompt or never after a compaction. A small file, the
    mark, records what each conversation has had.
    """

    def as_start(self, call: Call) -> Call | None:
        if not call.session:
            return super().as_start(call)
        before = self.read_mark(call)
        self.write_mark(call, "0")
        if before == COMPACTED:
            return call._replace(source="compact")
        return call if not before or call.source in ("resume", "clear", "compact") else None

    def note_compaction(self, call: Call) -> None:
        if call.session:
            write_atomic(self.mark(call), COMPACTED)

    def mark(self, call: Call) -> Path:
        return call.paths.hook_sessions / sha256_hex(ascii((call.tool, call.session)).encode())[:24]

    def read_mark(self, call: Call) -> str:
        return mark.read_text(encoding="utf-8") if (mark := self.mark(call)).exists() else ""

    def write_mark(self, call: Call, state: str) -> None:
        # On a full disk, or in a sandbox that only lets us read, the pack is still delivered.
        with suppress(OSError):
            write_atomic(self.mark(call), state)
