"""An interactive program in a private tmux server."""

import re
import shlex
import tempfile
import time

from .scenario import Scenario
from .waiting import wait_for


class Terminal:
    def __init__(self, scenario: Scenario, *argv: str) -> None:
        self._scenario = scenario
        self._socket = f"{tempfile.mkdtemp(dir=scenario.temp)}/tmux"
        self._tmux("new-session", "-d", "-x", "200", "-y", "100", shlex.join(argv))
        scenario.addCleanup(
            scenario.execute, "tmux", "-S", self._socket, "kill-server", status=None
        )

    @property
    def screen(self) -> str:
        return self._tmux("capture-pane", "-p", "-J", "-S", "-").rstrip()

    def expect(self, text: str) -> None:
        """Wait until the screen shows `text`, however it is wrapped."""
        wanted = "".join(text.split())
        wait_for(
            lambda: wanted in "".join(self.screen.split()),
            lambda: f"the screen never showed {text!r}:\n{self.screen}",
        )

    def press(self, *keys: str) -> None:
        """Send keys by their tmux names, such as `Enter`, `Down` and `Escape`."""
        self._tmux("send-keys", *keys)

    def enter(self, line: str) -> None:
        self._tmux("send-keys", "-l", "--", line)
        # An Enter that arrives together with the text is taken for part of a paste.
        self.expect(line)
        self.press("Enter")

    def choose(self, words: str) -> None:
        """Wait for a numbered menu, and pick the first option that has `words` in it."""
        option = re.compile(rf"^\W*(\d)\. .*{re.escape(words)}", re.MULTILINE)
        wait_for(lambda: option.search(self.screen), lambda: f"no {words!r} in\n{self.screen}")
        # A new menu ignores keys for a moment, and shows no sign of when that ends.
        time.sleep(2)
        self.press(option.findall(self.screen)[0])

    def _tmux(self, *args: str) -> str:
        return self._scenario.execute("tmux", "-S", self._socket, "-f", "/dev/null", *args).stdout
