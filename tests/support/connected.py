"""A machine whose tools can be connected, and whose hooks can be run, without a store."""

import json
import os
import subprocess
from pathlib import Path

from habitus.config import settings_of
from habitus.places import Places
from habitus.system.paths import Paths
from habitus.targets.connect.connections import Connections
from habitus.targets.wiring import Wiring, command_line


class Machine:
    def __init__(self, home, *, env=None, platform="linux", store="habitus", spaces=None, **settings):
        self.home, self.paths = home, Paths(home / store)
        self.places = Places(home, env or {}, platform)
        self.connections = Connections(self.paths, settings_of(settings), self.places, spaces)

    def connect(self, *tools):
        for tool in tools:
            self.connections.apply(self.connections.plan_connect(tool))

    def disconnect(self, tool):
        self.connections.apply(self.connections.plan_disconnect(tool))

    def publish(self, *memories, roots=None, new=0, waiting=0, remotes=None):
        roots = roots or {memory.project: memory.project for memory in memories if memory.project}
        return self.connections.publish(memories, roots, new=new, waiting=waiting, remotes=remotes)

    def write(self, name, content):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def read(self, name):
        return (self.home / name).read_text(encoding="utf-8")

    def theirs(self):
        """Every file and folder but our own, with its bytes and its mode."""
        paths = (path for path in self.home.rglob("*") if not path.is_relative_to(self.paths.home))
        return {path: (path.is_file() and path.read_bytes(), path.lstat().st_mode) for path in paths}

    def holding(self, words):
        return [path for path in self.home.rglob("*") if path.is_file() and words.encode() in path.read_bytes()]

    def hook(self, tool, event, stdin=None, folder=None, **fields):
        """Run the registered command as a tool does, through a shell with nothing on its PATH."""
        arguments = Wiring(tool, self.paths, self.places).hook_arguments(event)
        command = command_line(arguments, "cmd" if os.name == "nt" else "sh")
        stdin = json.dumps(fields, default=str).encode() if stdin is None else stdin
        env = {"PATH": "", "HOME": str(self.home), "PYTHONPATH": str(folder or Path.cwd())}
        env |= {name: os.environ[name] for name in ("SYSTEMROOT", "USERPROFILE") if name in os.environ}
        done = subprocess.run(command, shell=True, input=stdin, capture_output=True, env=env, cwd=folder, check=False)
        assert (done.returncode, done.stderr) == (0, b"")
        return json.loads(done.stdout)
