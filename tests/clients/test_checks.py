"""Outside a loop: the check at a stop, and commits in a clone that has no git hooks."""

from rig import Claude, Scenario

CONFIG = """\
[files]
forbidden = ["Makefile"]
[checks.preflight]
lint = "sh lint.sh"
"""
SENT_BACK = "this turn changed files"


class Checks(Scenario):
    def setUp(self) -> None:
        super().setUp()
        self.claude = Claude(self)
        self.claude.register()
        files = {"lint.sh": "! grep -s BROKEN *.py\n", "Makefile": "all:\n"}
        self.commit({".gate/config.toml": CONFIG, **files})

    def test_a_turn_with_unchecked_edits_is_sent_back_once(self) -> None:
        self.model.play(main=[self.claude.write("a.py", "one\n"), "Done.", "Still done."])
        events = self.claude.ask("[[main]]")
        sent_back = [SENT_BACK in request.news for request in self.model.requests("main")]
        self.assertEqual(sent_back, [False, False, True])
        self.assertIn("gate check", self.model.told("main", 1))
        self.assertIn("stopped with its work unchecked", self.claude.notices(events))

    def test_the_agents_own_run_counts_only_if_it_passed(self) -> None:
        lint = self.claude.shell("sh lint.sh")
        self.model.play(
            good=[self.claude.write("a.py", "one\n"), lint, "Done."],
            bad=[self.claude.write("b.py", "BROKEN\n"), lint, "Done.", "I cannot."],
        )
        self.claude.ask("[[good]]")
        self.assertNotIn(SENT_BACK, self.model.told("good"))
        events = self.claude.ask("[[bad]]")
        self.assertIn("lint failed when last run", self.model.told("bad", 2))
        self.assertIn("stopped with its work failing", self.claude.notices(events))

    def test_a_fresh_clone_commits_neither_a_forbidden_file_nor_a_failing_check(self) -> None:
        origin = self.repo.rename(self.home / "origin")
        self.repo.mkdir()
        self.git("clone", str(origin), ".")
        self.write("Makefile", "changed:\n")
        shell = self.claude.shell
        steps = [
            shell("git commit -am forbidden"),
            shell("echo BROKEN > a.py"),
            shell("git add a.py && git commit -m unchecked"),
            shell("git add a.py && gate check && git commit -m failing"),
            shell("echo fine > a.py"),
            shell("git add a.py && gate check && git commit -m good"),
        ]
        self.model.play(main=steps)
        self.claude.ask("[[main]]")
        self.assertIn("Makefile is forbidden", self.model.told("main", 0))
        self.assertIn("Run `gate check` first", self.model.told("main", 2))
        self.assertIn("lint failed", self.model.told("main", 3))
        log = self.git("log", "--format=%s", "--name-only", "origin/main..")
        self.assertEqual(log.split(), ["good", "a.py"])
