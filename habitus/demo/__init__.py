"""A small invented history, for seeing what habitus does without any logs."""

from __future__ import annotations

import json
from pathlib import Path

from habitus.core.facade import Habitus
from habitus.ingest.reports import Progress, Report, no_progress
from habitus.system.files import private_folder

PROJECT = "shop"


def load_demo(habitus: Habitus, folder: Path, progress: Progress = no_progress) -> Report:
    """Read the history as if its projects, `PROJECT` among them, lay in `folder`."""
    lines = [json.loads(line) for line in Path(__file__).with_name("history.jsonl").read_bytes().splitlines()]
    placed = [line | {"project": str(private_folder(folder / line["project"]))} for line in lines]
    feed = folder / "history.jsonl"
    feed.write_text("".join(json.dumps(line) + "\n" for line in placed), encoding="utf-8")
    return habitus.syncing.import_logs(feed, progress)
