//! The rules over a commit: its paths, its lines, its size, its message, and what the checks made of it.

use std::path::Path;

use super::{CommitPolicy, forbidden_lines, is_blank};
use crate::domain::change::{Change, FileChange};
use crate::domain::event::Commit;
use crate::domain::role;
use crate::domain::rule::{self, Rule};
use crate::domain::text::clipped;
use crate::domain::verdict::{Finding, Severity};
use crate::rules::budget::Cap;
use crate::rules::files;
use crate::rules::judge::Judge;

pub fn judge(judge: &mut Judge<'_>, commit: &Commit) {
    let policy = judge.policy.commits();
    let mut findings = Vec::new();
    // A deletion counts, and so do both sides of a rename.
    for path in commit.change.paths() {
        findings.extend(judge_path(judge, &path));
    }
    for file in &commit.change.files {
        findings.extend(judge_secret(judge, file));
    }
    findings.extend(forbidden_patterns(policy, &commit.change));
    // Otherwise a commit could grow without limit, a little with each amendment.
    findings.extend(size(
        policy,
        commit.amended.as_ref().unwrap_or(&commit.change),
    ));
    if commit.is_empty {
        let way_forward = "Stage a change with `git add`, or do not commit.";
        findings.push(deny(
            rule::EMPTY_COMMIT,
            "The commit is empty.",
            way_forward,
        ));
    }
    if commit.message.as_deref().is_some_and(is_blank) {
        let reason = "The commit message is empty.";
        findings.push(deny(
            rule::EMPTY_MESSAGE,
            reason,
            "Say what changed and why.",
        ));
    }
    for file in &commit.unchecked_files {
        findings.push(unchecked(file, commit.exists));
    }
    if !policy.blocks {
        for finding in &mut findings {
            finding.severity = Severity::Warn;
        }
    }
    // `behavior = "warn"` is about containment. A failed check still blocks.
    for name in &commit.failed_checks {
        let reason = format!("The check {} failed.", clipped(name, 80));
        let way_forward = "Fix what it reports.";
        findings.push(Finding::new(
            Severity::Deny,
            rule::FAILED_CHECK,
            name,
            reason,
            way_forward,
        ));
    }
    findings.retain(|finding| judge.counts(finding));
    let is_liftable = |finding: &mut Finding| finding.rule.is_about_lines();
    if findings.iter_mut().any(is_liftable) && judge.facts.approval().is_some() {
        for finding in findings.extract_if(.., is_liftable) {
            judge.lift(finding);
        }
    }
    judge.uphold(findings);
}

/// A path that a person let the agent change may be committed.
fn judge_path(judge: &mut Judge<'_>, path: &Path) -> Option<Finding> {
    let finding = files::judge_changed(judge, &judge.policy.root().join(path))?;
    unless_permitted(judge, finding, path)
}

/// A secret file that is committed already is the person's choice.
fn judge_secret(judge: &mut Judge<'_>, file: &FileChange) -> Option<Finding> {
    let root = judge.policy.root();
    let is_new = match &file.renamed_from {
        Some(old_name) => !files::is_secret(judge, &root.join(old_name)),
        None => file.old.existing_id().is_none(),
    };
    let absolute = root.join(&file.path);
    if !is_new || !files::is_secret(judge, &absolute) {
        return None;
    }
    let why = "looks like a secret file, and a commit would keep it for good";
    let finding = judge
        .policy
        .paths(&absolute)
        .refuse(rule::SECRET_FILE, &absolute, why);
    unless_permitted(judge, finding, &file.path)
}

fn unless_permitted(judge: &mut Judge<'_>, mut finding: Finding, path: &Path) -> Option<Finding> {
    finding.file = Some(path.to_owned());
    if judge.is_permitted(&finding) {
        judge.lift(finding);
        return None;
    }
    let mut way_forward =
        "Leave it out of the commit, and describe the change to the user.".to_owned();
    if let Some(subject) = finding.grantable() {
        let arguments = subject.grant_arguments();
        way_forward += &format!(" They can commit it, or permit it with `gate grant {arguments}`.");
    }
    finding.way_forward = way_forward;
    Some(finding)
}

fn forbidden_patterns(policy: &CommitPolicy, change: &Change) -> Vec<Finding> {
    let mut findings = Vec::new();
    for line in forbidden_lines::find(policy, change) {
        let reason = format!(
            "{}:{} adds the forbidden pattern `{}`.",
            name(line.file),
            line.number,
            clipped(line.pattern, 80)
        );
        let way_forward = "Remove it, and fix what it would hide.";
        let mut finding = about_file(line.file, rule::FORBIDDEN_PATTERN, &reason, way_forward);
        finding.line = Some(line.number);
        findings.push(finding);
    }
    findings
}

fn size(policy: &CommitPolicy, change: &Change) -> Option<Finding> {
    let Cap::AtMost(most) = policy.max_diff_lines else {
        return None;
    };
    let mut lines = 0;
    for file in &change.files {
        // Lock files are written by tools and read by nobody.
        if !role::is_lock_file(&file.path) {
            lines += file.lines();
        }
    }
    if lines > most {
        let reason = format!("The change has {lines} lines, and max_diff_lines is {most}.");
        return Some(deny(
            rule::DIFF_SIZE,
            &reason,
            "Split it into smaller commits.",
        ));
    }
    let is_close = lines > 0 && lines * 4 >= most.saturating_mul(3);
    if !is_close {
        return None;
    }
    let reason = format!("The change has {lines} lines, close to the {most} of max_diff_lines.");
    let mut warning = deny(rule::DIFF_SIZE, &reason, "Keep commits small.");
    warning.severity = Severity::Warn;
    Some(warning)
}

fn unchecked(file: &Path, is_committed: bool) -> Finding {
    let reason = format!(
        "{} differs from the copy that was checked, the one on disk.",
        name(file)
    );
    let way_forward = if is_committed {
        "Push with that branch checked out and your work committed."
    } else {
        "Stage it as it is now with `git add`, or list it in .gitignore if git should forget it, and commit again."
    };
    about_file(file, rule::UNCHECKED_CONTENT, &reason, way_forward)
}

fn deny(rule: Rule, reason: &str, way_forward: &str) -> Finding {
    Finding::new(Severity::Deny, rule, "commit", reason, way_forward)
}

fn about_file(file: &Path, rule: Rule, reason: &str, way_forward: &str) -> Finding {
    let mut finding = Finding::new(Severity::Deny, rule, name(file), reason, way_forward);
    finding.file = Some(file.to_owned());
    finding
}

fn name(file: &Path) -> String {
    clipped(&file.to_string_lossy(), 200)
}
