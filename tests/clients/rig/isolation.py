"""The namespaces that keep clients off the network and end whatever a run leaves behind."""

import os
import socket
from pathlib import Path
from typing import NoReturn

SYSTEM_PATH = "/usr/bin:/bin:/usr/sbin:/sbin"
INIT_NAME = "gate-client-tests"


def enter(argv: list[str], env: dict[str, str]) -> NoReturn:
    """Replace this process with `argv`, in new namespaces and with only `env`."""
    user = [] if os.geteuid() == 0 else ["--map-root-user"]
    unshare = ["unshare", *user, "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
    # The closing `exit` keeps the shell as process 1, where it reaps orphans.
    init = ["sh", "-c", 'ip link set lo up && "$@"; exit', INIT_NAME]
    os.execvpe("unshare", [*unshare, *init, *argv], {"PATH": SYSTEM_PATH, "LANG": "C.UTF-8", **env})


def require() -> None:
    """Fail unless this process is inside the namespaces that `enter` makes."""
    loopback_only = [name for _, name in socket.if_nameindex()] == ["lo"]
    own_processes = INIT_NAME.encode() in Path("/proc/1/cmdline").read_bytes().split(b"\0")
    if not (loopback_only and own_processes):
        raise RuntimeError("refusing to run a client outside its namespaces: use tests/clients/run")
