"""What gate sends to Droid and Codex really blocks, and the user's own hooks go on running."""

from rig import Call, Codex, Droid, Scenario, droid, wire

USERS_HOOKS = {"PreToolUse": [{"hooks": [{"type": "command", "command": "touch ~/hook-ran"}]}]}
PATCHES = [
    "*** Add File: beside.txt\n+new\n*** Update File: a.lock\n@@\n-kept\n+changed",
    "*** Update File: notes.txt\n*** Move to: b.lock\n@@\n-kept\n+changed",
    "*** Update File: notes.txt\n@@\n-kept\n+changed",
]


class Guarded(Scenario):
    def setUp(self) -> None:
        super().setUp()
        config = '[files]\nforbidden = ["*.lock"]\n'
        self.commit({".gate/config.toml": config, "a.lock": "kept\n", "notes.txt": "kept\n"})
        self.model.play(child=[])

    def check_files_are_guarded(self, client: Droid | Codex, model: str) -> None:
        steps = [*map(client.patch, PATCHES), client.shell("sed -i s/kept/changed/ a.lock")]
        self.model.play(main=steps)
        client.ask("[[main]]", model=model)
        self.assertEqual(self.git("status", "--porcelain"), " M notes.txt\n")
        for step in (0, 1, 3):
            self.assertIn("forbidden", self.model.told("main", step))
        self.assertTrue(self.path("~/hook-ran").exists())

    def check_only_a_person_approves(self, client: Droid | Codex) -> None:
        self.write("notes.txt", "Unsaved work.\n")
        # The hook cannot see into a script, so there the marker has to give the agent away.
        script = self.write("~/mint.sh", '#!/bin/sh\ngate grant agent\necho "status $?"\n')
        discard = client.shell("git reset --hard")
        self.model.play(main=[discard, client.shell(str(script))], again=[discard])
        client.ask("[[main]]")
        self.assertEqual(self.read("notes.txt"), "Unsaved work.\n")
        self.assertIn("status 2", self.model.told("main", 1))
        self.gate("approve", self.model.approval_id("main", 0))
        client.ask("[[again]]")
        self.assertEqual(self.read("notes.txt"), "kept\n")


class InDroid(Guarded):
    def setUp(self) -> None:
        super().setUp()
        self.droid = Droid(self, hooks=USERS_HOOKS)
        self.gate("register", "--harness", "all")

    def test_forbidden_files_stay_and_an_ordinary_patch_lands(self) -> None:
        self.check_files_are_guarded(self.droid, droid.GPT)

    def test_only_a_person_approves_a_discard(self) -> None:
        self.check_only_a_person_approves(self.droid)

    def test_a_heavy_droid_and_an_inherited_heavy_launch_over_budget_are_refused(self) -> None:
        self.configure("[budget]\nheavy_agents = 0\n")
        definition = (
            f"---\nname: deep\ndescription: A test\nmodel: custom:{droid.OPUS}-0\n---\nWork.\n"
        )
        self.write("~/.factory/droids/deep.md", definition)
        self.model.play(main=[Droid.agent("child", subagent_type="deep"), Droid.agent("child")])
        self.droid.ask("[[main]]", model=droid.OPUS)
        self.assertIn("heavy model", self.model.told("main", 0))
        self.assertIn("budget.heavy_agents", self.model.told("main", 1))

    def test_identical_launches_in_one_turn_each_count(self) -> None:
        self.configure("[budget]\nagents = 2\n")
        self.model.play(main=[[Droid.agent("child")] * 4])
        self.droid.ask("[[main]]", model=droid.GPT)
        outcomes = [entry["outcome"] for entry in self.journal() if entry["kind"] == "launch"]
        self.assertCountEqual(outcomes, ["allowed"] * 2 + ["capped"] * 2)


class InDroidAsPlugin(Guarded):
    def test_forbidden_files_stay_and_an_ordinary_patch_lands(self) -> None:
        client = Droid(self, hooks=USERS_HOOKS)
        client.install_plugin()
        self.check_files_are_guarded(client, droid.GPT)

    def test_only_a_person_approves_a_discard(self) -> None:
        client = Droid(self)
        client.install_plugin()
        self.check_only_a_person_approves(client)


class InCodex(Guarded):
    def setUp(self) -> None:
        super().setUp()
        self.codex = Codex(self)
        self.write("~/.codex/hooks.json", {"hooks": USERS_HOOKS})
        self.gate("register", "--harness", "all")
        self.codex.trust_hooks()

    def test_forbidden_files_stay_and_an_ordinary_patch_lands(self) -> None:
        self.check_files_are_guarded(self.codex, "gpt-5.5")

    def test_only_a_person_approves_a_discard(self) -> None:
        self.check_only_a_person_approves(self.codex)

    def test_a_launch_on_a_model_that_the_pattern_names_is_refused(self) -> None:
        self.configure('superheavy_pattern = "astra"\n')
        launches = [Codex.agent("child", model=model) for model in ("gpt-6-astra", "gpt-6-luna")]
        self.model.play(main=[*launches, Codex.wait()])
        self.codex.ask("[[main]]", model="gpt-6-sol")
        self.assertIn("heavy model", self.model.told("main", 0))
        self.assertEqual(self.model.started("child"), ["gpt-6-luna"])

    def test_with_downgrade_it_runs_on_the_light_model_and_its_tokens_are_recorded(self) -> None:
        self.configure(
            'superheavy_pattern = "astra"\non_heavy = "downgrade"\ndowngrade_to = "gpt-6-luna"\n'
        )
        self.model.play(main=[Codex.agent("child", model="gpt-6-astra"), Codex.wait()])
        self.codex.ask("[[main]]", model="gpt-6-sol")
        self.assertEqual(self.model.started("child"), ["gpt-6-luna"])
        finished = [entry for entry in self.journal() if entry["kind"] == "agent"]
        used = [(entry["model"], sum(entry["usage"].values())) for entry in finished]
        self.assertEqual(used, [("gpt-6-luna", wire.INPUT_TOKENS + wire.OUTPUT_TOKENS)])

    def test_launches_are_counted_and_cells_and_agents_are_guarded(self) -> None:
        self.configure("[budget]\nagents = 1\n")
        cell = Call("exec", 'text(await tools.exec_command({cmd: "sed -i s/kept/x/ a.lock"}))')
        launches = [Codex.agent("child", task_name=name) for name in ("first", "second")]
        self.model.play(main=[*launches, Codex.wait(), cell], child=[cell])
        self.codex.ask("[[main]]", model="gpt-6-sol")
        self.assertEqual(self.model.started("child"), ["gpt-6-sol"])
        self.assertIn("budget.agents", self.model.told("main", 1))
        self.assertEqual(self.read("a.lock"), "kept\n")
        self.assertIn("forbidden", self.model.told("child", 0))
