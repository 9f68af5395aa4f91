"""Codex CLI: a block in its one global rule file, hooks and the MCP server."""

from __future__ import annotations

import tomllib
from contextlib import suppress
from pathlib import Path

from habitus.places import Places
from habitus.system.files import decode
from habitus.targets.base import Target
from habitus.targets.edits import Edit, PackBlock, TomlTable
from habitus.targets.one_prompt import OnePrompt
from habitus.targets.wiring import HookEvent, Wiring

_EVENTS: dict[str, HookEvent] = {"SessionStart": "start", "SubagentStart": "subagent", "PreCompact": "compact"}
_TOOL_FEATURES = ("hooks", "shell_tool", "unified_exec", "multi_agent", "apps", "plugins", "view_image", "browser_use")


class Codex(Target):
    name = "codex"
    title = "Codex"
    vendor = "OpenAI"
    variables = ("CODEX_HOME",)
    has_start_hook = True
    hook_needs = "Trust the hook when Codex next asks, or with /hooks; until then it gets no project's memories."
    lends_rule_files = True
    program = ("codex",)
    fork_options = ("fork",)
    shell_variables = ("CODEX_THREAD_ID", "CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED", "CODEX_CI")
    session_variable = "CODEX_THREAD_ID"
    project_rules = ("AGENTS.md", "AGENTS.override.md")

    def folders(self, places: Places) -> list[Path]:
        return [places.folder("CODEX_HOME", ".codex")]

    def one_prompt(self, places: Places) -> OnePrompt | None:
        # The config stays, since it says which provider the person chose. So each of its servers is switched off.
        config, servers = self.folders(places)[0] / "config.toml", {}
        with suppress(OSError, ValueError):
            servers = tomllib.loads(decode(config.read_bytes())).get("mcp_servers", {})
        settings = ["web_search=disabled", "notify=[]", *(f"mcp_servers.{name}.enabled=false" for name in servers)]
        settings += [f"features.{name}=false" for name in _TOOL_FEATURES]
        options = (part for setting in settings for part in ("-c", setting))
        return OnePrompt(("exec", "--ephemeral", "--skip-git-repo-check", "-s", "read-only", *options))

    def edits(self, wiring: Wiring) -> list[Edit]:
        [folder] = self.folders(wiring.places)
        # Codex clears a server's environment, and the keyring is reached over the session bus.
        server = wiring.server() | {
            "env_vars": ["DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR"],
            "startup_timeout_sec": 20,
        }
        return [
            PackBlock(self.rule_files(wiring.places)[0]),
            *(wiring.hook(folder / "hooks.json", name, event, on_windows="either") for name, event in _EVENTS.items()),
            TomlTable(folder / "config.toml", ("mcp_servers", "habitus"), server),
        ]

    def guard_edits(self, wiring: Wiring) -> list[Edit]:
        hooks = self.folders(wiring.places)[0] / "hooks.json"
        return [
            wiring.guard(hooks, "PreToolUse", "Bash|apply_patch", on_windows="either"),
            wiring.guard_prompt(hooks, "UserPromptSubmit", on_windows="either"),
        ]

    def rule_files(self, places: Places) -> list[Path]:
        [folder] = self.folders(places)
        override = folder / "AGENTS.override.md"
        return [override if override.is_file() and override.stat().st_size else folder / "AGENTS.md"]

    def memory_files(self, places: Places) -> list[tuple[Path, Path | None]]:
        return [(self.folders(places)[0] / "memories/MEMORY.md", None)]
