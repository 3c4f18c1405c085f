//! The session's caps on launches, depth and tokens.

use std::io::Write;

use serde_json::{Value, json};

use crate::sandbox::{Answer, GATE, OPUS, SONNET, Sandbox, finish, merged, start};

impl Sandbox {
    /// Starts a hook for each payload, then lets them all go at once. Gives the number that did not refuse.
    pub fn race(&self, payloads: &[Value]) -> usize {
        let mut hooks: Vec<_> = payloads
            .iter()
            .map(|_| start(self.command(GATE).arg("hook")))
            .collect();
        let mut inputs: Vec<_> = hooks
            .iter_mut()
            .map(|hook| hook.stdin.take().unwrap())
            .collect();
        for (input, payload) in inputs.iter_mut().zip(payloads) {
            input.write_all(payload.to_string().as_bytes()).unwrap();
        }
        drop(inputs);
        hooks
            .into_iter()
            .map(finish)
            .map(Answer::of)
            .filter(|answer| answer.decision() == "allow")
            .count()
    }

    pub fn stop_agent(&self, id: &str, transcript: &str) -> Answer {
        let file = self.write(&format!("~/agent-{id}.jsonl"), transcript);
        let fields =
            json!({"agent_id": id, "agent_type": "general-purpose", "agent_transcript_path": file});
        self.hook(&self.event("SubagentStop", fields))
    }
}

pub fn turn(id: &str, model: &str, output_tokens: u64) -> String {
    let usage = json!({"input_tokens": 100, "output_tokens": output_tokens});
    format!(
        "{}\n",
        json!({"type": "assistant", "message": {"id": id, "model": model, "usage": usage}})
    )
}

#[test]
fn twelve_parallel_launches_that_inherit_opus_start_four_even_with_two_hooks_each() {
    let sandbox = Sandbox::new();
    let calls: Vec<Value> = (0..12)
        .map(|_| sandbox.agent_call(OPUS, json!({})))
        .collect();
    assert_eq!(sandbox.race(&[calls.clone(), calls].concat()), 8);
    assert_eq!(
        sandbox
            .journal()
            .iter()
            .filter(|entry| entry["outcome"] == "allowed")
            .count(),
        4
    );
    sandbox
        .launch(OPUS, json!({}))
        .is("deny", "4 heavy agents in 10m")
        .is("deny", "gate grant budget");
    sandbox.launch(OPUS, json!({"model": "sonnet"})).is_silent();
    sandbox
        .hook(&merged(
            sandbox.agent_call(OPUS, json!({})),
            json!({"session_id": "other"}),
        ))
        .is_silent();
}

#[test]
fn a_denied_launch_is_not_counted_and_an_allowlisted_one_is() {
    let sandbox = Sandbox::new();
    sandbox.user_config("allow = ['free']\n[budget]\nagents = 2");
    for _ in 0..3 {
        sandbox
            .launch(SONNET, json!({"model": "opus"}))
            .is("deny", "heavy");
    }
    sandbox.launch(SONNET, json!({})).is_silent();
    for _ in 0..2 {
        sandbox
            .launch(SONNET, json!({"subagent_type": "free"}))
            .is_silent();
    }
    sandbox
        .launch(SONNET, json!({}))
        .is("deny", "budget.agents");
}

#[test]
fn the_window_moves_on() {
    let sandbox = Sandbox::new();
    sandbox.user_config("[budget]\nagents = 1");
    sandbox.launch(SONNET, json!({})).is_silent();
    sandbox
        .launch(SONNET, json!({}))
        .is("deny", "budget.agents");
    sandbox.user_config("[budget]\nagents = 1\nwindow = '1ms'");
    sandbox.launch(SONNET, json!({})).is_silent();
}

#[test]
fn a_project_can_lower_a_cap_and_cannot_raise_one() {
    let sandbox = Sandbox::new();
    sandbox.user_config("[budget]\nagents = 2\nheavy_agents = 'unlimited'");
    sandbox.project_config("[budget]\nagents = 'unlimited'\nheavy_agents = 1\nwindow = '1ms'");
    let decisions = [OPUS, OPUS, SONNET, SONNET]
        .map(|model| sandbox.launch(model, json!({})).decision().to_owned());
    assert_eq!(decisions, ["allow", "deny", "allow", "deny"]);
}

#[test]
fn a_budget_grant_admits_that_many_more_and_no_heavy_pin() {
    let sandbox = Sandbox::new();
    sandbox.user_config("[budget]\nagents = 0");
    sandbox.gate(&["grant", "budget", "--uses", "2"]).ok();
    sandbox
        .launch(SONNET, json!({"model": "opus"}))
        .is("deny", "heavy-model");
    let calls: Vec<Value> = (0..5)
        .map(|_| sandbox.agent_call(SONNET, json!({})))
        .collect();
    assert_eq!(sandbox.race(&calls), 2);
}

#[test]
fn an_agents_agent_may_not_launch_another() {
    let sandbox = Sandbox::new();
    for (depth, decision) in [(1, "allow"), (2, "deny")] {
        sandbox.write(
            &format!("~/s/subagents/agent-a{depth}.meta.json"),
            json!({"spawnDepth": depth}).to_string(),
        );
        let inside =
            json!({"agent_id": format!("a{depth}"), "transcript_path": sandbox.path("~/s.jsonl")});
        assert_eq!(
            sandbox
                .hook(&merged(sandbox.agent_call(SONNET, json!({})), inside))
                .decision(),
            decision
        );
    }
}

#[test]
fn tokens_count_once_per_message_and_once_per_agent() {
    let sandbox = Sandbox::new();
    sandbox.user_config("[budget]\ntokens = 400");
    let first = [
        turn("m1", SONNET, 1),
        turn("m1", SONNET, 50),
        turn("m2", "<synthetic>", 9),
        turn("m3", SONNET, 50),
    ]
    .concat();
    sandbox.stop_agent("a", &first).is_silent();
    sandbox.stop_agent("a", &first).is_silent();
    sandbox.launch(SONNET, json!({})).is_silent();
    sandbox
        .stop_agent("a", &(first + &turn("m4", SONNET, 0)))
        .is_silent();
    sandbox
        .launch(SONNET, json!({}))
        .is("deny", "used 400 tokens of 400");
    let journal = sandbox.journal();
    let inputs: Vec<&Value> = journal
        .iter()
        .filter_map(|entry| entry["usage"].get("input_tokens"))
        .collect();
    assert_eq!(inputs, [200, 100]);
}

#[test]
fn a_real_transcripts_tokens_are_recorded_and_late_lines_are_picked_up_at_the_end() {
    let sandbox = Sandbox::new();
    let whole = include_str!("../captures/claude/agent.jsonl");
    sandbox.stop_agent(
        "a",
        &whole[..whole.rfind("\"type\":\"assistant\"").unwrap()],
    );
    sandbox.write("~/agent-a.jsonl", whole);
    sandbox
        .hook(&sandbox.event("SessionEnd", json!({})))
        .is_silent();
    let totals = &sandbox.gate(&["report", "--json"]).json()["totals"];
    let counts = [
        "input_tokens",
        "output_tokens",
        "cache_read_tokens",
        "cache_write_tokens",
    ]
    .map(|key| &totals[key]);
    assert_eq!(counts, [200, 100, 60, 40]);
}

#[test]
fn resuming_a_finished_agent_counts_and_messaging_a_running_one_does_not() {
    let sandbox = Sandbox::new();
    sandbox.user_config("[budget]\nheavy_agents = 0");
    let message =
        || sandbox.hook(&sandbox.call("SendMessage", json!({"to": "a", "message": "more"})));
    sandbox.hook(&sandbox.event(
        "SubagentStart",
        json!({"agent_id": "a", "agent_type": "general-purpose"}),
    ));
    message().is_silent();
    sandbox.stop_agent("a", &turn("m", OPUS, 1));
    message().is("deny", "heavy_agents");
}

#[test]
fn an_agent_cli_honours_alias_remaps_and_its_default_model_is_not_guessed() {
    let sandbox = Sandbox::new()
        .with_env("ANTHROPIC_DEFAULT_SONNET_MODEL", "claude-opus-4-5")
        .with_env("ANTHROPIC_DEFAULT_OPUS_MODEL", "claude-haiku-4-5");
    sandbox.user_config("[budget]\nheavy_agents = 0\nagents = 2");
    let run = |command: &str| {
        sandbox.hook(&merged(
            sandbox.call("Bash", json!({"command": command})),
            json!({"model": OPUS}),
        ))
    };
    run("claude -p --model sonnet hi").is("deny", "claude-opus-4-5");
    run("claude -p --model opus hi").is_silent();
    run("claude -p hi").is_silent();
    run("claude -p again").is("deny", "budget.agents");
}
