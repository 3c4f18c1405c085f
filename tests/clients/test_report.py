"""The report's token totals are those of the client's own transcripts."""

import json
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from rig import Claude, Codex, Scenario, Script

CLAUDE_NAMES = {
    "input_tokens": "input_tokens",
    "output_tokens": "output_tokens",
    "cache_read_tokens": "cache_read_input_tokens",
    "cache_write_tokens": "cache_creation_input_tokens",
}


def claude_tokens(transcripts: Iterable[Path]) -> Counter[str]:
    """A reply has a line for each of its blocks, and the last of them has its final usage."""
    lines = (json.loads(line) for path in transcripts for line in path.read_text().splitlines())
    messages = (line["message"] for line in lines if line.get("type") == "assistant")
    tokens: Counter[str] = Counter()
    for usage in {message["id"]: message["usage"] for message in messages}.values():
        tokens.update({ours: usage[theirs] for ours, theirs in CLAUDE_NAMES.items()})
    return tokens


class Totals(Scenario):
    def test_a_claude_fan_out_adds_up_to_its_transcripts(self) -> None:
        claude = Claude(self)
        claude.register()
        singles = [claude.agent("child", model=model) for model in ("sonnet", "haiku", "opus")]
        fan_out = 'await parallel([1, 2, 3].map(() => () => agent("[[child]]", {model: "haiku"})))'
        child: Script = [["Looking", claude.shell("true"), claude.shell("ls")], "Found it"]
        self.model.play(main=[singles, claude.workflow(fan_out)], child=child)
        claude.ask("[[main]]")

        report = self.gate_json("report")
        tokens = claude_tokens(claude.agent_transcripts())
        self.assertEqual(len(self.model.started("child")), 5)
        self.assertEqual({name: report["subagents"][name] for name in tokens}, tokens)
        self.assertEqual(sorted(row["agents"] for row in report["by_model"]), [0, 1, 4])
        everything = claude_tokens(self.path("~/.claude/projects").glob("**/*.jsonl"))
        self.assertEqual(report["totals"]["total_tokens"], everything.total())
        self.assertEqual([(w["name"], w["agents"]) for w in report["by_workflow"]], [("review", 3)])
        self.assertEqual((report["launches"]["allowed"], report["launches"]["denied"]), (5, 1))

    def test_a_codex_agent_adds_up_to_its_transcript(self) -> None:
        codex = Codex(self)
        codex.register()
        self.model.play(main=[codex.agent("child"), codex.wait()], child=[codex.shell("true")])
        codex.ask("[[main]]", model="gpt-6-sol")

        rollouts = (path.read_text() for path in self.path("~/.codex/sessions").glob("**/*.jsonl"))
        (child,) = (text.splitlines() for text in rollouts if "subagent" in text.splitlines()[0])
        payloads = (json.loads(line)["payload"] for line in child)
        *_, last = (payload for payload in payloads if payload.get("type") == "token_count")
        totals = self.gate_json("report")["subagents"]
        self.assertEqual(totals["total_tokens"], last["info"]["total_token_usage"]["total_tokens"])
        self.assertEqual(totals["agents"], 1)
