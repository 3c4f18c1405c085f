//! The commands that a person types in Claude Code's chat. The hook carries them out, and the model never sees them.

use anyhow::{Context, Result};
use clap::Parser;

use super::{approve, grant, status};
use crate::domain::event::{Event, Host, Kind};
use crate::domain::grant::Call;
use crate::domain::marker;
use crate::domain::verdict::{Reply, Verdict};
use crate::store::session::Session;
use crate::sys::env;

/// Claude Code gives these markers to its hooks too. Any other came from whoever started the client.
const SET_FOR_HOOKS: [&str; 3] = ["CLAUDECODE", "AI_AGENT", "CLAUDE_CODE_SESSION_ID"];

#[derive(Parser)]
#[command(multicall = true, color = clap::ColorChoice::Never)]
enum Command {
    #[command(name = "gate:grant")]
    Grant(grant::Args),
    #[command(name = "gate:approve")]
    Approve(approve::Args),
}

/// `None` unless the event is one of gate's own commands.
pub fn respond(event: &Event) -> Option<Reply> {
    let Kind::SlashCommand { name, args } = &event.kind else {
        return None;
    };
    if event.host == Host::Claude && name == "gate:status" {
        return Some(Verdict::Deny(status::lines(&event.cwd).join("\n")).into());
    }
    if event.host != Host::Claude
        || event.agent.is_some()
        || !["gate:grant", "gate:approve"].contains(&name.as_str())
    {
        return None;
    }
    if let Some(marker) = marker::AGENT
        .iter()
        .find(|name| !SET_FOR_HOOKS.contains(name) && env::flag(name))
    {
        let refusal = format!(
            "gate: /{name} is for a human, and {marker} says that an agent started this session; \
             ask the user to type it in their own"
        );
        return Some(Verdict::Deny(refusal).into());
    }
    // A hook that is installed twice sees the command twice, and must not mint two grants.
    let once = Session::new(&event.session).mark(&format!(
        "{name} {args} {}",
        event.call.as_deref().unwrap_or_default()
    ));
    if !args.trim().is_empty() && !once.is_first_within(Call::MOMENT) {
        return Some(Verdict::Deny(format!("gate has just handled /{name} {args}")).into());
    }
    let outcome = carry_out(name, args).unwrap_or_else(|error| format!("gate: {error:#}"));
    Some(Verdict::Deny(outcome).into())
}

fn carry_out(name: &str, args: &str) -> Result<String> {
    let words = shlex::split(args).context("a quote is not closed")?;
    match Command::try_parse_from(std::iter::once(name.to_owned()).chain(words))? {
        Command::Grant(args) => grant::mint(&args),
        Command::Approve(args) => approve::carry_out(&args),
    }
}
