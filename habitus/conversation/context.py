"""The text that a model is given: the person, their settings and memories, and a comparison of branches."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

from habitus.conversation.messages import Message, shortened
from habitus.extractors.language.describe import LANGUAGE_KEY
from habitus.extractors.language.files import languages
from habitus.model import Memory
from habitus.pack.build import Pack, build_pack
from habitus.pack.escape import as_text
from habitus.pack.render import frame
from habitus.text.strings import estimate_tokens

_SMALLEST_LINE = 40


def memory_context(memories: Sequence[Memory], project: str, budget: int, realms: Collection[str] = ()) -> str:
    """Write the memories that a pack would choose, with keys and kinds. They are chosen again until that fits."""
    room = budget
    while True:
        pack = build_pack(memories, project, room, realms=realms)
        text = _written(pack)
        if (over := estimate_tokens(text) - budget) <= 0 or not pack.chosen:
            return text
        room = min(room, pack.tokens) - max(over // 2, 1)


def comparison(shared: Sequence[Message], parts: Mapping[str, Sequence[Message]], budget: int) -> str:
    """Each branch's own part under its name, after the exchange at which they parted."""
    sections = {f'Branch "{as_text(name)}"': messages for name, messages in parts.items()}
    if shared:
        sections = {"Before the branches parted": shared[-2:], **sections}
    text = "## Branches to compare\n"
    # The short ones go first, so that what they leave is shared among the long ones.
    room, written = budget - estimate_tokens(text + "".join(f"\n### {title}\n" for title in sections)), {}
    for place, title in enumerate(sorted(sections, key=lambda title: sum(len(m.text) for m in sections[title]))):
        written[title] = _transcript(sections[title], room // (len(sections) - place)) or "(nothing more)\n"
        room -= estimate_tokens(written[title])
    return text + "".join(f"\n### {title}\n{written[title]}" for title in sections)


def _transcript(messages: Sequence[Message], budget: int) -> str:
    """The first message and the latest ones, each shortened as far as needed."""
    most = max(budget // _SMALLEST_LINE, 2)
    kept = messages if len(messages) <= most else [messages[0], *messages[1 - most :]]
    lines = [f"- {message.role}: {as_text(message.text[: budget * 4])}" for message in kept]
    for place, number in enumerate(sorted(range(len(lines)), key=lambda number: len(lines[number]))):
        lines[number] = shortened(lines[number], budget // (len(lines) - place)) + "\n"
        budget -= estimate_tokens(lines[number])
    return "".join(lines)


def _language(memories: Sequence[Memory]) -> dict[str, str]:
    """Until the person names one: the language that most of these were plainly said in."""
    for language in languages():
        if "unmistakable" not in language.data["patterns"]:
            continue
        signs = language.pattern("unmistakable")
        if 2 * sum(bool(signs.search(memory.evidence[-1].quote)) for memory in memories) > max(len(memories), 2):
            return {LANGUAGE_KEY: language.code}
    return {}


def _written(pack: Pack) -> str:
    profile = pack.profile if LANGUAGE_KEY in pack.profile else pack.profile | _language(pack.chosen)
    sections = {
        "The person": [f"{key}: {as_text(value)}" for key, value in profile.items() if "." not in key],
        "Settings": [f"{key}: {as_text(value)}" for key, value in profile.items() if "." in key],
        "Memories": [f"- [{memory.kind}] {as_text(memory.text)}" for memory in pack.chosen],
    }
    body = "".join(
        f"\n## {title}\n" + "".join(f"{line}\n" for line in lines) for title, lines in sections.items() if lines
    )
    return frame(body or "Nothing is known about this person yet.", introduce=False)
