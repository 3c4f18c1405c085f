//! What a running loop refuses its session: changes outside the iteration, commits and pushes.

use std::path::{Path, PathBuf};

use super::decision::Action;
use super::facts::{Facts, OutOfScope, RunningLoop};
use super::judge::Judge;
use crate::analysis::shell::{Act, Effect, Invocation, Reach, Sweep};
use crate::domain::discard::{Selection, Target};
use crate::domain::role::is_in_cache;
use crate::domain::rule::{self, Rule};
use crate::domain::text::{clipped, shell_word};
use crate::domain::tool_call::Edit;
use crate::domain::verdict::{Exception, Finding, Severity};

/// Each costs a git process.
const MAX_SWEEPS: usize = 32;

pub fn judge_edits(judge: &mut Judge<'_>, edits: &[Edit]) -> Vec<Finding> {
    let facts = judge.facts;
    let Some(running) = facts.running_loop() else {
        return Vec::new();
    };
    let paths: Vec<PathBuf> = edits.iter().map(|edit| facts.real(&edit.path)).collect();
    judge_changes(judge, running, &paths)
}

pub fn judge_effects(
    judge: &mut Judge<'_>,
    commands: &[Invocation],
    effects: &[Effect],
) -> Vec<Finding> {
    let facts = judge.facts;
    if !effects.iter().any(concerns_a_loop) {
        return Vec::new();
    }
    let Some(running) = facts.running_loop() else {
        return Vec::new();
    };
    let mut paths = changed_paths(facts, effects);
    // An empty folder is nothing to git.
    paths.retain(|path| facts.exists(path) || !is_made_by_mkdir(path, commands));
    let mut findings = judge_changes(judge, running, &paths);
    findings.extend(judge_sweeps(running, effects));
    if effects.contains(&Effect::Commit) {
        let reason = "A loop is running, and it commits only what it has verified.";
        let way_forward = "Run `gate loop commit -m \"...\"`.";
        findings.push(deny(rule::LOOP_COMMIT, "git commit", reason, way_forward));
    }
    if effects.contains(&Effect::Push) {
        let reason = "A loop never pushes.";
        let way_forward = "Go on with the loop, and leave pushing to the user.";
        findings.push(deny(rule::LOOP_PUSH, "git push", reason, way_forward));
    }
    findings
}

fn concerns_a_loop(effect: &Effect) -> bool {
    match effect {
        Effect::File(act, _) => *act != Act::Read,
        Effect::Commit | Effect::Push | Effect::Sweep(_) | Effect::Discard(_) => true,
        _ => false,
    }
}

fn is_made_by_mkdir(path: &Path, commands: &[Invocation]) -> bool {
    for Invocation { words, .. } in commands {
        if let [program, folders @ ..] = words.as_slice()
            && program == "mkdir"
            && folders
                .iter()
                .any(|folder| Path::new(folder).file_name() == path.file_name())
        {
            return true;
        }
    }
    false
}

/// The real paths that the effects are known to change. What they change unseen is left out of the commit.
fn changed_paths(facts: &dyn Facts, effects: &[Effect]) -> Vec<PathBuf> {
    let mut changed = Vec::new();
    for effect in effects {
        if let Effect::File(act, place) = effect {
            for path in place.paths() {
                changed.extend(changed_by(facts, *act, path));
            }
        }
    }
    changed
}

fn changed_by(facts: &dyn Facts, act: Act, path: &Path) -> Option<PathBuf> {
    match act {
        Act::Read => None,
        Act::Delete { .. } if is_in_cache(path) => None,
        Act::Move | Act::Delete { .. } if facts.exists(path) || facts.is_link(path) => {
            Some(facts.real_entry(path))
        }
        Act::Move | Act::Delete { .. } => None,
        Act::Write | Act::Mode { recursive: false } if facts.is_dir(path) => None,
        Act::Write | Act::WriteTree | Act::Mode { .. } => Some(facts.real(path)),
    }
}

fn judge_changes(
    judge: &mut Judge<'_>,
    running: &dyn RunningLoop,
    paths: &[PathBuf],
) -> Vec<Finding> {
    let is_verifier = running.is_verifier_calling();
    let mut files = Vec::new();
    for path in paths {
        files.extend(running.relative(path));
    }
    // Build output is nobody's work. git is asked only about what would otherwise be refused.
    let mut doubtful = Vec::new();
    for file in &files {
        if is_verifier || running.objection(file).is_some() {
            doubtful.push(file.as_str());
        }
    }
    let ignored = running.ignored(&doubtful);
    files.retain(|file| !ignored.contains(file));

    let Some(first) = files.first() else {
        return Vec::new();
    };
    if judge.event.agent.is_some() {
        judge.act(Action::NoteLoopAuthor);
    }
    if is_verifier {
        let reason = "The verifier may not edit, and its verdict no longer counts.";
        let way_forward = "Report what you found, and stop.";
        return vec![deny(rule::LOOP_SCOPE, first, reason, way_forward)];
    }
    let mut findings = Vec::new();
    for file in &files {
        if let Some(why) = running.objection(file) {
            findings.push(out_of_scope(running, file, why));
        }
    }
    findings
}

fn out_of_scope(running: &dyn RunningLoop, file: &str, why: OutOfScope) -> Finding {
    let mut shown = "The whole repository".to_owned();
    let mut word = "PATH".to_owned();
    if !file.is_empty() {
        shown = clipped(file, 200);
        word = shell_word(&running.name_from_cwd(file)).into_owned();
    }
    match why {
        OutOfScope::UsersWork => {
            let reason = format!("{shown} holds uncommitted changes of the user's.");
            let way_forward = format!(
                "Leave it alone, or run `gate loop block --why \"...\"` if the goal needs it. Only the user can \
                 hand it over, in their own terminal:\n  gate loop resume --adopt {word}"
            );
            deny(rule::LOOP_USER_WORK, file, &reason, &way_forward)
        }
        OutOfScope::NoTarget => {
            let reason = format!("{shown} cannot be changed while the loop has no target locked.");
            let way_forward =
                format!("Queue it with `gate loop add {word}`, and run `gate loop next`.");
            deny(rule::LOOP_SCOPE, file, &reason, &way_forward)
        }
        OutOfScope::OutsideTarget(target) => {
            let target = clipped(&target, 200);
            let reason = format!("{shown} is outside the loop's target, {target}.");
            let way_forward = format!(
                "If this change needs it, run `gate loop add --now {word}`; without `--now` it is queued."
            );
            deny(rule::LOOP_SCOPE, file, &reason, &way_forward)
        }
    }
}

fn judge_sweeps(running: &dyn RunningLoop, effects: &[Effect]) -> Option<Finding> {
    let mut sweeps: Vec<Sweep> = effects.iter().filter_map(sweep_of).collect();
    // Past the limit, the last one stands for all the rest by reaching everything.
    if sweeps.len() > MAX_SWEEPS {
        sweeps.truncate(MAX_SWEEPS);
        sweeps[MAX_SWEEPS - 1].paths = Selection::All;
        sweeps[MAX_SWEEPS - 1].reach = Reach::Everything;
    }
    let file = sweeps
        .iter()
        .find_map(|sweep| running.users_file_in(sweep))?;
    let shown = clipped(&file, 200);
    let reason = format!("This would disturb the user's uncommitted changes in {shown}.");
    let way_forward = "`gate loop commit` needs nothing staged, and `gate loop rollback` undoes only your change.";
    Some(deny(rule::LOOP_USER_WORK, &file, &reason, way_forward))
}

/// The uncommitted changes that an effect reaches.
fn sweep_of(effect: &Effect) -> Option<Sweep> {
    let discard = match effect {
        Effect::Sweep(sweep) => return Some(sweep.clone()),
        Effect::Discard(discard) => discard,
        _ => return None,
    };
    let (paths, reach) = match &discard.target {
        Target::Changes { paths, .. } => (paths.clone(), Reach::Tracked),
        // `-X` removes only ignored files.
        Target::Clean { args } if !args.iter().any(|arg| arg == "-X") => {
            (Selection::Only(clean_pathspecs(args)), Reach::Untracked)
        }
        _ => return None,
    };
    let dir = discard.dir.clone();
    Some(Sweep { dir, paths, reach })
}

fn clean_pathspecs(args: &[String]) -> Vec<String> {
    match args.iter().position(|arg| arg == "--") {
        Some(end) if end + 1 < args.len() => args[end + 1..].to_vec(),
        _ => vec![".".to_owned()],
    }
}

fn deny(rule: Rule, subject: &str, reason: &str, way_forward: &str) -> Finding {
    Finding::new(Severity::Deny, rule, subject, reason, way_forward).with(Exception::None)
}
