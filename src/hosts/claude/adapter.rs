//! Connects Claude Code's own code to the rest of gate.

use std::path::{Path, PathBuf};

use super::{TABLE, events, library, models, settings, transcript};
use crate::domain::event::{Event, Kind};
use crate::domain::model::{Alias, Child, ForkedSkill, Model};
use crate::domain::tool_call::ToolCall;
use crate::domain::verdict::Reply;
use crate::hosts::adapter::{Adapter, CallerModel};
use crate::hosts::payload::Payload;
use crate::hosts::tools::Input;
use crate::sys::env;

pub struct Claude;

impl Adapter for Claude {
    fn decode(&self, payload: &Payload<'_>) -> Option<Event> {
        events::decode(payload)
    }

    fn special_tool(&self, name: &str, input: &Input<'_>) -> Option<ToolCall> {
        events::special_tool(name, &input.fields, input.cwd)
    }

    fn command_succeeded(&self, payload: &Payload<'_>) -> Option<bool> {
        events::command_succeeded(payload)
    }

    fn continues_in_background(&self, payload: &Payload<'_>) -> bool {
        events::continues_in_background(payload)
    }

    fn encode(&self, payload: &Payload<'_>, reply: &Reply) -> Option<String> {
        events::encode(payload, reply)
    }

    fn recorded_model(&self, event: &Event) -> Option<String> {
        transcript::caller_model(event)
    }

    fn child_model(
        &self,
        event: &Event,
        child: Child<'_>,
        caller: CallerModel<'_>,
    ) -> Option<Model> {
        models::of_child(&event.cwd, child, caller)
    }

    /// The module can set any model. The Agent tool takes only an alias.
    fn can_set_model(&self, event: &Event, model: &str) -> bool {
        matches!(event.kind, Kind::Spawn(_)) || models::is_alias(model)
    }

    fn resolve_model(&self, name: &str) -> String {
        models::remapped(name)
    }

    fn model_aliases(&self) -> Vec<Alias> {
        models::aliases()
    }

    fn recorded_depth(&self, event: &Event) -> Option<u64> {
        transcript::depth(event)
    }

    fn agent_transcript(&self, event: &Event, agent: &str) -> Option<PathBuf> {
        transcript::agent_transcript(event.transcript.as_ref()?, agent)
    }

    fn forked_skill(&self, cwd: &Path, name: &str) -> Option<ForkedSkill> {
        library::forked_skill(cwd, name)
    }

    fn saved_workflows(&self, cwd: &Path, name: &str) -> Vec<PathBuf> {
        library::saved_workflows(cwd, name)
    }

    fn is_in_workflow_run(&self, event: &Event, run: &str) -> bool {
        match (&event.transcript, &event.agent) {
            (Some(session), Some(agent)) => transcript::is_in_workflow_run(session, &agent.id, run),
            _ => false,
        }
    }

    fn has_module(&self, event: &Event) -> bool {
        // A client that sends the model is new enough.
        if event.model.is_none() {
            return false;
        }
        env::raw("CLAUDE_PLUGIN_ROOT").is_some()
            || TABLE.user_folder().join("skills/gate/hooks").is_dir()
    }

    fn note_settings(&self, event: &Event) {
        settings::note(event);
    }

    fn key_that_drops_gate(&self, event: &Event, changed: &Path) -> Option<(String, PathBuf)> {
        settings::key_that_drops_gate(event, changed)
    }
}
