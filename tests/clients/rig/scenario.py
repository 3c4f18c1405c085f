"""The base of every test: a scratch home and repository, a cleared environment and a model."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

from . import isolation, programs
from .model import Model
from .waiting import PATIENCE
from .wire import Json

Finished = subprocess.CompletedProcess[str]


class Scenario(unittest.TestCase):
    maxDiff = None

    def setUp(self) -> None:
        isolation.require()
        # Short, because the clients put Unix sockets inside it.
        self.scratch = Path(tempfile.mkdtemp(prefix="gate-"))
        self.addCleanup(self._clean)
        self.home = self.scratch / "home"
        self.repo = self.home / "project"
        self.bin = self.scratch / "bin"
        self.temp = self.scratch / "tmp"
        for folder in (self.repo, self.bin, self.temp):
            folder.mkdir(parents=True)
        self.env = {
            "HOME": str(self.home),
            "PATH": f"{self.bin}:{isolation.SYSTEM_PATH}",
            "TMPDIR": str(self.temp),
            "XDG_RUNTIME_DIR": str(self.temp),
            "GIT_CONFIG_NOSYSTEM": "1",
            "LANG": "C.UTF-8",
            "SHELL": "/bin/bash",
            "TERM": "xterm-256color",
        }
        self.model = Model()
        self.addCleanup(self.model.close)
        (self.bin / "gate").symlink_to(programs.gate())
        # Codex starts login shells, and the system's profile resets their PATH.
        self.write("~/.profile", f"PATH={self.env['PATH']}\n")
        self.write("~/.gitconfig", "[user]\nname = Dev\nemail = dev@example.com\n")
        self.git("init", "--initial-branch=main")
        self.commit({"README.md": "A scratch project.\n"})

    def path(self, name: str) -> Path:
        """A file of the repository, or of the home if `name` starts with `~/`."""
        return self.home / name[2:] if name.startswith("~/") else self.repo / name

    def read(self, name: str) -> str:
        return self.path(name).read_text()

    def write(self, name: str, content: object) -> Path:
        """Anything but text is written as JSON. Text that starts with `#!` is made executable."""
        path = self.path(name)
        text = content if isinstance(content, str) else json.dumps(content, indent=2)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        if text.startswith("#!"):
            path.chmod(0o755)
        return path

    def commit(self, files: dict[str, str]) -> None:
        for name, content in files.items():
            self.write(name, content)
        self.git("add", "--", *files)
        self.git("commit", "--message", "Set the scene")

    def configure(self, toml: str) -> None:
        """Write the user's gate config."""
        self.write("~/.config/gate/config.toml", toml)

    def start(self, *argv: str | Path) -> subprocess.Popen[str]:
        """Start a command in the repository. Its process group ends with the test."""
        child = subprocess.Popen(
            argv,
            cwd=self.repo,
            env=self.env,
            text=True,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
        self.addCleanup(_end, child)
        return child

    def execute(self, *argv: str | Path, stdin: str = "", status: int | None = 0) -> Finished:
        """Run a command to its end, and check its exit status unless `status` is None."""
        child = self.start(*argv)
        stdout, stderr = child.communicate(stdin, PATIENCE)
        if status is not None:
            self.assertEqual(child.returncode, status, f"{argv}\n{stdout[-3000:]}\n{stderr}")
        return Finished(argv, child.returncode, stdout, stderr)

    def git(self, *args: str) -> str:
        return self.execute("git", *args).stdout

    def gate(self, *args: str, status: int | None = 0) -> str:
        """Run gate as the person would, outside any agent."""
        return self.execute("gate", *args, status=status).stdout

    def gate_json(self, *args: str, status: int | None = 0) -> Any:
        return json.loads(self.gate(*args, "--json", status=status))

    def journal(self) -> list[Json]:
        return list(self.gate_json("log", "--lines", "1000"))

    def marketplace(self) -> Path:
        """A copy of gate's source as a clone would have it, with nothing built."""
        copy = self.home / "gate"
        listing = ["git", "-c", "safe.directory=*", "-C", str(programs.SOURCE), "ls-files", "-z"]
        for name in self.execute(*listing).stdout.split("\0")[:-1]:
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(programs.SOURCE / name, copy / name, follow_symlinks=False)
        return copy

    def _clean(self) -> None:
        if os.environ.get("GATE_KEEP"):
            lines = (json.dumps(vars(request)) + "\n" for request in self.model.requests())
            (self.scratch / "requests.jsonl").write_text("".join(lines))
            print(f"kept {self.scratch}")
        else:
            # A detached process may still be writing there.
            shutil.rmtree(self.scratch, ignore_errors=True)


def _end(child: subprocess.Popen[str]) -> None:
    with child, contextlib.suppress(ProcessLookupError):
        os.killpg(child.pid, signal.SIGKILL)
