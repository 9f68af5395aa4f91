"""Takes a tool call apart into steps: each command that it runs and each file that it touches, with its folder."""

from __future__ import annotations

import os

from habitus.shell.parsing import Command, commands, program_name

_TAKING_VALUES = {
    "git": "-C -c --git-dir --work-tree -m --message -F --file --author --date -o --push-option",
    "npm": "--prefix -w --workspace -C",
    "pnpm": "--filter -F -C --dir",
    "yarn": "--cwd",
    "bun": "--cwd --filter",
    "make": "-C -f",
    "pip": "-i --index-url --extra-index-url -c -t --target",
    "uv": "--directory --project --python -p",
    "docker": "-f --file -p --project-name --env-file --profile --context",
    "docker-compose": "-f --file -p --project-name --env-file --profile",
    "kubectl": "-n --namespace --context --kubeconfig",
    "helm": "-n --namespace --kube-context",
    "aws": "--profile --region",
    "alembic": "-c -x -n",
    "gh": "-R --repo",
    "sed": "-f",
    "awk": "-F -v",
    **dict.fromkeys(("head", "tail"), "-n -c"),
    **dict.fromkeys(("grep", "egrep", "rg"), "-A -B -C -m -g -t --glob --exclude --exclude-dir --include"),
}
"""The options whose next word is their value, and so is neither a subcommand nor a file."""
_MOVING = {"git": ("-C",), "npm": ("--prefix",), "pnpm": ("-C", "--dir"), "yarn": ("--cwd",), "make": ("-C",)}
_PRINTING = frozenset({"cat", "head", "tail", "less", "more", "nl", "bat", "tac", "strings", "xxd", "get-content"})
_SEARCHING = frozenset({"grep", "egrep", "rg"})
_FILTERING = _SEARCHING | {"sed", "awk", "jq", "yq"}
"""They print from their files too, but their first operand is a pattern or a script."""
_DELETING = frozenset({"rm", "unlink", "rimraf", "del", "remove-item"})
_RUNNERS = frozenset({"npm", "pnpm", "yarn", "bun", "make", "just", "task", "rake", "composer"})
_INTERPRETERS = frozenset({"python", "python3", "node", "tsx", "ts-node", "ruby", "php", "bash", "sh", "zsh", "pwsh"})
_PATCH_MARKS = ("*** Add File: ", "*** Update File: ", "*** Move to: ", "*** Delete File: ")


class Step:
    """`kind` is `run`, with a command, or `edit`, `read`, `delete` or `commit`, with a path."""

    def __init__(self, kind: str, folder: str, path: str = "", command: Command | None = None) -> None:
        self.kind, self.command = kind, command
        self.path = _joined(folder, path) if path else ""
        self.folder = os.path.dirname(self.path) if path else folder
        """It decides which project's rules apply."""
        self.flags: list[str] = []
        self.operands: list[str] = []
        self.forms: list[tuple[str, list[str]]] = []
        """The command as each program that takes part sees it, with that one's operands."""
        self.branch: str | None = None
        """The git branch that an earlier command of the same line changed to; empty if that cannot be told."""


def steps_of_call(action: str, subject: str, folder: str) -> list[Step]:
    """`action` is `command`, `patch`, or what is done to the file that `subject` names."""
    folder = os.path.normpath(folder)
    if action == "command":
        return _steps_of_line(subject, folder)
    return [
        Step(kind, folder, path) for kind, path in (_patched(subject) if action == "patch" else [(action, subject)])
    ]


def _steps_of_line(line: str, folder: str) -> list[Step]:
    steps: list[Step] = []
    folders: dict[tuple[int, ...], str] = {(): folder}
    variables: dict[str, str] = {}
    branch = None
    for command in commands(line.replace("\r\n", "\n")):
        if not command.words:
            variables.update(each.partition("=")[::2] for each in command.setting)
        around = (command.subshells[:depth] for depth in range(len(command.subshells), -1, -1))
        here = next(folders[shell] for shell in around if shell in folders)
        step = Step("run", here, command=command)
        _sort_words(step, command, variables)
        if command.program in ("cd", "pushd", "set-location"):
            folders[command.subshells] = _joined(here, step.operands[0] if step.operands else "~")
        elif command.program == "git" and step.operands[:1] in (["checkout"], ["switch"]):
            branch = branch if "--" in command.words else "".join(step.operands[1:2])
        step.branch, step.forms = branch, _forms(step, command)
        steps.append(step)
        if not command.remote:
            steps += (Step(kind, step.folder, _filled(path, variables)) for kind, path in _files(step, command))
    return steps


def _sort_words(step: Step, command: Command, variables: dict[str, str]) -> None:
    """Fill in the step's flags and operands, and follow an option that names another folder."""
    valued, words = _TAKING_VALUES.get(command.program, "").split(), iter(command.words[1:])
    for word in words:
        if word == "--":
            step.operands += words
        elif word[:1] == "-" and len(word) > 1:
            step.flags.append(word)
            # `-am "message"` ends in an option that takes a value.
            is_message = command.program == "git" and word[1] != "-" and word[-1] == "m"
            value = next(words, "") if word in valued or is_message else ""
            if word in _MOVING.get(command.program, ()) and not (command.program == "git" and step.operands):
                step.folder = _joined(step.folder, _filled(value, variables))
        else:
            step.operands.append(_filled(word, variables))


def _forms(step: Step, command: Command) -> list[tuple[str, list[str]]]:
    program, operands = command.program, step.operands
    if program.startswith(("python3.", "pip3.")):
        program = program.partition(".")[0]
    forms = [(program.partition("@")[0], operands)]
    for wrapper in command.wrappers:
        name, *subcommand = wrapper.split()
        forms.append((name, [*subcommand, program, *operands]))
    if program in _RUNNERS:
        rest = operands[operands[:1] in (["run"], ["run-script"]) :]
        forms += [("task", rest), *((name, rest[1:]) for name in rest[:1] if program in ("pnpm", "yarn", "bun"))]
    elif program in _INTERPRETERS and operands and not {"-c", "-e", "-n", "--check"} & set(step.flags):
        script = program_name(operands[0])
        forms += [(script, operands[1:]), ("task", [script.rpartition(".")[0], *operands[1:]])]
    elif command.words and "/" in command.words[0]:
        forms.append(("task", [program.rpartition(".")[0] or program, *operands]))
    return forms


def _files(step: Step, command: Command) -> list[tuple[str, str]]:
    """What the command does to the files that it names."""
    program, operands = command.program, step.operands
    if program == "git" and operands[:1] in (["rm"], ["mv"]) and "--cached" not in step.flags:
        program, operands = operands[0], operands[1:]
    found = [("edit", path) for path in command.writes] + [("read", path) for path in command.reads]
    short = "".join(flag[1:].partition(".")[0] for flag in step.flags if flag[1] != "-")
    if program in ("sed", "perl") and ("i" in short or "--in-place" in step.flags):
        found += [("edit", path) for path in [each for each in operands if each][1:]]
    elif program in _PRINTING:
        found += [("read", path) for path in operands]
    elif program in _FILTERING and not (program in _SEARCHING and set(short) & set("qlLc")):
        found += [("read", path) for path in operands[1:]]
    elif program in _DELETING:
        found += [("delete", path) for path in operands]
    elif program in ("tee", "set-content", "add-content"):
        found += [("edit", path) for path in operands[: None if program == "tee" else 1]]
    elif program in ("cp", "mv") and len(operands) > 1:
        *sources, target = operands
        into = target.endswith("/") or target == "." or len(sources) > 1
        found += [("edit", f"{target}/{program_name(path)}" if into else target) for path in sources]
        found += [("edit", path) for path in sources if program == "mv"]
    elif program == "git" and operands[:1] in (["add"], ["commit"]):
        found += [("commit", path) for path in operands[1:] if not path.startswith(":")]
    elif program == "apply_patch":
        found += _patched(command.stdin or "".join(operands))
    return [(kind, path) for kind, path in found if path]


def _patched(patch: str) -> list[tuple[str, str]]:
    lines = (line for line in patch.splitlines() if line.startswith(_PATCH_MARKS))
    return [("delete" if line.startswith("*** Delete") else "edit", line.partition(": ")[2].strip()) for line in lines]


def _filled(word: str, variables: dict[str, str]) -> str:
    """With the value of a variable at its start, if the same line set it."""
    if word[:1] != "$":
        return word
    name, slash, rest = word[1:].partition("/")
    value = ({"HOME": "~", "PWD": ".", "(pwd)": ".", "TMPDIR": "/tmp"} | variables).get(name.strip("{}"))
    return word if value is None else ("/tmp/new" if "mktemp" in value else value) + slash + rest


def _joined(folder: str, path: str) -> str:
    return os.path.normpath(os.path.join(folder, os.path.expanduser(path)))
