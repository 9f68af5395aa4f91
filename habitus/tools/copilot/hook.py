"""The calls of the hooks file that VS Code and Copilot CLI share."""

from __future__ import annotations

from habitus.targets.hook import Call, OncePerConversation, Reply


class CopilotHook(OncePerConversation):
    """Lets the call choose the shape of its reply, and serves it if either tool is connected.

    VS Code's local agent names the event and takes Claude Code's replies. The CLI and VS Code's Copilot harness do not.
    """

    shows_notices = True

    def claim(self, call: Call) -> Call | None:
        likeliest = ("copilot", "copilot-cli") if _names_event(call) else ("copilot-cli", "copilot")
        tool = next((tool for tool in likeliest if call.paths.tool_packs(tool).is_dir()), call.tool)
        return call._replace(tool=tool, hook=self if _names_event(call) else CliHook())


class CliHook(OncePerConversation):
    def reply(self, call: Call, context: str = "", notice: str = "") -> Reply:
        return {"additionalContext": context} if context else {}


def _names_event(call: Call) -> bool:
    return bool({"hook_event_name", "hookEventName"} & call.fields.keys())


HOOK = CopilotHook()
