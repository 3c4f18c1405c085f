//! A hook's payload, in the protocol that most hosts share. A host's adapter adds what is its own.

use std::path::PathBuf;
use std::time::Duration;

use super::json::Object;
use super::mcp;
use super::table::Host;
use super::tools::{Input, Tool, path_at};
use crate::domain::event::{Agent, Event, Kind, ToolResult};
use crate::domain::text::digest;
use crate::domain::tool_call::ToolCall;
use crate::domain::verdict::Reply;
use crate::sys::env;

pub struct Payload<'a> {
    pub(super) host: Host,
    /// The host that the hook line names.
    pub(super) named: Host,
    pub(super) fields: Object<'a>,
    pub(super) event_name: String,
    pub(super) cwd: PathBuf,
}

impl<'a> Payload<'a> {
    /// `None` unless `json` is an object. `named` is the host that the hook line names.
    pub fn parse(named: Host, json: &'a str) -> Option<Self> {
        let fields = Object::parse(json)?;
        let mut hosts = Host::ALL.iter().copied();
        let mut host = named;
        // The lines that other hosts run are those of the hosts that have gate's plugin.
        if !named.install.plugins.root_variables.is_empty()
            && let Some(sender) = hosts.rfind(|host| host.adapter.is_sender(&fields))
        {
            host = sender;
        }
        let mut cwd = PathBuf::from(fields.text("cwd").unwrap_or_default());
        if !cwd.has_root() {
            cwd = match host.adapter.default_cwd(&fields) {
                Some(folder) => folder,
                None => env::cwd().unwrap_or_else(|_| "/".into()),
            };
        }
        Some(Self {
            host,
            named,
            event_name: host.adapter.event_name(&fields).unwrap_or_default(),
            fields,
            cwd,
        })
    }

    /// The host that sent it.
    pub fn host(&self) -> Host {
        self.host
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
            has_background_calls: None,
            kind,
        }
    }

    fn is_powershell(&self) -> bool {
        let name = self.text("tool_name");
        for host in [&self.host].into_iter().chain(Host::ALL) {
            if let Some(tool) = Tool::find(host.tools, &name) {
                return matches!(
                    tool,
                    Tool::PowerShell { .. }
                        | Tool::ShellIn {
                            is_powershell: true,
                            ..
                        }
                );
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
                duration: self.fields.get("duration_ms").map(Duration::from_millis),
                continues: self.host.adapter.continues_in_background(self),
                succeeded: self.host.adapter.command_succeeded(self),
            }),
            "PermissionRequest" => Kind::HostQuestion(self.tool_call()),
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
        let adapter = self.host.adapter;
        let input = Input {
            fields: self.fields.object("tool_input"),
            raw: self.input(),
            cwd: &self.cwd,
            locate: &|written| adapter.locate(written, &self.cwd),
        };
        if let Some(call) = adapter.special_tool(&name, &input) {
            return call;
        }
        // A hook line may name the wrong host, and a host may take up another's tools.
        for host in [&self.host].into_iter().chain(Host::ALL) {
            if let Some(tool) = Tool::find(host.tools, &name)
                && let Some(call) = tool.call(&input)
            {
                return call;
            }
        }
        match adapter.mcp_tool(&name) {
            Some((server, tool)) => {
                ToolCall::Mcp(mcp::call(&name, server, tool, input.raw, input.cwd))
            }
            None => ToolCall::Other,
        }
    }

    /// For a host that gives no ids, but dates each event once for all its hooks. A call's two events get two ids.
    pub(super) fn id_from_timestamp(&self) -> Option<String> {
        let timestamp = self.fields.raw("timestamp")?;
        let session = self.text("session_id");
        let mut parts = vec![timestamp, &session];
        let input = self.fields.object("tool_input");
        for (key, value) in input.fields() {
            // The next hook sees the model that gate put in.
            if key != "model" {
                parts.push(value.get());
            }
        }
        if input.fields().next().is_none() {
            parts.push(self.input());
        }
        parts.sort_unstable();
        Some(digest(parts))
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
