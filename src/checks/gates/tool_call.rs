//! Both gates at the tool call, for a `git commit` or `git push` that gate's git hooks will not see.
//!
//! The command's staging is tried out in a scratch index. No check runs, so receipts stand in for them.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::push::{Asked, Outgoing};
use super::rehearsal::{Edit, Rehearsal, Rehearsed};
use crate::analysis::shell::{Analysis, GateCheck, GitStep, Pushed, StepKind};
use crate::checks::content::{self, Content};
use crate::checks::exceptions::{self, Permits};
use crate::checks::last_runs::LastRuns;
use crate::checks::never_passed::NeverPassed;
use crate::checks::options::applies_to;
use crate::checks::receipts::Receipts;
use crate::checks::rules::{Origin, Rules};
use crate::checks::{Check, Stage, init, vouched};
use crate::config::Project;
use crate::domain::change::FileChange;
use crate::domain::event::Commit;
use crate::domain::verdict::Finding;
use crate::domain::{role, rule};
use crate::git::history::{self, Push};
use crate::git::unfiltered::Unfiltered;
use crate::git::{Repo, diff, objects};
use crate::rules::commit::{Violation, unhooked};
use crate::sys::paths;

/// What the gates make of one command. Finding this out changes nothing.
#[derive(Default)]
pub struct Held {
    pub findings: Vec<Finding>,
    violations: Vec<(Repo, Violation)>,
    permitted: Vec<(Repo, Vec<FileChange>)>,
}

impl Held {
    /// `hooks_are_off` is for a host that turns git's hooks off in its shell.
    pub fn of(analysis: &Analysis, cwd: &Path, hooks_are_off: bool) -> Self {
        let mut held = Self::default();
        for (repo, steps) in by_repository(&analysis.git_steps, cwd) {
            if let Err(error) = hold(&mut held, &repo, &steps, analysis, hooks_are_off) {
                held.findings
                    .push(unhooked::unreadable(&format!("{error:#}")));
            }
        }
        held
    }

    /// Lists the refused diffs for `gate approve`, or remembers for the push what a person permitted.
    pub fn record(&self, is_refused: bool) {
        for (repo, violation) in &self.violations {
            exceptions::request_approval(repo, violation);
        }
        if !is_refused {
            for (repo, files) in &self.permitted {
                vouched::add(repo, files);
            }
        }
    }
}

/// A step, and the real folder that it runs in.
type Step<'a> = (&'a GitStep, PathBuf);

fn by_repository<'a>(steps: &'a [GitStep], cwd: &Path) -> Vec<(Repo, Vec<Step<'a>>)> {
    let mut groups: Vec<(Repo, Vec<Step<'_>>)> = Vec::new();
    for step in steps {
        let dir = paths::real(step.dir.as_deref().unwrap_or(cwd));
        if !dir.is_dir() {
            continue;
        }
        let Some(repo) = Repo::around(&dir) else {
            continue;
        };
        match groups.iter_mut().find(|(known, _)| *known == repo) {
            Some((_, group)) => group.push((step, dir)),
            None => groups.push((repo, vec![(step, dir)])),
        }
    }
    groups
}

fn hold(
    held: &mut Held,
    repo: &Repo,
    steps: &[Step<'_>],
    analysis: &Analysis,
    hooks_are_off: bool,
) -> Result<()> {
    if Project::locate(&repo.root).is_none() {
        return Ok(());
    }
    let missing = init::missing_hooks(repo)?;
    let is_held = |step: &GitStep| match step.kind {
        StepKind::Stage(..) => false,
        StepKind::Commit { .. } => hooks_are_off || missing.contains(&"pre-commit"),
        StepKind::Push(_) => hooks_are_off || missing.contains(&"pre-push"),
    };
    let Some(last) = steps.iter().rposition(|(step, _)| is_held(step)) else {
        return Ok(());
    };
    let rules = Rules::binding(repo, "HEAD")?;
    // A config that is neither committed nor backed by hooks is a draft.
    if rules.origin != Origin::Commit && missing.contains(&"pre-commit") {
        return Ok(());
    }

    let unfiltered = Unfiltered::open(repo)?;
    let mut rehearsal = Rehearsal::start(&unfiltered, &analysis.effects)?;
    let mut gates = Gates {
        held,
        repo,
        unfiltered: &unfiltered,
        rules,
        content: OnceCell::new(),
        committed: Vec::new(),
        edits: Vec::new(),
    };
    for (step, dir) in &steps[..=last] {
        match &step.kind {
            StepKind::Stage(staging, paths) => {
                rehearsal.stage(*staging, paths, dir, step.position)?
            }
            StepKind::Commit { only, amends } => {
                let commit = rehearsal.commit(only.as_ref(), *amends, dir, step.position)?;
                gates.committed.extend(commit.commit.change.paths());
                gates.edits.extend_from_slice(&commit.edits);
                if is_held(step) {
                    gates.commit(commit, &step.passed)?;
                }
            }
            StepKind::Push(pushed) if is_held(step) => gates.push(pushed, &step.passed)?,
            StepKind::Push(_) => {}
        }
    }
    Ok(())
}

struct Gates<'a> {
    held: &'a mut Held,
    repo: &'a Repo,
    unfiltered: &'a Unfiltered,
    rules: Rules,
    content: OnceCell<Content>,
    /// The files of the command's commits so far.
    committed: Vec<PathBuf>,
    /// Those of them that the command itself changes.
    edits: Vec<Edit>,
}

impl Gates<'_> {
    fn commit(&mut self, rehearsed: Rehearsed, passed: &[GateCheck]) -> Result<()> {
        let Rehearsed {
            commit,
            edits,
            is_replay,
        } = rehearsed;
        let change = commit.change.clone();
        if change.files.is_empty() && !is_replay {
            return Ok(());
        }
        let ruling = self.rules.rule_on(commit, Permits::Honour);
        self.held
            .permitted
            .push((self.repo.clone(), ruling.permitted));
        if self.object(ruling.violations) {
            return Ok(());
        }
        if self.rules.policy.refuses_lines() {
            for edit in &edits {
                // `gate check` judges what is staged when it runs.
                let is_judged_later = passed.iter().any(|check| check.position > edit.staged_at);
                if edit.writes && !is_judged_later {
                    self.held.findings.push(unhooked::unseen_write(&edit.file));
                }
            }
        }

        let changed = change.paths();
        let changed = if is_replay { None } else { Some(&changed[..]) };
        if self.require_checks(Stage::Preflight, changed, passed, "commit")? {
            let mut landing = Vec::new();
            for file in &change.files {
                if !file.new.is_submodule() && !edits.iter().any(|edit| edit.file == file.path) {
                    landing.push((file.path.as_path(), file.new.existing_id()));
                }
            }
            self.require_on_disk(landing, false)?;
        }
        Ok(())
    }

    fn push(&mut self, pushed: &Pushed, passed: &[GateCheck]) -> Result<()> {
        let mut push = Push::default();
        match pushed {
            Pushed::AllBranches => push.tips = history::local_tips(self.repo)?,
            Pushed::Revisions(revisions) => {
                for revision in revisions {
                    // A branch that is not there yet is one that the command makes from `HEAD`.
                    match objects::commit_id(self.repo, revision)? {
                        Some(id) => push.tips.push(id),
                        None => push.tips.extend(objects::commit_id(self.repo, "HEAD")?),
                    }
                }
            }
        }
        let outgoing = Outgoing::read(self.repo, &push, Asked::AtToolCall)?;
        if self.object(outgoing.violations.clone()) {
            return Ok(());
        }
        let commits = history::commits(self.repo, &outgoing.unpushed)?;
        let ids = commits.iter().map(|commit| commit.id.as_str());
        let mut changed = diff::paths_of_commits(self.repo, ids)?;
        changed.extend_from_slice(&self.committed);
        if changed.is_empty()
            || !self.require_checks(Stage::Full, Some(&changed), passed, "push")?
        {
            return Ok(());
        }
        for tip in &push.tips {
            let mut files = outgoing.agents_files_at(self.repo, tip)?;
            files.retain(|(file, _)| !self.committed.contains(file));
            let landing = files
                .iter()
                .map(|(file, id)| (file.as_path(), id.as_deref()));
            self.require_on_disk(landing.collect(), true)?;
        }
        Ok(())
    }

    /// True if one of them refuses.
    fn object(&mut self, mut violations: Vec<Violation>) -> bool {
        violations.retain(|violation| !is_cache_in_forbidden_folder(violation));
        let refuses = violations.iter().any(|violation| violation.blocks);
        for violation in violations {
            self.held.findings.push(unhooked::finding(&violation));
            self.held.violations.push((self.repo.clone(), violation));
        }
        refuses
    }

    /// Objects unless each check that would block has passed. True if there are such checks, and they all have.
    fn require_checks(
        &mut self,
        stage: Stage,
        changed: Option<&[PathBuf]>,
        passed: &[GateCheck],
        verb: &str,
    ) -> Result<bool> {
        let never_passed = NeverPassed::load(self.repo);
        let mut checks = self.rules.checks_through(stage);
        checks.retain(|check| check.blocking && !never_passed.contains(check));
        checks.retain(|check| never_passed.was_tried(check) || !self.came_failing(check));
        checks.retain(|check| applies_to(check, &self.repo.root, changed));
        if checks.is_empty() || !self.rules.config.is_on(rule::FAILED_CHECK) {
            return Ok(false);
        }
        checks.retain(|check| !passed.iter().any(|run| self.covers(run, check)));
        // A receipt is for the files as they are before the command.
        if !checks.is_empty() && self.edits.is_empty() {
            let digest = self.content()?.digest();
            let receipts = Receipts::load(self.repo);
            checks.retain(|check| !receipts.has_passed(check, &digest));
        }
        if checks.is_empty() {
            return Ok(true);
        }
        let names = checks.iter().map(|check| check.name.as_str()).collect();
        let finding = unhooked::not_checked(names, self.rules.checks.len(), verb);
        self.held.findings.push(finding);
        Ok(false)
    }

    /// Whether the config marks the check as already failing, and it has yet to pass in this clone.
    fn came_failing(&self, check: &Check) -> bool {
        let Some(project) = &self.rules.config.project else {
            return false;
        };
        project.settings.checks.was_already_failing(&check.name)
            && !LastRuns::load(self.repo).of(check).has_ever_passed
    }

    /// Whether this `gate check` runs the check, here, after the command's own edits.
    fn covers(&self, run: &GateCheck, check: &Check) -> bool {
        if let Some(dir) = &run.dir
            && Repo::around(&paths::real(dir)).as_ref() != Some(self.repo)
        {
            return false;
        }
        if run.only_preflight && check.stage != Stage::Preflight {
            return false;
        }
        let is_named = run.names.is_empty() || run.names.contains(&check.name);
        is_named && self.edits.iter().all(|edit| edit.made_at < run.position)
    }

    /// Objects to each file whose landing version is not the one on disk, which is what the checks see.
    fn require_on_disk(
        &mut self,
        mut landing: Vec<(&Path, Option<&str>)>,
        exists: bool,
    ) -> Result<()> {
        let content = self.content()?;
        landing.retain(|(file, id)| content.id(file) != *id);
        if landing.is_empty() {
            return Ok(());
        }
        let identical = content::identical_on_disk(self.repo, &landing)?;
        let mut files: Vec<PathBuf> = landing.iter().map(|(file, _)| file.into()).collect();
        // Only its filter could say what such a file's id is.
        let filtered = self.unfiltered.filtered(&files)?;
        files.retain(|file| !identical.contains(file.as_path()) && !filtered.contains(file));
        let commit = Commit {
            unchecked_files: files,
            exists,
            ..Commit::default()
        };
        self.object(self.rules.rule_on(commit, Permits::Ignore).violations);
        Ok(())
    }

    fn content(&self) -> Result<&Content> {
        if let Some(content) = self.content.get() {
            return Ok(content);
        }
        let content = Content::without_filters(self.repo)?;
        Ok(self.content.get_or_init(|| content))
    }
}

/// A git hook would unstage it and go on. That cannot be done here, and a tool's cache is not worth a refusal.
fn is_cache_in_forbidden_folder(violation: &Violation) -> bool {
    violation.rule == rule::FORBIDDEN_PATH
        && violation.file.as_deref().is_some_and(role::is_in_cache)
}
