"""Serving the requests that hooks leave before a compaction."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from habitus.core.context import Context
from habitus.core.handoffs.catching_up import catch_up
from habitus.core.handoffs.drafting import conversation_named
from habitus.core.handoffs.service import Handoffs, Written
from habitus.handoff_files import HandoffFiles, read_record
from habitus.projects import project_root
from habitus.store.locks import locked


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
