"""Where the programs under test are: the gate binary, and pinned clients from npm, and a Node."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[3]


def gate() -> Path:
    debug_build = SOURCE / "target/x86_64-unknown-linux-gnu/debug/gate"
    return Path(os.environ.get("GATE_BIN") or debug_build).resolve()


def clients_folder() -> Path:
    return Path(os.environ.get("GATE_CLIENTS") or SOURCE / "target/clients").resolve()


def python_tool(name: str) -> Path:
    """uv, uvx or pip, which install the wheel."""
    return clients_folder() / "python/bin" / name


def install_python_tools() -> None:
    if not python_tool("uv").exists():
        subprocess.run([sys.executable, "-m", "venv", clients_folder() / "python"], check=True)
        subprocess.run([python_tool("pip"), "install", "--quiet", "uv==0.13.15"], check=True)


@dataclass(frozen=True)
class Client:
    name: str
    version: str
    package: str
    executable: str

    @property
    def folder(self) -> Path:
        return clients_folder() / f"{self.name}-{self.version}"

    @property
    def path(self) -> Path:
        return self.folder / "node_modules" / self.executable

    def install(self) -> None:
        if self.path.exists():
            return
        self.folder.mkdir(parents=True, exist_ok=True)
        flags = ["--prefix", str(self.folder), "--ignore-scripts", "--no-audit", "--no-fund"]
        subprocess.run(["npm", "install", *flags, f"{self.package}@{self.version}"], check=True)


def _claude(version: str) -> Client:
    package = "@anthropic-ai/claude-code-linux-x64"
    return Client("claude", version, package, f"{package}/claude")


CLAUDE = _claude("2.1.358")
OLD_CLAUDE = _claude("2.1.220")
DROID = Client("droid", "0.225.2", "@factory/cli-linux-x64", "@factory/cli-linux-x64/bin/droid")
CODEX = Client(
    "codex",
    "0.177.3",
    "@openai/codex",
    "@openai/codex-linux-x64/vendor/x86_64-unknown-linux-musl/bin/codex",
)
GEMINI = Client("gemini", "0.72.0", "@google/gemini-cli", ".bin/gemini")
QWEN = Client("qwen", "0.24.4", "@qwen-code/qwen-code", ".bin/qwen")
COPILOT = Client(
    "copilot", "1.0.102", "@github/copilot-linux-x64", "@github/copilot-linux-x64/copilot"
)
OPENCODE = Client("opencode", "1.19.5", "opencode-linux-x64", "opencode-linux-x64/bin/opencode")
PI = Client("pi", "1.11.0", "@earendil-works/pi-coding-agent", ".bin/pi")
CLIENTS = (CLAUDE, OLD_CLAUDE, DROID, CODEX, GEMINI, QWEN, COPILOT, OPENCODE, PI)

# Qwen Code and pi need a newer Node than Debian has.
NODE_VERSION = "22.22.3"


def node() -> Path:
    return clients_folder() / f"nodejs-{NODE_VERSION}/bin/node"


def install_node() -> None:
    if node().exists():
        return
    flags = ["--yes", "--quiet", "--prefix", str(node().parents[1]), "--channel", "conda-forge"]
    subprocess.run(["micromamba", "create", *flags, f"nodejs={NODE_VERSION}"], check=True)
