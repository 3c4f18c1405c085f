"""Uses a release as its docs say, swaps in a newer binary, and finds everything whole and working.

    upgrade.py OLD NEW [TEST...]

Each test has a cleared environment, a scratch home and a scratch project. No host is started:
the tests run the hook lines that `gate register` wrote.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
import uuid
from pathlib import Path
from typing import Any

SESSION = "session-1"
OPUS = "claude-opus-5-6"
SONNET = "claude-sonnet-5-6"
AGENTS_SHELL = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": SESSION}
HOOK_FILES = {
    "claude": ".claude/settings.json",
    "droid": ".factory/hooks.json",
    "codex": ".codex/hooks.json",
}
SHELL_TOOLS = {"claude": "Bash", "droid": "Execute", "codex": "Bash"}
USERS_SETTINGS = {
    "theme": "dark",
    "hooks": {"Notification": [{"hooks": [{"type": "command", "command": "echo mine"}]}]},
}
USER_CONFIG = """notify = false
[budget]
heavy_agents = 2
[prices]
sonnet = { input = 3, output = 15, cache_read = 0.3, cache_write = 3.75 }
"""
PROJECT_CONFIG = """[files]
forbidden = ["locked/**"]
[commit]
forbidden_patterns = ["# noqa"]
[checks.preflight]
lint = "! grep -rn broken src"
"""


class Upgrade(unittest.TestCase):
    old: Path
    new: Path

    def setUp(self) -> None:
        scratch = Path(tempfile.mkdtemp(prefix="gate-")).resolve()
        self.addCleanup(shutil.rmtree, scratch, ignore_errors=True)
        self.home = scratch / "home"
        self.project = self.home / "my app"
        self.binary = self.home / ".cargo/bin/gate"
        for folder in (self.binary.parent, self.home / ".codex", scratch / "tmp"):
            folder.mkdir(parents=True)
        self.env = {
            "HOME": str(self.home),
            "PATH": f"{self.binary.parent}{os.pathsep}{os.environ['PATH']}",
            "TMPDIR": str(scratch / "tmp"),
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        self.write(".gate/config.toml", PROJECT_CONFIG)
        self.write(".gitignore", ".env\n")
        for name in ("locked/rules.txt", "src/a.py", "src/b.py", "notes.txt"):
            self.write(name, "first\n")
        self.write("../.gitconfig", "[user]\nname = Dev\nemail = dev@example.com\n")
        self.write("../.config/gate/config.toml", USER_CONFIG)
        self.write("../.claude/settings.json", json.dumps(USERS_SETTINGS, indent=2) + "\n")
        self.git("init", "--initial-branch=main")
        self.commit("Start")
        self.install(self.old)
        self.gate("register", "--harness", "all")

    def install(self, binary: Path) -> None:
        self.binary.unlink(missing_ok=True)
        shutil.copy(binary, self.binary)

    def upgrade(self) -> None:
        self.install(self.new)

    def write(self, name: str, text: str) -> None:
        path = Path(os.path.normpath(self.project / name))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def read(self, name: str) -> str:
        return (self.project / name).read_text()

    def run_here(
        self, *argv: str, stdin: str = "", status: int = 0, as_agent: bool = False
    ) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(
            argv,
            cwd=self.project,
            env=self.env | AGENTS_SHELL if as_agent else self.env,
            input=stdin,
            encoding="utf-8",
            capture_output=True,
            timeout=300,
        )
        self.assertEqual(done.returncode, status, f"{argv}\n{done.stdout}{done.stderr}")
        return done

    def git(self, *args: str) -> str:
        return self.run_here("git", *args).stdout

    def commit(self, message: str) -> None:
        self.git("add", "--all")
        self.git("commit", "--message", message)

    def gate(self, *args: str, status: int = 0) -> str:
        return self.run_here("gate", *args, status=status).stdout

    def ask(self, *args: str) -> Any:
        return json.loads(self.gate(*args, "--json"))

    def loop(self, *args: str, status: int = 0) -> Any:
        done = self.run_here("gate", "loop", "--json", *args, status=status, as_agent=True)
        return json.loads(done.stdout)

    def hook(self, event: str, host: str = "claude", **fields: object) -> Any:
        """The reply of the line that is registered for an event, if its matcher takes the tool."""
        settings = json.loads((self.home / HOOK_FILES[host]).read_text())
        payload = {
            "hook_event_name": event,
            "session_id": SESSION,
            "cwd": str(self.project),
            "permission_mode": "default",
        } | fields
        for group in settings.get("hooks", settings)[event]:
            matcher = group.get("matcher", "*")
            if matcher in ("", "*") or re.search(matcher, str(fields.get("tool_name"))):
                line = group["hooks"][0]["command"]
                done = self.run_here("sh", "-c", line, stdin=json.dumps(payload))
                return json.loads(done.stdout or "{}")
        self.fail(f"{host} has no hook for {payload}")

    def call(self, tool: str, host: str = "claude", **tool_input: str) -> str:
        """The decision on a call from a session on a heavy model, then its reason."""
        reply = self.hook(
            "PreToolUse",
            host,
            model=OPUS,
            tool_name=tool,
            tool_input=tool_input,
            tool_use_id=uuid.uuid4().hex,
        )
        answer = reply.get("hookSpecificOutput", {})
        decision = answer.get("permissionDecision", "allow")
        return f"{decision}: {answer.get('permissionDecisionReason', '')}"

    def edit(self, name: str) -> str:
        return self.call("Write", file_path=str(self.project / name), content="new\n")

    def launch(self, **options: str) -> str:
        return self.call("Agent", description="Look", prompt="Look around", **options)

    def request(self, name: str) -> str:
        """The id under which a refused edit waits for a person."""
        refusal = self.edit(name)
        self.assertRegex(refusal, "gate approve ")
        return str(re.findall(r"gate approve (\w+)", refusal)[0])

    def discard(self, command: str) -> str:
        """Runs a command after gate has asked about it. Returns the snapshot's id."""
        self.assertRegex(self.call("Bash", command=command), "^ask")
        self.run_here("sh", "-c", command)
        return str(self.ask("snapshots")[0]["id"])

    def assert_holds(self, new: Any, old: Any, where: str = "") -> None:
        """`new` has all that `old` had, in the same order. An object may have more fields."""
        if isinstance(old, dict):
            for key, value in old.items():
                self.assertIn(key, new, where)
                self.assert_holds(new[key], value, f"{where}.{key}")
        elif isinstance(old, list):
            self.assertEqual(len(new), len(old), f"{where}: {new} was {old}")
            for index, value in enumerate(old):
                self.assert_holds(new[index], value, f"{where}[{index}]")
        else:
            self.assertEqual(new, old, where)

    def assert_every_host_refuses(self) -> None:
        for host, tool in SHELL_TOOLS.items():
            refusal = self.call(tool, host, command="echo x > locked/rules.txt")
            self.assertRegex(refusal, "^deny.*forbidden-path", host)
            self.assertRegex(self.call(tool, host, command="ls"), "^allow", host)

    def assert_unregister_leaves_only_the_users_settings(self) -> None:
        self.gate("unregister", "--harness", "all")
        self.assertEqual(json.loads(self.read("../.claude/settings.json")), USERS_SETTINGS)
        left = []
        for folder in (".claude", ".factory", ".codex", ".agents"):
            for path in (self.home / folder).rglob("*"):
                if path.is_file() and ".bak-" not in path.name and "gate" in path.read_text():
                    left.append(path)
        self.assertEqual(left, [])

    def test_the_old_hook_lines_work_and_come_out(self) -> None:
        self.assert_every_host_refuses()
        self.upgrade()
        self.assert_every_host_refuses()
        self.assert_unregister_leaves_only_the_users_settings()

    def test_registering_again_is_the_only_step(self) -> None:
        self.gate("doctor")
        self.upgrade()
        self.assertIn("gate register", self.gate("doctor", status=1))
        self.gate("register", "--harness", "all")
        self.gate("doctor")
        for host in self.ask("status")["hosts"]:
            if host["host"] in HOOK_FILES:
                self.assertEqual(len(host["installations"]), 1, host)
        self.assert_every_host_refuses()
        self.assert_unregister_leaves_only_the_users_settings()

    def test_the_config_that_gate_wrote_means_the_same(self) -> None:
        (self.home / ".config/gate/config.toml").unlink()
        self.gate("init-config")
        settings = self.ask("status")["settings"]
        self.upgrade()
        status = self.ask("status")
        self.assertEqual(status["problems"], [])
        self.assert_holds(status["settings"], settings)

    def test_the_git_hooks_and_detected_checks_work_and_come_out(self) -> None:
        (self.project / ".gate/config.toml").unlink()
        self.write("Makefile", "lint:\n\t! grep -rn broken src\n")
        self.gate("init")
        self.commit("Add gate")
        self.gate("check")
        checks = self.ask("info")["checks"]
        self.assertTrue(checks)
        self.upgrade()
        self.assert_holds(self.ask("info")["checks"], checks)
        self.write("src/a.py", "broken\n")
        refused = self.run_here("git", "commit", "-am", "Break a", status=1, as_agent=True)
        self.assertIn("src/a.py:1", refused.stderr)
        self.write("src/a.py", "second\n")
        self.run_here("git", "commit", "-am", "Change a", as_agent=True)
        self.gate("init", "--remove")
        self.assertFalse((self.project / ".git/hooks/pre-commit").exists())

    def test_what_a_person_committed_or_permitted_can_be_pushed(self) -> None:
        self.git("init", "--bare", "../remote.git")
        self.git("remote", "add", "origin", "../remote.git")
        self.git("push", "--set-upstream", "origin", "main")
        self.gate("init")
        self.write("locked/rules.txt", "a person's\n")
        self.commit("Change the rules")
        self.gate("grant", "edit:locked/more.txt", "--uses", "1")
        self.assertRegex(self.edit("locked/more.txt"), "^allow")
        self.write("locked/more.txt", "new\n")
        self.git("add", "--all")
        self.upgrade()
        self.run_here("git", "commit", "--message", "Add rules", as_agent=True)
        self.run_here("git", "push", as_agent=True)

    def test_grants_keep_their_remaining_uses(self) -> None:
        self.gate("grant", "auditor", "--uses", "2", "--session", SESSION)
        self.gate("grant", "edit:locked/**", "--uses", "2")
        self.gate("grant", "workflow:audit", "--agents", "80")
        self.assertRegex(self.launch(subagent_type="auditor", model="opus"), "^allow")
        self.assertRegex(self.edit("locked/one.txt"), "^allow")
        grants = self.ask("grants")
        self.assertEqual(len(grants), 3)
        self.upgrade()
        self.assert_holds(self.ask("grants"), grants)
        self.assertRegex(self.launch(subagent_type="auditor", model="opus"), "^allow")
        self.assertRegex(self.launch(subagent_type="auditor", model="opus"), "^deny")
        self.assertRegex(self.edit("locked/two.txt"), "^allow")
        self.assertRegex(self.edit("locked/three.txt"), "^deny")
        self.gate("revoke", "workflow:audit")
        self.assertEqual(self.ask("grants"), [])

    def test_an_approval_and_a_waiting_request_each_admit_one_call(self) -> None:
        self.gate("approve", self.request("locked/approved.txt"))
        waiting = self.request("locked/waiting.txt")
        self.assertRegex(self.call("Bash", "codex", command="git push --force"), "^deny")
        requests = self.ask("approve")
        self.assertEqual(len(requests), 2)
        self.upgrade()
        self.assert_holds(self.ask("approve"), requests)
        self.assertIn(waiting, [request["id"] for request in requests])
        for request in requests:
            self.gate("approve", request["id"])
        for decision in ("^allow", "^deny"):
            self.assertRegex(self.edit("locked/approved.txt"), decision)
            self.assertRegex(self.edit("locked/waiting.txt"), decision)
            self.assertRegex(self.call("Bash", "codex", command="git push --force"), decision)

    def test_snapshots_bring_back_files_a_stash_and_a_branch(self) -> None:
        self.git("switch", "--create", "idea")
        self.write("idea.txt", "an idea\n")
        self.commit("Try an idea")
        self.git("switch", "main")
        self.write("notes.txt", "stashed\n")
        self.write("aside.txt", "stashed and untracked\n")
        self.git("stash", "push", "--include-untracked", "--message", "For later")
        tips = self.git("rev-parse", "idea", "stash")
        self.write("src/a.py", "staged\n")
        self.git("add", "src/a.py")
        files = {"src/a.py": "unstaged\n", "run me.sh": "untracked\r\n", ".env": "KEY=dummy\n"}
        for name, text in files.items():
            self.write(name, text)
        (self.project / "run me.sh").chmod(0o755)
        (self.project / "link").symlink_to("notes.txt")
        status = self.git("status", "--porcelain=v2")
        commands = ("git branch -D idea", "git stash drop", "git reset --hard", "git clean -fx")
        ids = [self.discard(command) for command in commands]
        snapshots = self.ask("snapshots")

        self.upgrade()
        # The changelog says that snapshots leave git's refs, so they must outlive its objects.
        self.assert_holds(self.ask("snapshots"), [old | {"ref": None} for old in snapshots])
        self.assertEqual(self.git("for-each-ref", "refs/gate"), "")
        self.git("reflog", "expire", "--expire=now", "--all")
        self.git("gc", "--prune=now")
        for snapshot in ids:
            self.gate("restore", snapshot)
        self.assertEqual(self.git("status", "--porcelain=v2"), status)
        for name, text in files.items():
            self.assertEqual((self.project / name).read_bytes(), text.encode())
        self.assertTrue(os.access(self.project / "run me.sh", os.X_OK))
        self.assertEqual((self.project / "link").readlink(), Path("notes.txt"))
        self.assertEqual(self.git("rev-parse", "idea", "stash"), tips)
        self.assertIn("For later", self.git("stash", "list"))
        self.git("fsck", "--full")

    def test_a_removed_worktree_comes_back_with_the_first_command(self) -> None:
        self.git("worktree", "add", "--detach", "../side")
        self.write("../side/done.txt", "committed\n")
        self.git("-C", "../side", "add", "--all")
        self.git("-C", "../side", "commit", "--message", "Work aside")
        self.write("../side/draft.txt", "untracked\n")
        snapshot = self.discard("git worktree remove --force ../side")
        self.upgrade()
        self.gate("restore", snapshot)
        self.assertEqual(self.git("-C", "../side", "show", "HEAD:done.txt"), "committed\n")
        self.assertEqual(self.read("../side/draft.txt"), "untracked\n")

    def test_a_loop_goes_on_from_the_middle_of_an_iteration(self) -> None:
        self.write("src/a.py", "broken\n")
        self.write("src/b.py", "broken\n")
        self.commit("Break both")
        self.gate("init")
        self.write("notes.txt", "the user's own\n")
        self.loop("start", "--until", "grep -q mended src/b.py", "Mend both")
        self.loop("add", "src/a.py", "src/b.py")
        self.loop("note", "Prices are in cents")
        self.loop("next")
        self.write("src/a.py", "mended\n")
        self.loop("commit", "-m", "Mend a")
        self.loop("next")
        self.write("src/b.py", "mended\n")
        status = self.loop("status")
        log = self.loop("log")["log"]

        self.upgrade()
        del status["time_used"], status["next"]
        self.assert_holds(self.loop("status"), status)
        self.assert_holds(self.loop("log")["log"], log)
        self.assertRegex(self.edit("src/other.py"), "^deny.*loop-scope")
        self.assertRegex(self.edit("notes.txt"), "^deny.*loop-user-work")
        self.assertEqual(self.hook("Stop")["decision"], "block")
        self.assertIn("Prices are in cents", str(self.loop("next")["notes"]))
        self.loop("commit", "-m", "Mend b")
        self.assertEqual(self.loop("finish")["status"], "goal_reached")
        self.assertEqual(self.git("status", "--porcelain"), " M notes.txt\n?? AGENTS.md\n")
        self.assertEqual(self.read("notes.txt"), "the user's own\n")
        self.assertEqual(len(self.ask("report")["loops"][0]["commits"]), 2)

    def test_a_paused_loop_that_added_a_test_ends_with_a_review(self) -> None:
        self.loop("start", "Improve a")
        self.loop("add", "src/a.py")
        self.loop("next")
        self.write("src/a.py", "better\n")
        self.write("tests/test_a.py", "def test_a():\n    assert better\n")
        self.loop("commit", "-m", "Improve a")
        self.hook("SessionEnd")
        self.upgrade()
        self.assertEqual(self.loop("status")["status"], "paused")
        self.loop("resume")
        self.assertEqual(self.loop("finish", status=2)["result"], "needs_verifier")
        for event in ("SubagentStart", "SubagentStop"):
            verdict = "VERDICT: APPROVE"
            self.hook(
                event, agent_id="v", agent_type="gate:verifier", last_assistant_message=verdict
            )
        self.assertEqual(self.loop("finish")["status"], "goal_reached")

    def test_a_parked_change_comes_back_once_it_is_approved(self) -> None:
        self.loop("start", "--until", "test -f src/auth.py", "Add a login")
        self.loop("add", "src/auth.py")
        self.loop("next")
        self.write("src/auth.py", "login\n")
        # With no verdict after three requests, the change is parked.
        for _ in range(3):
            self.loop("commit", "-m", "Add a login", status=2)
        approval = self.loop("commit", "-m", "Add a login", status=4)["parking"]["approval"]
        self.assertFalse((self.project / "src/auth.py").exists())
        self.upgrade()
        self.gate("approve", approval)
        self.loop("next")
        self.loop("commit", "-m", "Add a login")
        self.assertEqual(self.git("show", "HEAD:src/auth.py"), "login\n")
        self.assertEqual(self.loop("finish")["status"], "goal_reached")

    def finish_an_agent(self, tokens: int) -> None:
        usage = {"input_tokens": tokens, "output_tokens": 0}
        turn = {"type": "assistant", "message": {"id": "turn", "model": SONNET, "usage": usage}}
        self.write("../agent.jsonl", json.dumps(turn) + "\n")
        transcript = str(self.home / "agent.jsonl")
        self.hook("SubagentStop", agent_id="a", agent_type="Plan", agent_transcript_path=transcript)

    def test_the_journal_and_its_report_are_the_same(self) -> None:
        self.launch()
        self.launch(model="opus")
        self.finish_an_agent(1000)
        self.assert_every_host_refuses()
        log = self.ask("log")
        report = self.ask("report")
        self.assertEqual(report["totals"]["total_tokens"], 1000)
        self.upgrade()
        self.assert_holds(self.ask("report"), report)
        self.edit("locked/rules.txt")
        *earlier, latest = self.ask("log")
        self.assert_holds(earlier, log)
        self.assertEqual(latest["rule"], "forbidden-path")

    def test_a_session_keeps_its_count_of_agents(self) -> None:
        self.assertRegex(self.launch(), "^allow")
        self.upgrade()
        self.assertRegex(self.launch(), "^allow")
        self.assertRegex(self.launch(), "^deny.*heavy_agents")

    def test_a_session_keeps_its_count_of_tokens(self) -> None:
        self.write("../.config/gate/config.toml", "notify = false\nbudget.tokens = 500\n")
        self.assertRegex(self.launch(), "^allow")
        self.finish_an_agent(1000)
        self.assertRegex(self.launch(), "^deny.*tokens")
        self.upgrade()
        self.assertRegex(self.launch(), "^deny.*tokens")


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    Upgrade.old = Path(sys.argv[1]).resolve()
    Upgrade.new = Path(sys.argv[2]).resolve()
    unittest.main(argv=[sys.argv[0], *sys.argv[3:]], verbosity=2)
