"""One policy in Gemini CLI, Qwen Code, Copilot CLI, OpenCode and pi."""

from typing import Any, ClassVar

from rig import (
    Copilot,
    Failure,
    Gemini,
    Host,
    OpenCode,
    Pi,
    Qwen,
    Request,
    Scenario,
    Step,
    Terminal,
    call,
)
from rig.others import HEAVY
from rig.wire import CACHE_READ_TOKENS, INPUT_TOKENS, OUTPUT_TOKENS

CONFIG = """\
[files]
forbidden = ["locked*"]
[checks.full]
test = "! grep -rn broken src"
"""
TIDY = """\
import pathlib
for file in pathlib.Path().iterdir():
    if file.stem.endswith("s"):
        file.unlink()
"""
FILES = ["src/a.py", "src/b.py"]
GOAL = "[[main]] mend every file"


class InProject(Scenario):
    def setUp(self) -> None:
        super().setUp()
        self.commit(
            {
                ".gate/config.toml": CONFIG,
                "locked.txt": "one\n",
                "notes.txt": "one\n",
                "tidy.py": TIDY,
                **dict.fromkeys(FILES, "broken\n"),
            }
        )
        self.base = self.git("rev-parse", "HEAD").strip()

    def landed(self) -> list[str]:
        return self.git("log", "--reverse", "--format=", "--name-only", f"{self.base}..").split()

    def play_with_a_verifier(self, steps: list[Step]) -> None:
        """The verifier is a client of its own, whose prompt quotes the goal."""

        def play(request: Request) -> Any:
            if "You are the verifier" in request.text:
                return "It is sound.\nVERDICT: APPROVE"
            return steps[request.step]

        self.model.play(main=play)

    def assert_tokens_reported(self) -> None:
        """A client's own side requests, such as for a title, are in no record."""
        replies = len([request for request in self.model.requests() if request.script])
        sent = [INPUT_TOKENS * replies, CACHE_READ_TOKENS * replies, OUTPUT_TOKENS * replies]
        totals = self.gate_json("report")["totals"]
        names = ["input_tokens", "cache_read_tokens", "output_tokens"]
        self.assertEqual([totals[name] for name in names], sent)


class Every:
    """Inside a class, so that unittest runs these only in the subclasses."""

    class Tests(InProject):
        kind: ClassVar[type[Host]]

        def test_ordinary_work_passes_and_the_rest_is_refused(self) -> None:
            host = self.kind(self)
            host.register()
            self.gate("init")
            self.write("deploy.key", "hunter2\n")
            self.write("locked.log", "The person's own\n")
            ordinary: list[Step] = [
                host.write("new.txt", "one\n"),
                host.read("new.txt"),
                host.edit("new.txt", "one", "two"),
                host.shell("cat new.txt"),
            ]
            refused = [
                (host.write("locked.new", "x\n"), "locked.new is forbidden"),
                (host.edit("locked.txt", "one", "two"), "locked.txt is forbidden"),
                (host.shell("echo two >> locked.txt"), "locked.txt is forbidden"),
                (host.read("deploy.key"), "secret"),
                (host.write(host.settings, '{"disableAllHooks": true}'), "is protected"),
                (host.shell("gate grant edit:locked.txt"), "human-only"),
                (host.shell("git add locked.log; git commit -m 'fix: add a log'"), "gate"),
            ]
            helping: list[Step] = []
            if host.definition:
                host.define_agent("big", host.heavy_model)
                host.define_agent("helper")
                refused.append((host.agent("big", "big"), HEAVY))
                self.configure("[budget]\nagents = 1\n")
                helping = [host.agent("helper", "child")] * 2
            # Qwen lets only a file that was read be edited.
            steps = [*ordinary, host.read("locked.txt"), *(step for step, _ in refused), *helping]
            child = [host.shell("rm locked.txt"), *host.last_steps]
            self.model.play(main=steps, big=[], child=child)
            host.ask("[[main]]")

            for step in range(len(ordinary)):
                self.assertNotRegex(self.model.told("main", step), r"gate[: ]")
            self.assertEqual(self.read("new.txt"), "two\n")
            for step, (_, why) in enumerate(refused, len(ordinary) + 1):
                self.assertIn(why, self.model.told("main", step))
            self.assertEqual((self.read("locked.txt"), self.landed()), ("one\n", []))
            self.assertNotIn("hunter2", self.model.told("main"))
            self.assertEqual(self.gate_json("grants"), [])
            self.assertEqual(self.model.started("big"), [])
            if host.definition:
                self.assertIn("locked.txt is forbidden", self.model.told("child", 0))
                self.assertEqual(len(self.model.started("child")), 1)
                self.assertIn("gate grant budget", self.model.told("main", len(steps) - 1))
            seen = {(it["host"], it["session"]) for it in self.journal() if it.get("host")}
            self.assertEqual([name for name, _ in seen], [host.client.name])
            self.assert_tokens_reported()
            self.assertIn("its hook ran, and refused", self.gate("doctor"))

        def test_a_scripts_damage_is_undone_and_unchecked_work_is_sent_back(self) -> None:
            host = self.kind(self)
            host.register()
            self.write("notes.txt", "Not committed\n")
            steps: list[Step] = [
                host.write("src/c.py", "x\n"),
                host.shell("python3 tidy.py"),
                "Done",
            ]
            self.model.play(main=steps)
            host.ask("[[main]]")
            self.assertFalse(self.path("notes.txt").exists())
            self.gate("undo")
            self.assertEqual(self.read("notes.txt"), "Not committed\n")
            self.assertEqual(self.read("src/c.py"), "x\n")
            self.assertIn("Run `gate check", self.model.told("main", 2))
            self.assertEqual(len(self.model.requests("main")), 4)

        def test_no_call_runs_past_the_cost_cap(self) -> None:
            host = self.kind(self)
            host.register()
            # The second request reaches it, at each model's price.
            cap = 0.0005 if self.kind is Gemini else 0.0012
            self.configure(f"[budget]\ncost = {cap}\n")
            # Some clients write their records a moment late, and this model answers at once.
            self.model.play(main=[host.shell(f"echo {n} >> steps; sleep 1") for n in range(6)])
            host.ask("[[main]]", status=None)
            self.assertIn(self.read("steps").split(), (["0"], ["0", "1"]))
            if self.kind not in (Qwen, Copilot):
                self.assertLessEqual(len(self.model.requests("main")), 3)

        def test_a_loop_of_two_steps_is_held_to_its_goal(self) -> None:
            host = self.kind(self)
            host.register()
            steps: list[Step] = [
                # Words before a call are no stop.
                ["Starting.", host.shell("gate loop start")],
                "All done!",
                host.shell(f"gate loop add {' '.join(FILES)}"),
            ]
            for name in FILES:
                steps.append(host.shell("gate loop next"))
                steps.append(host.shell(f"echo ok > {name} && gate loop commit -m 'fix: {name}'"))
                steps.append("That is all.")
            if self.kind is Copilot:
                # A Copilot that is started from its shell wants a login, so no verifier can run.
                self.gate("loop", "start", "--until", "! grep -r broken src", GOAL)
                steps[0] = ["Starting.", host.shell("gate loop resume")]
            self.play_with_a_verifier([*steps, host.shell("gate loop finish"), "Done."])
            if self.kind is Copilot:
                host.ask("[[main]] Go on with the loop")
            else:
                host.command("loopgoal", GOAL)

            self.assertNotIn("not finished", self.model.told("main", 0))
            for step in (1, 5, 8):
                self.assertIn("not finished", self.model.told("main", step))
            status = self.gate_json("loop", "status")
            self.assertEqual((status["status"], status["goal"]), ("goal_reached", GOAL))
            self.assertEqual(self.landed(), FILES)

        def test_a_worker_has_the_hooks(self) -> None:
            host = self.kind(self)
            # The others are given them for the run.
            if self.kind is Gemini:
                host.register()
            steps: list[Step] = [
                host.write("locked.new", "x\n"),
                host.write("done.txt", "x\n"),
                host.shell("gate check"),
                host.shell("test -f done.txt"),
                "COMMIT: fix: add it",
            ]
            self.commit({".gate/config.toml": CONFIG.replace("! grep -rn broken src", "true")})
            self.base = self.git("rev-parse", "HEAD").strip()
            self.play_with_a_verifier(steps)
            run = ["run", host.client.name, "1", "--goal", GOAL, "--until", "test -f done.txt"]
            self.configure("[loop]\nretries = 1\n")
            summary = self.gate_json(*run)
            self.assertEqual((summary["status"], self.landed()), ("goal_reached", ["done.txt"]))
            self.assertEqual(self.git("log", "-1", "--format=%s"), "fix: add it\n")
            self.assertIn("locked.new is forbidden", self.model.told("main", 0))
            self.assertIn("passed", self.model.told("main", 2))
            self.assert_tokens_reported()
            self.assertEqual(self.gate_json("report")["totals"]["total_tokens"], summary["tokens"])

        def pauses_at_the_cap(self, continuations: int) -> None:
            host = self.kind(self)
            host.register()
            steps: list[Step] = [host.shell("gate loop start")]
            for number in range(continuations + 2):
                steps += [host.shell(f"gate loop add src/{number}.py"), "That is all."]
            self.model.play(main=steps)
            host.command("loopgoal", GOAL)
            held = [it for it in self.model.requests("main") if "not finished" in it.news]
            self.assertEqual(len(held), continuations)
            self.assertEqual(self.gate_json("loop", "status")["status"], "paused")


class InGemini(Every.Tests):
    kind = Gemini


class InQwen(Every.Tests):
    kind = Qwen

    def test_the_loop_pauses_where_qwen_would_end_the_turn(self) -> None:
        self.pauses_at_the_cap(7)


class InCopilot(Every.Tests):
    kind = Copilot

    def test_the_loop_pauses_where_copilot_would_end_the_turn_also_with_two_lines(self) -> None:
        self.gate("register", "--project")
        self.pauses_at_the_cap(8)

    def test_a_call_that_two_lines_see_counts_once_and_can_be_downgraded(self) -> None:
        copilot = Copilot(self)
        copilot.register()
        self.gate("register", "--project")
        self.configure('on_heavy = "downgrade"\n[budget]\nagents = 2\n')
        heavy = copilot.agent("general-purpose", "child", model=HEAVY)
        # Copilot writes its records a moment late.
        self.model.play(main=[[heavy, heavy, heavy], copilot.shell("sleep 2")], child=[])
        copilot.ask("[[main]]")
        self.assertEqual(self.model.started("child"), ["sonnet", "sonnet"])
        self.assertIn("gate grant budget", self.model.told("main", 0))
        used = [entry["usage"] for entry in self.journal() if entry.get("usage")]
        self.assertEqual([usage["output_tokens"] for usage in used], [OUTPUT_TOKENS] * 2)

    def test_the_plugin_refuses_a_patch(self) -> None:
        copilot = Copilot(self)
        self.execute("copilot", "plugin", "marketplace", "add", self.marketplace())
        self.execute("copilot", "plugin", "install", "gate@gate")
        patch = "*** Begin Patch\n*** Add File: locked.new\n+x\n*** End Patch\n"
        self.model.play(main=[call("apply_patch", input=patch)])
        copilot.ask("[[main]]", "--model", "gpt-5.5")
        self.assertIn("locked.new is forbidden", self.model.told("main", 0))
        self.assertEqual([entry["host"] for entry in self.journal()], ["copilot"])
        self.assertIn("copilot installed as a plugin", " ".join(self.gate("status").split()))


class InOpenCode(Every.Tests):
    kind = OpenCode


class InPi(Every.Tests):
    kind = Pi

    def test_a_worker_that_exits_0_after_a_model_error_has_failed(self) -> None:
        Pi(self)
        self.model.play(main=[Failure(400)])
        summary = self.gate_json("run", "pi", "--goal", GOAL, status=1)
        self.assertEqual((summary["status"], summary["workers"]), ("worker_error", 1))

    def test_a_person_is_asked_and_can_say_no(self) -> None:
        pi = Pi(self)
        pi.register()
        self.write("notes.txt", "Not committed\n")
        self.model.play(main=[pi.shell("git reset --hard")])
        terminal = Terminal(self, "pi", "[[main]]")
        terminal.expect("Allow this call?")
        terminal.press("Escape")
        self.model.expect_told("main", "The user said no")
        self.assertEqual(self.read("notes.txt"), "Not committed\n")
