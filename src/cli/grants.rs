//! `gate grants`

use anyhow::Result;
use serde_json::{Value, json};

use crate::domain::exit::Exit;
use crate::domain::grant::{Grant, NEVER};
use crate::domain::text::dollars;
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
        let records: Vec<Value> = grants.iter().map(|grant| record(grant, now)).collect();
        output::json(&records)?;
    } else if grants.is_empty() {
        output::line("No active grants.");
    } else {
        let rows = grants.into_iter().map(|grant| row(grant, now));
        output::table(["pattern", "uses", "expires", "id", "limits"], rows);
    }
    Ok(Exit::Fine)
}

fn record(grant: &Grant, now: Time) -> Value {
    json!({
        "id": grant.id,
        "pattern": grant.pattern,
        "remaining": grant.remaining,
        "agents": grant.agents,
        "cost": grant.cost,
        "session_id": grant.session_id,
        "project": grant.project,
        "created_at": grant.created_at,
        "expires_at": grant.expires_at,
        "active": grant.is_active(now),
    })
}

fn row(grant: Grant, now: Time) -> [String; 5] {
    let mut expires = clock::local_text(Time::from_seconds(grant.expires_at));
    if grant.expires_at >= NEVER {
        expires = "never".to_owned();
    } else if grant.has_expired(now) {
        expires.push_str(" (expired)");
    }
    let mut limits = Vec::new();
    if let Some(project) = &grant.project {
        limits.push(format!("in {}", project.display()));
    }
    if let Some(most) = grant.agents {
        limits.push(format!("{most} agents"));
    }
    if let Some(cost) = grant.cost {
        limits.push(format!("{} more", dollars(cost)));
    }
    if let Some(id) = &grant.session_id {
        limits.push(format!("session {id}"));
    }
    let uses = if grant.has_unlimited_uses() {
        "any".to_owned()
    } else {
        grant.remaining.to_string()
    };
    [grant.pattern, uses, expires, grant.id, limits.join(", ")]
}
