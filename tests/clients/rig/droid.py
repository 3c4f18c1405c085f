"""Drives `droid exec` on custom models, which need no account, and builds calls to its tools."""

import json

from . import programs
from .scenario import Scenario
from .wire import Call, Json, call

# An OpenAI model is given ApplyPatch in place of Create and Edit.
SONNET, OPUS, GPT = "claude-sonnet-5", "claude-opus-5", "gpt-5.3-codex"


class Droid:
    """Puts `droid` on the scenario's PATH, pointed at its model. gate is not installed yet."""

    def __init__(self, scenario: Scenario, **settings: object) -> None:
        self._scenario = scenario
        (scenario.bin / "droid").symlink_to(programs.DROID.path)
        url = scenario.model.url
        endpoints = [
            (SONNET, "anthropic", url),
            (OPUS, "anthropic", url),
            (GPT, "openai", f"{url}/v1"),
        ]
        models = [
            {
                "model": name,
                "displayName": name,
                "provider": kind,
                "baseUrl": base,
                "apiKey": "dummy",
            }
            for name, kind, base in endpoints
        ]
        defaults = {"model": f"custom:{SONNET}-0"}
        usual = {"customModels": models, "sessionDefaultSettings": defaults}
        scenario.write("~/.factory/settings.json", {**usual, **settings})

    def register(self) -> None:
        self._scenario.gate("register", "--harness", "droid")

    def install_plugin(self) -> None:
        source = self._scenario.marketplace()
        self._scenario.execute("droid", "plugin", "marketplace", "add", source)
        self._scenario.execute("droid", "plugin", "install", "gate@gate", "--scope", "user")

    def ask(
        self, prompt: str, *flags: str, model: str = SONNET, status: int | None = 0
    ) -> list[Json]:
        """Run `droid exec` to its end, and return the events that it printed."""
        argv = ["droid", "exec", "--auto", "high", "-m", f"custom:{model}", "-o", "stream-json"]
        done = self._scenario.execute(*argv, *flags, stdin=prompt, status=status)
        return [json.loads(line) for line in done.stdout.splitlines()]

    @staticmethod
    def shell(command: str) -> Call:
        risk = {"riskLevel": "low", "riskLevelReason": "A scratch repository"}
        return call("Execute", command=command, summary="Run a command", **risk)

    def write(self, name: str, content: str) -> Call:
        return call("Create", file_path=str(self._scenario.path(name)), content=content)

    @staticmethod
    def patch(body: str) -> Call:
        return Call("ApplyPatch", f"*** Begin Patch\n{body}\n*** End Patch\n")

    @staticmethod
    def agent(script: str, **fields: object) -> Call:
        """A launch. Hooks see it, but without an account the agent itself cannot start."""
        usual = {"subagent_type": "worker", "description": script, "prompt": f"[[{script}]]"}
        return Call("Task", {**usual, "await": True, **fields})
