//! `gate revoke`

use anyhow::Result;

use crate::domain::exit::Exit;
use crate::domain::text::{counted, one_line};
use crate::store::grants;
use crate::store::journal::{Entry, Kind, Outcome};
use crate::sys::output;

/// Take back grants
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gate revoke workflow:audit")]
pub struct Args {
    /// The grants' subject, or one grant's id
    subject: String,
}

pub fn run(args: &Args) -> Result<Exit> {
    super::require_human("revoke")?;
    let subject = args.subject.trim().to_lowercase();
    let revoked = grants::update(|grants| {
        grants
            .extract_if(.., |grant| {
                grant.pattern.to_lowercase() == subject || grant.id == subject
            })
            .collect::<Vec<_>>()
    })?;
    for grant in &revoked {
        Entry {
            detail: Some(grant.id.clone()),
            ..Entry::new(Kind::Grant, Outcome::Revoked, &grant.pattern)
        }
        .record();
    }
    output::line(format!(
        "Revoked {} for {}.",
        counted(revoked.len() as u64, "grant"),
        one_line(&args.subject)
    ));
    Ok(Exit::Fine)
}
