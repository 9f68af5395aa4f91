"""`handoff`, and `resume --in`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from habitus.core.facade import Habitus
from habitus.errors import HabitusError
from habitus.handoff.files import FOLDER, MARKDOWN
from habitus.handoff.service.handoffs import Handoffs
from habitus.system.projects import project_root
from habitus.text.strings import HANDOFF_CLOSE, HANDOFF_OPEN
from habitus.ui.cli.output import JsonFlag, existing_folder, say, show, show_json, show_table

handoff = typer.Typer()

FolderOption = Annotated[Path | None, typer.Option(metavar="DIR", help="The project; by default the current one.")]

CHECK_STATUS = {"normal": 0, "red_flag": 3, "hard_stop": 4}
"""1 is an error of ours and 2 a mistake in the arguments."""
_FIRST_PROMPT = (
    f"{HANDOFF_OPEN} Read {FOLDER}/{MARKDOWN} and continue from its next step. Keep to its constraints, and ask me"
    f" about whatever it lists as denied or as needing a check. {HANDOFF_CLOSE}"
)


@handoff.callback(invoke_without_command=True)
def write(
    context: typer.Context,
    project: FolderOption = None,
    tool: Annotated[str | None, typer.Option("--tool", metavar="TOOL", help="The latest in this tool.")] = None,
    session: Annotated[
        str | None, typer.Option("--session", "--conversation", metavar="ID", help="This conversation.")
    ] = None,
    check: Annotated[bool, typer.Option("--check", help="Exit 3 on red_flag, and 4 on hard_stop.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Write the contract that lets another agent continue the latest conversation, and print it."""
    if context.invoked_subcommand:
        if project or tool or session or check or as_json:
            raise HabitusError(f"Give the options after `{context.invoked_subcommand}`, which has its own.")
        return
    folder = existing_folder(project)
    with Habitus() as habitus:
        handoffs = Handoffs(habitus)
        contract, workspace, problem = handoffs.write(folder, tool=tool, session=session)
        if as_json:
            show_json(contract.data())
        else:
            show(handoffs.markdown(contract).rstrip())
    say(problem or f"Wrote {workspace / FOLDER / MARKDOWN} ({contract.verdict}).")
    if check:
        raise typer.Exit(CHECK_STATUS[contract.verdict])


@handoff.command()
def validate(project: FolderOption = None, as_json: JsonFlag = False) -> None:
    """Check that the workspace's handoff is ours, and that the workspace has not moved on. Exit 3 if not."""
    with Habitus() as habitus:
        reading = Handoffs(habitus).read(existing_folder(project))
    if as_json:
        show_json(reading.validity())
    else:
        show("\n".join(reading.problems) or "The handoff is ours, and the workspace is as it describes.")
    raise typer.Exit(3 if reading.problems else 0)


@handoff.command()
def report(project: FolderOption = None, as_json: JsonFlag = False) -> None:
    """Measure each handoff by the conversation that followed it."""
    from habitus.handoff.service import measuring

    folder = existing_folder(project).absolute()
    with Habitus() as habitus:
        Handoffs(habitus).conversation(folder)
        rows = measuring.report(habitus, project_root(folder))
    if as_json:
        show_json(rows)
    elif not rows:
        say("No handoff in this project has been followed by more work yet. `habitus handoff` writes one.")
    else:
        rates = ("reread_rate", "leak_rate", "approval_preservation", "redo_rate")
        show_table(
            ["From", "To", "Resumed", "Tokens avoided", "Re-read", "Leaked", "Approvals kept", "Redone"],
            (
                [
                    *(f"{side['tool']} {side['session'][:8]}" for side in (row, row["followed_by"])),
                    "yes" if row["resume_success"] else "no",
                    f"{row['tokens_avoided']:,}",
                    *("-" if row[name] is None else f"{row[name]:.0%}" for name in rates),
                ]
                for row in rows
            ),
        )


def resume_in(tool: str, project: Path | None) -> None:
    """Write the handoff, and open `tool` on it."""
    from habitus.targets.launching import CannotLaunchError, launch, launch_command
    from habitus.targets.registry import target_named

    target_named(tool)
    with Habitus() as habitus:
        contract, workspace, problem = Handoffs(habitus).write(existing_folder(project))
    if problem:
        raise HabitusError(problem)
    say(f"Wrote {workspace / FOLDER / MARKDOWN} ({': '.join([contract.verdict, *contract.reasons[:1]])}).")
    try:
        command = launch_command(tool, _FIRST_PROMPT)
    except CannotLaunchError:
        show(_FIRST_PROMPT)
        raise
    launch(command, workspace)
