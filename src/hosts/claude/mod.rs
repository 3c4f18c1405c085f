//! Claude Code.

mod cli;
mod install;
mod usage;
mod worker;

mod library;
mod transcript;

pub use self::library::{forked_skill, saved_workflows};
pub use self::transcript::{agent_transcript, is_in_workflow_run};
use super::definition::loose;
use super::json::Object;
use super::{Adapter, Caller, Child};
use crate::domain::event::{Event, Host, Kind};
use crate::domain::model::{Model, Origin};
use crate::sys::env;

/// The agent type of a workflow's agents, unless the script names another.
pub const WORKFLOW_AGENT: &str = "workflow-subagent";

/// The names that the Agent tool accepts, and the variable that remaps each.
pub const ALIASES: [(&str, &str); 4] = [
    ("haiku", "ANTHROPIC_DEFAULT_HAIKU_MODEL"),
    ("sonnet", "ANTHROPIC_DEFAULT_SONNET_MODEL"),
    ("opus", "ANTHROPIC_DEFAULT_OPUS_MODEL"),
    ("fable", "ANTHROPIC_DEFAULT_FABLE_MODEL"),
];

const SUBAGENT_MODEL: &str = "CLAUDE_CODE_SUBAGENT_MODEL";
const WORKFLOW_MODEL: &str = "CLAUDE_CODE_WORKFLOW_SUBAGENT_MODEL";

pub struct Claude;

impl Adapter for Claude {
    fn default_agent_type(&self) -> &'static str {
        "general-purpose"
    }

    fn recorded_model(&self, event: &Event) -> Option<String> {
        transcript::caller_model(event)
    }

    fn child_model(&self, event: &Event, child: Child<'_>, caller: Caller<'_>) -> Option<Model> {
        let agent_type = child.agent_type.unwrap_or(self.default_agent_type());
        let inherited = || Some(Model::new(caller()?, Origin::Inherited));
        let chosen = |name: &str, origin| {
            if name.eq_ignore_ascii_case("inherit") {
                inherited()
            } else {
                Some(Model::new(remapped(name), origin))
            }
        };
        if loose(agent_type) == "fork" {
            return inherited();
        }
        if let Some((name, variable)) = forced_model(child.in_workflow) {
            return chosen(&name, Origin::Setting(variable));
        }
        if let Some(name) = child.model {
            return chosen(name, Origin::Call);
        }
        let by_default = || match env::text(SUBAGENT_MODEL) {
            Some(name) => chosen(&name, Origin::Setting(SUBAGENT_MODEL)),
            None => inherited(),
        };
        if agent_type == WORKFLOW_AGENT || (child.in_workflow && child.agent_type.is_none()) {
            return by_default();
        }
        if let Some(definition) = library::agent(&event.cwd, agent_type) {
            let pin = definition.field("model");
            return pin.map_or_else(by_default, |name| {
                chosen(&name, Origin::Definition(definition.file))
            });
        }
        match loose(agent_type).as_str() {
            "generalpurpose" | "claude" => by_default(),
            "explore" if caller()?.contains("fable") => chosen("opus", Origin::BuiltIn),
            "explore" | "plan" => inherited(),
            "statuslinesetup" => chosen("sonnet", Origin::BuiltIn),
            _ => None,
        }
    }

    fn can_set_model(&self, event: &Event, model: &str) -> bool {
        matches!(event.kind, Kind::Spawn(_)) || ALIASES.iter().any(|(alias, _)| *alias == model)
    }

    fn recorded_depth(&self, event: &Event) -> Option<u64> {
        transcript::depth(event)
    }
}

/// The model that overrides every pin, and the variable that says so.
fn forced_model(in_workflow: bool) -> Option<(String, &'static str)> {
    let from = |variable, applies: bool| Some((env::text(variable).filter(|_| applies)?, variable));
    from(WORKFLOW_MODEL, in_workflow).or_else(|| {
        from(
            SUBAGENT_MODEL,
            env::flag("CLAUDE_CODE_SUBAGENT_MODEL_FORCE"),
        )
    })
}

/// The model that a name stands for, once the user's alias variables have had their say.
pub fn remapped(name: &str) -> String {
    let alias = name.trim_end_matches("[1m]");
    let variable = ALIASES
        .iter()
        .find(|(known, _)| known.eq_ignore_ascii_case(alias));
    variable
        .and_then(|(_, variable)| env::text(variable))
        .unwrap_or_else(|| name.to_owned())
}

/// A prompt holds only with a person at the client, in a mode that shows prompts.
pub(super) fn can_ask(payload: &Object<'_>) -> bool {
    let skips_prompts = matches!(
        payload.text("permission_mode").as_deref(),
        Some("bypassPermissions" | "dontAsk")
    );
    let headless = match env::text("CLAUDE_CODE_SESSION_ATTENDED") {
        Some(attended) => attended == "0",
        None => env::text("CLAUDE_CODE_ENTRYPOINT").is_some_and(|entry| entry.starts_with("sdk")),
    };
    !skips_prompts && !headless
}

/// Whether gate's module will see this session's workflow agents. A client that sends the model is new enough.
pub fn has_module(event: &Event) -> bool {
    let registered = || {
        Host::Claude
            .user_folder()
            .join("skills/gate/hooks")
            .is_dir()
    };
    event.model.is_some() && (env::raw("CLAUDE_PLUGIN_ROOT").is_some() || registered())
}

pub static TABLE: super::Table = super::Table {
    name: "claude",
    title: "Claude Code",
    folder: ".claude",
    moved_by: super::table::MovedBy::Folder("CLAUDE_CONFIG_DIR"),
    markers: &["CLAUDECODE", "AI_AGENT", "CLAUDE_CODE_SESSION_ID"],
    session_variable: "CLAUDE_CODE_SESSION_ID",
    can: crate::domain::host::Capabilities {
        chat_commands: true,
        reports_typed_commands: true,
        call_ids: true,
        sees_subagents: true,
        workflows: true,
        backgrounds_slow_commands: true,
        reloads_settings: true,
        ..crate::domain::host::Capabilities::NONE
    },
    cli: cli::CLI,
    install: install::INSTALL,
    usage: usage::USAGE,
    worker: worker::WORKER,
};
