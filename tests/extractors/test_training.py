import zlib

import pytest

from habitus.config import DEFAULT_MODEL
from habitus.extractors.detect.extract import Extractor, Message
from habitus.extractors.language.catalogue import themes
from training import corpus, groups
from training.linear import fit_filter
from training.score import RememberingEncoder, fit_score


@pytest.fixture(scope="module")
def labelled(tmp_path_factory):
    """A corpus of written sentences alone, and a small one."""
    examples, on_themes = tmp_path_factory.mktemp("examples"), tmp_path_factory.mktemp("themes")
    lines = (corpus.EXAMPLES / "en-casual.txt").read_text("utf-8")
    (examples / "en.txt").write_text(f"{lines}\n[none]\nping the quokka\n", "utf-8")
    chosen = [(text, theme) for text, theme, _ in corpus.read_themes() if theme in ("plan_first", "no_mock_data")]
    (on_themes / "en.txt").write_text("".join(f"[{theme}]\n+ {text}\n" for text, theme in chosen), "utf-8")
    return corpus.load(None, examples=examples, themes=on_themes)


def test_a_person_is_in_one_fold(labelled):
    places = {(row.person, row.fold) for row in labelled.rows if row.person}
    assert len(places) == len(dict(places))
    assert set(dict(places).values()) == set(range(corpus.FOLDS))


def test_a_word_that_one_person_wrote_gets_no_weight(labelled):
    hashes = fit_filter(labelled.rows)["filter.hashes"]
    assert [zlib.crc32(word) in hashes for word in (b"quokka", b"the")] == [False, True]


@pytest.mark.slow
def test_the_extractor_runs_on_what_training_fits(labelled):
    encoder = RememberingEncoder(DEFAULT_MODEL)
    shipped, folds = fit_score(encoder, labelled, networks=2)
    extractor = Extractor(lambda: encoder, DEFAULT_MODEL, shipped)
    [rule], [task] = (extractor.explain(Message(text)) for text in ("never use mock data", "open the log"))
    assert rule.score > (task.score or 0)
    heard = groups.hear(encoder, labelled, folds)
    links = [groups.links_of(encoder, each) for each in heard]
    assert min(groups.fit_gains(heard, links)) >= 0
    assert groups.score(heard, links)["reach"] > 0.1


def test_the_written_examples_do_not_contradict_each_other():
    labels = {}
    for path in corpus.EXAMPLES.glob("*.txt"):
        for example in corpus.read_examples(path):
            assert labels.setdefault(example["text"], example["label"]) == example["label"], example["text"]
            for memory in example["memories"]:
                assert memory["kind"] in ("identity", "preference", "decision")
                assert memory["scope"] in ("user", "project")
    assert len(labels) > 7000


def test_every_theme_has_examples_and_a_line_in_each_language():
    assert {theme for _, theme, _ in corpus.read_themes()} == {"", *themes()}
    assert all(theme.lines.keys() == {"en", "vi", "zh"} for theme in themes().values())
