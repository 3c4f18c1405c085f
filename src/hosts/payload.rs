//! A hook's payload, read as an [`Event`].

use std::path::{Path, PathBuf};

use super::json::Object;
use crate::domain::event::{
    Action, Agent, Change, Edit, Event, Host, Kind, Replacement, Request, Spawn, Workflow,
};
use crate::domain::patch;
use crate::sys::env;

pub struct Payload<'a> {
    pub(super) host: Host,
    pub(super) fields: Object<'a>,
}

impl<'a> Payload<'a> {
    pub fn parse(host: Host, json: &'a str) -> Option<Self> {
        Some(Self {
            host,
            fields: Object::parse(json)?,
        })
    }

    /// The tool's input, as it was sent.
    pub fn input(&self) -> &'a str {
        self.fields.raw("tool_input").unwrap_or_default()
    }

    pub(super) fn name(&self) -> String {
        self.fields.text("hook_event_name").unwrap_or_default()
    }

    /// `None` for an event that gate has nothing to do with.
    pub fn event(&self) -> Option<Event> {
        let fields = &self.fields;
        let cwd = fields
            .text("cwd")
            .map(PathBuf::from)
            .filter(|cwd| cwd.has_root());
        let cwd = cwd
            .or_else(|| env::cwd().ok())
            .unwrap_or_else(|| "/".into());
        let (name, spawn) = (self.name(), fields.object("spawn"));
        let kind = self.kind(&name, &cwd)?;
        let agent_id = fields
            .name("agent_id")
            .or_else(|| spawn.name("parentAgentId"));
        let agent_type = fields.name("agent_type");
        let is_about_agent =
            matches!(kind, Kind::AgentStart | Kind::AgentStop { .. }) && agent_type.is_some();
        Some(Event {
            host: self.host,
            session: fields.text("session_id").unwrap_or_default(),
            transcript: path(fields, "transcript_path", &cwd),
            model: fields.name("model").or_else(|| spawn.name("parentModel")),
            agent: (agent_id.is_some() || is_about_agent).then(|| Agent {
                id: agent_id.unwrap_or_default(),
                agent_type: agent_type.unwrap_or_default(),
            }),
            // Codex shows a patch that is sent through its shell twice, and the second names the first.
            call: fields
                .name("parent_tool_use_id")
                .or(fields.name("tool_use_id"))
                .or(spawn.name("tool_use_id")),
            can_ask: self.host == Host::Claude
                && name == "PreToolUse"
                && super::claude::can_ask(fields),
            cwd,
            kind,
        })
    }

    fn kind(&self, name: &str, cwd: &Path) -> Option<Kind> {
        let fields = &self.fields;
        let text = |key| fields.text(key).unwrap_or_default();
        Some(match name {
            "PreToolUse" | "PreSkillShellCommand" => {
                Kind::Tool(self.action(cwd).unwrap_or(Action::Other))
            }
            "PostToolUse" => match self.action(cwd)? {
                Action::Edit(edits) => {
                    Kind::Edited(edits.into_iter().map(|edit| edit.path).collect())
                }
                Action::Workflow(_) => Kind::WorkflowStarted {
                    run: fields.object("tool_response").name("runId")?,
                },
                _ => return None,
            },
            "AgentSpawn" => Kind::Spawn(spawn(fields)),
            "SubagentStart" => Kind::AgentStart,
            "SubagentStop" => Kind::AgentStop {
                transcript: path(fields, "agent_transcript_path", cwd),
                last_message: text("last_assistant_message"),
            },
            "Stop" => Kind::Stop {
                waiting: fields
                    .objects("background_tasks")
                    .iter()
                    .any(is_running_agent),
            },
            "SessionStart" => Kind::SessionStart {
                env_file: path(fields, "CLAUDE_ENV_FILE", cwd)
                    .or_else(|| env::path("CLAUDE_ENV_FILE")),
            },
            "SessionEnd" => Kind::SessionEnd,
            "Interrupt" => Kind::Interrupt,
            "ConfigChange" => Kind::SettingsChanged(path(fields, "file_path", cwd)?),
            "UserPromptSubmit" => Kind::Prompt(text("prompt")),
            "UserPromptExpansion" => {
                // An agent can write a project command whose name looks like a plugin's. Its source gives it away.
                let is_plugins = fields
                    .name("command_source")
                    .is_none_or(|source| source == "plugin");
                let name = Some(text("command_name"))
                    .filter(|name| is_plugins || !name.starts_with("gate:"))?;
                Kind::SlashCommand {
                    name,
                    args: text("command_args"),
                }
            }
            "PreCommit" => Kind::PreCommit,
            _ => return None,
        })
    }

    fn action(&self, cwd: &Path) -> Option<Action> {
        let (tool, input) = (
            self.fields.text("tool_name")?,
            self.fields.object("tool_input"),
        );
        let edit = |key, change| {
            Some(Action::Edit(vec![Edit {
                path: path(&input, key, cwd)?,
                change,
            }]))
        };
        let replacements =
            |edits: &[Object<'_>]| Change::Replacements(edits.iter().map(replacement).collect());
        match tool.as_str() {
            "Bash" | "Monitor" | "Execute" => input.text("command").map(Action::Shell),
            "Read" => path(&input, "file_path", cwd).map(Action::Read),
            "Grep" if input.name("output_mode").as_deref() == Some("content") => {
                path(&input, "path", cwd).map(Action::Read)
            }
            "Write" | "Create" => edit(
                "file_path",
                Change::Content(input.text("content").unwrap_or_default()),
            ),
            "Edit" => edit("file_path", replacements(std::slice::from_ref(&input))),
            "MultiEdit" => edit("file_path", replacements(&input.objects("edits"))),
            "NotebookEdit" => edit("notebook_path", Change::Opaque(self.input().into())),
            "ApplyPatch" | "apply_patch" => {
                let text = input.text("input").or_else(|| input.text("command"))?;
                let change = Change::Opaque(text.as_str().into());
                let edit = |file| Edit {
                    path: cwd.join(file),
                    change: change.clone(),
                };
                Some(Action::Edit(
                    patch::paths(&text).into_iter().map(edit).collect(),
                ))
            }
            "Workflow" => Some(Action::Workflow(Workflow {
                script: input
                    .text("script")
                    .filter(|script| !script.trim().is_empty()),
                script_path: path(&input, "scriptPath", cwd),
                name: input.name("name"),
            })),
            "Skill" if self.host == Host::Claude => {
                input.name("skill").map(Request::Skill).map(Action::Launch)
            }
            "SendMessage"
                if input
                    .name("recipient_kind")
                    .is_none_or(|kind| kind == "agent") =>
            {
                input
                    .name("recipient")
                    .or_else(|| input.name("to"))
                    .map(Request::Resume)
                    .map(Action::Launch)
            }
            "CronCreate" | "ScheduleWakeup" => input.text("prompt").map(Action::Schedule),
            tool if matches!(tool, "Agent" | "Task") || tool.ends_with("spawn_agent") => {
                Some(Action::Launch(Request::Agent {
                    agent_type: input
                        .name("subagent_type")
                        .or_else(|| input.name("agent_type")),
                    model: input.name("model"),
                    tier: input.name("complexity"),
                    prompt: input
                        .text("prompt")
                        .or_else(|| input.text("message"))
                        .unwrap_or_default(),
                }))
            }
            _ => None,
        }
    }
}

fn path(object: &Object<'_>, key: &str, cwd: &Path) -> Option<PathBuf> {
    object
        .text(key)
        .filter(|path| !path.is_empty())
        .map(|path| cwd.join(env::expand_home(path.into())))
}

fn replacement(edit: &Object<'_>) -> Replacement {
    let either = |claude, droid| {
        edit.text(claude)
            .or_else(|| edit.text(droid))
            .unwrap_or_default()
    };
    let all = edit.flag("replace_all") || edit.flag("change_all");
    Replacement {
        old: either("old_string", "old_str"),
        new: either("new_string", "new_str"),
        all,
    }
}

fn spawn(fields: &Object<'_>) -> Spawn {
    let (spawn, answer) = (fields.object("spawn"), fields.object("answer"));
    let workflow = spawn.object("workflow");
    Spawn {
        agent_type: if spawn.flag("fork") {
            "fork".to_owned()
        } else {
            spawn.name("subagentType").unwrap_or_default()
        },
        model: spawn.name("model"),
        resumed: spawn.object("resume").name("agentId").is_some(),
        workflow: workflow.name("runId").zip(workflow.get("agentIndex")),
        answer: answer
            .get("round")
            .map(|round| (round, answer.text("choice").unwrap_or_default())),
    }
}

/// A background shell, such as a development server, is nothing that the session waits for.
fn is_running_agent(task: &Object<'_>) -> bool {
    let is_shell = task.name("type").is_some_and(|kind| {
        ["shell", "bash", "monitor"]
            .iter()
            .any(|s| kind.contains(s))
    });
    !is_shell
        && task
            .name("status")
            .is_none_or(|status| status == "running" || status == "pending")
}
