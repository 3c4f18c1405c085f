//! Reading the hosts' own records, and pricing them, through `gate report`.

use serde_json::{Value, json};

use crate::log::{JOURNAL, entry};
use crate::sandbox::{Sandbox, merged};

/// $5 for a million tokens of input.
pub const OPUS_4: &str = "claude-opus-4-7";
pub const CLAUDE: &str = "~/.claude/projects/-home-dev-app";
pub const CODEX: &str = "~/.codex/sessions/2026/06/01";

const NOON: &str = "2026-06-01T12:00:00.000Z";

pub fn jsonl(rows: &[Value]) -> String {
    rows.iter().map(|row| format!("{row}\n")).collect()
}

/// A row of a Claude Code transcript. With no time of its own, it has the file's.
pub fn reply(id: &str, usage: Value) -> Value {
    json!({"type": "assistant", "cwd": "/src/app", "message": {"id": id, "model": OPUS_4, "usage": usage}})
}

pub fn input(tokens: u64) -> Value {
    json!({"input_tokens": tokens})
}

pub fn codex_row(kind: &str, payload: Value) -> Value {
    json!({"type": kind, "payload": payload})
}

/// The first rows of a Codex rollout, on a model that asks $5 for a million tokens of input.
pub fn codex_start(meta: Value) -> Vec<Value> {
    vec![
        codex_row("session_meta", meta),
        codex_row("turn_context", json!({"model": "gpt-5.5"})),
    ]
}

pub fn token_count(total: Value, last: Value) -> Value {
    let info = json!({"total_token_usage": total, "last_token_usage": last});
    codex_row("event_msg", json!({"type": "token_count", "info": info}))
}

fn report(sandbox: &Sandbox, args: &[&str]) -> Value {
    let args = [&["report", "--json"], args].concat();
    sandbox.gate(&args).ok().json()
}

/// Each row's name and tokens.
fn tokens(rows: &Value) -> Value {
    let rows = rows.as_array().unwrap().iter();
    rows.map(|row| json!([row["name"], row["total_tokens"]]))
        .collect()
}

#[test]
fn a_claude_message_counts_once_as_its_last_row_has_it_whichever_files_repeat_it() {
    let sandbox = Sandbox::new();
    let growing = |output: u64| reply("a", json!({"input_tokens": 100, "output_tokens": output}));
    let error =
        json!({"type": "assistant", "message": {"model": "<synthetic>", "usage": input(9)}});
    let result = json!({"type": "user", "toolUseResult": {"usage": input(9)}});
    let rows = [
        growing(1),
        reply("b", input(1000)),
        growing(20),
        error,
        result,
    ];
    sandbox.write(&format!("{CLAUDE}/one.jsonl"), jsonl(&rows));
    let copy = merged(growing(20), json!({"forkedFrom": {"sessionId": "one"}}));
    sandbox.write(
        &format!("{CLAUDE}/fork.jsonl"),
        jsonl(&[copy, reply("c", input(7))]),
    );

    let report = report(&sandbox, &[]);
    assert_eq!(
        tokens(&report["by_session"]),
        json!([["one", 1120], ["fork", 7]])
    );
    assert_eq!(report["unreadable_records"], 0);
}

#[test]
fn agents_are_apart_from_the_main_conversation_in_new_records_and_old() {
    let sandbox = Sandbox::new();
    let nested =
        |agent, row| json!({"type": "progress", "data": {"agentId": agent, "message": row}});
    let main = [
        reply("m", input(1000)),
        nested("old", reply("o", input(3))),
        nested("a", reply("a", input(200))),
    ];
    let write = |name: &str, text: String| sandbox.write(&format!("{CLAUDE}/s{name}"), text);
    write(".jsonl", jsonl(&main));
    write("/subagents/agent-a.jsonl", jsonl(&[reply("a", input(200))]));
    write(
        "/subagents/agent-a.meta.json",
        json!({"agentType": "Explore"}).to_string(),
    );
    write(
        "/subagents/workflows/wf_1/agent-w.jsonl",
        jsonl(&[reply("w", input(40))]),
    );
    write(
        "/workflows/wf_1.json",
        json!({"workflowName": "audit"}).to_string(),
    );

    let report = report(&sandbox, &[]);
    let types = json!([
        ["main conversation", 1000],
        ["Explore", 200],
        ["unknown", 43]
    ]);
    assert_eq!(tokens(&report["by_agent_type"]), types);
    assert_eq!(tokens(&report["by_workflow"]), json!([["audit", 40]]));
    assert_eq!(tokens(&report["by_session"]), json!([["s", 1243]]));
    assert_eq!(report["main_conversations"]["total_tokens"], 1000);
    assert_eq!(report["subagents"]["agents"], 3);
}

#[test]
fn cache_tiers_fast_mode_and_advice_have_their_own_prices() {
    let million = 1_000_000;
    let advice =
        json!({"type": "advisor_message", "model": "claude-fable-5", "input_tokens": million});
    for (usage, dollars) in [
        (
            json!({"cache_read_input_tokens": million, "output_tokens": million}),
            25.5,
        ),
        (json!({"cache_creation_input_tokens": million}), 6.25),
        (
            json!({"cache_creation_input_tokens": 2 * million, "cache_creation": {"ephemeral_1h_input_tokens": million}}),
            16.25,
        ),
        (json!({"input_tokens": million, "speed": "fast"}), 30.0),
        (
            json!({"input_tokens": million, "iterations": [{"type": "message", "input_tokens": million}, advice]}),
            15.0,
        ),
    ] {
        let sandbox = Sandbox::new();
        let row = merged(reply("a", usage), json!({"timestamp": NOON}));
        sandbox.write(&format!("{CLAUDE}/s.jsonl"), jsonl(&[row]));
        assert_eq!(report(&sandbox, &[])["totals"]["cost"], dollars);
    }
}

#[test]
fn codex_repeats_count_once_and_cached_tokens_are_not_also_input() {
    let sandbox = Sandbox::new();
    let counts =
        |all: u64, cached: u64| json!({"input_tokens": all, "cached_input_tokens": cached});
    let mut rows = codex_start(json!({"id": "t", "cwd": "/src/app"}));
    rows.extend([
        token_count(counts(100, 60), counts(100, 60)),
        token_count(counts(100, 60), counts(100, 60)),
        codex_row("turn_context", json!({"model": "gpt-5.4"})),
        token_count(counts(130, 60), Value::Null),
    ]);
    sandbox.write(&format!("{CODEX}/rollout-t.jsonl"), jsonl(&rows));
    sandbox.write("~/.codex/archived_sessions/rollout-t.jsonl", jsonl(&rows));

    let report = report(&sandbox, &[]);
    assert_eq!(
        tokens(&report["by_model"]),
        json!([["gpt-5.5", 100], ["gpt-5.4", 30]])
    );
    assert_eq!(report["totals"]["input_tokens"], 70);
}

#[test]
fn a_codex_fork_pays_only_for_its_own_requests_while_its_parent_is_there() {
    let sandbox = Sandbox::new();
    let step = |number: u64, hour: u32| {
        let time = format!("2026-06-01T{hour}:00:00Z");
        merged(
            token_count(input(100 * number), input(100)),
            json!({"timestamp": time}),
        )
    };
    let mut parent = codex_start(json!({"id": "parent"}));
    parent.extend([step(1, 10), step(2, 11), step(3, 15)]);
    let mut fork = codex_start(json!({"id": "fork", "forked_from_id": "parent"}));
    fork[0]["timestamp"] = NOON.into();
    fork.extend([parent[0].clone(), step(1, 12), step(2, 12), step(3, 13)]);
    let parent = sandbox.write(&format!("{CODEX}/rollout-parent.jsonl"), jsonl(&parent));
    sandbox.write(&format!("{CODEX}/rollout-fork.jsonl"), jsonl(&fork));

    let sessions = || tokens(&report(&sandbox, &[])["by_session"]);
    assert_eq!(sessions(), json!([["parent", 300], ["fork", 100]]));
    std::fs::remove_file(parent).unwrap();
    assert_eq!(sessions(), json!([["fork", 300]]));
}

#[test]
fn a_captured_codex_agent_and_droids_totals_are_read() {
    let sandbox = Sandbox::new();
    let rollout = include_str!("../captures/codex/subagent.jsonl");
    sandbox.write(&format!("{CODEX}/rollout-c.jsonl"), rollout);
    let totals =
        json!({"model": "custom:mine-0", "tokenUsage": {"inputTokens": 400, "outputTokens": 40}});
    sandbox.write(
        "~/.factory/sessions/-app/d.settings.json",
        totals.to_string(),
    );
    let custom = json!({"customModels": [{"displayName": "mine", "model": OPUS_4}]});
    sandbox.write("~/.factory/settings.json", custom.to_string());

    let report = report(&sandbox, &[]);
    assert_eq!(
        tokens(&report["by_host"]),
        json!([["droid", 440], ["codex", 110]])
    );
    assert_eq!(
        tokens(&report["by_model"]),
        json!([[OPUS_4, 440], ["gpt-6-astra", 110]])
    );
    assert_eq!(tokens(&report["by_agent_type"])[1], json!(["pinned", 110]));
}

#[test]
fn the_journal_counts_only_for_an_agent_whose_transcript_is_gone() {
    let sandbox = Sandbox::new();
    let finished = |agent: &str, tokens: u64| {
        entry(json!({
            "kind": "agent", "outcome": "finished", "subject": "Plan", "session": "s", "agent": agent,
            "model": OPUS_4, "usage": input(tokens),
        }))
    };
    sandbox.write(JOURNAL, finished("kept", 100) + &finished("gone", 20));
    let kept = jsonl(&[reply("a", input(100)), reply("b", input(3))]);
    sandbox.write(&format!("{CLAUDE}/s/subagents/agent-kept.jsonl"), kept);
    assert_eq!(
        tokens(&report(&sandbox, &[])["by_agent_type"]),
        json!([["Plan", 123]])
    );
}

#[test]
fn a_worker_that_the_first_release_journalled_counts_once() {
    let sandbox = Sandbox::new();
    let worker = entry(json!({
        "kind": "agent", "outcome": "finished", "subject": "worker:claude", "session": "loop", "agent": "w-1",
        "model": OPUS_4, "usage": input(100), "project": "/src/app",
    }));
    sandbox.write(JOURNAL, worker);
    sandbox.write(
        &format!("{CLAUDE}/w.jsonl"),
        jsonl(&[reply("a", input(100))]),
    );
    sandbox.write(&format!("{CLAUDE}/s.jsonl"), jsonl(&[reply("b", input(7))]));
    let types = json!([["worker:claude", 100], ["main conversation", 7]]);
    assert_eq!(tokens(&report(&sandbox, &[])["by_agent_type"]), types);
}

#[test]
fn a_project_is_its_repository_whichever_of_its_folders_a_session_ran_in() {
    let sandbox = Sandbox::new();
    sandbox.write("src/a.py", "");
    for (id, cwd, count) in [("a", "src", 1), ("b", "~/app", 20), ("c", "~/app2", 300)] {
        let row = merged(reply(id, input(count)), json!({"cwd": sandbox.path(cwd)}));
        sandbox.write(&format!("{CLAUDE}/{id}.jsonl"), jsonl(&[row]));
    }
    for (folder, count) in [(".", 21), ("src", 21), ("../app2", 300), ("..", 321)] {
        let report = report(&sandbox, &["--project", folder]);
        assert_eq!(report["totals"]["total_tokens"], count, "{folder}");
    }
}

#[test]
fn a_damaged_record_is_owned_up_to_and_costs_no_other() {
    let sandbox = Sandbox::new();
    let rows = ["a", "b", "c", "d"].map(|id| reply(id, input(10)).to_string());
    let cut = &rows[1][..rows[1].len() - 3];
    let text = format!("\u{feff}{}\r\n{cut}\n\n{}\n{}", rows[0], rows[2], rows[3]);
    sandbox.write(&format!("{CLAUDE}/s.jsonl"), text);
    // The host is still writing this one.
    sandbox.write(&format!("{CLAUDE}/t.jsonl"), cut);
    assert_eq!(report(&sandbox, &[])["totals"]["total_tokens"], 30);
    let said = "1 usage record that this gate cannot read";
    sandbox.gate(&["report"]).ok().says(said);
}
