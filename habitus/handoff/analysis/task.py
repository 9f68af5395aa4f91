"""What the person wants now, when it is done, and what was said about how to get there."""

from __future__ import annotations

import re
from typing import NamedTuple

from habitus.handoff.analysis.answers import clauses_of
from habitus.handoff.analysis.limits import is_limit
from habitus.handoff.analysis.speech import Moment, Phrase, clipped
from habitus.handoff.analysis.words import words_for
from habitus.handoff.contract import UNKNOWN, Contract, Item
from habitus.text.strings import HANDOFF_OPEN

_CHORES = frozenset({"commit", "push", "force_push", "pull_request", "run", "merge", "tag", "deploy", "publish"})


class Said(NamedTuple):
    text: str
    step: int = 0


def asks_to_continue(opening: str) -> bool:
    """Whether a conversation's first message takes up earlier work."""
    phrase = Phrase(opening, words_for(opening))
    return (
        HANDOFF_OPEN in opening
        or "handoff" in phrase.lower
        or bool(phrase.words.opens("resume", phrase.after_lead().lower))
    )


class Task:
    def __init__(self) -> None:
        self.main: Said | None = None
        self.follow_up: Said | None = None
        self.done: Said | None = None
        self.plan: Said | None = None
        """What the assistant last said that it would do next."""
        self.unanswered: Said | None = None
        self.last_heard = 0
        self.dead_ends: dict[str, Item] = {}
        self.ownership: dict[str, Item] = {}
        self._about: frozenset[str] = frozenset()

    def inherit(self, earlier: Contract) -> None:
        self.main = None if earlier.objective == UNKNOWN else Said(earlier.objective)
        self.done = Said(earlier.done_condition) if "done_condition" in earlier.evidence else None

    def hear(self, sentences: list[Phrase], moment: Moment, *, answering: bool) -> None:
        self.last_heard, self.plan = moment.step, None
        self.unanswered = (
            Said(clipped(" ".join(each.text for each in sentences), 200), moment.step) if sentences else None
        )
        self.note(sentences, moment, "the person")
        content = [each for each in sentences if any(clause.stance is None for clause in clauses_of([each]))]
        if answering or not content:
            self.unanswered = None
        orders = [each for each in content if _is_task(each)]
        switches = any(each.has("switch") for each in sentences) and bool(orders or not answering)
        wanted = orders or [each for each in content if not is_limit(each) and not each.has("done")]
        about = frozenset().union(*(each.objects for each in wanted))
        if wanted and (about or orders) and not (len(about) < 4 and wanted[0].has("resume")):
            if self.main is None or (switches and about) or self._is_new(orders, about, answering):
                self._begin(content, wanted, moment, afresh=switches or not about & self._about)
                self._about = about
            elif orders and not answering:
                self.follow_up = Said(clipped(" ".join(each.text for each in orders), 200), moment.step)
        stated = [each for each in sentences if each.has("done") and not each.is_question]
        implied = [each for each in sentences if each.has("goal") and not each.is_question]
        if stated or (implied and not self.done):
            chosen = (stated or implied)[0]
            following = (
                sentences[sentences.index(chosen) + 1 :][:4]
                if len(chosen.objects) < 3 and not chosen.has("test")
                else []
            )
            self.done = Said(
                clipped(" ".join(each.text for each in [*(stated or [chosen]), *following]), 400), moment.step
            )

    def read_reply(self, sentences: list[Phrase], moment: Moment) -> None:
        self.unanswered = None
        self.note(sentences, moment, "the assistant")
        plans = [n for n, each in enumerate(sentences) if each.has("intent") and not each.is_question]
        if plans:
            chosen = sentences[plans[-1] :][: 4 if sentences[plans[-1]].text.endswith((":", "：")) else 1]
            self.plan = Said(clipped(" ".join(each.text for each in chosen)), moment.step)
        else:
            self.plan = None

    def note(self, sentences: list[Phrase], moment: Moment, who: str) -> None:
        for number, sentence in enumerate(sentences):
            if sentence.has("ownership"):
                text = f"Unclear ownership: {clipped(sentence.text)}"
                self.ownership[text] = moment.item(text, kind="ownership", note=f"said by {who}")
            # From the person, `it doesn't work` is a bug report unless they speak of an attempt.
            if sentence.has("dead_end") and not sentence.is_question and (who != "the person" or sentence.has("tried")):
                vague = number and (len(sentence.objects) < 5 or sentences[number - 1].has("tried"))
                text = clipped(f"{sentences[number - 1].text} {sentence.text}" if vague else sentence.text, 300)
                self.dead_ends[text] = moment.item(f"Ruled out: {text}", kind="ruled_out", note=f"said by {who}")

    @property
    def objective(self) -> str:
        if self.main is None:
            return UNKNOWN
        return self.main.text + (f" Latest request: {self.follow_up.text}" if self.follow_up else "")

    def _is_new(self, orders: list[Phrase], about: frozenset[str], answering: bool) -> bool:
        """A chore, an addition or a small correction belongs to the task under way."""
        work = [each for each in orders if not (each.acts and each.acts <= _CHORES and each.is_order)]
        if not work or answering or any(each.words.opens("addition", each.masked) or each.has("also") for each in work):
            return False
        return len(about) >= 3 and len(about & self._about) * 3 < len(about)

    def _begin(self, content: list[Phrase], wanted: list[Phrase], moment: Moment, *, afresh: bool) -> None:
        kept = [each for each in content if each in wanted or not (is_limit(each) or each.has("done"))]
        # `Forget the cache.` names the task that is over.
        kept = [rest for each in kept if (rest := _without_abandoned(each)).text] or kept
        text = " ".join(each.text for each in kept)
        if len(text) > 400:
            text = " ".join(each.text for each in wanted)
        if self.main and afresh:
            self.done = None
        self.main, self.follow_up = Said(clipped(text, 400), moment.step), None


def _without_abandoned(sentence: Phrase) -> Phrase:
    if not sentence.has("abandon"):
        return sentence
    marks = re.finditer(r"[,;:，；：—–]| - | and ", sentence.masked)
    end = next((mark.end() for mark in marks if sentence.part(0, mark.start()).has("abandon")), len(sentence.text))
    return sentence.part(end)


def _is_task(sentence: Phrase) -> bool:
    if sentence.is_question and not sentence.has("polite"):
        return False
    for clause in sentence.clauses:
        rest = clause.part(clause.masked.replace("：", ":").find(":") + 1) if clause.has("switch") else clause
        opens = rest.words.opens("task", rest.after_lead().masked) or rest.words.opens("task", rest.masked)
        # In `Support wants a call`, the first word is a noun.
        noun = opens and rest.words.opens("statement", rest.after_lead().masked[opens.end() :].lstrip())
        if ((opens and not noun) or rest.is_order) and not rest.words.opens("prohibition", rest.after_lead().masked):
            return not rest.masked.startswith("make sure")
    return False
