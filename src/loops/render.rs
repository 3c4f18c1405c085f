//! A reply as text, for an agent or a person. It is safe to print, and its last line is the next step.

use std::fmt::{self, Display};
use std::path::PathBuf;

use super::context::Context;
use super::reply::{Account, FixedCheck, Reply, ReplyKind, Standing};
use crate::domain::text::{clipped, counted, one_line, printable};
use crate::loops::state::{Evidence, Loop, Target, TargetState, listed};
use crate::sys::clock;

pub(super) fn headline(state: &Loop) -> String {
    let (used, most) = (state.iterations_used(), state.terms.limits.iterations);
    let (verified, queued) = (state.verified().count(), state.queued().count());
    let goal = clipped(&state.terms.goal, 60);
    format!(
        "{}, iteration {used} of {most}, {verified} verified, {queued} queued: {goal}",
        state.status.name()
    )
}

#[derive(Default)]
struct Page(Vec<String>);

impl Page {
    fn line(&mut self, text: impl Display) {
        self.0.push(one_line(&text.to_string()).into_owned());
    }

    /// Text of many lines, indented so that none can pass for one of gate's.
    fn block(&mut self, heading: &str, text: &str) {
        self.0.push(format!(
            "{heading}: {}",
            printable(text).replace('\n', "\n  ")
        ));
    }

    fn list<T: Display>(&mut self, heading: &str, items: impl IntoIterator<Item = T>) {
        for (index, item) in items.into_iter().enumerate() {
            self.0
                .extend((index == 0 && !heading.is_empty()).then(|| format!("{heading}:")));
            self.line(format_args!("  {item}"));
        }
    }

    fn failure<T: Display>(&mut self, heading: &str, errors: &[T], logs: &[PathBuf]) {
        self.line(heading);
        self.list("", errors);
        self.list(
            "",
            logs.iter()
                .map(|log| format!("full log: {}", log.display())),
        );
    }

    fn terms(&mut self, standing: &Standing, checks: &[FixedCheck]) {
        self.block("Goal", &standing.terms.goal);
        let failing = |check: &FixedCheck| {
            if check.failing {
                " (failed at the start: blocks once it has passed)"
            } else {
                ""
            }
        };
        self.list(
            "Checks",
            checks
                .iter()
                .map(|check| format!("{}: {}{}", check.name, check.run, failing(check))),
        );
        standing
            .terms
            .until
            .iter()
            .for_each(|until| self.line(format_args!("Until: {until}")));
        let (limits, commit) = (
            standing.terms.limits,
            if standing.terms.commit {
                ""
            } else {
                "; no commits"
            },
        );
        let iterations = counted(limits.iterations.into(), "iteration");
        self.line(format_args!(
            "Limits: {iterations}, {}, {} retries{commit}",
            limits.time, limits.retries
        ));
    }

    fn context(&mut self, standing: &Standing, context: &Context) {
        self.block("Goal", &context.goal);
        standing
            .target
            .iter()
            .for_each(|target| self.line(format_args!("Target: {target}")));
        context
            .note
            .iter()
            .for_each(|note| self.block("To do", note));
        for (heading, paths) in [
            ("Added to this iteration", &context.added),
            ("Queued", &standing.queue),
        ] {
            self.0
                .extend((!paths.is_empty()).then(|| format!("{heading}: {}", listed(paths))));
        }
        self.list("Last errors", &context.errors);
        self.list("Notes", &context.notes);
    }

    fn account(&mut self, standing: &Standing, account: &Account) {
        let Standing {
            id,
            status,
            reason,
            iteration,
            time_used,
            terms,
            ..
        } = standing;
        let reason = reason
            .as_ref()
            .map(|reason| format!(" ({reason})"))
            .unwrap_or_default();
        let stopping = if account.stop_requested {
            ", and stops after the step in hand"
        } else {
            ""
        };
        self.line(format_args!(
            "Loop {id}: {}{reason}{stopping}",
            status.name()
        ));
        account
            .run
            .iter()
            .for_each(|run| self.line(format_args!("Run: {run}")));
        self.terms(standing, &account.checks);
        self.line(format_args!(
            "Used: {iteration} of {} iterations, {time_used}",
            terms.limits.iterations
        ));
        self.list("Targets", account.targets.iter().map(target_line));
        self.list("Tests deleted or disabled", &account.weakened_tests);
        self.list(
            "Changed during the loop, seen by the checks, and not committed",
            &account.left_out,
        );
        self.list(
            "Commits that the loop did not make",
            account.other_commits.iter().map(|id| format!("{id:.7}")),
        );
        self.list("Last errors", &account.errors);
    }

    fn did(&mut self, did: &ReplyKind, standing: Option<&Standing>) {
        match (did, standing) {
            (ReplyKind::Error { error } | ReplyKind::Unchanged { error }, _) => {
                self.block("gate", error)
            }
            (ReplyKind::Noted, _) => self.line("Noted."),
            (ReplyKind::NoLoop, _) | (_, None) => self.line("There is no loop here."),
            (
                ReplyKind::Started {
                    checks,
                    users_files,
                    errors,
                },
                Some(standing),
            ) => {
                self.line(format_args!("Started loop {}.", standing.id));
                self.terms(standing, checks);
                if !users_files.is_empty() {
                    self.line(format_args!(
                        "The user's uncommitted files, to be left alone: {}",
                        listed(users_files)
                    ));
                }
                self.list("Errors at the start", errors);
            }
            (
                ReplyKind::Resumed(context)
                | ReplyKind::Locked(context)
                | ReplyKind::Diff { context, .. },
                Some(standing),
            ) => {
                let resumed = if let ReplyKind::Resumed(_) = did {
                    "Resumed. "
                } else {
                    ""
                };
                self.line(format_args!(
                    "{resumed}Iteration {} of {}.",
                    standing.iteration, standing.terms.limits.iterations
                ));
                self.context(standing, context);
                if let ReplyKind::Diff { diff, .. } = did {
                    self.0.push(printable(diff).into_owned());
                }
            }
            (ReplyKind::Queued { paths }, _) => {
                self.line(format_args!("Queued {}.", listed(paths)))
            }
            (ReplyKind::Widened { paths }, _) => {
                self.line(format_args!("Added {} to this iteration.", listed(paths)))
            }
            (ReplyKind::QueueEmpty, _) => self.line("The queue is empty."),
            (ReplyKind::Verified { evidence, errors }, _) => {
                let verb = if evidence.commit.is_some() {
                    "Committed"
                } else {
                    "Verified, and left uncommitted:"
                };
                self.line(format_args!("{verb} {}", evidence_line(evidence)));
                self.list("Tests deleted or disabled", &evidence.weakened_tests);
                self.list("Still to fix", errors);
            }
            (
                ReplyKind::Failed {
                    errors,
                    logs,
                    tries_left,
                },
                _,
            ) => {
                self.failure(
                    &format!(
                        "Not committed ({} left):",
                        counted((*tries_left).into(), "attempt")
                    ),
                    errors,
                    logs,
                );
            }
            (ReplyKind::NeedsVerifier { risk }, _) => {
                self.line(format_args!(
                    "Not committed yet: an {:?} change needs a verifier ({}).",
                    risk.tier, risk.why
                ));
            }
            (
                ReplyKind::Parked {
                    path,
                    parking,
                    errors,
                },
                _,
            ) => {
                self.failure(
                    &format!("Rolled back and parked {path}: {parking}."),
                    errors,
                    &[],
                );
            }
            (
                ReplyKind::RolledBack {
                    path,
                    snapshot: Some(id),
                },
                _,
            ) => {
                self.line(format_args!(
                    "Rolled back {path}. With the target locked again, `gate restore {id}` brings the change back."
                ));
            }
            (
                ReplyKind::RolledBack {
                    path,
                    snapshot: None,
                },
                _,
            ) => self.line(format_args!("Released {path}, unchanged.")),
            (ReplyKind::Skipped { path }, _) => self.line(format_args!("Skipped {path}.")),
            (ReplyKind::Unfinished { errors, logs }, _) => {
                self.failure("The goal does not hold yet:", errors, logs)
            }
            (ReplyKind::Status(account), Some(standing)) => self.account(standing, account),
            (ReplyKind::Log { log }, _) => log.iter().for_each(|record| {
                self.line(format_args!(
                    "{}  {:>2}  {}",
                    clock::local_text(record.time),
                    record.iteration,
                    record.event
                ));
            }),
        }
    }
}

fn target_line(target: &Target) -> String {
    let detail = match &target.state {
        TargetState::Verified { evidence } => Some(evidence_line(evidence)),
        TargetState::Skipped { why } => Some(why.clone()),
        TargetState::Parked(parking) => Some(parking.to_string()),
        _ => target.note.clone(),
    };
    format!(
        "{:8}  {}{}",
        target.state.name(),
        target.name(),
        detail.map(|text| format!(": {text}")).unwrap_or_default()
    )
}

fn evidence_line(evidence: &Evidence) -> String {
    let checks = |names: &[String], verb: &str| {
        (!names.is_empty()).then(|| format!("{} {verb}", listed(names)))
    };
    let facts = [
        Some(format!("{:?}", evidence.tier)),
        checks(&evidence.passed, "passed"),
        checks(&evidence.still_failing, "still failing"),
        evidence
            .verifier
            .as_ref()
            .map(|_| "approved by the verifier".to_owned()),
        evidence
            .approved_by_human
            .then(|| "approved by a person".to_owned()),
    ];
    let commit = evidence
        .commit
        .as_ref()
        .map(|id| format!("{id:.7} "))
        .unwrap_or_default();
    format!(
        "{commit}{} ({})",
        evidence.subject,
        facts.into_iter().flatten().collect::<Vec<_>>().join("; ")
    )
}

impl Reply {
    /// The text without the next step, which is meant for an agent.
    pub fn text(&self) -> String {
        let mut page = Page::default();
        page.did(&self.kind, self.standing.as_ref());
        self.warnings
            .iter()
            .for_each(|warning| page.line(format_args!("Note: {warning}")));
        if let Some(Standing {
            status,
            reason: Some(reason),
            ..
        }) = &self.standing
            && !matches!(
                self.kind,
                ReplyKind::Status(_)
                    | ReplyKind::Log { .. }
                    | ReplyKind::Error { .. }
                    | ReplyKind::Noted
            )
        {
            page.line(format_args!(
                "The loop has ended as {}: {reason}.",
                status.name()
            ));
        }
        page.0.join("\n")
    }
}

impl Display for Reply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\nNext: {}", self.text(), self.next)
    }
}
