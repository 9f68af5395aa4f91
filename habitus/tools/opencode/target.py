"""OpenCode: our file in its `instructions`, a small plug-in that runs the hook, and the MCP server."""

from __future__ import annotations

from pathlib import Path
from typing import ClassVar

from habitus.places import Places
from habitus.targets.base import Target
from habitus.targets.edits import Edit, JsonEntry, JsonItem, OwnFile
from habitus.targets.one_prompt import OnePrompt, json_lines
from habitus.targets.scripts import guard_plugin, javascript_plugin
from habitus.targets.wiring import Wiring

_PLUGIN = """\
export const Habitus = async ({ directory }) => {
  const texts = new Map()
  const run = (event, session, source) => runHook(event, { session_id: session, cwd: directory, source })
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

_GUARD = """\
export const HabitusGuard = async ({ directory }) => ({
  "chat.message": async ({ sessionID }, { parts }) => {
    const typed = parts.filter((part) => part.type === "text" && !part.synthetic)
    const prompt = typed.map((part) => part.text).join("\\n")
    await runHook("prompt", { session_id: sessionID, cwd: directory, prompt })
  },
  "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
    const reason = await runGuard(tool, args, { session_id: sessionID, tool_use_id: callID, cwd: directory })
    if (reason) throw new Error(reason)
  },
})
"""


class OpenCode(Target):
    name = "opencode"
    title = "OpenCode"
    variables: ClassVar[tuple[str, ...]] = ("XDG_CONFIG_HOME", "XDG_DATA_HOME")
    has_start_hook = True
    program = ("opencode", "--prompt")
    fork_options = ("--fork", "--session")
    shell_variables: ClassVar[tuple[str, ...]] = ("OPENCODE",)
    project_rules: ClassVar[tuple[str, ...]] = ("AGENTS.md",)

    def folders(self, places: Places) -> list[Path]:
        return [places.config / self.name, places.data / self.name]

    def one_prompt(self, places: Places) -> OnePrompt | None:
        def answer(output: str) -> str:
            return "\n".join(event["part"]["text"] for event in json_lines(output) if event["type"] == "text")

        prefix = self.name.upper()
        env = {f"{prefix}_DB": ":memory:", f"{prefix}_PERMISSION": '{"*": "deny"}'}
        # Without a title, it sends the prompt a second time to have one written.
        return OnePrompt(("run", "--pure", "--title", "polish", "--format", "json"), answer, env)

    def edits(self, wiring: Wiring) -> list[Edit]:
        folder, server = self.folders(wiring.places)[0], wiring.server()
        settings = self._settings_file(folder)
        local = {"type": "local", "command": [server["command"], *server["args"]], "environment": server["env"]}
        return [
            # Creating its global AGENTS.md would stop it from loading the person's CLAUDE.md.
            JsonItem(settings, ("instructions",), str(wiring.pack_file)),
            JsonEntry(settings, ("mcp", "habitus"), local),
            OwnFile(folder / "plugins/habitus.js", javascript_plugin(wiring, _PLUGIN, "start", "compact")),
        ]

    def guard_edits(self, wiring: Wiring) -> list[Edit]:
        return [OwnFile(self.folders(wiring.places)[0] / "plugins/habitus-guard.js", guard_plugin(wiring, _GUARD))]

    def rule_files(self, places: Places) -> list[Path]:
        own = self.folders(places)[0] / "AGENTS.md"
        return [own if own.exists() else places.home / ".claude/CLAUDE.md"]

    def _settings_file(self, folder: Path) -> Path:
        """The file to edit. The tool merges several, and one's `instructions` would hide another's."""
        names = (f"{self.name}.jsonc", f"{self.name}.json", "opencode.jsonc", "opencode.json", "config.json")
        present = [folder / name for name in names if (folder / name).is_file()]
        listing = [path for path in present if b'"instructions"' in path.read_bytes()]
        return [*listing, *present, folder / f"{self.name}.json"][0]
