from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from habitus.extractors.language.message import MOST_SENTENCES, Message, parse
from habitus.extractors.language.sentences import pieces
from habitus.text.strings import BLANK, HANDOFF_CLOSE, HANDOFF_OPEN, PACK_CLOSE, PACK_OPEN

RULE = "Never use tabs in any file you write."


def own(text, before=""):
    return [piece.text for piece in pieces(text, before) if not piece.cut]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Use v1.2 of cart.py, e.g. the old one. Why?", ["Use v1.2 of cart.py, e.g. the old one.", "Why?"]),
        ("以后都用 pnpm。现在修一下登录", ["以后都用 pnpm。", "现在修一下登录"]),
        ("- no tabs\n2. no emojis", ["no tabs", "no emojis"]),
        ("never use emojis, now fix the rounding", ["never use emojis", "fix the rounding"]),
        ("We decided to use Redis, so update the config", ["We decided to use Redis", "update the config"]),
        ("If it is red, can you always tell me", ["If it is red, can you always tell me"]),
        ("Always lint, run the tests and stop", ["Always lint, run the tests and stop"]),
        ("Never push to a branch without\nasking me first", ["Never push to a branch without\nasking me first"]),
        ("Only use these:\n- ruff\n- mypy", ["Only use these:\n- ruff\n- mypy"]),
    ],
)
def test_splitting(text, expected):
    assert own(text) == expected


@pytest.mark.parametrize(
    "paste",
    [
        f"```\n{RULE}\n```",
        f"```md\n{RULE}",
        f"> {RULE}",
        f'"{RULE}"',
        f"<rules>\n{RULE}\n</rules>",
        f"The README says: {RULE}",
        f"here is the email I got:\nHi all. {RULE}",
        f"# Style\n\n{RULE}\n\n## Tests\n- Run them often.",
        f"You are a helpful coding assistant.\n{RULE}",
        f"TypeError: bad indent\n    at run (a.js:1:2)\n{RULE}\n    at main (a.js:9:1)",
        f"WARNING: {RULE}",
        f"// {RULE}",
        f"{PACK_OPEN}\n- {RULE}\n{PACK_CLOSE}",
        f"{PACK_OPEN}\n- {RULE}",
        f"> {HANDOFF_OPEN}\n{RULE}\n> {HANDOFF_CLOSE}",
        f"[habitus pack\n> begins]\n{RULE}",
        f"{PACK_OPEN}\n{HANDOFF_OPEN}\n{HANDOFF_CLOSE}\n{RULE}\n{PACK_CLOSE}",
    ],
)
def test_a_paste_is_cut_and_the_words_before_it_stay(paste):
    kept = own(f"Always sign commits.\n{paste}")
    assert kept[0] == "Always sign commits."
    assert not any("tabs" in text for text in kept)


@pytest.mark.parametrize(
    "canned",
    [
        "If you propose a fix, please make it concise.",
        "Implement the plan as specified, it is attached. Do NOT edit the plan file itself.",
        "Implement the plan as specified, it is attached. Do NOT edit the plan file itself.\n\n"
        "To-do's exist. Don't stop until you have completed all the to-dos.",
    ],
)
def test_what_an_editors_button_wrote_is_cut(canned):
    assert own(f"Always sign commits. {canned} {RULE}") == ["Always sign commits.", RULE]


def test_a_pack_without_its_opening_mark_is_cut_from_the_start():
    assert own(f"- {RULE}\n{PACK_CLOSE}\nAlways sign commits.") == ["Always sign commits."]


def test_forgotten_words_and_the_assistants_words_are_cut():
    assert own(f"{BLANK * 20} Always sign commits.") == ["Always sign commits."]
    assert own(f"{RULE} Is that so?", before=f"Done. {RULE}") == ["Is that so?"]


def test_only_the_ends_of_a_very_long_message_are_read():
    parsed = parse(Message("First this. " + "Some more words. " * 5000 + "Last that."))
    texts = [each.piece.text for each in parsed.sentences]
    assert (len(texts), texts[0], texts[-1]) == (MOST_SENTENCES, "First this.", "Last that.")


FRAGMENTS = ["never use tabs", ". ", "\n", "\n\n", "```", "- ", "it says:", PACK_OPEN, PACK_CLOSE, "。", '"', BLANK]


@given(st.lists(st.sampled_from([*FRAGMENTS, "x" * 310, ", now fix it"]) | st.text(max_size=6), max_size=20))
def test_pieces_index_the_message_in_order(parts):
    text = "".join(parts)
    found = pieces(text)
    assert all(piece.text == text[piece.start : piece.end] != "" for piece in found)
    assert all(piece.cut or len(piece.text) <= 300 for piece in found)
    assert all(first.end <= second.start for first, second in pairwise(found))
