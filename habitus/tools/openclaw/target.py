"""OpenClaw: a small plug-in that brings the pack.

Other people can write to it, and read its replies. So it gets no rule file and no MCP server,
which would serve them too.
"""

from __future__ import annotations

import json
from pathlib import Path

from habitus.places import Places
from habitus.targets.base import Target
from habitus.targets.edits import Edit, JsonEntry, OwnFile
from habitus.targets.scripts import javascript_plugin
from habitus.targets.wiring import Wiring

_MANIFEST = {"id": "habitus", "activation": {"onStartup": True}, "configSchema": {"type": "object"}}
_PACKAGE = {"name": "habitus", "version": "1.0.0", "type": "module", "openclaw": {"extensions": ["./index.js"]}}
_PLUGIN = """\
const OWN_CHANNELS = [undefined, "webchat", "tui", "cli"]

export default {
  id: "habitus",
  name: "habitus",
  register(api) {
    const texts = new Map()
    api.on("before_prompt_build", async (_event, ctx) => {
      const own = [ctx.channel, ctx.messageProvider].every((name) => OWN_CHANNELS.includes(name ?? undefined))
      if (!own || (ctx.trigger ?? "user") !== "user" || /:subagent:/.test(ctx.sessionKey ?? "")) return
      if (!texts.has(ctx.sessionId))
        texts.set(ctx.sessionId, runHook("start", { session_id: ctx.sessionId, cwd: ctx.workspaceDir }))
      const text = await texts.get(ctx.sessionId)
      if (text) return { appendSystemContext: text }
    })
  },
}
"""


class OpenClaw(Target):
    name = "openclaw"
    title = "OpenClaw"
    variables = ("OPENCLAW_STATE_DIR", "OPENCLAW_CONFIG_PATH")
    has_rule_file = False
    has_start_hook = True
    hook_needs = "Restart OpenClaw's gateway. If you keep a `plugins.allow` list, add habitus to it."
    shell_variables = ("OPENCLAW_SHELL",)

    def folders(self, places: Places) -> list[Path]:
        return [places.folder("OPENCLAW_STATE_DIR", ".openclaw")]

    def edits(self, wiring: Wiring) -> list[Edit]:
        [folder] = self.folders(wiring.places)
        settings = wiring.places.folder("OPENCLAW_CONFIG_PATH", folder / "openclaw.json")
        plugin = (folder if wiring.places.env.get("OPENCLAW_STATE_DIR") else settings.parent) / "extensions/habitus"
        return [
            OwnFile(plugin / "package.json", json.dumps(_PACKAGE) + "\n"),
            OwnFile(plugin / "openclaw.plugin.json", json.dumps(_MANIFEST) + "\n"),
            OwnFile(plugin / "index.js", javascript_plugin(wiring, _PLUGIN, "start")),
            JsonEntry(
                settings,
                ("plugins", "entries", "habitus"),
                {"enabled": True, "hooks": {"allowConversationAccess": True}},
            ),
        ]

    def notes(self, wiring: Wiring) -> list[str]:
        return ["It gets the pack in its terminal and its web chat, and never on a channel where others may write."]

    def memory_files(self, places: Places) -> list[tuple[Path, Path | None]]:
        return [(self.folders(places)[0] / "workspace/USER.md", None)]
