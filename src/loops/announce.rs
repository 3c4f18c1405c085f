//! Passes a loop's events on to the journal and to the desktop.

use super::state::{LogEvent, Loop, Outcome};
use crate::config::Config;
use crate::git::Repo;
use crate::store::journal::{self, Entry, Kind};
use crate::sys::desktop::Urgency;

pub(super) fn announce(repo: &Repo, state: &Loop, event: &LogEvent) {
    match event {
        LogEvent::Started | LogEvent::Resumed => {
            record(repo, state, journal::Outcome::Started, None);
        }
        LogEvent::Verified {
            commit: Some(id), ..
        } => record(repo, state, journal::Outcome::Committed, Some(id)),
        LogEvent::Parked { target, why } => {
            let title = format!("gate loop parked {target}");
            Config::load(&repo.root).notify(Urgency::Normal, &title, why);
        }
        LogEvent::Ended { outcome, why } => {
            notify_of_end(repo, *outcome, why);
            let name = outcome.name();
            record(repo, state, journal::Outcome::Finished, Some(name));
        }
        _ => {}
    }
}

fn notify_of_end(repo: &Repo, outcome: Outcome, why: &str) {
    let urgency = match outcome {
        Outcome::GoalReached | Outcome::Stopped => Urgency::Normal,
        _ => Urgency::Critical,
    };
    let title = match outcome {
        Outcome::Unverified => "gate loop: unverified, review the work".to_owned(),
        _ => format!("gate loop: {}", outcome.name().replace('_', " ")),
    };
    let project = repo.root.file_name().unwrap_or_default();
    let body = format!("{}: {why}", project.display());
    Config::load(&repo.root).notify(urgency, &title, &body);
}

fn record(repo: &Repo, state: &Loop, outcome: journal::Outcome, detail: Option<&str>) {
    let project = repo.main_root().unwrap_or(&repo.root);
    let entry = Entry {
        detail: detail.map(str::to_owned),
        session: state.owner.session().map(str::to_owned),
        project: Some(project.to_string_lossy().into_owned()),
        host: state.host.clone(),
        ..Entry::new(Kind::Loop, outcome, &state.id)
    };
    entry.record();
}
