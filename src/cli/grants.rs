//! `gate grants`

use anyhow::Result;
use serde_json::json;

use crate::domain::exit::Exit;
use crate::domain::grant::Grant;
use crate::domain::time::Time;
use crate::store::grants;
use crate::sys::{clock, output};

/// List the grants that can still admit a call
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gate grants --all")]
pub struct Args {
    /// Also list spent and expired ones
    #[arg(long)]
    all: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<Exit> {
    let now = clock::now();
    let mut grants = grants::load()?;
    grants.retain(|grant| args.all || grant.is_active(now));
    grants.sort_by(|one, other| one.expires_at.total_cmp(&other.expires_at));
    if args.json {
        let record = |grant: &Grant| {
            json!({
                "id": grant.id, "pattern": grant.pattern, "remaining": grant.remaining, "agents": grant.agents,
                "session_id": grant.session_id, "created_at": grant.created_at, "expires_at": grant.expires_at,
                "active": grant.is_active(now),
            })
        };
        output::json(&grants.iter().map(record).collect::<Vec<_>>())?;
    } else if grants.is_empty() {
        output::line("No active grants.");
    } else {
        let row = |grant: Grant| {
            let expires = clock::local_text(Time::from_seconds(grant.expires_at));
            let expires = if grant.has_expired(now) {
                format!("{expires} (expired)")
            } else {
                expires
            };
            let limits = [
                grant.agents.map(|most| format!("{most} agents")),
                grant.session_id.map(|id| format!("session {id}")),
            ];
            let limits = limits.into_iter().flatten().collect::<Vec<_>>().join(", ");
            [
                grant.pattern,
                grant.remaining.to_string(),
                expires,
                grant.id,
                limits,
            ]
        };
        output::table(
            ["pattern", "uses", "expires", "id", "limits"],
            grants.into_iter().map(row),
        );
    }
    Ok(Exit::Fine)
}
