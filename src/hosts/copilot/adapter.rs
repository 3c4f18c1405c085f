//! Copilot's payloads and replies. It also runs the hook lines of a project's Claude settings, and of gate's plugin.
//!
//! gate never answers `allow` here, which would skip the person's own permissions. Nor does it ask: a headless run
//! takes that as a no, with no way for the person to approve.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::TABLE;
use super::usage::{TRANSCRIPT, sessions_folder, transcript};
use crate::domain::event::{Event, Kind};
use crate::domain::model::{Child, Model, Origin};
use crate::domain::text::digest;
use crate::domain::tool_call::{FileUse, McpCall, ToolCall};
use crate::domain::verdict::Reply;
use crate::hosts::adapter::{Adapter, CallerModel};
use crate::hosts::json::Object;
use crate::hosts::payload::Payload;
use crate::hosts::tools::{self, Input};
use crate::hosts::{definition, reply, usage};
use crate::store::session::Session;
use crate::sys::{clock, env, files, tail};

/// A session with a running agent has written to its transcript within this time.
const RECENTLY: Duration = Duration::from_hours(1);

pub struct Copilot;

impl Adapter for Copilot {
    /// Of the other hosts that date their payloads, each names a transcript of another name in every one.
    fn is_sender(&self, fields: &Object<'_>) -> bool {
        if fields.raw("timestamp").is_none() || fields.raw("permission_mode").is_some() {
            return false;
        }
        match fields.text("transcript_path") {
            Some(path) => Path::new(&path).ends_with(TRANSCRIPT),
            None => true,
        }
    }

    fn event_name(&self, fields: &Object<'_>) -> Option<String> {
        if fields.raw("hook_event_name").is_none() && fields.raw("agentName").is_some() {
            return Some("SubagentStart".to_owned());
        }
        fields.text("hook_event_name")
    }

    fn decode(&self, payload: &Payload<'_>) -> Option<Event> {
        let mut event = payload.event(payload.common_kind()?);
        event.call = payload.id_from_timestamp();
        match &mut event.kind {
            // A subagent has these too.
            Kind::Prompt { .. } | Kind::Stop { .. } if event.agent.is_some() => return None,
            Kind::AgentStart => event.session = payload.text("sessionId"),
            _ => {}
        }
        if let Some(parent) = payload.fields.name("parent_agent_id") {
            event.session = root_session(parent);
        }
        if let Kind::Tool(ToolCall::Launch(_)) = event.kind
            && let Some(id) = &event.call
        {
            event.call = Some(number_among_equals(payload, &event.session, id));
        }
        if event.transcript.is_none() && !event.session.is_empty() {
            event.transcript = Some(transcript(&event.session));
        }
        Some(event)
    }

    fn special_tool(&self, name: &str, input: &Input<'_>) -> Option<ToolCall> {
        match name {
            "Edit" | "Write" | "apply_patch" => {
                let patch: String = serde_json::from_str(input.raw).ok()?;
                Some(tools::patch_call(&patch, input.cwd))
            }
            "Grep" => search_in_several(input),
            _ => None,
        }
    }

    fn mcp_tool<'a>(&self, name: &'a str) -> Option<(&'a str, &'a str)> {
        name.split_once('-')
    }

    /// Except before a tool, only context at the top level reaches the model.
    fn encode(&self, payload: &Payload<'_>, reply: &Reply) -> Option<String> {
        let mut fields = reply::common(payload, reply);
        if payload.event_name != "PreToolUse"
            && let Some(mut specific) = fields.shift_remove(reply::SPECIFIC)
        {
            let context = specific["additionalContext"].take();
            fields.insert("additionalContext".into(), context);
        }
        reply::to_line(fields)
    }

    fn recorded_model(&self, event: &Event) -> Option<String> {
        let caller = event.agent.as_ref().map(|agent| agent.id.as_str());
        let needles = ["\"model\"", "\"selectedModel\""];
        tail::find_last(event.transcript.as_ref()?, &needles, |line| {
            let line = files::decode(line);
            let row = Object::parse(&line)?;
            if row.name("agentId").as_deref() != caller {
                return None;
            }
            let data = row.object("data");
            match row.text("type")?.as_str() {
                "assistant.message" | "subagent.started" => data.name("model"),
                "session.start" => data.name("selectedModel"),
                _ => None,
            }
        })
    }

    fn child_model(
        &self,
        event: &Event,
        child: Child<'_>,
        caller: CallerModel<'_>,
    ) -> Option<Model> {
        if let Some(pin) = child.model {
            return Some(Model::new(pin, Origin::Call));
        }
        definition::agent_model(&TABLE, &event.cwd, child, caller)
    }

    /// It takes only ids, which have more than letters in them, and no alias such as `sonnet`.
    fn can_set_model(&self, _event: &Event, model: &str) -> bool {
        !model.chars().all(char::is_alphabetic)
    }

    /// An agent's rows are in its session's file.
    fn agent_transcript(&self, event: &Event, _agent: &str) -> Option<PathBuf> {
        event.transcript.clone()
    }
}

/// Equal calls in one reply have one timestamp too. Each hook line sees all of them, so each numbers them in turn.
fn number_among_equals(payload: &Payload<'_>, session: &str, id: &str) -> String {
    let folder = env::text("COPILOT_HOOK_DIR").unwrap_or_default();
    let session = Session::new(session);
    let mut number = 0;
    loop {
        let seen = format!("{} in {folder} saw {id} {number}", payload.named.name);
        if session.mark(&seen).is_first() {
            return format!("{id} {number}");
        }
        number += 1;
    }
}

/// An agent's payloads name only its parent. If that is an agent too, the session is the one that has its rows.
fn root_session(parent: String) -> String {
    if transcript(&parent).exists() {
        return parent;
    }
    let needle = format!("\"agentId\":\"{parent}\"");
    for file in usage::changed_files(&sessions_folder(), "jsonl", clock::now() - RECENTLY) {
        if tail::find_last(&file, &[&needle], |_| Some(())).is_some()
            && let Some(folder) = file.parent()
            && let Some(session) = folder.file_name()
        {
            return session.to_string_lossy().into_owned();
        }
    }
    parent
}

/// `paths` is one path, which the table covers, or a list.
fn search_in_several(input: &Input<'_>) -> Option<ToolCall> {
    let paths: Vec<String> = input.fields.get("paths")?;
    if input.fields.name("output_mode")? != "content" {
        return None;
    }
    let mut call = McpCall {
        tool: "Grep".to_owned(),
        input_digest: digest([input.raw]),
        ..McpCall::default()
    };
    for path in paths {
        call.files
            .push((FileUse::Read, tools::locate(&path, input.cwd)));
    }
    Some(ToolCall::Mcp(call))
}
