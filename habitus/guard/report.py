"""Counts whether each memory helps: how often it was still said, or broken, after tools were given it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal

from habitus.context import Context
from habitus.guard.records import GuardFiles
from habitus.guard.replay import breaches
from habitus.guard.service import Guard
from habitus.memory import Memory
from habitus.store.tables.journal import Conversation, Selection
from habitus.system.clock import moment

QUIET_AFTER = 5
"""In this many conversations a rule that used to be repeated must not have come up, before that is worth telling."""
_EVER = datetime.min.replace(tzinfo=UTC)


@dataclass
class MemoryCounts:
    id: str
    text: str
    pinned: bool
    check: Literal["on", "off"] | None
    first_delivered: datetime | None
    said_before: int
    said_after: int
    delivered: int
    """The conversations that began while it was in their tool's pack."""
    broken: int = 0
    stopped: int = 0
    broken_in: dict[str, int] = field(default_factory=dict)
    """By tool."""
    last_broken: str | None = None
    """The command or the file."""


@dataclass
class ToolCounts:
    tool: str
    guarded: bool
    conversations: int = 0
    broken: int = 0
    stopped: int = 0


@dataclass(frozen=True)
class Advice:
    kind: Literal["broken", "repeated", "tool", "quiet", "unconnected"]
    text: str
    command: str | None = None
    memory: str | None = None


@dataclass
class Report:
    since: datetime | None
    advice: list[Advice]
    memories: list[MemoryCounts]
    """Those that need attention first."""
    tools: list[ToolCounts]
    days: dict[str, dict[str, int]]
    """For `said_again`, `broken` and `stopped`, the count on each local date."""


def build_report(context: Context, since: datetime | None = None) -> Report:
    return _Counting(context, since).report()


class _Counting:
    def __init__(self, context: Context, since: datetime | None) -> None:
        self._context, self._since, self._start = context, since, since or _EVER
        store, connections = context.store, context.connections
        self._memories = {memory.id: memory for memory in context.pack_memories()}
        self._rulebook = Guard(context).rulebook(list(self._memories.values()), past=True)
        self._conversations = [each for each in store.journal.conversations() if each.last_at >= self._start]
        self._guarded, self._guardable = connections.guarded(), connections.guardable()
        self._connected = connections.connected()
        self._days: dict[str, Counter[str]] = {name: Counter() for name in ("said_again", "broken", "stopped")}
        self._tools: dict[str, ToolCounts] = {}
        self._counts: dict[str, MemoryCounts] = {}
        self._last_broken: dict[str, datetime] = {}

    def report(self) -> Report:
        for conversation in self._conversations:
            self._tool(conversation.tool).conversations += 1
        self._count_sayings()
        held = self._count_stops()
        for conversation in self._conversations if self._rulebook.rules else ():
            self._count_breaches(conversation, held)
        memories = sorted(self._counts.values(), key=lambda m: (-m.broken - m.said_after, -m.stopped, -m.said_before))
        tools = sorted(self._tools.values(), key=lambda tool: (-tool.broken / max(tool.conversations, 1), tool.tool))
        days = {name: dict(sorted(counts.items())) for name, counts in self._days.items()}
        return Report(self._since, list(self._advice(memories, tools)), memories, tools, days)

    def _count_sayings(self) -> None:
        guarding = self._context.store.guarding
        deliveries, off = guarding.deliveries(), guarding.switched_off()
        checked = {rule.memory for rule in self._rulebook.rules}
        begun: dict[str, list[tuple[datetime, list[str | None]]]] = defaultdict(list)
        for each in self._conversations:
            if each.first_at >= self._start:
                begun[each.tool].append((each.first_at, self._rulebook.places.get(each.project or "", [None, None])))
        for memory in self._memories.values():
            periods = {
                tool: [(moment(since or 0), moment(until) if until else None) for since, until in spans]
                for tool, spans in deliveries.get(memory.id, {}).items()
            }
            first = min((since for spans in periods.values() for since, _ in spans), default=None)
            said = [evidence.at for evidence in memory.evidence if evidence.at >= self._start]
            again = [at for at in said if first and at > first]
            self._days["said_again"].update(map(_day, again))
            delivered = sum(
                memory.holds_in(project, [realm or ""])
                and any(since <= at and (until is None or at < until) for since, until in spans)
                for tool, spans in periods.items()
                for at, (project, realm) in begun[tool]
            )
            check: Literal["on", "off"] | None = (
                None if memory.id not in checked else "off" if memory.id in off else "on"
            )
            self._counts[memory.id] = MemoryCounts(
                memory.id, memory.text, memory.pinned, check, first, len(said) - len(again), len(again), delivered
            )

    def _count_stops(self) -> dict[str, set[str]]:
        """Returns, by conversation, the ids of the calls that the guard held up."""
        held = defaultdict(set)
        for entry in GuardFiles(self._context.paths.home).noted_stops():
            held[entry["session"]].add(entry["call"])
            ids = map(self._context.store.guarding.current_id, entry["memories"])
            counts = [self._counts[each] for each in ids if each in self._counts]
            # Two tools can share one hook, and the journal knows whose conversation it was.
            tool = next(iter(self._context.store.journal.recorders(entry["session"])), entry["tool"])
            self._stopped(counts, tool, datetime.fromtimestamp(float(entry["at"]), UTC))
        return held

    def _count_breaches(self, conversation: Conversation, held: dict[str, set[str]]) -> None:
        events = self._context.store.journal.events(Selection(conversation.tool, conversation.session))
        for breach in breaches(self._rulebook, events):
            call = breach.call
            # Before it was first said, it was no rule.
            ids = dict.fromkeys(stop.rule.memory for stop in breach.stops)
            counts = [self._counts[each] for each in ids if _first_said(self._memories[each]) < call.at]
            if not counts or call.at < self._start or call.call in held.get(call.session, ()):
                continue
            if breach.was_stopped and call.session not in held:
                self._stopped(counts, call.tool, call.at)
            elif not (breach.was_stopped or breach.was_answered):
                self._tool(call.tool).broken += 1
                self._days["broken"][_day(call.at)] += 1
                for each in counts:
                    each.broken += 1
                    each.broken_in[call.tool] = each.broken_in.get(call.tool, 0) + 1
                    if call.at >= self._last_broken.get(each.id, _EVER):
                        self._last_broken[each.id], each.last_broken = call.at, call.text[:200]

    def _stopped(self, counts: list[MemoryCounts], tool: str, at: datetime) -> None:
        if counts and at >= self._start:
            self._tool(tool).stopped += 1
            self._days["stopped"][_day(at)] += 1
            for each in counts:
                each.stopped += 1

    def _tool(self, name: str) -> ToolCounts:
        return self._tools.setdefault(name, ToolCounts(name, name in self._guarded))

    def _advice(self, memories: list[MemoryCounts], tools: list[ToolCounts]) -> Iterator[Advice]:
        if not (self._connected or any(memory.first_delivered for memory in memories)):
            yield Advice("unconnected", "No tool is connected, so no memory reaches one.", "habitus connect --all")
        for memory in memories:
            reword = f'habitus edit {memory.id} "…"'
            if memory.broken:
                open_to = [tool for tool in memory.broken_in if tool in self._guardable and tool not in self._guarded]
                told = f'"{memory.text}" was broken {_times(memory.broken)}.'
                if memory.check == "off":
                    yield Advice("broken", f"{told} Switch its check on.", f"habitus guard on {memory.id}", memory.id)
                elif open_to:
                    yield Advice(
                        "broken", f"{told} Guard it.", f"habitus connect {' '.join(open_to)} --guard", memory.id
                    )
                elif self._guarded.isdisjoint(memory.broken_in) and not memory.pinned:
                    yield Advice("broken", f"{told} Pin it.", f"habitus pin {memory.id}", memory.id)
                elif self._guarded.isdisjoint(memory.broken_in):
                    yield Advice("broken", f"{told} Reword it.", reword, memory.id)
                else:
                    check = f"{told} The guard checks it now. If the count still rises, see whether its hook runs."
                    yield Advice("broken", check, "habitus doctor", memory.id)
            if memory.said_after:
                told = f'You said "{memory.text}" {_times(memory.said_after)} more after tools were given it.'
                cure, command = ("Reword it.", reword) if memory.pinned else ("Pin it.", f"habitus pin {memory.id}")
                yield Advice("repeated", f"{told} {cure}", command, memory.id)
        if len(used := [tool for tool in tools if tool.conversations]) > 1 and (worst := used[0]).broken:
            conversations = f"{worst.conversations:,} conversation{'s' * (worst.conversations > 1)}"
            yield Advice("tool", f"{worst.tool} ignores rules most: {_times(worst.broken)} in {conversations}.")
        for memory in memories:
            calm = not (memory.said_after or memory.broken or memory.stopped)
            if calm and memory.said_before > 1 and memory.delivered >= QUIET_AFTER:
                told = f"said {_times(memory.said_before)}, then not once in {memory.delivered:,} conversations"
                yield Advice("quiet", f'"{memory.text}" no longer comes up: {told}.', None, memory.id)


def _first_said(memory: Memory) -> datetime:
    return memory.evidence[0].at if memory.evidence else _EVER


def _day(at: datetime) -> str:
    return at.astimezone().date().isoformat()


def _times(count: int) -> str:
    return "once" if count == 1 else f"{count:,} times"
