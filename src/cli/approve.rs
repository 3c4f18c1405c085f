//! `gate approve`

use std::io::{self, IsTerminal};

use anyhow::{Result, bail};
use serde_json::{Value, json};

use crate::domain::exit::Exit;
use crate::domain::grant::{Grant, NEVER, UNLIMITED_USES};
use crate::domain::masking::masked;
use crate::domain::text::{clipped, one_line};
use crate::store::approvals::{self, Approval};
use crate::store::journal::{Entry, Kind, Outcome};
use crate::sys::{clock, output, paths};

/// Let one refused call through, once. With no id, pick from the calls that wait
#[derive(clap::Args, Clone)]
#[command(after_help = "Example:\n  gate approve 3fa9c21b")]
pub struct Args {
    /// The id in the refusal
    id: Option<String>,
    /// How long the approval lasts
    #[arg(long, default_value = "15m")]
    ttl: String,
    /// Admit this command for good, in its project
    #[arg(long, conflicts_with = "ttl")]
    always: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<Exit> {
    let mut args = args.clone();
    let is_at_terminal = io::stdin().is_terminal() && io::stdout().is_terminal();
    if args.id.is_some() {
        super::require_human("approve")?;
    } else if is_at_terminal
        && !args.json
        && super::require_human("approve").is_ok()
        && !approvals::waiting().is_empty()
    {
        args.id = pick()?;
        if args.id.is_none() {
            output::line("Nothing was approved.");
            return Ok(Exit::Fine);
        }
    }
    output::line(carry_out(&args)?);
    Ok(Exit::Fine)
}

fn pick() -> Result<Option<String>> {
    let waiting = approvals::waiting();
    for (index, approval) in waiting.iter().enumerate() {
        output::line(format!(
            "{:>2}. {}  {}",
            index + 1,
            approval.id,
            words(approval)
        ));
    }
    output::line("Type the number to approve, or press Enter for none:");
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    let answer = answer.trim();
    if answer.is_empty() {
        return Ok(None);
    }
    for (index, approval) in waiting.into_iter().enumerate() {
        if answer == (index + 1).to_string() || answer == approval.id {
            return Ok(Some(approval.id));
        }
    }
    bail!("`{answer}` is not on the list, so nothing was approved")
}

/// A standing approval is a grant, so it is listed and revoked as one.
fn approve_for_good(id: &str, json: bool) -> Result<String> {
    let approval = approvals::find_waiting(id)?;
    if approval.command_digest.is_none() {
        bail!(
            "only a shell command can be approved for good, and never what a commit holds; leave out --always, or see `gate grant --help`"
        );
    }
    let folder = paths::real(&approval.folder);
    let project = super::grant::project_around(&folder).unwrap_or(folder);
    let mut grant = Grant {
        pattern: format!(
            "command:{}",
            clipped(&one_line(&masked(&approval.what)), 80)
        ),
        remaining: UNLIMITED_USES,
        expires_at: NEVER,
        created_at: clock::now().seconds(),
        project: Some(paths::lossy(&project)),
        command: approval.command_digest.clone(),
        ..Grant::default()
    };
    super::grant::store(&mut grant)?;
    approvals::remove(&approval.id);
    if json {
        return Ok(format!(
            "{:#}",
            json!({"id": approval.id, "what": what(&approval), "project": project, "grant": grant.id})
        ));
    }
    Ok(format!(
        "Approved for good in {}: {}\n`gate revoke {}` takes it back.",
        one_line(&project.to_string_lossy()),
        one_line(&what(&approval)),
        grant.id
    ))
}

pub(super) fn carry_out(args: &Args) -> Result<String> {
    let Some(id) = &args.id else {
        return Ok(list_waiting(args.json));
    };
    if args.always {
        return approve_for_good(id.trim(), args.json);
    }
    let ttl = super::grant::lifetime(&args.ttl)?;
    let approval = approvals::approve(id.trim(), ttl.0)?;
    let subject = format!("approval:{}", approval.id);
    let mut entry = Entry::new(Kind::Grant, Outcome::Started, &subject);
    entry.project = Some(approval.folder.to_string_lossy().into_owned());
    entry.record();
    if args.json {
        return Ok(format!("{:#}", record(&approval)));
    }
    Ok(format!(
        "Approved once, within {ttl}: {}\nTell the agent to try it again.",
        words(&approval)
    ))
}

fn list_waiting(json: bool) -> String {
    let waiting = approvals::waiting();
    if json {
        return format!("{:#}", waiting.iter().map(record).collect::<Value>());
    }
    if waiting.is_empty() {
        return "Nothing is waiting for approval.".to_owned();
    }
    let mut lines = Vec::new();
    for approval in &waiting {
        lines.push(format!("{}  {}", approval.id, words(approval)));
    }
    lines.join("\n")
}

/// An agent may list what waits, and a reply in chat is stored.
fn what(approval: &Approval) -> String {
    let shown = masked(&approval.what);
    // A person must see every command that they approve, also one inside a secret's value.
    for mark in ["$(", "`"] {
        if shown.matches(mark).count() != approval.what.matches(mark).count() {
            return approval.what.clone();
        }
    }
    shown
}

fn words(approval: &Approval) -> String {
    format!(
        "{}  (in {})",
        one_line(&what(approval)),
        one_line(&approval.folder.to_string_lossy())
    )
}

fn record(approval: &Approval) -> Value {
    json!({"id": approval.id, "what": what(approval), "folder": approval.folder, "expires": approval.expires})
}
