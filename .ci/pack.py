"""Writes the plugin bundle, the wheel and the npm tarballs. `.ci/release` runs it.

It needs only Python 3.11 and git. The same commit and binary always give the same bytes.
"""

import base64
import gzip
import hashlib
import io
import json
import platform
import struct
import subprocess
import sys
import tarfile
import tomllib
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

DIST = Path("target/dist")
PLUGIN = [".claude-plugin", ".codex-plugin", "commands", "hooks", "skills", "docs"]
PLUGIN += ["LICENSE", "README.md"]
LAUNCHER = ".ci/npm/gate.js"
EPOCH = 315532800  # 1980, the earliest date in a zip file.


@dataclass(frozen=True)
class File:
    content: bytes
    mode: int = 0o644


Files = dict[str, File]


@dataclass(frozen=True)
class Target:
    bundle: str
    npm_os: str
    npm_cpu: str
    wheel_tags: str

    @property
    def program(self) -> str:
        return "gate.exe" if self.npm_os == "win32" else "gate"


# By the names that Python's `platform` gives. A static binary runs with any C library.
TARGETS = {
    ("Linux", "x86_64"): Target(
        "linux-x86_64", "linux", "x64", "manylinux_2_17_x86_64.musllinux_1_1_x86_64"
    ),
    ("Linux", "aarch64"): Target(
        "linux-aarch64", "linux", "arm64", "manylinux_2_17_aarch64.musllinux_1_1_aarch64"
    ),
    ("Darwin", "x86_64"): Target("macos-x86_64", "darwin", "x64", "macosx_10_12_x86_64"),
    ("Darwin", "arm64"): Target("macos-arm64", "darwin", "arm64", "macosx_11_0_arm64"),
    ("Windows", "AMD64"): Target("windows-x86_64", "win32", "x64", "win_amd64"),
}


@dataclass(frozen=True)
class Release:
    crate: dict[str, Any]
    target: Target
    binary: File
    plugin: Files

    def bundle(self) -> Path:
        files = {**self.plugin, f"libexec/{self.target.program}": self.binary}
        name = f"gate-{self.crate['version']}-{self.target.bundle}.tar.gz"
        return write_tar(name, "gate", files)

    def wheel(self) -> Path:
        stem = f"{self.crate['name'].replace('-', '_')}-{self.crate['version']}"
        metadata = [
            "Metadata-Version: 2.4",
            f"Name: {self.crate['name']}",
            f"Version: {self.crate['version']}",
            f"Summary: {self.crate['description']}",
            f"Keywords: {','.join(self.crate['keywords'])}",
            f"License-Expression: {self.crate['license']}",
            "License-File: LICENSE",
            "Description-Content-Type: text/markdown",
            "",
            self.plugin["README.md"].content.decode(),
        ]
        wheel = ["Wheel-Version: 1.0", "Generator: gate", "Root-Is-Purelib: false"]
        wheel += [f"Tag: py3-none-{tag}" for tag in self.target.wheel_tags.split(".")]
        files = {
            f"{stem}.data/scripts/{self.target.program}": self.binary,
            f"{stem}.dist-info/METADATA": lines(metadata),
            f"{stem}.dist-info/WHEEL": lines(wheel),
            f"{stem}.dist-info/licenses/LICENSE": self.plugin["LICENSE"],
        }
        record = []
        for name, file in files.items():
            digest = base64.urlsafe_b64encode(hashlib.sha256(file.content).digest())
            record.append(f"{name},sha256={digest.decode().rstrip('=')},{len(file.content)}")
        files[f"{stem}.dist-info/RECORD"] = lines([*record, f"{stem}.dist-info/RECORD,,"])
        return write_zip(f"{stem}-py3-none-{self.target.wheel_tags}.whl", files)

    def npm_platform(self) -> Path:
        name = self.npm_name(self.target)
        manifest = self.npm_manifest(name) | npm_limits(self.target) | {"preferUnplugged": True}
        files = {
            "package.json": as_json(manifest),
            "LICENSE": self.plugin["LICENSE"],
            f"bin/{self.target.program}": self.binary,
        }
        return write_tar(f"{name}-{self.crate['version']}.tgz", "package", files)

    def npm_main(self) -> Path:
        """The same on every platform. It has no install script."""
        name, version = self.crate["name"], self.crate["version"]
        root = {
            "name": name,
            "version": version,
            "bin": {"gate": "npm/gate.js"},
            "optionalDependencies": {self.npm_name(each): version for each in TARGETS.values()},
        }
        # Without a lock file, Claude Code installs a plugin's dependencies not at all.
        locked: dict[str, Any] = {"": root}
        for target in TARGETS.values():
            entry = {"version": version, "optional": True} | npm_limits(target)
            locked[f"node_modules/{self.npm_name(target)}"] = entry
        lock = {"name": name, "version": version, "lockfileVersion": 3, "packages": locked}
        files = self.plugin | {
            "package.json": as_json(self.npm_manifest(name) | root),
            "npm-shrinkwrap.json": as_json(lock),
            "npm/gate.js": committed([LAUNCHER])[LAUNCHER],
        }
        return write_tar(f"{name}-{version}.tgz", "package", files)

    def npm_name(self, target: Target) -> str:
        return f"{self.crate['name']}-{target.npm_os}-{target.npm_cpu}"

    def npm_manifest(self, name: str) -> dict[str, Any]:
        manifest = {"name": name}
        # npm's trusted publishing wants `repository`.
        for key in ("version", "description", "license", "keywords", "repository"):
            if key in self.crate:
                manifest[key] = self.crate[key]
        return manifest


def npm_limits(target: Target) -> dict[str, Any]:
    return {"os": [target.npm_os], "cpu": [target.npm_cpu]}


def lines(texts: list[str]) -> File:
    return File("".join(f"{text}\n" for text in texts).encode())


def as_json(value: object) -> File:
    return lines([json.dumps(value, indent=2)])


def committed(paths: list[str]) -> Files:
    archive = subprocess.check_output(
        ["git", "-c", "core.autocrlf=false", "archive", "HEAD", *paths]
    )
    files = {}
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        for member in tar:
            if content := tar.extractfile(member):
                files[member.name] = File(content.read(), 0o755 if member.mode & 0o100 else 0o644)
    return files


def write_tar(name: str, folder: str, files: Files) -> Path:
    path = DIST / name
    with (
        gzip.GzipFile(path, "wb", compresslevel=6, mtime=0) as stream,
        tarfile.open(fileobj=stream, mode="w") as tar,
    ):
        for member, file in files.items():
            info = tarfile.TarInfo(f"{folder}/{member}")
            info.size, info.mode, info.mtime = len(file.content), file.mode, EPOCH
            tar.addfile(info, io.BytesIO(file.content))
    return path


def write_zip(name: str, files: Files) -> Path:
    path = DIST / name
    with zipfile.ZipFile(path, "w") as archive:
        for member, file in files.items():
            info = zipfile.ZipInfo(member)
            info.create_system = 3  # Unix, so that the mode counts.
            info.external_attr = (0o100000 | file.mode) << 16
            archive.writestr(info, file.content, zipfile.ZIP_DEFLATED)
    return path


def needs_loader(elf: bytes) -> bool:
    """Whether a 64-bit ELF file has a PT_INTERP segment."""
    (start,) = struct.unpack_from("<Q", elf, 32)
    size, count = struct.unpack_from("<HH", elf, 54)
    return any(struct.unpack_from("<I", elf, start + n * size) == (3,) for n in range(count))


def main(binary: Path) -> None:
    target = TARGETS.get((platform.system(), platform.machine()))
    if target is None:
        sys.exit(f"there are no packages for {platform.system()} on {platform.machine()}")
    if not binary.is_file():
        sys.exit(f"{binary} is not a file")
    crate = tomllib.loads(committed(["Cargo.toml"])["Cargo.toml"].content.decode())["package"]
    found = subprocess.check_output([binary.resolve(), "--version"], text=True).strip()
    if found != crate["version"]:
        sys.exit(f"{binary} is version {found}, and the last commit is {crate['version']}")
    content = binary.read_bytes()
    if content.startswith(b"\x7fELF") and needs_loader(content):
        sys.exit(f"{binary} is not static; install the static C library and build it again")

    release = Release(crate, target, File(content, 0o755), committed(PLUGIN))
    DIST.mkdir(parents=True, exist_ok=True)
    for write in (release.bundle, release.wheel, release.npm_platform, release.npm_main):
        print(write().resolve())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
