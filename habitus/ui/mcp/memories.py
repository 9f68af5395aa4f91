"""Tools for the pack and the memories. A model can read and propose; it cannot accept, edit or forget."""

from __future__ import annotations

import json
import os
from typing import Annotated, Literal

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ResourceError, ToolError
from pydantic import Field

from habitus.ui.mcp.host import ADDS_ONLY, READ_ONLY, Host, Limit, Query


def register(server: MCPServer, host: Host) -> None:
    @server.tool(annotations=READ_ONLY, structured_output=False)
    def get_pack(
        project: Annotated[str, Field(description="A project's folder. By default, the current one.")] = "",
    ) -> str:
        """Who the person is, how they like to work, and what was decided in a project."""
        folder = host.folder / os.path.expanduser(project)
        if not os.path.isdir(folder):
            raise ToolError(f"{folder} is not a folder. Give a project's absolute path, or nothing.")
        with host.habitus() as habitus:
            return habitus.pack(folder).markdown() or "There are no memories yet."

    @server.resource("habitus://pack", name="pack", mime_type="text/markdown")
    def pack() -> str:
        """Who the person is, how they like to work, and what was decided in the current project."""
        try:
            return str(get_pack())
        except ToolError as error:
            raise ResourceError(str(error)) from None

    @server.tool(annotations=READ_ONLY, structured_output=False)
    def search_memories(query: Query, limit: Limit = 10) -> str:
        """Search the person's preferences and this project's decisions, including those that the pack lacks."""
        with host.habitus() as habitus:
            found = habitus.search(query, folder=host.folder, limit=limit)
        memories = [
            {"id": memory.id, "kind": memory.kind, "text": memory.text, "scope": memory.scope}
            | {"last_said": memory.evidence[-1].at.date().isoformat() if memory.evidence else None}
            for memory in found.memories
        ]
        return json.dumps({"memories": memories, "by_meaning": found.by_meaning}, ensure_ascii=False)

    @server.tool(annotations=ADDS_ONLY, structured_output=False)
    def propose_memory(
        text: Annotated[str, Field(description="One sentence that stands alone, in at most 300 characters.")],
        kind: Literal["identity", "preference", "decision"] | None = None,
        scope: Annotated[
            Literal["user", "project"] | None, Field(description="`user` for everywhere, `project` for this one.")
        ] = None,
    ) -> str:
        """Suggest something lasting about the person or this project. It has no effect until they accept it."""
        with host.habitus() as habitus:
            memory = habitus.writing.propose(text, host.tool, host.folder, kind=kind, scope=scope)
        waits = memory.status == "candidate"
        note = "It waits for the person in `habitus review`." if waits else "The person has already settled this."
        return json.dumps({"id": memory.id, "status": memory.status, "note": note})
