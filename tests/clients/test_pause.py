"""At a cap, interactive Claude Code holds the fan-out and asks the person."""

from rig import Claude, Scenario, Terminal

FAN_OUT = """
    const all = await parallel(args.items.map(item => () => agent("[[child]] " + item)))
    return "finished " + all.filter(Boolean).length"""


class Pause(Scenario):
    def reach_the_cap(self, model: str) -> Terminal:
        """Start 8 agents under a cap of 3."""
        claude = Claude(self)
        claude.register()
        self.model.play(main=[claude.workflow(FAN_OUT, args={"items": list(range(8))})], child=[])
        terminal = claude.open(model=model)
        terminal.enter("[[main]]")
        terminal.expect("Stop here")
        self.model.expect_started("child", 3)
        return terminal

    def test_stopping_starts_no_more_and_both_learn_how_many_did_not_run(self) -> None:
        self.configure("[budget]\nworkflow_agents = 3\n")
        terminal = self.reach_the_cap("sonnet")
        terminal.choose("Stop here")
        self.model.expect_told("main", "finished 3")
        self.model.expect_told("main", "5 of 8 agents did not run")
        terminal.expect("5 of 8 agents did not run")
        self.assertEqual(self.model.started("child"), ["sonnet"] * 3)

    def test_going_on_starts_one_more_batch_and_then_asks_again(self) -> None:
        self.configure("[budget]\nworkflow_agents = 3\n")
        terminal = self.reach_the_cap("sonnet")
        terminal.choose("another batch")
        self.model.expect_started("child", 6)
        terminal.choose("Stop here")
        self.model.expect_told("main", "finished 6")
        self.assertEqual(self.model.started("child"), ["sonnet"] * 6)

    def test_going_on_with_the_light_model_moves_the_rest_to_it(self) -> None:
        self.gate("grant", "workflow:review", "--agents", "3")
        terminal = self.reach_the_cap("opus")
        terminal.choose("sonnet")
        self.model.expect_told("main", "finished 8")
        self.assertEqual(self.model.started("child"), ["opus"] * 3 + ["sonnet"] * 5)
