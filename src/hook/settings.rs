//! Changes to Claude Code's settings while a session runs.

use std::path::{Path, PathBuf};

use super::{Context, refusal};
use crate::domain::rule;
use crate::domain::verdict::{Exception, Finding, Severity, Verdict};
use crate::hosts::Host;
use crate::hosts::settings::{DUTIES, Duty, OFF_SWITCH, Settings};
use crate::store::journal::Kind;
use crate::store::mark::Mark;
use crate::sys::env;

/// Remembers how the session came by gate, for judging later changes.
pub fn note(cx: &Context<'_>) {
    let files: Vec<_> = settings_files(cx)
        .into_iter()
        .filter_map(|file| Some((Settings::read(&file)?, file)))
        .collect();
    // If the switch wins, it was saved after the client loaded its settings: a compaction is a session's start too.
    let is_off = files
        .iter()
        .rev()
        .find_map(|(settings, _)| settings.hooks_are_off())
        == Some(true);
    for (settings, file) in &files {
        for duty in DUTIES.iter().filter(|duty| settings.runs_gate_for(duty)) {
            installed_by(cx, file, duty).set();
        }
        for key in settings
            .keys_that_disable_gate()
            .iter()
            .filter(|key| !(is_off && *key == OFF_SWITCH))
        {
            overruled(cx, file, key).set();
        }
    }
}

/// Keeps the running session's hooks on, whoever changed the file.
pub fn judge(cx: &Context<'_>, changed: &Path) -> Verdict {
    if changed.extension().is_none_or(|end| end != "json") {
        return Verdict::Pass;
    }
    // A change to one file makes the client reload them all, also one whose own change was refused.
    let mut files = [changed.to_owned()].into_iter().chain(settings_files(cx));
    let Some((key, file)) = files.find_map(|file| Some((key_that_drops_gate(cx, &file)?, file)))
    else {
        return Verdict::Pass;
    };
    let reason = format!(
        "The change to `{key}` in {} would turn gate's hooks off, so this session keeps its old settings.",
        file.display()
    );
    let finding = Finding::new(
        Severity::Deny,
        rule::HOST_SETTINGS,
        file.to_string_lossy(),
        reason,
        "If you meant it, restart Claude Code.",
    );
    let verdict = refusal::settle(cx, Kind::Settings, vec![finding.with(Exception::None)]);
    if let Verdict::Deny(words) = &verdict {
        cx.tell_user(words.clone());
    }
    verdict
}

fn key_that_drops_gate(cx: &Context<'_>, file: &Path) -> Option<String> {
    let settings = Settings::read(file);
    let is_kept = |duty| {
        settings
            .as_ref()
            .is_some_and(|settings| settings.runs_gate_for(duty))
    };
    let is_uninstalled = DUTIES
        .iter()
        .any(|duty| !is_kept(duty) && installed_by(cx, file, duty).is_set());
    let mut keys = settings.iter().flat_map(Settings::keys_that_disable_gate);
    keys.find(|key| !overruled(cx, file, key).is_set())
        .or_else(|| is_uninstalled.then(|| "hooks".to_owned()))
}

/// From the weakest to the strongest.
fn settings_files(cx: &Context<'_>) -> [PathBuf; 3] {
    let project = env::path("CLAUDE_PROJECT_DIR")
        .unwrap_or_else(|| cx.event.cwd.clone())
        .join(".claude");
    let user = Host::Claude.user_folder().join("settings.json");
    [
        user,
        project.join("settings.json"),
        project.join("settings.local.json"),
    ]
}

/// gate ran although the session began with this key, so another file outranks it.
fn overruled(cx: &Context<'_>, file: &Path, key: &str) -> Mark {
    cx.session()
        .mark(&format!("overruled {key} in {}", file.display()))
}

fn installed_by(cx: &Context<'_>, file: &Path, (event, tool): &Duty) -> Mark {
    cx.session()
        .mark(&format!("{event} {tool} installed by {}", file.display()))
}
