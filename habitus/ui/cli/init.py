"""`init`: the whole first run."""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from pathlib import Path

import typer
from rich.console import Console
from rich.text import Text

from habitus.core.facade import Habitus
from habitus.core.first_look import FirstLook
from habitus.core.health import daemon_state
from habitus.core.safekeeping import is_key_saved, save_key
from habitus.core.spaces import add_space, suggest_spaces
from habitus.errors import HabitusError
from habitus.ingest.importer import enabled_sources, roots_of
from habitus.ingest.reports import Report
from habitus.polish.models import NOBODY
from habitus.polish.requests import plan
from habitus.system.projects import workspace_root
from habitus.text.strings import visible
from habitus.ui.cli.output import YesFlag, at_terminal, counted, current_folder, say, show_table
from habitus.ui.cli.polish import offer_polish
from habitus.ui.cli.profile import show_profile
from habitus.ui.cli.progress import progress_bar, summarise
from habitus.ui.cli.review import open_review
from habitus.ui.wording import space_command


def init(yes: YesFlag = False) -> None:
    """Set everything up: read your tools' history, show your profile, and offer to connect them."""
    try:
        with Habitus() as habitus:
            _FirstRun(habitus, yes).run()
    except (KeyboardInterrupt, typer.Abort):
        say("\nStopped. What was read is kept, and `habitus init` goes on from there.")
        raise typer.Exit(130) from None


class _FirstRun:
    def __init__(self, habitus: Habitus, yes: bool) -> None:
        self._habitus, self._yes = habitus, yes
        self._asks = not yes and bool(sys.stdin) and sys.stdin.isatty()
        self._here = workspace_root(current_folder() or Path.home())
        self._problems: list[str] = []

    def run(self) -> None:
        self._announce()
        if self._asks and not self._agrees("Read them?"):
            say("Nothing was read. `habitus demo` shows what habitus does, on an invented history.")
            return
        finished = not self._asks or self._read_newest()
        if not self._asks:
            summarise(self._read_all())
        _step("Your profile" if finished else "Your profile so far, from your newest messages")
        show_profile(self._habitus.memories())
        self._offer_spaces()
        self._offer_polish()
        self._offer_review()
        self._offer_connections()
        self._offer_to_save_key()
        if not (self._offer_service() or finished):
            _step("Reading the older history")
            summarise(self._read_all())
        elif not finished:
            say("It reads the older history in the background.")
        _step("From here")
        say("habitus review   see and correct what it knows\nhabitus pack     what your tools are told")
        say("habitus status   what is read and connected")
        if self._problems:
            raise HabitusError(" ".join(self._problems))

    def _announce(self) -> None:
        habitus = self._habitus
        _step("What will be read")
        places, rows = habitus.places(self._here), []
        for source in enabled_sources(habitus):
            counts = {}
            for root in filter(os.path.exists, roots_of(source, habitus, places)):
                # Reading meets the same failure, and reports it.
                with suppress(Exception):
                    counts[root] = sum(1 for _ in source.find(root))
            if total := sum(counts.values()):
                where = ", ".join(_short(root) for root, count in counts.items() if count)
                rows.append((source.title, f"{total:,}", where))
        if rows:
            show_table(("tool", "logs", "where"), rows, stderr=True)
        else:
            say("No AI tool's logs were found here.")
        _paragraph(
            "\nChat logs that Aider or SpecStory keep inside your projects are read too. Logs are never changed."
            f" Secrets are taken out, and the rest is kept encrypted in {_short(habitus.paths.home)}."
        )
        _paragraph(
            "\nhabitus sends nothing unless you ask it to; it only downloads its language model, once."
            " A tool that you connect gets a short pack of your memories, and sends that to its own model.\n"
        )

    def _read_all(self) -> Report:
        with progress_bar() as bar:
            return self._habitus.syncing.sync(bar, here=self._here, newest_first=True)

    def _read_newest(self) -> bool:
        """False if older messages are left."""
        with progress_bar() as bar:
            if not FirstLook(self._habitus, bar).take(self._here):
                return False
        report = self._read_all()
        # Its tallies would count only the last turn.
        summarise(Report(notes=report.notes, failure=report.failure))
        return True

    def _offer_spaces(self) -> None:
        """Before any tool is connected, so that no client's words get into a rule file for all projects."""
        if not (suggested := suggest_spaces(self._habitus)):
            return
        _step("Keep work apart")
        _paragraph("What is learned in a space holds in its projects, and is told to no tool anywhere else.")
        for each in suggested:
            if self._asks and self._agrees(visible(f"Make a space, {each.name}, of {each.reason}?")):
                add_space(self._habitus, each.name, each.folders)
            elif not self._asks:
                say(f"For {each.reason}: {space_command(each.name, each.folders)}")

    def _offer_to_save_key(self) -> None:
        paths = self._habitus.paths
        if is_key_saved(paths):
            return
        _step("Save the key")
        _paragraph("Backups open only with the store's key. Keep a copy off this machine, or in a password manager.")
        wanted = self._asks and self._agrees("Save a copy now?")
        while wanted:
            asked = f"{typer.style('To which file or folder?', bold=True)} [enter skips]"
            if not (name := typer.prompt(asked, "", show_default=False, prompt_suffix=" ", err=True).strip(" '\"")):
                break
            file = Path(name).expanduser()
            try:
                save_key(paths, file := file / "habitus.key" if file.is_dir() else file)
                say(f"Saved it to {file}.")
                return
            except (HabitusError, OSError) as error:
                say(str(error))
        say("`habitus key save FILE` does that.")

    def _offer_polish(self) -> None:
        """After the spaces, since a request never crosses one."""
        habitus = self._habitus
        settings = habitus.settings.polish
        if settings.weekly or settings.tool == NOBODY or not (requests := [*plan(habitus)]):
            return
        _step("Polish it (recommended)")
        _paragraph(
            "A strong model makes a far better profile of your sentences. habitus checks every line against them."
        )
        try:
            offer_polish(habitus, requests, asks=self._asks, yes=self._yes)
        except HabitusError as error:
            say(f"{error}\n`habitus polish` tries again.")

    def _offer_review(self) -> None:
        waiting, told = self._habitus.counts().get("candidate", 0), self._habitus.queries.count_unconfirmed()
        if not (waiting or told):
            return
        _step("Review")
        if told:
            _paragraph(f"Your tools will be told {counted(told, 'line')} that you have not confirmed.")
        if waiting:
            _paragraph(
                f"habitus is unsure of {counted(waiting, 'more thing')}, which no tool is told until you accept."
            )
        if self._asks and at_terminal() and self._agrees("Look at the likeliest now? It is one key each."):
            greeting = "a accepts, r rejects, c shows the other list. Press q when you have had enough."
            open_review(self._habitus, greeting, confirming=bool(told))
            counts = self._habitus.counts()
            say(f"Memories: {counts.get('active', 0):,} active, {counts.get('candidate', 0):,} to review.")

    def _offer_connections(self) -> None:
        _step("Connect your tools")
        connections, memories = self._habitus.connections, self._habitus.pack_memories()
        excluded = self._habitus.settings.sources.exclude_tools
        found = {tool: state for tool, state in connections.states().items() if state.found and tool not in excluded}
        if not found:
            say("No tool was found. `habitus connect TOOL` connects one by name.")
        for tool, state in found.items():
            try:
                if state.connected:
                    say(f"{state.title} is connected already.")
                    continue
                if not (self._asks or self._yes):
                    _paragraph(
                        f"{state.title} was not connected. Run `habitus connect {tool}`, or `habitus init --yes`."
                    )
                    continue
                plan = connections.plan_connect(tool, memories)
                say("")
                for note in plan.notes:
                    _paragraph(note)
                if self._agrees(f"Connect {plan.title}?", details=plan.diff):
                    connections.apply(plan)
                    say(f"Connected {plan.title}. `habitus disconnect {tool}` takes it out again.")
            except HabitusError as error:
                self._problems.append(str(error))
        self._offer_guard()
        for problem in self._habitus.publish():
            say(problem)

    def _offer_guard(self) -> None:
        """Only the person's own yes adds it, not `--yes`: it changes what their tools can do."""
        connections = self._habitus.connections
        if not (tools := sorted(connections.guardable() & set(connections.connected()) - connections.guarded())):
            return
        _paragraph('\nThe guard stops a command or an edit that a memory forbids, such as npm after "use pnpm".')
        if not (self._asks and self._agrees(f"Add it to {', '.join(tools)}?")):
            _paragraph(f"`habitus connect {' '.join(tools)} --guard` adds it.")
            return
        for tool in tools:
            try:
                connections.apply(connections.plan_connect(tool, self._habitus.pack_memories(), guard=True))
            except HabitusError as error:
                self._problems.append(str(error))
        say("`habitus guard list` shows what it checks.")

    def _offer_service(self) -> bool:
        """Whether the daemon is now running."""
        from habitus.daemon.control import Control

        _step("Keep it fresh")
        control = Control(self._habitus.paths)
        say("A login service can learn from new conversations as you work.")
        try:
            if control.installed():
                say("It is installed already.")
            elif self._agrees("Install it?"):
                service = control.install()
                _paragraph(f"Installed the {service.title} {_short(service.file)}, and started the daemon.")
                for note in service.notes():
                    _paragraph(note)
            else:
                _paragraph("No service was installed. Run `habitus sync` now and then, or `habitus daemon install`.")
        except HabitusError as error:
            self._problems.append(str(error))
        return daemon_state(self._habitus.paths).running

    def _agrees(self, question: str, details: str = "") -> bool:
        while self._asks:
            choices = "[Y/n, or d to see the changes]" if details else "[Y/n]"
            asked = f"{typer.style(question, bold=True)} {choices}"
            answer = typer.prompt(asked, "y", show_default=False, prompt_suffix=" ", err=True).strip().lower()
            if answer in ("y", "yes", "n", "no"):
                return answer in ("y", "yes")
            say(details if answer == "d" and details else "Answer y or n.")
        return self._yes


def _step(title: str) -> None:
    Console(stderr=True).print(Text(f"\n{title}", "bold cyan"))


def _paragraph(text: str) -> None:
    console = Console(stderr=True)
    console.print(Text(visible(text)), soft_wrap=not console.is_terminal)


def _short(path: Path) -> str:
    return str("~" / path.relative_to(Path.home())) if path.is_relative_to(Path.home()) else str(path)
