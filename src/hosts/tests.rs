//! A host is one table.

use serde_json::{Value, json};

use super::adapter::Adapter;
use super::table::Table;
use super::tools::Tool;
use super::{Host, Payload, claude};
use crate::domain::host::Capabilities;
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
