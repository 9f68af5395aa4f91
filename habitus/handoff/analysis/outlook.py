"""What the assistant found out and what comes next, from its todo list and its own last words."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence

from habitus.handoff.analysis.phrases import clipped, ending, plain, sentences
from habitus.handoff.analysis.task import FIELD_CHARS, Task, closing_question, quoted
from habitus.handoff.analysis.turns import Call, Log, Turn
from habitus.handoff.analysis.words import lowered, words_for
from habitus.handoff.analysis.work import described
from habitus.handoff.contract import UNKNOWN, Item

_OBJECT = re.compile(r'\{(?:[^{}"]|"(?:[^"\\]|\\.)*+")*+\}')
_TITLES = ("content", "step", "subject", "title", "description")
_OPEN_STATES = {
    "in_progress": "in_progress",
    "in-progress": "in_progress",
    "pending": "pending",
    "not-started": "pending",
}
_CREATED = re.compile(r"#(\d+)")
_QUESTION = re.compile(r'"question": ("(?:[^"\\]|\\.)*+")')
_SUMMARY_OUTLOOK = re.compile(r"(?im)^\W*(?:\d\W+)?(?:pending tasks|current work|remaining|next steps?|what remains)")
_SCANNED_REPLIES = 300
_MOST_FINDINGS = 6
_MOST_REMARKS = 4


def todo_list(log: Log, task: Task, *, since: int) -> list[Item]:
    """The open items of the assistant's own list, unless it has not touched that since step `since`."""
    todos: dict[str, tuple[str, str]] = {}
    last: Call | None = None
    for call in (call for turn in log.turns for call in turn.calls if call.event.action == "other"):
        name, text = re.sub(r"[_-]", "", call.event.name or "").lower(), call.event.text
        if call.result and call.result.failed:
            continue
        if "todo" in name or name == "updateplan":
            # The journal may have cut the middle out of a long list, so each item is parsed alone.
            found = [entry for entry in map(_entry, _OBJECT.findall(text[1:])) if "status" in entry]
            if found or "[]" in text:
                todos, last = {str(n): (_title(entry), entry["status"]) for n, entry in enumerate(found)}, call
        elif name == "taskcreate":
            number = _CREATED.search(call.output)
            todos[number[1] if number else str(len(todos) + 1)], last = (_title(_entry(text)), "pending"), call
        elif name == "taskupdate" and (key := (entry := _entry(text)).get("taskId", "")) in todos:
            todos[key], last = (entry.get("subject", todos[key][0]), entry.get("status", todos[key][1])), call
    if last is None or last.place.step < since:
        return []
    fresh = last.place.step > task.start
    return [
        last.place.item(clipped(title, 160), kind=_OPEN_STATES[state] if fresh else "old_todo")
        for title, state in todos.values()
        if state in _OPEN_STATES and title
    ]


def _entry(text: str) -> dict[str, str]:
    try:
        return {name: str(value) for name, value in json.loads(text).items()}
    except (ValueError, AttributeError):
        return {}


def _title(entry: dict[str, str]) -> str:
    return next((entry[name] for name in _TITLES if name in entry), "")


def next_step(log: Log, task: Task, todos: Sequence[Item], trouble: str) -> str:
    """Where the conversation stopped, in the words of whoever spoke last. `trouble` is a failure that is still open."""
    turn = log.turns[-1]
    last_call = turn.calls[-1] if turn.calls and not turn.closing else None
    fresh = sorted((item for item in todos if item.kind != "old_todo"), key=lambda item: item.kind != "in_progress")
    listed = f"Next on the todo list: {'; then '.join(clipped(item.text, 110) for item in fresh[:2])}." * bool(fresh)
    if last_call and (waiting := _waiting_on(last_call)):
        return clipped(f"{waiting} {listed}", FIELD_CHARS)
    if not (turn.replies or turn.calls):
        if not turn.message.text:
            return f"{UNKNOWN} Nothing is recorded as open; ask the person."
        question = closing_question(log.turns[-2]) if len(turn.message.text) < 120 else ""
        answers = f" It follows the question “{ending(question, 240)}”" if question else ""
        for call in log.turns[-2].calls[-1:]:
            if call.permission == "denied" and not log.turns[-2].closing:
                answers = f" They had just rejected `{clipped(described(call.event), 120)}`."
        return clipped(f"Act on the person's last message: “{quoted(turn, 330)}”{answers} {listed}", FIELD_CHARS)
    if turn.closing and closing_question(turn):
        return _with_reply("Wait for the person's answer. The assistant asked: ", turn.closing.text, "")
    rest = " ".join(filter(None, [listed, trouble if last_call or not listed else ""]))
    if not turn.is_underway and turn.closing:
        return _with_reply("The assistant's last words: ", turn.closing.text, rest)
    started = f"Its last call was `{clipped(described(last_call.event), 80)}`." if last_call and not rest else rest
    if not turn.replies:
        said = f"{'The person added' if turn.interjected else 'Go on with the request'}: “{quoted(turn, 250)}”"
        if len(turn.message.text) < 40 and len(log.turns) > 1 and (question := closing_question(log.turns[-2])):
            said = f"Go on with what the person answered “{quoted(turn, 40)}” to: “{question}”"
        return clipped(f"{listed} {said}" if listed else f"{said} {started}", FIELD_CHARS)
    return _with_reply("It stopped in the middle of the work, after saying: ", turn.replies[-1].text, started)


def _waiting_on(call: Call) -> str:
    """What the person was asked through a tool, or refused without saying why."""
    what = clipped(described(call.event), 160)
    if call.permission == "denied":
        return f"The person refused `{what}` and has not said why. Do not repeat it; ask them how to go on."
    if call.result is None and (asked := _QUESTION.findall(call.event.text)):
        return f"Wait for the person's answer. The assistant asked: “{' '.join(map(json.loads, asked))}”"
    if call.result is None and (plan := _entry(call.event.text).get("plan")):
        return f"Wait for the person to approve the plan: “{clipped(plain(plan), 450)}”"
    return f"Wait for the person's permission to run `{what}`." if call.permission == "pending" else ""


def _with_reply(label: str, reply: str, rest: str) -> str:
    return f"{label}“{_outlook(reply, FIELD_CHARS - len(label) - len(rest) - 3)}” {rest}".strip()


def _outlook(reply: str, most: int) -> str:
    """The end of a reply. Where that says nothing of what is open, the sentences that do come first."""
    tail = ending(reply, most)
    earlier = [
        s.text for s in sentences(reply[-2500:]) if s.text[-25:] not in tail and (s.is_question or s.has("{outlook}"))
    ]
    if not earlier:
        return tail
    lead = ending(" ".join(earlier[-2:]), most * 2 // 5)
    return f"{lead} {ending(reply, most - len(lead) - 1)}"


def reports(log: Log, task: Task, shown: str) -> Iterator[Item]:
    """The model's own accounts of the state of the work, where `shown` does not have them whole."""
    if log.summary:
        text = plain(log.summary.text)
        outlook = _SUMMARY_OUTLOOK.search(text)
        part = text[outlook.start() :] if outlook else text.partition("\n")[2] or text
        yield log.summary.item(clipped(part, 900), kind="summary")
    calls = [call for turn in log.turns for call in turn.calls if call.event.action == "other" and call.result]
    for call in [call for call in calls if call.event.text.startswith('{"plan": "')][-1:]:
        note = "the person did not approve it" if call.result and call.result.failed else None
        yield call.place.item(clipped(plain(call.event.text[10:].replace("\\n", "\n")), 700), kind="plan", note=note)
    ended = [turn for turn in log.turns[-30:] if (turn.calls or turn is log.turns[-1]) and not turn.is_underway]
    closings = [turn.closing for turn in ended if turn.closing]
    for reply in [reply for reply in closings if reply.step > task.start][-2:] or closings[-1:]:
        text = " ".join(sentence.text for sentence in sentences(reply.text[:2000]) if sentence.text not in shown)
        if len(text) > 60:
            yield reply.item(clipped(text, 900), kind="reply" if reply.step > task.start else "old_reply")
    # Work that was cut short has no report, only the remarks made along the way.
    if log.turns[-1].is_underway:
        for reply in log.turns[-1].replies[-_MOST_REMARKS - 1 : -1]:
            yield reply.item(clipped(plain(reply.text), 260), kind="reply")


def findings(turns: Sequence[Turn]) -> list[Item]:
    """The latest causes that were found and approaches that were ruled out, as they were said."""
    found: dict[str, Item] = {}
    spoken = [(reply, "the assistant's word") for turn in turns for reply in turn.replies][-_SCANNED_REPLIES:]
    spoken += [(turn.message, "the person's word") for turn in turns[-40:] if len(turn.message.text) < 600]
    for said, whose in sorted(spoken, key=lambda pair: pair[0].step):
        words = words_for(said.text)
        if not words.pattern("{cause}|{dead_end}").search(lowered(said.text[:3000])):
            continue
        parts = sentences(said.text[:3000], words)
        for place, sentence in enumerate(parts):
            ruled_out = sentence.has("{dead_end}") and sentence.has("{tried}")
            if (ruled_out or sentence.has("{cause}")) and not sentence.is_question:
                # "Found it." says nothing until the next sentence.
                text = clipped(" ".join(part.text for part in parts[place : place + 1 + (len(sentence.text) < 45)]))
                found[text] = said.item(text, kind="ruled_out" if ruled_out else "cause", note=whose)
    return [
        item
        for kind in ("cause", "ruled_out")
        for item in [i for i in found.values() if i.kind == kind][-_MOST_FINDINGS:]
    ]
