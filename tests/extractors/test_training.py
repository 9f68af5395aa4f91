import json
import zlib

import pytest

from habitus.config import DEFAULT_MODEL
from habitus.extractors.detect.extract import Extractor, Message
from training import corpus
from training.linear import fit_filter
from training.score import fit_score

RULES = ["use rg not grep", "no mocks please", "we dropped redis for good"]
TASKS = ["fix the cart", "why is it slow", "move it left", "the build fails", "open the log", "add a footer"]


def record(person, text):
    memories = [{"kind": "preference", "scope": "user", "span": text}] if text in RULES else []
    label = "must" if memories else "none"
    return {
        "person": person,
        "conversation": 1,
        "set": "natural",
        "before": "",
        "text": text,
        "label": label,
        "memories": memories,
    }


@pytest.fixture
def labelled(tmp_path):
    for name in ("en", "written-en", "written-vi", "vi", "zh"):
        people = [f"{name}-{number}" for number in range(corpus.FOLDS)]
        texts = {"vi": ["sửa giỏ hàng", "mở nhật ký"], "zh": ["修复购物车", "打开日志"]}.get(name, RULES + TASKS)
        records = [record(person, text) for person in people for text in texts]
        records += [record(people[0], "ping the quokka")] * 3 if name == "en" else []
        (tmp_path / f"{name}.jsonl").write_text("\n".join(map(json.dumps, records)), "utf-8")
    return corpus.load(tmp_path, examples=tmp_path)


def test_a_person_is_in_one_fold(labelled):
    _, rows = labelled
    places = {(row.person, row.fold) for row in rows if row.source == "en"}
    assert sorted(fold for _, fold in places) == list(range(corpus.FOLDS))


def test_a_word_that_one_person_wrote_gets_no_weight(labelled):
    hashes = fit_filter(labelled[1])["filter.hashes"]
    assert [zlib.crc32(word) in hashes for word in (b"quokka", b"cart")] == [False, True]


def test_the_extractor_runs_on_what_training_fits(labelled, encoder):
    shipped, folds = fit_score(encoder, *labelled)
    for weights in (shipped, folds[0]):
        extractor = Extractor(lambda: encoder, DEFAULT_MODEL, weights)
        [rule], [task] = (extractor.explain(Message(text)) for text in ("use rg not grep", "open the log"))
        assert rule.score > (task.score or 0)


def test_the_written_examples_do_not_contradict_each_other():
    labels = {}
    for path in corpus.EXAMPLES.glob("*.txt"):
        for example in corpus.read_examples(path):
            assert labels.setdefault(example["text"], example["label"]) == example["label"], example["text"]
            for memory in example["memories"]:
                assert memory["kind"] in ("identity", "preference", "decision")
                assert memory["scope"] in ("user", "project")
    assert len(labels) > 7000
