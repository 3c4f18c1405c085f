"""Writes .cargo/hot.ld, which makes the linker put the code that hooks run side by side.

A hook spends most of its time faulting in pages of the binary, so fewer pages make it faster.
Run this after a change to the hook's path. A stale list only costs speed. It needs valgrind.
"""

import json
import os
import re
import subprocess
import tempfile
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

TOP = Path(__file__).resolve().parents[1]
SCRIPT = TOP / ".cargo/hot.ld"

MODEL = "claude-opus-5"

CONFIG = """
[files]
forbidden = ["pyproject.toml", ".github/**", "*.pem", "deploy/"]
fence = ["."]
[[commands.rules]]
words = ["terraform", "destroy"]
action = "ask"
reason = "It removes live infrastructure."
[commit]
forbidden_patterns = ["# noqa"]
max_diff_lines = 500
[checks.preflight]
lint = { run = "ruff check .", paths = ["*.py"] }
[checks.full]
test = { run = "pytest", timeout = "10m" }
"""

WORKFLOW = """
export const meta = { name: 'review', description: 'Review' }
const schema = { type: 'object', properties: { bugs: { type: 'array' } } }
const found = await agent(`Review ${args.focus}`, { model: 'haiku', schema })
log(`${found.bugs.filter(bug => bug.length > 0).length} bugs`)
return await agent('Merge the findings.')
"""

Payload = dict[str, object]


def before(tool: str, **fields: str) -> list[Payload]:
    return [{"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": fields}]


def around(tool: str, **fields: str) -> list[Payload]:
    (call,) = before(tool, **fields)
    return [call, call | {"hook_event_name": "PostToolUse"}]


# The most frequent first. Each group's own code follows that of the groups before it.
GROUPS: list[list[list[Payload]]] = [
    [
        before("Read", file_path="src/app.py"),
        around("Bash", command="git status --short | head -40"),
        around("Bash", command='cd src && grep -rn "hello" . 2>/dev/null; ls -la'),
        around("Bash", command="sed -n '1,40p' src/app.py && cat README.md"),
        around("Bash", command="find . -name '*.py' | wc -l"),
        around("Bash", command="git diff --stat | tail -20; git log --oneline -5"),
        around("Bash", command="git show HEAD:src/app.py | rg -n 'a|b'; echo done"),
        around("Bash", command="gh pr view 1 --json title --jq .title; gh api user"),
    ],
    [
        around("Edit", file_path="src/app.py", old_string="hello", new_string="hi"),
        around("Bash", command="cargo test --workspace 2>&1 | tail -40"),
        around("Bash", command="python3 -m pytest -q > build/test.log && git diff"),
        around("Bash", command="go build ./... && npm run lint && git add src/app.py"),
    ],
    [
        before("Agent", model="opus", prompt="Review the diff."),
        before("Bash", command="rm -rf ~"),
        [{"hook_event_name": "UserPromptSubmit", "prompt": "Go on."}],
        [{"hook_event_name": "Stop"}],
    ],
    [before("Workflow", script=WORKFLOW)],
]


def build(link_map: Path) -> Path:
    """A release build that keeps its symbols."""
    flags = ["-Cstrip=none", f"-Clink-arg=-Wl,-Map={link_map},--no-demangle"]
    command = ["cargo", "rustc", "--release", "--bin", "gate", "--message-format=json"]
    built = subprocess.run([*command, "--", *flags], cwd=TOP, check=True, stdout=subprocess.PIPE)
    messages = [json.loads(line) for line in built.stdout.splitlines()]
    return Path(next(m["executable"] for m in messages if m.get("executable")))


def sections_by_symbol(link_map: Path) -> dict[str, str]:
    """For each function, a linker pattern for just its section."""
    patterns: dict[str, str] = {}
    pattern = ""
    for line in link_map.read_text().splitlines():
        last_word = line.split()[-1]
        if member := re.search(r"/(lib[cm])[-.\d]*\.a\((.+)\):\(\.text", last_word):
            # valgrind's processor gets the AVX2 string functions, and a real one may get AVX-512's.
            name = re.sub(r"-avx.*", "-[ae]v*", member[2])
            pattern = f"*{member[1]}*.a:{name}(.text .text.*)"
        elif section := re.search(r":\((\.text\..+)\)$", last_word):
            pattern = "*({}*)".format(section[1].partition(".llvm.")[0])
        elif last_word.endswith(")"):
            pattern = ""
        elif pattern:
            patterns[last_word] = pattern
    return patterns


def without_hashes(pattern: str) -> str:
    """It holds for another compiler too, but matches every use of a generic function."""
    pattern = re.sub(r"17h[0-9a-f]{16}E[^)]*", "17h*", pattern)
    return re.sub(r"Cs[0-9A-Za-z]{8,}?_", "Cs*_", pattern)


def layout(groups: list[set[str]], all_patterns: set[str]) -> list[str]:
    """Loose patterns that match several functions come last, for builds whose hashes differ."""
    matches = Counter(without_hashes(pattern) for pattern in all_patterns)
    first = ["*crt1.o(.text)"]
    last: list[str] = []
    for group in groups:
        for pattern in sorted(group):
            loose = without_hashes(pattern)
            if matches[loose] == 1:
                first.append(loose)
            else:
                first.append(pattern)
                last.append(loose)
    return list(dict.fromkeys(first + last))


class Project:
    """A scratch home with one small repository in it."""

    def __init__(self, home: Path, gate: Path) -> None:
        self.gate = gate
        self.folder = home / "app"
        self.env = {"HOME": str(home), "PATH": os.environ["PATH"]}
        self.calls = 0
        for name, text in [(".gate/config.toml", CONFIG), ("src/app.py", "print('hello')\n")]:
            (self.folder / name).parent.mkdir(parents=True)
            (self.folder / name).write_text(text)
        self.run("git", "init")
        self.run("git", "add", ".")
        self.run("git", "-c", "user.name=A", "-c", "user.email=a@example.com", "commit", "-m", "A")
        self.run(str(gate), "init-config")
        self.transcript = home / ".claude/projects/app/session.jsonl"
        self.transcript.parent.mkdir(parents=True)

    def set_caps(self) -> None:
        config = self.folder.parent / ".config/gate/config.toml"
        config.write_text(config.read_text().replace('cost = "unlimited"', "cost = 100"))

    def add_reply(self) -> None:
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": f"reply-{self.calls}", "model": MODEL, "usage": usage}
        now = datetime.now(UTC).isoformat()
        with self.transcript.open("a") as file:
            print(
                json.dumps({"type": "assistant", "timestamp": now, "message": message}), file=file
            )

    def run(self, *command: str, stdin: bytes = b"") -> None:
        subprocess.run(
            command, cwd=self.folder, env=self.env, input=stdin, check=True, capture_output=True
        )

    def functions_run_by(self, events: list[Payload]) -> set[str]:
        self.calls += 1
        self.add_reply()
        common = {
            "session_id": "session",
            "cwd": str(self.folder),
            "model": MODEL,
            "transcript_path": str(self.transcript),
            "tool_use_id": f"call-{self.calls}",
        }
        profile = self.folder.parent / "profile"
        options = ["--demangle=no", "--compress-strings=no", f"--callgrind-out-file={profile}"]
        functions: set[str] = set()
        for event in events:
            stdin = json.dumps(common | event).encode()
            self.run("valgrind", "--tool=callgrind", *options, str(self.gate), "hook", stdin=stdin)
            functions.update(re.findall(r"^fn=([^'\n]+)", profile.read_text(), re.MULTILINE))
            if event.get("tool_name") == "Edit":
                (self.folder / "src/app.py").write_text(f"print('hi {self.calls}')\n")
        return functions


def sections_run_by(
    group: list[list[Payload]], project: Project, sections: dict[str, str]
) -> set[str]:
    patterns: set[str] = set()
    for events in group:
        # The first run of each creates state, and the second is the usual one.
        project.functions_run_by(events)
        functions = project.functions_run_by(events)
        patterns.update(sections[name] for name in functions if name in sections)
    return patterns


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        link_map = Path(scratch, "map")
        gate = build(link_map)
        sections = sections_by_symbol(link_map)
        project = Project(Path(scratch, "home"), gate)
        groups = [sections_run_by(group, project, sections) for group in GROUPS]
        # With a cap, the meter runs in every hook.
        project.set_caps()
        groups.insert(1, sections_run_by(GROUPS[0], project, sections))
    lines = layout(groups, set(sections.values()))
    body = "\n".join(lines)
    SCRIPT.write_text(
        "/* Written by .ci/hot_layout.py: the code that hooks run, most frequent first. */\n"
        f"SECTIONS {{ .text.hot : {{\n{body}\n}} }} INSERT AFTER .fini;\n"
    )
    print(f"{SCRIPT.relative_to(TOP)} lists {len(lines)} sections.")


if __name__ == "__main__":
    main()
