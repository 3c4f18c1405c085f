//! The payloads and replies that only Claude Code has.

use std::path::Path;

use serde_json::{Map, Value, json};

use super::models::WORKFLOW_AGENT;
use crate::domain::event::{Agent, Event, Kind, ModelRequest, Spawn};
use crate::domain::text::{printable, shell_word};
use crate::domain::time::Time;
use crate::domain::tool_call::{Request, ToolCall, Workflow};
use crate::domain::usage::PlanWindow;
use crate::domain::verdict::{Reply, Verdict};
use crate::git::Repo;
use crate::hosts::json::Object;
use crate::hosts::payload::Payload;
use crate::hosts::reply;
use crate::hosts::tools::path_at;
use crate::sys::env;

/// The event that gate's module sends before an agent starts.
const SPAWN: &str = "AgentSpawn";

/// The event that gate's module sends before each request to the model.
const REQUEST: &str = "ModelRequest";

pub fn decode(payload: &Payload<'_>) -> Option<Event> {
    if payload.event_name == SPAWN {
        return Some(spawn_event(payload));
    }
    let mut event = payload.event(kind(payload)?);
    event.can_ask = payload.event_name == "PreToolUse" && can_ask(payload);
    // Typing it twice is two undos, though two hooks that see one prompt make one.
    if matches!(&event.kind, Kind::SlashCommand { name, .. } if name == "gate:undo") {
        event.call = payload.fields.name("prompt_id");
    }
    if payload.fields.raw("background_tasks").is_some() {
        event.has_background_calls = Some(!payload.fields.objects("background_tasks").is_empty());
    }
    if let Some(agent) = &mut event.agent {
        agent.has_workflow_type = agent.agent_type == WORKFLOW_AGENT;
    }
    Some(event)
}

fn kind(payload: &Payload<'_>) -> Option<Kind> {
    let mut kind = match payload.event_name.as_str() {
        "PreSkillShellCommand" => Kind::Tool(payload.tool_call()),
        REQUEST => Kind::Request(model_request(payload)),
        "ConfigChange" => Kind::SettingsChanged(payload.path("file_path")?),
        "UserPromptExpansion" => slash_command(payload)?,
        _ => payload.common_kind()?,
    };
    match &mut kind {
        Kind::Stop { waiting } => {
            let tasks = payload.fields.objects("background_tasks");
            *waiting = tasks.iter().any(is_running_agent);
        }
        Kind::ToolDone(result) if matches!(result.call, ToolCall::Workflow(_)) => {
            result.workflow_run = payload.fields.object("tool_response").name("runId");
        }
        Kind::Prompt {
            text,
            finished_call,
        } => *finished_call = finished_call_in(text),
        _ => {}
    }
    Some(kind)
}

/// A command that fails comes as an event of its own, but one that is moved to the background reports at once.
pub fn command_succeeded(payload: &Payload<'_>) -> Option<bool> {
    if payload.text("tool_name") != "Bash" {
        return None;
    }
    if payload.event_name == "PostToolUseFailure" {
        let has_exited = payload.text("error").starts_with("Exit code");
        return if has_exited { Some(false) } else { None };
    }
    let response = payload.fields.object("tool_response");
    if response.flag("interrupted")
        || response.name("backgroundTaskId").is_some()
        || payload
            .fields
            .object("tool_input")
            .flag("run_in_background")
    {
        return None;
    }
    // Such as "No matches found": the client takes exit code 1 of `grep`, `diff` or `test` for no error.
    Some(response.name("returnCodeInterpretation").is_none())
}

/// A command that is slow may be moved to the background without having asked for that.
pub fn continues_in_background(payload: &Payload<'_>) -> bool {
    let response = payload.fields.object("tool_response");
    payload.event_name == "PostToolUse"
        && (payload.text("tool_name") == "Monitor"
            || payload
                .fields
                .object("tool_input")
                .flag("run_in_background")
            || response.name("backgroundTaskId").is_some())
}

/// A finished background task reaches the model as a prompt, which names the call that started it.
fn finished_call_in(prompt: &str) -> Option<String> {
    let (_, rest) = prompt.split_once("<tool-use-id>")?;
    let (id, _) = rest.split_once('<')?;
    Some(id.to_owned())
}

fn slash_command(payload: &Payload<'_>) -> Option<Kind> {
    let name = payload.text("command_name");
    // An agent can write a project command whose name looks like a plugin's. Its source gives it away.
    if name.starts_with("gate:")
        && let Some(source) = payload.fields.name("command_source")
        && source != "plugin"
    {
        return None;
    }
    let args = payload.text("command_args");
    Some(Kind::SlashCommand { name, args })
}

/// A background shell, such as a development server, is nothing that the session waits for.
fn is_running_agent(task: &Object<'_>) -> bool {
    let kind = task.name("type").unwrap_or_default();
    if ["shell", "bash", "monitor"]
        .iter()
        .any(|word| kind.contains(word))
    {
        return false;
    }
    matches!(
        task.name("status").as_deref(),
        None | Some("running" | "pending")
    )
}

/// A question holds only with a person at the client, in a mode that shows prompts.
fn can_ask(payload: &Payload<'_>) -> bool {
    let mode = payload.text("permission_mode");
    if mode == "bypassPermissions" || mode == "dontAsk" {
        return false;
    }
    if let Some(attended) = env::text("CLAUDE_CODE_SESSION_ATTENDED") {
        return attended != "0";
    }
    let entry_point = env::text("CLAUDE_CODE_ENTRYPOINT").unwrap_or_default();
    !entry_point.starts_with("sdk")
}

fn model_request(payload: &Payload<'_>) -> ModelRequest {
    let mut plan = Vec::new();
    for limit in payload.fields.objects("rateLimits") {
        let Some(percent) = limit.get("percentUsed") else {
            continue;
        };
        let kind = limit.text("kind").unwrap_or_default();
        let seconds = limit.get("resetsAt").map(Time::from_seconds);
        plan.push(PlanWindow {
            name: kind.replace("five_", "5-").replace("seven_", "7-"),
            percent,
            resets: seconds.or_else(|| limit.get("resetsAt")),
        });
    }
    ModelRequest {
        cost: payload.fields.object("cost").get("usd"),
        plan,
    }
}

fn spawn_event(payload: &Payload<'_>) -> Event {
    let fields = payload.fields.object("spawn");
    let workflow = fields.object("workflow");
    let answer = payload.fields.object("answer");
    let mut spawn = Spawn {
        agent_type: fields.name("subagentType"),
        model: fields.name("model"),
        resumed: fields.object("resume").name("agentId").is_some(),
        workflow: workflow.name("runId").zip(workflow.get("agentIndex")),
        answer: None,
    };
    if fields.flag("fork") {
        spawn.agent_type = Some("fork".to_owned());
    }
    if let Some(round) = answer.get("round") {
        spawn.answer = Some((round, answer.text("choice").unwrap_or_default()));
    }
    let mut event = payload.event(Kind::Spawn(spawn));
    event.model = fields.name("parentModel");
    event.call = fields.name("tool_use_id");
    if let Some(id) = fields.name("parentAgentId") {
        event.agent = Some(Agent {
            id,
            agent_type: String::new(),
            has_workflow_type: false,
        });
    }
    event
}

pub fn special_tool(name: &str, input: &Object<'_>, cwd: &Path) -> Option<ToolCall> {
    match name {
        "Workflow" => Some(ToolCall::Workflow(Workflow {
            script: input
                .text("script")
                .filter(|script| !script.trim().is_empty()),
            script_path: path_at(input, "scriptPath", cwd),
            name: input.name("name"),
        })),
        "Skill" => Some(ToolCall::Launch(Request::Skill(input.name("skill")?))),
        "SendMessage" => message_to_agent(input),
        "ExitWorktree" => worktree_removal(input, cwd),
        _ => None,
    }
}

fn message_to_agent(input: &Object<'_>) -> Option<ToolCall> {
    if input
        .name("recipient_kind")
        .is_some_and(|kind| kind != "agent")
    {
        return None;
    }
    let agent = input.name("recipient").or_else(|| input.name("to"))?;
    Some(ToolCall::Launch(Request::Resume(agent)))
}

/// Without `discard_changes`, the client itself refuses to remove a worktree that holds work.
fn worktree_removal(input: &Object<'_>, cwd: &Path) -> Option<ToolCall> {
    if input.name("action")? != "remove" || !input.flag("discard_changes") {
        return None;
    }
    let worktree = Repo::around(cwd)?.root;
    let name = worktree.to_string_lossy();
    let command = format!("git worktree remove --force {}", shell_word(&name));
    Some(ToolCall::Shell(command))
}

pub fn encode(payload: &Payload<'_>, reply: &Reply) -> Option<String> {
    if payload.event_name == SPAWN || payload.event_name == REQUEST {
        return reply::to_line(for_module(reply));
    }
    reply::to_line(reply::common(payload, reply))
}

fn for_module(reply: &Reply) -> Map<String, Value> {
    let mut fields = Map::new();
    match &reply.verdict {
        Verdict::Pass | Verdict::Rewrite(_) => {}
        Verdict::Downgrade(model) => reply::set(&mut fields, "model", model),
        Verdict::Pause {
            round,
            question,
            options,
        } => {
            let ask = json!({"round": round, "question": printable(question), "options": options});
            fields.insert("ask".into(), ask);
        }
        Verdict::Ask | Verdict::Deny => reply::set(&mut fields, "deny", &reply.reason),
        Verdict::Halt(reason) => reply::set(&mut fields, "deny", reason),
    }
    fields
}
