"""Tools for the pack and the memories. A model can read and propose; it cannot accept, edit or forget."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ResourceError, ToolError
from pydantic import Field

from habitus.ui.mcp.host import ADDS_ONLY, READ_ONLY, Host, Limit, Query

if TYPE_CHECKING:
    from habitus.core.facade import Habitus


def register(server: MCPServer, host: Host) -> None:
    @server.tool(annotations=READ_ONLY, structured_output=False)
    def get_pack(
        project: Annotated[
            str, Field(description="The folder of a project in the same space. By default, this one.")
        ] = "",
    ) -> str:
        """Who the person is, how they like to work, and what was decided in a project."""
        folder = host.folder / os.path.expanduser(project)
        if not os.path.isdir(folder):
            raise ToolError(f"{folder} is not a folder. Give a project's absolute path, or nothing.")
        with host.habitus() as habitus:
            if not _may_read(habitus, host.folder, folder):
                raise ToolError("This server gives only the pack of the project that it was started in, or its space.")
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
        note = "It waits for the person in `habitus review`." if waits else "The person has already decided this."
        return json.dumps({"id": memory.id, "status": memory.status, "note": note})


def _may_read(habitus: Habitus, started_in: Path, folder: Path) -> bool:
    here, there, spaces = habitus.project_of(started_in), habitus.project_of(folder), habitus.spaces
    if here == there or habitus.settings.mcp.search_all_projects:
        return True
    # A desktop application starts its servers in no project, and must name one.
    in_no_project = Path.home().resolve().is_relative_to(started_in.resolve())
    neighbours = spaces.name_of(here) == spaces.name_of(there) and (spaces.name_of(here) is not None or in_no_project)
    return neighbours and there not in habitus.private_projects(alone=True)
