"""`polish` from inside a tool. Its model words the profile, and the result waits for the person."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Annotated

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

from habitus.text.strings import POLISH_MARK
from habitus.ui.mcp.host import ADDS_ONLY, Host

if TYPE_CHECKING:
    from habitus.core.facade import Habitus


def register(server: MCPServer, host: Host) -> None:
    @server.prompt()
    def polish() -> str:
        """Have this model word your habitus profile for this project."""
        return (
            f"{POLISH_MARK} Call the habitus tool get_polish_request. Write the JSON that its instructions ask for,"
            " and pass it to submit_polish. Then tell me what it answered."
        )

    @server.tool(annotations=ADDS_ONLY, structured_output=False)
    def get_polish_request() -> str:
        """Sentences that the person typed in this project, to word their profile from. Only when they ask to polish."""
        from habitus.polish.waiting import hand_out

        with host.habitus() as habitus:
            request = hand_out(habitus, _project(habitus, host))
            return request.text(habitus, from_elsewhere=False) if request else "There is nothing new to polish here."

    @server.tool(annotations=ADDS_ONLY, structured_output=False)
    def submit_polish(
        reply: Annotated[str, Field(description='The JSON object with "memories" and "drop", as text.')],
    ) -> str:
        """Hand back the answer to get_polish_request. It has no effect until the person accepts it."""
        from habitus.polish.replies import read_reply
        from habitus.polish.waiting import hold, proposal_for

        with host.habitus() as habitus:
            proposal = proposal_for(habitus, read_reply(reply, host.tool), host.tool, _project(habitus, host))
            hold(habitus, proposal)
        note = "They wait for the person in `habitus review`." if proposal.parts else "Nothing changes."
        refused = [refusal.model_dump() for refusal in proposal.refused]
        return json.dumps({"lines": len(proposal.lines), "note": note, "refused": refused}, ensure_ascii=False)


def _project(habitus: Habitus, host: Host) -> str:
    if host.tool in habitus.settings.sources.exclude_tools:
        raise ToolError("The person has excluded this tool.")
    return habitus.project_of(host.folder)
