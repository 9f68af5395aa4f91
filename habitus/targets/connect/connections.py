"""Which tools are connected, and keeping them supplied."""

from __future__ import annotations

import json
import os
import re
import shutil
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from habitus.config import Settings
from habitus.errors import HabitusError
from habitus.model import Memory
from habitus.pack.build import Pack, Packer
from habitus.places import Places
from habitus.system.files import private_folder, write_atomic
from habitus.system.paths import Paths
from habitus.system.spaces import Spaces
from habitus.targets import any_file
from habitus.targets.any_file import AnyFile, UnknownTool
from habitus.targets.base import Target
from habitus.targets.before_tool import RULES_FILE
from habitus.targets.connect import publishing
from habitus.targets.connect.change import Change
from habitus.targets.connect.delivery import Delivery
from habitus.targets.connect.pending import PendingFile, changing
from habitus.targets.connect.publishing import Checkouts
from habitus.targets.connect.record import Connection, Record
from habitus.targets.connect.state import ConnectionState, cure_for, state_of
from habitus.targets.edits import Edit
from habitus.targets.edits.base import HOOK_MODULE
from habitus.targets.hook_failures import clear_failure, failures
from habitus.targets.registry import broken_targets, target_named, targets
from habitus.targets.wiring import Wiring, interpreter


@dataclass(frozen=True)
class Plan:
    """What `Connections.apply` would do."""

    tool: str
    title: str
    diff: str
    """Safe to print. Empty if no file would change."""
    notes: tuple[str, ...]
    _prepare: Callable[[], Change] = field(repr=False)


class Connections:
    """Connects and disconnects tools, and keeps their packs up to date."""

    def __init__(self, paths: Paths, settings: Settings, places: Places, spaces: Spaces | None = None) -> None:
        self._spaces = spaces or Spaces()
        self._paths, self._settings, self._places = paths, settings, places
        self._record_file = paths.state / "connections.json"

    @classmethod
    def locate(cls) -> Connections:
        """For this process's store and home folder, with the default settings: enough to disconnect."""
        return cls(Paths.locate(), Settings(), Places.current())

    def publish(
        self,
        memories: Sequence[Memory],
        roots: Mapping[str, str],
        *,
        new: int,
        waiting: int,
        remotes: Mapping[str, str] | None = None,
    ) -> list[str]:
        """Bring every pack up to date, and return what went wrong.

        `roots` maps each checkout to its project, and `remotes` to its git remote.
        """
        packer, paths, sources, spaces = Packer(memories), self._paths, self._settings.sources, self._spaces
        checkouts, budget = Checkouts(roots, remotes or {}, spaces), self._settings.pack.budget
        for_hooks = {
            "day": time.strftime("%Y-%m-%d"),
            "new": new,
            "waiting": waiting,
            "exclude_tools": sources.exclude_tools,
            "exclude_folders": sources.excluded_folders,
            "spaces": spaces.folders,
        }
        files = publishing.hook_packs(
            paths, None, lambda project, _: packer.pack(project, budget, realms=spaces.realms(project)), checkouts
        )
        files |= {
            paths.packs / "user.md": files[paths.hook_pack(None, None)],
            paths.hook_settings: json.dumps(for_hooks),
        }
        problems: list[str] = []
        with _collected(problems), self._locked():
            with _collected(problems):
                record, written = Record.load(self._record_file), set[str]()
                # Where two tools load one block, it is that of the tool whose hook brings the rest.
                for tool in sorted([*record.tools, *self._supplied_but_unrecorded(record)], key=_lacks_start_hook):
                    with _collected(problems):
                        files |= self._supply(tool, record, packer, checkouts, written, problems)
            problems += publishing.replace_packs(paths, files)
            publishing.prune_sessions(paths)
        return list(dict.fromkeys(problems))

    def pack_for(self, tool: str, memories: Sequence[Memory], project: str | None, budget: int) -> Pack:
        """Exactly what that tool's model gets in that project, or would get if the tool were connected."""
        record = Record.load(self._record_file)
        target = _target(tool) if tool in targets() or tool.startswith(any_file.PREFIX) else UnknownTool(tool)
        wiring = self._wiring(tool, record)
        edits = record.edits(tool) or target.edits(wiring)
        return Delivery(target, wiring.places, edits, Packer(memories), self._spaces, budget).whole(project)

    def plan_connect(self, tool: str, memories: Sequence[Memory] = (), *, guard: bool | None = None) -> Plan:
        """What connecting `tool` would change, with `memories` as its first pack. Call `publish` after `apply`.

        `guard` adds or removes the before-tool hook, if the tool has one. By default that stays as it is.
        """
        target, wiring = _target(tool), Wiring(tool, self._paths, self._places)
        edits = target.edits(wiring)
        if not edits:
            raise HabitusError(
                f"{target.title} has no files here to connect. Paste what `habitus pack --for {tool}` prints"
                " into its settings."
            )
        guarding = target.guard_edits(wiring) if (tool in self.guarded() if guard is None else guard) else []
        edits = [*edits, *guarding]
        variables = {name: self._places.env[name] for name in target.variables if name in self._places.env}
        roots = {memory.project: memory.project for memory in memories if memory.project}
        pack = self._delivery(target, wiring, edits, Packer(memories), roots).in_rule_file

        def prepare() -> Change:
            change = Change(self._record_file)
            change.connect(tool, Connection(interpreter(), variables, bool(guarding)), edits, pack.markdown())
            return change

        notes = self._notes(target, wiring, edits)
        if guarding:
            notes.append(
                "The guard will stop a command or an edit that a memory forbids. `habitus guard list` has them."
            )
        elif guard:
            notes.append(f"habitus cannot check {target.title}'s tool calls, so it gets no guard.")
        return _plan(target.name, target.title, prepare, notes)

    def plan_disconnect(self, tool: str) -> Plan:
        record = Record.load(self._record_file)
        # The record alone is enough, so a tool whose plug-in is gone can still be disconnected.
        known = tool in record.tools or bool(record.edits(tool))
        if not known:
            _target(tool)

        def prepare() -> Change:
            change = Change(self._record_file)
            change.disconnect(tool, [] if known else self._found_edits(tool, change.record))
            return change

        return _plan(tool, _title(tool), prepare, [])

    def apply(self, plan: Plan) -> None:
        """Carry out a plan. The files are read again first: a running tool may have rewritten them meanwhile."""
        with self._locked():
            change = plan._prepare()
            change.commit()
            if plan.tool in targets() and plan.tool in change.record.tools:
                pack_file = self._wiring(plan.tool, change.record).pack_file
                if not pack_file.exists():
                    write_atomic(pack_file, "")
            elif not plan.tool.startswith(any_file.PREFIX):
                shutil.rmtree(self._paths.tool_packs(plan.tool), ignore_errors=True)
                (self._paths.hook_runs / plan.tool).unlink(missing_ok=True)
                for event in failures(self._paths, plan.tool):
                    clear_failure(self._paths, plan.tool, event)
            if not self.guarded():
                (self._paths.state / RULES_FILE).unlink(missing_ok=True)
        if change.problems:
            raise HabitusError(" ".join(change.problems))

    def disconnect_all(self) -> list[str]:
        """Take out every edit of ours, recorded or not, and return what could not be undone."""
        problems: list[str] = []
        for tool in self.everything_connected():
            with _collected(problems):
                self.apply(self.plan_disconnect(tool))
        return problems

    def plan_disconnect_all(self) -> list[Plan]:
        """What `disconnect_all` would do."""
        return [self.plan_disconnect(tool) for tool in self.everything_connected()]

    def everything_connected(self) -> list[str]:
        """The recorded connections, newest first, then the tools whose files hold edits that the record lacks."""
        tools, record = self.connected()[::-1], Record.load(self._record_file)
        shared: set[tuple[str, ...]] = set()
        # A block names no owner, so where two tools share one, the tool that also has hooks decides.
        for tool in sorted(targets().keys() - tools, key=lambda tool: (_lacks_start_hook(tool), tool)):
            found = self._found_edits(tool, record)
            own = {edit.identity for edit in found} - shared
            if own and self._is_ours(found) and self.plan_disconnect(tool).diff:
                tools.append(tool)
            shared |= own
        return tools

    def connected(self) -> list[str]:
        """The recorded tools with anything left to take out. A connected file is named `file:PATH`."""
        record = Record.load(self._record_file)
        return list(dict.fromkeys([*record.tools, *(tool for applied in record.applied for tool in applied.owners)]))

    def guarded(self) -> set[str]:
        """The tools that are connected with the guard."""
        return {tool for tool, connection in Record.load(self._record_file).tools.items() if connection.guard}

    def guardable(self) -> set[str]:
        """The tools that can be."""
        wired = ((tool, target, Wiring(tool, self._paths, self._places)) for tool, target in targets().items())
        return {tool for tool, target, wiring in wired if target.guard_edits(wiring)}

    def states(self) -> dict[str, ConnectionState]:
        record = Record.load(self._record_file)
        states = {}
        for tool in dict.fromkeys([*targets(), *record.tools, *broken_targets()]):
            try:
                states[tool] = state_of(_target(tool), self._wiring(tool, record), record)
            except HabitusError as error:
                problem = broken_targets().get(tool) or f"Its plug-in is gone. Run `habitus disconnect {tool}`."
                cause = str(error) if tool in targets() else problem
                states[tool] = ConnectionState(_title(tool), connected=tool in record.tools, problems=(cause,))
        return states

    def _supply(
        self, tool: str, record: Record, packer: Packer, checkouts: Checkouts, written: set[str], problems: list[str]
    ) -> dict[Path, str]:
        """Refresh one tool's blocks, but for those already `written`, and return its files for the packs folder."""
        wiring, edits = self._wiring(tool, record), record.edits(tool) or self._found_edits(tool, record)
        # A block whose plug-in is gone is still refreshed, or a forgotten sentence would stay in it.
        target = targets().get(tool) or AnyFile(edits[0].path if edits else "")
        delivery = self._delivery(target, wiring, edits, packer, checkouts.roots)
        pack = delivery.in_rule_file.markdown()
        for block in delivery.blocks:
            if (real := os.path.realpath(block.path)) not in written:
                written.add(real)
                with _collected(problems):
                    publishing.refresh_block(block, pack, record.made, cure_for(tool))
        if tool.startswith(any_file.PREFIX):
            return {}
        for_hook = (
            publishing.hook_packs(self._paths, tool, delivery.in_hook, checkouts) if target.has_start_hook else {}
        )
        return {wiring.pack_file: pack, **for_hook}

    def _found_edits(self, tool: str, record: Record) -> list[Edit]:
        """Those of the tool's edits that are in its files, whatever the record says."""
        try:
            target, wiring = _target(tool), self._wiring(tool, record)
            return [edit for edit in (*target.edits(wiring), *target.guard_edits(wiring)) if _is_in_place(edit)]
        except (HabitusError, OSError):
            return []

    def _is_ours(self, found: list[Edit]) -> bool:
        """False if the hooks among these edits serve another habitus folder."""
        hooks = [text for edit in found if HOOK_MODULE in (text := PendingFile(edit.path).text)]
        # Each kind of file quotes a path in its own way, so only its letters and digits are compared.
        spellings = {re.sub(r"\W", "", each) for each in (str(self._paths.home), json.dumps(str(self._paths.home)))}
        return not hooks or any(home in re.sub(r"\W", "", text) for text in hooks for home in spellings)

    def _supplied_but_unrecorded(self, record: Record) -> list[str]:
        """The tools that were connected when the record was lost. Left alone, they would keep forgotten sentences."""
        supplied = (folder.name for folder in self._paths.packs.glob("*/") if folder.is_dir())
        unrecorded = [name for name in supplied if name not in record.tools and not name.startswith("_")]
        return [name for name in unrecorded if name in targets() and self._found_edits(name, record)]

    def _delivery(
        self, target: Target, wiring: Wiring, edits: list[Edit], packer: Packer, roots: Mapping[str, str]
    ) -> Delivery:
        named_file = wiring.tool.startswith(any_file.PREFIX)
        project = target.project(roots) if named_file and isinstance(target, AnyFile) else None
        return Delivery(target, wiring.places, edits, packer, self._spaces, self._settings.pack.budget, project)

    def _notes(self, target: Target, wiring: Wiring, edits: list[Edit]) -> list[str]:
        notes = [f"{target.title} will send the pack to its model, as it does any rule file."]
        if isinstance(target, AnyFile):
            notes = ["Whichever tool loads this file will send the pack to its model."]
        elif not target.is_found(wiring.places):
            notes.append(f"{target.title} was not found here. It will load these files once it is installed.")
        if any("habitus" in edit.identity[2:] for edit in edits):
            reach = "every project" if self._settings.mcp.search_all_projects else "the current project"
            notes.append(
                f"Its model can search your memories, and your conversations of {reach} from every tool."
                " The results go to that model."
            )
        return [*notes, *target.notes(wiring), *filter(None, [target.hook_needs])]

    def _wiring(self, tool: str, record: Record) -> Wiring:
        """The tool's wiring, with the variables that held when it was connected, whatever our own say."""
        places = self._places
        if tool in record.tools and tool in targets():
            others = {name: value for name, value in places.env.items() if name not in targets()[tool].variables}
            places = replace(places, env=others | record.tools[tool].variables)
        return Wiring(tool, self._paths, places)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        from filelock import FileLock

        with changing(self._paths.state), FileLock(private_folder(self._paths.state) / "connections.lock", mode=0o600):
            yield


def _target(tool: str) -> Target:
    return AnyFile(tool.removeprefix(any_file.PREFIX)) if tool.startswith(any_file.PREFIX) else target_named(tool)


def _lacks_start_hook(tool: str) -> bool:
    return not (tool in targets() and targets()[tool].has_start_hook)


def _title(tool: str) -> str:
    return targets()[tool].title if tool in targets() else tool.removeprefix(any_file.PREFIX)


def _plan(tool: str, title: str, prepare: Callable[[], Change], notes: list[str]) -> Plan:
    change = prepare()
    return Plan(tool, title, "".join(file.diff() for file in change.files), (*notes, *change.notes), prepare)


def _is_in_place(edit: Edit) -> bool:
    try:
        return edit.is_in(PendingFile(edit.path).text)
    except (OSError, ValueError):
        return False


@contextmanager
def _collected(problems: list[str]) -> Iterator[None]:
    try:
        yield
    except HabitusError as error:
        problems.append(str(error))
