"""Building again only the memories that a change can reach, with the same result as building all."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from habitus.store.db.identifiers import fingerprint
from habitus.store.tables.every import Tables

if TYPE_CHECKING:
    from habitus.model import Relation, Statement, Verdict


def rebuild_all(store: Tables) -> None:
    """Have the next update build every memory again."""
    store.db.run("INSERT OR IGNORE INTO unsettled SELECT key FROM claims")


def update_memories(store: Tables) -> None:
    """Bring the memories up to date with the statements, the verdicts and the spaces."""
    db, spaces = store.db, store.spaces.current()
    # These decide what each statement's project is called, and which space that is in.
    placing = fingerprint(repr([store.device, sorted(spaces.folders.items()), sorted(spaces.projects.items())]))
    went_back = store.redated.clock_went_back()
    if not (went_back or placing != db.meta("placing") or db.value("SELECT 1 FROM unsettled LIMIT 1")):
        return
    from habitus.extractors.history.build import build_memories
    from habitus.store.apps import as_shared

    with db.writing():
        if went_back:
            store.redated.note(list(store.statements.all()), store.verdicts.all(), late=True)
        if went_back or placing != db.meta("placing"):
            rebuild_all(store)
            db.set_meta("placing", placing)
        statements, verdicts, links = reach(store, set(db.column("DELETE FROM unsettled RETURNING claim")))
        store.redated.note(statements, verdicts)
        texts = {statement.key: fingerprint(statement.text) for statement in statements}
        shared = placed(store, as_shared(store, store.redated.statements(statements)))
        store.memories.replace(texts, build_memories(shared, store.redated.verdicts(verdicts), texts, links))


def placed(store: Tables, statements: Iterable[Statement]) -> Iterator[Statement]:
    """Each statement with its project as memories call it, and in the space that holds that."""
    labels, spaces = store.projects.labels(), store.spaces.current()
    for statement in statements:
        if statement.project is None:
            yield statement
        else:
            project = labels.get((statement.device, statement.project), statement.project)
            yield statement.model_copy(update={"project": project, "realm": statement.realm or spaces.realm(project)})


def reach(store: Tables, texts: set[str]) -> tuple[list[Statement], list[Verdict], dict[str, dict[str, Relation]]]:
    """Everything joined to these distinct `texts` by links, by a theme, or by verdicts that name both."""
    from habitus.extractors.language.catalogue import family_of

    statements: list[Statement] = []
    verdicts: dict[str, Verdict] = {}
    links: dict[str, dict[str, Relation]] = {}
    frontier, themes = set(texts), set[str]()
    while frontier:
        found = store.statements.of_texts(frontier)
        linked = store.texts.links(frontier)
        ruled = [v for v in store.verdicts.about({s.message for s in found}) if v.id not in verdicts]
        named = store.statements.in_messages({span.message for verdict in ruled for span in verdict.targets})
        statements += found
        links |= linked
        verdicts |= {verdict.id: verdict for verdict in ruled}
        frontier = {other for others in linked.values() for other in others} | {fingerprint(s.text) for s in named}
        new = {name for theme in {s.theme for s in found} if theme for name in family_of(theme)} - themes
        frontier |= store.statements.texts_on_themes(new)
        themes |= new
        frontier -= texts
        texts |= frontier
    return statements, list(verdicts.values()), links
