//! Gemini CLI's names for events, its replies, and the files that its tools take a path to mean.
//!
//! gate never asks here: a question hangs a headless run, and no payload says whether anyone is there.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{REPLACE, TABLE, session};
use crate::domain::event::Event;
use crate::domain::model::{Child, Model};
use crate::domain::tool_call::{Edit, ToolCall};
use crate::domain::verdict::Reply;
use crate::hosts::adapter::{Adapter, CallerModel};
use crate::hosts::json::Object;
use crate::hosts::payload::Payload;
use crate::hosts::tools::{self, Input};
use crate::hosts::{definition, reply};
use crate::sys::{files, tail};

/// Gemini CLI itself gives up after 50 folders.
const MAX_SEARCHED_FILES: usize = 200_000;

pub struct Gemini;

impl Adapter for Gemini {
    fn event_name(&self, fields: &Object<'_>) -> Option<String> {
        let name = fields.text("hook_event_name")?;
        let common = match name.as_str() {
            "BeforeTool" => "PreToolUse",
            "AfterTool" => "PostToolUse",
            "BeforeAgent" => "UserPromptSubmit",
            "AfterAgent" => "Stop",
            same => same,
        };
        Some(common.to_owned())
    }

    fn record(&self, payload: &Payload<'_>) -> Result<()> {
        match payload.event_name.as_str() {
            "SessionStart" | "UserPromptSubmit" => session::remember(payload.text("session_id"))?,
            "SessionEnd" => session::forget(),
            _ => {}
        }
        Ok(())
    }

    fn shell_session(&self) -> Option<String> {
        session::find()
    }

    fn decode(&self, payload: &Payload<'_>) -> Option<Event> {
        let mut event = payload.event(payload.common_kind()?);
        event.call = payload.id_from_timestamp();
        Some(event)
    }

    fn special_tool(&self, name: &str, input: &Input<'_>) -> Option<ToolCall> {
        match name {
            "replace" => replace_in_namesakes(input),
            "grep_search" if input.fields.flag("names_only") => Some(ToolCall::Other),
            _ => None,
        }
    }

    fn mcp_tool<'a>(&self, name: &'a str) -> Option<(&'a str, &'a str)> {
        name.strip_prefix("mcp_")?.split_once('_')
    }

    /// It decodes `%xx` in any path, and drops the `@` with which a prompt mentions a file.
    fn locate(&self, written: &str, cwd: &Path) -> PathBuf {
        let mut path = written;
        if let Some(rest) = written.strip_prefix('@')
            && let Some(first) = written.split('/').next()
            && !cwd.join(first).exists()
        {
            path = rest.trim_start_matches('/');
        }
        let path = path.strip_prefix("file://").unwrap_or(path);
        tools::locate(&tools::percent_decoded(path), cwd)
    }

    /// It takes a refusal only from the top level.
    fn encode(&self, payload: &Payload<'_>, reply: &Reply) -> Option<String> {
        let mut fields = reply::common(payload, reply);
        if let Some(reason) = reply::refusal(payload, reply) {
            reply::set(&mut fields, "decision", "deny");
            reply::set(&mut fields, "reason", reason);
        }
        if let Some(specific) = fields.get_mut(reply::SPECIFIC) {
            specific["hookEventName"] = payload.text("hook_event_name").into();
        }
        reply::to_line(fields)
    }

    fn recorded_model(&self, event: &Event) -> Option<String> {
        tail::find_last(event.transcript.as_ref()?, &["\"model\""], |line| {
            Object::parse(&files::decode(line))?.name("model")
        })
    }

    /// Its tool takes no model, so one in the call is ignored.
    fn child_model(
        &self,
        event: &Event,
        child: Child<'_>,
        caller: CallerModel<'_>,
    ) -> Option<Model> {
        let agent_type = child.agent_type.unwrap_or(TABLE.default_agent_type);
        let key = ["agents", "overrides", agent_type, "modelConfig", "model"];
        for folder in definition::host_folders(&TABLE, &event.cwd) {
            if let Some(model) = definition::model_in_json(&folder.join("settings.json"), &key) {
                return Some(model);
            }
        }
        definition::agent_model(&TABLE, &event.cwd, child, caller)
    }
}

/// Given a relative path that does not exist, `replace` edits a file elsewhere whose path ends the same way.
fn replace_in_namesakes(input: &Input<'_>) -> Option<ToolCall> {
    let ToolCall::Edit(mut edits) = REPLACE.call(input)? else {
        return None;
    };
    let Edit { path, text } = edits.first()?.clone();
    let written = input.fields.text("file_path")?;
    let creates_file = input.fields.text("old_string")?.is_empty();
    if creates_file || path.exists() || Path::new(&written).is_absolute() {
        return None;
    }
    let ending = path.strip_prefix(input.cwd).ok()?.to_string_lossy();
    let walk = ignore::WalkBuilder::new(input.cwd).hidden(false).build();
    for entry in walk.flatten().take(MAX_SEARCHED_FILES) {
        let has_same_name = Some(entry.file_name()) == path.file_name();
        if has_same_name && entry.path().to_string_lossy().ends_with(&*ending) {
            edits.push(Edit {
                path: entry.into_path(),
                text: text.clone(),
            });
        }
    }
    Some(ToolCall::Edit(edits))
}
