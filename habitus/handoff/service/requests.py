"""Serving the requests that hooks leave before a compaction."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from habitus.context import Context
from habitus.handoff.files import HandoffFiles, read_record
from habitus.handoff.service.catching_up import catch_up
from habitus.handoff.service.drafting import conversation_named
from habitus.handoff.service.handoffs import Handoffs, Written
from habitus.store.db.locks import locked
from habitus.system.projects import project_root


def serve_requests(context: Context) -> list[Written]:
    """A request's file goes once it was dealt with, which is what a waiting hook looks for."""
    written = []
    with locked(context.paths, "handoff-requests"):
        for path in sorted(HandoffFiles(context.paths.handoffs).requests.glob("*.json")):
            try:
                written.append(_serve(context, read_record(path)))
            finally:
                path.unlink(missing_ok=True)
    return list(filter(None, written))


def _serve(context: Context, request: dict[str, Any]) -> Written | None:
    tool, session, cwd = (str(request.get(name) or "") for name in ("tool", "session", "cwd"))
    if not (session or cwd) or context.paths.paused.exists():
        return None
    handoffs = Handoffs(context)
    if session:
        transcript = Path(str(request["transcript"])) if request.get("transcript") else None
        catch_up(context, project_root(cwd), tool=tool, session=session, transcript=transcript)
        conversation = conversation_named(context, tool, session)
    else:
        conversation = handoffs.conversation(cwd, tool)
    if conversation is None:
        return None
    return handoffs.write_conversation(conversation, Path(cwd) if os.path.isdir(cwd) else None)
