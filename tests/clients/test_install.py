"""Each way of installing gate loads in the real clients, and a missing binary blocks nothing."""

import json
import shlex
import time

from rig import Claude, Codex, Droid, Scenario, programs

LOCKED = "locked.txt"
ADD_LOCKED = f"*** Add File: {LOCKED}\n+new"


class Installing(Scenario):
    def setUp(self) -> None:
        super().setUp()
        self.commit({".gate/config.toml": f'[files]\nforbidden = ["{LOCKED}"]\n'})

    def take_gate_off_path(self) -> None:
        (self.bin / "gate").unlink()

    def assert_guarded(self, step: int) -> None:
        self.assertFalse(self.path(LOCKED).exists())
        self.assertIn("gate grant", self.model.told("main", step))


class ClaudeCode(Installing):
    def test_the_plugin_and_the_registered_folder_validate(self) -> None:
        Claude(self).register()
        source = self.marketplace()
        manifest = source / ".claude-plugin/plugin.json"
        for target in (source, manifest, self.path("~/.claude/skills/gate")):
            self.execute("claude", "plugin", "validate", "--strict", target)

    def test_registered(self) -> None:
        claude = Claude(self)
        claude.register()
        self.check_current_client(claude)

    def test_registered_in_the_project(self) -> None:
        self.gate("register", "--project")
        self.check_current_client(Claude(self))

    def test_as_a_plugin(self) -> None:
        claude = Claude(self)
        claude.install_plugin()
        self.check_current_client(claude)

    def test_by_both_routes_at_once(self) -> None:
        claude = Claude(self)
        claude.install_plugin()
        claude.register()
        self.check_current_client(claude)

    def test_removing_both_routes_ends_the_guard(self) -> None:
        claude = Claude(self)
        claude.install_plugin()
        claude.register()
        self.gate("unregister", "--harness", "all")
        self.execute("claude", "plugin", "uninstall", "gate@gate")
        self.model.play(main=[claude.write(LOCKED, "new")])
        claude.ask("[[main]]")
        self.assertEqual(self.read(LOCKED), "new")
        self.assertIn("not installed in any host", self.gate("doctor", status=1))

    def test_registered_in_the_old_client(self) -> None:
        claude = Claude(self, programs.OLD_CLAUDE)
        claude.register()
        self.check_any_client(claude)
        self.assertIn("command hooks only", self.gate("doctor"))
        # An event that it does not know would stop it at a dialog here.
        claude.open()

    def test_as_a_plugin_in_the_old_client(self) -> None:
        claude = Claude(self, programs.OLD_CLAUDE)
        claude.install_plugin()
        self.check_any_client(claude)

    def check_any_client(self, claude: Claude) -> None:
        steps = [
            claude.write(LOCKED, "new"),
            claude.agent("child", model="opus"),
            claude.agent("child", model="haiku"),
        ]
        self.model.play(main=steps, child=[])
        start = next(e for e in claude.ask("[[main]]") if e.get("subtype") == "init")
        self.assert_guarded(0)
        self.assertEqual(self.model.started("child"), ["haiku"])
        self.assertIn("gate:verifier", start["agents"])
        self.assertLessEqual({"gate:grant", "gate:loopgoal"}, set(start["slash_commands"]))
        self.assertIn("superheavy_pattern", json.dumps(claude.ask("/gate:status")))

    def check_current_client(self, claude: Claude) -> None:
        self.check_any_client(claude)
        self.assertIn("enforcement is at run time", self.gate("doctor"))
        skill = f"---\nallowed-tools: Bash\n---\n!`touch {LOCKED}`\n"
        self.write(".claude/skills/inline/SKILL.md", skill)
        self.assertIn("gate grant", json.dumps(claude.ask("/inline", status=None)))
        self.assertFalse(self.path(LOCKED).exists())

    def test_a_pause_outlasts_the_time_that_the_client_gives_a_hook(self) -> None:
        self.configure("[budget]\nworkflow_agents = 1\n")
        claude = Claude(self)
        claude.register()
        script = 'await parallel(args.map(() => () => agent("[[child]]")))'
        self.model.play(main=[claude.workflow(script, args=[1, 2, 3])], child=[])
        terminal = claude.open(model="sonnet")
        terminal.enter("[[main]]")
        terminal.expect("gate paused this workflow")
        time.sleep(45)  # The client's limit is 40 seconds at most.
        self.assertEqual(len(self.model.started("child")), 1)
        terminal.choose("Go on with")
        self.model.expect_started("child", 3)


class Launcher(Installing):
    def test_with_no_gate_and_no_cargo_the_user_hears_once_and_work_goes_on(self) -> None:
        self.take_gate_off_path()
        claude = Claude(self)
        claude.install_plugin()
        self.model.play(main=[claude.write("a.txt", "a"), claude.agent("child")], child=["Ready"])
        terminal = claude.open()
        terminal.enter("[[main]]")
        self.model.expect_told("main", "Ready")
        self.assertEqual(self.read("a.txt"), "a")
        self.assertEqual(terminal.screen.count("gate is not active"), 1, terminal.screen)
        self.assertNotIn("hook error", terminal.screen)

    def test_the_first_run_builds_gate_which_then_guards_the_same_session(self) -> None:
        self.take_gate_off_path()
        cargo = f"""#!/bin/sh
            until [ -e ~/finish ]; do sleep 0.1; done
            until [ "$1" = --root ]; do shift; done
            mkdir "$2/bin" && ln -s {shlex.quote(str(programs.gate()))} "$2/bin/gate"
        """
        self.write("~/.cargo/bin/cargo", cargo)
        claude = Claude(self)
        claude.install_plugin()
        finish = "touch ~/finish; until gate --version; do sleep 0.1; done"
        self.model.play(main=[claude.shell(finish), claude.write(LOCKED, "new")])
        self.assertIn("gate is not active yet", json.dumps(claude.ask("[[main]]")))
        self.assert_guarded(1)


class OtherHosts(Installing):
    def test_the_plugin_guards_droid(self) -> None:
        droid = Droid(self)
        droid.install_plugin()
        self.model.play(main=[droid.write(LOCKED, "new")])
        droid.ask("[[main]]")
        self.assert_guarded(0)
        self.assertIn("[ok]   droid: installed as a plugin", self.gate("doctor"))
        self.assertEqual({entry["host"] for entry in self.journal()}, {"droid"})

    def test_the_plugin_guards_codex_once_it_is_trusted(self) -> None:
        codex = Codex(self)
        self.execute("codex", "plugin", "marketplace", "add", self.marketplace())
        self.execute("codex", "plugin", "add", "gate@gate")
        self.check_codex(codex)

    def test_registering_guards_codex_once_it_is_trusted(self) -> None:
        codex = Codex(self)
        self.gate("register", "--harness", "codex")
        self.check_codex(codex)

    def test_a_codex_hook_that_changed_since_its_review_is_not_trusted(self) -> None:
        codex = Codex(self)
        self.gate("register", "--harness", "codex")
        hooks = self.read("~/.codex/hooks.json")
        tuned = '"type": "command", "timeout": 20, "statusMessage": "gate",'
        self.write("~/.codex/hooks.json", hooks.replace('"type": "command",', tuned))
        codex.trust_hooks()
        self.assertIn("you have trusted gate's hooks", self.gate("doctor"))
        self.write("~/.codex/hooks.json", hooks)
        self.assertEqual({hook["trustStatus"] for hook in codex.hooks()}, {"modified"})
        self.assertIn("until you trust it", self.gate("doctor"))

    def test_droid_is_guarded_in_a_moved_home(self) -> None:
        droid = Droid(self)
        self.write("~/moved/.factory/settings.json", self.read("~/.factory/settings.json"))
        self.env["FACTORY_HOME_OVERRIDE"] = str(self.path("~/moved"))
        droid.register()
        self.model.play(main=[droid.write(LOCKED, "new")])
        droid.ask("[[main]]")
        self.assert_guarded(0)

    def check_codex(self, codex: Codex) -> None:
        self.assertIn("until you trust it", self.gate("doctor"))
        codex.trust_hooks()
        # For a plugin's hook Codex lists two hashes as one, and its review stores them apart.
        config = self.read("~/.codex/config.toml")
        apart = config.replace("/sha256:", '"\ntrusted_content_hash = "sha256:')
        self.write("~/.codex/config.toml", apart)
        self.assertIn("you have trusted gate's hooks", self.gate("doctor"))
        self.model.play(main=[codex.patch(ADD_LOCKED)])
        codex.ask("[[main]]")
        self.assert_guarded(0)
        self.assertEqual({entry["host"] for entry in self.journal()}, {"codex"})

    def test_registering_silences_none_of_the_users_droid_hooks(self) -> None:
        def hooks(event: str) -> dict[str, object]:
            return {event: [{"hooks": [{"type": "command", "command": f"touch ~/{event}"}]}]}

        droid = Droid(self, hooks=hooks("PreToolUse"))
        self.write("~/.factory/hooks/hooks.json", hooks("Stop"))
        for name in ("~/.factory/settings.json", "~/.factory/hooks/hooks.json"):
            self.write(name, f"// Droid allows comments.\n{self.read(name)}")
        droid.register()
        self.model.play(main=[droid.write(LOCKED, "new")])
        droid.ask("[[main]]")
        self.assert_guarded(0)
        self.assertTrue(self.path("~/PreToolUse").exists() and self.path("~/Stop").exists())
