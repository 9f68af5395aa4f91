"""One pass over a conversation's events, to its contract."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache

from habitus.handoff.analysis.answers import Question, questions
from habitus.handoff.analysis.consent import Consent
from habitus.handoff.analysis.limits import Limits
from habitus.handoff.analysis.pressure import Gauge
from habitus.handoff.analysis.speech import Moment, Phrase, clipped, reply_sentences, typed_sentences
from habitus.handoff.analysis.task import Task
from habitus.handoff.analysis.words import words_for
from habitus.handoff.analysis.work import HARD_STOPS, Work
from habitus.handoff.contract import UNKNOWN, Approvals, Contract, Item, Notes, Pressure, Score, Trust, Verification
from habitus.model import Event

_PICKED = re.compile(r'"([^"\n]{1,400})"="([^"\n]{1,200})"')
_REPLY_EDGE = 1200
_RECENT_STEPS = 1500
"""Further back, only the assistant's questions are read, which bounds the time for a huge conversation."""
_MOST_SOURCES = 12
_WHERE = {"human": "the person's message", "assistant": "a reply", "tool_call": "a tool call"}
_AGENT = "The agent's own word: "


def build_contract(
    events: Iterable[Event],
    count: int,
    *,
    threshold: float,
    earlier: Contract | None = None,
    notes: Notes | None = None,
) -> Contract:
    """`events` are one conversation's `count`, redacted and in order. `earlier` is the handoff that it took over."""
    reader = _Reader(earlier, count - _RECENT_STEPS)
    for event in events:
        reader.take(event)
    return reader.contract(threshold, notes)


class _Reader:
    def __init__(self, earlier: Contract | None, recent_from: int) -> None:
        self._earlier, self._recent_from = earlier, recent_from
        self._consent, self._limits, self._task, self._gauge = Consent(), Limits(), Task(), Gauge()
        self._work = Work(self._consent)
        self._calls: dict[str, tuple[Event, Moment, list[Event]]] = {}
        self._rules: dict[str, Item] = {}
        self._secrets: dict[str, Item] = {}
        self._last: Event | None = None
        self._steps = 0
        self._asking = False
        self._typed = lru_cache(maxsize=64)(typed_sentences)
        if earlier:
            self._consent.inherit(earlier.approvals, earlier.origin)
            for part in (self._limits, self._task, self._work.checks):
                part.inherit(earlier)

    def take(self, event: Event) -> None:
        self._steps += 1
        self._last, moment = event, Moment(self._steps, event.at)
        self._gauge.see(event)
        for kind in event.redactions:
            text = f"A secret was seen: {kind}"
            self._secrets.setdefault(
                kind, moment.item(text, kind="secret", note=f"in {_WHERE.get(event.role, 'output')}")
            )
        if event.role == "tool_call":
            self._task.unanswered = None
            self._calls[event.call or event.key] = (event, moment, [])
        elif event.role == "tool_result":
            self._result(event, moment)
        elif event.role == "human":
            self._settle_calls()
            self._hear(self._typed(event.text), moment)
        elif event.role == "assistant":
            self._reply(event.text, moment)
        elif event.injection == "rules":
            for path in event.paths:
                self._rules[path] = moment.item(f"Rule file {path}", kind="rule_file", trust=_trust_in(path, event))

    def _result(self, result: Event, moment: Moment) -> None:
        if (held := self._calls.get(result.call or "")) is None:
            return
        call, called, results = held
        results.append(result)
        # A prompt, and in some tools the answer to it, comes before the output.
        if result.permission == "pending" or (
            result.permission == "approved" and not result.text and result.exit_code is None
        ):
            return
        del self._calls[result.call or ""]
        if call.name == "AskUserQuestion" and not result.failed:
            for asked, picked in _PICKED.findall(result.text):
                self._consent.ask(questions(reply_sentences(asked)), called)
                self._consent.hear([Phrase(picked.removesuffix(" (Recommended)"), words_for(picked))], moment)
        else:
            self._work.take(call, results, called)

    def _settle_calls(self, *, is_last: bool = False) -> None:
        for call, moment, results in self._calls.values():
            self._work.take(
                call, results, moment, is_last=is_last and self._last is not None and self._last.role != "assistant"
            )
        self._calls.clear()

    def _hear(self, sentences: list[Phrase], moment: Moment) -> None:
        self._consent.hear(sentences, moment)
        self._limits.hear(sentences, moment)
        self._task.hear(sentences, moment, answering=self._asking)
        self._work.checks.hear(sentences, moment)
        self._asking = False

    def _reply(self, text: str, moment: Moment) -> None:
        if not self._work.results:
            # This log records no results, so nothing is to be waited for.
            self._settle_calls()
        if moment.step < self._recent_from:
            text = text[-_REPLY_EDGE // 2 :] if "?" in text or "？" in text else ""
        sentences, asked = _read_reply(
            text if len(text) <= 3 * _REPLY_EDGE else f"{text[:_REPLY_EDGE]}\n{text[-2 * _REPLY_EDGE :]}"
        )
        self._consent.ask(asked, moment)
        self._asking = any(question.asked for question in asked)
        self._task.read_reply(sentences, moment)
        self._work.checks.read_reply(sentences, moment)

    def contract(self, threshold: float, notes: Notes | None) -> Contract:
        if self._last is None:
            raise ValueError("A contract needs at least one event.")
        self._settle_calls(is_last=True)
        task, work, last = self._task, self._work, self._last
        approvals, verification, pressure = (
            self._consent.approvals(last.at),
            work.checks.verification(),
            self._gauge.pressure(),
        )
        flags = [*work.flags.values(), *self._secrets.values(), *task.ownership.values()]
        flags += [*self._limits.contradictions, *work.failures.repeats()]
        flags.sort(key=lambda flag: flag.kind not in HARD_STOPS)
        verdict, reasons = _score(flags, pressure, threshold)
        said = {"objective": task.main, "done_condition": task.done}
        return Contract(
            tool=last.tool,
            session=last.session,
            at=last.at,
            steps=self._steps,
            verdict=verdict,
            reasons=reasons,
            pressure=pressure,
            objective=task.objective,
            done_condition=self._done_condition(verification, notes),
            constraints=(*self._limits.limits.values(), *self._rules.values(), *self._sources()),
            exact_values=tuple(self._limits.values.values()),
            approvals=approvals,
            actions=tuple(work.actions()),
            errors=tuple(work.failures.errors()),
            verification=verification,
            red_flags=tuple(flags),
            next_step=self._next_step(flags, approvals, verification, notes),
            do_not_redo=self._do_not_redo(notes),
            evidence={name: found.step for name, found in said.items() if found},
            unknown=tuple(self._unknown(pressure)),
            edited=work.files(),
            continues=self._earlier.origin if self._earlier else None,
            agent_notes=notes,
        )

    def _sources(self) -> list[Item]:
        found = []
        groups: tuple[tuple[str, dict[str, Moment], Trust], ...] = (
            ("Files read", self._work.read, "semi-trusted"),
            ("Outside sources", self._work.fetched, "untrusted"),
        )
        for title, used, trust in groups:
            if names := list(used)[-_MOST_SOURCES:]:
                more = f", and {len(used) - len(names)} more" * (len(used) > len(names))
                text = f"{title}: {', '.join(clipped(name, 160) for name in names)}{more}"
                found.append(used[names[-1]].item(text, kind="source", trust=trust))
        return found

    def _done_condition(self, verification: Verification, notes: Notes | None) -> str:
        if self._task.done:
            return self._task.done.text
        if notes and notes.done_condition and not (self._task.main and self._task.main.step > notes.step):
            return _AGENT + notes.done_condition
        checks = [item.command for item in (*verification.failed, *verification.pending) if item.command]
        return f"Not stated. At the least, `{checks[0]}` should pass." if checks else "Not stated."

    def _next_step(self, flags: list[Item], approvals: Approvals, checks: Verification, notes: Notes | None) -> str:
        task, steps = self._task, []
        if flags and flags[0].kind in HARD_STOPS:
            steps.append(f"Stop, and have the person review this. {flags[0].text}.")
        if notes and notes.next_step and notes.step >= task.last_heard:
            steps.append(_AGENT + notes.next_step)
        elif task.unanswered:
            steps.append(f"Act on the person's last message: “{task.unanswered.text}”")
        elif task.plan:
            steps.append(f"The assistant's stated plan, which approves nothing: “{task.plan.text}”")
        if checks.failed:
            steps.append(f"Fix the failure of `{checks.failed[-1].text}`.")
        elif rerun := [item.command for item in checks.pending if item.command]:
            steps.append(f"Run `{rerun[-1]}` again.")
        elif checks.pending:
            steps.append(f"Check what is pending: {checks.pending[0].text}")
        if approvals.needs_check:
            steps.append(f"Ask the person about: {approvals.needs_check[-1].text}")
        elif waiting := [
            i for i in approvals.approved if not i.done and (i.step or 0) >= task.last_heard and not steps
        ]:
            steps.append(f"Approved, and no command for it is recorded: {waiting[-1].text}")
        return " ".join(steps) or f"{UNKNOWN} Nothing is recorded as open; ask the person."

    def _do_not_redo(self, notes: Notes | None) -> tuple[Item, ...]:
        earlier, work = self._earlier, self._work
        items = [
            item.model_copy(update={"carried_from": item.carried_from or earlier.origin})
            for item in (earlier.do_not_redo if earlier else ())
            if earlier and item.kind in ("unsafe", "ruled_out")
        ]
        items += [*list(work.finished.values()), *list(self._task.dead_ends.values())[-20:]]
        for text in notes.dead_ends if notes else ():
            items.append(Item(text=f"Ruled out: {text}", kind="ruled_out", note="the agent's own word"))
        if names := list(work.edited)[-_MOST_SOURCES:]:
            items.append(work.edited[names[-1]].item(f"Edits already made: {', '.join(names)}", kind="finished"))
        return tuple({item.text: item for item in items}.values())

    def _unknown(self, pressure: Pressure) -> Iterable[str]:
        if not self._work.calls:
            yield "The log shows no tool call, so actions, checks and permission prompts are not known."
        elif not self._work.results:
            yield "The log has no tool results, so whether a command ran or succeeded is not known."
        if pressure.share is None:
            yield "How full the context window is."
        if not self._rules:
            yield "Which rule files were loaded."


@lru_cache(maxsize=32)
def _read_reply(text: str) -> tuple[list[Phrase], list[Question]]:
    sentences = reply_sentences(text)
    return sentences, questions(sentences)


def _trust_in(path: str, event: Event) -> Trust:
    """A rule file inside the repository may be anyone's."""
    outside = re.match(r"[/~]|[A-Za-z]:", path) and not (event.project and path.startswith(event.project))
    return "trusted" if outside else "semi-trusted"


def _score(flags: list[Item], pressure: Pressure, threshold: float) -> tuple[Score, tuple[str, ...]]:
    names = {
        "unapproved": "a destructive or live action had no approval",
        "after_denial": "an action was done after it was denied",
        "destructive": "a destructive command ran",
        "live": "a live operation ran",
        "unknown_outcome": "a risky command has no recorded outcome",
        "secret": "a secret was seen",
        "ownership": "ownership is unclear",
        "contradiction": "instructions contradict each other",
        "repeated_error": "the same class of error came twice",
    }
    reasons = list(dict.fromkeys(names[flag.kind or ""] for flag in flags))
    if pressure.share is not None and pressure.share >= threshold:
        reasons.append(f"the context window is {pressure.share:.0%} full")
    if any(flag.kind in HARD_STOPS for flag in flags):
        return "hard_stop", tuple(reasons)
    return "red_flag" if reasons else "normal", tuple(reasons)
