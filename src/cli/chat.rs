//! The commands that a person types in the host's chat. The hook carries them out, and the model never sees them.

use anyhow::{Context, Result};
use clap::Parser;

use super::{approve, grant, status, undo};
use crate::domain::event::{Event, Kind};
use crate::domain::grant::Call;
use crate::domain::verdict::Reply;
use crate::hosts::{Host, caller};
use crate::store::session::Session;

#[derive(Parser)]
#[command(multicall = true, color = clap::ColorChoice::Never)]
enum Command {
    #[command(name = "gate:grant")]
    Grant(grant::Args),
    #[command(name = "gate:approve")]
    Approve(approve::Args),
    #[command(name = "gate:undo")]
    Undo(undo::Args),
}

/// `None` unless the event is one of gate's own commands. The answer is shown as the reason for blocking the command.
pub fn respond(host: Host, event: &Event) -> Option<Reply> {
    let Kind::SlashCommand { name, args } = &event.kind else {
        return None;
    };
    if !event.can.chat_commands {
        return None;
    }
    let answer = match name.as_str() {
        "gate:status" => status::lines(&event.cwd).join("\n"),
        "gate:grant" | "gate:approve" | "gate:undo" if event.agent.is_none() => {
            permit(host, event, name, args)
        }
        _ => return None,
    };
    Some(Reply::denial(answer))
}

fn permit(host: Host, event: &Event, name: &str, args: &str) -> String {
    if let Some(marker) = caller::outer_agent_marker(host) {
        return format!(
            "gate: /{name} is for a human, and {marker} says that an agent started this session; \
             ask the user to type it in their own"
        );
    }
    // A hook that is installed twice sees the command twice, and must not mint two grants.
    let call = event.call.as_deref().unwrap_or_default();
    let once = Session::new(&event.session).mark(&format!("{name} {args} {call}"));
    let only_lists = args.trim().is_empty() && name != "gate:undo";
    if !only_lists && !once.is_first_within(Call::MOMENT) {
        return format!("gate has just handled /{name} {args}");
    }
    match carry_out(name, args, event) {
        Ok(answer) => answer,
        Err(error) => format!("gate: {error:#}"),
    }
}

fn carry_out(name: &str, args: &str, event: &Event) -> Result<String> {
    let words = shlex::split(args).context("a quote is not closed")?;
    match Command::try_parse_from(std::iter::once(name.to_owned()).chain(words))? {
        Command::Grant(args) => grant::mint(&args.typed_in(&event.session), &event.cwd),
        Command::Approve(args) => approve::carry_out(&args),
        Command::Undo(args) => {
            let report = undo::carry_out(&args, &event.cwd, None)?;
            Ok([report.done, report.left].concat().join("\n"))
        }
    }
}
