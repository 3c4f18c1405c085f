"""During a loop, the livefeed's new errors reach the agent after its edit."""

from collections.abc import Callable

from rig import Call, Claude, Codex, Droid, Scenario

LINT = "! grep -Hn bad a.c | sed 's/:bad/: error: bad/' | grep ."
START = "gate loop start 'Mend it' && gate loop add a.c b.c && gate loop next"
NEWS = "[lint] a.c:1: bad word"


class News(Scenario):
    def setUp(self) -> None:
        super().setUp()
        self.commit({".gate/config.toml": f'[checks.preflight]\nlint = "{LINT}"\n'})
        self.start("gate", "daemon")

    def play(self, shell: Callable[[str], Call], write: Callable[[str, str], Call]) -> None:
        """The second edit is there for a machine so busy that the first one's result came late."""
        self.model.play(
            main=[
                shell(f"{START} && gate loop add --now b.c && gate livefeed --wait"),
                write("a.c", "bad word\n"),
                shell("gate livefeed --wait > /dev/null"),
                write("b.c", "good\n"),
                shell("gate loop block --why 'It is only a test'"),
            ]
        )

    def assert_told_once(self) -> None:
        told = [self.model.told("main", step) for step in (1, 2, 3)]
        self.assertEqual(sum(NEWS in text for text in told), 1, told)

    def test_claude_is_told(self) -> None:
        claude = Claude(self)
        claude.register()
        self.play(claude.shell, claude.write)
        claude.ask("[[main]]")
        self.assert_told_once()

    def test_droid_is_told(self) -> None:
        droid = Droid(self)
        droid.register()
        self.play(droid.shell, droid.write)
        droid.ask("[[main]]")
        self.assert_told_once()

    def test_codex_is_told(self) -> None:
        codex = Codex(self)
        codex.register()
        self.play(
            codex.shell, lambda name, text: codex.patch(f"*** Add File: {name}\n+{text.strip()}")
        )
        codex.ask("[[main]]")
        self.assert_told_once()
