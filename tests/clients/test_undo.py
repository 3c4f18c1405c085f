"""A script's damage is undone in each real client."""

from rig import Claude, Codex, Droid, Scenario, call, droid

DAMAGE = "#!/bin/sh\nrm -r src\necho TOKEN= > .env\necho junk > junk.txt\n"


class Undo(Scenario):
    def setUp(self) -> None:
        super().setUp()
        self.commit({"src/a.py": "committed\n", ".gitignore": ".env\n"})
        self.write("src/a.py", "Unsaved work.\n")
        self.write(".env", "TOKEN=mine\n")
        self.script = str(self.write("~/tidy.sh", DAMAGE))
        self.failing = str(self.write("~/fail.sh", DAMAGE + "exit 3\n"))

    def check_is_undone(self) -> None:
        self.assertEqual(self.read("src/a.py"), "Unsaved work.\n")
        self.assertEqual(self.read(".env"), "TOKEN=mine\n")
        self.assertFalse(self.path("junk.txt").exists())

    def check_scripts(self, client: Claude | Droid | Codex, model: str) -> None:
        """The agent undoes one script, and the person another that fails."""
        client.register()
        steps = [self.script, "gate undo", self.failing]
        self.model.play(main=[client.shell(step) for step in steps])
        client.ask("[[main]]", model=model)
        self.assertIn("Restored 2 files", self.model.told("main", 1))
        self.assertFalse(self.path("src").exists())
        self.assertIn("fail.sh", self.gate("undo"))
        self.check_is_undone()

    def test_in_claude_code(self) -> None:
        self.check_scripts(Claude(self), "sonnet")

    def test_in_droid(self) -> None:
        self.check_scripts(Droid(self), droid.SONNET)

    def test_in_codex(self) -> None:
        self.check_scripts(Codex(self), "gpt-5.5")

    def test_a_background_script_that_changes_a_forbidden_file_is_reported(self) -> None:
        claude = Claude(self)
        claude.register()
        self.commit({".gate/config.toml": '[files]\nforbidden = ["junk.txt"]\n'})
        background = call("Bash", command=f"sleep 1; {self.script}", run_in_background=True)
        self.model.play(main=[background, "Started.", "Seen."])
        terminal = claude.open(model="sonnet")
        terminal.enter("[[main]]")
        terminal.expect("junk.txt is forbidden")
        terminal.enter("/gate:undo")
        terminal.expect("Restored 2 files")
        self.check_is_undone()
