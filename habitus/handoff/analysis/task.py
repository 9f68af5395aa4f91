"""Finds the current task: the latest request that led to work, and what the person has added to it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from habitus.handoff.analysis.answers import MINOR_ACTS, answer_to, is_order, opening_answers
from habitus.handoff.analysis.phrases import Phrase, both_ends, clipped, ending, plain, sentences, stems
from habitus.handoff.analysis.turns import Said, Turn
from habitus.handoff.analysis.words import words_for
from habitus.handoff.contract import Contract, Item
from habitus.handoff.files import FOLDER, MARKDOWN
from habitus.text.strings import HANDOFF_OPEN

FIELD_CHARS = 590
"""The most for the objective and for the next step."""
_SHORT_CHARS = 120
_ASIDE_CHARS = 240
_QUESTION_CHARS = 260
_MOST_EARLIER = 8
_LABELS = {"agent": "Delegated by another agent: ", "script": "From a headless prompt: "}


@dataclass
class Task:
    request: Turn
    question: str = ""
    """The offer that the request accepts, if it is no more than a yes."""
    additions: list[tuple[Turn, str]] = field(default_factory=list)
    """Each later message that belongs to it, with the question that it answered, if any."""

    @property
    def start(self) -> int:
        return self.request.message.step

    @property
    def turns(self) -> list[Turn]:
        return [self.request, *(turn for turn, _ in self.additions)]


def tasks_of(turns: Sequence[Turn], *, continued: bool) -> list[Task]:
    """Oldest first. The first has no request; it stands for the task of an earlier conversation, if `continued`."""
    tasks = [Task(turns[0])]
    for before, turn in pairwise(turns):
        task, question = tasks[-1], closing_question(before)
        has_task = len(tasks) > 1 or bool(before.calls or before.replies)
        answers = bool(question) and _answers(turn, before)
        if has_task:
            adds = answers or _adds_to(turn, task, is_last=turn is turns[-1])
        else:
            adds = continued and (asks_to_continue(turn.message.text) or (bool(turn.own) and _is_thin(turn)))
        # Each yes to a further offer is a task of its own, once an earlier addition has been delivered.
        if answers and any(each.edits for each, _ in task.additions):
            tasks.append(Task(turn, question))
        elif adds and not any(sentence.has("{abandon}") for sentence in turn.own[:2]):
            task.additions.append((turn, question if answers else ""))
        else:
            tasks.append(Task(turn))
    return tasks


def closing_question(turn: Turn) -> str:
    """The question with which the assistant ended its turn. A short one comes with what it refers to."""
    tail = turn.closing.text[-900:] if turn.closing else ""
    said = sentences(tail) if "?" in tail or "？" in tail else []
    for place in reversed(range(max(len(said) - 3, 0), len(said))):
        if said[place].is_question:
            start = place if len(said[place].names) > 3 or said[place].acts - MINOR_ACTS else max(place - 6, 0)
            return ending(" ".join(sentence.text for sentence in said[start : place + 1]), _QUESTION_CHARS)
    return ""


def asks_to_continue(message: str) -> bool:
    """Whether a conversation's first message takes up earlier work. `habitus resume` does, and a fork's brief not."""
    if HANDOFF_OPEN in message:
        return f"{FOLDER}/{MARKDOWN}" in message[:100]
    return Phrase(message[:200], words_for(message)).has(r"^\W*(?:(?:{lead}|{yes})\W*){0,3}{resume}|{handoff}")


def continues(opening: str, earlier: Contract, *, was_given: bool) -> bool:
    """Whether a conversation that opens so goes on with the work of `earlier`, which it `was_given` or not.

    Coming next is not enough: it must ask to continue and name nothing else, or name the same subject.
    """
    said = Phrase(opening, words_for(opening))
    subject = f"{earlier.objective} {earlier.next_step}"
    same = len({name for name in said.names & stems(subject) if len(name.encode()) > 2})
    if not asks_to_continue(opening):
        return was_given and same >= 2
    return bool(same) or len(said.names) <= 3 or said.has("{handoff}")


def _is_thin(turn: Turn) -> bool:
    """Whether the message means little without what came before: "yes", "retry", "do the same for it"."""
    text = " ".join(sentence.text for sentence in turn.own)
    if len(text) > _SHORT_CHARS:
        return False
    said = Phrase(text, words_for(text))
    idle = " ".join(said.words.pattern("{no}|{resume}|{lead}").findall(said.lower))
    names = said.names - stems(idle)
    if not names or (len(names) == 1 and said.has("^{soft_yes}")) or re.fullmatch(r"[!-~]+", text):
        return True
    return len(names) <= 2 and (said.has(r"{refers_back}|^(?:{lead}\W*){0,2}{yes}") or bool(opening_answers(turn.own)))


def _answers(turn: Turn, before: Turn) -> bool:
    """Whether the message answers the assistant's question. After finished work, only a thin one does."""
    question = sentences(closing_question(before))[-1]
    clarifying = not question.has("{offer}|{closer}") and not before.edits
    opens_with_answer = bool(opening_answers(turn.own)) or turn.message.text[0].isdigit()
    declines = bool(turn.own) and not turn.edits and answer_to(question, turn.own) is not None
    short = len(turn.message.text) <= _SHORT_CHARS
    return _is_thin(turn) or (short and (clarifying or opens_with_answer or declines))


def _adds_to(turn: Turn, task: Task, *, is_last: bool) -> bool:
    text = turn.message.text
    if turn.speaker == "agent" or text[0] in "/$":
        return turn.interjected and turn.speaker == "agent"
    if turn.interjected:
        return True
    if not turn.own:
        # A pasted error or page belongs to the task. A pasted brief is a new one.
        return text[0] not in "#>"
    # While a request is still being planned, each round of remarks on the plan belongs to it.
    asks = any(sentence.is_question for sentence in task.request.own)
    if not asks and all(closing_question(each) and not each.edits for each in (*task.turns, turn)):
        return True
    led_to_work = bool(turn.calls) or (is_last and not turn.replies)
    mere_talk = not led_to_work and len(text) <= _ASIDE_CHARS and any(each.calls for each in task.turns)
    # "Commit and push" needs few words, and is a task of its own.
    orders = any(sentence.acts - MINOR_ACTS and is_order(sentence.clauses[0]) for sentence in turn.own[:1])
    return mere_talk or (_is_thin(turn) and not orders)


def quoted(turn: Turn, most: int) -> str:
    """The message within `most` characters. What was pasted gives way before what was typed."""
    whole = " ".join(line.lstrip("> ") for line in plain(turn.message.text[:20_000]).splitlines())
    kept = [sentence for sentence in turn.own if not sentence.has("{abandon}") or len(sentence.clauses) > 1] or turn.own
    if len(kept) == len(turn.own) and len(whole) <= most:
        return " ".join(whole.split())
    own = " ".join(sentence.text for sentence in kept)
    pasted = " ".join(sentence.text for sentence in turn.sentences if not sentence.own)
    if not own:
        return both_ends(whole, most)
    if pasted and (room := most - len(own) - 12) > 60:
        return f"{own} [pasted: {clipped(pasted, room)}]"
    return both_ends(own, most)


def objective(task: Task, inherited: str) -> str:
    """The request, then the latest of what was added to it. `inherited` stands in for a request that the log lacks."""
    shown = [(turn, question) for turn, question in task.additions if _matters(turn, question, task)][-3:]
    added = ""
    for turn, question in reversed(shown):
        text = (
            f" {_exchange(question, turn, _QUESTION_CHARS if len(turn.message.text) < 40 else 170)}"
            if question
            else f" Then, at #{turn.message.step}: “{quoted(turn, 200)}”"
        )
        if not added or len(text + added) <= FIELD_CHARS - min(len(task.request.message.text or inherited), 280):
            added = text + added
    label = _LABELS.get(task.request.speaker, "")
    room = FIELD_CHARS - len(added) - len(label)
    if task.question:
        return (clipped(_exchange(task.question, task.request, room - 150), room) + added).strip()
    return (label + (quoted(task.request, room) if task.start else clipped(inherited, room)) + added).strip()


def _exchange(question: str, answer: Turn, most: int) -> str:
    return f"Asked “{ending(question, most)}”, the person said: “{quoted(answer, 120)}”"


def _matters(turn: Turn, question: str, task: Task) -> bool:
    """Small talk and "continue" add nothing. Of the messages that led to no work, only the last is shown."""
    if turn.message.text.rstrip(" .") == task.request.message.text.rstrip(" ."):
        return False
    if not question and _is_thin(turn) and turn.own and not any(s.acts or s.names for s in turn.own):
        return False
    if (len(turn.message.text) < 30 or not turn.own) and asks_to_continue(turn.message.text) and not question:
        return False
    return bool(turn.calls or turn.interjected or question) or (
        turn is task.turns[-1] and (not turn.replies or any(sentence.is_question for sentence in turn.own))
    )


def done_condition(task: Task) -> Said | None:
    """The latest sentence of the task in which the person says what ends it."""
    for turn in reversed(task.turns):
        for place, sentence in reversed(list(enumerate(turn.sentences))):
            if sentence.has("{done}") or (sentence.own and sentence.has("{goal}") and not sentence.is_question):
                more = 5 if sentence.text.endswith((":", "：")) or len(sentence.text) < 22 else 1
                text = " ".join(each.text for each in turn.sentences[place : place + more])
                return turn.message._replace(text=clipped(text, 300))
    return None


def background(tasks: Sequence[Task], shown: str) -> list[Item]:
    """What else the person asked: the parts of this task that `shown` lacks, and the requests before it."""
    items = []
    for task in tasks[-_MOST_EARLIER - 1 :]:
        for turn in task.turns:
            current = task is tasks[-1]
            if not turn.message.text or (turn is not task.request and (_is_thin(turn) or not turn.calls)):
                continue
            if turn is task.request and task.question:
                continue
            text = quoted(turn, 200)
            if current:
                rest = (sentence.text for sentence in turn.sentences if sentence.text not in shown)
                text = clipped(" ".join(rest), 1100 if turn is task.request else 400)
            note = "with pasted text" if current and len(turn.own) < len(turn.sentences) else None
            if text not in shown:
                items.append(turn.message.item(text, kind="request" if current else "earlier", note=note))
    # The first request usually says what the whole conversation is for.
    first = [task.request for task in tasks[1:-1][:1]]
    later = [item for item in items[-_MOST_EARLIER - 4 :] if all(item.step != turn.message.step for turn in first)]
    return [turn.message.item(quoted(turn, 420), kind="first") for turn in first] + later
