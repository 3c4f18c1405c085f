"""Polling, with a deadline that only a hang should reach."""

import os
import time
from collections.abc import Callable

PATIENCE = float(os.environ.get("GATE_PATIENCE") or 300)


def wait_for(condition: Callable[[], object], complaint: Callable[[], str] | str) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise AssertionError(complaint if isinstance(complaint, str) else complaint())
        time.sleep(0.2)
