"""Deflating the journal's texts and details, which are short, with a dictionary of what most of them hold."""

from __future__ import annotations

import zlib

_DICTIONARY = (
    " the and that with this from for not are is in of to if else: return None True False null def class import"
    " function const value error name file\n            \n[… 1 characters cut …]\n"
    '"injection":"failed":true,"permission":"approved","context_window":"action":"search","action":"edit","name":"Edit",'
    '"name":"Bash","action":"command","name":"Read","action":"read","paths":["/"],"context_tokens":,"model":"claude-"}'
    '","exit_code":0}{"call":"call_{"call":"toolu_'
).encode()
"""A part of the store's format: what was packed with it opens with no other."""
_LEAST_CHARS = 40


def packed(text: str) -> str | bytes:
    """A blob, or the text itself if that is no longer."""
    if len(text) < _LEAST_CHARS:
        return text
    # With a small window and table, setting up costs less than the text does.
    deflater, plain = zlib.compressobj(wbits=-12, memLevel=5, zdict=_DICTIONARY), text.encode()
    blob = deflater.compress(plain) + deflater.flush()
    return blob if len(blob) < len(plain) else text


def unpacked(stored: str | bytes) -> str:
    if isinstance(stored, str):
        return stored
    return zlib.decompressobj(-zlib.MAX_WBITS, _DICTIONARY).decompress(stored).decode()
