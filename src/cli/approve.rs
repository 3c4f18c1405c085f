//! `gate approve`

use anyhow::Result;
use serde_json::{Value, json};

use crate::domain::exit::Exit;
use crate::domain::text::one_line;
use crate::store::approvals::{self, Approval};
use crate::store::journal::{Entry, Kind, Outcome};
use crate::sys::output;

/// Let one refused call through, once. With no id, list the calls that wait
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gate approve 3fa9c21b")]
pub struct Args {
    /// The id in the refusal
    id: Option<String>,
    /// How long the approval lasts
    #[arg(long, default_value = "15m")]
    ttl: String,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<Exit> {
    if args.id.is_some() {
        super::require_human("approve")?;
    }
    output::line(carry_out(args)?);
    Ok(Exit::Fine)
}

pub(super) fn carry_out(args: &Args) -> Result<String> {
    let Some(id) = &args.id else {
        let waiting = approvals::waiting();
        return Ok(match waiting.as_slice() {
            waiting if args.json => format!("{:#}", waiting.iter().map(record).collect::<Value>()),
            [] => "Nothing is waiting for approval.".to_owned(),
            waiting => waiting
                .iter()
                .map(|one| format!("{}  {}", one.id, words(one)))
                .collect::<Vec<_>>()
                .join("\n"),
        });
    };
    let ttl = super::grant::lifetime(&args.ttl)?;
    let approval = approvals::approve(id.trim(), ttl.0)?;
    let project = Some(approval.folder.to_string_lossy().into_owned());
    Entry {
        project,
        ..Entry::new(
            Kind::Grant,
            Outcome::Started,
            &format!("approval:{}", approval.id),
        )
    }
    .record();
    if args.json {
        return Ok(format!("{:#}", record(&approval)));
    }
    Ok(format!(
        "Approved once, within {ttl}: {}\nTell the agent to try it again.",
        words(&approval)
    ))
}

fn words(approval: &Approval) -> String {
    format!(
        "{}  (in {})",
        one_line(&approval.what),
        one_line(&approval.folder.to_string_lossy())
    )
}

fn record(approval: &Approval) -> Value {
    json!({"id": approval.id, "what": approval.what, "folder": approval.folder, "expires": approval.expires})
}
