"""A large Claude Code history.

Replies and tool output are cut from Python's own library and make up most of the bytes, as in real logs. One word in
five of each typed message is replaced, so that a cache keyed on text gains nothing from their reuse.
"""

import json
import random
import sysconfig
from datetime import timedelta
from pathlib import Path
from pydoc_data.topics import topics

from tests.support.claude_log import START, Conversation


def typed_messages(file: Path | None) -> list[str]:
    """The `text` of each line of a JSON Lines file; by default, those of the demo history."""
    lines = (file or Path(__file__).parents[1] / "habitus/demo/history.jsonl").read_bytes().splitlines()
    records = map(json.loads, lines)
    return [r["text"] for r in records if r.get("role", "human") == "human" and r.get("set", "natural") == "natural"]


def write_history(home: Path, megabytes: float, messages: list[str]) -> int:
    """Returns how many typed messages it holds."""
    chance = random.Random(1)
    words = [word for message in messages for word in message.split() if word.isalpha() and len(word) > 5]
    library = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    code, prose = "".join(path.read_text(encoding="utf-8") for path in library), "".join(topics.values())

    def cut(text: str, mean: int) -> str:
        start = chance.randrange(len(text))
        return text[start : start + 40 + int(chance.expovariate(1 / mean))]

    size = typed = number = 0
    while size < megabytes * 1e6:
        log = Conversation(home, f"project-{number % 12}", str(number), START + timedelta(hours=2 * number))
        for _ in range(chance.randint(2, 24)):
            parts = chance.choice(messages).split(" ")
            log.human(" ".join(chance.choice(words) if chance.random() < 0.2 else part for part in parts))
            typed += 1
            for _ in range(chance.randint(0, 10)):
                file = f"{log.cwd}/{chance.choice(library).name}"
                if chance.random() < 0.5:
                    log.tool("Read", {"file_path": file}, cut(code, 5000))
                else:
                    log.tool("Bash", {"command": f"grep -n {chance.choice(words)} {file}"}, cut(code, 1200))
            log.assistant(cut(prose, 700))
        size, number = size + log.path.stat().st_size, number + 1
    return typed
