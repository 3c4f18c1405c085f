"""Tests of a gate binary that hold on every system, for where the main suite cannot run.

    smoke.py BINARY                natively
    smoke.py wine BINARY           a Windows build, as `.ci/run wine` sets it up
    smoke.py qemu-aarch64 BINARY   another processor's build

Each test has a cleared environment, a scratch home and a scratch project.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

RUNNER = sys.argv[1:-1]
BINARY = str(Path(sys.argv[-1]).resolve())
IS_WINE = RUNNER == ["wine"]
IS_WINDOWS = IS_WINE or os.name == "nt"
IS_EMULATED = bool(RUNNER) and not IS_WINE
KEPT = ["PATH", "SYSTEMROOT", "COMSPEC", "PATHEXT", "WINEPREFIX", "WINEDEBUG", "WINEDLLOVERRIDES"]

starts_itself = unittest.skipIf(IS_EMULATED, "the emulator does not follow a program's children")
runs_from_git = unittest.skipIf(IS_WINE, "git is the Unix one, and cannot start a Windows program")
on_windows = unittest.skipUnless(IS_WINDOWS, "only Windows spells paths so")


def native(path: Path) -> str:
    """`path` as the binary's system spells it."""
    return "Z:" + str(path).replace("/", "\\") if IS_WINE else str(path)


class Smoke(unittest.TestCase):
    def setUp(self) -> None:
        scratch = Path(tempfile.mkdtemp(prefix="gate-")).resolve()
        self.addCleanup(shutil.rmtree, scratch, ignore_errors=True)
        self.home = scratch / "home"
        self.project = self.home / "my app"
        self.env = {name: os.environ[name] for name in KEPT if name in os.environ}
        self.env |= {"HOME": str(self.home), "GIT_CONFIG_NOSYSTEM": "1"}
        (scratch / "tmp").mkdir()
        self.env |= dict.fromkeys(["TMPDIR", "TEMP", "TMP"], str(scratch / "tmp"))
        if IS_WINE:
            self.env["GIT_STREAMS"] = native(scratch / "tmp")
        # wine sets USERPROFILE itself, so gate's folders are also named one by one.
        folders = {
            "USERPROFILE": "",
            "GATE_CONFIG": "gate/config.toml",
            "GATE_GRANTS": "gate/grants.json",
            "GATE_STATE": "gate/state",
            "CLAUDE_CONFIG_DIR": ".claude",
        }
        self.env |= {name: native(self.home / path) for name, path in folders.items()}
        self.write("../gate/config.toml", "notify = false\n")
        self.write(".gate/config.toml", 'files.forbidden = ["locked/**"]\n')
        self.write("locked/rules.txt", "rules")
        self.write("src/deep/app.txt", "first")

    def write(self, name: str, text: str) -> None:
        path = Path(os.path.normpath(self.project / name))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def run_here(self, *argv: str, stdin: str = "", status: int = 0) -> str:
        done = subprocess.run(
            argv,
            cwd=self.project,
            env=self.env,
            input=stdin,
            encoding="utf-8",
            capture_output=True,
            timeout=300,
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout + done.stderr

    def gate(self, *args: str, stdin: str = "", status: int = 0) -> str:
        return self.run_here(*RUNNER, BINARY, *args, stdin=stdin, status=status)

    def hook(self, tool: str, event: str = "PreToolUse", **tool_input: str) -> str:
        """gate's decision on a call."""
        payload = {
            "hook_event_name": event,
            "session_id": "smoke",
            "cwd": native(self.project),
            "tool_name": tool,
            "tool_input": tool_input,
            "tool_use_id": "call",
        }
        reply = json.loads(self.gate("hook", stdin=json.dumps(payload)) or "{}")
        return str(reply.get("hookSpecificOutput", {}).get("permissionDecision", "allow"))

    def edit(self, path: str) -> str:
        return self.hook("Write", file_path=path, content="new")

    def commit(self) -> None:
        self.write("../.gitconfig", "[user]\nname = Dev\nemail = dev@example.com\n")
        for args in (["init"], ["add", "."], ["commit", "--message", "Start"]):
            self.run_here("git", *args)

    @starts_itself
    def test_selftest_passes(self) -> None:
        self.assertIn("0 failure", self.gate("selftest"))

    @starts_itself
    def test_a_registered_hook_line_runs(self) -> None:
        self.gate("register")
        self.assertIn("[ok]   claude: registered", self.gate("doctor"))
        self.assertIn("nothing to change", self.gate("register"))
        self.gate("unregister")
        self.assertFalse((self.home / ".claude/settings.json").exists())

    def test_a_forbidden_edit_is_denied(self) -> None:
        self.assertEqual(self.edit(native(self.project / "locked/rules.txt")), "deny")
        self.assertEqual(self.edit(native(self.project / "LOCKED/new.txt")), "deny")
        self.assertEqual(self.edit(native(self.home / "gate/config.toml")), "deny")
        self.assertEqual(self.edit(native(self.project / "src/new.txt")), "allow")

    @on_windows
    def test_every_spelling_of_a_windows_path_is_the_same_file(self) -> None:
        path = native(self.project / "locked/rules.txt")
        slashed = path.replace("\\", "/")
        for spelling in (path.upper(), path.lower(), slashed, "\\\\?\\" + path, path[2:]):
            self.assertEqual(self.edit(spelling), "deny", spelling)
        for spelling in (path, f"/{path[0].lower()}{slashed[2:]}"):
            self.assertEqual(self.hook("Bash", command=f"echo x > '{spelling}'"), "deny", spelling)
        for folder in ("C:\\", "\\", "$HOME", "$env:USERPROFILE"):
            self.assertEqual(
                self.hook("PowerShell", command=f"rm -Recurse {folder}"), "deny", folder
            )

    def test_powershell_and_cmd_are_read(self) -> None:
        cases = {
            r"Set-Content .\locked\rules.txt x": "deny",
            "Remove-Item -Recurse -Force ~": "deny",
            r'cmd /c "del /q locked\*.*"': "deny",
            r"Remove-Item -Recurse D:\Photos": "ask",
            "git commit --no-verify -m wip": "deny",
            "Get-ChildItem src -Recurse | Measure-Object": "allow",
            r"Remove-Item -Recurse $env:TEMP\cache": "allow",
        }
        for command, expected in cases.items():
            self.assertEqual(self.hook("PowerShell", command=command), expected, command)

    def check_undo(self) -> None:
        self.assertEqual(self.hook("PowerShell", command=r".\tidy.ps1"), "allow")
        shutil.rmtree(self.project / "src")
        self.write("made/new.txt", "new")
        self.hook("PowerShell", "PostToolUse", command=r".\tidy.ps1")
        self.gate("undo")
        self.assertEqual((self.project / "src/deep/app.txt").read_text(), "first")
        self.assertFalse((self.project / "made/new.txt").exists())

    def test_a_call_is_undone_in_a_plain_folder(self) -> None:
        self.check_undo()

    def test_a_call_is_undone_in_a_repository(self) -> None:
        self.commit()
        self.check_undo()

    def test_uncommitted_work_is_asked_about(self) -> None:
        self.commit()
        self.write("src/deep/app.txt", "second")
        self.assertEqual(self.hook("PowerShell", command="git reset --hard"), "ask")

    @runs_from_git
    @starts_itself
    def test_a_git_hook_stops_an_agents_commit(self) -> None:
        self.commit()
        self.gate("init")
        self.write("locked/rules.txt", "looser")
        self.env["CLAUDECODE"] = self.env["CLAUDE_CODE_CHILD_SESSION"] = "1"
        said = self.run_here("git", "commit", "--all", "--message", "Loosen", status=1)
        self.assertIn("locked/rules.txt", said)

    def test_a_check_that_times_out_takes_its_children_with_it(self) -> None:
        self.commit()
        line = "(while :; do echo x >> ticks; done) & wait"
        if IS_WINDOWS:
            line = 'cmd /c "for /l %i in (1,0,2) do @echo x >> ticks"'
        check = f"[checks.full.spin]\nrun = {json.dumps(line)}\ntimeout = '3s'\n"
        self.write(".gate/config.toml", check)
        self.assertIn("timed out", self.gate("check", status=1))
        ticks = (self.project / "ticks").stat().st_size
        time.sleep(1)
        self.assertEqual((self.project / "ticks").stat().st_size, ticks)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1], verbosity=2)
