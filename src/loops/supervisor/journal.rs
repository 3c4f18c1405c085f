//! Records a worker's usage in the journal, which `gate report` reads.

use crate::git::Repo;
use crate::hosts::worker::{Report, UsageByModel};
use crate::store::journal::{self, Entry, Kind, Outcome};

pub struct Worker<'a> {
    pub id: String,
    pub loop_id: &'a str,
    pub agent_type: &'a str,
    /// From `--model`, for usage that names none.
    pub model: Option<&'a str>,
}

pub fn record(repo: &Repo, worker: &Worker<'_>, report: &Report) {
    let project = repo.main_root().unwrap_or(&repo.root);
    let entry = Entry {
        agent: Some(worker.id.clone()),
        session: Some(worker.loop_id.to_owned()),
        // The report goes by that session's own records for as long as its host keeps them.
        detail: report.session.clone(),
        project: Some(project.to_string_lossy().into_owned()),
        ..Entry::new(Kind::Agent, Outcome::Finished, worker.agent_type)
    };
    if report.usage.is_empty() {
        entry.record();
    }
    for (model, usage) in own_usage(report) {
        let mut entry = entry.clone();
        entry.usage = Some(usage);
        entry.model = if model.is_empty() {
            worker.model.map(str::to_owned)
        } else {
            Some(model)
        };
        entry.record();
    }
}

/// Leaves out the worker's subagents, which the hooks have recorded.
fn own_usage(report: &Report) -> UsageByModel {
    let mut usage = report.usage.clone();
    if !report.includes_subagents || report.session.is_none() {
        return usage;
    }
    for entry in journal::entries().flatten() {
        if entry.kind == Kind::Agent
            && entry.session == report.session
            && let Some(model) = &entry.model
            && let Some(total) = usage.get_mut(model)
        {
            *total = total.beyond(entry.usage.unwrap_or_default());
        }
    }
    usage
}
