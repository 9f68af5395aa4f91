"""The settings: defaults, then `config.toml`, then `HABITUS_SECTION__NAME` variables.

Every command reads them, so they are plain dataclasses, and pydantic is imported only for values given.
"""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from copy import copy
from dataclasses import asdict, dataclass, field, fields
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from habitus.errors import HabitusError
from habitus.system.files import decode

DEFAULT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def _setting(default: object, *, description: str, **limits: float) -> Any:
    """A dataclass field whose metadata pydantic reads as the arguments of its own `Field`."""
    return field(default_factory=partial(copy, default), metadata={"description": description, **limits})


@dataclass(frozen=True)
class Sources:
    trust_headless: bool = _setting(
        False,
        description="Let a headless prompt (`claude -p`, `codex exec`) give active memories, not only candidates.",
    )
    read_tracked_logs: bool = _setting(
        False,
        description="Read chat logs that git tracks. They may be a colleague's; `habitus import` always reads one.",
    )
    exclude_tools: list[str] = _setting([], description='Tools whose logs are never read, such as "aider".')
    exclude_projects: list[str] = _setting(
        [],
        description="Projects that are never read, and whose memories are in no pack: folders, globs, names or spaces.",
    )
    exclude_paths: list[str] = _setting(
        [], description="Globs of log files, or of working folders, that are never read."
    )
    extra_roots: dict[str, list[str]] = _setting(
        {}, description='More folders of logs for each tool, such as { codex = ["/mnt/box/.codex/sessions"] }.'
    )

    @property
    def excluded_folders(self) -> list[str]:
        """The patterns that a working folder or a project is held against."""
        return [*self.exclude_projects, *self.exclude_paths]


@dataclass(frozen=True)
class Journal:
    tool_output_chars: int = _setting(
        1000, ge=100, description="How much of a tool's output is kept: its start and end."
    )
    retention_days: int = _setting(
        0, ge=0, description="Drop events this much older than the newest; memories keep their quotes. 0 keeps all."
    )


@dataclass(frozen=True)
class Embedding:
    model: str = _setting(
        DEFAULT_MODEL,
        min_length=1,
        description="A sentence-transformers model or folder. The learned score works only with the default.",
    )


@dataclass(frozen=True)
class Pack:
    budget: int = _setting(800, ge=50, description="The most tokens that a pack may take.")


@dataclass(frozen=True)
class Daemon:
    worker_idle_seconds: float = _setting(120, gt=0, description="How long an idle worker keeps the model in memory.")
    poll_seconds: float = _setting(60, gt=0, description="How often every log is checked, in case an event was missed.")


@dataclass(frozen=True)
class Backup:
    every_hours: float = _setting(24, gt=0, description="How often the daemon backs the store up.")
    keep: int = _setting(3, ge=0, description="How many automatic backups are kept. 0 makes none.")


@dataclass(frozen=True)
class Handoff:
    threshold: float = _setting(0.7, gt=0, le=1, description="The share of the context window at which one is written.")
    budget: int = _setting(
        1500, ge=200, description="Its size in tokens. Approvals, limits and red flags may exceed it."
    )
    commit: bool = _setting(False, description="Let git see `.habitus/`, which otherwise ignores itself.")


@dataclass(frozen=True)
class Mcp:
    search_all_projects: bool = _setting(
        False,
        description="Let a tool's model read every project's conversations and pack, not only those of its own space.",
    )


@dataclass(frozen=True)
class Devices:
    sync_seconds: float = _setting(300, gt=0, description="How often the daemon syncs with your other machines.")
    private_projects: list[str] = _setting(
        [],
        description="Projects that are never synced, and whose memories stay in them: folders, globs, names or spaces.",
    )


@dataclass(frozen=True)
class Polish:
    tool: str = _setting(
        "", description='Whom `polish` asks: a tool such as "codex", "ollama", "address" for the one below, or "none".'
    )
    address: str = _setting("", description="An OpenAI-style address, ending in /v1. `polish --set-key` saves its key.")
    model: str = _setting("", description="The model at that address, or in Ollama.")
    timeout_seconds: float = _setting(600, gt=0, description="How long to wait for one answer.")
    weekly: bool = _setting(
        False, description="Have the daemon send what is new to `tool` each week. The result waits in the review."
    )


@dataclass(frozen=True)
class Settings:
    __pydantic_config__: ClassVar[dict[str, object]] = {"extra": "forbid", "allow_inf_nan": False}

    sources: Sources = field(default_factory=Sources)
    journal: Journal = field(default_factory=Journal)
    embedding: Embedding = field(default_factory=Embedding)
    pack: Pack = field(default_factory=Pack)
    daemon: Daemon = field(default_factory=Daemon)
    backup: Backup = field(default_factory=Backup)
    handoff: Handoff = field(default_factory=Handoff)
    polish: Polish = field(default_factory=Polish)
    mcp: Mcp = field(default_factory=Mcp)
    devices: Devices = field(default_factory=Devices)


def load_settings(path: Path, env: Mapping[str, str] | None = None) -> Settings:
    values = _read_file(path)
    variables = {}
    for variable, text in (os.environ if env is None else env).items():
        section, separator, name = variable.lower().removeprefix("habitus_").partition("__")
        if variable.upper().startswith("HABITUS_") and separator and isinstance(values.setdefault(section, {}), dict):
            values[section][name] = _variable_value(text)
            variables[section, name] = variable
    if all(name in vars(Settings()) and given == {} for name, given in values.items()):
        return Settings()
    return check_settings(values, path, variables)


def check_settings(
    values: Mapping[str, Any], origin: object, variables: Mapping[tuple[str, str], str] | None = None
) -> Settings:
    """Validate values given by section. An error names `origin`, or the variable that the bad value came from."""
    from pydantic import TypeAdapter, ValidationError

    try:
        return TypeAdapter(Settings).validate_python(values)
    except ValidationError as error:
        problem = error.errors()[0]
    place, given = tuple(map(str, problem["loc"])), problem["input"]
    origin = next((name for key, name in (variables or {}).items() if key[: len(place)] == place[:2]), origin)
    if problem["type"] == "unexpected_keyword_argument":
        inner = list(given)[:1] if len(place) == 1 and isinstance(given, dict) else []
        raise HabitusError(f"{origin}: {unknown_setting('.'.join([*place, *inner]))}")
    raise HabitusError(f"{origin}: {'.'.join(place)}: {problem['msg']}, not {given!r}.")


def settings_of(values: Mapping[str, Mapping[str, Any]]) -> Settings:
    """From values by section that are known to be valid."""
    return Settings(**{name: type(usual)(**values.get(name, {})) for name, usual in vars(Settings()).items()})


def read_config(path: Path) -> str:
    return decode(path.read_bytes()) if path.exists() else ""


def _read_file(path: Path) -> dict[str, Any]:
    try:
        if not (text := read_config(path)):
            return {}
        import tomllib

        return tomllib.loads(text)
    except (OSError, ValueError) as error:
        raise HabitusError(f"{path} cannot be read as TOML: {error}. Correct it, or delete it.") from None


def _variable_value(text: str) -> object:
    try:
        return json.loads(text) if text.lstrip().startswith(("[", "{")) else text
    except ValueError:
        return text


def unknown_setting(name: str) -> str:
    from difflib import get_close_matches

    known = [f"{section}.{key}" for section, values in asdict(Settings()).items() for key in values]
    close = get_close_matches(name, known, n=1)
    cure = f"Did you mean {close[0]}?" if close else "`habitus config --default` lists the settings."
    return f"unknown setting {name}. {cure}"


def default_config() -> str:
    """Every setting with its description, commented out so that later defaults still take effect."""
    lines = [
        "# The settings of habitus, at their defaults. Remove the `#` before one to change it.",
        "# Each can also be given as a variable, such as HABITUS_PACK__BUDGET=600; a list as JSON.",
    ]
    for section, values in vars(Settings()).items():
        lines += ["", f"[{section}]"]
        for setting in fields(values):
            usual = json.dumps(getattr(values, setting.name))
            lines += [f"## {setting.metadata['description']}", f"# {setting.name} = {usual}"]
    return "\n".join(lines) + "\n"
