"""How one tool's before-tool hook is read and answered. The guard imports this, so it imports next to nothing.

A tool whose calls differ from Claude Code's has a `before_tool.py` in its folder, which sets `PROTOCOL`.
"""

from __future__ import annotations

import os

from habitus.system.quick_json import loads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

RULES_FILE = "guard-rules.json"
"""In the state folder, while any tool is guarded."""

_ACTIONS = {
    "command": "bash shell powershell execcommand shellcommand runshellcommand runinterminal",
    "edit": "edit multiedit write notebookedit replace writefile create createfile strreplace strreplaceeditor"
    " applypatch patch replacestringinfile inserteditintofile",
    "read": "read view readfile grep",
    "delete": "delete",
}
_PATH_FIELDS = ("file_path", "filePath", "path", "absolute_path", "notebook_path", "target_file")
_TAIL_BYTES = 400_000


class Protocol:
    """Claude Code's."""

    can_ask = True
    """The tool can put the question to the person. Otherwise the model is told to."""
    silence = ""
    """What to print for no opinion. Never an `allow`, which would skip the tool's own permission prompt."""

    def claims(self, fields: dict[str, Any]) -> bool:
        """Whether the call is this tool's to answer."""
        return True

    def for_call(self, fields: dict[str, Any]) -> Protocol:
        """The protocol of this very call, for a hook that is called in more than one way."""
        return self

    def tool_call(self, fields: dict[str, Any]) -> tuple[str, Any]:
        """The name of what the model calls, and its arguments."""
        return text_in(fields, "tool_name"), fields.get("tool_input")

    def opened_folder(self, fields: dict[str, Any]) -> str:
        """Where the tool was started, if that may differ from where its shell is now."""
        return text_in(fields, "workspace_roots")

    def stop(self, answer: str, reason: str) -> dict[str, Any]:
        """`answer` is `deny` or `ask`."""
        decision = {"permissionDecision": answer, "permissionDecisionReason": reason}
        return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}

    def spoken(self, record: dict[str, Any]) -> tuple[str, str]:
        """Who speaks in one line of the transcript, `user` or `assistant`, and their text. Empty for other lines."""
        if any(map(record.get, ("isMeta", "isSidechain", "isCompactSummary"))) or "message" not in record:
            return "", ""
        return record["type"], joined_text(record["message"].get("content") or record["message"].get("parts"))

    def action(self, fields: dict[str, Any]) -> tuple[str, str, str]:
        """What the call does, to what, and in which folder if it names one.

        The first is `command`, `patch`, `edit`, `read`, `delete`, or nothing.
        """
        name, given = self.tool_call(fields)
        if isinstance(given, str):
            given = parsed if isinstance(parsed := loads(given), dict) else {"command": given}
        name = name.lower().replace("_", "")
        action = next((action for action, names in _ACTIONS.items() if name in names.split()), "")
        if not (action and isinstance(given, dict)):
            return "", "", ""
        if action == "command":
            line = given.get("command") or given.get("cmd") or ""
            if isinstance(line, list):
                line = " ".join("'" + str(word).replace("'", "'\\''") + "'" for word in line)
            return action, str(line), text_in(given, "workdir", "dir_path", "directory", "working_directory", "cwd")
        if path := text_in(given, *_PATH_FIELDS):
            return "read" if given.get("command") == "view" else action, path, ""
        return "patch", text_in(given, "command", "input", "patchText", "patch"), ""

    def last_said(self, transcript: str, speaker: str) -> str:
        """The latest words of `user` or `assistant` near the end of the transcript, if there are any."""
        if not os.path.isfile(transcript):
            return ""
        with open(transcript, "rb") as file:
            file.seek(max(file.seek(0, os.SEEK_END) - _TAIL_BYTES, 0))
            lines = file.read().splitlines()
        for line in reversed(lines):
            try:
                who, text = self.spoken(loads(line.decode(errors="replace")))
            except (AttributeError, KeyError, TypeError):
                continue
            if who == speaker and text.strip() and not is_injected(text):
                return text
        return ""


class PluginProtocol(Protocol):
    """For a plug-in of ours, which can only refuse a call."""

    can_ask = False


def protocol_of(tool: str) -> Protocol:
    try:
        protocol: Protocol = __import__(f"habitus.tools.{tool.replace('-', '_')}.before_tool", fromlist="_").PROTOCOL
    except ModuleNotFoundError:
        return Protocol()
    return protocol


def is_injected(prompt: str) -> bool:
    """Tools send notices, such as that a task has ended, as prompts inside a tag."""
    return prompt.lstrip().startswith("<") and prompt.rstrip().endswith(">")


def text_in(fields: dict[str, Any], *names: str) -> str:
    """The first of these fields that holds a text, or a list that starts with one."""
    for value in map(fields.get, names):
        first = value[0] if isinstance(value, list) and value else value
        if isinstance(first, str) and first:
            return first
    return ""


def joined_text(content: Any) -> str:
    """Of a message that is a text, or a list of parts."""
    texts = [content] if isinstance(content, str) else [text_in(part, "text") for part in content]
    return "\n".join(text for text in texts if not is_injected(text))
