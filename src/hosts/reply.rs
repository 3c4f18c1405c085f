//! A [`Reply`], written as its host expects it. Codex ignores a whole reply that has a field it does not know.

use serde_json::{Map, Value, json};

use super::Payload;
use crate::domain::text::printable;
use crate::domain::verdict::{Reply, Verdict};
use crate::hosts::Host;

impl Payload<'_> {
    /// `None` if there is nothing to say.
    pub fn answer(&self, reply: &Reply) -> Option<String> {
        let name = self.name();
        let fields = if name == "AgentSpawn" {
            for_module(&reply.verdict)
        } else {
            self.for_hook(&name, reply)
        };
        (!fields.is_empty()).then(|| format!("{}\n", Value::Object(fields)))
    }

    fn for_hook(&self, event: &str, reply: &Reply) -> Map<String, Value> {
        let (mut top, mut specific) = (Map::new(), Map::new());
        let permission = |decision, reason: &str| {
            fields(
                json!({"permissionDecision": decision, "permissionDecisionReason": printable(reason)}),
            )
        };
        match &reply.verdict {
            Verdict::Pass | Verdict::Pause { .. } => {}
            Verdict::Downgrade(model) => {
                // Codex takes new input only with `allow`, and has no prompt for a launch that this could skip.
                if self.host == Host::Codex {
                    specific.insert("permissionDecision".into(), "allow".into());
                }
                specific.insert("updatedInput".into(), self.input_with("model", model, &[]));
            }
            Verdict::Rewrite(script) => {
                // Either of these would win over the new script.
                specific.insert(
                    "updatedInput".into(),
                    self.input_with("script", script, &["name", "scriptPath"]),
                );
            }
            Verdict::Ask(reason) => specific = permission("ask", reason),
            Verdict::Deny(reason) if matches!(event, "PreToolUse" | "PreSkillShellCommand") => {
                specific = permission("deny", reason);
            }
            Verdict::Deny(reason) => {
                top = fields(json!({"decision": "block", "reason": printable(reason)}))
            }
            Verdict::Halt(reason) => {
                specific = permission("deny", reason);
                top = fields(json!({"continue": false, "stopReason": printable(reason)}));
            }
        }
        if !reply.context.is_empty()
            && matches!(
                event,
                "PreToolUse"
                    | "PostToolUse"
                    | "SessionStart"
                    | "UserPromptSubmit"
                    | "UserPromptExpansion"
            )
        {
            specific.insert(
                "additionalContext".into(),
                printable(&reply.context.join("\n")).into(),
            );
        }
        if !specific.is_empty() {
            specific.shift_insert(0, "hookEventName".into(), event.into());
            top.insert("hookSpecificOutput".into(), specific.into());
        }
        if !reply.notices.is_empty() {
            top.insert(
                "systemMessage".into(),
                printable(&reply.notices.join("\n")).into(),
            );
        }
        top
    }

    fn input_with(&self, key: &str, value: &str, without: &[&str]) -> Value {
        let input = self.fields.object("tool_input");
        let kept = input.fields().filter(|(name, _)| !without.contains(name));
        let decoded = |name| {
            input
                .get::<Value>(name)
                .or_else(|| input.text(name).map(Value::from))
        };
        let mut changed: Map<_, _> = kept
            .filter_map(|(name, _)| Some((name.to_owned(), decoded(name)?)))
            .collect();
        changed.insert(key.to_owned(), value.into());
        changed.into()
    }
}

fn for_module(verdict: &Verdict) -> Map<String, Value> {
    fields(match verdict {
        Verdict::Pass | Verdict::Rewrite(_) => Value::Null,
        Verdict::Downgrade(model) => json!({"model": model}),
        Verdict::Pause {
            round,
            question,
            options,
        } => {
            json!({"ask": {"round": round, "question": printable(question), "options": options}})
        }
        Verdict::Ask(reason) | Verdict::Deny(reason) | Verdict::Halt(reason) => {
            json!({"deny": printable(reason)})
        }
    })
}

fn fields(object: Value) -> Map<String, Value> {
    if let Value::Object(fields) = object {
        fields
    } else {
        Map::new()
    }
}
