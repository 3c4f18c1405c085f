"""A one-cent cap stops a thirty-step run in each real client, and a grant lets it go on."""

from rig import Claude, Codex, Copilot, Droid, Gemini, Host, OpenCode, Pi, Qwen, Scenario, programs

STEPS = 30
# Some clients write their records a moment late, and this model answers at once.
STEP = "echo step >> steps; sleep 0.4"


class Caps(Scenario):
    def setUp(self) -> None:
        super().setUp()
        self.configure("[budget]\ncost = 0.01\n")

    def counts(self, script: str = "main") -> tuple[int, int]:
        """The requests that the model got, and the steps that ran."""
        steps = self.read("steps").count("step") if self.path("steps").exists() else 0
        counts = len(self.model.requests(script)), steps
        print(f"{self.id()}: {counts[0]} requests, {steps} steps")
        return counts

    def claude(self, client: programs.Client = programs.CLAUDE) -> Claude:
        """Each of its requests costs $0.0015, so the seventh reaches the cap."""
        claude = Claude(self, client)
        claude.register()
        self.model.play(main=[claude.shell(STEP)] * STEPS, more=[claude.shell("touch more")])
        return claude

    def test_the_module_sends_no_request_past_the_cap_and_a_grant_in_chat_lifts_it(self) -> None:
        claude = self.claude()
        events = claude.ask("[[main]]")
        self.assertEqual(self.counts()[0], 7)
        self.assertIn("gate grant budget --cost 10", str(events))

        resume = "--resume", events[-1]["session_id"]
        claude.ask("[[more]]", *resume)
        self.assertEqual(self.model.requests("more"), [])
        claude.ask("/gate:grant budget --cost 10", *resume)
        claude.ask("[[more]]", *resume)
        self.assertTrue(self.path("more").exists())

    def test_the_agent_is_told_to_wrap_up_before_the_cap(self) -> None:
        claude = self.claude()
        self.configure("[budget]\ncost = 0.03\n")
        claude.ask("[[main]]")
        self.assertIn("wrap up", self.model.told("main"))

    def test_a_person_grants_more_in_the_session_that_was_stopped(self) -> None:
        terminal = self.claude().open()
        terminal.enter("[[main]]")
        terminal.expect("Only the user can let it go on")
        terminal.enter("/gate:grant budget --cost 10")
        terminal.expect("Granted")
        terminal.enter("[[more]]")
        self.model.expect_started("more", 1)
        self.assertEqual(self.counts()[0], 7)

    def test_a_cleared_conversation_starts_from_nothing(self) -> None:
        terminal = self.claude().open()
        terminal.enter("[[main]]")
        terminal.expect("Only the user can let it go on")
        terminal.enter("/clear")
        terminal.enter("[[more]]")
        self.model.expect_started("more", 1)

    def test_parallel_agents_overshoot_by_one_request_each_at_most(self) -> None:
        claude = self.claude()
        child = [claude.shell(STEP)] * STEPS
        self.model.play(main=[[claude.agent("child", model="opus")] * 8], child=child)
        self.configure('superheavy_pattern = "fable"\n[budget]\ncost = 0.01\n')
        claude.ask("[[main]]")
        self.assertIn(self.counts("child")[0], range(6, 6 + 8))

    def test_command_hooks_alone_end_the_turn(self) -> None:
        claude = self.claude(programs.OLD_CLAUDE)
        claude.ask("[[main]]", model="claude-opus-5-6")
        self.assertIn(self.counts()[0], range(7, 12))

    def test_codex_runs_no_step_past_the_cap_until_a_grant(self) -> None:
        """Each of its requests costs $0.002. No hook ends a turn, and this model never gives up."""
        codex = Codex(self)
        codex.register()
        self.model.play(main=[codex.shell(STEP)] * STEPS, more=[codex.shell("touch more")])
        thread = codex.ask("[[main]]")[0]["thread_id"]
        self.assertEqual(self.counts(), (STEPS + 1, 4))
        self.assertIn("gate grant budget --cost 10", self.model.told("main", 4))
        self.assertIn("wrap up", self.model.told("main", 3))

        codex.ask("[[more]]", "resume", thread)
        self.assertEqual(self.model.requests("more"), [])
        self.gate("grant", "budget", "--cost", "10")
        codex.ask("[[more]]", "resume", thread)
        self.assertTrue(self.path("more").exists())

    def test_gate_run_ends_a_codex_worker_in_mid_run(self) -> None:
        codex = Codex(self)
        self.configure("")
        self.model.play(main=[codex.shell("sleep 0.5")] * STEPS)
        flags = "--goal", "[[main]]", "--until", "false", "--cost", "0.01"
        run = self.gate_json("run", "codex", *flags, status=1)
        self.assertEqual(run["status"], "token_limit")
        self.assertIn(self.counts()[0], range(5, 8))

    def test_droid_ends_the_turn(self) -> None:
        """Each of its requests costs $0.00076, so the fourteenth reaches the cap."""
        droid = Droid(self)
        droid.register()
        self.model.play(main=[droid.shell(f"{STEP} # {number}") for number in range(STEPS)])
        droid.ask("[[main]]")
        self.assertIn(self.counts()[0], range(14, 17))
        self.assertIn("wrap up", self.model.told("main"))

    def run_to_the_cap(self, kind: type[Host]) -> int:
        """Gives the number of requests. Each costs $0.002, so the fifth reaches the cap."""
        host = kind(self)
        host.register()
        prices = "input = 0\noutput = 40\ncache_read = 0\ncache_write = 0\n"
        self.configure(f'[budget]\ncost = 0.01\n[prices.""]\n{prices}')
        self.model.play(main=[host.shell(f"{STEP}; : {number}") for number in range(STEPS)])
        host.ask("[[main]]", status=None)
        requests, steps = self.counts()
        self.assertIn(steps, range(4, 7))
        return requests

    def test_gemini_stops(self) -> None:
        self.assertIn(self.run_to_the_cap(Gemini), range(5, 8))

    def test_qwen_refuses_every_call(self) -> None:
        self.assertEqual(self.run_to_the_cap(Qwen), STEPS + 1)

    def test_copilot_refuses_every_call(self) -> None:
        self.assertEqual(self.run_to_the_cap(Copilot), STEPS + 1)

    def test_opencode_stops(self) -> None:
        self.assertIn(self.run_to_the_cap(OpenCode), range(5, 8))

    def test_pi_stops(self) -> None:
        self.assertIn(self.run_to_the_cap(Pi), range(5, 8))
