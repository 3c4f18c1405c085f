//! Qwen Code speaks the common protocol. Its payloads name no model, and its prompt event fires for more than prompts.

use std::path::{Path, PathBuf};

use super::{TABLE, usage};
use crate::domain::event::{Event, Kind};
use crate::domain::model::{Child, Model};
use crate::hosts::adapter::{Adapter, CallerModel};
use crate::hosts::payload::Payload;
use crate::hosts::{definition, tools};
use crate::sys::env;

/// The characters before which its tools drop a backslash from a path.
const ESCAPED: &str = " \t()[]{};|*?$`'\"#&<>!~,";

pub struct Qwen;

impl Adapter for Qwen {
    fn decode(&self, payload: &Payload<'_>) -> Option<Event> {
        let mut kind = payload.common_kind()?;
        match &mut kind {
            Kind::Prompt { text, .. } => {
                // It fires with no text after each tool's result.
                if text.is_empty() {
                    return None;
                }
                // `prompt` has a slash command already expanded.
                if let Some(typed) = payload.fields.text("submitted_prompt")
                    && typed.starts_with('/')
                {
                    *text = typed;
                }
            }
            // The payload names the parent's file.
            Kind::AgentStop { transcript, .. } => *transcript = None,
            Kind::Stop { waiting } => {
                for task in payload.fields.objects("background_tasks") {
                    let is_running = task.name("status").as_deref() == Some("running");
                    *waiting |= is_running && task.name("agent_type").is_some();
                }
            }
            _ => {}
        }
        Some(payload.event(kind))
    }

    fn locate(&self, written: &str, cwd: &Path) -> PathBuf {
        let mut path = written.trim().to_owned();
        if cfg!(unix) && path.contains('\\') {
            for special in ESCAPED.chars() {
                path = path.replace(&format!("\\{special}"), &special.to_string());
            }
        }
        tools::locate(&path, cwd)
    }

    /// The variable stays the parent's inside an agent.
    fn recorded_model(&self, event: &Event) -> Option<String> {
        match &event.agent {
            Some(agent) => usage::Meta::of(&self.agent_transcript(event, &agent.id)?)?.model(),
            None => env::text("QWEN_CODE_MODEL"),
        }
    }

    /// Its tool takes no model, so one in the call is ignored.
    fn child_model(
        &self,
        event: &Event,
        child: Child<'_>,
        caller: CallerModel<'_>,
    ) -> Option<Model> {
        definition::agent_model(&TABLE, &event.cwd, child, caller)
    }

    fn recorded_depth(&self, event: &Event) -> Option<u64> {
        let transcript = self.agent_transcript(event, &event.agent.as_ref()?.id)?;
        Some(usage::Meta::of(&transcript)?.depth?.saturating_add(1))
    }

    fn agent_transcript(&self, event: &Event, agent: &str) -> Option<PathBuf> {
        let folder = usage::agents_folder(event.transcript.as_ref()?, &event.session)?;
        Some(folder.join(format!("agent-{agent}.jsonl")))
    }
}
