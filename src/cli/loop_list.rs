//! `gate loop list`

use anyhow::Result;

use crate::domain::exit::Exit;
use crate::domain::text::{clipped, one_line};
use crate::git::Repo;
use crate::loops::list::{self, ListedLoop};
use crate::sys::output;

const UNKNOWN: &str = "-";

pub fn run(json: bool) -> Result<Exit> {
    let listing = list::list(&Repo::here()?)?;
    if json {
        output::json(&listing)?;
        return Ok(Exit::Fine);
    }
    for warning in &listing.warnings {
        output::warn(warning);
    }
    if listing.loops.is_empty() {
        output::line("No worktree of this repository has a loop.");
        return Ok(Exit::Fine);
    }
    let heading = [
        "LOOP", "STATUS", "AGENT", "BRANCH", "VERIFIED", "TOKENS", "COST", "WORKTREE", "GOAL",
    ];
    output::table(heading, listing.loops.iter().map(row));
    Ok(Exit::Fine)
}

fn row(listed: &ListedLoop) -> [String; 9] {
    let status = match &listed.run {
        _ if listed.interrupted => "interrupted",
        Some(run) if run.waiting.is_some() => "waiting",
        _ => listed.status.name(),
    };
    let agent = match &listed.run {
        Some(run) => Some(run.agent.clone()),
        None => listed.agent.clone(),
    };
    let cells = [
        Some(listed.id.clone()),
        Some(status.to_owned()),
        agent,
        listed.branch.clone(),
        Some(listed.verified.to_string()),
        listed.tokens.map(|tokens| tokens.to_string()),
        listed.cost.map(|cost| format!("${cost:.2}")),
        Some(listed.worktree.display().to_string()),
        Some(clipped(&listed.goal, 40)),
    ];
    cells.map(|cell| one_line(cell.as_deref().unwrap_or(UNKNOWN)).into_owned())
}
