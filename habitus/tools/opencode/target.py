"""OpenCode: our file in its `instructions`, a small plug-in that runs the hook, and the MCP server."""

from __future__ import annotations

import json
from pathlib import Path

from habitus.places import Places
from habitus.targets.base import Target
from habitus.targets.edits import Edit, JsonEntry, JsonItem, OwnFile
from habitus.targets.wiring import HOOK_TIMEOUT_SECONDS, Wiring

PLUGIN = """\
// Written by `habitus connect opencode`. It adds the project's memories to the system prompt.
import { execFile } from "node:child_process"

const COMMANDS = %s

export const Habitus = async ({ directory }) => {
  const texts = new Map()
  const run = (event, session, source) =>
    new Promise((resolve) => {
      const [command, ...args] = COMMANDS[event]
      const child = execFile(command, args, { timeout: %d }, (_error, stdout) => resolve(stdout))
      child.stdin.on("error", () => {}).end(JSON.stringify({ session_id: session, cwd: directory, source }))
    })
      .then((stdout) => JSON.parse(stdout).hookSpecificOutput.additionalContext)
      .catch(() => "")
  return {
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      if (!sessionID) return
      if (!texts.has(sessionID)) texts.set(sessionID, run("start", sessionID, "startup"))
      const text = await texts.get(sessionID)
      if (text) system.push(text)
    },
    "experimental.session.compacting": async ({ sessionID }) => {
      await run("compact", sessionID)
    },
    event: async ({ event: { type, properties } }) => {
      if (type === "session.compacted") texts.set(properties.sessionID, run("start", properties.sessionID, "compact"))
    },
  }
}
"""


class OpenCode(Target):
    name = "opencode"
    title = "OpenCode"
    variables = ("XDG_CONFIG_HOME", "XDG_DATA_HOME")
    has_start_hook = True
    program = ("opencode", "--prompt")
    fork_options = ("--fork", "--session")
    shell_variables = ("OPENCODE",)
    project_rules = ("AGENTS.md",)

    def folders(self, places: Places) -> list[Path]:
        return [
            places.folder("XDG_CONFIG_HOME", ".config") / "opencode",
            places.folder("XDG_DATA_HOME", ".local/share") / "opencode",
        ]

    def edits(self, wiring: Wiring) -> list[Edit]:
        folder, server = self.folders(wiring.places)[0], wiring.server()
        settings = _settings_file(folder)
        commands = {"start": wiring.hook_arguments("start"), "compact": wiring.hook_arguments("compact")}
        local = {"type": "local", "command": [server["command"], *server["args"]], "environment": server["env"]}
        return [
            # Creating its global AGENTS.md would stop it from loading the person's CLAUDE.md.
            JsonItem(settings, ("instructions",), str(wiring.pack_file)),
            JsonEntry(settings, ("mcp", "habitus"), local),
            OwnFile(folder / "plugins/habitus.js", PLUGIN % (json.dumps(commands), HOOK_TIMEOUT_SECONDS * 1000)),
        ]

    def rule_files(self, places: Places) -> list[Path]:
        own = self.folders(places)[0] / "AGENTS.md"
        return [own if own.exists() else places.home / ".claude/CLAUDE.md"]


def _settings_file(folder: Path) -> Path:
    """It merges these files, and one's `instructions` would hide another's."""
    present = [path for name in ("opencode.jsonc", "opencode.json", "config.json") if (path := folder / name).is_file()]
    listing = [path for path in present if b'"instructions"' in path.read_bytes()]
    return [*listing, *present, folder / "opencode.json"][0]
