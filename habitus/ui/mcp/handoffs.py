"""The tools that pre-score, write, read and validate a handoff."""

from __future__ import annotations

import json
from datetime import timedelta
from typing import TYPE_CHECKING, Annotated

from mcp.server import MCPServer
from pydantic import Field

from habitus.errors import HabitusError
from habitus.ui.mcp.host import ADDS_ONLY, READ_ONLY, Host

if TYPE_CHECKING:
    from habitus.core.facade import Habitus
    from habitus.core.queries import Conversation

Note = Annotated[str, Field(max_length=500)]


def register(server: MCPServer, host: Host) -> None:
    @server.tool(annotations=READ_ONLY, structured_output=False)
    def prescore_handoff() -> str:
        """Score this conversation by context pressure and risk: normal, red_flag, or hard_stop (ask the person)."""
        from habitus.handoff.service.handoffs import Handoffs

        with host.habitus() as habitus:
            contract = Handoffs(habitus).draft(_caller(habitus, host)).data()
        shown = {name: contract[name] for name in ("verdict", "reasons", "pressure", "red_flags")}
        return json.dumps(shown, ensure_ascii=False)

    @server.tool(annotations=ADDS_ONLY, structured_output=False)
    def write_handoff(
        next_step: Note = "",
        done_condition: Note = "",
        dead_ends: Annotated[list[Note], Field(max_length=20)] | None = None,
    ) -> str:
        """Write this conversation's handoff from its log. What you add is marked as your word, and approves nothing."""
        from habitus.handoff.service.handoffs import Handoffs

        with host.habitus() as habitus:
            handoffs, conversation = Handoffs(habitus), _caller(habitus, host)
            notes = handoffs.notes(conversation, next_step, done_condition, dead_ends or ())
            written = handoffs.write_conversation(conversation, host.folder, notes)
            return f"{written.problem or 'Written to .habitus/HANDOFF.md.'}\n{handoffs.markdown(written.contract)}"

    @server.tool(annotations=READ_ONLY, structured_output=False)
    def read_handoff(
        own: Annotated[bool, Field(description="This conversation's own, as after a compaction.")] = False,
    ) -> str:
        """Read the workspace's latest handoff, and learn whether the branch, the commit or the files have moved on."""
        from habitus.handoff.service.handoffs import Handoffs

        with host.habitus() as habitus:
            handoffs = Handoffs(habitus)
            reading = handoffs.read(host.folder, _caller(habitus, host) if own else None)
            text = handoffs.markdown(reading.contract) if reading.contract else ""
            if reading.contract and not own and (reader := handoffs.conversation(host.folder, host.tool)):
                handoffs.note_taken_over(reader, reading.contract)
        return "\n".join([*(reading.problems or ["The workspace is as the handoff describes."]), text])

    @server.tool(annotations=READ_ONLY, structured_output=False)
    def validate_handoff() -> str:
        """Check that .habitus/HANDOFF.md is the one that habitus wrote, and that the workspace still matches it."""
        from habitus.handoff.service.handoffs import Handoffs

        with host.habitus() as habitus:
            return json.dumps(Handoffs(habitus).read(host.folder).validity(), ensure_ascii=False)


def _caller(habitus: Habitus, host: Host) -> Conversation:
    """The call itself was just logged, so the caller's is the latest conversation, or as good as."""
    from habitus.handoff.service.handoffs import Handoffs
    from habitus.targets.environment import named_session

    handoffs = Handoffs(habitus)
    if habitus.paths.paused.exists():
        raise HabitusError("habitus is paused, so this conversation was not read. The person can end the pause.")
    latest = handoffs.conversation(host.folder, host.tool) or handoffs.conversation(host.folder)
    if latest is None:
        raise HabitusError(f"habitus has no log of a conversation in {host.folder}, so there is nothing to hand off.")
    # This id goes stale when the person clears the conversation, since the server lives on.
    session = named_session()
    named = handoffs.conversation(host.folder, *session) if session else None
    return named if named and named.last_at + timedelta(seconds=1) >= latest.first_at else latest
