"""Opening a new conversation in a tool, with a first prompt."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

from habitus.errors import HabitusError
from habitus.targets.registry import target_named, targets

_CMD_SPECIALS = str.maketrans(dict.fromkeys('\r\n"%^&|<>!', " "))


class CannotLaunchError(HabitusError):
    """The person must open the tool and give it the prompt themselves."""


def launch_command(tool: str, prompt: str) -> list[str]:
    """The command that opens `tool` with `prompt` as its first message."""
    target = target_named(tool)
    if not target.program:
        raise CannotLaunchError(f"{target.title} cannot be started with a first prompt. Open it and paste the prompt.")
    name, *options = target.program
    # Windows would look in the current folder first, where a repository can put a program of that name.
    folders = [folder for folder in os.get_exec_path() if os.path.isabs(folder)]
    program = next(filter(None, (shutil.which(os.path.join(folder, name)) for folder in folders)), None)
    if program is None:
        raise CannotLaunchError(f"`{name}` is not on PATH. Install it, or open {target.title} and paste the prompt.")
    if program.lower().endswith((".cmd", ".bat")):
        # Windows runs these through cmd.exe, whatever we ask.
        prompt = prompt.translate(_CMD_SPECIALS)
    # A leading space keeps the prompt from being read as an option or as one of the tool's commands.
    return [program, *options, " " * prompt.startswith(("-", "/", "!")) + prompt.replace("\0", "")]


def fork_command(tool: str, session: str) -> list[str] | None:
    """How the tool itself continues from one of its conversations, if it can."""
    options = targets()[tool].fork_options if tool in targets() else ()
    if not options or not re.fullmatch(r"\w[\w-]*", session):
        return None
    return [launch_command(tool, "")[0], *options, session]


def launch(command: list[str], folder: Path) -> NoReturn:
    """Hand the terminal to the tool. Its exit status becomes ours."""
    sys.stdout.flush()
    sys.stderr.flush()
    if sys.platform == "win32":
        sys.exit(subprocess.run(command, cwd=folder, check=False).returncode)
    os.chdir(folder)
    os.execve(command[0], command, os.environ | {"PWD": str(folder)})
