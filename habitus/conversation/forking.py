"""How to continue from a past conversation in a tool."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple

from habitus.conversation.brief import brief
from habitus.core.facade import Habitus
from habitus.store.tables.journal import Conversation
from habitus.targets.launching import CannotLaunchError, fork_command, launch_command

_WAIT = "Read this, say in a line where we left off, and wait for my next message."


class Fork(NamedTuple):
    folder: Path
    brief: str
    command: list[str] | None
    native: bool
    """The tool reopens its own conversation, and needs no brief."""
    problem: str | None = None
    """Why there is no command."""


def plan_fork(habitus: Habitus, conversation: Conversation, tool: str, *, folder: Path | None = None) -> Fork:
    """It opens in `folder`; by default in the conversation's project, or here if that is gone."""
    project = Path(conversation.project) if conversation.project and os.path.isdir(conversation.project) else None
    text, place = brief(habitus, conversation, _WAIT), folder or project or Path.cwd()
    try:
        at_home = tool == conversation.tool and place == project and _is_still_there(habitus, conversation)
        native = fork_command(tool, conversation.session) if at_home else None
        return Fork(place, text, native or launch_command(tool, text), native is not None)
    except CannotLaunchError as error:
        return Fork(place, text, None, False, str(error))


def _is_still_there(habitus: Habitus, conversation: Conversation) -> bool:
    """Tools delete their logs after a month or so. A database is taken to keep all of them."""
    paths = map(os.fsdecode, habitus.store.logs.stamps(conversation.tool))
    return any((conversation.session[:8] in path or path.endswith(".db")) and os.path.exists(path) for path in paths)
