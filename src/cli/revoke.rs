//! `gate revoke`

use anyhow::Result;

use crate::domain::exit::Exit;
use crate::domain::grant::Grant;
use crate::domain::text::{counted, one_line};
use crate::store::grants;
use crate::store::journal::{Entry, Kind, Outcome};
use crate::sys::{env, output};

/// Take back grants
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gate revoke workflow:audit")]
pub struct Args {
    /// The grants' subject, or one grant's id
    subject: String,
}

pub fn run(args: &Args) -> Result<Exit> {
    super::require_human("revoke")?;
    let typed = args.subject.trim();
    let whole = super::grant::with_whole_path(typed, &env::cwd()?);
    let subject = whole.as_deref().unwrap_or(typed).to_lowercase();
    let is_named =
        |grant: &mut Grant| grant.pattern.to_lowercase() == subject || grant.id == subject;
    let revoked: Vec<Grant> = grants::update(|grants| grants.extract_if(.., is_named).collect())?;
    for grant in &revoked {
        let mut entry = Entry::new(Kind::Grant, Outcome::Revoked, &grant.pattern);
        entry.detail = Some(grant.id.clone());
        entry.record();
    }
    output::line(format!(
        "Revoked {} for {}.",
        counted(revoked.len() as u64, "grant"),
        one_line(&args.subject)
    ));
    Ok(Exit::Fine)
}
