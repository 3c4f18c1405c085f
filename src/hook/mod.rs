//! Answers one event: gathers the facts that it needs, asks the policy, spends an exception, and records the outcome.

mod agents;
mod command;
mod commit;
mod context;
mod exceptions;
mod explain;
mod fan_out;
mod halt;
mod launch;
mod loops;
mod partial;
mod paths;
mod plan;
mod refusal;
mod session;
mod settings;
mod tool;
mod workflow;
mod world;

pub use self::context::Context;
pub use self::explain::{Explanation, Topic, explain};
use crate::domain::event::Kind;
use crate::domain::verdict::{Reply, Verdict};

pub fn respond(cx: &Context<'_>) -> Reply {
    let verdict = match &cx.event.kind {
        Kind::Tool(action) => tool::judge(cx, action),
        Kind::Spawn(spawn) => fan_out::judge_spawn(cx, spawn),
        Kind::SettingsChanged(file) => settings::judge(cx, file),
        Kind::PreCommit => commit::judge(cx),
        Kind::Stop { waiting: true } => loops::at_stop(cx, true).unwrap_or_default(),
        Kind::Stop { waiting: false } => match partial::at_stop(cx) {
            Verdict::Pass => loops::at_stop(cx, false).unwrap_or_default(),
            held => held,
        },
        Kind::Prompt(_) | Kind::SlashCommand { .. } => loops::typed(cx).unwrap_or_default(),
        _ => Verdict::Pass,
    };
    observe(cx);
    loops::observe(cx);
    cx.reply(verdict)
}

/// The events that gate learns from, and has no say in.
fn observe(cx: &Context<'_>) {
    match &cx.event.kind {
        Kind::WorkflowStarted { run } => fan_out::name_run(cx, run),
        Kind::AgentStart => agents::start(cx),
        Kind::AgentStop { transcript, .. } => agents::stop(cx, transcript.as_deref()),
        Kind::Prompt(prompt) => partial::at_prompt(cx, prompt),
        Kind::SlashCommand { name, .. } => launch::count_typed_skill(cx, name),
        Kind::SessionStart { env_file } => session::start(cx, env_file.as_deref()),
        Kind::Stop { waiting: false } | Kind::SessionEnd => agents::settle(cx),
        _ => {}
    }
}
