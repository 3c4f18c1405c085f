"""Drives `codex exec` on a custom provider, and builds calls to its tools."""

import json

from . import programs
from .scenario import Scenario
from .wire import Call, Json, call

CONFIG = """\
model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
"""


class Codex:
    """Puts `codex` on the scenario's PATH, pointed at its model. gate is not installed yet."""

    def __init__(self, scenario: Scenario) -> None:
        self._scenario = scenario
        (scenario.bin / "codex").symlink_to(programs.CODEX.path)
        scenario.env["SCRIPTED_KEY"] = "dummy"
        scenario.write("~/.codex/config.toml", CONFIG.format(url=scenario.model.url))

    def register(self) -> None:
        self._scenario.gate("register", "--harness", "codex")
        self.trust_hooks()

    def trust_hooks(self) -> None:
        """Record what the person's review of the scratch home's hooks would."""
        with self._scenario.path("~/.codex/config.toml").open("a") as config:
            for hook in self.hooks():
                config.write(f"\n[hooks.state.{json.dumps(hook['key'])}]\n")
                config.write(f"trusted_hash = {json.dumps(hook['currentHash'])}\n")

    def hooks(self) -> list[Json]:
        """The hooks that Codex has loaded, trusted or not."""
        server = self._scenario.start("codex", "app-server")
        assert server.stdin and server.stdout
        messages = [
            {
                "id": 0,
                "method": "initialize",
                "params": {"clientInfo": {"name": "t", "version": "1"}},
            },
            {"method": "initialized"},
            {"id": 1, "method": "hooks/list", "params": {"cwds": [str(self._scenario.repo)]}},
        ]
        print(*map(json.dumps, messages), sep="\n", file=server.stdin, flush=True)
        answer = next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == 1)
        server.communicate()
        return list(answer["result"]["data"][0]["hooks"])

    def ask(
        self, prompt: str, *flags: str, model: str = "gpt-5.5", status: int | None = 0
    ) -> list[Json]:
        """Run `codex exec` to its end, and return the events that it printed."""
        argv = ["codex", "exec", "--json", "--sandbox", "danger-full-access", "--model", model]
        done = self._scenario.execute(*argv, *flags, "-", stdin=prompt, status=status)
        return [json.loads(line) for line in done.stdout.splitlines()]

    @staticmethod
    def shell(command: str) -> Call:
        return call("exec_command", cmd=command)

    @staticmethod
    def patch(body: str) -> Call:
        return Call("apply_patch", f"*** Begin Patch\n{body}\n*** End Patch\n")

    @staticmethod
    def agent(script: str, **fields: object) -> Call:
        """A launch by the tool that current models, such as gpt-6-sol, are given."""
        usual = {"task_name": script, "message": f"[[{script}]]", "fork_turns": "none"}
        return Call("spawn_agent", {**usual, **fields}, "collaboration")

    @staticmethod
    def wait() -> Call:
        return Call("wait_agent", {"timeout_ms": 120_000}, "collaboration")
