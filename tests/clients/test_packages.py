"""What `.ci/release` packs installs offline, with no cargo and no install script."""

import base64
import hashlib
import json
import os
import shutil
import tarfile
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, ClassVar

from rig import Claude, Scenario, programs


class Packages(Scenario):
    dist: ClassVar[Path]

    @classmethod
    def setUpClass(cls) -> None:
        cls.dist = Path(tempfile.mkdtemp(prefix="gate-dist-"))
        cls.addClassCleanup(shutil.rmtree, cls.dist)

    def setUp(self) -> None:
        super().setUp()
        if not any(self.dist.iterdir()):
            source = self.marketplace()
            for args in (["init"], ["add", "."], ["commit", "--message", "Release"]):
                self.git("-C", str(source), *args)
            for path in self.execute(source / ".ci/release", programs.gate()).stdout.splitlines():
                shutil.move(path, self.dist)
        (self.bin / "gate").unlink()
        self.execute("sh", "-c", "! command -v cargo")
        self.env["PATH"] += f":{self.path('~/.local/bin')}"
        self.env["npm_config_prefix"] = str(self.path("~/.local"))
        self.env["npm_config_ignore_scripts"] = "true"

    def package(self, pattern: str) -> Path:
        return next(self.dist.glob(pattern))

    def hooked_program(self) -> Path:
        hooks = json.loads(self.read("~/.claude/settings.json"))["hooks"]
        return Path(hooks["PreToolUse"][0]["hooks"][0]["command"].split()[2])

    def check_registered(self) -> Path:
        """Returns the program in the hook lines, which is the native binary."""
        program = self.hooked_program()
        self.assertEqual(program.read_bytes()[:4], b"\x7fELF")
        self.assertIn("[ok]   claude: registered", self.execute(program, "doctor").stdout)
        return program

    def check_upgrade(self, *install: str | Path) -> None:
        self.execute(*install)
        self.gate("register")
        program = self.check_registered()
        self.assertNotIn("PATH", self.gate("doctor"))
        before = program.stat().st_ctime_ns
        self.execute(*install)
        self.assertNotEqual(program.stat().st_ctime_ns, before)
        self.assertEqual(self.check_registered(), program)

    def test_the_wheel_with_uv(self) -> None:
        wheel = self.package("*.whl")
        self.check_upgrade(
            programs.python_tool("uv"), "tool", "install", "--offline", "--reinstall", wheel
        )

    def test_the_wheel_with_pip(self) -> None:
        self.env["PIP_NO_INDEX"] = "1"
        install = ["install", "--force-reinstall", "--prefix", str(self.path("~/.local"))]
        self.check_upgrade(programs.python_tool("pip"), *install, self.package("*.whl"))

    def test_registering_from_uvx_outlives_its_cache(self) -> None:
        self.execute(
            programs.python_tool("uvx"),
            "--offline",
            "--from",
            self.package("*.whl"),
            "gate",
            "register",
        )
        shutil.rmtree(self.path("~/.cache/uv"))
        self.assertEqual(self.check_registered(), self.path("~/.local/share/gate/bin/gate"))

    def test_the_npm_tarballs(self) -> None:
        self.execute("npm", "install", "--global", "--offline", *self.dist.glob("*.tgz"))
        self.gate("register")
        self.check_registered()
        self.assertNotIn("PATH", self.gate("doctor"))

    def test_the_hook_lines_survive_an_npm_upgrade(self) -> None:
        self.serve_npm()
        self.execute("npm", "install", "--global", "gate-hooks")
        self.gate("register")
        program = self.check_registered()
        self.execute("npm", "uninstall", "--global", "gate-hooks")
        self.assertFalse(program.exists())
        self.execute("npm", "install", "--global", "gate-hooks")
        self.assertEqual(self.check_registered(), program)

    def test_registering_from_npx_outlives_its_cache(self) -> None:
        self.serve_npm()
        self.execute("npx", "--yes", "gate-hooks", "register")
        shutil.rmtree(self.path("~/.npm"))
        self.assertEqual(self.check_registered(), self.path("~/.local/share/gate/bin/gate"))

    def test_the_npm_plugin_guards_the_first_session(self) -> None:
        self.serve_npm()
        plugin = {"name": "gate", "source": {"source": "npm", "package": "gate-hooks"}}
        marketplace = {"name": "gate", "owner": {"name": "Dev"}, "plugins": [plugin]}
        self.write("~/market/.claude-plugin/marketplace.json", marketplace)
        self.check_plugin(self.path("~/market"), "/node_modules/gate-hooks-linux-")

    def test_the_bundle_guards_the_first_session(self) -> None:
        self.execute("tar", "-xzf", self.package("*.tar.gz"), "-C", self.temp)
        self.check_plugin(self.temp / "gate", "/libexec/gate")

    def check_plugin(self, marketplace: Path, place: str) -> None:
        claude = Claude(self)
        self.execute("claude", "plugin", "marketplace", "add", marketplace)
        self.execute("claude", "plugin", "install", "gate@gate")
        steps = [claude.agent("child", model="opus"), claude.shell("echo gate=$(command -v gate)")]
        self.model.play(main=steps, child=[])
        claude.ask("[[main]]", "--allowedTools", "Bash")
        self.assertIn("gate grant", self.model.told("main", 0))
        self.assertEqual(self.model.started("child"), [])
        program = self.model.told("main", 1).split("gate=")[1].split()[0]
        self.assertIn(place, program)
        self.assertIn(
            "[ok]   claude: installed as a plugin", self.execute(program, "doctor").stdout
        )

    def serve_npm(self) -> None:
        """A registry on loopback that has only the packed tarballs."""
        routes: dict[str, bytes] = {}

        class Registry(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                body = routes.get(os.path.basename(self.path))
                self.send_response(404 if body is None else 200)
                self.end_headers()
                self.wfile.write(body or b"{}")

            def log_message(self, format: str, *args: Any) -> None:
                pass

        server = ThreadingHTTPServer(("127.0.0.1", 0), Registry)
        url = f"http://127.0.0.1:{server.server_port}"
        for tarball in self.dist.glob("*.tgz"):
            routes[tarball.name] = tarball.read_bytes()
            name, document = packument(tarball, url)
            routes[name] = json.dumps(document).encode()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        self.env["npm_config_registry"] = url
        self.write("~/.npmrc", f"registry={url}\n")


def packument(tarball: Path, url: str) -> tuple[str, dict[str, Any]]:
    with tarfile.open(tarball) as tar:
        file = tar.extractfile("package/package.json")
        assert file is not None
        manifest = json.load(file)
    name, version = manifest["name"], manifest["version"]
    digest = base64.b64encode(hashlib.sha512(tarball.read_bytes()).digest()).decode()
    manifest["dist"] = {
        "tarball": f"{url}/{name}/-/{tarball.name}",
        "integrity": f"sha512-{digest}",
    }
    return name, {"name": name, "dist-tags": {"latest": version}, "versions": {version: manifest}}
