"""Claude Code as the client of `gate mcp`."""

import json

from rig import Call, Claude, Scenario


class Mcp(Scenario):
    def test_claude_completes_a_loop_through_the_tools(self) -> None:
        claude = Claude(self)
        self.write(".gate/config.toml", "[checks.preflight]\nlint = '! grep -Hn broken a.txt'\n")
        self.write("a.txt", "broken\n")
        self.git("add", "-A")
        self.git("commit", "-m", "start")
        steps = [
            Call("mcp__gate__loop_start", {"goal": "Mend it"}),
            Call("mcp__gate__loop_add", {"paths": ["a.txt"]}),
            Call("mcp__gate__loop_next", {}),
            claude.shell("echo mended > a.txt"),
            Call("mcp__gate__loop_commit", {"message": "fix: mend a"}),
            Call("mcp__gate__loop_finish", {}),
        ]
        self.model.play(main=steps)
        servers = json.dumps({"mcpServers": {"gate": {"command": "gate", "args": ["mcp"]}}})
        claude.ask("[[main]]", "--mcp-config", servers, "--allowedTools", "mcp__gate,Bash")
        self.assertIn('"status":"goal_reached"', self.model.told("main", 5))
        self.assertIn("Gate-Checks: lint", self.git("log", "-1"))
        self.assertEqual(self.git("log", "-1", "--format=%s").strip(), "fix: mend a")
