//! What a host tells gate, in the same form for every host.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::text::digest;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Host {
    Claude,
    Droid,
    Codex,
}

impl Host {
    pub const ALL: [Self; 3] = [Self::Claude, Self::Droid, Self::Codex];

    /// As `--harness` spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Droid => "droid",
            Self::Codex => "codex",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|host| host.name().eq_ignore_ascii_case(name))
    }
}

#[derive(Debug, Clone)]
pub struct Event {
    pub host: Host,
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
    pub kind: Kind,
}

#[derive(Debug, Clone)]
pub struct Agent {
    pub id: String,
    pub agent_type: String,
}

#[derive(Debug, Clone)]
pub enum Kind {
    /// A tool is about to run.
    Tool(Action),
    /// Claude Code is about to start an agent, and gate's module asks first.
    Spawn(Spawn),
    /// These files, as absolute paths, have just been edited.
    Edited(Vec<PathBuf>),
    /// The workflow of this call now runs under this id.
    WorkflowStarted {
        run: String,
    },
    AgentStart,
    AgentStop {
        transcript: Option<PathBuf>,
        last_message: String,
    },
    /// The turn ends. `waiting` is set while background agents or workflows still run.
    Stop {
        waiting: bool,
    },
    /// `env_file` is a script that the session's shell children will source.
    SessionStart {
        env_file: Option<PathBuf>,
    },
    SessionEnd,
    Interrupt,
    SettingsChanged(PathBuf),
    /// A prompt, which may come from a person, a schedule or a finished task.
    Prompt(String),
    /// A slash command. For one that the model may not invoke, this proves that a person typed it.
    SlashCommand {
        name: String,
        args: String,
    },
    PreCommit,
}

#[derive(Debug, Clone)]
pub enum Action {
    Launch(Request),
    Workflow(Workflow),
    Edit(Vec<Edit>),
    Read(PathBuf),
    Shell(String),
    /// A prompt that the host will submit later.
    Schedule(String),
    /// A tool that gate has no rule for.
    Other,
}

impl Action {
    /// The call without what a model may word differently when it tries again, such as its description.
    pub fn identity(&self) -> String {
        let identity = match self {
            Self::Launch(Request::Agent {
                agent_type,
                model,
                tier,
                prompt,
            }) => {
                json!(["agent", agent_type, model, tier, prompt])
            }
            Self::Launch(Request::Skill(name)) => json!(["skill", name]),
            Self::Launch(Request::Resume(agent)) => json!(["resume", agent]),
            Self::Workflow(call) => json!([
                "workflow",
                call.name,
                call.script_path.as_ref().map(|path| path.to_string_lossy()),
                call.script
            ]),
            Self::Edit(edits) => edits
                .iter()
                .map(|edit| json!([edit.path.to_string_lossy(), edit.change.digest()]))
                .collect(),
            Self::Read(file) => json!(["read", file.to_string_lossy()]),
            Self::Shell(command) => json!(["shell", command.trim()]),
            Self::Schedule(_) | Self::Other => json!(null),
        };
        identity.to_string()
    }
}

/// A call that starts one agent, or may.
#[derive(Debug, Clone)]
pub enum Request {
    /// `tier` is Droid's `complexity`.
    Agent {
        agent_type: Option<String>,
        model: Option<String>,
        tier: Option<String>,
        prompt: String,
    },
    /// Starts an agent only if the skill's definition says `context: fork`.
    Skill(String),
    /// A message to this agent, which starts it again if it has finished.
    Resume(String),
}

#[derive(Debug, Clone, Default)]
pub struct Workflow {
    pub script: Option<String>,
    pub script_path: Option<PathBuf>,
    pub name: Option<String>,
}

#[derive(Debug, Clone)]
pub struct Spawn {
    pub agent_type: String,
    pub model: Option<String>,
    pub resumed: bool,
    /// The workflow run's id and the agent's number in it.
    pub workflow: Option<(String, u64)>,
    /// The round of a pause, and the label that the person chose in it.
    pub answer: Option<(u64, String)>,
}

#[derive(Debug, Clone)]
pub struct Edit {
    /// Absolute, but with its symbolic links and `..` still in it.
    pub path: PathBuf,
    pub change: Change,
}

#[derive(Debug, Clone)]
pub enum Change {
    Content(String),
    Replacements(Vec<Replacement>),
    /// A patch or a notebook cell, kept only to tell one call from another.
    Opaque(std::rc::Rc<str>),
}

#[derive(Debug, Clone)]
pub struct Replacement {
    pub old: String,
    pub new: String,
    pub all: bool,
}

impl Change {
    fn digest(&self) -> String {
        match self {
            Self::Content(content) => digest(["content", content]),
            Self::Replacements(all) => digest(all.iter().flat_map(|one| {
                [
                    one.old.as_str(),
                    &one.new,
                    if one.all { "all" } else { "one" },
                ]
            })),
            Self::Opaque(call) => digest(["opaque", call]),
        }
    }

    /// The file's text after this change, if that can be worked out.
    pub fn applied_to(&self, before: &str) -> Option<String> {
        match self {
            Self::Content(content) => Some(content.clone()),
            Self::Replacements(replacements) => replacements.iter().try_fold(
                before.replace("\r\n", "\n"),
                |text, Replacement { old, new, all }| {
                    let old = old.replace("\r\n", "\n");
                    let found = if old.is_empty() {
                        text.is_empty()
                    } else {
                        text.contains(&old)
                    };
                    found.then(|| text.replacen(&old, new, if *all { usize::MAX } else { 1 }))
                },
            ),
            Self::Opaque(_) => None,
        }
    }
}
