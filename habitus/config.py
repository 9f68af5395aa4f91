"""The settings: defaults, then `config.toml`, then `HABITUS_SECTION__NAME` variables."""

from __future__ import annotations

import json
import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from habitus.errors import HabitusError

DEFAULT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Sources(Section):
    trust_headless: bool = Field(
        False,
        description="Let a headless prompt (`claude -p`, `codex exec`) give active memories, not only candidates.",
    )
    read_tracked_logs: bool = Field(
        False,
        description="Read chat logs that git tracks. They may be a colleague's; `habitus import` always reads one.",
    )
    exclude_tools: list[str] = Field([], description='Tools whose logs are never read, such as "aider".')
    exclude_projects: list[str] = Field([], description="Projects that are never read: folders, globs or bare names.")
    exclude_paths: list[str] = Field([], description="Globs of log files, or of working folders, that are never read.")
    extra_roots: dict[str, list[str]] = Field(
        {}, description='More folders of logs for each tool, such as { codex = ["/mnt/box/.codex/sessions"] }.'
    )

    @property
    def excluded_folders(self) -> list[str]:
        """The patterns that a working folder or a project is held against."""
        return [*self.exclude_projects, *self.exclude_paths]


class Journal(Section):
    tool_output_chars: int = Field(1000, ge=100, description="How much of a tool's output is kept: its start and end.")
    retention_days: int = Field(
        0, ge=0, description="Drop events this much older than the newest; memories keep their quotes. 0 keeps all."
    )


class Embedding(Section):
    model: str = Field(
        DEFAULT_MODEL,
        min_length=1,
        description="A sentence-transformers model or folder. The learned score works only with the default.",
    )


class Pack(Section):
    budget: int = Field(800, ge=50, description="The most tokens that a pack may take.")


class Daemon(Section):
    worker_idle_seconds: float = Field(120, gt=0, description="How long an idle worker keeps the model in memory.")
    poll_seconds: float = Field(60, gt=0, description="How often every log is checked, in case an event was missed.")


class Backup(Section):
    every_hours: float = Field(24, gt=0, description="How often the daemon backs the store up.")
    keep: int = Field(3, ge=0, description="How many automatic backups are kept. 0 makes none.")


class Handoff(Section):
    threshold: float = Field(0.7, gt=0, le=1, description="The share of the context window at which one is written.")
    budget: int = Field(1500, ge=200, description="Its size in tokens. Approvals, limits and red flags may exceed it.")
    commit: bool = Field(False, description="Let git see `.habitus/`, which otherwise ignores itself.")


class Mcp(Section):
    search_all_projects: bool = Field(
        False, description="Let a tool's model search the conversations of every project, not only the current one."
    )


class Devices(Section):
    sync_seconds: float = Field(300, gt=0, description="How often the daemon syncs with your other machines.")
    private_projects: list[str] = Field(
        [], description="Projects that never leave this machine: folders, globs or names."
    )


class Settings(Section):
    sources: Sources = Sources()
    journal: Journal = Journal()
    embedding: Embedding = Embedding()
    pack: Pack = Pack()
    daemon: Daemon = Daemon()
    backup: Backup = Backup()
    handoff: Handoff = Handoff()
    mcp: Mcp = Mcp()
    devices: Devices = Devices()


def load_settings(path: Path, env: Mapping[str, str] | None = None) -> Settings:
    values = _read_file(path)
    variables = {}
    for variable, text in (os.environ if env is None else env).items():
        section, separator, name = variable.lower().removeprefix("habitus_").partition("__")
        if variable.upper().startswith("HABITUS_") and separator and isinstance(values.setdefault(section, {}), dict):
            values[section][name] = _variable_value(text)
            variables[section, name] = variable
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        place = tuple(map(str, problem["loc"]))
        origin = next((name for key, name in variables.items() if key[: len(place)] == place[:2]), path)
        if problem["type"] == "extra_forbidden":
            raise HabitusError(f"{origin}: {_unknown(place, problem['input'])}") from None
        raise HabitusError(f"{origin}: {'.'.join(place)}: {problem['msg']}, not {problem['input']!r}.") from None


def read_config(path: Path) -> str:
    data = path.read_bytes() if path.exists() else b""
    return data.decode(json.detect_encoding(data))


def _read_file(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_config(path))
    except (OSError, ValueError) as error:
        raise HabitusError(f"{path} cannot be read as TOML: {error}. Correct it, or delete it.") from None


def _variable_value(text: str) -> object:
    try:
        return json.loads(text) if text.lstrip().startswith(("[", "{")) else text
    except ValueError:
        return text


def _unknown(place: tuple[str, ...], value: object) -> str:
    from difflib import get_close_matches

    name = ".".join([*place, *list(value)[:1]] if len(place) == 1 and isinstance(value, dict) else place)
    known = [f"{section}.{key}" for section, values in Settings() for key, _ in values]
    close = get_close_matches(name, known, n=1)
    cure = f"Did you mean {close[0]}?" if close else "`habitus config --default` lists the settings."
    return f"unknown setting {name}. {cure}"


def default_config() -> str:
    """Every setting with its description, commented out so that later defaults still take effect."""
    lines = [
        "# The settings of habitus, at their defaults. Remove the `#` before one to change it.",
        "# Each can also be given as a variable, such as HABITUS_PACK__BUDGET=600; a list as JSON.",
    ]
    for section, values in Settings():
        lines += ["", f"[{section}]"]
        for name, value in values:
            lines += [f"## {type(values).model_fields[name].description}", f"# {name} = {json.dumps(value)}"]
    return "\n".join(lines) + "\n"
