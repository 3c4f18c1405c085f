"""Installs the pinned clients, then runs the tests inside the namespaces."""

import os
import sys
from pathlib import Path

from . import isolation, programs

gate = programs.gate()
if not gate.is_file():
    sys.exit(f"no gate binary at {gate}: run `cargo build`, or set GATE_BIN")
for client in programs.CLIENTS:
    client.install()
programs.install_python_tools()
programs.install_node()

settings = {
    "GATE_BIN": str(gate),
    "GATE_CLIENTS": str(programs.clients_folder()),
    **{name: os.environ.get(name, "") for name in ("GATE_KEEP", "GATE_PATIENCE")},
}
os.chdir(Path(__file__).resolve().parents[1])
isolation.enter([sys.executable, "-B", "-m", "rig.suite", *sys.argv[1:]], settings)
