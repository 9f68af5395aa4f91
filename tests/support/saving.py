"""Ways in which an editor, a shell or git saves the same text."""

import codecs
import unicodedata

SAVINGS = {
    "marked": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "mixed": lambda text: text.replace("\n", "\r\n", 1).encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "no final newline": lambda text: text.rstrip().encode(),
    "trailing space": lambda text: text.replace("\n", " \n").encode() + b"\n",
    "decomposed": lambda text: unicodedata.normalize("NFD", text).encode(),
}
