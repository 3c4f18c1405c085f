//! A call that an agent makes to one of its tools, in the same form for every host.

use std::path::PathBuf;
use std::rc::Rc;

use serde_json::{Value, json};

use super::text::digest;

/// Every path in it is absolute, but may still hold symbolic links and `..`.
#[derive(Debug, Clone)]
pub enum ToolCall {
    Launch(Request),
    Workflow(Workflow),
    Edit(Vec<Edit>),
    Read(PathBuf),
    /// A search that shows the matching lines of the files at `path`.
    Search {
        path: PathBuf,
        globs: Vec<String>,
    },
    Shell(String),
    Mcp(McpCall),
    /// A prompt that the host will submit later.
    Schedule(String),
    /// A tool that gate has no rule for.
    Other,
}

impl ToolCall {
    /// For traces. It holds none of the call's text.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Launch(_) => "launch",
            Self::Workflow(_) => "workflow",
            Self::Edit(_) => "edit",
            Self::Read(_) => "read",
            Self::Search { .. } => "search",
            Self::Shell(_) => "shell command",
            Self::Mcp(_) => "MCP call",
            Self::Schedule(_) => "scheduled prompt",
            Self::Other => "other tool",
        }
    }

    /// The call without what a model may word differently when it tries again, such as its description.
    pub fn identity(&self) -> String {
        let identity = match self {
            Self::Launch(Request::Agent {
                agent_type,
                model,
                tier,
                prompt,
            }) => json!(["agent", agent_type, model, tier, prompt]),
            Self::Launch(Request::Skill(name)) => json!(["skill", name]),
            Self::Launch(Request::Resume(agent)) => json!(["resume", agent]),
            Self::Workflow(call) => {
                let path = call.script_path.as_ref().map(|path| path.to_string_lossy());
                json!(["workflow", call.name, path, call.script])
            }
            Self::Edit(edits) => edits.iter().map(Edit::identity).collect(),
            Self::Read(file) => json!(["read", file.to_string_lossy()]),
            Self::Search { path, globs } => json!(["search", path.to_string_lossy(), globs]),
            Self::Shell(command) => json!(["shell", command.trim()]),
            Self::Mcp(call) => json!(["mcp", call.tool, call.input_digest]),
            Self::Schedule(_) | Self::Other => json!(null),
        };
        identity.to_string()
    }
}

/// A call that starts one agent, or may.
#[derive(Debug, Clone)]
pub enum Request {
    /// `tier` is a level of effort by which some hosts choose the model.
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

/// What the name and the arguments of an MCP tool show that it will do.
#[derive(Debug, Clone, Default)]
pub struct McpCall {
    pub tool: String,
    pub input_digest: String,
    pub files: Vec<(FileUse, PathBuf)>,
    pub command: Option<String>,
    /// False if the command may be in another language, such as SQL.
    pub is_shell: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileUse {
    Read,
    Write,
    Move,
    Delete,
}

#[derive(Debug, Clone)]
pub struct Edit {
    pub path: PathBuf,
    pub text: NewText,
}

/// What an edit says about the file's new text.
#[derive(Debug, Clone)]
pub enum NewText {
    Whole(String),
    Replacements(Vec<Replacement>),
    /// A patch or a notebook cell, kept only to tell one call from another.
    Opaque(Rc<str>),
}

#[derive(Debug, Clone)]
pub struct Replacement {
    pub old: String,
    pub new: String,
    pub all: bool,
}

impl Edit {
    /// An edit of which only the path is known.
    pub fn of(path: PathBuf) -> Self {
        let text = NewText::Opaque("".into());
        Self { path, text }
    }

    fn identity(&self) -> Value {
        json!([self.path.to_string_lossy(), self.text.digest()])
    }
}

impl NewText {
    fn digest(&self) -> String {
        match self {
            Self::Whole(content) => digest(["content", content]),
            Self::Opaque(call) => digest(["opaque", call]),
            Self::Replacements(replacements) => {
                let mut parts = Vec::new();
                for Replacement { old, new, all } in replacements {
                    parts.extend([old.as_str(), new, if *all { "all" } else { "one" }]);
                }
                digest(parts)
            }
        }
    }

    /// The file's text after the edit, if that can be worked out.
    pub fn applied_to(&self, before: &str) -> Option<String> {
        match self {
            Self::Whole(content) => Some(content.clone()),
            Self::Opaque(_) => None,
            Self::Replacements(replacements) => {
                let mut text = before.replace("\r\n", "\n");
                for replacement in replacements {
                    text = replacement.applied_to(&text)?;
                }
                Some(text)
            }
        }
    }
}

impl Replacement {
    fn applied_to(&self, text: &str) -> Option<String> {
        let old = self.old.replace("\r\n", "\n");
        // An empty `old` is how a tool creates a file.
        if !text.contains(&old) || (old.is_empty() && !text.is_empty()) {
            return None;
        }
        if self.all {
            Some(text.replace(&old, &self.new))
        } else {
            Some(text.replacen(&old, &self.new, 1))
        }
    }
}
