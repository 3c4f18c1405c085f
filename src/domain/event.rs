//! What a host tells gate, in the same form for every host.

use std::path::PathBuf;
use std::time::Duration;

use super::change::Change;
use super::host::Capabilities;
use super::tool_call::ToolCall;
use super::usage::PlanWindow;

#[derive(Debug, Clone)]
pub struct Event {
    /// The host's name, for records. Code asks `can` instead.
    pub host: &'static str,
    pub can: Capabilities,
    /// The root session's id, also inside an agent. Empty if the host gave none.
    pub session: String,
    pub cwd: PathBuf,
    pub transcript: Option<PathBuf>,
    /// The caller's own model, if the payload has it.
    pub model: Option<String>,
    /// The agent that makes the call, starts or stops. Absent in the main session.
    pub agent: Option<Agent>,
    /// The tool call's id, which is the same for every hook that sees the call.
    pub call: Option<String>,
    /// Whether an `ask` reaches a person and holds until they answer.
    pub can_ask: bool,
    /// Whether the call's command is PowerShell, and not bash.
    pub is_powershell: bool,
    /// Whether any of the session's background calls still runs, if the payload says.
    pub has_background_calls: Option<bool>,
    pub kind: Kind,
}

impl Event {
    /// The shell command that is about to run, or has run.
    pub fn shell_command(&self) -> Option<&str> {
        match &self.kind {
            Kind::Tool(ToolCall::Shell(command))
            | Kind::ToolDone(ToolResult {
                call: ToolCall::Shell(command),
                ..
            }) => Some(command),
            _ => None,
        }
    }

    /// An event that no host sent, such as the one that `gate explain` makes up.
    pub fn new(kind: Kind, cwd: PathBuf) -> Self {
        Self {
            host: "",
            can: Capabilities::NONE,
            session: String::new(),
            cwd,
            transcript: None,
            model: None,
            agent: None,
            call: None,
            can_ask: false,
            is_powershell: false,
            has_background_calls: None,
            kind,
        }
    }
}

#[derive(Debug, Clone)]
pub struct Agent {
    pub id: String,
    pub agent_type: String,
    /// Whether its type is the one that the host gives to a workflow's agents.
    pub has_workflow_type: bool,
}

#[derive(Debug, Clone)]
pub enum Kind {
    /// A tool is about to run.
    Tool(ToolCall),
    /// The host asks the person whether a tool may run.
    HostQuestion(ToolCall),
    /// A checkpoint has found what a call changed.
    Changed(ObservedChange),
    /// A tool has run, or has failed.
    ToolDone(ToolResult),
    /// The host is about to start an agent, and gate's module asks first.
    Spawn(Spawn),
    /// The host is about to send a request to the model, and gate's module asks first.
    Request(ModelRequest),
    AgentStart,
    AgentStop {
        transcript: Option<PathBuf>,
        last_message: String,
    },
    /// The turn ends. `waiting` is set while background agents or workflows still run.
    Stop {
        waiting: bool,
    },
    /// `env_file` is a script that the session's shells will source.
    SessionStart {
        env_file: Option<PathBuf>,
    },
    SessionEnd,
    Interrupt,
    SettingsChanged(PathBuf),
    /// A prompt, which may come from a person, a schedule or a finished task.
    Prompt {
        text: String,
        /// The id of the background call whose end this prompt announces.
        finished_call: Option<String>,
    },
    /// A slash command. For one that the model may not invoke, this proves that a person typed it.
    SlashCommand {
        name: String,
        args: String,
    },
    /// A request to run the commit gate, from a caller that speaks the hook protocol.
    PreCommit,
    /// An agent's commit, at the commit gate, at the push gate or in a loop.
    Commit(Box<Commit>),
}

impl Kind {
    /// For traces. It holds none of the event's text.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Tool(call) => call.name(),
            Self::HostQuestion(_) => "host question",
            Self::Changed(_) => "observed change",
            Self::ToolDone(_) => "tool done",
            Self::Spawn(_) => "spawn",
            Self::Request(_) => "model request",
            Self::AgentStart => "agent start",
            Self::AgentStop { .. } => "agent stop",
            Self::Stop { .. } => "stop",
            Self::SessionStart { .. } => "session start",
            Self::SessionEnd => "session end",
            Self::Interrupt => "interrupt",
            Self::SettingsChanged(_) => "settings change",
            Self::Prompt { .. } => "prompt",
            Self::SlashCommand { .. } => "slash command",
            Self::PreCommit => "pre-commit",
            Self::Commit(_) => "commit",
        }
    }
}

#[derive(Debug, Clone)]
pub struct ToolResult {
    pub call: ToolCall,
    /// The id of the run that a workflow call started.
    pub workflow_run: Option<String>,
    /// Whether a shell command exited with 0. `None` if the host does not say, or it has not ended.
    pub succeeded: Option<bool>,
    /// How long it ran, without any wait for the person.
    pub duration: Option<Duration>,
    /// It has only started, and goes on in the background.
    pub continues: bool,
}

#[derive(Debug, Clone)]
pub struct ObservedChange {
    /// What `gate undo` knows it by.
    pub id: String,
    /// The command or the tool.
    pub label: String,
    /// Real paths.
    pub files: Vec<PathBuf>,
}

#[derive(Debug, Clone)]
pub struct Spawn {
    pub agent_type: Option<String>,
    pub model: Option<String>,
    pub resumed: bool,
    /// The workflow run's id and the agent's number in it.
    pub workflow: Option<(String, u64)>,
    /// The round of a pause, and the label that the person chose in it.
    pub answer: Option<(u64, String)>,
}

/// The host's own account of the session so far.
#[derive(Debug, Clone)]
pub struct ModelRequest {
    /// In dollars.
    pub cost: Option<f64>,
    pub plan: Vec<PlanWindow>,
}

/// What is known of a commit so far. A gate asks once before the checks run, and once after.
#[derive(Debug, Clone, Default)]
pub struct Commit {
    pub change: Change,
    /// For an amendment, everything that the commit will hold.
    pub amended: Option<Change>,
    pub is_empty: bool,
    pub message: Option<String>,
    /// Whether it exists already, as at a push.
    pub exists: bool,
    /// The files that differ from the copies that the checks saw.
    pub unchecked_files: Vec<PathBuf>,
    pub failed_checks: Vec<String>,
}
