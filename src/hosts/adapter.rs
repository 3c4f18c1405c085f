//! What a host does that its table cannot say. Each method has a default, so a plain host needs none of them.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::json::Object;
use super::payload::Payload;
use super::tools::{self, Input};
use crate::domain::event::Event;
use crate::domain::marker;
use crate::domain::model::{Alias, Child, ForkedSkill, Model, Origin};
use crate::domain::text::shell_word;
use crate::domain::tool_call::ToolCall;
use crate::domain::verdict::Reply;

/// The caller's model. It is a function because finding it may take a wait, and a pin makes that needless.
pub type CallerModel<'a> = &'a dyn Fn() -> Option<String>;

pub trait Adapter: Sync {
    // Payloads and replies

    /// For a host that runs another's hook lines: whether this payload is its own, whichever host the line names.
    fn is_sender(&self, _fields: &Object<'_>) -> bool {
        false
    }

    /// In a hook of gate's plugin: whether this host started it. They all set `CLAUDE_PLUGIN_ROOT`.
    fn started_plugin(&self) -> bool {
        false
    }

    /// The event's name in the common protocol.
    fn event_name(&self, fields: &Object<'_>) -> Option<String> {
        fields.text("hook_event_name")
    }

    /// The session's folder, for a payload that has no `cwd`.
    fn default_cwd(&self, _fields: &Object<'_>) -> Option<PathBuf> {
        None
    }

    /// Writes down what the payload says and the host keeps no readable record of.
    fn record(&self, _payload: &Payload<'_>) -> Result<()> {
        Ok(())
    }

    /// Where [`Self::record`] keeps usage, if it does.
    fn records_folder(&self) -> Option<PathBuf> {
        None
    }

    /// `None` for an event that gate has nothing to do with.
    fn decode(&self, payload: &Payload<'_>) -> Option<Event> {
        Some(payload.event(payload.common_kind()?))
    }

    /// Whether the call that this payload reports on has only been started.
    fn continues_in_background(&self, _payload: &Payload<'_>) -> bool {
        false
    }

    /// A call to a tool that is not in the table.
    fn special_tool(&self, _name: &str, _input: &Input<'_>) -> Option<ToolCall> {
        None
    }

    /// The server and the tool, if the name may be an MCP tool's.
    fn mcp_tool<'a>(&self, name: &'a str) -> Option<(&'a str, &'a str)> {
        match name.strip_prefix("mcp__") {
            Some(rest) => rest.split_once("__"),
            None => name.split_once("___"),
        }
    }

    /// The file that its tools take a path to mean.
    fn locate(&self, written: &str, cwd: &Path) -> PathBuf {
        tools::locate(written, cwd)
    }

    /// After a shell call: whether its command exited with 0. `None` if the payload does not say.
    fn command_succeeded(&self, _payload: &Payload<'_>) -> Option<bool> {
        None
    }

    /// `None` if there is nothing to say.
    fn encode(&self, payload: &Payload<'_>, reply: &Reply) -> Option<String> {
        super::reply::to_line(super::reply::common(payload, reply))
    }

    // Models

    /// The caller's model, for a payload that lacks it.
    fn recorded_model(&self, _event: &Event) -> Option<String> {
        None
    }

    /// `None` if it cannot be worked out.
    fn child_model(
        &self,
        _event: &Event,
        child: Child<'_>,
        caller: CallerModel<'_>,
    ) -> Option<Model> {
        match child.model {
            Some(pin) => Some(Model::new(pin, Origin::Call)),
            None => Some(Model::new(caller()?, Origin::Inherited)),
        }
    }

    /// Whether a reply to this event can put `model` into the call.
    fn can_set_model(&self, _event: &Event, _model: &str) -> bool {
        false
    }

    /// The model that a name stands for, after the user's remapping.
    fn resolve_model(&self, name: &str) -> String {
        name.to_owned()
    }

    fn model_aliases(&self) -> Vec<Alias> {
        Vec::new()
    }

    // Agents, skills and workflows

    /// How deep the calling agent is, if the host has written that down.
    fn recorded_depth(&self, _event: &Event) -> Option<u64> {
        None
    }

    /// For a payload that lacks the call's id: the ids of the calls that it may be.
    fn recorded_calls(&self, _event: &Event, _input: &str) -> Vec<String> {
        Vec::new()
    }

    /// An agent's own transcript, for an event that does not name it.
    fn agent_transcript(&self, _event: &Event, _agent: &str) -> Option<PathBuf> {
        None
    }

    fn forked_skill(&self, _cwd: &Path, _name: &str) -> Option<ForkedSkill> {
        None
    }

    /// Each file that may be the saved workflow of this name.
    fn saved_workflows(&self, _cwd: &Path, _name: &str) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Whether the host has filed the calling agent under this workflow run.
    fn is_in_workflow_run(&self, _event: &Event, _run: &str) -> bool {
        false
    }

    /// Whether gate's module will see this session's workflow agents before they start.
    fn has_module(&self, _event: &Event) -> bool {
        false
    }

    // A session

    /// For a host with no variable for it: the id of the session whose shell this process runs in.
    fn shell_session(&self) -> Option<String> {
        None
    }

    /// Lines for the script that the session's shells source. They mark the shell as an agent's, and let it find gate.
    fn shell_setup(&self, _event: &Event, missing_from_path: Option<&str>) -> String {
        let mut script = format!("export {}=1\n", marker::GATE_AGENT);
        if let Some(folder) = missing_from_path {
            script.push_str(&format!("export PATH=\"$PATH\":{}\n", shell_word(folder)));
        }
        script
    }

    /// Remembers, at a session's start, which settings make gate run.
    fn note_settings(&self, _event: &Event) {}

    /// After a change to this settings file: the key that would turn gate off, and the file that has it.
    fn key_that_drops_gate(&self, _event: &Event, _changed: &Path) -> Option<(String, PathBuf)> {
        None
    }
}
