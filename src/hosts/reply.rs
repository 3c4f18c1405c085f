//! A [`Reply`] in the protocol that most hosts share. Some ignore a whole reply that has a field they do not know.

use serde_json::{Map, Value};

use super::payload::Payload;
use crate::domain::text::printable;
use crate::domain::verdict::{Reply, Verdict};

/// The key of the fields that depend on the event.
pub const SPECIFIC: &str = "hookSpecificOutput";

/// The events that decide whether a tool runs.
const BEFORE_TOOL: [&str; 2] = ["PreToolUse", "PreSkillShellCommand"];

/// The events whose reply can add to what the model reads.
const WITH_CONTEXT: [&str; 6] = [
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "SessionStart",
    "UserPromptSubmit",
    "UserPromptExpansion",
];

pub fn common(payload: &Payload<'_>, reply: &Reply) -> Map<String, Value> {
    let event = payload.event_name.as_str();
    let mut top = Map::new();
    let mut specific = Map::new();
    match &reply.verdict {
        Verdict::Pass | Verdict::Pause { .. } => {}
        Verdict::Downgrade(model) => {
            let mut input = tool_input(payload);
            set(&mut input, "model", model);
            specific.insert("updatedInput".into(), input.into());
        }
        Verdict::Rewrite(script) => {
            let mut input = tool_input(payload);
            // Either of these would win over the new script.
            input.shift_remove("name");
            input.shift_remove("scriptPath");
            input.insert("script".into(), script.as_str().into());
            specific.insert("updatedInput".into(), input.into());
        }
        Verdict::Ask => set_permission(&mut specific, "ask", &reply.reason),
        Verdict::Deny if BEFORE_TOOL.contains(&event) => {
            set_permission(&mut specific, "deny", &reply.reason);
        }
        Verdict::Deny => {
            set(&mut top, "decision", "block");
            set(&mut top, "reason", &reply.reason);
        }
        Verdict::Halt(reason) => {
            if BEFORE_TOOL.contains(&event) {
                set_permission(&mut specific, "deny", reason);
            }
            top.insert("continue".into(), false.into());
            set(&mut top, "stopReason", reason);
        }
    }
    if !reply.for_agent.is_empty() && WITH_CONTEXT.contains(&event) {
        set(
            &mut specific,
            "additionalContext",
            &reply.for_agent.join("\n"),
        );
    }
    if !specific.is_empty() {
        specific.shift_insert(0, "hookEventName".into(), event.into());
        top.insert(SPECIFIC.into(), specific.into());
    }
    if !reply.for_user.is_empty() {
        set(&mut top, "systemMessage", &reply.for_user.join("\n"));
    }
    top
}

/// Why the call must not run or, at a stop, why the agent must go on.
pub fn refusal<'a>(payload: &Payload<'_>, reply: &'a Reply) -> Option<&'a str> {
    match &reply.verdict {
        Verdict::Deny => Some(&reply.reason),
        // Refusing the stop of a halted agent would send it back to work.
        Verdict::Halt(reason) if payload.event_name != "Stop" => Some(reason),
        _ => None,
    }
}

/// `None` if there is nothing to say.
pub fn to_line(fields: Map<String, Value>) -> Option<String> {
    if fields.is_empty() {
        return None;
    }
    Some(format!("{}\n", Value::Object(fields)))
}

pub fn set(object: &mut Map<String, Value>, key: &str, text: &str) {
    object.insert(key.to_owned(), printable(text).into());
}

fn set_permission(specific: &mut Map<String, Value>, decision: &str, reason: &str) {
    set(specific, "permissionDecision", decision);
    set(specific, "permissionDecisionReason", reason);
}

fn tool_input(payload: &Payload<'_>) -> Map<String, Value> {
    let input = payload.fields.object("tool_input");
    let mut copy = Map::new();
    for (name, _) in input.fields() {
        // Only `text` can read a string that holds half of a surrogate pair.
        if let Some(text) = input.text(name)
            && input.raw(name).is_some_and(|raw| raw.starts_with('"'))
        {
            copy.insert(name.to_owned(), text.into());
        } else if let Some(value) = input.get(name) {
            copy.insert(name.to_owned(), value);
        }
    }
    copy
}
