//! A host is one table.

use serde_json::{Value, json};

use super::adapter::Adapter;
use super::table::Table;
use super::tools::Tool;
use super::{Host, Payload, claude};
use crate::domain::event::{Event, Kind};
use crate::domain::host::Capabilities;
use crate::domain::tool_call::ToolCall;
use crate::domain::verdict::Reply;
use crate::rules::tests::World;
use crate::rules::{decide, refusal};

struct Plain;

impl Adapter for Plain {}

/// Installing, metering and workers play no part in a denial, so those are borrowed.
const MADE_UP: Table = Table {
    name: "quill",
    title: "Quill",
    can: Capabilities::NONE,
    folder: ".quill",
    tools: &[
        (
            "scribble",
            Tool::Write {
                path: "where",
                content: "what",
            },
        ),
        ("terminal", Tool::Shell { command: "line" }),
    ],
    adapter: &Plain,
    ..claude::TABLE
};

fn answer(tool: &str, input: &Value) -> Option<Value> {
    let json = json!({"hook_event_name": "PreToolUse", "cwd": "/app", "tool_name": tool, "tool_input": input}).to_string();
    let payload = Payload::parse(Host::of(&MADE_UP), &json)?;
    let event = payload.decode()?;
    let world = World::default();
    let decision = decide(&event, &world, &world);
    let reply = Reply {
        reason: refusal::render(&event, &decision.verdict, &decision.findings, None),
        verdict: decision.verdict,
        ..Reply::default()
    };
    serde_json::from_str(&payload.encode(&reply)?).ok()
}

#[test]
fn a_made_up_host_gets_a_denial_from_its_table_alone() {
    let calls = [
        ("scribble", json!({"where": "locked.txt", "what": "x"})),
        ("terminal", json!({"line": "rm locked.txt"})),
    ];
    for (tool, input) in calls {
        let reply = &answer(tool, &input).expect("a reply")["hookSpecificOutput"];
        assert_eq!(reply["permissionDecision"], "deny");
        let reason = reply["permissionDecisionReason"]
            .as_str()
            .expect("a reason");
        assert!(
            reason.starts_with("gate (forbidden-path): locked.txt"),
            "{reason}"
        );
    }
    assert_eq!(answer("scribble", &json!({"where": "notes.md"})), None);
}

const GUIDE: &str = include_str!("../../docs/reference/hosts.md");

/// The cells of the row of the guide's table that starts with `label`, one for each host.
fn row(label: &str) -> Vec<&'static str> {
    let start = format!("| {label}");
    let line = GUIDE.lines().find(|line| line.starts_with(&start));
    let cells = line.expect(label).split_terminator('|').skip(2);
    let cells: Vec<&str> = cells.map(str::trim).collect();
    assert_eq!(cells.len(), Host::ALL.len(), "{label}");
    cells
}

fn has_agents(host: Host) -> bool {
    let mut tools = host.tools.iter();
    tools.any(|(_, tool)| matches!(tool, Tool::Agent { .. }))
}

fn has_event(host: Host, name: &str) -> bool {
    host.install.events.iter().any(|event| event.name == name)
}

fn can_downgrade(host: Host) -> bool {
    let event = Event::new(Kind::Tool(ToolCall::Other), "/".into());
    host.adapter.can_set_model(&event, host.models.downgrade_to)
}

#[test]
fn the_guide_says_of_each_host_what_its_table_does() {
    type Has = fn(Host) -> bool;
    let features: [(&str, Has); 11] = [
        ("Forbidden and secret files", |host| !host.tools.is_empty()),
        ("The hosts' own settings", |host| !host.protected.is_empty()),
        ("A subagent on a heavy model", has_agents),
        ("`agents`", has_agents),
        ("`on_heavy", can_downgrade),
        ("A heavy agent's start", |host| {
            has_event(host, "SubagentStart")
        }),
        ("Workflows", |host| host.can.workflows),
        ("`/gate:grant`", |host| host.can.chat_commands),
        ("A loop's verifier", |host| host.can.sees_subagents),
        ("Tokens in", |host| !host.usage.folders.is_empty()),
        ("A `gate run` preset", |host| {
            !host.worker.command.is_empty()
        }),
    ];
    for (index, host) in Host::ALL.iter().copied().enumerate() {
        assert_eq!(row("Host")[index], host.title);
        for (label, has) in features {
            let cell = row(label)[index];
            let words = ["Enforced", "Detected", "Yes", "Not tried", "Not available"];
            assert!(words.contains(&cell), "{label} in {host:?}: {cell}");
            assert_eq!(cell != "Not available", has(host), "{label} in {host:?}");
        }
        let limit = match host.can.max_continuations {
            Some(count) => count.to_string(),
            None => "No limit".to_owned(),
        };
        assert_eq!(row("Stops that gate can refuse")[index], limit);
    }
}

#[test]
fn percent_escapes_are_decoded_whole_or_not_at_all() {
    let cases = [
        ("a%20b%2Fc", "a b/c"),
        ("%C3%A9", "é"),
        ("100%", "100%"),
        ("a%20%zz", "a%20%zz"),
        ("%+1", "%+1"),
        ("%ff", "%ff"),
        ("%aé", "%aé"),
    ];
    for (text, decoded) in cases {
        assert_eq!(super::tools::percent_decoded(text), decoded);
    }
}
