#!/usr/bin/env python3
"""Run a real AI command-line client against mock_model.py, with no account or network.

The client gets a cleared environment, HOME=--home, a dummy key and a loopback-only
network namespace. It is set up by flags and variables (Gemini also needs one new
file), so existing settings and rule files stay as they are.
Arguments after `--` go to the client.

Exit status: the client's; 2 usage, 3 script not played through, 77 no namespace, 124 timeout.
"""

from __future__ import annotations

import argparse
import fcntl
import json
import os
import shlex
import shutil
import socket
import struct
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

sys.dont_write_bytecode = True
from mock_model import MockModel  # noqa: E402

KEY = "dummy-key"
Launch = tuple[list[str], dict[str, str]]  # client arguments, client environment


@dataclass
class Run:
    url: str
    home: Path
    cwd: Path
    scratch: Path  # deleted after the run
    prompt: str | None  # None: the client's interactive screen
    resume: bool
    model: str | None
    extra: list[str]

    def headless(self, *flags: str) -> list[str]:
        return [] if self.prompt is None else [*flags, self.prompt]

    def model_flag(self) -> list[str]:
        return ["--model", self.model] if self.model else []

    def resumed(self, *flags: str) -> list[str]:
        return list(flags) if self.resume else []


def claude(run: Run) -> Launch:
    args = [*run.model_flag(), *run.resumed("--continue"), *run.extra]
    return args + run.headless("--print", "--"), {
        "ANTHROPIC_BASE_URL": run.url,
        "ANTHROPIC_AUTH_TOKEN": KEY,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_AUTOUPDATER": "1",
    }


def codex(run: Run) -> Launch:
    provider = f'{{name="Mock",base_url="{run.url}/v1",env_key="MOCK_API_KEY",wire_api="responses"}}'
    args = [] if run.prompt is None else ["exec", "--skip-git-repo-check"]
    args += [
        "-c",
        "model_provider=mock",
        "-c",
        f"model_providers.mock={provider}",
        "-c",
        "check_for_update_on_startup=false",
        "-c",
        "analytics.enabled=false",
        *run.model_flag(),
        *run.extra,
    ]
    return args + run.resumed("resume", "--last") + run.headless("--"), {"MOCK_API_KEY": KEY}


def gemini(run: Run) -> Launch:
    # The auth type has no flag or variable, so it goes in a settings file that does not exist yet.
    files = [folder / ".gemini/settings.json" for folder in (run.home, run.cwd)]
    if not any(file.exists() and "gemini-api-key" in file.read_text(encoding="utf-8") for file in files):
        free = next((file for file in files if not file.exists()), None)
        if free is None:
            raise SystemExit(f"run_client: set security.auth.selectedType to gemini-api-key in {files[0]}")
        free.parent.mkdir(exist_ok=True)
        free.write_text(
            json.dumps(
                {
                    "security": {"auth": {"selectedType": "gemini-api-key"}},
                    "privacy": {"usageStatisticsEnabled": False},
                    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
                }
            )
        )
    args = ["--model", run.model or "gemini-2.5-pro", *run.resumed("--resume", "latest"), *run.extra]
    return args + run.headless("--prompt"), {
        "GEMINI_API_KEY": KEY,
        "GOOGLE_GEMINI_BASE_URL": run.url,
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
    }


def opencode(run: Run) -> Launch:
    model = run.model or "mock-model"
    config = {
        "model": f"mock/{model}",
        "autoupdate": False,
        "provider": {
            "mock": {
                "npm": "@ai-sdk/openai-compatible",
                "options": {"baseURL": f"{run.url}/v1", "apiKey": KEY},
                "models": {model: {"limit": {"context": 200_000, "output": 8_000}}},
            }
        },
    }
    args = ([] if run.prompt is None else ["run"]) + run.resumed("--continue") + run.extra
    return args, {
        "OPENCODE_CONFIG_CONTENT": json.dumps(config),
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
        "npm_config_offline": "true",
    }


def aider(run: Run) -> Launch:
    model = f"openai/{run.model or 'gpt-4o'}"
    metadata = run.scratch / "models.json"  # without it, aider tries to download a price list
    limits = {"max_input_tokens": 128_000, "litellm_provider": "openai", "mode": "chat"}
    metadata.write_text(json.dumps({model: limits}))
    args = [
        "--model",
        model,
        "--weak-model",
        model,
        "--editor-model",
        model,
        "--model-metadata-file",
        str(metadata),
        "--no-check-update",
        "--no-analytics",
        "--no-show-release-notes",
        "--no-show-model-warnings",
        "--no-gitignore",
        "--map-tokens",
        "0",
    ]
    return args + run.resumed("--restore-chat-history") + run.extra + run.headless("--message"), {
        "OPENAI_API_BASE": f"{run.url}/v1",
        "OPENAI_API_KEY": KEY,
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    }


def qwen(run: Run) -> Launch:
    return ["--auth-type", "openai", *run.resumed("--continue"), *run.extra, *run.headless("--prompt")], {
        "OPENAI_BASE_URL": f"{run.url}/v1",
        "OPENAI_API_KEY": KEY,
        "OPENAI_MODEL": run.model or "qwen3-coder-plus",
        "QWEN_USAGE_STATISTICS_ENABLED": "false",
    }


def copilot(run: Run) -> Launch:
    return ["--no-auto-update", *run.resumed("--continue"), *run.extra, *run.headless("--prompt")], {
        "COPILOT_PROVIDER_BASE_URL": f"{run.url}/v1",
        "COPILOT_PROVIDER_API_KEY": KEY,
        "COPILOT_MODEL": run.model or "gpt-4.1",
        "COPILOT_OFFLINE": "true",
    }


def kilo(run: Run) -> Launch:
    args, env = opencode(run)
    return args, {name.replace("OPENCODE_", "KILO_"): value for name, value in env.items()}


def _provider(run: Run) -> dict[str, object]:
    """The mock, as Pi and OpenClaw describe a provider."""
    model = {"id": "mock-model", "name": "Mock", "contextWindow": 200_000, "maxTokens": 8_000}
    return {"baseUrl": f"{run.url}/v1", "api": "openai-completions", "apiKey": KEY, "models": [model]}


def pi(run: Run) -> Launch:
    # The address changes with each run, and has no flag or variable.
    (run.home / ".pi/agent").mkdir(parents=True, exist_ok=True)
    (run.home / ".pi/agent/models.json").write_text(json.dumps({"providers": {"mock": _provider(run)}}))
    args = ["--provider", "mock", "--model", "mock-model", *run.resumed("--continue"), *run.extra]
    return args + run.headless("--print"), {"PI_OFFLINE": "1"}


def hermes(run: Run) -> Launch:
    args = ["chat", "--provider", "custom", "--model", "mock-model", *run.resumed("--continue"), *run.extra]
    return args + run.headless("--quiet", "--query"), {
        "CUSTOM_BASE_URL": f"{run.url}/v1",
        "OPENAI_BASE_URL": f"{run.url}/v1",
        "OPENAI_API_KEY": KEY,
    }


def openclaw(run: Run) -> Launch:
    own = run.home / ".openclaw/openclaw.json"
    config = json.loads(own.read_text(encoding="utf-8")) if own.exists() else {}
    config |= {"models": {"providers": {"mock": _provider(run)}}}
    config |= {"agents": {"defaults": {"model": {"primary": "mock/mock-model"}, "skipBootstrap": True}}}
    (run.scratch / "openclaw.json").write_text(json.dumps(config))
    args = ["tui", "--local"] if run.prompt is None else ["agent", "--local", "--agent", "main"]
    return args + run.extra + run.headless("--message"), {
        "OPENCLAW_CONFIG_PATH": str(run.scratch / "openclaw.json"),
        "OPENCLAW_STATE_DIR": str(own.parent),
    }


CLIENTS: dict[str, Callable[[Run], Launch]] = {
    fn.__name__: fn for fn in (claude, codex, gemini, opencode, aider, qwen, copilot, kilo, pi, hermes, openclaw)
}


def unshare_command() -> list[str] | None:
    """The best `unshare` that works here. A PID namespace ends whatever the client leaves running."""
    if not shutil.which("unshare"):
        return None
    for user in ([], ["--map-root-user"]):
        for pid in (["--pid", "--fork", "--kill-child", "--mount-proc"], []):
            command = ["unshare", "--net", *user, *pid]
            if subprocess.run([*command, "true"], capture_output=True, check=False).returncode == 0:
                return command
    return None


def loopback_up() -> None:
    """`ip link set lo up`, without needing iproute2."""
    siocsifflags, up_loopback_running = 0x8914, 0x49
    with socket.socket() as sock:
        fcntl.ioctl(sock, siocsifflags, struct.pack("16sH22x", b"lo", up_loopback_running))


def launch(args: argparse.Namespace, extra: list[str], server: MockModel, scratch: Path) -> int:
    prefix, home, cwd = args.prefix.resolve(), args.home.resolve(), args.cwd.resolve()
    home.mkdir(parents=True, exist_ok=True)
    run = Run(server.url, home, cwd, scratch, args.prompt, args.resume, args.model, extra)
    flags, client_env = CLIENTS[args.client](run)
    path = [prefix / args.client / "node_modules/.bin", *args.path]
    path += [Path(node).parent] if (node := shutil.which("node")) else []
    env = {
        "HOME": str(home),
        "PWD": str(cwd),
        "USER": "dev",
        "SHELL": "/bin/bash",
        "LANG": "C.UTF-8",
        "TERM": "xterm-256color" if args.interactive else "dumb",
        "TMPDIR": str(scratch),
        "PATH": os.pathsep.join([*(os.path.abspath(p) for p in path), "/usr/bin", "/bin"]),
        **client_env,
        **dict(item.split("=", 1) for item in args.env),
    }
    if args.through:
        # The command finds the client on its PATH, with the options that lead it to the mock.
        shim = scratch / "bin" / args.client
        shim.parent.mkdir()
        shim.write_text(f'#!/bin/sh\nexec {shlex.quote(str(prefix / "bin" / args.client))} "$@" {shlex.join(flags)}\n')
        shim.chmod(0o700)
        env["PATH"] = f"{shim.parent}{os.pathsep}{env['PATH']}"
        return subprocess.run(shlex.split(args.through), cwd=cwd, env=env, input=b"", check=False).returncode
    # OpenCode wraps a prompt argument in quotes, so it reads the prompt from stdin.
    stdin = None if args.interactive else args.prompt.encode() if args.client in ("opencode", "kilo") else b""
    try:
        return subprocess.run(
            [str(prefix / "bin" / args.client), *flags],
            cwd=cwd,
            env=env,
            input=stdin,
            timeout=None if args.interactive else args.timeout,
            check=False,
        ).returncode
    except subprocess.TimeoutExpired:
        print(f"run_client: {args.client} timed out", file=sys.stderr)
        return 124


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("client", choices=CLIENTS)
    parser.add_argument("--prefix", type=Path, required=True, help="the folder given to install.sh")
    parser.add_argument("--home", type=Path, required=True)
    parser.add_argument("--cwd", type=Path, required=True)
    mode = parser.add_mutually_exclusive_group(required=True)
    mode.add_argument("--prompt", help="run one headless turn")
    mode.add_argument("--interactive", action="store_true", help="open the client's own screen (for tmux)")
    mode.add_argument("--through", metavar="COMMAND", help="run this, which itself runs the client")
    parser.add_argument("--script", type=Path, help="JSON list of model replies")
    parser.add_argument("--requests", type=Path, help="append each model request to this JSONL file")
    parser.add_argument("--resume", action="store_true", help="continue the latest session in --cwd")
    parser.add_argument("--model")
    parser.add_argument("--env", action="append", default=[], metavar="NAME=VALUE")
    parser.add_argument("--path", action="append", default=[], metavar="DIR", help="add to the client's PATH")
    parser.add_argument("--timeout", type=float, default=120, help="seconds, for a headless turn")
    parser.add_argument("--no-namespace", action="store_true", help="the caller has already cut off the network")
    parser.add_argument("--inside", action="store_true", help=argparse.SUPPRESS)
    split = argv.index("--") if "--" in argv else len(argv)
    args = parser.parse_args(argv[:split])
    if not (args.prefix / "bin" / args.client).exists():
        parser.error(f"{args.client} is not installed; run: install.sh {args.prefix} {args.client}")
    if not args.cwd.is_dir():
        parser.error(f"--cwd {args.cwd} is not a directory")
    if not all("=" in item for item in args.env):
        parser.error("--env takes NAME=VALUE")

    if args.inside:
        loopback_up()
    elif not args.no_namespace:
        unshare = unshare_command()
        if unshare is None:
            print("run_client: cannot make a network namespace here (see --no-namespace)", file=sys.stderr)
            return 77
        os.execvpe(
            "unshare",
            [*unshare, sys.executable, os.path.abspath(__file__), "--inside", *argv],
            {"PATH": os.environ.get("PATH", os.defpath), "LANG": "C.UTF-8"},
        )

    try:
        if args.requests:
            args.requests.touch()
        server = MockModel(args.script, args.requests, toolless=args.client == "aider")
    except (OSError, ValueError) as error:
        parser.error(str(error))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        status = launch(args, argv[split + 1 :], server, Path(scratch))
    problems = server.errors + ([f"{len(server.steps)} script step(s) not played"] if server.steps else [])
    for problem in problems:
        print(f"run_client: {problem}", file=sys.stderr)
    return status or (3 if problems else 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
