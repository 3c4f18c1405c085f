//! Cursor's payloads and replies. It also runs the hook lines of Claude's settings, with its own names in the payload.

use std::path::PathBuf;

use super::TABLE;
use crate::domain::event::{Event, Kind};
use crate::domain::model::{Child, Model, Origin};
use crate::domain::verdict::Reply;
use crate::hosts::adapter::{Adapter, CallerModel};
use crate::hosts::json::Object;
use crate::hosts::payload::Payload;
use crate::hosts::{definition, reply};

pub struct Cursor;

impl Adapter for Cursor {
    fn is_sender(&self, fields: &Object<'_>) -> bool {
        fields.raw("cursor_version").is_some()
    }

    fn event_name(&self, fields: &Object<'_>) -> Option<String> {
        let is_cut_short = matches!(fields.text("status").as_deref(), Some("aborted" | "error"));
        let common = match fields.text("hook_event_name")?.as_str() {
            "preToolUse" => "PreToolUse",
            "postToolUse" => "PostToolUse",
            "postToolUseFailure" => "PostToolUseFailure",
            "beforeSubmitPrompt" => "UserPromptSubmit",
            "stop" if is_cut_short => "Interrupt",
            "stop" => "Stop",
            "sessionStart" => "SessionStart",
            "sessionEnd" => "SessionEnd",
            _ => return None,
        };
        Some(common.to_owned())
    }

    /// A user's hooks start in `~/.cursor`, and only some payloads have a `cwd`.
    fn default_cwd(&self, fields: &Object<'_>) -> Option<PathBuf> {
        let roots: Vec<PathBuf> = fields.get("workspace_roots")?;
        roots.into_iter().next()
    }

    fn decode(&self, payload: &Payload<'_>) -> Option<Event> {
        let mut event = payload.event(payload.common_kind()?);
        if let Some(conversation) = payload.fields.name("conversation_id") {
            event.session = conversation;
        }
        // It holds no usage.
        event.transcript = None;
        if let Kind::Stop { .. } = event.kind
            && let Some(generation) = payload.fields.name("generation_id")
            && let Some(count) = payload.fields.raw("loop_count")
        {
            event.call = Some(format!("{generation} {count}"));
        }
        Some(event)
    }

    fn mcp_tool<'a>(&self, name: &'a str) -> Option<(&'a str, &'a str)> {
        name.split_once(':')
    }

    /// The common fields stay, for a line in Claude's settings.
    fn encode(&self, payload: &Payload<'_>, reply: &Reply) -> Option<String> {
        let mut fields = reply::common(payload, reply);
        if !reply.for_agent.is_empty() {
            reply::set(
                &mut fields,
                "additional_context",
                &reply.for_agent.join("\n"),
            );
        }
        let Some(reason) = reply::refusal(payload, reply) else {
            return reply::to_line(fields);
        };
        match payload.event_name.as_str() {
            "Stop" => reply::set(&mut fields, "followup_message", reason),
            "UserPromptSubmit" => {
                fields.insert("continue".into(), false.into());
                reply::set(&mut fields, "user_message", reason);
            }
            _ => {
                reply::set(&mut fields, "permission", "deny");
                reply::set(&mut fields, "agent_message", reason);
                reply::set(&mut fields, "user_message", reason);
            }
        }
        reply::to_line(fields)
    }

    fn child_model(
        &self,
        event: &Event,
        child: Child<'_>,
        caller: CallerModel<'_>,
    ) -> Option<Model> {
        if let Some(pin) = child.model
            && pin != "inherit"
        {
            return Some(Model::new(pin, Origin::Call));
        }
        definition::agent_model(&TABLE, &event.cwd, child, caller)
    }
}
