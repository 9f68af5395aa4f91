import pytest

from habitus.extractors.language.files import languages
from habitus.extractors.language.rules import NAMES, read
from habitus.extractors.language.wording import lasting_part

RULES = [
    pytest.param(name, rule, id=f"{language.code}-{name}")
    for language in languages()
    for name, rule in language.data["rules"].items()
]


@pytest.mark.parametrize(("name", "rule"), RULES)
def test_a_rule_matches_its_examples_and_leaves_its_near_misses(name, rule):
    assert rule["examples"]
    assert rule["near_misses"]
    assert [text for text in rule["examples"] + rule["near_misses"] if name in read(text).rules] == rule["examples"]


def test_every_language_words_every_rule():
    assert [language.code for language in languages() if set(language.rules) == set(NAMES)] == ["en", "vi", "zh"]


@pytest.mark.parametrize(
    ("sentence", "lasting"),
    [
        ("ok so, btw never squash, thanks!", "never squash"),
        ("No, never use tabs.", "never use tabs."),
        ("no tabs in this repo", "no tabs in this repo"),
        ("Keep in mind that I work as a nurse.", "I work as a nurse."),
        ("à quên, đừng dùng var nhé", "đừng dùng var"),
        ("对了，以后不要写注释", "以后不要写注释"),
        ("ok,", "ok,"),
    ],
)
def test_filler_goes_and_negation_stays(sentence, lasting):
    assert lasting_part(sentence) == lasting
