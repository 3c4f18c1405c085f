//! The top and the foot of a report in words: its scope, its headline figures and its caveats. Nothing is escaped yet.

use std::collections::BTreeMap;

use super::Report;
use super::decisions::{Decisions, Outcomes};
use super::spending::Spending;
use super::words::{self, compact, minute};
use crate::domain::text::{counted, dollars, grouped};

/// A headline number, and what it is made of.
pub struct Figure {
    pub label: &'static str,
    pub value: String,
    pub parts: Vec<String>,
}

/// What to say in place of everything else when there is nothing to show.
pub struct Empty {
    pub fact: &'static str,
    pub advice: &'static str,
}

/// What the report covers.
pub fn scope(report: &Report) -> String {
    let mut scope = match (report.selection.since.or(report.first), report.last) {
        (Some(start), Some(end)) => format!("{} to {}", minute(start), minute(end)),
        (Some(start), None) => format!("since {}", minute(start)),
        (None, _) => "all time".to_owned(),
    };
    if let Some(project) = &report.project {
        scope += &format!(", project {project}");
    }
    if let Some(session) = &report.selection.session {
        scope += &format!(", session {session}");
    }
    scope
}

pub fn empty(report: &Report) -> Option<Empty> {
    if report.first.is_some() {
        return None;
    }
    if report.selection.is_everything() && report.project.is_none() {
        return Some(Empty {
            fact: "Nothing is recorded yet",
            advice: "Run `gate register`, then work with your agent as usual.",
        });
    }
    Some(Empty {
        fact: "Nothing is recorded for this selection",
        advice: "Try a longer `--since`, or another `--session` or `--project`.",
    })
}

/// What a reader must know so as not to misread the figures.
pub fn caveats(report: &Report) -> Vec<String> {
    let mut caveats = Vec::new();
    if report.spending.totals.cost.dollars.is_some() {
        caveats.push(format!(
            "Dollars are API-equivalent, at the list prices of {} or your [prices]. A subscription bills otherwise.",
            report.prices_date
        ));
    }
    for model in &report.spending.unpriced_models {
        caveats.push(format!(
            "{model} has no price: a cost with a + leaves it out. Add it to [prices]."
        ));
    }
    if report.unreadable_lines > 0 {
        let lines = counted(report.unreadable_lines, "journal line");
        caveats.push(format!("Left out: {lines} that this gate cannot read."));
    }
    if report.unreadable_records > 0 {
        let records = counted(report.unreadable_records, "usage record");
        caveats.push(format!("Left out: {records} that this gate cannot read."));
    }
    caveats
}

pub fn figures(report: &Report) -> Vec<Figure> {
    let decisions = &report.decisions;
    let mut figures = vec![
        cost(&report.spending),
        tokens(&report.spending),
        outcomes("Launches", &decisions.launches),
    ];
    let workflows = outcomes("Workflows", &decisions.workflows);
    if !workflows.parts.is_empty() {
        figures.push(workflows);
    }
    figures.push(stopped(decisions));
    if !decisions.loops.is_empty() {
        figures.push(loops(decisions));
    }
    figures
}

fn cost(spending: &Spending) -> Figure {
    let cost = spending.totals.cost;
    let mut figure = Figure {
        label: "Cost",
        value: words::cost(cost),
        parts: Vec::new(),
    };
    if spending.totals.usage.total() == 0 {
        figure.value = dollars(0.0);
    }
    for (name, sum) in [
        ("main conversations", &spending.main_conversations),
        ("subagents", &spending.subagents),
    ] {
        if let Some(amount) = sum.cost.dollars {
            figure.parts.push(format!("{} {name}", dollars(amount)));
        }
    }
    let unpriced = [("tokens have no price", cost.unpriced_tokens)];
    figure.parts.extend(parts(unpriced, compact));
    figure
}

fn tokens(spending: &Spending) -> Figure {
    let usage = spending.totals.usage;
    let kinds = [
        ("input", usage.input_tokens),
        ("output", usage.output_tokens),
        ("cache read", usage.cache_read_tokens),
        ("cache write", usage.cache_write_tokens),
    ];
    Figure {
        label: "Tokens",
        value: compact(usage.total()),
        parts: parts(kinds, compact),
    }
}

fn outcomes(label: &'static str, outcomes: &Outcomes) -> Figure {
    let counts = outcomes.named();
    Figure {
        label,
        value: grouped(counts.iter().map(|(_, count)| count).sum()),
        parts: parts(counts, grouped),
    }
}

fn stopped(decisions: &Decisions) -> Figure {
    let mut refused = BTreeMap::<String, u64>::new();
    let mut asked = 0;
    for row in decisions.refusals.values() {
        *refused.entry(words::name_of(row.kind)).or_default() += row.refused;
        asked += row.asked;
    }
    let mut counts = Vec::new();
    for (kind, count) in refused {
        counts.push((words::calls(&kind, count), count));
    }
    counts.push(("asked about".to_owned(), asked));
    Figure {
        label: "Stopped",
        value: grouped(counts.iter().map(|(_, count)| count).sum()),
        parts: parts(counts, grouped),
    }
}

fn loops(decisions: &Decisions) -> Figure {
    let mut outcomes = BTreeMap::<String, u64>::new();
    let mut commits = 0;
    for run in decisions.loops.values() {
        *outcomes.entry(run.outcome_in_words()).or_default() += 1;
        commits += run.commits.len() as u64;
    }
    let mut parts = parts(outcomes, grouped);
    parts.push(counted(commits, "commit"));
    Figure {
        label: "Loops",
        value: grouped(decisions.loops.len() as u64),
        parts,
    }
}

/// Each count that is not zero, before its name.
fn parts(
    counts: impl IntoIterator<Item = (impl AsRef<str>, u64)>,
    number: fn(u64) -> String,
) -> Vec<String> {
    let mut parts = Vec::new();
    for (name, count) in counts {
        if count > 0 {
            parts.push(format!("{} {}", number(count), name.as_ref()));
        }
    }
    parts
}
