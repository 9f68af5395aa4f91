"""What a tool call does, whichever program named it."""

from __future__ import annotations

import json
import re
import shlex
from typing import Any, NamedTuple

from habitus.model import Action
from habitus.sources.parsing.values import Json, dig, embedded, local_path, sequence, string

_NAMES: dict[Action, str] = {
    "command": "bash shell powershell localshell exec execcommand shellcommand runshellcommand runterminalcommand"
    " runterminalcmd runinterminal runcommand runcommands executecommand"
    " terminal executebash executecmd developershell",
    "edit": "edit multiedit write notebookedit applypatch patch replace writefile editfile create createfile strreplace"
    " searchreplace strreplaceeditor deletefile delete codeaction editedexistingfile newfilecreated applieddiff editor"
    " filedeleted replacestring multireplacestring replacestringinfile inserteditintofile editexistingfile"
    " createnewfile singlefindandreplace writetofile replaceinfile insertcontent searchandreplace"
    " fswrite replacefilecontent multireplacefilecontent developertexteditor",
    "read": "read view readfile readfiles readmanyfiles viewfile notebookread viewimage fsread",
    "search": "grep glob ls list find rg listdirectory listdir grepsearch searchfilecontent codebasesearch filesearch"
    " searchfiles searchcodebase findfiles findtextinfiles listfilestoplevel listfilesrecursive globfilesearch"
    " findpath findbyname",
    "fetch": "webfetch fetch websearch googlewebsearch fetchwebpage fetchurlcontent readurlcontent searchweb"
    " fetchwebcontent",
    "agent": "task agent spawnagent invokeagent runsubagent newtask delegatetask invokesubagent sessionsspawn",
}
_ACTIONS = {name: action for action, names in _NAMES.items() for name in names.split()}
_SUBJECTS: dict[Action, tuple[str, ...]] = {
    "command": ("command", "cmd", "commands", "CommandLine"),
    "search": ("pattern", "query", "regex", "glob_pattern"),
    "fetch": ("url", "urls", "query", "prompt"),
    "agent": ("prompt", "message", "task", "description"),
}
_PATH_FIELDS = (
    *("file_path", "filePath", "filepath", "path", "absolute_path", "notebook_path", "target_file", "targetFile"),
    *("relativeWorkspacePath", "paths", "file_paths", "files", "TargetFile", "AbsolutePath"),
)
_PATCHED = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): ([^\r\n]+)", re.MULTILINE)
_EXIT = re.compile(r"^\(?(?:Exit [Cc]ode:?|(?:Process|Command) exited with code) (-?\d{1,10})\b", re.MULTILINE)
_DECORATION = re.compile(r"_v\d$|[_-]")


class Call(NamedTuple):
    action: Action
    text: str
    paths: tuple[str, ...] = ()


def describe(name: str, arguments: Any) -> Call:
    action = _ACTIONS.get(_DECORATION.sub("", name.lower()), "other")
    given = embedded(arguments)
    if not isinstance(given, dict):
        given = {"command" if action == "command" else "input": arguments} if arguments else {}
    if action in ("edit", "read") and (paths := _paths(given)):
        return Call("read" if given.get("command") == "view" else action, " ".join(paths), paths)
    for field in _SUBJECTS.get(action, ()):
        if subject := _subject(field, given.get(field)):
            return Call(action, subject)
    return Call(action, json.dumps(given, ensure_ascii=False, default=str) if given else "")


def exit_code_in(output: str) -> int | None:
    """The status that a tool wrote into a command's output."""
    found = _EXIT.search(output)
    return int(found[1]) if found else None


def _subject(field: str, value: Any) -> str:
    words = [word for word in sequence(value) if isinstance(word, str)]
    if not words:
        return string(value)
    if field != "command":
        return "\n".join(words)
    return words[-1] if len(words) >= 3 and words[-2] in ("-c", "-lc", "-Command") else shlex.join(words)


def _paths(arguments: Json) -> tuple[str, ...]:
    for field in _PATH_FIELDS:
        if value := arguments.get(field):
            found = (local_path(dig(item, "path") or item) for item in sequence(value) or [value])
            return tuple(filter(None, found))
    patch = arguments.get("input") or arguments.get("patchText") or arguments.get("patch")
    return tuple(_PATCHED.findall(string(patch)))
