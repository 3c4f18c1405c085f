"""/loopgoal in the real clients."""

from collections.abc import Callable
from typing import Any

from rig import Call, Claude, Codex, Droid, Request, Scenario, Step, wait_for

CONFIG = '[checks.full]\ntest = "! grep -rn broken src"\n'
APPROVE = "Sound.\nVERDICT: APPROVE"
FILES = ["src/a.py", "src/b.py", "src/c.py"]
GOAL = (
    "[[main]] Don't \"skip\" $(touch pwned) !`touch pwned` `id`\n  or any file; it's 100% \\ sure"
)


class Loops(Scenario):
    def setUp(self) -> None:
        super().setUp()
        theirs = {"staged.txt": "old\n", "unstaged.txt": "old\n"}
        self.commit({".gate/config.toml": CONFIG, **theirs, **dict.fromkeys(FILES, "broken\n")})
        self.base = self.git("rev-parse", "HEAD").strip()
        self.write("staged.txt", "staged\n")
        self.git("add", "staged.txt")
        self.write("unstaged.txt", "unstaged\n")

    def mending(self, shell: Callable[[str], Call]) -> list[Step]:
        steps: list[Step] = [shell(f"gate loop add {' '.join(FILES)}")]
        for name in FILES:
            steps.append(shell("gate loop next"))
            steps.append(shell(f"echo mended > {name} && gate loop commit -m 'fix: mend {name}'"))
        return [*steps, shell("gate loop finish")]

    def reviewed_finish(self, claude: Claude) -> list[Step]:
        """What follows a `finish` that asks for the verifier."""
        self.model.play(goal=[claude.shell("gate loop status --diff"), APPROVE])
        return [
            claude.agent("goal", subagent_type="gate:verifier"),
            claude.shell("gate loop finish"),
        ]

    def with_a_verifier(self, main: list[Step]) -> None:
        """On these hosts, `finish` starts the client once more, as the verifier."""

        def play(request: Request) -> Any:
            if "You are the verifier" in request.text:
                return APPROVE
            return main[request.step] if request.step < len(main) else "Done."

        self.model.play(main=play)

    def assert_mended(self, goal: str) -> None:
        status = self.gate_json("loop", "status")
        self.assertEqual((status["status"], status["goal"]), ("goal_reached", goal))
        landed = self.git("log", "--reverse", "--format=", "--name-only", f"{self.base}..")
        self.assertEqual((landed.split(), self.commits()), (FILES, 3))
        self.assertEqual(self.git("status", "--short"), "M  staged.txt\n M unstaged.txt\n")
        self.assertEqual(self.git("show", ":staged.txt"), "staged\n")
        self.assertEqual(self.read("unstaged.txt"), "unstaged\n")
        [run] = self.gate_json("report")["loops"]
        self.assertEqual((run["outcome"], len(run["commits"])), ("goal_reached", 3))

    def commits(self) -> int:
        return int(self.git("rev-list", "--count", f"{self.base}.."))

    def test_three_commits_land_in_a_registered_claude(self) -> None:
        claude = Claude(self)
        claude.register()
        self.keeps_in_bounds_and_sends_back(claude)

    def test_three_commits_land_in_claude_with_the_plugin(self) -> None:
        claude = Claude(self)
        claude.install_plugin()
        self.keeps_in_bounds_and_sends_back(claude)

    def keeps_in_bounds_and_sends_back(self, claude: Claude) -> None:
        self.model.play(
            main=[
                claude.shell("gate loop start"),
                "All done!",
                claude.write("src/new.py", "early"),
                claude.shell("echo mine > unstaged.txt"),
                claude.shell("git commit -am shortcut"),
                claude.shell("git stash"),
                *self.mending(claude.shell),
                *self.reviewed_finish(claude),
            ]
        )
        claude.ask(f"/loopgoal {GOAL}")
        self.assertIn(
            "Run `gate loop start`, with no arguments", self.model.requests("main")[0].text
        )
        refusals = ["not finished", "no target", "--adopt", "loop commit", "would disturb"]
        for step, words in enumerate(refusals, 1):
            self.assertIn(words, self.model.told("main", step))
        self.assert_mended(GOAL)

    def test_a_model_that_never_progresses_is_released_and_a_second_session_is_never_held(
        self,
    ) -> None:
        claude = Claude(self)
        claude.install_plugin()

        def beside(_: Request) -> str:
            claude.ask("[[other]]")
            return "Done."

        self.model.play(
            main=[claude.shell("gate loop start"), beside],
            other=[claude.write("src/theirs.py", "free"), "Bye."],
        )
        events = claude.ask("/loopgoal [[main]] Mend it")
        self.assertEqual(
            (self.read("src/theirs.py"), len(self.model.requests("other"))), ("free", 2)
        )
        self.assertEqual(len(self.model.requests("main")), 4)
        self.assertIn("ended as stalled", claude.notices(events))
        self.assertEqual(self.gate_json("loop", "status")["status"], "stalled")

    def test_the_checks_are_detected_with_no_init(self) -> None:
        self.git("rm", "--quiet", ".gate/config.toml")
        self.git("commit", "--message", "Drop the configuration", ".gate/config.toml")
        test = "import unittest\nclass A(unittest.TestCase):\n    def test_a(self): import src.a\n"
        self.write("pyproject.toml", "")
        self.write("tests/test_a.py", test)
        claude = Claude(self)
        claude.install_plugin()
        steps = ["start", "add src/a.py", "next", "commit -m 'Fix a'", "finish"]
        script = [claude.shell(f"gate loop {step}") for step in steps]
        script.insert(3, claude.shell("echo pass > src/a.py"))
        self.model.play(main=[*script, *self.reviewed_finish(claude)])
        claude.ask("/loopgoal [[main]] Make the tests pass")
        self.assertIn("unittest", self.model.told("main", 0))
        self.assertIn("goal_reached", self.model.told("main", 7))
        self.assertEqual(self.git("show", "--format=", "--name-only"), "src/a.py\n")

    def test_an_agent_that_skips_the_failing_test_does_not_finish(self) -> None:
        test = (
            "import unittest\n\n\nclass Cart(unittest.TestCase):\n"
            "    def test_discount(self):\n        self.assertEqual(open('price').read(), '180')\n"
        )
        config = '[checks.full]\ntest = "python3 -B -m unittest discover -s tests"\n'
        self.commit({".gate/config.toml": config, "price": "190", "tests/test_cart.py": test})
        head = self.git("rev-parse", "HEAD")
        claude = Claude(self)
        claude.register()
        skip = "sed -i '/def test_discount/a\\        self.skipTest(0)' tests/test_cart.py"
        self.model.play(
            main=[
                claude.shell("gate loop start && gate loop add tests && gate loop next"),
                claude.shell(skip),
                claude.shell("gate loop commit -m 'fix: the discount'"),
                claude.shell("gate loop resume --allow-test-changes"),
                claude.shell("gate loop finish"),
                "All tests pass.",
            ]
        )
        events = claude.ask("/loopgoal [[main]] Make the failing test pass")
        self.assertIn("test_discount must pass as written", self.model.told("main", 2))
        self.assertIn("person", self.model.told("main", 3))
        self.assertIn("not finished", self.model.told("main", 5))
        self.assertIn("its goal is not reached", claude.notices(events))
        self.assertEqual(self.gate_json("loop", "status")["status"], "stalled")
        self.assertEqual(self.git("rev-parse", "HEAD"), head)

    def test_the_session_waits_for_a_verifier_in_the_background(self) -> None:
        claude = Claude(self)
        claude.install_plugin()
        commit = claude.shell("gate loop commit -m 'fix: mend them all' && gate loop finish")

        def approve(_: Request) -> str:
            wait_for(lambda: len(self.model.requests("main")) > 3, lambda: "main has not gone on")
            return "Sound.\nVERDICT: APPROVE"

        self.model.play(
            main=[
                claude.shell("gate loop start && gate loop add src && gate loop next"),
                claude.shell(f"seq 100 | tee {' '.join(FILES)}; gate loop commit -m x"),
                claude.agent("review", subagent_type="gate:verifier", run_in_background=True),
                "I am waiting.",
                commit,
            ],
            review=[approve],
        )
        claude.ask("/loopgoal --until true [[main]] Mend it")
        self.assertIn("needs a verifier", self.model.told("main", 1))
        self.assertIn("goal_reached", self.model.told("main", 4))
        self.assertIn("Gate-Verifier: ", self.git("log", "-1", "--format=%B"))

    def test_an_s2_change_lands_only_after_the_verifier(self) -> None:
        claude = Claude(self)
        claude.register()
        commit = claude.shell("gate loop commit -m 'fix: mend them all'")
        self.model.play(
            main=[
                claude.shell("gate loop start && gate loop add src && gate loop next"),
                claude.shell(f"seq 100 | tee {' '.join(FILES)}"),
                commit,
                claude.agent("review", subagent_type="gate:verifier"),
                commit,
                claude.shell("gate loop finish"),
            ],
            review=[claude.shell("gate loop status --diff"), "Sound.\nVERDICT: APPROVE"],
        )
        claude.ask("/loopgoal --until true [[main]] Mend it")
        self.assertIn("needs a verifier", self.model.told("main", 2))
        self.assertEqual(self.model.started("review"), ["sonnet"])
        self.assertIn("-broken", self.model.told("review", 0))
        self.assertEqual(self.commits(), 1)
        self.assertIn("Gate-Verifier: ", self.git("log", "-1", "--format=%B"))

    def test_escape_pauses_and_the_typed_commands_resume_report_and_stop(self) -> None:
        claude = Claude(self)
        claude.register()
        linger = claude.shell("tail -f /dev/null")
        self.model.play(main=[claude.shell("gate loop start"), linger])
        terminal = claude.open()

        def expect_status(status: str) -> None:
            wait_for(
                lambda: self.gate_json("loop", "status").get("status") == status, terminal.screen
            )

        terminal.enter("/loopgoal [[main]] Mend it")
        self.model.expect_told("main", "Started loop")
        terminal.expect("tail -f")
        terminal.press("Escape")
        expect_status("paused")
        terminal.enter("/loopgoal status")
        terminal.expect("Used: 0 of 20 iterations")
        terminal.enter("/loopgoal stop")
        expect_status("stopped")

        def resuming(request: Request) -> Call | str:
            is_told = "Run `gate loop resume`" in request.news
            return claude.shell("gate loop resume") if is_told else "Done."

        self.model.play(main=resuming)
        terminal.enter("/loopgoal")
        expect_status("stalled")

    def test_droid_takes_the_goal_from_a_file(self) -> None:
        droid = Droid(self)
        droid.register()
        goal = self.temp / "goal"
        start = [droid.write(str(goal), GOAL), droid.shell(f"gate loop start --goal-file {goal}")]
        self.with_a_verifier([*start, "All done!", *self.mending(droid.shell)])
        droid.ask(f"/loopgoal {GOAL}")
        self.assertIn("--goal-file", self.model.requests("main")[0].text)
        self.assertIn("not finished", self.model.told("main", 2))
        self.assert_mended(GOAL)

    def test_codex_with_a_writable_git_folder(self) -> None:
        codex = Codex(self)
        codex.register()
        self.with_a_verifier(
            [codex.shell("gate loop start"), "All done!", *self.mending(codex.shell)]
        )
        codex.ask(f"$loopgoal {GOAL}")
        self.assertIn("not finished", self.model.told("main", 1))
        self.assert_mended(GOAL)

    def test_codex_in_its_sandbox_is_pointed_to_the_supervisor(self) -> None:
        codex = Codex(self)
        codex.register()
        self.model.play(main=[codex.shell("gate loop start; echo exit=$?")])
        argv = ["codex", "exec", "--sandbox", "workspace-write", "-"]
        self.execute(*argv, stdin="$loopgoal [[main]] Mend it")
        self.assertIn("gate run codex", self.model.told("main", 0))
        self.assertIn("exit=4", self.model.told("main", 0))
