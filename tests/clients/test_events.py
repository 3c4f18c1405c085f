"""The hooks that `gate register` writes hear the start and the end of shell, edit and MCP calls."""

import json

from rig import Call, Claude, Codex, Droid, Scenario

SERVERS = {"mcpServers": {"demo": {"type": "stdio", "command": "gate", "args": ["mcp"]}}}


class Events(Scenario):
    def record_in_place_of_gate(self, host: str, file: str) -> None:
        """Register, and keep gate's events and matchers with a command that logs each payload."""
        self.gate("register", "--harness", host)
        settings = json.loads(self.read(file))
        for groups in settings.get("hooks", settings).values():
            groups[0]["hooks"][0]["command"] = "{ cat; echo; } >> ~/events"
        self.write(file, settings)

    def assert_heard(self, *expected: str) -> None:
        payloads = [json.loads(line) for line in self.read("~/events").splitlines() if line]
        heard = {f"{p['hook_event_name']} {p.get('tool_name', '')}".strip() for p in payloads}
        self.assertLessEqual(set(expected), heard, sorted(heard))

    def test_claude(self) -> None:
        claude = Claude(self)
        self.record_in_place_of_gate("claude", "~/.claude/settings.json")
        tool = "mcp__demo__loop_status"
        commands = [claude.shell("true"), claude.shell("exit 3")]
        self.model.play(main=[*commands, claude.write("a", "a"), Call(tool, {})])
        flags = ["--mcp-config", json.dumps(SERVERS), "--allowedTools", "mcp__demo,Bash,Write"]
        claude.ask("[[main]]", *flags)
        self.assert_heard(*around("Bash", "Write", tool), "PostToolUseFailure Bash")
        self.assert_heard("UserPromptSubmit", "Stop")

    def test_droid(self) -> None:
        droid = Droid(self)
        self.write("~/.factory/mcp.json", SERVERS)
        self.record_in_place_of_gate("droid", "~/.factory/hooks.json")
        tool = "demo___loop_status"
        # Droid sends nothing after a command that fails.
        self.model.play(main=[droid.shell("true"), droid.write("a", "a"), Call(tool, {})])
        droid.ask("[[main]]")
        self.assert_heard(*around("Execute", "Create", tool), "Stop")

    def test_codex(self) -> None:
        codex = Codex(self)
        server = '\n[mcp_servers.demo]\ncommand = "gate"\nargs = ["mcp"]\n'
        self.write("~/.codex/config.toml", self.read("~/.codex/config.toml") + server)
        self.record_in_place_of_gate("codex", "~/.codex/hooks.json")
        codex.trust_hooks()
        steps = [
            codex.shell("exit 3"),
            codex.patch("*** Add File: a\n+a"),
            Call("loop_status", {}, "mcp__demo"),
        ]
        self.model.play(main=steps)
        codex.ask("[[main]]")
        self.assert_heard(*around("Bash", "apply_patch", "mcp__demo__loop_status"))
        self.assert_heard("UserPromptSubmit", "Stop")


def around(*tools: str) -> list[str]:
    return [f"{event} {tool}" for tool in tools for event in ("PreToolUse", "PostToolUse")]
