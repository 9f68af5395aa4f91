"""`polish`."""

from __future__ import annotations

import sys
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Annotated

import typer

from habitus.core.configuring import set_setting
from habitus.core.facade import Habitus
from habitus.errors import HabitusError
from habitus.polish import running
from habitus.polish.models import Model, model_named, save_key
from habitus.polish.proposals import Leaving, Part, Proposal, Worded, apply, new_run, undo_run
from habitus.polish.replies import LONGEST_REPLY, read_reply
from habitus.polish.requests import Request, plan
from habitus.polish.waiting import hand_out, hold, proposal_for
from habitus.system.files import decode
from habitus.targets.environment import shell_tool
from habitus.text.strings import one_line
from habitus.ui.cli.output import YesFlag, counted, existing_folder, fail_on, safe_json, say, show
from habitus.ui.cli.progress import progress_bar
from habitus.ui.wording import project_name

_NOTHING_NEW = "There is nothing new to polish."
_NO_TERMINAL = "since there is no terminal to ask on. Add --yes to go ahead."


def polish(
    tool: Annotated[
        str | None,
        typer.Option("--with", metavar="TOOL", help="Whom to ask, such as claude-code, codex, gemini or ollama."),
    ] = None,
    project: Annotated[Path | None, typer.Option(metavar="DIR", help="Only this project.")] = None,
    print_: Annotated[bool, typer.Option("--print", help="Print the next request, for any chat.")] = False,
    reply: Annotated[
        Path | None, typer.Option("--apply", metavar="FILE", help="Check and apply a chat's reply; - is stdin.")
    ] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Take back the last run.")] = False,
    set_key: Annotated[bool, typer.Option("--set-key", help="Save the key of polish.address in the keyring.")] = False,
    yes: YesFlag = False,
) -> None:
    """Have your own AI tool word your profile. Every line is checked against what you typed."""
    if sum(map(bool, (tool and not reply, print_, reply, undo, set_key))) > 1:
        raise HabitusError("Give only one of --with, --print, --apply, --undo and --set-key.")
    with Habitus() as habitus:
        only = habitus.project_of(existing_folder(project)) if project else None
        if set_key:
            save_key(habitus.settings.polish, _secret())
            say("Saved the key in the keyring.")
        elif undo:
            say(f"Took back {counted(undo_run(habitus), 'change')}.")
            habitus.publish()
        elif reply:
            answer = read_reply(_text_of(reply), "the chat")
            _settle(habitus, proposal_for(habitus, answer, one_line(tool or "a chat")[:40], only), new_run(), yes)
            habitus.publish()
        elif print_:
            _catch_up(habitus)
            request = hand_out(habitus, only)
            print(safe_json((request or Request([])).text(habitus)), end="")
            say("Give that to any chat, and its reply to `habitus polish --apply FILE`." if request else _NOTHING_NEW)
        else:
            _catch_up(habitus)
            _ask_tool(habitus, tool, [*plan(habitus, only)], yes)
        fail_on(habitus.problems)


def offer_polish(habitus: Habitus, requests: Sequence[Request], *, asks: bool, yes: bool) -> None:
    """The step of `init`. Its --yes is to everything at once, so it sends nothing that is new to the recipient."""
    if shell_tool() or not (name := running.default_tool(habitus, requests)):
        say("`habitus polish` does it with your AI tool's program, and `habitus polish --print` with any chat.")
        return
    model = model_named(name, habitus.settings.polish, habitus.places())
    cost = _announce(habitus, requests, model)
    answer = "o" if yes and not cost.other_vendors else "n"
    while asks and (answer := _choose("Send them?", "o/w/n/s", "O: once, w: every week, n: no, s: see them")) == "s":
        _show_requests(habitus, requests)
    if answer == "n":
        say("Nothing was sent. `habitus polish` does it at any time.")
        return
    _send(habitus, requests, model, yes)
    if answer == "w":
        set_setting(habitus.paths.config, "polish.tool", name)
        set_setting(habitus.paths.config, "polish.weekly", True)
        say("The login service will send what is new each week. Each result waits in `habitus review`.")


def _announce(habitus: Habitus, requests: Sequence[Request], model: Model) -> running.Cost:
    """Say how much would be sent, and to whom."""
    cost = running.cost_of(habitus, requests, model)
    say(
        f"This sends {counted(cost.quotes, 'sentence')} that you typed in {counted(cost.projects, 'project')}"
        f" to {model.recipient}:\n{counted(cost.requests, 'request')}, about {cost.tokens:,} tokens in all."
        " Secrets, and private and excluded projects, are left out."
    )
    if cost.other_vendors:
        each = ", ".join(f"{count:,} to {vendor}" for vendor, count in cost.other_vendors.most_common())
        say(f"Of those sentences, {cost.other_vendors.total():,} were typed to someone else: {each}.")
    return cost


def _show_requests(habitus: Habitus, requests: Sequence[Request]) -> None:
    for request in requests:
        say(request.text(habitus))


def _send(habitus: Habitus, requests: Sequence[Request], model: Model, yes: bool) -> None:
    """Each result is settled before the next request goes, which then knows its lines. All of it is one run."""
    run = new_run()
    running.note_run(habitus)
    for number, request in enumerate(requests, 1):
        names = ", ".join(project_name(project) for project in request.projects)
        if number > 1 and not yes and _choose(f"Go on with {names}?", "y/n") == "n":
            say("Stopped. `habitus polish` goes on from here.")
            return
        say(f"Asking {model.name} about {names} ({number} of {len(requests)}). It may take a minute or two.")
        try:
            _settle(habitus, running.ask(habitus, model, request), run, yes)
        finally:
            habitus.publish()


def _choose(question: str, letters: str, meanings: str = "") -> str:
    """The first letter is the default."""
    allowed = letters.split("/")
    asked = f"{typer.style(one_line(question), bold=True)} [{meanings or letters.capitalize()}]"
    while True:
        answer = typer.prompt(asked, allowed[0], show_default=False, prompt_suffix=" ", err=True).strip().lower()[:1]
        answer = allowed[0] if answer == "y" else answer
        if answer in allowed:
            return str(answer)


def _catch_up(habitus: Habitus) -> None:
    with progress_bar() as bar:
        habitus.syncing.sync(bar)


def _ask_tool(habitus: Habitus, tool: str | None, requests: Sequence[Request], yes: bool) -> None:
    if not (name := tool or running.default_tool(habitus, requests)):
        raise HabitusError("No AI tool's program was found. `habitus polish --print` gives a request for any chat.")
    model = model_named(name, habitus.settings.polish, habitus.places())
    if not requests:
        say(_NOTHING_NEW)
        return
    if shell_tool():
        raise HabitusError("Nothing was sent: this is a model's shell. Run it in your own terminal, or use MCP.")
    _announce(habitus, requests, model)
    if not (yes or sys.stdin.isatty()):
        raise HabitusError(f"Nothing was sent, {_NO_TERMINAL}")
    while not yes and (answer := _choose("Send them?", "y/n/s", "Y/n, or s to see them")) != "y":
        if answer == "n":
            say("Nothing was sent.")
            return
        _show_requests(habitus, requests)
    _send(habitus, requests, model, yes)


def _settle(habitus: Habitus, proposal: Proposal, run: str, yes: bool) -> None:
    for refusal in proposal.refused:
        say(f"Refused: {one_line(refusal.text)} ({one_line(refusal.why)})")
    if not (parts := proposal.parts):
        if proposal.refused:
            raise HabitusError("No line of the reply passed the check, so nothing was changed.")
        apply(habitus, proposal, run)
        say("The reply changes nothing.")
        return
    for part in parts:
        show(_before_and_after(part))
    if shell_tool():
        hold(habitus, proposal)
        say("This is a model's shell, so it waits for the person in `habitus review`.")
        return
    if not (yes or sys.stdin.isatty()):
        raise HabitusError(f"Nothing was changed, {_NO_TERMINAL}")
    if not (chosen := parts if yes else _pick(parts)):
        say("Nothing was changed.")
        return
    apply(habitus, proposal, run, chosen)
    say(f"Made {counted(len(chosen), 'change')}. `habitus polish --undo` takes the run back.")


def _pick(parts: Sequence[Part]) -> Collection[Part]:
    answer = _choose("Accept all of that?", "y/n/l", "Y/n, or l for line by line")
    if answer != "l":
        return parts if answer == "y" else []
    chosen = []
    for part in parts:
        quotes = [said.quote for said in part.cited[:3]] if isinstance(part, Worded) else []
        say("\n".join(["", _before_and_after(part), *(f"    > {one_line(quote)}" for quote in quotes)]))
        chosen += [part] * (_choose("Accept it?", "y/n") == "y")
    return chosen


def _before_and_after(part: Part) -> str:
    if isinstance(part, Leaving):
        return f"- {one_line(part.text)}  ({part.fate})"
    note = f"{part.kind}, {'everywhere' if part.scope == 'user' else project_name(part.cited[0].project)}"
    return "\n".join([f"+ {one_line(part.text)}  ({note})", *(f"    was: {one_line(old)}" for old in part.replaces)])


def _text_of(file: Path) -> str:
    with sys.stdin.buffer if str(file) == "-" else file.expanduser().open("rb") as stream:
        data = stream.read(4 * LONGEST_REPLY + 4)
    try:
        return decode(data)
    except ValueError:
        raise HabitusError(f"{file} is not UTF-8 text, or is far too long. Save the reply as UTF-8.") from None


def _secret() -> str:
    key = typer.prompt("The key", hide_input=True, err=True) if sys.stdin.isatty() else sys.stdin.readline()
    if not key.strip():
        raise HabitusError("No key was given.")
    return str(key.strip())
