"""What the benchmarks share: a throw-away home, and the time and memory of whole processes."""

import compileall
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parents[1]))

HABITUS = [sys.executable, "-m", "habitus"]
_TOOL_VARIABLES = ("CLAUDE", "CODEX_", "GEMINI_", "QWEN_", "COPILOT_", "OPENCODE_", "CURSOR_", "CLINE_", "CONTINUE_")


@contextmanager
def throw_away_home() -> Iterator[Path]:
    """For this process and its children. Only the model cache is shared."""
    # An installed package has its bytecode, which PYTHONDONTWRITEBYTECODE would leave stale in a checkout.
    compileall.compile_dir(Path(__file__).parents[1] / "habitus", quiet=1)
    before, folder_before = dict(os.environ), Path.cwd()
    os.environ.setdefault("HF_HOME", str(Path.home() / ".cache/huggingface"))
    with tempfile.TemporaryDirectory() as folder:
        for name in [name for name in os.environ if name.startswith((*_TOOL_VARIABLES, "AIDER_", "XDG_", "HABITUS_"))]:
            del os.environ[name]
        os.environ.update(HOME=folder, USERPROFILE=folder, HABITUS_HOME=f"{folder}/habitus")
        os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
        os.chdir(folder)
        try:
            yield Path(folder)
        finally:
            os.chdir(folder_before)
            os.environ.clear()
            os.environ.update(before)


def megabytes(process: psutil.Process) -> float:
    """Resident, with its children."""
    total = 0
    with suppress(psutil.Error):
        for each in (process, *process.children(recursive=True)):
            total += each.memory_info().rss
    return total / 1e6


def processor_seconds() -> float:
    """Of the children that have ended, with theirs."""
    return os.times().children_user + os.times().children_system


def measured(command: Sequence[str]) -> tuple[float, float, float]:
    """Seconds, seconds of processor time, and peak megabytes."""
    started, used, peak = time.perf_counter(), processor_seconds(), 0.0
    process = psutil.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        peak = max(peak, megabytes(process))
        time.sleep(0.2)
    if process.returncode:
        raise RuntimeError(f"{' '.join(command)} ended with status {process.returncode}")
    return time.perf_counter() - started, processor_seconds() - used, peak


def median_seconds(*arguments: str, runs: int = 7, before: Callable[[int], object] = lambda run: None) -> float:
    times = []
    for run in range(runs):
        before(run)
        started = time.perf_counter()
        subprocess.run([*HABITUS, *arguments], capture_output=True, check=True)
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def size_of(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


def report(name: str, value: float, unit: str) -> None:
    print(f"{name:<56} {value:>9.2f} {unit}", flush=True)
