"""Memories that are written down, not overheard: by the person, by a tool's model, or in a rule file."""

from __future__ import annotations

import os
from collections.abc import Sequence
from datetime import UTC, datetime

from habitus.context import Context
from habitus.core.publish import publish
from habitus.errors import HabitusError
from habitus.extractors.compare.meaning import meaning_of
from habitus.extractors.language.describe import describe
from habitus.ingest.cleaning import plain_text, valid_text
from habitus.model import MAX_MEMORY_CHARS, Event, Finding, Importance, Kind, Memory, Origin, Scope, Statement
from habitus.store.db.identifiers import fingerprint, message_key, statement_of
from habitus.system.clock import microseconds, moment, now
from habitus.system.projects import matches_any, project_root
from habitus.text.redact import redact
from habitus.text.strings import terms

OURSELVES = "habitus"
_UNREVIEWED_SCORE = 0.5


def memory_text(text: str) -> str:
    words = redact(" ".join(plain_text(text).split()))[0]
    if not terms(words):
        raise HabitusError("A memory needs some words.")
    if len(words) > MAX_MEMORY_CHARS:
        raise HabitusError(
            f"A memory has at most {MAX_MEMORY_CHARS} characters, not {len(words)}. Shorten or split it."
        )
    return words


def written_statement(
    context: Context,
    text: str,
    origin: Origin,
    *,
    project: str | None,
    tool: str = OURSELVES,
    session: str | None = None,
    at: datetime | None = None,
    kind: Kind | None = None,
    **chosen: object,
) -> Statement:
    """Make a statement of words that no log holds. `chosen` sets its fields; the rest follow from the words."""
    words = memory_text(text)
    own_word = origin in ("remembered", "edited")
    # Proposing or importing the same line again is not saying it again.
    key = os.urandom(12).hex() if own_word else f"{origin} {session} {project} {fingerprint(words)}"
    message = Event(
        key=message_key(tool, key),
        tool=tool,
        session=session or origin,
        at=at or _after_all_known(context, words),
        role="human",
        text=words,
        project=project,
    )
    standing = (
        {"strength": "active", "score": 1.0} if own_word else {"strength": "candidate", "score": _UNREVIEWED_SCORE}
    )
    fields = {"start": 0, "end": len(words), "text": words, "habit_forming": False} | standing
    fields |= {name: value for name, value in chosen.items() if value is not None}
    if project is None:
        fields["scope"] = "user"
    finding = Finding.model_validate(dict(describe(words, kind)) | fields)
    return statement_of(finding, message, origin, context.store.device)


def noted_root(context: Context, folder: str | os.PathLike[str] | None) -> str | None:
    """The root of the project that `folder` is in, which the store then knows."""
    if folder is None:
        return None
    root = valid_text(project_root(os.path.abspath(os.path.expanduser(folder))))
    context.note_projects([root])
    return root


def _after_all_known(context: Context, words: str) -> datetime:
    """Now, unless this machine's clock is behind something that the person is overruling."""
    store = context.store
    related = [microseconds(statement.at) for statement in store.statements.on_topics(meaning_of(words).keys)]
    return max(now(), moment(max([store.verdicts.latest_clock(), *related]) + 1))


class Writing:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._store = context.store

    def remember(
        self,
        text: str,
        folder: str | os.PathLike[str] | None,
        *,
        kind: Kind | None = None,
        scope: Scope | None = None,
        importance: Importance | None = None,
        tags: Sequence[str] | None = None,
    ) -> Memory:
        """Add a memory that is active at once. `folder` is where it was said."""
        tags = [memory_text(tag).lower() for tag in tags] if tags else None
        statement = written_statement(
            self._context,
            text,
            "remembered",
            project=noted_root(self._context, folder),
            kind=kind,
            scope=scope,
            importance=importance,
            tags=tags,
        )
        if statement.project and matches_any(statement.project, self._context.settings.sources.excluded_folders):
            if statement.scope == "project":
                raise HabitusError(
                    f"{statement.project} is excluded, so its memories are in no pack. Add --scope user."
                )
            statement = statement.model_copy(update={"project": None})
        elif scope == "user" and self._is_walled(statement.project):
            # Asked for everywhere, so it is not held to where the person happened to be.
            statement = statement.model_copy(update={"project": None})
        return self._keep(statement)

    def remember_said(self, message: Event, start: int, end: int) -> Memory:
        """Make a memory of a stretch of a message in the journal, which is then its evidence."""
        if message.role != "human":
            raise HabitusError("Only your own words can be evidence. Add it as a new memory instead.")
        words = memory_text(message.text[start:end])
        finding = describe(words).model_copy(update={"start": start, "end": end, "score": 1.0})
        statement = statement_of(finding, message, "remembered", self._store.device)
        return self._keep(statement)

    def propose(
        self,
        text: str,
        tool: str,
        folder: str | os.PathLike[str] | None,
        *,
        kind: Kind | None = None,
        scope: Scope | None = None,
    ) -> Memory:
        """Add a model's suggestion. It is a candidate, unless the person has already said or judged the same."""
        sources = self._context.settings.sources
        excluded = folder and matches_any(os.path.abspath(folder), sources.excluded_folders)
        if self._context.paths.paused.exists() or excluded or tool in sources.exclude_tools:
            raise HabitusError("The person has paused habitus, or excluded this tool or project, so nothing was kept.")
        project = noted_root(self._context, folder)
        return self._keep(
            written_statement(self._context, text, "proposed", project=project, tool=tool, kind=kind, scope=scope)
        )

    def import_rules(self, folder: str | os.PathLike[str]) -> tuple[list[Memory], int, list[str]]:
        """Offer the lines of the person's rule files.

        Returns the new candidates, how many lines were unfit, and a line for each file that could not be read.
        """
        from habitus.targets.connect.rule_files import all_rule_files

        started, statements, unfit, problems = now(), [], 0, []
        noted_root(self._context, folder)
        places, sources = self._context.places(), self._context.settings.sources
        projects = [project for project in places.projects if not matches_any(str(project), sources.exclude_projects)]
        for file in all_rule_files(places, projects):
            if file.tool in sources.exclude_tools or matches_any(str(file.path), sources.exclude_paths):
                continue
            try:
                rules, written = file.rules(), datetime.fromtimestamp(os.stat(file.path).st_mtime, UTC)
            except (OSError, ValueError) as error:
                problems.append(f"{file.path} was not read: {getattr(error, 'strerror', error)}.")
                continue
            for rule in rules:
                try:
                    statement = written_statement(
                        self._context,
                        rule,
                        "rule_file",
                        project=file.project,
                        tool=file.tool,
                        session=valid_text(str(file.path)),
                        at=written,
                        scope="project",
                    )
                    statements.append(statement)
                except HabitusError:
                    unfit += 1
        self._store.admit(statements)
        publish(self._context)
        return [m for m in self._store.memories.learned_since(started) if m.status == "candidate"], unfit, problems

    def take_back(self, added: Sequence[Statement], displaced: Sequence[Statement] = ()) -> None:
        """Undo `remember` or `remember_said`. A rejection would also hit a memory that the words had joined."""
        with self._store.db.writing():
            self._store.statements.remove({each.key for each in added} - {each.key for each in displaced})
            self._store.admit(displaced)
            self._store.update_memories()

    def _is_walled(self, root: str | None) -> bool:
        project = root and self._context.project_of(root)
        return bool(self._context.realms_of(project)) or project in self._context.private_projects()

    def _keep(self, statement: Statement) -> Memory:
        with self._store.db.writing():
            self._store.admit([statement])
            self._store.update_memories()
            memory = self._store.memories.holding(statement.key)
        if memory is None:
            raise HabitusError("That was forgotten or purged on request, so it was not kept.")
        publish(self._context)
        return memory
