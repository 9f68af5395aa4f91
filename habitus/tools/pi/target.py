"""Pi: a block in its global rule file, a small extension that runs the hook, and the MCP server."""

from __future__ import annotations

from pathlib import Path

from habitus.places import Places
from habitus.targets.base import Target
from habitus.targets.edits import Edit, OwnFile, PackBlock
from habitus.targets.scripts import guard_plugin, javascript_plugin
from habitus.targets.wiring import Wiring

_RULE_FILES = ("AGENTS.override.md", "AGENTS.md", "CLAUDE.md")
"""Of these, it loads the first that a folder has."""
_EXTENSION = """\
export default function (pi) {
  const texts = new Map()
  const run = (event, ctx, source) =>
    runHook(event, { session_id: ctx.sessionManager.getSessionId(), cwd: ctx.cwd, source })
  pi.on("before_agent_start", async (event, ctx) => {
    const session = ctx.sessionManager.getSessionId()
    if (!texts.has(session)) {
      // The log does not otherwise tell a script's prompt from a typed one.
      pi.appendEntry("habitus-scripted", { scripted: !ctx.hasUI })
      texts.set(session, run("start", ctx, "startup"))
    }
    const text = await texts.get(session)
    if (text) return { systemPrompt: event.systemPrompt + "\\n\\n" + text }
  })
  pi.on("session_before_compact", async (_event, ctx) => {
    await run("compact", ctx)
  })
  pi.on("session_compact", (_event, ctx) => {
    texts.set(ctx.sessionManager.getSessionId(), run("start", ctx, "compact"))
  })
}
"""

_GUARD = """\
export default function (pi) {
  const place = (ctx) => ({ session_id: ctx.sessionManager.getSessionId(), cwd: ctx.cwd })
  pi.on("before_agent_start", async (event, ctx) => {
    await runHook("prompt", { ...place(ctx), prompt: event.prompt })
  })
  pi.on("tool_call", async (event, ctx) => {
    const reason = await runGuard(event.toolName, event.input, { ...place(ctx), tool_use_id: event.toolCallId })
    if (reason) return { block: true, reason }
  })
}
"""


class Pi(Target):
    name = "pi"
    title = "Pi"
    variables = ("PI_CODING_AGENT_DIR",)
    has_start_hook = True
    program = ("pi",)
    fork_options = ("--fork",)
    shell_variables = ("PI_CODING_AGENT", "PI_SESSION_ID")
    session_variable = "PI_SESSION_ID"
    project_rules = ("AGENTS.md", ".pi/APPEND_SYSTEM.md")

    def folders(self, places: Places) -> list[Path]:
        return [places.folder("PI_CODING_AGENT_DIR", ".pi/agent")]

    def edits(self, wiring: Wiring) -> list[Edit]:
        [folder] = self.folders(wiring.places)
        return [
            PackBlock(self.rule_files(wiring.places)[0]),
            OwnFile(folder / "extensions/habitus.js", javascript_plugin(wiring, _EXTENSION, "start", "compact")),
            wiring.mcp(folder / "mcp.json", exposure="direct"),
        ]

    def guard_edits(self, wiring: Wiring) -> list[Edit]:
        return [OwnFile(self.folders(wiring.places)[0] / "extensions/habitus-guard.js", guard_plugin(wiring, _GUARD))]

    def rule_files(self, places: Places) -> list[Path]:
        [folder] = self.folders(places)
        loaded = next((name for name in _RULE_FILES if (folder / name).is_file()), "AGENTS.md")
        return [folder / loaded, folder / "APPEND_SYSTEM.md"]
