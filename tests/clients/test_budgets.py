"""Fan-outs whose size or model shows only at run time, in headless Claude Code."""

import json
import re
from collections import Counter

from rig import Call, Claude, Request, Scenario, call, programs, wait_for

# A usage count's name in the journal, and in a transcript.
TOKENS = {
    "input_tokens": "input_tokens",
    "output_tokens": "output_tokens",
    "cache_read_tokens": "cache_read_input_tokens",
    "cache_write_tokens": "cache_creation_input_tokens",
}


def resume_the_first_agent(request: Request) -> Call:
    agent = re.findall(r"agentId: (\w+)", request.text)[0]
    return call("SendMessage", to=agent, message="[[resumed]]", summary="Go on")


class Budgets(Scenario):
    def setUp(self) -> None:
        super().setUp()
        self.claude = Claude(self)
        self.claude.register()
        self.model.play(child=[], resumed=[])

    def test_twelve_parallel_agents_that_inherit_opus_start_four(self) -> None:
        self.model.play(main=[[self.claude.agent("child")] * 12])
        self.claude.ask("[[main]]")
        self.assertEqual(self.model.started("child"), ["opus"] * 4)
        self.assertEqual(self.model.told("main", 0).count("budget.heavy_agents"), 8)

    def test_opus_chosen_through_args_or_in_a_nested_workflow_makes_no_request(self) -> None:
        each = 'await parallel(args.models.map(model => () => agent("[[child]]", {model})))'
        inner = 'export const meta = {name: "inner", description: "A test"}\n'
        inner += 'return await agent("[[child]]", {model: "opus"})'
        path = self.write("inner.js", inner)
        nested = 'await agent("[[child]]"); await workflow({scriptPath: args.path})'
        steps = [
            self.claude.workflow(each, args={"models": ["opus", "haiku", "opus"]}),
            self.claude.workflow(nested, name="outer", args={"path": str(path)}),
        ]
        self.model.play(main=steps)
        self.claude.ask("[[main]]", model="sonnet")
        self.assertCountEqual(self.model.started("child"), ["haiku", "sonnet"])
        self.assertEqual(self.outcomes("launch")["denied"], 3)

    def test_a_cascade_of_three_by_three_by_three_stops_at_depth_two(self) -> None:
        def three(script: str) -> list[list[Call]]:
            return [[self.claude.agent(script, model="haiku")] * 3]

        self.model.play(main=three("one"), one=three("two"), two=three("child"))
        self.claude.ask("[[main]]", model="haiku")
        started = [len(self.model.started(script)) for script in ("one", "two", "child")]
        self.assertEqual(started, [3, 9, 0])
        self.assertIn("budget.depth", self.model.told("two", 0))

    def test_with_downgrade_heavy_launches_complete_on_sonnet(self) -> None:
        self.configure('on_heavy = "downgrade"\n')
        body = """
            const all = await parallel(Array.from({length: 10}, () => () => agent("[[child]]")))
            return "finished " + all.filter(Boolean).length"""
        self.model.play(main=[self.claude.agent("child", model="opus"), self.claude.workflow(body)])
        events = self.claude.ask("[[main]]")
        self.assertEqual(self.model.started("child"), ["sonnet"] * 11)
        self.assertIn("finished 10", self.model.told("main"))
        self.assertIn("sonnet", Claude.notices(events))

    def test_a_workflow_grant_covers_as_many_agents_as_it_names(self) -> None:
        self.gate("grant", "workflow:review", "--agents", "3")
        body = 'await parallel(args.items.map(() => () => agent("[[child]]")))'
        self.model.play(main=[self.claude.workflow(body, args={"items": list(range(6))})])
        self.claude.ask("[[main]]")
        self.assertEqual(self.model.started("child"), ["opus"] * 3)

    def test_forked_skills_are_counted_whether_typed_or_invoked(self) -> None:
        self.configure("[budget]\nagents = 2\n")
        skill = "---\nname: survey\ndescription: A test\ncontext: fork\n---\n[[child]]\n"
        self.write(".claude/skills/survey/SKILL.md", skill)
        self.claude.ask("/survey", model="sonnet")
        self.model.play(main=[call("Skill", skill="survey")] * 2)
        self.claude.ask("[[main]]", "--continue", model="sonnet")
        self.assertEqual(self.model.started("child"), ["sonnet"] * 2)
        self.assertIn("budget.agents", self.model.told("main", 1))

    def test_a_resumed_agent_is_counted(self) -> None:
        self.configure("[budget]\nagents = 2\n")
        launch = self.claude.agent("child")
        self.model.play(main=[launch, resume_the_first_agent, launch])
        self.claude.ask("[[main]]", model="sonnet")
        self.assertEqual(
            self.model.started("child") + self.model.started("resumed"), ["sonnet"] * 2
        )
        self.assertIn("budget.agents", self.model.told("main", 2))

    def test_a_spent_token_budget_refuses_launches_and_resumes(self) -> None:
        self.configure("[budget]\ntokens = 150\n")
        launch = self.claude.agent("child")
        self.model.play(main=[launch, launch, resume_the_first_agent])
        self.claude.ask("[[main]]", model="sonnet")
        self.assertEqual(self.model.started("child") + self.model.started("resumed"), ["sonnet"])
        self.assertIn("budget.tokens", self.model.told("main", 1))
        self.assertIn("budget.tokens", self.model.told("main", 2))

    def test_an_agent_that_inherits_opus_is_announced_when_it_starts_and_ends(self) -> None:
        notify = self.write("~/notify.sh", '#!/bin/sh\necho "$*" >> ~/notified\n')
        notified = self.write("~/notified", "")
        self.configure(f'notify_command = ["{notify}", "{{title}}", "{{body}}"]\n')
        self.model.play(main=[self.claude.agent("child")])
        self.claude.ask("[[main]]")
        wait_for(lambda: "finished" in notified.read_text(), notified.read_text)
        self.assertEqual(notified.read_text().count("heavy agent running"), 1)
        self.assertIn("200 tokens", notified.read_text())

    def test_the_journal_has_the_tokens_of_the_agents_transcripts(self) -> None:
        claude = self.claude
        three = claude.workflow('await parallel([1, 2, 3].map(() => () => agent("[[child]]")))')
        background = claude.agent("child", run_in_background=True)
        self.model.play(
            main=[claude.agent("child"), resume_the_first_agent, background, three],
            child=[["Two blocks, one message.", claude.read("README.md")]],
        )
        claude.ask("[[main]]", model="sonnet")

        lines = (
            line for path in claude.agent_transcripts() for line in path.read_text().splitlines()
        )
        replies = (
            entry["message"] for entry in map(json.loads, lines) if entry["type"] == "assistant"
        )
        used = {reply["id"]: reply["usage"] for reply in replies}.values()
        self.assertEqual(len(used), 5 * 2 + 1)
        recorded = [entry["usage"] for entry in self.journal() if entry["kind"] == "agent"]
        self.assertEqual(
            {name: sum(usage[name] for usage in recorded) for name in TOKENS},
            {name: sum(usage[theirs] for usage in used) for name, theirs in TOKENS.items()},
        )

    def outcomes(self, kind: str) -> Counter[str]:
        return Counter(entry["outcome"] for entry in self.journal() if entry["kind"] == kind)


def saved(name: str, body: str) -> str:
    return f'export const meta = {{name: "{name}", description: "A test"}}\n{body}\n'


class SavedWorkflows(Scenario):
    def setUp(self) -> None:
        super().setUp()
        self.claude = Claude(self)
        self.claude.register()
        self.model.play(child=[])

    def test_nested_workflows_share_the_cap_of_their_run(self) -> None:
        self.configure("[budget]\nworkflow_agents = 5\n")
        inner = 'return await parallel(args.map(item => () => agent("[[child]] " + item)))'
        self.write(".claude/workflows/inner.js", saved("inner", inner))
        outer = 'await agent("[[child]]"); for (const items of args) await workflow("inner", items)'
        self.model.play(main=[self.claude.workflow(outer, args=[[1, 2, 3], [4, 5, 6]])])
        self.claude.ask("[[main]]", model="sonnet")
        self.assertEqual(self.model.started("child"), ["sonnet"] * 5)
        self.assertIn("2 of 7 agents did not run", self.model.told("main"))

    def test_a_built_in_workflow_is_held_to_the_cap(self) -> None:
        self.configure("[budget]\nworkflow_agents = 0\n")
        self.model.play(main=[call("Workflow", name="deep-research", args="[[child]]")])
        self.claude.ask("[[main]]", model="sonnet")
        self.assertEqual(self.model.started("child"), [])
        self.assertIn("workflow `deep-research` is partial", self.model.told("main"))

    def test_gate_reads_the_script_that_the_client_runs_by_that_name(self) -> None:
        def on(model: str) -> str:
            return f'return await agent("[[child]]", {{model: "{model}"}})'

        self.write(".claude/workflows/deep.js", saved("quick", on("haiku")))
        self.write(".claude/workflows/quick.js", saved("deep", on("opus")))
        self.write("~/.claude/workflows/quick.js", saved("quick", on("opus")))
        self.write("~/.claude/workflows/own.js", saved("own", on("sonnet")))
        self.model.play(main=[call("Workflow", name=name) for name in ("deep", "quick", "own")])
        self.claude.ask("[[main]]")
        self.assertIn("line 2: agent() can get opus", self.model.told("main", 0))
        self.assertCountEqual(self.model.started("child"), ["haiku", "sonnet"])


class WithoutTheModule(Scenario):
    def setUp(self) -> None:
        super().setUp()
        self.claude = Claude(self, programs.OLD_CLAUDE)
        self.claude.register()

    def test_an_agent_on_opus_chosen_through_args_ends_at_its_first_tool_call(self) -> None:
        each = 'await parallel(args.map(model => () => agent("[[child]]", {model})))'
        self.model.play(
            main=[self.claude.workflow(each, args=["opus", "haiku", "opus"])],
            child=[self.claude.shell("echo worked >> work.log")],
        )
        self.claude.ask("[[main]]", model="sonnet")
        self.assertEqual(self.read("work.log"), "worked\n")
        self.assertIn("2 of 3 agents did not run", self.model.told("main"))

    def test_a_cascade_stops_at_depth_two(self) -> None:
        def one(script: str) -> list[Call]:
            return [self.claude.agent(script, model="haiku")]

        self.model.play(main=one("one"), one=one("two"), two=one("child"), child=[])
        self.claude.ask("[[main]]", model="haiku")
        started = [len(self.model.started(script)) for script in ("one", "two", "child")]
        self.assertEqual(started, [1, 1, 0])
        self.assertIn("budget.depth", self.model.told("two", 0))
