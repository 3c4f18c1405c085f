"""A scripted model on loopback, which remembers what it was asked.

A conversation plays the script named by the newest `[[name]]` in its user messages, one step for
each turn the model has taken since. Past the last step, or with no script, it answers "done".
Nothing is consumed, so any number of agents can play one script at once.
"""

import contextlib
import json
import re
import threading
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from . import wire
from .waiting import wait_for
from .wire import Call, Failure, Json

Reply = str | Call | Sequence[str | Call] | Failure
Step = Reply | Callable[["Request"], Reply]
Script = Sequence[Step] | Callable[["Request"], Reply]


@dataclass(frozen=True)
class Request:
    number: int
    script: str | None
    step: int
    body: Json

    @property
    def model(self) -> str:
        return str(self.body["model"])

    @property
    def text(self) -> str:
        """All that the conversation has told the model: prompts, tool results and hook output."""
        return "\n".join(_texts([turn for turn in _turns(self.body) if not _is_models(turn)]))

    @property
    def news(self) -> str:
        """The part of `text` that came after the model's last turn."""
        turns = _turns(self.body)
        last = max((i for i, turn in enumerate(turns) if _is_models(turn)), default=-1)
        return "\n".join(_texts(turns[last + 1 :]))


class Model:
    def __init__(self) -> None:
        self._scripts: dict[str, Script] = {}
        self._requests: list[Request] = []
        self._lock = threading.Lock()
        self._server = _Server(self._answer)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def play(self, **scripts: Script) -> None:
        """Add or replace scripts. A function in place of a list answers every turn."""
        self._scripts.update(scripts)

    def requests(self, script: str | None = None) -> list[Request]:
        with self._lock:
            return [request for request in self._requests if script in (None, request.script)]

    def started(self, script: str) -> list[str]:
        """The model family of each conversation that began `script`, in order."""
        return [_family(request.model) for request in self.requests(script) if request.step == 0]

    def told(self, script: str, step: int | None = None) -> str:
        """What `script` was told in answer to one of its steps, or else in all its turns."""
        requests = self.requests(script)
        return "\n".join(r.news for r in requests if step is None or r.step == step + 1)

    def approval_id(self, script: str, step: int) -> str:
        """The id that the refusal of a step offers for `gate approve`."""
        found = re.search(r"gate approve (\w+)", self.told(script, step))
        assert found, f"no approval is offered in: {self.told(script, step)}"
        return found[1]

    def expect_started(self, script: str, count: int) -> None:
        wait_for(lambda: len(self.started(script)) >= count, lambda: f"{self.started(script)}")
        assert len(self.started(script)) == count, self.started(script)

    def expect_told(self, script: str, text: str) -> None:
        wait_for(lambda: text in self.told(script), lambda: f"no {text!r} in {self.told(script)}")

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()

    def _answer(self, body: Json) -> tuple[int, Reply]:
        name, index = _place(body, self._scripts)
        with self._lock:
            request = Request(len(self._requests), name, index, body)
            self._requests.append(request)
        script = self._scripts[name] if name else ()
        step = script if callable(script) else script[index] if index < len(script) else "done"
        return request.number, step(request) if callable(step) else step


def _family(model: str) -> str:
    found = re.search("haiku|sonnet|opus|fable", model)
    return found[0] if found else model


def _turns(body: Json) -> list[Json]:
    return list(body.get("messages") or body.get("input") or body.get("contents") or [])


def _is_models(turn: Json) -> bool:
    return turn.get("role") in ("assistant", "model") or turn.get("type", "").endswith("_call")


_TEXT_KEYS = ("text", "content", "output", "parts", "functionResponse", "response", "error")


def _texts(value: object, keys: Sequence[str] = _TEXT_KEYS) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item, keys)
    elif isinstance(value, dict):
        for key in keys:
            yield from _texts(value.get(key), keys)


def _prompts(turn: Json) -> Iterator[str]:
    """A turn's own words. Tool results and notifications may quote a child's prompt."""
    if turn.get("role") == "user" or turn.get("type") == "agent_message":
        texts = _texts(turn.get("content") or turn.get("parts"), ("text", "encrypted_content"))
        yield from (text for text in texts if "<task-notification>" not in text)


def _place(body: Json, scripts: Container[str]) -> tuple[str | None, int]:
    turns = _turns(body)
    # The clients' own side requests, such as for a session title, offer no tools.
    if not body.get("tools") and all(turn.get("type") != "additional_tools" for turn in turns):
        return None, 0
    name, step, was_models = None, 0, False
    for turn in turns:
        step += _is_models(turn) and not was_models
        was_models = _is_models(turn)
        for found in re.findall(r"\[\[(\w+)\]\]", "\n".join(_prompts(turn))):
            if found in scripts and found != name:
                name, step = found, 0
    return name, step


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, answer: Callable[[Json], tuple[int, Reply]]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer = answer


class _Handler(BaseHTTPRequestHandler):
    server: _Server

    def log_message(self, format: str, *args: object) -> None:
        pass

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        endpoint = self.path.split("?")[0].rsplit("/", 1)[-1]
        model, _, endpoint = endpoint.rpartition(":")
        dialect = wire.DIALECTS.get(endpoint)
        # A client may hang up at any time, as when it is interrupted.
        with contextlib.suppress(ConnectionError):
            if dialect is None:
                return self.send_error(404)
            # Gemini's API has the model in the path.
            request = {"model": model, **json.loads(body)}
            number, reply = self.server.answer(request)
            if isinstance(reply, Failure):
                return self.send_error(reply.status, "scripted failure")
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.send_header("Request-Id", f"req_{number}")
            self.end_headers()
            blocks = [reply] if isinstance(reply, str | Call) else reply
            for event in dialect(blocks, request["model"], number):
                name = f"event: {event['type']}\n" if "type" in event else ""
                self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
            if dialect is wire.completions:
                self.wfile.write(b"data: [DONE]\n\n")
