//! What a running loop refuses its session: changes outside the iteration, commits and pushes.

use std::path::{Path, PathBuf};

use super::{Owned, is_verifier};
use crate::domain::event::Edit;
use crate::domain::loops::{Trespass, Whose};
use crate::domain::rule::{self, Rule};
use crate::domain::text::{clipped, shell_word};
use crate::domain::verdict::{Exception, Finding, Severity};
use crate::hook::Context;
use crate::loops;
use crate::policy::commands::removal::is_cache;
use crate::shell::{Act, Effect, Place};
use crate::sys::paths;

pub fn judge_edits(cx: &Context<'_>, edits: &[Edit]) -> Vec<Finding> {
    let real = |edit: &Edit| paths::real_from(cx.real_cwd(), &edit.path);
    Owned::running(cx).map(|owned| owned.judge_changes(cx, edits.iter().map(real))).unwrap_or_default()
}

pub fn judge_effects(cx: &Context<'_>, commands: &[Vec<String>], effects: &[Effect]) -> Vec<Finding> {
    let matters = |effect: &Effect| match effect {
        Effect::File(act, _) => *act != Act::Read,
        effect => matches!(effect, Effect::Commit | Effect::Push),
    };
    let Some(owned) = effects.iter().any(matters).then(|| Owned::running(cx)).flatten() else { return Vec::new() };
    // An empty folder is nothing to git.
    let folders = commands.iter().filter(|words| words.first().is_some_and(|program| program == "mkdir")).flatten();
    let is_new_folder = |path: &PathBuf| {
        !path.exists() && folders.clone().any(|folder| Path::new(folder).file_name() == path.file_name())
    };
    let mut findings = owned.judge_changes(cx, effects.iter().flat_map(changed_by).filter(|path| !is_new_folder(path)));
    if effects.contains(&Effect::Commit) {
        let reason = "A loop is running, and it commits only what it has verified.";
        findings.push(deny(
            rule::LOOP_COMMIT,
            "git commit",
            reason.into(),
            "Run `gate loop commit -m \"...\"`.".into(),
        ));
    }
    if effects.contains(&Effect::Push) {
        let way_forward = "Go on with the loop, and leave pushing to the user.";
        findings.push(deny(rule::LOOP_PUSH, "git push", "A loop never pushes.".into(), way_forward.into()));
    }
    findings
}

/// The real paths that an effect is known to change. What it changes unseen is left out of the commit.
fn changed_by(effect: &Effect) -> Vec<PathBuf> {
    let (act, places) = match effect {
        Effect::File(act, Place::Path(path)) => (*act, std::slice::from_ref(path)),
        Effect::File(act, Place::Matches { paths, .. }) => (*act, paths.as_slice()),
        _ => return Vec::new(),
    };
    let real = |path: &PathBuf| match act {
        Act::Read => None,
        Act::Delete { .. } if is_cache(path) => None,
        Act::Move | Act::Delete { .. } => Some(paths::real_entry(path)).filter(|path| path.symlink_metadata().is_ok()),
        Act::Write | Act::Mode { recursive: false } => Some(paths::real(path)).filter(|path| !path.is_dir()),
        Act::WriteTree | Act::Mode { recursive: true } => Some(paths::real(path)),
    };
    places.iter().filter_map(real).collect()
}

impl Owned {
    fn judge_changes(&self, cx: &Context<'_>, real_paths: impl Iterator<Item = PathBuf>) -> Vec<Finding> {
        let files: Vec<String> = real_paths.filter_map(|path| loops::relative(&self.repo, &path)).collect();
        let verifier = cx.event.agent.as_ref().filter(|agent| is_verifier(cx, agent));
        let is_doubtful = |file: &&String| verifier.is_some() || self.trespass(file).is_some();
        let ignored = self.ignored(files.iter().filter(is_doubtful));
        let files: Vec<&String> = files.iter().filter(|file| !ignored.contains(&Path::new(".").join(file))).collect();
        let author = cx.event.agent.as_ref().filter(|_| !files.is_empty());
        if let Some((agent, iteration)) = author.zip(self.state.current.as_ref())
            && !iteration.review.has_author(&agent.id)
        {
            self.change(cx, |state, _| state.saw_edit_by(&agent.id));
        }
        if let Some((_, file)) = verifier.zip(files.first()) {
            let reason = "The verifier may not edit, and its verdict no longer counts.".to_owned();
            return vec![deny(rule::LOOP_SCOPE, file, reason, "Report what you found, and stop.".into())];
        }
        files.into_iter().filter_map(|file| Some(self.finding(cx, file, self.trespass(file)?))).collect()
    }

    fn trespass(&self, file: &str) -> Option<Trespass> {
        let is_generated = self.state.held.get(file).is_some_and(|held| held.whose == Whose::Nobody);
        self.state.trespass(file).filter(|_| !is_generated)
    }

    /// Build output is nobody's work. git is asked only about what would otherwise be refused.
    fn ignored<'a>(&self, files: impl Iterator<Item = &'a String>) -> Vec<PathBuf> {
        // A pattern for folders only, such as `target/`, matches one that is not there yet only with the slash.
        let spellings = |file: &String| {
            let may_be_folder = !file.is_empty() && !self.repo.root.join(file).exists();
            [Some(format!("./{file}")), may_be_folder.then(|| format!("./{file}/"))]
        };
        let dotted: Vec<String> = files.flat_map(spellings).flatten().collect();
        let ask = || self.repo.git(["check-ignore", "-z", "--stdin"]).input_paths(&dotted).paths().ok();
        (!dotted.is_empty()).then(ask).flatten().unwrap_or_default()
    }

    fn finding(&self, cx: &Context<'_>, file: &str, trespass: Trespass) -> Finding {
        let shown = if file.is_empty() { "The whole repository".to_owned() } else { clipped(file, 200) };
        let full = self.repo.root.join(file);
        let from_cwd = full.strip_prefix(cx.real_cwd()).unwrap_or(&full).to_string_lossy();
        let word = if file.is_empty() { "PATH".into() } else { shell_word(&from_cwd) };
        let (rule, reason, way_forward) = match trespass {
            Trespass::UsersWork => (
                rule::LOOP_USER_WORK,
                format!("{shown} holds uncommitted changes of the user's."),
                format!(
                    "Leave it alone, or run `gate loop block --why \"...\"` if the goal needs it. Only the user can \
                     hand it over, in their own terminal:\n  gate loop resume --adopt {word}"
                ),
            ),
            Trespass::NoTarget => (
                rule::LOOP_SCOPE,
                format!("{shown} cannot be changed while the loop has no target locked."),
                format!("Queue it with `gate loop add {word}`, and run `gate loop next`."),
            ),
            Trespass::OutsideTarget => (
                rule::LOOP_SCOPE,
                format!("{shown} is outside the loop's target, {}.", clipped(&self.state.target_name(), 200)),
                format!("If this change needs it, run `gate loop add --now {word}`; without `--now` it is queued."),
            ),
        };
        deny(rule, file, reason, way_forward)
    }
}

fn deny(rule: Rule, subject: &str, reason: String, way_forward: String) -> Finding {
    Finding::new(Severity::Deny, rule, subject, reason, way_forward).with(Exception::None)
}
