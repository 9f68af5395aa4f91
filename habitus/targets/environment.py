"""What the environment says about the tool that started this process."""

from __future__ import annotations

import os
from collections.abc import Mapping

from habitus.targets.registry import targets

_ANY_AGENT = "AI_AGENT"
"""Set by a growing number of tools, to their own name."""


def shell_tool(env: Mapping[str, str] = os.environ) -> str | None:
    """The tool whose model's shell this is, or None in a person's terminal or script."""
    marks = {name: sum(bool(env.get(each)) for each in tool.shell_variables) for name, tool in targets().items()}
    # A tool that is built on another sets that one's variable as well as its own.
    most = max(marks, key=lambda name: (marks[name], -len(targets()[name].shell_variables)), default=None)
    if most and marks[most]:
        return most
    return "agent" if env.get(_ANY_AGENT) else None


def named_folder(env: Mapping[str, str] = os.environ) -> str | None:
    """The open project, where the tool names it. Some start an MCP server outside the project."""
    values = [env.get(target.project_variable, "") for target in targets().values() if target.project_variable]
    return next(filter(os.path.isdir, (folder for value in values for folder in (value, *value.split(",")))), None)


def named_session(env: Mapping[str, str] = os.environ) -> tuple[str, str] | None:
    """The tool and the id of the current conversation, where the tool names it."""
    named = ((name, env.get(target.session_variable or "")) for name, target in targets().items())
    return next(((name, session) for name, session in named if session), None)
