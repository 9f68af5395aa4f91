import pytest
from tokenizers import AddedToken, Tokenizer, models, normalizers, pre_tokenizers, processors

from habitus.extractors.embedding.tokens import Tokens, save_tokenizer

PIECES = ["<s>", "</s>", "<unk>", "▁", "▁tab", "▁t", "tabs", "s", "a", "b", "t", "▁dùng", "以", "以后", "ab"]
TEXTS = ["", "tabs tab", "dùng  tabs", "以后以 x😀ab", "tab<s>s <mask> <unk>", "ｔａｂ\0", "abs " * 9, "tab" * 30]


@pytest.mark.parametrize("remembered", [1, 1000])
def test_the_tokens_are_those_of_the_whole_vocabulary(tmp_path, monkeypatch, remembered):
    monkeypatch.setattr("habitus.extractors.embedding.tokens._REMEMBERED_WORDS", remembered)
    whole = Tokenizer(models.Unigram([(piece, -float(at % 5)) for at, piece in enumerate(PIECES)], 2))
    whole.normalizer, whole.pre_tokenizer = normalizers.NFKC(), pre_tokenizers.Metaspace()
    whole.post_processor = processors.TemplateProcessing("<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 1)])
    whole.add_special_tokens(["<s>", "</s>", "<unk>", AddedToken("<mask>", lstrip=True)])
    save_tokenizer(whole.to_str(), tmp_path)
    whole.enable_truncation(12)
    tokens, wanted = Tokens(tmp_path, 12), [whole.encode(text).ids for text in TEXTS]
    assert [tokens.of([text])[0] for text in TEXTS] == tokens.of(TEXTS) == wanted
