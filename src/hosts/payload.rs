//! A hook's payload, in the protocol that most hosts share. A host's adapter adds what is its own.

use std::path::PathBuf;

use super::json::Object;
use super::mcp;
use super::table::Host;
use super::tools::{Tool, path_at};
use crate::domain::event::{Agent, Event, Kind, ToolResult};
use crate::domain::tool_call::ToolCall;
use crate::domain::verdict::Reply;
use crate::sys::env;

pub struct Payload<'a> {
    pub(super) host: Host,
    pub(super) fields: Object<'a>,
    pub(super) event_name: String,
    pub(super) cwd: PathBuf,
}

impl<'a> Payload<'a> {
    /// `None` unless `json` is an object.
    pub fn parse(host: Host, json: &'a str) -> Option<Self> {
        let fields = Object::parse(json)?;
        let mut cwd = PathBuf::from(fields.text("cwd").unwrap_or_default());
        if !cwd.has_root() {
            cwd = env::cwd().unwrap_or_else(|_| "/".into());
        }
        Some(Self {
            host,
            event_name: fields.text("hook_event_name").unwrap_or_default(),
            fields,
            cwd,
        })
    }

    /// `None` for an event that gate has nothing to do with.
    pub fn decode(&self) -> Option<Event> {
        self.host.adapter.decode(self)
    }

    /// The reply as the host expects it. `None` if there is nothing to say.
    pub fn encode(&self, reply: &Reply) -> Option<String> {
        self.host.adapter.encode(self, reply)
    }

    /// The tool's input, as it was sent.
    pub fn input(&self) -> &'a str {
        self.fields.raw("tool_input").unwrap_or_default()
    }

    /// The event, with the fields that every payload has.
    pub(super) fn event(&self, kind: Kind) -> Event {
        Event {
            host: self.host.name,
            can: self.host.can,
            session: self.fields.text("session_id").unwrap_or_default(),
            cwd: self.cwd.clone(),
            transcript: self.path("transcript_path"),
            model: self.fields.name("model"),
            agent: self.agent(&kind),
            call: self.fields.name("tool_use_id"),
            can_ask: false,
            is_powershell: self.is_powershell(),
            kind,
        }
    }

    fn is_powershell(&self) -> bool {
        let name = self.text("tool_name");
        for host in [&self.host].into_iter().chain(Host::ALL) {
            if let Some(tool) = Tool::find(host.tools, &name) {
                return matches!(tool, Tool::PowerShell { .. });
            }
        }
        false
    }

    pub(super) fn common_kind(&self) -> Option<Kind> {
        let kind = match self.event_name.as_str() {
            "PreToolUse" => Kind::Tool(self.tool_call()),
            "PostToolUse" | "PostToolUseFailure" => Kind::ToolDone(ToolResult {
                call: self.tool_call(),
                workflow_run: None,
            }),
            "SubagentStart" => Kind::AgentStart,
            "SubagentStop" => Kind::AgentStop {
                transcript: self.path("agent_transcript_path"),
                last_message: self.text("last_assistant_message"),
            },
            "Stop" => Kind::Stop { waiting: false },
            "SessionStart" => Kind::SessionStart {
                env_file: self
                    .path("CLAUDE_ENV_FILE")
                    .or_else(|| env::path("CLAUDE_ENV_FILE")),
            },
            "SessionEnd" => Kind::SessionEnd,
            "Interrupt" => Kind::Interrupt,
            "UserPromptSubmit" => Kind::Prompt {
                text: self.text("prompt"),
                finished_call: None,
            },
            "PreCommit" => Kind::PreCommit,
            _ => return None,
        };
        Some(kind)
    }

    pub(super) fn tool_call(&self) -> ToolCall {
        let name = self.text("tool_name");
        let input = self.fields.object("tool_input");
        if let Some(call) = self.host.adapter.special_tool(&name, &input, &self.cwd) {
            return call;
        }
        // Some hosts run the hook lines of another, and send them their own tools.
        for host in [&self.host].into_iter().chain(Host::ALL) {
            if let Some(tool) = Tool::find(host.tools, &name)
                && let Some(call) = tool.call(&input, self.input(), &self.cwd)
            {
                return call;
            }
        }
        match mcp::call(&name, self.input(), &self.cwd) {
            Some(call) => ToolCall::Mcp(call),
            None => ToolCall::Other,
        }
    }

    pub(super) fn text(&self, key: &str) -> String {
        self.fields.text(key).unwrap_or_default()
    }

    pub(super) fn path(&self, key: &str) -> Option<PathBuf> {
        path_at(&self.fields, key, &self.cwd)
    }

    /// A session that runs as a named agent has a type too, so a type alone counts only when an agent starts or stops.
    fn agent(&self, kind: &Kind) -> Option<Agent> {
        let id = self.fields.name("agent_id");
        let agent_type = self.fields.name("agent_type");
        let starts_or_stops = matches!(kind, Kind::AgentStart | Kind::AgentStop { .. });
        let is_agent = id.is_some() || (starts_or_stops && agent_type.is_some());
        if !is_agent {
            return None;
        }
        Some(Agent {
            id: id.unwrap_or_default(),
            agent_type: agent_type.unwrap_or_default(),
            has_workflow_type: false,
        })
    }
}
