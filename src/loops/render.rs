//! A reply as text, for an agent or a person. It is safe to print, and ends with the next step.

use std::fmt::{self, Display};
use std::path::PathBuf;

use super::context::Context;
use super::reply::{FixedCheck, LoopSummary, Reply, ReplyKind, StatusReport};
use super::state::{Evidence, Record, Target, TargetState, listed};
use super::store;
use crate::checks::Diagnostic;
use crate::domain::text::{clipped, counted, one_line, printable};
use crate::git::Repo;
use crate::sys::clock;

/// One line about this worktree's loop, if it has had one.
pub fn summary(repo: &Repo) -> Option<String> {
    let state = match store::load(repo) {
        Ok(saved) => saved?.state,
        Err(error) => return Some(error.to_string()),
    };
    Some(format!(
        "{}, iteration {} of {}, {} verified, {} queued: {}",
        state.status.name(),
        state.iterations_used(),
        state.terms.limits.iterations,
        state.verified().count(),
        state.queued().count(),
        clipped(&state.terms.goal, 60)
    ))
}

impl Reply {
    /// The text without the next step, which is meant for an agent.
    pub fn text(&self) -> String {
        let mut page = Page::default();
        match (&self.kind, &self.summary) {
            (ReplyKind::Error { error }, _) => page.block("gate", error),
            (ReplyKind::Noted, _) => page.line("Noted."),
            (_, None) => page.line(NO_LOOP),
            (kind, Some(summary)) => page.result(kind, summary),
        }
        for warning in &self.warnings {
            page.line(format!("Note: {warning}"));
        }
        let omits_ending = matches!(
            self.kind,
            ReplyKind::Status(_)
                | ReplyKind::Log { .. }
                | ReplyKind::Error { .. }
                | ReplyKind::Noted
        );
        if let Some(summary) = &self.summary
            && let Some(reason) = &summary.reason
            && !omits_ending
        {
            let outcome = summary.status.name();
            page.line(format!("The loop has ended as {outcome}: {reason}."));
        }
        page.lines.join("\n")
    }
}

impl Display for Reply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\nNext: {}", self.text(), self.next)
    }
}

const NO_LOOP: &str = "There is no loop here.";

#[derive(Default)]
struct Page {
    lines: Vec<String>,
}

impl Page {
    fn line(&mut self, text: impl AsRef<str>) {
        self.lines.push(one_line(text.as_ref()).into_owned());
    }

    /// Text of many lines, indented so that none can pass for one of gate's.
    fn block(&mut self, heading: &str, text: &str) {
        let indented = printable(text).replace('\n', "\n  ");
        self.lines.push(format!("{heading}: {indented}"));
    }

    /// A heading with an item to a line, unless there are none.
    fn list<T: Display>(&mut self, heading: &str, items: &[T]) {
        if !items.is_empty() {
            self.line(format!("{heading}:"));
        }
        for item in items {
            self.line(format!("  {item}"));
        }
    }

    /// A heading and a few names on one line, unless there are none.
    fn names(&mut self, heading: &str, names: &[String]) {
        if !names.is_empty() {
            self.line(format!("{heading}: {}", listed(names)));
        }
    }

    fn failure(&mut self, heading: &str, errors: &[Diagnostic], logs: &[PathBuf]) {
        self.line(heading);
        for error in errors {
            self.line(format!("  {error}"));
        }
        for log in logs {
            self.line(format!("  full log: {}", log.display()));
        }
    }

    fn result(&mut self, kind: &ReplyKind, summary: &LoopSummary) {
        match kind {
            ReplyKind::Error { error } | ReplyKind::Unchanged { error } => {
                self.block("gate", error);
            }
            ReplyKind::Noted => self.line("Noted."),
            ReplyKind::NoLoop => self.line(NO_LOOP),
            ReplyKind::Started {
                checks,
                users_files,
                errors,
            } => {
                self.line(format!("Started loop {}.", summary.id));
                self.terms(summary, checks);
                let heading = "The user's uncommitted files, to be left alone";
                self.names(heading, users_files);
                self.list("Errors at the start", errors);
            }
            ReplyKind::Resumed(context) => self.context("Resumed. ", summary, context),
            ReplyKind::Locked(context) => self.context("", summary, context),
            ReplyKind::Diff { context, diff } => {
                self.context("", summary, context);
                if !summary.has_iteration {
                    self.line("This is the loop's whole diff. Does it reach all of the goal?");
                }
                self.lines.push(printable(diff).into_owned());
            }
            ReplyKind::Queued { paths } => self.line(format!("Queued {}.", listed(paths))),
            ReplyKind::Widened { paths } => {
                self.line(format!("Added {} to this iteration.", listed(paths)));
            }
            ReplyKind::QueueEmpty => self.line("The queue is empty."),
            ReplyKind::Verified { evidence, errors } => self.verified(evidence, errors),
            ReplyKind::Failed {
                errors,
                logs,
                tries_left,
            } => {
                let attempts = counted((*tries_left).into(), "attempt");
                self.failure(&format!("Not committed ({attempts} left):"), errors, logs);
            }
            ReplyKind::NeedsVerifier { risk } if !summary.has_iteration => self.line(format!(
                "Not finished yet: the checks pass, and the whole diff needs a verifier ({}).",
                risk.why
            )),
            ReplyKind::NeedsVerifier { risk } => self.line(format!(
                "Not committed yet: an {:?} change needs a verifier ({}).",
                risk.tier, risk.why
            )),
            ReplyKind::Parked {
                path,
                parking,
                errors,
            } => {
                let heading = format!("Rolled back and parked {path}: {parking}.");
                self.failure(&heading, errors, &[]);
            }
            ReplyKind::RolledBack { path, snapshot } => match snapshot {
                Some(id) => self.line(format!(
                    "Rolled back {path}. With the target locked again, `gate restore {id}` brings \
                     the change back."
                )),
                None => self.line(format!("Released {path}, unchanged.")),
            },
            ReplyKind::Skipped { path } => self.line(format!("Skipped {path}.")),
            ReplyKind::Unfinished { errors, logs } => {
                self.failure("The goal does not hold yet:", errors, logs);
            }
            ReplyKind::Status(report) => self.status(summary, report),
            ReplyKind::Log { log } => self.log(log),
        }
    }

    fn terms(&mut self, summary: &LoopSummary, checks: &[FixedCheck]) {
        let terms = &summary.terms;
        self.block("Goal", &terms.goal);
        let checks: Vec<String> = checks.iter().map(check_line).collect();
        self.list("Checks", &checks);
        if let Some(until) = &terms.until {
            self.line(format!("Until: {until}"));
        }
        let mut limits = format!(
            "Limits: {}, {}, {} retries",
            counted(terms.limits.iterations.into(), "iteration"),
            terms.limits.time,
            terms.limits.retries
        );
        if !terms.commit {
            limits += "; no commits";
        }
        if terms.allow_test_changes {
            limits += "; the tests may change";
        }
        self.line(limits);
    }

    fn context(&mut self, prefix: &str, summary: &LoopSummary, context: &Context) {
        let limit = summary.terms.limits.iterations;
        let iteration = summary.iteration;
        self.line(format!("{prefix}Iteration {iteration} of {limit}."));
        self.block("Goal", &context.goal);
        if let Some(target) = &summary.target {
            self.line(format!("Target: {target}"));
        }
        if let Some(note) = &context.note {
            self.block("To do", note);
        }
        self.names("Added to this iteration", &context.added);
        self.names("Queued", &summary.queue);
        self.list("Last errors", &context.errors);
        self.list("Notes", &context.notes);
        let heading = "Changes to the tests, to be approved only if the goal asks for them";
        self.list(heading, &context.test_changes);
    }

    fn verified(&mut self, evidence: &Evidence, errors: &[Diagnostic]) {
        let verb = match evidence.commit {
            Some(_) => "Committed",
            None => "Verified, and left uncommitted:",
        };
        self.line(format!("{verb} {}", evidence_line(evidence)));
        self.list("Tests deleted or disabled", &evidence.weakened_tests);
        self.list("Still to fix", errors);
    }

    fn status(&mut self, summary: &LoopSummary, report: &StatusReport) {
        let mut heading = format!("Loop {}: {}", summary.id, summary.status.name());
        if let Some(reason) = &summary.reason {
            heading += &format!(" ({reason})");
        }
        if report.stop_requested {
            heading += ", and stops after the current step";
        }
        self.line(heading);
        if let Some(run) = &report.run {
            self.line(format!("Run: {run}"));
        }
        self.terms(summary, &report.checks);
        self.line(format!(
            "Used: {} of {} iterations, {}",
            summary.iteration, summary.terms.limits.iterations, summary.time_used
        ));

        let targets: Vec<String> = report.targets.iter().map(target_line).collect();
        self.list("Targets", &targets);
        self.list("Tests deleted or disabled", &report.weakened_tests);
        let heading = "Changed during the loop, seen by the checks, and not committed";
        self.list(heading, &report.left_out);
        let commits: Vec<String> = report.other_commits.iter().map(|id| short(id)).collect();
        self.list("Commits that the loop did not make", &commits);
        self.list("Last errors", &report.errors);
    }

    fn log(&mut self, log: &[Record]) {
        for record in log {
            let time = clock::local_text(record.time);
            self.line(format!("{time}  {:>2}  {}", record.iteration, record.event));
        }
    }
}

fn check_line(check: &FixedCheck) -> String {
    let mut line = format!("{}: {}", check.name, check.run);
    if check.failing {
        line += " (already failing before the loop began)";
    }
    line
}

fn target_line(target: &Target) -> String {
    let line = format!("{:8}  {}", target.state.name(), target.name());
    let detail = match (&target.state, &target.note) {
        (TargetState::Verified { evidence }, _) => evidence_line(evidence),
        (TargetState::Skipped { why }, _) => why.clone(),
        (TargetState::Parked(parking), _) => parking.to_string(),
        (_, Some(note)) => note.clone(),
        (_, None) => return line,
    };
    format!("{line}: {detail}")
}

fn evidence_line(evidence: &Evidence) -> String {
    let mut facts = vec![format!("{:?}", evidence.tier)];
    if !evidence.passed.is_empty() {
        facts.push(format!("{} passed", listed(&evidence.passed)));
    }
    if !evidence.still_failing.is_empty() {
        facts.push(format!("{} still failing", listed(&evidence.still_failing)));
    }
    if evidence.verifier.is_some() {
        facts.push("approved by the verifier".to_owned());
    }
    if evidence.approved_by_human {
        facts.push("approved by a person".to_owned());
    }
    let line = format!("{} ({})", evidence.subject, facts.join("; "));
    match &evidence.commit {
        Some(id) => format!("{} {line}", short(id)),
        None => line,
    }
}

fn short(commit: &str) -> String {
    format!("{commit:.7}")
}
