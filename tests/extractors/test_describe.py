import subprocess
import sys

import pytest

from habitus.extractors.language.describe import describe


@pytest.mark.parametrize(
    ("text", "kind", "scope", "importance"),
    [
        ("ok, prefer small functions", "preference", "user", "normal"),
        ("Never force-push.", "preference", "user", "high"),
        ("Ideally keep lines short", "preference", "user", "low"),
        ("Always use pnpm in this repo.", "preference", "project", "normal"),
        ("Never edit src/schema.ts", "preference", "project", "normal"),
        ("Always use async/await", "preference", "user", "normal"),
        ("We decided to use SQLite.", "decision", "project", "high"),
        ("我是后端工程师", "identity", "user", "high"),
    ],
)
def test_the_text_is_kept_and_classed(text, kind, scope, importance):
    found = describe(text)
    assert (found.text, found.strength, found.end) == (text, "active", len(text))
    assert (found.kind, found.scope, found.importance) == (kind, scope, importance)


def test_a_given_kind_wins():
    assert (describe("Postgres", "decision").kind, describe("Postgres", "decision").scope) == ("decision", "project")


@pytest.mark.parametrize(
    ("text", "profile"),
    [
        ("My name is Ana Ruiz and I'm a senior data engineer", {"name": "Ana Ruiz", "role": "senior data engineer"}),
        ("minh ten la Khoa", {"name": "Khoa"}),
        ("Always reply in German", {"communication.language": "de"}),
        ("luon tra loi bang tieng Viet", {"communication.language": "vi"}),
        ("以后请用中文回答", {"communication.language": "zh"}),
        ("Never reply in German", {}),
        ("Always write commit messages in English", {}),
    ],
)
def test_profile_fields(text, profile):
    assert describe(text).profile == profile


def test_only_a_fact_about_the_machine_is_marked_so():
    assert describe("I'm on Windows").about_machine
    assert not describe("Always support Windows").about_machine


def test_describing_and_comparing_load_no_numpy():
    code = (
        "import sys, habitus.extractors.language.describe, habitus.extractors.compare.meaning as m;"
        "m.meaning_of('Use tabs'); print({'numpy', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
