"""`devices` and its commands."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from habitus.config import read_config
from habitus.core import health
from habitus.core.facade import Habitus
from habitus.devices.exchange import Outcome
from habitus.devices.group import Group
from habitus.errors import HabitusError
from habitus.ingest.reports import Report
from habitus.system.clock import now
from habitus.system.files import write_atomic
from habitus.system.paths import Paths
from habitus.system.projects import project_root
from habitus.ui.cli.output import JsonFlag, counted, existing_folder, local_time, say, show, show_json, show_table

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
def private(project: Annotated[Path | None, typer.Argument(help="By default, the current folder.")] = None) -> None:
    """Mark a project never to leave this machine. What has left is taken back at the next sync."""
    import glob

    import tomlkit

    root = project_root(existing_folder(project).absolute())
    with Habitus() as habitus:
        file, marked = habitus.paths.config, habitus.settings.devices.private_projects
    config = tomlkit.parse(read_config(file))
    config.setdefault("devices", {})["private_projects"] = list(dict.fromkeys([*marked, glob.escape(root)]))
    write_atomic(file, tomlkit.dumps(config))
    say(f"Nothing said in {root} leaves this machine. It is listed under devices.private_projects in {file}.")


@contextmanager
def _group() -> Iterator[tuple[Habitus, Group]]:
    with Habitus() as habitus:
        # A fresh clone has had no conversation yet, and may be where a handoff is awaited.
        if Path(root := project_root(Path.cwd()), ".git").exists():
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
