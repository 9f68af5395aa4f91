"""Finds what a sentence gives away about a client: a product, a colleague, a host or a path.

It errs towards finding one. A rule that wrongly stays in its project is soon widened; a leak cannot be undone.
"""

from __future__ import annotations

import re
from functools import cache
from importlib.resources import files

from habitus.extractors.language.files import captured, listed, search, topic_file
from habitus.extractors.language.vocabulary import words_of
from habitus.text.strings import CJK

_ADDRESS = re.compile(
    r"""\w://|[\w.+-]@[\w-]+\.\w|(?<![\w.])\d{1,3}(?:\.\d{1,3}){3}|(?<!\w)[A-Z]:[\\/]|\\\\\w
    |(?<![\w.-])[\w-]{1,63}(?:\.[\w-]{1,63}){0,5}\.(?:com|org|io|dev|ai|co|app|cloud|vn|cn|uk|de|internal|intra|corp|lan|example|(?<!env\.)local|net)\b
    |(?<![^\s`'"(])(?:@\w|\#[a-z][a-z-]{3}|~?\.{0,2}/[\w.-]{1,40}/|[\w-]{1,40}/[\w.-]{0,40}(?:/|\.\w)|[\w-]{1,40}/(?!\w)|(?:src|lib|app|tests?|docs)/
      |[\w-]{1,40}\.(?:py|tsx?|jsx|json|ya?ml|toml|css|html|go|rs|java|sql|sh)\b)
    |\b[A-Z]{2,10}-\d{2,}\b(?<!ISO-8601)|\b[a-z]{2,20}(?:-[a-z]{2,20}){1,3}-?\d{1,3}\b(?<!utf-8)""",
    re.VERBOSE,
)
_WORD = re.compile(rf"[^\W\d_{CJK}][^\W_{CJK}]*")
_STARTS_SENTENCE = re.compile(r"""(?:^|[.!?:;]\s|^\W+|["“'‘(])$""")
_HOME_TOWN = re.compile(r"(?:\b(?:live in|based in|in|from|ở|tại)) (?:[A-ZĐ]\w+,? ?){1,3}(?=\W*$)")
_BEFORE_A_PLACE = re.compile(r"(?:\b(?:in|for|of|on|trong|cho)|在) ?$", re.IGNORECASE)
_NAME_VERB = re.compile(r"(?:'s|’s| (?:is|has|wants|needs|reviews|owns|approves|handles|must|should|prefers|uses))\b")


def private_name_in(text: str, project_name: str | None = None, *, about_person: bool = False) -> int | None:
    """Where the first one starts. A sentence `about_person` may give their own name and town."""
    if (own := search("name", text)) and about_person:
        text = text.replace(captured(own), " " * len(captured(own)))
    if about_person and (town := _HOME_TOWN.search(text)):
        text = text[: town.start()]
    found = [each.start() for each in (_ADDRESS.search(text), search("private", text)) if each]
    project = {part for part in re.split(r"[\W_]+", (project_name or "").lower()) if len(part) > 3}
    shouted = text.isupper()
    for word in _WORD.finditer(text):
        said = word[0]
        if (
            said.lower() == (project_name or "").lower()
            and len(said) > 3
            and _BEFORE_A_PLACE.search(text, 0, word.start())
        ):
            found.append(word.start())
        elif said.lower() in project or (said[0].isupper() and not shouted and len(said) > 1):
            opens = _STARTS_SENTENCE.search(text, 0, word.start()) and not _NAME_VERB.match(text, word.end())
            if not (opens and said.lower() not in project) and not _is_common(said):
                found.append(word.start())
    return min(found, default=None)


def _is_common(word: str) -> bool:
    """Whether it is a public name, or a word of the language files' vocabulary."""
    lower = word.lower()
    if not _public().isdisjoint((lower, lower.removesuffix("s"), lower.rstrip("0123456789"))):
        return True
    return all(each.role != "other" for each in words_of(lower))


@cache
def _public() -> frozenset[str]:
    lines = (files(__package__) / "data" / "public.txt").read_text("utf-8").splitlines()[1:]
    tools = (value for topic in topic_file().values() for value in listed(topic["values"]))
    return frozenset(word for entry in (*lines, *tools) for word in re.split(r"[ |~]+", entry))
