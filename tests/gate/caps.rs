//! The caps on a session's cost, a day's cost and a plan's window.

use std::fs::OpenOptions;
use std::io::Write;

use serde_json::{Value, json};

use crate::log::hours_ago;
use crate::meter::{CLAUDE, CODEX, codex_row, codex_start, input, jsonl, reply, token_count};
use crate::sandbox::{Answer, GATE, SESSION, Sandbox, merged, run};

pub fn with_caps(caps: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.user_config(&format!("[budget]\n{caps}\n"));
    sandbox
}

pub fn transcript(session: &str) -> String {
    format!("{CLAUDE}/{session}.jsonl")
}

pub fn costing(id: &str, dollars: f64) -> Value {
    reply(id, input((dollars * 200_000.0).round() as u64))
}

pub fn append(sandbox: &Sandbox, file: &str, text: &str) {
    let path = sandbox.path(file);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    let mut file = OpenOptions::new()
        .append(true)
        .create(true)
        .open(path)
        .unwrap();
    file.write_all(text.as_bytes()).unwrap();
}

pub fn spend(sandbox: &Sandbox, session: &str, id: &str, dollars: f64) {
    append(
        sandbox,
        &transcript(session),
        &jsonl(&[costing(id, dollars)]),
    );
}

fn in_session(sandbox: &Sandbox, session: &str, event: Value) -> Value {
    let path = sandbox.path(&transcript(session));
    merged(
        event,
        json!({"session_id": session, "transcript_path": path}),
    )
}

pub fn call_in(sandbox: &Sandbox, session: &str) -> Value {
    in_session(
        sandbox,
        session,
        sandbox.call("Bash", json!({"command": "ls"})),
    )
}

pub fn step(sandbox: &Sandbox) -> Answer {
    sandbox.hook(&call_in(sandbox, SESSION))
}

fn event(sandbox: &Sandbox, name: &str, fields: Value) -> Answer {
    sandbox.hook(&in_session(sandbox, SESSION, sandbox.event(name, fields)))
}

pub fn said_to_user(answer: &Answer) -> &str {
    answer.0["systemMessage"].as_str().unwrap_or_default()
}

fn status_line(sandbox: &Sandbox) -> String {
    let input = in_session(sandbox, SESSION, json!({})).to_string();
    run(sandbox.command(GATE).args(["status", "--line"]), input)
        .ok()
        .stdout
}

#[test]
fn a_session_is_warned_once_at_four_fifths_and_ended_at_its_cap() {
    let sandbox = with_caps("cost = 10");
    spend(&sandbox, SESSION, "a", 7.99);
    step(&sandbox).is_silent();

    spend(&sandbox, SESSION, "b", 0.01);
    let warning = step(&sandbox);
    assert_eq!(warning.decision(), "allow");
    assert!(said_to_user(&warning).contains("$8.00"), "{warning:?}");
    let context = warning.0["hookSpecificOutput"]["additionalContext"].as_str();
    assert!(context.unwrap().contains("wrap up"));
    step(&sandbox).is_silent();

    let agent = format!("{CLAUDE}/{SESSION}/subagents/workflows/wf_1/agent-w.jsonl");
    append(&sandbox, &agent, &jsonl(&[costing("c", 2.5)]));
    let stopped = step(&sandbox);
    stopped
        .is("deny", "cost $10.50 at API prices, and the cap is $10.00")
        .is("deny", "gate grant budget --cost 10 --session session-1");
    assert_eq!(stopped.0["continue"], false);
    event(&sandbox, "UserPromptSubmit", json!({"prompt": "Go on"})).is("block", "budget-cost");
    sandbox.hook(&call_in(&sandbox, "other")).is_silent();
    assert!(status_line(&sandbox).contains("$10.50/$10.00"));

    let refusals = &sandbox.gate(&["report", "--json"]).ok().json()["refusals"];
    assert_eq!(
        *refusals,
        json!([{"rule": "budget-cost", "kind": "spend", "refused": 1, "asked": 0}])
    );
}

#[test]
fn a_grant_in_the_chat_raises_that_sessions_cap_until_it_is_revoked() {
    let sandbox = with_caps("cost = 1\nagents = 0");
    spend(&sandbox, SESSION, "a", 1.5);
    spend(&sandbox, "other", "b", 1.5);
    let typed = json!({"prompt": "/gate:grant budget --cost 10"});
    event(&sandbox, "UserPromptSubmit", typed).is_silent();
    let command = json!({"command_name": "gate:grant", "command_args": "budget --cost 10"});
    event(&sandbox, "UserPromptExpansion", command).is("block", "$10.00 more");

    step(&sandbox).is_silent();
    sandbox
        .hook(&call_in(&sandbox, "other"))
        .is("deny", "budget-cost");
    sandbox
        .hook(&sandbox.call("Agent", json!({})))
        .is("deny", "budget-agents");
    sandbox.gate(&["grants"]).ok().says("$10.00");

    spend(&sandbox, SESSION, "c", 12.0);
    step(&sandbox)
        .is("deny", "the cap is $11.00")
        .is("deny", "--cost 12 ");
    sandbox.gate(&["revoke", "budget"]).ok();
    step(&sandbox).is("deny", "the cap is $1.00");
}

#[test]
fn only_a_person_grants_dollars_and_only_to_the_budget() {
    let sandbox = with_caps("cost = 1");
    spend(&sandbox, SESSION, "a", 1.0);
    assert_ne!(
        sandbox
            .as_agent(GATE, &["grant", "budget", "--cost", "5"])
            .code,
        0
    );
    sandbox
        .gate(&["grant", "agent", "--cost", "5"])
        .exits(2)
        .says("`budget`");
    sandbox.gate(&["grant", "budget", "--cost", "nan"]).exits(2);
    sandbox.gate(&["grant", "budget"]).ok().says("give --cost");
    step(&sandbox).is("deny", "budget-cost");
}

#[test]
fn a_project_lowers_a_cap_and_cannot_raise_it() {
    for (user, project, cap) in [
        ("5", "2", "$2.00"),
        ("2", "\"unlimited\"", "$2.00"),
        ("\"unlimited\"", "0", "$0.00"),
    ] {
        let sandbox = with_caps(&format!("cost = {user}"));
        sandbox.project_config(&format!("[budget]\ncost = {project}"));
        spend(&sandbox, SESSION, "a", 3.0);
        step(&sandbox).is("deny", &format!("the cap is {cap}"));
    }
    for mistake in ["cost = -1", "daily_cost = nan", "plan_percent = 101"] {
        let answer = step(&with_caps(mistake));
        assert!(
            said_to_user(&answer).contains("config.toml:2"),
            "{answer:?}"
        );
    }
}

#[test]
fn with_no_cap_the_person_hears_of_25_dollars_and_each_doubling_between_turns() {
    let sandbox = Sandbox::new();
    let stop = || event(&sandbox, "Stop", json!({}));
    spend(&sandbox, SESSION, "a", 24.0);
    stop().is_silent();
    spend(&sandbox, SESSION, "b", 2.0);
    step(&sandbox).is_silent();
    assert!(said_to_user(&stop()).contains("passed $25: it has cost $26.00"));
    spend(&sandbox, SESSION, "c", 23.0);
    stop().is_silent();
    spend(&sandbox, SESSION, "d", 60.0);
    let prompt = event(&sandbox, "UserPromptSubmit", json!({"prompt": "More"}));
    assert!(said_to_user(&prompt).contains("passed $100"));
    assert!(status_line(&sandbox).contains("$109.00"));
}

#[test]
fn the_days_total_is_exact_when_sessions_race_and_share_messages() {
    let sandbox = with_caps("daily_cost = 100");
    let sessions: Vec<String> = (0..8).map(|number| format!("s{number}")).collect();
    for round in 0..3 {
        let mut calls = Vec::new();
        for session in &sessions {
            spend(&sandbox, session, &format!("shared {round}"), 1.0);
            spend(&sandbox, session, &format!("{session} {round}"), 0.25);
            calls.extend([call_in(&sandbox, session), call_in(&sandbox, session)]);
        }
        assert_eq!(sandbox.race(&calls), calls.len());
    }
    sandbox.user_config("[budget]\ndaily_cost = 9");
    step(&sandbox).is("deny", "cost $9.00 at API prices");
    sandbox.gate(&["grant", "budget", "--cost", "10"]).ok();
    step(&sandbox).is_silent();
}

#[test]
fn a_day_counts_hosts_that_have_no_hooks_and_nothing_from_before_midnight() {
    let sandbox = with_caps("daily_cost = 1");
    let old = merged(costing("old", 20.0), json!({"timestamp": hours_ago(25)}));
    append(&sandbox, &transcript(SESSION), &jsonl(&[old]));
    step(&sandbox).is_silent();

    let mut rollout = codex_start(json!({"id": "t"}));
    rollout.push(token_count(input(240_000), input(240_000)));
    sandbox.write(&format!("{CODEX}/rollout-t.jsonl"), jsonl(&rollout));
    event(&sandbox, "UserPromptSubmit", json!({"prompt": "Hello"})).is("block", "cost $1.20");
}

#[test]
fn reading_in_pieces_gives_the_reports_total_however_a_transcript_grows() {
    let sandbox = with_caps("cost = 1000");
    let mut random = fastrand::Rng::with_seed(3);
    let mut rows = Vec::new();
    for number in 0..30 {
        for part in 1..random.u32(2..5) {
            rows.push(costing(&format!("m{number}"), 0.05 * f64::from(part)));
        }
    }
    let text = jsonl(&rows);
    let mut rest = text.as_str();
    while !rest.is_empty() {
        let (piece, after) = rest.split_at(random.usize(1..700).min(rest.len()));
        append(&sandbox, &transcript(SESSION), piece);
        step(&sandbox).is_silent();
        rest = after;
    }
    let report = sandbox.gate(&["report", "--json"]).ok().json();
    let total = report["totals"]["cost"].as_f64().unwrap();
    assert!(status_line(&sandbox).contains(&format!("${total:.2}/")));

    // A transcript that is rewritten keeps what it had cost, and a damaged cursor changes nothing.
    rows = vec![rows[0].clone(), costing("new", 1.0)];
    sandbox.write(&transcript(SESSION), jsonl(&rows));
    for _ in 0..2 {
        assert!(status_line(&sandbox).contains(&format!("${:.2}/", total + 1.0)));
        for cursor in crate::sandbox::files_in(&sandbox.path("~/.local/state/gate/meter/cursors")) {
            std::fs::write(cursor, "0 {}\n").unwrap();
        }
    }
}

#[test]
fn a_model_with_no_price_is_named_and_costs_the_most_until_it_gets_one() {
    let sandbox = with_caps("cost = 10");
    let mut row = reply("a", input(1_000_000));
    row["message"]["model"] = "claude-next-9".into();
    append(&sandbox, &transcript(SESSION), &jsonl(&[row]));
    let answer = step(&sandbox);
    answer.is("deny", "cost $30.00");
    assert!(said_to_user(&answer).contains("no price for claude-next-9"));

    sandbox.user_config("[budget]\ncost = 10\n[prices]\nnext = { input = 1 }");
    step(&sandbox).is_silent();
}

#[test]
fn at_the_cap_a_loop_pauses_and_no_stop_hook_sends_the_agent_back() {
    let sandbox = with_caps("cost = 1");
    sandbox.project_config("[checks.full]\ntest = 'false'\n");
    sandbox.commit_all("Start");
    sandbox.as_agent(GATE, &["loop", "start", "Mend it"]).ok();
    event(&sandbox, "Stop", json!({})).is("block", "not finished");

    spend(&sandbox, SESSION, "a", 1.0);
    let stop = event(&sandbox, "Stop", json!({}));
    assert_eq!(
        (stop.decision(), &stop.0["continue"]),
        ("allow", &json!(false))
    );
    sandbox.gate(&["loop", "status"]).says("paused");
}

#[test]
fn a_host_that_takes_a_refused_stop_for_a_prompt_gets_none_at_the_cap() {
    let sandbox = with_caps("cost = 0");
    let stop = in_session(&sandbox, SESSION, sandbox.event("AfterAgent", json!({})));
    let answer = sandbox.hook_in("gemini", &stop);
    assert_eq!(answer.0["continue"], false);
    assert_eq!(answer.decision(), "allow");
}

#[test]
fn codex_gets_a_plain_denial_at_its_plans_cap_until_the_window_ends_or_a_grant_is_spent() {
    let sandbox = with_caps("plan_percent = 50");
    let file = format!("{CODEX}/rollout-t.jsonl");
    append(
        &sandbox,
        &file,
        &jsonl(&codex_start(json!({"id": SESSION}))),
    );
    let window = |percent: f64, resets_at: u64| {
        let limits = json!({"primary": {"used_percent": percent, "window_minutes": 300, "resets_at": resets_at}});
        let row = codex_row(
            "event_msg",
            json!({"type": "token_count", "rate_limits": limits}),
        );
        append(&sandbox, &file, &jsonl(&[row]));
    };
    let call = merged(
        call_in(&sandbox, SESSION),
        json!({"transcript_path": sandbox.path(&file)}),
    );
    let step = || sandbox.hook_in("codex", &call);

    window(90.0, 1000);
    step().is_silent();
    window(51.0, 99_999_999_999);
    let stopped = step();
    stopped.is(
        "deny",
        "51% of the plan's 5-hour window is used, and the cap is 50%",
    );
    // With this field, Codex would ignore the denial.
    assert_eq!(stopped.0["continue"], Value::Null);

    sandbox.gate(&["grant", "budget", "--cost", "1"]).ok();
    step().is_silent();
    append(
        &sandbox,
        &file,
        &jsonl(&[token_count(input(200_000), input(200_000))]),
    );
    step().is("deny", "Since then this session has cost $1.00");
}

#[test]
fn what_the_module_reports_stops_a_request_and_binds_the_command_hooks_too() {
    let limits =
        json!([{"kind": "seven_day", "percentUsed": 70, "resetsAt": "2126-01-01T00:00:00.000Z"}]);
    for (caps, fields, words) in [
        ("cost = 1", json!({"cost": {"usd": 1.25}}), "cost $1.25"),
        (
            "plan_percent = 70",
            json!({"rateLimits": limits}),
            "7-day window",
        ),
    ] {
        let sandbox = with_caps(caps);
        sandbox
            .hook(&sandbox.event("ModelRequest", json!({})))
            .is_silent();
        let answer = sandbox.hook(&sandbox.event("ModelRequest", fields));
        assert!(
            answer.0["deny"].as_str().unwrap().contains(words),
            "{answer:?}"
        );
        step(&sandbox).is("deny", words);
    }
}

#[test]
fn a_transcript_that_any_event_named_is_in_the_report_once() {
    let sandbox = Sandbox::new();
    let path = sandbox.write("~/elsewhere/log.jsonl", jsonl(&[costing("a", 2.0)]));
    let call = merged(call_in(&sandbox, SESSION), json!({"transcript_path": path}));
    sandbox.hook(&call).is_silent();
    sandbox.stop_agent("helper", &jsonl(&[costing("b", 1.0)]));
    let report = sandbox
        .gate(&["report", "--json", "--session", SESSION])
        .ok()
        .json();
    assert_eq!(report["main_conversations"]["cost"], 2.0);
    assert_eq!(report["subagents"]["cost"], 1.0);
}

#[test]
fn a_transcript_that_cannot_be_read_is_owned_up_to() {
    let sandbox = with_caps("cost = 1");
    std::fs::create_dir_all(sandbox.path(&transcript(SESSION))).unwrap();
    assert!(said_to_user(&step(&sandbox)).contains("a cap may not hold"));
}
