"""Replies, and their streamed form in the Messages, Responses, Chat Completions and Gemini APIs."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]

# What every Messages reply claims to have used. The four differ, so that a mix-up shows.
INPUT_TOKENS, CACHE_WRITE_TOKENS, CACHE_READ_TOKENS, OUTPUT_TOKENS = 100, 20, 30, 50


@dataclass(frozen=True)
class Call:
    """A tool call. Text as `input` makes it free-form, as Codex's `apply_patch` is."""

    tool: str
    input: Json | str
    namespace: str | None = None


@dataclass(frozen=True)
class Failure:
    """An HTTP error in place of a reply."""

    status: int = 400


def call(tool: str, /, **fields: object) -> Call:
    return Call(tool, fields)


def messages(blocks: Sequence[str | Call], model: str, number: int) -> Iterator[Json]:
    usage = {
        "input_tokens": INPUT_TOKENS,
        "cache_creation_input_tokens": CACHE_WRITE_TOKENS,
        "cache_read_input_tokens": CACHE_READ_TOKENS,
        "output_tokens": 1,
    }
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": model}
    yield {"type": "message_start", "message": {**message, "content": [], "usage": usage}}
    for index, block in enumerate(blocks):
        start: Json
        if isinstance(block, str):
            start = {"type": "text", "text": ""}
            delta = {"type": "text_delta", "text": block}
        else:
            call_id = f"toolu_{number}_{index}"
            start = {"type": "tool_use", "id": call_id, "name": block.tool, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block.input)}
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    stop = "tool_use" if any(isinstance(block, Call) for block in blocks) else "end_turn"
    yield {
        "type": "message_delta",
        "delta": {"stop_reason": stop, "stop_sequence": None},
        "usage": {"output_tokens": OUTPUT_TOKENS},
    }
    yield {"type": "message_stop"}


def responses(blocks: Sequence[str | Call], model: str, number: int) -> Iterator[Json]:
    response = {"id": f"resp_{number}", "model": model}
    yield {"type": "response.created", "response": {**response, "output": []}}
    items = []
    for index, block in enumerate(blocks):
        item: Json = {"id": f"item_{number}_{index}", "status": "completed"}
        if isinstance(block, str):
            field, event, text = "content", "output_text", block
            content = [{"type": "output_text", "text": text, "annotations": []}]
            item.update(type="message", role="assistant", content=content)
        else:
            if isinstance(block.input, str):
                field, event, text = "input", "custom_tool_call_input", block.input
                item.update(type="custom_tool_call", input=text)
            else:
                field, event, text = "arguments", "function_call_arguments", json.dumps(block.input)
                item.update(type="function_call", arguments=text)
            item.update(name=block.tool, call_id=f"call_{number}_{index}")
            if block.namespace:
                item.update(namespace=block.namespace)
        place = {"output_index": index, "item_id": item["id"]}
        empty = {**item, field: type(item[field])()}
        yield {"type": "response.output_item.added", **place, "item": empty}
        yield {"type": f"response.{event}.delta", **place, "content_index": 0, "delta": text}
        yield {"type": "response.output_item.done", **place, "item": item}
        items.append(item)
    usage = {
        "input_tokens": INPUT_TOKENS,
        "output_tokens": OUTPUT_TOKENS,
        "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
        "input_tokens_details": {"cached_tokens": 0},
        "output_tokens_details": {"reasoning_tokens": 0},
    }
    done = {**response, "status": "completed", "output": items, "usage": usage}
    yield {"type": "response.completed", "response": done}


def completions(blocks: Sequence[str | Call], model: str, number: int) -> Iterator[Json]:
    chunk = {"id": f"reply_{number}", "object": "chat.completion.chunk", "created": 1}
    calls = [block for block in blocks if isinstance(block, Call)]
    delta: Json = {"role": "assistant"}
    if text := "".join(block for block in blocks if isinstance(block, str)):
        delta["content"] = text
    for index, block in enumerate(calls):
        function = {"name": block.tool, "arguments": json.dumps(block.input)}
        entry = {"index": index, "id": f"call_{number}_{index}", "type": "function"}
        delta.setdefault("tool_calls", []).append({**entry, "function": function})
    usage = {
        "prompt_tokens": INPUT_TOKENS + CACHE_READ_TOKENS,
        "prompt_tokens_details": {"cached_tokens": CACHE_READ_TOKENS},
        "completion_tokens": OUTPUT_TOKENS,
        "total_tokens": INPUT_TOKENS + CACHE_READ_TOKENS + OUTPUT_TOKENS,
    }
    choice = {"index": 0, "delta": delta, "finish_reason": "tool_calls" if calls else "stop"}
    yield {**chunk, "model": model, "choices": [choice], "usage": usage}


def gemini(blocks: Sequence[str | Call], model: str, number: int) -> Iterator[Json]:
    parts: list[Json] = []
    for block in blocks:
        if isinstance(block, str):
            parts.append({"text": block})
        else:
            parts.append({"functionCall": {"name": block.tool, "args": block.input}})
    usage = {
        "promptTokenCount": INPUT_TOKENS + CACHE_READ_TOKENS,
        "cachedContentTokenCount": CACHE_READ_TOKENS,
        "candidatesTokenCount": OUTPUT_TOKENS,
        "totalTokenCount": INPUT_TOKENS + CACHE_READ_TOKENS + OUTPUT_TOKENS,
    }
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}
    yield {"responseId": f"reply_{number}", "candidates": [candidate], "usageMetadata": usage}


# By the last part of the request's path.
DIALECTS = {
    "messages": messages,
    "responses": responses,
    "completions": completions,
    "streamGenerateContent": gemini,
}
