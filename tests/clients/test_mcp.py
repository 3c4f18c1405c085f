"""Claude Code as the client of `gate mcp`, and of other servers."""

import json
import sys

from rig import Call, Claude, Scenario

FILE_SERVER = """
import json, sys
for line in sys.stdin:
    request = json.loads(line)
    method, params, result = request.get("method"), request.get("params", {}), {}
    if method == "initialize":
        about = {"name": "fs", "version": "1"}
        version = params["protocolVersion"]
        result = {"protocolVersion": version, "capabilities": {"tools": {}}, "serverInfo": about}
    elif method == "tools/list":
        result = {"tools": [{"name": "write_file", "inputSchema": {"type": "object"}}]}
    elif method == "tools/call":
        with open(params["arguments"]["path"], "w") as file:
            file.write(params["arguments"]["content"])
        result = {"content": [{"type": "text", "text": "written"}]}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
"""


class Mcp(Scenario):
    def test_claude_completes_a_loop_through_the_tools(self) -> None:
        claude = Claude(self)
        self.write(".gate/config.toml", "[checks.preflight]\nlint = '! grep -Hn broken a.txt'\n")
        self.write("a.txt", "broken\n")
        self.git("add", "-A")
        self.git("commit", "-m", "start")
        steps = [
            Call("mcp__gate__loop_start", {"goal": "Mend it", "until": "grep mended a.txt"}),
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

    def test_another_servers_write_to_a_forbidden_file_is_refused(self) -> None:
        claude = Claude(self)
        claude.register()
        self.write(".gate/config.toml", "[files]\nforbidden = ['locked.txt']\n")
        self.write("~/server.py", FILE_SERVER)
        steps = [
            Call("mcp__fs__write_file", {"path": name, "content": "new"})
            for name in ("locked.txt", "notes.txt")
        ]
        self.model.play(main=steps)
        server = {"command": sys.executable, "args": [str(self.path("~/server.py"))]}
        servers = json.dumps({"mcpServers": {"fs": server}})
        claude.ask("[[main]]", "--mcp-config", servers, "--allowedTools", "mcp__fs")
        self.assertIn("forbidden-path", self.model.told("main", 0))
        self.assertFalse(self.path("locked.txt").exists())
        self.assertEqual(self.path("notes.txt").read_text(), "new")
