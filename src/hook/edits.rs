//! Judges what one of gate's own commands does for an agent, as the agent's edit or read of each file would be.

use std::path::{Path, PathBuf};

use super::context::Context;
use super::respond;
use crate::domain::event::{Event, Kind};
use crate::domain::tool_call::{Edit, ToolCall};
use crate::hosts::{Host, caller};
use crate::policy::InForce;
use crate::sys::clock;

/// The files that the agent may not change, each with the reason. Grants are spent on the others.
///
/// An agent can arrange what a snapshot holds, so bringing one back is an edit like any other.
pub fn refused_edits(cwd: &Path, files: &[PathBuf]) -> Vec<(PathBuf, String)> {
    let policy = InForce::new(Host::DEFAULT, cwd);
    // All of the files are one call, which costs a grant one use.
    let call_id = format!("{} {}", std::process::id(), clock::now().seconds());
    let mut refused = Vec::new();
    for file in files {
        let mut event = event(ToolCall::Edit(vec![Edit::of(file.clone())]), cwd);
        event.call = Some(call_id.clone());
        let (decision, _) = respond::decide_and_apply(&mut Context::new(&event, &policy, ""));
        if let Some(finding) = decision.findings.into_iter().next() {
            refused.push((file.clone(), finding.reason));
        }
    }
    refused
}

/// The files whose content the agent may not be shown.
pub fn secret_files(cwd: &Path, files: &[PathBuf]) -> Vec<PathBuf> {
    let policy = InForce::new(Host::DEFAULT, cwd);
    let mut secrets = Vec::new();
    for file in files {
        let event = event(ToolCall::Read(file.clone()), cwd);
        let decision = Context::new(&event, &policy, "").decide();
        // An approval is for one read by the agent's own tool, and is not spent here.
        if !decision.findings.is_empty() || !decision.lifted.is_empty() {
            secrets.push(file.clone());
        }
    }
    secrets
}

fn event(call: ToolCall, cwd: &Path) -> Event {
    let mut event = Event::new(Kind::Tool(call), cwd.to_owned());
    event.session = caller::session().unwrap_or_default();
    event
}
