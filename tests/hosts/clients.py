"""Fixtures for the real agent programs: pinned copies with a dummy key, against the scripted model of model.py.

    class Example(ClientCase):
        def test_it(self):
            self.use("claude")
            self.serve({"shell": FIX}, {"say": "Done."})
            self.cli("run", OBJECTIVE, "--check", CHECK, "--agent", "claude")

Each test has a network namespace of its own, with loopback alone. `raphael` and all that it starts run in it.
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

import pytest

import harness
from harness import BINARY, Case, Process
from model import USAGE
from tools import npm_tools

PATIENCE = 240  # seconds: these programs are slow to start, and to give up
PORT = 8911
URL = f"http://127.0.0.1:{PORT}"
TOKENS_PER_REPLY = USAGE["input"] + USAGE["output"]

CODEX_CONFIG = f"""model_provider = "scripted"

[model_providers.scripted]
name = "scripted"
base_url = "{URL}/v1"
wire_api = "responses"
env_key = "SCRIPTED_KEY"
"""
CLAUDE_STATE = {
    "hasCompletedOnboarding": True,
    "theme": "dark",
    "customApiKeyResponses": {"approved": ["dummy"], "rejected": []},
}
OPENCODE_CONFIG = {
    "model": "scripted/model",
    "provider": {
        "scripted": {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{URL}/v1", "apiKey": "dummy"},
            "models": {
                "model": {
                    "cost": {"input": 1, "output": 2, "cache_read": 0.1},
                    "limit": {"context": 100_000, "output": 32_000},  # without one, it sends no cost over ACP
                },
                "other": {},
            },
        }
    },
}
GEMINI_SETTINGS = {
    "model": {"name": "gemini-2.5-flash"},
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False},
}

# For each program: its environment, and its files under HOME.
CLIENTS = {
    "claude": (
        {"ANTHROPIC_BASE_URL": URL, "ANTHROPIC_API_KEY": "dummy", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"},
        {".claude.json": json.dumps(CLAUDE_STATE)},
    ),
    "codex": ({"SCRIPTED_KEY": "dummy"}, {".codex/config.toml": CODEX_CONFIG}),
    "dsh": ({"DEEPSEEK_BASE_URL": URL, "DEEPSEEK_API_KEY": "dummy"}, {}),
    "opencode": (
        {"OPENCODE_DISABLE_MODELS_FETCH": "1", "OPENCODE_DISABLE_AUTOUPDATE": "1", "npm_config_offline": "true"},
        {".config/opencode/opencode.json": json.dumps(OPENCODE_CONFIG)},
    ),
    "gemini": (
        {"GOOGLE_GEMINI_BASE_URL": URL, "GEMINI_API_KEY": "dummy"},
        {".gemini/settings.json": json.dumps(GEMINI_SETTINGS)},
    ),
}
NEED_NEWER_NODE = {"dsh", "gemini"}


@pytest.mark.skipif(sys.platform != "linux", reason="network namespaces are Linux's")
class ClientCase(Case):
    def setUp(self):
        # Not in /tmp: Codex's sandbox leaves that open to writes, and dsh's hides what is in it.
        with mock.patch.object(tempfile, "tempdir", "/var/tmp"):
            super().setUp()
        self.enterContext(mock.patch.object(harness, "PATIENCE", PATIENCE))
        self.requests_log = self.out / "requests.jsonl"
        self.requests_log.touch()
        self.model = None
        as_root = os.geteuid() == 0
        unshare = ["unshare", "--net"] if as_root else ["unshare", "--net", "--map-current-user", "--keep-caps"]
        ip = shutil.which("ip", path=f"{os.defpath}:/sbin:/usr/sbin")
        holder = self.hold([*unshare, "sh", "-c", f"{ip} link set lo up && echo up && exec cat"])
        user = [] if as_root else ["--user", "--preserve-credentials"]
        # The words that run a command in this test's network.
        self.inside = ["nsenter", f"--target={holder.pid}", *user, "--net"]
        self.isolate(BINARY)

    def isolate(self, binary):
        self.binary = self.script("isolated-raphael", f'exec {shlex.join([*self.inside, str(binary)])} "$@"')

    def hold(self, argv, line=""):
        """Start a process that takes a line, prints one when it is ready, and lives until its stdin closes."""
        process = subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=self.env, text=True)
        self.addCleanup(self.release, process)
        print(line, file=process.stdin, flush=True)
        self.assertTrue(process.stdout.readline(), f"cannot start {shlex.join(argv)}")
        return process

    @staticmethod
    def release(process):
        process.stdin.close()
        process.stdout.close()
        process.wait()

    def link(self, name, tools):
        path = self.out / "bin" / name
        path.unlink(missing_ok=True)
        path.symlink_to(npm_tools(tools) / "node_modules" / ".bin" / name)

    def use(self, name):
        """Put the real program on PATH, set up to ask the scripted model."""
        variables, files = CLIENTS[name]
        self.link(name, name)
        if name in NEED_NEWER_NODE:
            self.link("node", "node")
        elif not (self.out / "bin" / "node").exists():
            (self.out / "bin" / "node").symlink_to(shutil.which("node"))
        self.env.update(variables)
        for path, text in files.items():
            (self.home / path).parent.mkdir(parents=True, exist_ok=True)
            (self.home / path).write_text(text)

    def serve(self, *steps):
        """Start the model on these steps, in place of an earlier one. Until then, connections are refused."""
        if self.model:
            self.release(self.model)
        server = [sys.executable, "-B", str(Path(__file__).with_name("model.py")), str(PORT), str(self.requests_log)]
        self.model = self.hold([*self.inside, *server], json.dumps(steps))

    def spawn(self, *argv, stdin="", cwd=None, env=None):
        """Start any program, such as a client or tmux, in this test's network and environment."""
        place = {"cwd": cwd or self.project, "env": {**self.env, **(env or {})}}
        process = Process([*self.inside, *map(str, argv)], self.streams, stdin, **place)
        self.addCleanup(process.kill)
        return process

    @property
    def requests(self):
        """Each request so far: its "path" and "body", and the "step" that answered it."""
        return [json.loads(line) for line in self.requests_log.read_text().split("\n")[:-1]]

    def model_saw(self, text):
        return any(json.dumps(text)[1:-1] in json.dumps(request["body"]) for request in self.requests)
