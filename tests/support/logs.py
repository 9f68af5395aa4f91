"""Reading logs as the journal does: with cursors, the first event for each key, less what is withdrawn."""

import json
import shutil
from collections import Counter
from pathlib import Path

from habitus.places import Places
from habitus.sources.registry import all_sources, logs_under

SAMPLES = Path(__file__).parent.parent / "samples"
SAMPLE_NAMES = sorted(folder.name for folder in SAMPLES.iterdir() if (folder / "expected.json").exists())


def copy_sample(name, home):
    shutil.copytree(SAMPLES / name, home, dirs_exist_ok=True)
    return json.loads((home / "expected.json").read_text(encoding="utf-8"))["human"]


def write_lines(path, *records, mode="a"):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open(mode, encoding="utf-8", newline="") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)
    return path


def write_json(path, document):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(document, indent=2), encoding="utf-8")
    return path


class Reading:
    def __init__(self, home, platform="linux", **variables):
        self.places = Places(home, variables, platform, (home / "shop", home / "projects/shop"))
        self.cursors, self.kept, self.skipped, self.given = {}, {}, Counter(), 0

    def found(self):
        roots = [(source, root) for source in all_sources().values() for root in source.roots(self.places)]
        return [(source, path) for source, root in roots if root.exists() for path in source.find(root)]

    def sync(self):
        downloads = self.places.home / "Downloads"
        for source, path in logs_under(downloads) if downloads.exists() else self.found():
            self.read(source, path)
        return self

    def load(self, path):
        for source, log in logs_under(path):
            self.read(source, log)
        return self

    def read(self, source, path):
        for batch in source.read(path, self.cursors.get(path), self.places):
            self.cursors[path] = json.loads(json.dumps(batch.cursor))
            self.skipped += batch.skipped
            self.given += len(batch.events)
            for event in batch.events:
                self.kept.setdefault(event.key, event)
            for key in batch.withdrawn:
                self.kept.pop(key, None)

    @property
    def events(self):
        return sorted(self.kept.values(), key=lambda event: event.at)

    @property
    def human(self):
        return [event.text for event in self.events if event.role == "human"]

    def injected(self, injection):
        return [event for event in self.events if event.injection == injection]

    @property
    def calls(self):
        """Each call's action and text, with the exit status and the person's answer."""
        steps = {}
        for event in self.events:
            if event.role == "tool_call":
                steps[event.call] = [event.action, event.text, None, event.permission]
            elif event.role == "tool_result" and event.call in steps:
                steps[event.call][2:] = event.exit_code, event.permission
        return [tuple(step) for step in steps.values()]
