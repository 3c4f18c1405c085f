"""Drives Claude Code, headless or in a terminal, and builds calls to its tools."""

import json
from pathlib import Path

from . import programs
from .scenario import Scenario
from .terminal import Terminal
from .wire import Call, Json, call

DUMMY_KEY = "dummy-key-for-the-scripted-model"
TOOLS = "Agent,Bash,CronCreate,Edit,Monitor,NotebookEdit,Read,SendMessage,Skill,Workflow,Write"


class Claude:
    """Puts `claude` on the scenario's PATH, pointed at its model. gate is not installed yet."""

    def __init__(self, scenario: Scenario, client: programs.Client = programs.CLAUDE) -> None:
        self._scenario = scenario
        (scenario.bin / "claude").symlink_to(client.path)
        scenario.env.update(
            ANTHROPIC_API_KEY=DUMMY_KEY,
            ANTHROPIC_BASE_URL=scenario.model.url,
            CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1",
            CLAUDE_CODE_TMPDIR=str(scenario.temp),
            DISABLE_AUTOUPDATER="1",
            DISABLE_ERROR_REPORTING="1",
            DISABLE_TELEMETRY="1",
        )
        first_run_answers = {
            "hasCompletedOnboarding": True,
            "theme": "dark",
            "customApiKeyResponses": {"approved": [DUMMY_KEY[-20:]], "rejected": []},
            "projects": {str(scenario.repo): {"hasTrustDialogAccepted": True}},
        }
        scenario.write("~/.claude.json", first_run_answers)
        scenario.path("~/.claude").mkdir(exist_ok=True)

    def register(self) -> None:
        self._scenario.gate("register")

    def install_plugin(self) -> None:
        source = self._scenario.marketplace()
        self._scenario.execute("claude", "plugin", "marketplace", "add", source)
        self._scenario.execute("claude", "plugin", "install", "gate@gate")

    def ask(
        self, prompt: str, *flags: str, model: str = "opus", status: int | None = 0
    ) -> list[Json]:
        """Run `claude -p` to its end, and return the events that it printed."""
        argv = [*_argv(model, flags), "-p", "--output-format", "stream-json", "--verbose"]
        done = self._scenario.execute(*argv, stdin=prompt, status=status)
        return [json.loads(line) for line in done.stdout.splitlines()]

    def open(self, *flags: str, model: str = "opus") -> Terminal:
        """Start the interactive client, and wait for its prompt."""
        terminal = Terminal(self._scenario, *_argv(model, flags))
        terminal.expect("for shortcuts")
        return terminal

    def agent_transcripts(self) -> list[Path]:
        return sorted(self._scenario.path("~/.claude/projects").glob("**/agent-*.jsonl"))

    @staticmethod
    def notices(events: list[Json]) -> str:
        """What hooks told the person in a headless run."""
        return "\n".join(e["content"] for e in events if e.get("subtype") == "informational")

    @staticmethod
    def shell(command: str) -> Call:
        return call("Bash", command=command)

    def write(self, name: str, content: str) -> Call:
        return call("Write", file_path=str(self._scenario.path(name)), content=content)

    def read(self, name: str) -> Call:
        return call("Read", file_path=str(self._scenario.path(name)))

    @staticmethod
    def agent(script: str, **fields: object) -> Call:
        """A foreground launch of an agent that plays `script`."""
        usual = {"description": script, "prompt": f"[[{script}]]", "run_in_background": False}
        return Call("Agent", usual | fields)

    @staticmethod
    def workflow(body: str, name: str = "review", **fields: object) -> Call:
        meta = f'export const meta = {{name: "{name}", description: "A test"}}'
        return call("Workflow", script=f"{meta}\n{body}", **fields)


def _argv(model: str, flags: tuple[str, ...]) -> list[str]:
    # Every tool is allowed, so whatever stops a call is gate.
    return [
        "claude",
        "--allowedTools",
        TOOLS,
        "--permission-mode",
        "manual",
        "--model",
        model,
        *flags,
    ]
