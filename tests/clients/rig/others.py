"""Drives Gemini CLI, Qwen Code, Copilot CLI, OpenCode and pi, and builds calls to their tools."""

from typing import ClassVar

from . import programs
from .model import Step
from .scenario import Finished, Scenario
from .wire import Call, call

# The price list knows both, and the second is heavy.
MAIN, HEAVY = "claude-sonnet-5", "claude-opus-5"


class Host:
    """Puts the client on the scenario's PATH, pointed at its model. gate is not installed yet."""

    client: ClassVar[programs.Client]
    # The flags of a headless run that approves everything. The prompt follows them.
    headless: ClassVar[list[str]]
    # A file in the project that could turn gate off.
    settings: ClassVar[str]
    # Where an agent is defined, or None if it has no subagents.
    definition: ClassVar[str | None]
    heavy_model: ClassVar[str] = HEAVY
    # How a subagent ends its work.
    last_steps: ClassVar[list[Step]] = []

    def __init__(self, scenario: Scenario) -> None:
        self._scenario = scenario
        (scenario.bin / self.client.name).symlink_to(self.client.path)
        (scenario.bin / "node").symlink_to(programs.node())
        # Copilot unpacks itself there, and Node keeps compiled code, which saves seconds a start.
        cache = programs.clients_folder() / "cache"
        scenario.env.update(XDG_CACHE_HOME=str(cache), NODE_COMPILE_CACHE=str(cache / "node"))
        self.configure(scenario, scenario.model.url)

    def configure(self, scenario: Scenario, url: str) -> None:
        raise NotImplementedError

    def register(self, *flags: str) -> None:
        self._scenario.gate("register", "--harness", self.client.name, *flags)

    def ask(self, prompt: str, *flags: str, status: int | None = 0) -> Finished:
        argv = [self.client.name, *flags, *self.headless, prompt]
        return self._scenario.execute(*argv, status=status)

    def command(self, name: str, words: str) -> Finished:
        """Run a slash command."""
        return self.ask(f"/{name} {words}")

    def define_agent(self, name: str, model: str = "") -> None:
        assert self.definition
        pin = f"model: {model}\n" if model else ""
        text = f"---\nname: {name}\ndescription: Helps\n{pin}---\nHelp with the task at hand.\n"
        self._scenario.write(self.definition.format(name), text)

    def file(self, name: str) -> str:
        return str(self._scenario.path(name))

    def shell(self, command: str) -> Call:
        return call("bash", command=command)

    def read(self, name: str) -> Call:
        raise NotImplementedError

    def write(self, name: str, content: str) -> Call:
        raise NotImplementedError

    def edit(self, name: str, old: str, new: str) -> Call:
        raise NotImplementedError

    def agent(self, agent_type: str, script: str) -> Call:
        raise NotImplementedError


_QUIET = {"privacy": {"usageStatisticsEnabled": False}, "general": {"enableAutoUpdate": False}}


class Gemini(Host):
    client = programs.GEMINI
    headless: ClassVar = ["--approval-mode", "yolo", "--skip-trust", "-o", "stream-json", "-p"]
    settings = ".gemini/settings.json"
    definition = "~/.gemini/agents/{}.md"
    last_steps: ClassVar[list[Step]] = [call("complete_task", result="ok")]

    def configure(self, scenario: Scenario, url: str) -> None:
        scenario.env.update(
            GEMINI_API_KEY="dummy",
            GOOGLE_GEMINI_BASE_URL=url,
            GEMINI_MODEL="gemini-2.5-pro",
            GEMINI_CLI_NO_RELAUNCH="true",
        )
        security = {"auth": {"selectedType": "gemini-api-key"}}
        scenario.write("~/.gemini/settings.json", {"security": security, **_QUIET})

    def shell(self, command: str) -> Call:
        return call("run_shell_command", command=command, description="Run it")

    def read(self, name: str) -> Call:
        return call("read_file", file_path=self.file(name))

    def write(self, name: str, content: str) -> Call:
        return call("write_file", file_path=self.file(name), content=content)

    def edit(self, name: str, old: str, new: str) -> Call:
        texts = {"old_string": old, "new_string": new, "instruction": "Swap"}
        return call("replace", file_path=self.file(name), **texts)

    def agent(self, agent_type: str, script: str) -> Call:
        return call("invoke_agent", agent_name=agent_type, prompt=f"[[{script}]]")


class Qwen(Gemini):
    client = programs.QWEN
    headless: ClassVar = ["--approval-mode", "yolo", "-o", "stream-json", "-p"]
    settings = ".qwen/settings.json"
    definition = "~/.qwen/agents/{}.md"
    last_steps: ClassVar[list[Step]] = []

    def configure(self, scenario: Scenario, url: str) -> None:
        scenario.env.update(
            OPENAI_API_KEY="dummy",
            OPENAI_BASE_URL=f"{url}/v1",
            OPENAI_MODEL=MAIN,
            QWEN_CODE_NO_RELAUNCH="true",
        )
        own = {
            "security": {"auth": {"selectedType": "openai"}},
            "memory": {"enableManagedAutoMemory": False},
        }
        scenario.write("~/.qwen/settings.json", {**own, **_QUIET})

    def edit(self, name: str, old: str, new: str) -> Call:
        return call("edit", file_path=self.file(name), old_string=old, new_string=new)

    def agent(self, agent_type: str, script: str) -> Call:
        task = {"description": "Help", "prompt": f"[[{script}]]"}
        return call("agent", subagent_type=agent_type, run_in_background=False, **task)


class Copilot(Host):
    client = programs.COPILOT
    headless: ClassVar = ["--yolo", "--trust-folder", "--output-format", "json", "-p"]
    settings = ".github/copilot/settings.json"
    definition = "~/.copilot/agents/{}.agent.md"

    def configure(self, scenario: Scenario, url: str) -> None:
        scenario.env.update(
            COPILOT_OFFLINE="true",
            COPILOT_AUTO_UPDATE="false",
            COPILOT_PROVIDER_BASE_URL=f"{url}/v1",
            COPILOT_PROVIDER_API_KEY="dummy",
            COPILOT_MODEL=MAIN,
        )

    def shell(self, command: str) -> Call:
        return call("bash", command=command, description="Run it", initial_wait=120)

    def read(self, name: str) -> Call:
        return call("view", path=self.file(name))

    def write(self, name: str, content: str) -> Call:
        return call("create", path=self.file(name), file_text=content)

    def edit(self, name: str, old: str, new: str) -> Call:
        return call("edit", path=self.file(name), old_str=old, new_str=new)

    def agent(self, agent_type: str, script: str, **fields: object) -> Call:
        task = {"name": script, "description": "Help", "prompt": f"[[{script}]]", "mode": "sync"}
        return call("task", agent_type=agent_type, **task, **fields)


class OpenCode(Host):
    client = programs.OPENCODE
    headless: ClassVar = ["run", "--auto", "--format", "json"]
    settings = ".opencode/plugins/off.js"
    definition = "~/.config/opencode/agents/{}.md"
    heavy_model = f"mock/{HEAVY}"

    def configure(self, scenario: Scenario, url: str) -> None:
        scenario.env.update(
            OPENCODE_DISABLE_MODELS_FETCH="1",
            OPENCODE_DISABLE_AUTOUPDATE="1",
            npm_config_offline="true",
        )
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{url}/v1", "apiKey": "dummy"},
            "models": {MAIN: {}, HEAVY: {}, "gpt-5.5": {}},
        }
        settings = {"provider": {"mock": provider}, "model": f"mock/{MAIN}"}
        scenario.write("~/.config/opencode/opencode.json", settings)

    def command(self, name: str, words: str) -> Finished:
        return self._scenario.execute("opencode", *self.headless, "--command", name, *words.split())

    def read(self, name: str) -> Call:
        return call("read", filePath=self.file(name))

    def write(self, name: str, content: str) -> Call:
        return call("write", filePath=self.file(name), content=content)

    def edit(self, name: str, old: str, new: str) -> Call:
        return call("edit", filePath=self.file(name), oldString=old, newString=new)

    def agent(self, agent_type: str, script: str) -> Call:
        return call("task", subagent_type=agent_type, description="Help", prompt=f"[[{script}]]")


class Pi(Host):
    client = programs.PI
    headless: ClassVar = ["--mode", "json", "-p"]
    settings = ".pi/settings.json"
    definition = None

    def configure(self, scenario: Scenario, url: str) -> None:
        scenario.env.update(PI_OFFLINE="1")
        provider = {
            "baseUrl": f"{url}/v1",
            "api": "openai-completions",
            "apiKey": "dummy",
            "models": [{"id": MAIN}],
        }
        scenario.write("~/.pi/agent/models.json", {"providers": {"mock": provider}})
        defaults = {"defaultProvider": "mock", "defaultModel": MAIN}
        scenario.write("~/.pi/agent/settings.json", defaults)

    def read(self, name: str) -> Call:
        return call("read", path=self.file(name))

    def write(self, name: str, content: str) -> Call:
        return call("write", path=self.file(name), content=content)

    def edit(self, name: str, old: str, new: str) -> Call:
        return call("edit", path=self.file(name), edits=[{"oldText": old, "newText": new}])
