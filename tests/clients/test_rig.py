"""Without gate, each client does what the script says. The other tests rest on this."""

from rig import Claude, Codex, Droid, Scenario


class WithoutGate(Scenario):
    def test_claude_runs_commands_and_heavy_agents(self) -> None:
        claude = Claude(self)
        fan_out = claude.workflow('await parallel([1, 2].map(() => () => agent("[[child]]")))')
        steps = [claude.shell("echo $((6 * 7))"), claude.agent("child", model="fable"), fan_out]
        self.model.play(main=steps, child=[])
        claude.ask("[[main]]")
        self.assertIn("42", self.model.told("main", 0))
        self.assertEqual(self.model.started("child"), ["fable", "opus", "opus"])

    def test_claude_answers_in_a_terminal(self) -> None:
        self.model.play(main=["Hello from the script"])
        terminal = Claude(self).open()
        terminal.enter("[[main]]")
        terminal.expect("Hello from the script")

    def test_droid_runs_commands(self) -> None:
        droid = Droid(self)
        self.model.play(main=[droid.shell("echo $((6 * 7))"), droid.write("new.txt", "new\n")])
        droid.ask("[[main]]")
        self.assertIn("42", self.model.told("main", 0))
        self.assertEqual(self.read("new.txt"), "new\n")

    def test_codex_runs_trusted_hooks_and_agents(self) -> None:
        codex = Codex(self)
        hook = {"hooks": [{"type": "command", "command": "touch hooked"}]}
        self.write("~/.codex/hooks.json", {"hooks": {"PreToolUse": [hook]}})
        codex.trust_hooks()
        self.model.play(main=[codex.agent("child", model="gpt-6-astra"), codex.wait()], child=[])
        codex.ask("[[main]]", model="gpt-6-sol")
        self.assertEqual(self.model.started("child"), ["gpt-6-astra"])
        self.assertTrue(self.path("hooked").exists())
