from itertools import combinations
from pathlib import Path

import pytest

from habitus.extractors.compare.meaning import meaning_of
from habitus.extractors.compare.pairs import Chances, decide
from habitus.extractors.compare.reconciler import Neighbours, Reconciler, Wording
from habitus.extractors.language.describe import describe
from habitus.extractors.language.wording import lasting_part

LINES = (Path(__file__).parent / "changes.txt").read_text("utf-8").splitlines()
PAIRS = [line.split(" | ") for line in LINES if not line.startswith("#")]


def neighbours(encoder, pairs):
    texts = sorted({lasting_part(text) for pair in pairs for text in pair})
    wordings = dict(zip(texts, map(Wording, texts, map(meaning_of, texts), encoder.embed(texts)), strict=True))
    sides = ([wordings[lasting_part(text)] for text in pair] for pair in pairs)
    return [Neighbours(a, b, float(a.vector @ b.vector)) for a, b in sides]


def relations(encoder, given):
    found = {(each.a.text, each.b.text): relation for each, relation in Reconciler(encoder).relate(given)}
    return [found.get((each.a.text, each.b.text)) for each in given]


@pytest.fixture(scope="module")
def listed(encoder):
    return neighbours(encoder, [pair for _, *pair in PAIRS])


@pytest.fixture(scope="module")
def outcomes(encoder, listed):
    def outcome(relation, second):
        if relation == "opposes" or (relation == "unsure" and describe(second).revises):
            return "replaced"
        return "same" if relation == "same" else "both"

    rows = zip(PAIRS, relations(encoder, listed), strict=True)
    return [(expected, outcome(relation, second), first) for (expected, first, second), relation in rows]


def test_a_mistake_only_ever_keeps_both(outcomes):
    assert [row for row in outcomes if row[1] not in (row[0], "both")] == []


def test_most_pairs_are_right(outcomes):
    assert sum(expected == got for expected, got, _ in outcomes) >= 0.9 * len(outcomes)


def test_neither_order_nor_batch_matters(encoder, listed):
    together = relations(encoder, listed)
    assert relations(encoder, [Neighbours(b, a, cosine) for a, b, cosine in reversed(listed)]) == together[::-1]
    assert [relations(encoder, [each])[0] for each in listed[::6]] == together[::6]


BEYOND_THE_RULES = [
    ("Never use tabs in YAML files", "YAML files must never contain tabs", "same"),
    ("We chose Lato as the heading font", "We're switching the heading font to Merriweather", "opposes"),
]


def test_the_model_relates_what_the_rules_cannot(encoder):
    given = neighbours(encoder, [pair for *pair, _ in BEYOND_THE_RULES])
    assert {each.ruled for each in given} <= {None, "unsure"}
    assert relations(encoder, given) == [relation for *_, relation in BEYOND_THE_RULES]


def test_with_another_encoder_the_rules_decide(encoder, listed, monkeypatch):
    monkeypatch.setattr(encoder, "is_default", False)
    assert relations(encoder, listed) == [each.ruled for each in listed]


@pytest.mark.parametrize(
    "pair",
    [
        ("Always mention the risks", "Never mention the dangers ahead"),
        ("Always archive the drafts", "Always delete the archived drafts"),
        ("Always wait 5 seconds between retries", "Always pause for 9 seconds between attempts"),
        ("Always install with npm on laptops", "Always install with pnpm on notebooks"),
    ],
)
def test_a_possible_reversal_is_not_merged_however_sure_the_model_is(encoder, pair):
    [asked] = Reconciler(encoder).pairs(neighbours(encoder, [pair]))
    assert decide(asked, Chances(same=1.0, opposes=0.0, both=0.0)) != "same"


def test_how_a_thing_is_shown_does_not_replace_how_it_is_stored(encoder):
    given = neighbours(encoder, [("Always store dates in UTC", "From now on show dates in local time")])
    assert relations(encoder, given) == [None]


def test_odd_texts_are_left_to_the_rules(encoder):
    texts = ["", "Always", "Always use \ud800", "以后都用 ▁", "Always " + "check every single widget " * 40]
    given = neighbours(encoder, list(combinations(texts, 2)))
    assert [None if found == "alike" else found for found in relations(encoder, given)] == [
        each.ruled for each in given
    ]
