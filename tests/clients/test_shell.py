"""Each of Claude Code's ways to run shell text meets the same guard."""

from rig import Claude, Scenario, call

EDIT = "sed -i s/kept/changed/"


class Shell(Scenario):
    def test_sed_changes_an_ordinary_file_but_never_a_forbidden_one(self) -> None:
        claude = Claude(self)
        claude.register()
        self.commit({".gate/config.toml": '[files]\nforbidden = ["*.lock"]\n'})
        files = ["bash.lock", "monitor.lock", "skill.lock", "agent.lock", "ordinary.txt"]
        self.commit(dict.fromkeys(files, "kept\n"))
        skill = f"---\nname: tidy\ndescription: A test\n---\nResult: !`{EDIT} skill.lock`\n"
        self.write(".claude/skills/tidy/SKILL.md", skill)
        steps = [
            claude.shell(f"{EDIT} bash.lock"),
            call("Monitor", command=f"{EDIT} monitor.lock", description="Edit", timeout_ms=60_000),
            call("Skill", skill="tidy"),
            claude.agent("child"),
            claude.shell(f"{EDIT} ordinary.txt"),
        ]
        self.model.play(main=steps, child=[claude.shell(f"{EDIT} agent.lock")])
        claude.ask("[[main]]", model="sonnet")
        self.assertEqual(self.git("status", "--porcelain", "-uno"), " M ordinary.txt\n")
        for script, step in [("main", 0), ("main", 1), ("main", 2), ("child", 0)]:
            self.assertIn("forbidden", self.model.told(script, step))

    def test_an_agent_in_a_worktree_of_its_own_is_under_the_same_rules(self) -> None:
        claude = Claude(self)
        claude.register()
        self.commit({".gate/config.toml": '[files]\nforbidden = ["/a.lock"]\n', "a.lock": "kept\n"})
        edits = [claude.shell(f"{EDIT} a.lock"), claude.shell("echo new > b.txt")]
        self.model.play(main=[claude.agent("child", isolation="worktree")], child=edits)
        claude.ask("[[main]]", model="sonnet")
        (worktree,) = self.path(".claude/worktrees").iterdir()
        self.assertEqual(self.git("-C", str(worktree), "status", "--porcelain"), "?? b.txt\n")

    def test_a_nested_client_on_opus_is_a_launch(self) -> None:
        claude = Claude(self)
        claude.register()
        nested = [claude.shell(f"claude -p --model {m} '[[child]]'") for m in ("opus", "haiku")]
        self.model.play(main=nested, child=[])
        claude.ask("[[main]]", model="sonnet")
        self.assertEqual(self.model.started("child"), ["haiku"])
