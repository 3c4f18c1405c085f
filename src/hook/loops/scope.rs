//! What a running loop refuses its session: changes outside the iteration, commits and pushes.

use std::path::{Path, PathBuf};

use super::{Owned, is_verifier};
use crate::analysis::shell::{Act, Effect, Place, Reach, Sweep};
use crate::domain::discard::{Discard, Selection, Target};
use crate::domain::event::Edit;
use crate::domain::rule::{self, Rule};
use crate::domain::text::{clipped, shell_word};
use crate::domain::verdict::{Exception, Finding, Severity};
use crate::git::Git;
use crate::git::Repo;
use crate::hook::Context;
use crate::loops;
use crate::loops::state::ScopeViolation;
use crate::rules::commands::removal::is_cache;
use crate::sys::paths;

/// Each costs a git process.
const MAX_SWEEPS: usize = 32;

pub fn judge_edits(cx: &Context<'_>, edits: &[Edit]) -> Vec<Finding> {
    let real = |edit: &Edit| paths::real_from(cx.real_cwd(), &edit.path);
    Owned::running(cx)
        .map(|owned| owned.judge_changes(cx, edits.iter().map(real)))
        .unwrap_or_default()
}

pub fn judge_effects(
    cx: &Context<'_>,
    commands: &[Vec<String>],
    effects: &[Effect],
) -> Vec<Finding> {
    let matters = |effect: &Effect| match effect {
        Effect::File(act, _) => *act != Act::Read,
        effect => matches!(
            effect,
            Effect::Commit | Effect::Push | Effect::Sweep(_) | Effect::Discard(_)
        ),
    };
    let Some(owned) = effects
        .iter()
        .any(matters)
        .then(|| Owned::running(cx))
        .flatten()
    else {
        return Vec::new();
    };
    // An empty folder is nothing to git.
    let folders = commands
        .iter()
        .filter(|words| words.first().is_some_and(|program| program == "mkdir"))
        .flatten();
    let is_new_folder = |path: &PathBuf| {
        !path.exists()
            && folders
                .clone()
                .any(|folder| Path::new(folder).file_name() == path.file_name())
    };
    let mut findings = owned.judge_changes(
        cx,
        effects
            .iter()
            .flat_map(changed_by)
            .filter(|path| !is_new_folder(path)),
    );
    let mut sweeps = effects.iter().filter_map(swept_by).take(MAX_SWEEPS);
    if let Some(file) = sweeps.find_map(|sweep| owned.users_file_in(&sweep)) {
        let reason = format!(
            "This would disturb the user's uncommitted changes in {}.",
            clipped(&file, 200)
        );
        let way_forward = "`gate loop commit` needs nothing staged, and `gate loop rollback` undoes only your change.";
        findings.push(deny(
            rule::LOOP_USER_WORK,
            &file,
            reason,
            way_forward.into(),
        ));
    }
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
        findings.push(deny(
            rule::LOOP_PUSH,
            "git push",
            "A loop never pushes.".into(),
            way_forward.into(),
        ));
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
        Act::Move | Act::Delete { .. } => {
            Some(paths::real_entry(path)).filter(|path| path.symlink_metadata().is_ok())
        }
        Act::Write | Act::Mode { recursive: false } => {
            Some(paths::real(path)).filter(|path| !path.is_dir())
        }
        Act::WriteTree | Act::Mode { recursive: true } => Some(paths::real(path)),
    };
    places.iter().filter_map(real).collect()
}

fn swept_by(effect: &Effect) -> Option<Sweep> {
    match effect {
        Effect::Sweep(sweep) => Some(sweep.clone()),
        Effect::Discard(Discard {
            dir,
            target: Target::Changes { paths, .. },
        }) => Some(Sweep {
            dir: dir.clone(),
            paths: paths.clone(),
            reach: Reach::Tracked,
        }),
        Effect::Discard(Discard {
            dir,
            target: Target::Clean { args },
        }) if !args.iter().any(|arg| arg == "-X") => {
            let given: Vec<String> = args
                .iter()
                .skip_while(|arg| *arg != "--")
                .skip(1)
                .cloned()
                .collect();
            let paths = Selection::Only(if given.is_empty() {
                vec![".".into()]
            } else {
                given
            });
            Some(Sweep {
                dir: dir.clone(),
                paths,
                reach: Reach::Untracked,
            })
        }
        _ => None,
    }
}

impl Owned {
    fn judge_changes(
        &self,
        cx: &Context<'_>,
        real_paths: impl Iterator<Item = PathBuf>,
    ) -> Vec<Finding> {
        let files: Vec<String> = real_paths
            .filter_map(|path| loops::relative(&self.repo, &path))
            .collect();
        let verifier = cx
            .event
            .agent
            .as_ref()
            .filter(|agent| is_verifier(cx, agent));
        let is_doubtful =
            |file: &&String| verifier.is_some() || self.state.objection(file).is_some();
        let ignored = self.ignored(files.iter().filter(is_doubtful));
        let files: Vec<&String> = files
            .iter()
            .filter(|file| !ignored.contains(&Path::new(".").join(file)))
            .collect();
        let author = cx.event.agent.as_ref().filter(|_| !files.is_empty());
        if let Some((agent, iteration)) = author.zip(self.state.current.as_ref())
            && !iteration.review.has_author(&agent.id)
        {
            self.change(cx, |state, _| state.saw_edit_by(&agent.id));
        }
        if let Some((_, file)) = verifier.zip(files.first()) {
            let reason = "The verifier may not edit, and its verdict no longer counts.".to_owned();
            return vec![deny(
                rule::LOOP_SCOPE,
                file,
                reason,
                "Report what you found, and stop.".into(),
            )];
        }
        files
            .into_iter()
            .filter_map(|file| Some(self.finding(cx, file, self.state.objection(file)?)))
            .collect()
    }

    /// One of the user's files that a git command would stage, unstage, stash or discard.
    fn users_file_in(&self, sweep: &Sweep) -> Option<String> {
        let has_users = self.state.held.keys().any(|file| self.state.is_users(file));
        let dir = paths::real(&sweep.dir);
        Repo::around(&dir).filter(|repo| has_users && repo.root == self.repo.root)?;
        let pathspecs = if let Selection::Only(pathspecs) = &sweep.paths {
            pathspecs.as_slice()
        } else {
            &[]
        };
        let status = Git::at(&dir)
            .args(["status", "--porcelain", "-z", "-uall", "--no-renames", "--"])
            .args(pathspecs);
        let listing = status.bytes().ok()?;
        let is_reached = |code: &[u8]| match (sweep.reach, code) {
            (Reach::Everything, _) | (Reach::Untracked, b"?? ") => true,
            (Reach::Untracked, _) | (_, b"?? ") | (Reach::Staged, [b' ', ..]) => false,
            (Reach::Tracked | Reach::Staged, _) => true,
        };
        let records = listing
            .split(|&byte| byte == 0)
            .filter_map(|record| record.split_at_checked(3));
        let mut files = records
            .filter(|(code, _)| is_reached(code))
            .map(|(_, file)| String::from_utf8_lossy(file));
        files.find(|file| self.state.is_users(file)).map(Into::into)
    }

    /// Build output is nobody's work. git is asked only about what would otherwise be refused.
    fn ignored<'a>(&self, files: impl Iterator<Item = &'a String>) -> Vec<PathBuf> {
        // A pattern for folders only, such as `target/`, matches one that is not there yet only with the slash.
        let spellings = |file: &String| {
            let may_be_folder = !file.is_empty() && !self.repo.root.join(file).exists();
            [
                Some(format!("./{file}")),
                may_be_folder.then(|| format!("./{file}/")),
            ]
        };
        let dotted: Vec<String> = files.flat_map(spellings).flatten().collect();
        let ask = || {
            self.repo
                .git(["check-ignore", "-z", "--stdin"])
                .input_paths(&dotted)
                .paths()
                .ok()
        };
        (!dotted.is_empty()).then(ask).flatten().unwrap_or_default()
    }

    fn finding(&self, cx: &Context<'_>, file: &str, trespass: ScopeViolation) -> Finding {
        let shown = if file.is_empty() {
            "The whole repository".to_owned()
        } else {
            clipped(file, 200)
        };
        let full = self.repo.root.join(file);
        let from_cwd = full
            .strip_prefix(cx.real_cwd())
            .unwrap_or(&full)
            .to_string_lossy();
        let word = if file.is_empty() {
            "PATH".into()
        } else {
            shell_word(&from_cwd)
        };
        let (rule, reason, way_forward) = match trespass {
            ScopeViolation::UsersWork => (
                rule::LOOP_USER_WORK,
                format!("{shown} holds uncommitted changes of the user's."),
                format!(
                    "Leave it alone, or run `gate loop block --why \"...\"` if the goal needs it. Only the user can \
                     hand it over, in their own terminal:\n  gate loop resume --adopt {word}"
                ),
            ),
            ScopeViolation::NoTarget => (
                rule::LOOP_SCOPE,
                format!("{shown} cannot be changed while the loop has no target locked."),
                format!("Queue it with `gate loop add {word}`, and run `gate loop next`."),
            ),
            ScopeViolation::OutsideTarget => (
                rule::LOOP_SCOPE,
                format!(
                    "{shown} is outside the loop's target, {}.",
                    clipped(&self.state.target_name(), 200)
                ),
                format!(
                    "If this change needs it, run `gate loop add --now {word}`; without `--now` it is queued."
                ),
            ),
        };
        deny(rule, file, reason, way_forward)
    }
}

fn deny(rule: Rule, subject: &str, reason: String, way_forward: String) -> Finding {
    Finding::new(Severity::Deny, rule, subject, reason, way_forward).with(Exception::None)
}
