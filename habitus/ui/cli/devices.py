"""`devices` and its commands."""

from __future__ import annotations

import glob
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from habitus.config import load_settings
from habitus.core import health
from habitus.core.facade import Habitus
from habitus.devices.exchange import Outcome
from habitus.devices.group import Group
from habitus.errors import HabitusError
from habitus.ingest.reports import Report
from habitus.system.clock import now
from habitus.system.paths import Paths
from habitus.system.projects import project_root
from habitus.system.spaces import PREFIX
from habitus.ui.cli.output import (
    JsonFlag,
    counted,
    current_folder,
    existing_folder,
    fail_on,
    local_time,
    say,
    show,
    show_json,
    show_table,
)

devices = typer.Typer(
    help="Keep one profile on all your machines, through a folder or a git remote.", no_args_is_help=True
)

Place = Annotated[str, typer.Argument(help="A folder that Syncthing, Dropbox or iCloud carries, or a git remote.")]
Name = Annotated[str | None, typer.Option(help="What to call this machine. By default, its host name.")]


@devices.command()
def init(place: Place, name: Name = None, as_json: JsonFlag = False) -> None:
    """Start syncing from this machine, and print the pairing code."""
    with _group() as (habitus, group):
        _report(habitus, group.init(place, name))
        _show_code(group, as_json)
    say("On each other machine, run `habitus devices join PLACE` and give this code. Whoever has it can read it all.")


@devices.command()
def join(
    place: Place,
    code: Annotated[str | None, typer.Option(help="Without it, or with -, it is asked for or read from stdin.")] = None,
    name: Name = None,
) -> None:
    """Join the machines that sync through PLACE."""
    if code in (None, "-"):
        code = typer.prompt("Pairing code", hide_input=True, err=True) if sys.stdin.isatty() else sys.stdin.readline()
    if not code:
        raise HabitusError("Give the pairing code with --code, or on stdin. `habitus devices code` prints it.")
    with _group() as (habitus, group):
        _report(habitus, group.join(place, code, name))


@devices.command()
def code(as_json: JsonFlag = False) -> None:
    """Print the pairing code again."""
    with _group() as (_, group):
        _show_code(group, as_json)


@devices.command()
def sync(as_json: JsonFlag = False) -> None:
    """Exchange what is new with your other machines. The daemon does this by itself."""
    with _group() as (habitus, group):
        _report(habitus, outcome := group.sync())
    if as_json:
        show_json(vars(outcome))


@devices.command("list")
def list_(as_json: JsonFlag = False) -> None:
    """List your machines, and when each was last heard from."""
    known = health.devices(Paths.locate())
    if as_json:
        show_json(known)
    elif known:
        rows = [
            (d.id, d.name, local_time(d.last_heard), "this machine" * d.this_machine + "left" * d.left) for d in known
        ]
        show_table(("id", "name", "last heard from", ""), rows)
    else:
        say("This machine syncs with no other. `habitus devices init PLACE` starts.")


@devices.command()
def remove(device: Annotated[str, typer.Argument(help="Its name, or the start of its id.")]) -> None:
    """Shut a machine out: change the key, so that it reads nothing new, and delete its files."""
    with _group() as (habitus, group):
        removed, outcome = group.remove(device)
        _report(habitus, outcome)
    say(f"Removed {removed.name}. Your other machines get the new key at their next sync; the old code is void.")


@devices.command()
def leave() -> None:
    """Stop syncing this machine. Its memories stay here, and on the others."""
    with _group() as (habitus, group):
        _report(habitus, group.leave())
    say("Left. To delete its files and change the key, run `habitus devices remove` on another machine.")


@devices.command()
def private(
    project: Annotated[
        str | None, typer.Argument(metavar="[DIR|SPACE]", help="By default, the current folder's project.")
    ] = None,
) -> None:
    """Keep a project or a space off your other machines, and its memories out of every other project's pack."""
    from habitus.core.configuring import set_setting
    from habitus.core.spaces import space_named

    with Habitus() as habitus:
        if project and (project.startswith(PREFIX) or project.lower() in habitus.spaces.folders.values()):
            name = space_named(habitus, project).name
            pattern, what = PREFIX + name, f"the space {name}"
        else:
            what = project_root(existing_folder(Path(project) if project else None).absolute())
            pattern = glob.escape(what)
        file = habitus.paths.config
        marked = load_settings(file, {}).devices.private_projects
        set_setting(file, "devices.private_projects", list(dict.fromkeys([*marked, pattern])))
        habitus.settings = load_settings(file)
        problems = habitus.publish()
    say(f"What is said in {what} is not synced, and is told only to the tools that you use there.")
    say(f"What was synced is taken back at the next sync. It is listed under devices.private_projects in {file}.")
    fail_on(problems)


@contextmanager
def _group() -> Iterator[tuple[Habitus, Group]]:
    with Habitus() as habitus:
        # A fresh clone has had no conversation yet, and may be where a handoff is awaited.
        if (here := current_folder()) and Path(root := project_root(here), ".git").exists():
            habitus.note_projects([root], again=True)
        yield habitus, Group(habitus)


def _show_code(group: Group, as_json: bool) -> None:
    if as_json:
        show_json({"code": group.code()})
    else:
        show(group.code())


def _report(habitus: Habitus, outcome: Outcome) -> None:
    # What arrived is reconciled by meaning, which takes the model.
    report = habitus.syncing.finish(Report(), now()) if outcome.received else Report()
    for line in filter(None, [*outcome.problems, *report.notes, report.failure]):
        say(line)
    say(f"Received {counted(outcome.received, 'change')}, sent {outcome.sent}.")
