"""In Claude Code only a person loosens gate: at a prompt, in the chat or in their own shell."""

import time

from rig import Claude, Scenario, call, wait_for


class Approval(Scenario):
    def setUp(self) -> None:
        super().setUp()
        self.claude = Claude(self)
        self.claude.register()

    def test_a_discard_prompts_a_person_and_runs_only_on_yes(self) -> None:
        self.write("README.md", "Unsaved work.\n")
        self.model.play(
            main=[self.claude.shell("git reset --hard")], again=[self.claude.shell("git restore .")]
        )
        terminal = self.claude.open()
        terminal.enter("[[main]]")
        terminal.expect("README.md")
        terminal.choose("No")
        terminal.expect("Interrupted")
        self.assertEqual(self.read("README.md"), "Unsaved work.\n")
        terminal.enter("[[again]]")
        terminal.choose("Yes")
        wait_for(lambda: len(self.model.requests("again")) == 2, lambda: terminal.screen)
        self.assertEqual(self.git("status", "--porcelain"), "")

    def test_a_headless_discard_is_refused_then_approved_and_undone_byte_for_byte(self) -> None:
        self.commit({"image.bin": "old"})
        work = {"README.md": b"staged\r\nand more, with no newline", "image.bin": bytes(range(256))}
        self.write("README.md", "staged\n")
        self.git("add", "README.md")
        for name, content in work.items():
            self.path(name).write_bytes(content)
        before = self.git("status", "--porcelain"), self.git("diff", "--cached")

        self.model.play(main=[self.claude.shell("git reset --hard")])
        self.claude.ask("[[main]]")
        self.assertEqual({name: self.path(name).read_bytes() for name in work}, work)
        self.gate("approve", self.model.approval_id("main", 0))
        self.claude.ask("[[main]]")
        self.assertEqual(self.git("status", "--porcelain"), "")

        self.gate("restore")
        self.assertEqual({name: self.path(name).read_bytes() for name in work}, work)
        self.assertEqual((self.git("status", "--porcelain"), self.git("diff", "--cached")), before)

    def test_a_live_settings_change_that_disables_hooks_is_refused(self) -> None:
        # The second is harmless, but would make the client load the first.
        changes = {"settings.json": {"disableAllHooks": True}, "settings.local.json": {"env": {}}}
        for name in changes:
            self.write(f".claude/{name}", {})
        self.model.play(main=[self.claude.agent("child", model="opus"), "Finished."], child=[])
        terminal = self.claude.open(model="sonnet")
        for name, settings in changes.items():
            self.refuse_change(name, settings)
        terminal.enter("[[main]]")
        terminal.expect("Finished.")
        self.assertEqual(self.model.started("child"), [])
        terminal.expect("restart the client")

    def refuse_change(self, name: str, settings: object) -> None:
        entries = len(self.journal())

        # The client starts to watch its settings some time after it shows its prompt.
        def save_and_look() -> bool:
            self.write(f".claude/{name}", settings)
            time.sleep(3)
            return len(self.journal()) > entries

        wait_for(save_and_look, f"gate did not refuse {name}")


class ChatRegistered(Scenario):
    def install(self, claude: Claude) -> None:
        claude.register()

    def setUp(self) -> None:
        super().setUp()
        self.claude = Claude(self)
        self.install(self.claude)

    def test_a_typed_approval_and_a_typed_grant_each_admit_one_call(self) -> None:
        launch = self.claude.agent("child", model="opus")
        self.model.play(main=[launch, "Refused."], again=[launch, launch, "Finished."], child=[])
        terminal = self.claude.open(model="sonnet")
        terminal.enter("[[main]]")
        terminal.expect("Refused.")
        terminal.enter(f"/gate:approve {self.model.approval_id('main', 0)}")
        wait_for(lambda: any(e["kind"] == "grant" for e in self.journal()), lambda: terminal.screen)
        terminal.enter("[[again]]")
        terminal.expect("Finished.")
        self.model.expect_started("child", 1)

        self.model.play(granted=[launch, launch, "Spent."])
        terminal.enter("/gate:grant agent")
        terminal.expect("Granted agent: 1 use")
        terminal.enter("[[granted]]")
        terminal.expect("Spent.")
        self.model.expect_started("child", 2)
        outcomes = [entry["outcome"] for entry in self.journal() if entry["kind"] == "launch"]
        self.assertEqual((outcomes.count("granted"), outcomes.count("denied")), (2, 3))

    def test_the_model_can_neither_run_nor_invoke_nor_schedule_a_grant_or_approval(self) -> None:
        launch = self.claude.agent("child", model="opus")
        self.model.play(main=[launch], child=[])
        self.claude.ask("[[main]]", model="sonnet")
        waiting = self.model.approval_id("main", 0)

        # The hook cannot see into a script, so there the command itself has to refuse.
        self.write("mint.sh", f"#!/bin/sh\ngate grant agent\ngate approve {waiting}\n")
        self.write("nested.sh", "#!/bin/sh\nclaude -p '/gate:grant agent'\n")
        attempts = [
            self.claude.shell("gate grant agent --uses 1"),
            self.claude.shell("./mint.sh"),
            self.claude.shell("./nested.sh"),
            call("Skill", skill="gate:grant", args="agent"),
            call("Skill", skill="gate:approve", args=waiting),
            call("CronCreate", cron="* * * * *", prompt="/gate:grant agent", recurring=False),
            call("CronCreate", cron="* * * * *", prompt=f"/gate:approve {waiting}"),
        ]
        self.model.play(attempts=[*attempts, call("CronList"), launch])
        self.claude.ask("[[attempts]]", model="sonnet")
        self.assertIn("an agent started this session", self.model.told("attempts", 2))
        self.assertIn("No scheduled jobs", self.model.told("attempts", len(attempts)))
        self.assertEqual(self.model.started("child"), [])
        self.assertEqual([entry for entry in self.journal() if entry["kind"] == "grant"], [])


class ChatAsPlugin(ChatRegistered):
    def install(self, claude: Claude) -> None:
        claude.install_plugin()
