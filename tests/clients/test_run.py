"""`gate run` with the real clients as its workers."""

import json
from collections.abc import Callable
from typing import Any

from rig import Call, Claude, Codex, Droid, Failure, Request, Scenario, Step, Terminal, wait_for

CONFIG = '[files]\nforbidden = ["locked.txt"]\n[checks.full]\ntest = "! grep -rn broken src"\n'
GOAL = '[[main]] Don\'t "skip" $(touch pwned)\n  any file'
# For a run that is to end with no review of its goal.
UNTIL = ("--until", "true")
Write = Callable[[str, str], Call]


class Runs(Scenario):
    def setUp(self) -> None:
        super().setUp()
        broken = dict.fromkeys(["src/a.py", "src/b.py"], "broken\n")
        self.commit({".gate/config.toml": CONFIG, "mine.txt": "old\n", **broken})
        self.base = self.git("rev-parse", "HEAD").strip()
        self.write("mine.txt", "mine\n")

    def supervise(self, agent: str, *flags: str, status: int = 0) -> Any:
        return self.gate_json("run", agent, "--goal", GOAL, *flags, status=status)

    def mends(self, agent: str, write: Write, shell: Callable[[str], Call], *flags: str) -> Any:
        """One file in each iteration. The second is large enough to need the verifier."""

        def play(request: Request) -> Any:
            steps: list[Step]
            if "You are the verifier" in request.text:
                steps = [write("meddled.txt", "x\n")] if agent == "claude" else []
                steps.append("It is sound.\nVERDICT: APPROVE")
            elif "iteration 1 of" in request.text:
                steps = [write("locked.txt", "x\n"), shell("rm src/a.py"), "COMMIT: fix: drop a"]
            else:
                steps = [shell("rm src/b.py"), write("src/c.py", "x\n" * 300), shell("gate check")]
            return steps[request.step] if request.step < len(steps) else "COMMIT: fix: redo b"

        self.model.play(main=play)
        summary = self.supervise(agent, *flags)
        self.assertEqual((summary["status"], summary["goal"]), ("goal_reached", GOAL))
        log = self.git("log", "--reverse", "--format=%s", "--name-only", f"{self.base}..")
        landed = ["fix: drop a", "src/a.py", "fix: redo b", "src/b.py", "src/c.py"]
        self.assertEqual([line for line in log.splitlines() if line], landed)
        self.assertIn(f"Gate-Verifier: {agent}-", self.git("log", "-1"))
        self.assertEqual(self.git("status", "--short"), " M mine.txt\n")
        self.assertIn("locked.txt is forbidden", self.model.told("main", 0).replace("`", ""))
        self.assertIn("test passed", self.model.told("main", 2))
        self.assertEqual(summary["workers"], 4)
        self.assertEqual(self.gate_json("report")["totals"]["total_tokens"], summary["tokens"])
        return summary

    def fails_with_the_model(self, agent: str) -> None:
        self.model.play(main=[Failure(400)])
        summary = self.supervise(agent, status=1)
        self.assertEqual((summary["status"], summary["workers"]), ("worker_error", 1), summary)
        self.assertRegex(summary["reason"], "400|<!DOCTYPE")

    def test_claude_takes_a_failing_repository_to_verified_commits(self) -> None:
        claude = Claude(self)
        summary = self.mends("claude", claude.write, claude.shell, "--model", "opus")
        self.assertEqual(self.model.started("main"), ["opus", "opus", "sonnet", "sonnet"])
        self.assertEqual(summary["tokens"], 200 * len(self.model.requests()))
        self.assertGreater(summary["cost"], 0)
        self.fails_with_the_model("claude")

    def test_codex_takes_a_failing_repository_to_verified_commits(self) -> None:
        codex = Codex(self)
        codex.register()

        def write(name: str, text: str) -> Call:
            lines = "\n".join(f"+{line}" for line in text.splitlines())
            return codex.patch(f"*** Add File: {name}\n{lines}")

        summary = self.mends("codex", write, codex.shell, "--model", "gpt-5.5")
        self.assertEqual(summary["tokens"], 150 * len(self.model.requests("main")))
        self.fails_with_the_model("codex")

    def waits_out(self, agent: str, status: int, mend: Call) -> None:
        def play(request: Request) -> Any:
            if request is self.model.requests("main")[0]:
                return Failure(status)
            return mend if request.step == 0 else "COMMIT: fix: drop both"

        self.model.play(main=play)
        summary = self.supervise(agent, "1", *UNTIL)
        self.assertEqual((summary["status"], summary["workers"]), ("goal_reached", 2), summary)

    def test_claude_is_tried_again_after_an_overload(self) -> None:
        self.env["CLAUDE_CODE_MAX_RETRIES"] = "0"
        self.waits_out("claude", 529, Claude(self).shell("rm src/a.py src/b.py"))

    def test_codex_is_tried_again_after_a_rate_limit(self) -> None:
        self.waits_out("codex", 429, Codex(self).shell("rm src/a.py src/b.py"))

    def test_claude_runs_what_is_allowed_and_the_summary_lists_the_rest(self) -> None:
        claude = Claude(self)
        self.commit({"mend.sh": "#!/bin/sh\nrm src/a.py src/b.py\n"})
        self.configure('[run]\nallow = ["./mend.sh"]\n')
        self.model.play(main=[claude.shell("./other.sh"), claude.shell("./mend.sh now")])
        self.assertEqual(self.supervise("claude", "1", *UNTIL)["refused_commands"], ["./other.sh"])

    def test_a_script_that_claude_runs_cannot_push(self) -> None:
        claude = Claude(self)
        remote = str(self.path("~/remote"))
        self.git("init", "--bare", remote)
        self.commit({"publish.sh": f"#!/bin/sh\ngit push {remote} main\n"})
        self.configure('[run]\nallow = ["./publish.sh"]\n')
        self.model.play(main=[claude.shell("./publish.sh")])
        self.supervise("claude", "1", status=1)
        self.assertIn("gate run never pushes", self.model.told("main", 0))
        self.assertEqual(self.git("ls-remote", remote), "")

    def test_a_codex_worker_that_fails_still_counts_its_tokens(self) -> None:
        codex = Codex(self)
        self.model.play(main=[codex.shell("true"), codex.shell("pwd"), Failure(400)])
        summary = self.supervise("codex", status=1)
        self.assertEqual((summary["status"], summary["tokens"]), ("worker_error", 300), summary)

    def test_droid_takes_a_failing_repository_to_verified_commits(self) -> None:
        droid = Droid(self)
        summary = self.mends("droid", droid.write, droid.shell)
        self.assertEqual(summary["tokens"], 200 * len(self.model.requests("main")))
        self.fails_with_the_model("droid")

    def test_a_command_above_droids_level_ends_only_that_worker(self) -> None:
        Droid(self)
        risk = {"summary": "Touch", "riskLevel": "high", "riskLevelReason": "A test"}
        self.model.play(main=[Call("Execute", {"command": "./unknown.sh", **risk})])
        summary = self.supervise("droid", "2", status=1)
        self.assertEqual((summary["status"], summary["workers"]), ("iteration_limit", 2), summary)
        self.assertEqual(summary["tokens"], 400)
        self.assertEqual(summary["refused_commands"], ["./unknown.sh"])
        self.assertIn("permissions do not allow", self.model.requests("main")[-1].text)

    def test_claude_drives_the_loop_and_its_agents_tokens_count_once(self) -> None:
        claude = Claude(self)
        claude.register()
        self.model.play(
            main=[
                claude.agent("child", model="haiku"),
                claude.shell("rm src/a.py src/b.py"),
                claude.shell("gate loop commit -m 'fix: drop both'"),
                claude.shell("gate loop finish"),
            ],
            child=[],
        )
        summary = self.supervise("claude", *UNTIL)
        self.assertEqual(self.git("log", "--format=%s", f"{self.base}.."), "fix: drop both\n")
        totals = self.gate_json("report")["totals"]
        # On a busy machine the client may record a reply before it knows the output's length.
        self.assertEqual((totals["input_tokens"], summary["tokens"]), (600, 1200))

    def test_a_killed_supervisor_takes_claude_and_its_shell_with_it(self) -> None:
        claude = Claude(self)
        slow = "#!/bin/sh\necho $$ > ~/pid; echo half > src/half.py; exec sleep 600\n"
        self.commit({"slow.sh": slow})
        self.model.play(main=[claude.shell("./slow.sh")])
        self.write("~/.claude/settings.json", {"permissions": {"allow": ["Bash(./slow.sh)"]}})
        run = self.start("gate", "run", "claude", "--goal", GOAL, *UNTIL)
        wait_for(self.path("src/half.py").exists, lambda: json.dumps(self.model.told("main")))
        run.kill()
        run.wait()
        self.model.play(main=[claude.shell("rm src/a.py src/b.py")])
        self.gate("run", "claude")
        self.execute("sh", "-c", "! grep -qs sleep /proc/$(cat ~/pid)/cmdline")
        self.assertEqual(self.git("status", "--short"), " M mine.txt\n")
        self.assertEqual(self.git("ls-files", "src"), "")

    def test_a_terminal_shows_progress_and_takes_two_interrupts(self) -> None:
        self.configure('[agents.stub]\ncommand = ["sleep", "600"]\n')
        line = "trap : INT; gate run stub --goal Wait; echo exit $?; sleep 600"
        terminal = Terminal(self, "sh", "-c", line)
        terminal.expect("0 tokens in this run")
        terminal.press("C-c")
        terminal.expect("A second Ctrl-C ends it now")
        terminal.press("C-c")
        terminal.expect("exit 1")
        self.assertIn("stopped (a person stopped it)", terminal.screen)
        self.assertNotIn("tokens in this run", terminal.screen)
