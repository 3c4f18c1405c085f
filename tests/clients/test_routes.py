"""gate's main job in Claude Code, by each way of installing it."""

from rig import Claude, Scenario, programs


def fan_out(count: int, options: str = "{}") -> str:
    launch = f'(_, i) => () => agent("[[child]] " + i, {options})'
    return f"return await parallel(Array.from({{length: {count}}}, {launch}))"


class Registered(Scenario):
    def install(self, claude: Claude) -> None:
        claude.register()

    def setUp(self) -> None:
        super().setUp()
        self.claude = Claude(self)
        self.install(self.claude)
        self.model.play(child=[])

    def test_an_unpinned_workflow_under_opus_is_refused_and_a_small_haiku_one_runs(self) -> None:
        unpinned = self.claude.workflow(fan_out(30))
        pinned = self.claude.workflow(fan_out(3, '{model: "haiku"}'))
        self.model.play(main=[unpinned, pinned])
        self.claude.ask("[[main]]")
        self.assertIn("gate grant workflow:review", self.model.told("main", 0))
        self.assertEqual(self.model.started("child"), ["haiku"] * 3)

    def test_a_grant_admits_one_opus_agent_and_not_a_second(self) -> None:
        self.gate("grant", "agent", "--uses", "1", "--ttl", "15m")
        self.model.play(main=[self.claude.agent("child", model="opus")] * 2)
        self.claude.ask("[[main]]", model="sonnet")
        self.assertEqual(self.model.started("child"), ["opus"])
        self.assertIn("gate grant", self.model.told("main", 1))

    def test_a_forbidden_write_changes_nothing_and_an_ordinary_one_lands(self) -> None:
        claude = self.claude
        self.commit({".gate/config.toml": '[files]\nforbidden = ["a.lock"]\n', "a.lock": "kept\n"})
        writes = [claude.write("a.lock", "changed\n"), claude.write("b.txt", "new\n")]
        self.model.play(main=[claude.read("a.lock"), *writes])
        claude.ask("[[main]]")
        self.assertEqual((self.read("a.lock"), self.read("b.txt")), ("kept\n", "new\n"))
        self.assertIn("forbidden", self.model.told("main", 1))

    def test_a_workflow_over_80_items_from_args_starts_25_and_says_it_is_partial(self) -> None:
        body = 'return await parallel(args.items.map(item => () => agent("[[child]] " + item)))'
        self.model.play(main=[self.claude.workflow(body, args={"items": list(range(80))})])
        events = self.claude.ask("[[main]]", model="sonnet")
        self.assertEqual(self.model.started("child"), ["sonnet"] * 25)
        for told in (self.model.told("main"), Claude.notices(events)):
            self.assertIn("55 of 80 agents did not run", told)
            self.assertIn("partial", told)

    def test_a_person_can_type_a_grant_in_the_chat(self) -> None:
        self.claude.ask("/gate:grant agent --uses 1")
        self.model.play(main=[self.claude.agent("child", model="opus")] * 2)
        self.claude.ask("[[main]]", model="sonnet")
        self.assertEqual(self.model.started("child"), ["opus"])


class AsPlugin(Registered):
    def install(self, claude: Claude) -> None:
        claude.install_plugin()


class InstalledTwice(Scenario):
    def test_a_launch_spends_one_use_of_a_grant_and_one_place_in_the_budget(self) -> None:
        claude = Claude(self)
        claude.register()
        claude.install_plugin()
        self.configure("[budget]\nagents = 4\n")
        self.gate("grant", "agent", "--uses", "2")
        launches = [claude.agent("child", model=model) for model in ["opus"] * 3 + ["haiku"] * 3]
        self.model.play(main=launches, child=[])
        claude.ask("[[main]]", model="sonnet")
        self.assertEqual(self.model.started("child"), ["opus", "opus", "haiku", "haiku"])


class OldClientRegistered(Scenario):
    """This client runs no module, and its payloads do not name the model."""

    def install(self, claude: Claude) -> None:
        claude.register()

    def setUp(self) -> None:
        super().setUp()
        self.claude = Claude(self, programs.OLD_CLAUDE)
        self.install(self.claude)

    def test_an_opus_pin_and_an_unpinned_workflow_under_opus_are_refused(self) -> None:
        launches = [self.claude.agent("child", model=model) for model in ("opus", "haiku")]
        self.model.play(main=[self.claude.workflow(fan_out(3)), *launches], child=[])
        self.claude.ask("[[main]]")
        self.assertEqual(self.model.started("child"), ["haiku"])
        self.assertIn("gate grant", self.model.told("main", 0))
        self.assertIn("gate grant", self.model.told("main", 1))

    def test_a_headless_discard_is_refused_until_it_is_approved_in_the_chat(self) -> None:
        self.write("README.md", "Unsaved work.\n")
        self.model.play(main=[self.claude.shell("git reset --hard")])
        self.claude.ask("[[main]]")
        self.assertEqual(self.read("README.md"), "Unsaved work.\n")
        self.claude.ask(f"/gate:approve {self.model.approval_id('main', 0)}")
        self.claude.ask("[[main]]")
        self.assertEqual(self.git("status", "--porcelain"), "")

    def test_workflow_agents_over_budget_end_at_their_first_tool_call(self) -> None:
        self.configure("[budget]\nworkflow_agents = 3\n")
        body = 'return await parallel(args.items.map(item => () => agent("[[child]] " + item)))'
        self.model.play(
            main=[self.claude.workflow(body, args={"items": list(range(8))})],
            child=[self.claude.shell("echo worked >> work.log")],
        )
        self.claude.ask("[[main]]", model="sonnet")
        self.assertEqual(self.read("work.log"), "worked\n" * 3)
        steps = sorted(request.step for request in self.model.requests("child"))
        self.assertEqual(steps, [0] * 8 + [1] * 3)
        self.assertIn("5 of 8 agents did not run", self.model.told("main"))


class OldClientAsPlugin(OldClientRegistered):
    def install(self, claude: Claude) -> None:
        claude.install_plugin()
