"""Taking out of a store the secrets that the release which filled it did not know."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from habitus.store.db.fulltext import searchable
from habitus.store.db.packing import unpacked
from habitus.store.tables.every import Tables
from habitus.text.redact import redact, secrets_in

if TYPE_CHECKING:
    from habitus.model import Statement

_PAGE = 2000


def redacted(statement: Statement) -> Statement:
    return statement.model_copy(update={name: redact(getattr(statement, name))[0] for name in ("text", "quote")})


def rescan(store: Tables, version: int) -> None:
    """Redact the journal and the statements again. The next publishing does the handoffs, packs and backups."""
    db, found, messages = store.db, set(), {}
    with db.writing():
        for number, key, role, text in _events(store):
            if secrets := secrets_in(text):
                found.update(secrets)
                messages[key.hex()] = clean = redact(text)[0]
                db.run("UPDATE events SET text = ? WHERE id = ?", clean, number)
                if role in ("human", "assistant"):
                    sql = "INSERT INTO event_words (event_words, rowid, words) VALUES (?, ?, ?)"
                    db.run_many(sql, [("delete", number, searchable(text)), (None, number, searchable(clean))])
        # A secret that only the rest of its message gave away is in the statement all the same.
        telling = sorted((secret for secret in found if 6 <= len(secret) <= 200), key=len, reverse=True)
        for old in list(store.statements.all()):
            new = redacted(old)
            if old.message in messages:
                new = _in_message(new, messages[old.message], telling)
            if new != old:
                telling += secrets_in(old.text)
                store.statements.remove([old.key])
                store.statements.put(new, link=True)
        if found or telling or store.verdicts.forgets():
            store.erasures.note(telling)
            db.count_change("passages")
        db.set_meta("redaction", version)


def _events(store: Tables) -> Iterator[tuple[int, bytes, str, str]]:
    sql, last = "SELECT id, key, role, text FROM events WHERE id > ? ORDER BY id LIMIT ?", 0
    while page := list(store.db.rows(sql, last, _PAGE)):
        yield from ((number, key, role, unpacked(text)) for number, key, role, text in page)
        last = page[-1][0]


def _in_message(statement: Statement, message: str, secrets: list[str]) -> Statement:
    """The statement without the secrets that left its message, and with its place in what the message now is."""
    text, quote = statement.text, statement.quote
    for secret in (each for each in secrets if each in quote and each not in message):
        text, quote = text.replace(secret, "[redacted:secret]"), quote.replace(secret, "[redacted:secret]")
    start = message.find(quote) if quote in message else statement.start
    return statement.model_copy(update={"text": text, "quote": quote, "start": start, "end": start + len(quote)})
