import zlib

import pytest

from habitus.store.db.packing import _DICTIONARY, packed, unpacked

DETAIL = '{"call":"toolu_01","name":"Bash","action":"command","context_tokens":20404}'


@pytest.mark.parametrize("text", ["", "short", DETAIL, "Đừng dùng tab 😀\n" * 900, "".join(map(chr, range(33, 127)))])
def test_a_text_comes_back_and_never_grows(text):
    stored = packed(text)
    assert unpacked(stored) == text
    assert len(stored) <= len(text.encode())


def test_what_was_deflated_with_no_dictionary_opens():
    assert unpacked(zlib.compress(DETAIL.encode() * 9, wbits=-12)) == DETAIL * 9


def test_the_dictionary_never_changes():
    assert zlib.crc32(_DICTIONARY) == 435392023
