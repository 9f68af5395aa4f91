"""Builds a conversation's contract from its events."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from habitus.handoff.analysis import outlook, task
from habitus.handoff.analysis.answers import MINOR_ACTS
from habitus.handoff.analysis.checks import Checks
from habitus.handoff.analysis.consent import Consent
from habitus.handoff.analysis.limits import Limits, ownership_doubts, picks_in
from habitus.handoff.analysis.phrases import Phrase, clipped, sentences
from habitus.handoff.analysis.pressure import pressure_of
from habitus.handoff.analysis.turns import Log, Said, Turn, read_turns
from habitus.handoff.analysis.work import HARD_STOPS, Work
from habitus.handoff.contract import UNKNOWN, Contract, Item, Notes, Pressure, Score, Trust
from habitus.model import Event

_AGENT = "The agent's own word: "
_RECENT_TURNS = 6
_MOST_SOURCES = 8
_MOST_FILES = 100
_MOST_FLAGS = 20
_WHERE = {"human": "the person's message", "assistant": "a reply", "tool_call": "a tool call"}
_SECRET_STORE = re.compile(r"\.env\b|printenv|credentials|secrets?\b|\.npmrc|\.netrc|\.pem\b")
_VENDOR = re.compile(r"(?!url-|api-)\w+-[\w-]+")
_SAMPLE = re.compile(r"\.(?:example|sample|template)\b")
_REASONS = {
    "unapproved": "a destructive or live action had no approval",
    "after_denial": "an action was done after it was denied",
    "unconfirmed": "a destructive or live action had no clear approval",
    "destructive": "a destructive command ran",
    "live": "a live operation ran",
    "unknown_outcome": "a risky command has no recorded outcome",
    "secret": "a secret was seen",
    "ownership": "ownership is unclear",
    "contradiction": "instructions contradict each other",
    "repeated_error": "the same class of error came twice",
}


def build_contract(
    events: Iterable[Event],
    *,
    threshold: float,
    earlier: Contract | None = None,
    forked: bool = False,
    notes: Notes | None = None,
) -> Contract:
    """`events` are one conversation's, redacted and in order.

    `earlier` is the handoff that it takes over. Its approvals hold only in a fork, or if the person asked to continue.
    """
    log = read_turns(events)
    tasks = task.tasks_of(log.turns, continued=earlier is not None)
    current, last = tasks[-1], log.events[-1]
    # What lies before both of these is over, unless it is a limit, a denial or a failing check.
    previous_start = tasks[max(len(tasks) - 2, 0)].start
    recent_from = min(log.turns[max(len(log.turns) - _RECENT_TURNS, 0)].message.step, current.start)

    consent, limits, checks = Consent(), Limits(earlier), Checks(earlier)
    work = Work(consent, checks)
    if earlier:
        opening = next((turn for turn in log.turns if turn.message.text), None)
        typed = opening is None or (opening.speaker == "person" and task.asks_to_continue(opening.message.text))
        consent.inherit(earlier, approvals=typed or forked)
    _follow(log, consent, limits, work)

    inherited = earlier.objective if earlier else f"{UNKNOWN} See the model's summary." if log.summary else UNKNOWN
    objective, done = task.objective(current, inherited), task.done_condition(current)
    todos = outlook.todo_list(log, current, since=previous_start)
    if earlier and not current.start and not any(turn.edits for turn in log.turns):
        todos = todos or _carried(earlier.todo, earlier)
    next_step = outlook.next_step(log, current, todos, checks.trouble(log.turns[-1]))
    if notes and notes.next_step and notes.step >= log.turns[-1].message.step:
        next_step = _AGENT + notes.next_step
    flags = [
        *_open_flags(list(work.flags.values())[-_MOST_FLAGS:], log.turns, previous_start),
        *_secrets(log.events),
        *ownership_doubts(current.turns),
        *(flag for flag in limits.contradictions if (flag.step or 0) >= recent_from),
        *checks.repeats(current.start),
    ]
    flags.sort(key=lambda flag: flag.kind not in HARD_STOPS)
    pressure = pressure_of(log.events)
    verdict, reasons = _score(flags, pressure, threshold)
    rule_files = _rule_files(log.events)
    lifted = [denial.text for denial in consent.lifted if denial.kind == "request"]
    holding = limits.limits(lifted, recent_from=min(previous_start, recent_from))
    return Contract(
        tool=last.tool,
        session=last.session,
        at=last.at,
        steps=len(log.events),
        verdict=verdict,
        reasons=reasons,
        pressure=pressure,
        objective=objective,
        done_condition=done.text if done else _unstated_condition(current.start, earlier, notes),
        constraints=(
            *holding,
            *rule_files,
            *_sources(work),
        ),
        exact_values=tuple(limits.values()),
        approvals=consent.approvals(last.at, task_start=current.start, recent_from=recent_from),
        actions=tuple(work.actions()),
        errors=tuple(checks.errors(current.start)),
        verification=checks.verification(
            current.turns, [turn for turn in log.turns if turn.calls][-1:], recent_from=previous_start
        ),
        red_flags=tuple(flags),
        next_step=next_step,
        todo=tuple(todos),
        context=(
            *task.background(tasks, " ".join([objective, *(limit.text for limit in holding)])),
            *outlook.reports(log, current, next_step),
        ),
        do_not_redo=tuple(_do_not_redo(log, work, earlier, notes)),
        evidence={
            name: step for name, step in (("objective", current.start), ("done_condition", done and done.step)) if step
        },
        unknown=tuple(_unknown(log, pressure, rule_files)),
        edited=tuple(work.edited)[-_MOST_FILES:],
        continues=earlier.origin if earlier else None,
        agent_notes=notes,
    )


def _follow(log: Log, consent: Consent, limits: Limits, work: Work) -> None:
    """Go through the turns in order, since what an action means depends on what was said before it."""
    has_results = any(event.role == "tool_result" for event in log.events)
    final = log.turns[-1].calls[-1] if log.turns[-1].calls and not log.turns[-1].closing and has_results else None
    plan = None
    for turn in log.turns:
        consent.hear(turn, plan)
        limits.hear(turn)
        for call in turn.calls:
            for question, answer in picks_in(call):
                limits.pick(call, question, answer)
                consent.picked(call.place._replace(text=question), answer)
            work.take(call, is_last=call is final)
        # A question that the assistant did not wait to have answered is still open.
        for reply in turn.replies:
            if reply is turn.closing or reply.text.endswith(("?", "？")):
                consent.ask(reply, waiting=reply is turn.closing)
        plan = _stated_plan(turn)


def _stated_plan(turn: Turn) -> Phrase | None:
    last = sentences(turn.closing.text[-300:])[-1:] if turn.closing else []
    return next((sentence for sentence in last if sentence.has("{intent}") and sentence.acts - MINOR_ACTS), None)


def _open_flags(flags: Iterable[Item], turns: Sequence[Turn], since: int) -> Iterator[Item]:
    """The flags from step `since` on. A hard stop becomes a doubt once the person has let the work go on."""
    resumed = max((turn.message.step for turn in turns if turn.calls), default=0)
    for flag in flags:
        step = flag.step or 0
        if flag.kind in HARD_STOPS and step < resumed:
            note = "; ".join(filter(None, [flag.note, "the person has gone on since"]))
            flag = flag.model_copy(update={"kind": "unconfirmed", "note": note})
        if step > min(since, resumed):
            yield flag


def _secrets(events: Sequence[Event]) -> Iterable[Item]:
    """One flag for each kind. Masking is generous, so a flag needs a vendor's key or a place that holds secrets."""
    found: dict[str, Item] = {}
    calls = {event.call: event.text[:300].lower() for event in events if event.role == "tool_call"}
    for step, event in enumerate(events, 1):
        source = calls.get(event.call, "") if event.redactions and event.call else ""
        for kind in () if _SAMPLE.search(source) else event.redactions:
            if not (_VENDOR.fullmatch(kind) or event.role == "human" or _SECRET_STORE.search(source)):
                continue
            note = f"in {_WHERE.get(event.role, 'output')}"
            found.setdefault(
                kind, Item(text=f"A secret was seen: {kind}", kind="secret", note=note, step=step, at=event.at)
            )
    return found.values()


def _score(flags: Sequence[Item], pressure: Pressure, threshold: float) -> tuple[Score, tuple[str, ...]]:
    reasons = list(dict.fromkeys(_REASONS[flag.kind or ""] for flag in flags))
    if pressure.share is not None and pressure.share >= threshold:
        reasons.append(f"the context window is {pressure.share:.0%} full")
    if any(flag.kind in HARD_STOPS for flag in flags):
        return "hard_stop", tuple(reasons)
    return "red_flag" if reasons else "normal", tuple(reasons)


def _unstated_condition(task_start: int, earlier: Contract | None, notes: Notes | None) -> str:
    if notes and notes.done_condition and notes.step >= task_start:
        return _AGENT + notes.done_condition
    return earlier.done_condition if earlier and not task_start else "Not stated."


def _rule_files(events: Sequence[Event]) -> list[Item]:
    found = {}
    for step, event in enumerate(events, 1):
        for path in event.paths if event.injection == "rules" else ():
            # A rule file inside the repository may be anyone's.
            outside = re.match(r"[/~]|[A-Za-z]:", path) and not (event.project and path.startswith(event.project))
            trust: Trust = "trusted" if outside else "semi-trusted"
            found[path] = Item(
                text=f"Rule file {path.removeprefix(f'{event.project}/')}",
                kind="rule_file",
                trust=trust,
                step=step,
                at=event.at,
            )
    return list(found.values())


def _listed(title: str, used: dict[str, Said], **fields: str) -> list[Item]:
    names = list(used)[-_MOST_SOURCES:]
    more = f", and {len(used) - len(names)} more" * (len(used) > len(names))
    return [
        used[name].item(f"{title}: {', '.join(clipped(n, 100) for n in names)}{more}", **fields) for name in names[-1:]
    ]


def _in_project(files: dict[str, Said]) -> dict[str, Said]:
    """Without the scratch files and the tool's own, unless those are all there is."""
    return {path: place for path, place in files.items() if not path.startswith(("/", "~", "$"))} or files


def _edits(work: Work) -> list[Item]:
    edited = _in_project(work.edited)
    since = {path: place for path, place in edited.items() if place.step > work.last_commit}
    before = {path: place for path, place in edited.items() if path not in since}
    uncommitted = _listed("Edited, with no commit recorded since", since, kind="edited")
    return _listed("Edited before the last commit", before, kind="finished") + uncommitted


def _sources(work: Work) -> list[Item]:
    read = _listed("Files read", _in_project(work.read), kind="source", trust="semi-trusted")
    return read + _listed("Outside sources", work.fetched, kind="source", trust="untrusted")


def _carried(items: Iterable[Item], earlier: Contract) -> list[Item]:
    return [item.model_copy(update={"carried_from": item.carried_from or earlier.origin}) for item in items]


def _do_not_redo(log: Log, work: Work, earlier: Contract | None, notes: Notes | None) -> Iterable[Item]:
    items = (
        _carried((i for i in earlier.do_not_redo if i.kind in ("unsafe", "ruled_out", "cause")), earlier)
        if earlier
        else []
    )
    items += outlook.findings(log.turns)
    items += [
        Item(text=f"Ruled out: {text}", kind="ruled_out", note="the agent's own word")
        for text in (notes.dead_ends if notes else ())
    ]
    items += [
        *list(work.finished.values())[-30:],
        *_edits(work),
    ]
    return {item.text: item for item in items}.values()


def _unknown(log: Log, pressure: Pressure, rule_files: Sequence[Item]) -> Iterator[str]:
    calls = [call for turn in log.turns for call in turn.calls]
    if not calls:
        yield "The log shows no tool call, so actions, checks and permission prompts are not known."
    elif not any(call.result for call in calls):
        yield "The log has no tool results, so whether a command ran or succeeded is not known."
    if pressure.share is None:
        yield "How full the context window is."
    if not rule_files:
        yield "Which rule files were loaded."
