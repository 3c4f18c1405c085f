"""/loopgoal in the real clients."""

from collections.abc import Callable

from rig import Call, Claude, Codex, Droid, Request, Scenario, Step, wait_for

CONFIG = '[checks.full]\ntest = "! grep -rn broken src"\n'
FILES = ["src/a.py", "src/b.py", "src/c.py"]
GOAL = '[[main]] Don\'t "skip" $(touch pwned) `id`\n  or any file; it\'s 100% \\ sure'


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

    def assert_mended(self, goal: str) -> None:
        status = self.gate_json("loop", "status")
        self.assertEqual((status["status"], status["goal"]), ("goal_reached", goal))
        landed = self.git("log", "--reverse", "--format=", "--name-only", f"{self.base}..")
        self.assertEqual((landed.split(), self.commits()), (FILES, 3))
        self.assertEqual(self.git("status", "--short"), "M  staged.txt\n M unstaged.txt\n")
        self.assertEqual(self.git("show", ":staged.txt"), "staged\n")
        self.assertEqual(self.read("unstaged.txt"), "unstaged\n")

    def commits(self) -> int:
        return int(self.git("rev-list", "--count", f"{self.base}.."))

    def test_claude_is_kept_in_bounds_and_sent_back_until_three_commits_land(self) -> None:
        claude = Claude(self)
        claude.register()
        self.model.play(
            main=[
                claude.shell("gate loop start"),
                "All done!",
                claude.write("src/new.py", "early"),
                claude.shell("echo mine > unstaged.txt"),
                claude.shell("git commit -am shortcut"),
                *self.mending(claude.shell),
            ]
        )
        claude.ask(f"/loopgoal {GOAL}")
        self.assertIn("Run `gate loop start`, with no arguments", self.model.requests("main")[0].text)
        for step, words in enumerate(["not finished", "no target", "--adopt", "loop commit"], 1):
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
        self.assertEqual((self.read("src/theirs.py"), len(self.model.requests("other"))), ("free", 2))
        self.assertEqual(len(self.model.requests("main")), 4)
        self.assertIn("ended as stalled", claude.notices(events))
        self.assertEqual(self.gate_json("loop", "status")["status"], "stalled")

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
        claude.ask("/loopgoal [[main]] Mend it")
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
            wait_for(lambda: self.gate_json("loop", "status").get("status") == status, terminal.screen)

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
        self.model.play(main=[*start, "All done!", *self.mending(droid.shell)])
        droid.ask(f"/loopgoal {GOAL}")
        self.assertIn("--goal-file", self.model.requests("main")[0].text)
        self.assertIn("not finished", self.model.told("main", 2))
        self.assert_mended(GOAL)

    def test_codex_with_a_writable_git_folder(self) -> None:
        codex = Codex(self)
        codex.register()
        self.model.play(main=[codex.shell("gate loop start"), "All done!", *self.mending(codex.shell)])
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
