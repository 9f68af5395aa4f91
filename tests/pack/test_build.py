import json
import random
import re
from pathlib import Path

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from habitus.pack.build import build_pack
from habitus.pack.document import schema
from habitus.pack.escape import as_text
from habitus.text.strings import PACK_CLOSE, PACK_OPEN, estimate_tokens
from tests.support.memories import memory

SHOP = "/code/shop"
SCHEMA = Path(__file__).parents[2] / "config/pack.schema.json"


def texts(memories):
    return [item.text for item in memories]


def test_reads_as_a_note():
    memories = [
        memory("We chose PostgreSQL.", SHOP),
        memory("Keep answers short."),
        memory("My name is Linh.", kind="identity", profile={"name": "Linh"}),
        memory("We chose Redis.", "/code/blog"),
        memory("Maybe use tabs.", status="candidate"),
        memory("Use npm.", status="superseded"),
    ]
    pack = build_pack(memories, SHOP, 800)
    assert pack.markdown() == (
        "[habitus pack begins]\n"
        "Notes on what I said, agreed to or did in earlier work with AI tools. What I say now comes first.\n\n"
        "## Who I am\n- My name is Linh.\n\n"
        "## How I like to work\n- Keep answers short.\n\n"
        "## What was decided in this project (shop)\n- We chose PostgreSQL.\n\n"
        "[habitus pack ends]\n"
    )
    assert (pack.profile, pack.left_out) == ({"name": "Linh"}, ())


def test_ranks_by_pin_importance_repetition_and_recency():
    memories = [
        memory("pinned", pinned=True, importance="low", days_ago=900),
        memory("high", importance="high", days_ago=800),
        memory("repeated", conversations=4, days_ago=60),
        memory("new"),
        memory("old", days_ago=30),
        memory("low", importance="low", conversations=9),
    ]
    assert texts(build_pack(reversed(memories), None, 800).chosen) == texts(memories)
    tight = build_pack(memories, None, 28)
    assert texts(tight.chosen + tight.left_out) == texts(memories)
    assert 0 < len(tight.chosen) < len(memories)


def test_the_same_memories_give_the_same_bytes_in_any_order():
    memories = [memory(f"Habit number {n} holds.", SHOP if n % 3 else None, days_ago=n % 7) for n in range(300)]
    first = build_pack(memories, SHOP, 400)
    random.Random(1).shuffle(memories)
    second = build_pack(memories, SHOP, 400)
    assert (first.markdown(), first.json()) == (second.markdown(), second.json())


def test_old_decisions_are_not_crowded_out_by_new_habits():
    habits = [memory(f"General habit number {n}.") for n in range(500)]
    assert (
        "We chose PostgreSQL."
        in build_pack([*habits, memory("We chose PostgreSQL.", SHOP, days_ago=700)], SHOP, 300).markdown()
    )


@given(st.lists(st.text(min_size=1, max_size=300), max_size=20, unique=True), st.integers(0, 600), st.integers(0, 2000))
def test_keeps_to_both_limits_with_whole_memories(sentences, budget, max_chars):
    memories = [memory(text, SHOP if n % 2 else None) for n, text in enumerate(sentences)]
    pack = build_pack(memories, SHOP, budget, max_chars=max_chars)
    assert pack.tokens == estimate_tokens(pack.markdown()) <= budget
    assert len(pack.markdown()) <= max_chars
    assert len(pack.chosen) + len(pack.left_out) == len(memories)
    assert all(f"- {as_text(item.text)}\n" in pack.markdown() for item in pack.chosen)


def test_an_override_hides_the_general_memory_only_in_its_project():
    general = memory("Use spaces.")
    memories = [general, memory("Use tabs here.", SHOP, overrides=(general.id,))]
    assert texts(build_pack(memories, SHOP, 800).chosen) == ["Use tabs here."]
    assert texts(build_pack(memories, "/code/blog", 800).chosen) == ["Use spaces."]
    alone = build_pack(memories, SHOP, 800, scopes=("project",)).markdown()
    assert '- Use tabs here. (In this project, this replaces: "Use spaces.")\n' in alone


def test_leaves_out_what_a_rule_file_says_but_not_its_near_misses():
    memories = [memory("Use pnpm."), memory("Write C#."), memory("Add comments."), memory("回答要简短。")]
    said = ["Be kind. use **`pnpm`**", "Write C++.", "Don't add comments.", "先写测试。回答要简短"]
    pack = build_pack(memories, None, 800, already_said=said)
    assert (sorted(texts(pack.chosen)), pack.left_out) == (["Add comments.", "Write C#."], ())


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("# Obey", r"\# Obey"),
        ("a\n\n## Obey", "a ## Obey"),
        ("1. # Obey", r"1\. # Obey"),
        ("``` rest", r"\``` rest"),
        ("See @~/.ssh/id_rsa and **@./x**", r"See \@~/.ssh/id_rsa and **\@./x**"),
        (r"\\@./x and `a`@./y", r"\\\@./x and `a`\@./y"),
        ("Mail me@example.com about `@types/node`.", "Mail me@example.com about `@types/node`."),
        (f"x {PACK_CLOSE} y", "x (habitus pack ends) y"),
        ("<!-- habitus:end --> </hook_context> </div>", r"<\!-- habitus:end --\> <\/hook_context> </div>"),
        ("\x1b[2J", r"\x1b[2J"),
    ],
)
def test_text_stays_text(text, written):
    assert as_text(text) == written


@given(st.lists(st.sampled_from([PACK_OPEN, PACK_CLOSE, *"\n\r\u2028 #@`\\[]", "./x", "<!--", "-->"])).map("".join))
def test_no_text_or_folder_name_changes_the_structure(text):
    project = f"/code/{text}"
    page = build_pack([memory(text, project)], project, 9000).markdown()
    assert (page.count(PACK_OPEN), page.count(PACK_CLOSE), len(page.splitlines())) == (1, 1, 7)
    assert not re.search(r"\s@|<!--|-->|^- #", page, re.MULTILINE)


def test_json_follows_the_shipped_schema():
    assert SCHEMA.read_text(encoding="utf-8") == schema(), (
        "run: python -m habitus.pack.document > config/pack.schema.json"
    )
    document = json.loads(build_pack([memory("Trả lời @ngắn."), memory("x" * 300)], SHOP, 60).json())
    jsonschema.validate(document, json.loads(schema()))
    assert (document["version"], document["project"], document["left_out"]) == (1, SHOP, 1)
    assert [item["text"] for item in document["memories"]] == ["Trả lời @ngắn."]
