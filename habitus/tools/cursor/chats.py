"""The chats in the Cursor editor's database, whose values are rewritten in place."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from habitus.model import Permission
from habitus.sources.base import Batch, Cursor, UnreadableLogError
from habitus.sources.parsing.databases import Query, open_database, stored, tables
from habitus.sources.parsing.editors import workspace_project
from habitus.sources.parsing.streams import modified
from habitus.sources.parsing.transcript import Transcript
from habitus.sources.parsing.values import (
    Json,
    dig,
    digest,
    embedded,
    integer,
    local_path,
    mapping,
    objects,
    sequence,
    string,
)

OLDEST_CHATS = "workbench.panel.aichat.view.aichat.chatdata"
_TABLE = "cursorDiskKV"
_PAGE = f"SELECT key, CAST(value AS BLOB) FROM {_TABLE} WHERE key > ? AND key < 'composerData;' ORDER BY key LIMIT 20"
_BUBBLES = f"SELECT count(*), max(rowid) FROM {_TABLE} WHERE key > ? AND key < ?"
_LISTS = (
    "SELECT CAST(value AS TEXT) FROM ItemTable WHERE key = 'composer.composerData'"
    " OR key GLOB 'workbench.panel.composerChatViewPane*'"
)
_DECISIONS: dict[str, Permission] = {"accepted": "approved", "rejected": "denied"}


class ChatReader(Transcript):
    def __init__(self, tool: str, path: Path, query: Query, copied_keys: Callable[[str], list[str]]) -> None:
        super().__init__(tool, modified(path))
        self._path = path
        self._query = query
        self._copied_keys = copied_keys
        """The keys that a chat's transcript gave, if it was read before the chat reached the database."""
        self._settled = True

    def batches(self, cursor: Cursor) -> Iterator[Batch]:
        chats, parents = dict(cursor.get("chats", {})), dict(cursor.get("parents", {}))
        present = tables(self._query)
        if "ItemTable" in present:
            for tab in objects(dig(stored(self._query, OLDEST_CHATS), "tabs")):
                self.attempt(self._oldest, tab)
        for chat, version in self._changed(chats, parents) if _TABLE in present else []:
            start, self._settled = len(self.events), True
            self.attempt(self._chat, chat, parents.get(chat))
            if len(self.events) > start:
                if chat not in chats:
                    self.withdrawn += self._copied_keys(chat)
                given = self.withdraw_missing(chats.get(chat, (None, []))[1], start)
                chats[chat] = (version if self._settled else None, given)
            if self.full:
                yield self.batch({"chats": dict(chats), "parents": parents})
        yield self.batch({"chats": chats, "parents": parents})

    def _changed(self, chats: Json, parents: Json) -> list[tuple[str, str]]:
        """The chats to read, each with its version. Notes in `parents` which of them are sub-agents."""
        changed, key = [], "composerData:"
        while rows := self._query(_PAGE, key):
            for key, value in rows:
                chat = key.partition(":")[2]
                bubbles = self._query(_BUBBLES, f"bubbleId:{chat}:", f"bubbleId:{chat};")
                version = digest(zlib.crc32(value or b""), bubbles)
                if value and version != chats.get(chat, (None,))[0]:
                    changed.append((chat, version))
                    children = sequence(dig(embedded(value), "subagentComposerIds"))
                    parents.update(dict.fromkeys(map(str, children), chat))
        return changed

    def _chat(self, chat: str, parent: str | None) -> None:
        record = stored(self._query, f"composerData:{chat}", _TABLE)
        headers = objects(record.get("fullConversationHeadersOnly"))
        bubbles = headers or objects(record.get("conversation"))
        if record.get("isBestOfNSubcomposer") or not bubbles:
            return
        owner = parent or string(dig(record, "subagentInfo", "parentComposerId")) or chat
        owners = record if owner == chat else stored(self._query, f"composerData:{owner}", _TABLE)
        uri = mapping(dig(owners, "workspaceIdentifier", "uri"))
        self.begin(owner, local_path(uri.get("fsPath") or uri.get("path")) or self._project_of(owner))
        self.subagent = bool(parent or record.get("subagentInfo"))
        self.guess_time(record.get("createdAt"))
        writing = record.get("status") == "generating" or bool(record.get("generatingBubbleIds"))
        for number, listed in enumerate(bubbles):
            name = listed.get("bubbleId") or number
            bubble = mapping(stored(self._query, f"bubbleId:{chat}:{name}", _TABLE)) if headers else listed
            if bubble:
                self.attempt(self._bubble, digest(chat, name), listed | bubble, writing and listed is bubbles[-1])
        tokens = integer(record.get("contextTokensUsed"))
        model = dig(record, "modelConfig", "modelName")
        self.usage(digest(chat, "usage", len(bubbles), tokens), tokens, integer(record.get("contextTokenLimit")), model)

    def _bubble(self, key: str, bubble: Json, writing: bool) -> None:
        self.set_time(bubble.get("createdAt"))
        text = string(bubble.get("text"))
        if bubble.get("type") == 1:
            simulated = bubble.get("isSimulatedMsg") or dig(bubble, "grouping", "isSimulatedMsg")
            # An edited prompt keeps its id.
            self.prompt(digest(key, text), text, "other" if simulated else None)
            rules = [rule.get("name") for rule in objects(bubble.get("cursorRules"))]
            self.rules(digest(self.session, "rules", rules), rules)
        elif writing:
            self._settled = False
        else:
            self.reply(key, text)
        if summary := string(dig(embedded(bubble.get("conversationSummary")), "summary")):
            self.inject(digest(self.session, "compaction", summary), "compaction", "")
            self.inject(digest(self.session, "summary", summary), "summary", summary)
        if (tool := mapping(bubble.get("toolFormerData"))).get("name"):
            self._tool(key, tool)

    def _tool(self, call: str, tool: Json) -> None:
        status, result = tool.get("status"), embedded(tool.get("result"))
        arguments = mapping(embedded(tool.get("rawArgs"))) | mapping(embedded(tool.get("params")))
        finished = status in ("completed", "error", "cancelled")
        self._settled = self._settled and finished
        if arguments or finished:
            self.call(call, tool["name"], arguments)
        if finished:
            decision = "rejected" if dig(result, "rejected") is True else string(tool.get("userDecision"))
            self.result(
                call,
                string(dig(result, "output") or tool.get("result") or tool.get("error")),
                exit_code=integer(dig(result, "exitCodeV2") or dig(result, "exitCode")),
                failed=status != "completed",
                permission=_DECISIONS.get(decision),
            )
        elif arguments and dig(tool, "additionalData", "status") == "pending":
            self.pending(call)

    def _oldest(self, tab: Json) -> None:
        self.begin(tab.get("tabId"), workspace_project(self._path.parent))
        self.guess_time(tab.get("lastSendTime"))
        for bubble in objects(tab.get("bubbles")):
            text = string(bubble.get("text") or bubble.get("rawText"))
            say = self.prompt if bubble.get("type") == "user" else self.reply
            say(self.content_key(self.session, bubble.get("type"), text), text)

    def _project_of(self, chat: str) -> str | None:
        return next((project for project, listing in self._workspaces if chat in listing), None)

    @cached_property
    def _workspaces(self) -> list[tuple[str, str]]:
        """Each project, and the text in which its own database lists its chats. Older chats name no project."""
        found = []
        for database in self._path.parent.parent.glob("workspaceStorage/*/state.vscdb"):
            if project := workspace_project(database.parent):
                with suppress(UnreadableLogError), open_database(database) as query:
                    found.append((project, " ".join(string(value) for (value,) in query(_LISTS))))
        return found
