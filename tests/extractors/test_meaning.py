from pathlib import Path

import pytest

from habitus.extractors.describe import describe
from habitus.extractors.meaning import NEIGHBOUR_COSINE, meaning_of, relate
from habitus.extractors.wording import lasting_part

LINES = (Path(__file__).parent / "changes.txt").read_text("utf-8").splitlines()
PAIRS = [line.split(" | ") for line in LINES if not line.startswith("#")]


@pytest.fixture(scope="module")
def outcomes(encoder):
    texts = [lasting_part(text) for _, *pair in PAIRS for text in pair]
    vectors = dict(zip(texts, encoder.embed(texts), strict=True))

    def outcome(first, second):
        old, new = lasting_part(first), lasting_part(second)
        a, b, cosine = meaning_of(old), meaning_of(new), float(vectors[old] @ vectors[new])
        assert relate(a, b, cosine) == relate(b, a, cosine)
        relation = relate(a, b, cosine) if cosine >= NEIGHBOUR_COSINE or set(a.keys) & set(b.keys) else None
        if relation == "opposes" or (relation == "unsure" and describe(second).revises):
            return "replaced"
        return "same" if relation == "same" else "both"

    return [(expected, outcome(first, second), first) for expected, first, second in PAIRS]


def test_a_mistake_only_ever_keeps_both(outcomes):
    assert [row for row in outcomes if row[1] not in (row[0], "both")] == []


def test_most_pairs_are_right(outcomes):
    assert sum(expected == got for expected, got, _ in outcomes) >= 0.9 * len(outcomes)


@pytest.mark.parametrize(
    ("first", "second", "relation"),
    [
        ("Never commit without asking", "Ask me before you commit", "same"),
        ("Use tabs for indentation", "Use spaces for indentation", "opposes"),
        ("Always add comments", "Never add comments to tests", "unsure"),
        ("Always use tabs", "Always use spaces in YAML", "unsure"),
        ("Always use npm, and run the linter before a commit", "Always use pnpm", "unsure"),
        ("Never commit without asking", "Never push without asking", None),
        ("Never drop empty rows", "Always drop empty rows", "opposes"),
        ("Always write release notes", "Never write release notes", "opposes"),
        ("Always add notes", "Never add notes", "opposes"),
        ("Always commit before testing", "Always test before committing", "opposes"),
        ("Always write tests", "Always run tests", None),
        ("Always store dates in UTC", "Always show dates in local time", None),
        ("Always delete branches after merging", "Never merge branches", "unsure"),
        ("Always use Markdown for docs", "Always use LaTeX for papers", None),
        ("Always back up Postgres", "Always back up MongoDB", "unsure"),
        ("", "...", None),
    ],
)
def test_relations_need_no_cosine(first, second, relation):
    assert relate(meaning_of(first), meaning_of(second), None) == relation
