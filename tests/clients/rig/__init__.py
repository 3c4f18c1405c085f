"""Real agent clients, a scripted model and the gate binary, on a scratch machine."""

from .claude import Claude
from .codex import Codex
from .droid import Droid
from .model import Model, Request, Script, Step
from .others import Copilot, Gemini, Host, OpenCode, Pi, Qwen
from .scenario import Scenario
from .terminal import Terminal
from .waiting import wait_for
from .wire import Call, Failure, call

__all__ = [
    "Call",
    "Claude",
    "Codex",
    "Copilot",
    "Droid",
    "Failure",
    "Gemini",
    "Host",
    "Model",
    "OpenCode",
    "Pi",
    "Qwen",
    "Request",
    "Scenario",
    "Script",
    "Step",
    "Terminal",
    "call",
    "wait_for",
]
