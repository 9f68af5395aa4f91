"""Where habitus keeps its own files. Hooks import this, so it needs only the standard library."""

from __future__ import annotations

import os
from pathlib import Path

from habitus.system.quick_hash import sha256_hex


class Paths:
    """One store's folder, and the config file that goes with it."""

    def __init__(self, home: Path, config: Path | None = None) -> None:
        self.home = home
        self.config = config or home / "config.toml"
        self.store = home / "store.db"
        self.key_file = home / "store.key"
        self.ledger = home / "ledger.jsonl"
        self.index = home / "index"
        self.packs = home / "packs"
        self.captured_prompts = home / "spool"
        self.handoffs = home / "handoffs"
        self.backups = home / "backups"
        self.logs = home / "logs"
        self.state = home / "state"
        self.paused = self.state / "paused"
        self.hook_runs = self.state / "hooks"
        self.hook_sessions = self.state / "hook-sessions"
        self.hook_settings = self.packs / "hooks.json"

    def tool_packs(self, tool: str | None) -> Path:
        """The folder of a connected tool's packs. For None, that of the whole packs, which any program may have."""
        return self.packs / ("_any" if tool is None else Path(tool).name)

    def hook_pack(self, tool: str | None, root: str | None) -> Path:
        """What a tool's start hook says in the project with this root, remote or space; for None, in every other."""
        name = "elsewhere" if root is None else sha256_hex(os.fsencode(os.path.normcase(root)))[:24]
        return self.tool_packs(tool) / f"{name}.md"

    @classmethod
    def locate(cls, home: str | os.PathLike[str] | None = None) -> Paths:
        """`home`, else `HABITUS_HOME`, else the platform's usual folders."""
        if chosen := home or os.environ.get("HABITUS_HOME"):
            return cls(Path(chosen).expanduser().absolute())
        import platformdirs

        return cls(
            platformdirs.user_data_path("habitus", appauthor=False),
            platformdirs.user_config_path("habitus", appauthor=False) / "config.toml",
        )
