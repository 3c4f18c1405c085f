//! A report in words: the figures and tables that the terminal and the page both show. Nothing here is escaped yet.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use super::Report;
use super::decisions::{self, Outcomes};
use super::spending::{Group, Groups};
use super::words::{self, compact, grouped, minute};
use crate::domain::text::counted;

pub const MODEL: &str = "Model";

/// A headline number, and what it is made of.
pub struct Figure {
    pub label: &'static str,
    pub value: String,
    pub parts: Vec<String>,
}

pub struct Table {
    /// The first names the table.
    pub columns: Vec<Column>,
    /// The most telling come first, so that a view can leave off the rest.
    pub rows: Vec<Row>,
}

#[derive(Clone, Copy)]
pub enum Column {
    Text(&'static str),
    Number(&'static str),
}

pub struct Row {
    pub cells: Vec<String>,
    /// What its bar stands for. Zero draws none.
    pub weight: u64,
}

impl Column {
    pub fn heading(self) -> &'static str {
        let (Self::Text(heading) | Self::Number(heading)) = self;
        heading
    }
}

impl Table {
    /// How long each row's bar is, from 0 to 1. `None` for a table without bars.
    pub fn scale(&self) -> Option<impl Fn(&Row) -> f64> {
        let most = self
            .rows
            .iter()
            .map(|row| row.weight)
            .max()
            .filter(|&most| most > 0)?;
        Some(move |row: &Row| row.weight as f64 / most as f64)
    }
}

impl Report {
    /// What the report covers.
    pub(super) fn scope(&self) -> String {
        let period = match (self.selection.since.or(self.first), self.last) {
            (Some(start), Some(end)) => format!("{} to {}", minute(start), minute(end)),
            (Some(start), None) => format!("since {}", minute(start)),
            (None, _) => "all time".to_owned(),
        };
        self.selection
            .session
            .iter()
            .fold(period, |period, session| {
                format!("{period}, session {session}")
            })
    }

    /// What to say in place of everything else, if there is nothing to show: the fact, and what to do about it.
    pub(super) fn emptiness(&self) -> Option<(&'static str, &'static str)> {
        (self.entries == 0).then_some(if self.selection.is_everything() {
            (
                "Nothing is recorded yet",
                "Run `gate register`, then work with your agent as usual.",
            )
        } else {
            (
                "Nothing is recorded for this selection",
                "Try a longer `--since`, or another `--session`.",
            )
        })
    }

    /// What a reader must know so as not to misread the figures.
    pub(super) fn caveats(&self) -> Vec<String> {
        let (totals, mut caveats) = (&self.spending.totals, Vec::new());
        if totals.agents() > 0 {
            caveats.push(
                "Tokens are those of finished subagents; the main conversation is not counted."
                    .to_owned(),
            );
        }
        if totals.cost.dollars.is_some() && totals.cost.unpriced_tokens > 0 {
            caveats.push(
                "A cost with a + leaves out tokens that [prices] has no rate for.".to_owned(),
            );
        }
        if self.unreadable_lines > 0 {
            caveats.push(format!(
                "Left out: {} that this gate cannot read.",
                counted(self.unreadable_lines, "journal line")
            ));
        }
        caveats
    }

    pub(super) fn figures(&self) -> Vec<Figure> {
        let (totals, decisions) = (&self.spending.totals, &self.decisions);
        let usage = totals.usage;
        let tokens = [
            ("input", usage.input_tokens),
            ("output", usage.output_tokens),
            ("cache read", usage.cache_read_tokens),
            ("cache write", usage.cache_write_tokens),
        ];
        let mut figures = vec![Figure {
            label: "Tokens",
            value: compact(usage.total()),
            parts: parts(tokens, compact),
        }];
        if totals.cost.dollars.is_some() {
            let mut parts = parts(
                [("tokens have no price", totals.cost.unpriced_tokens)],
                compact,
            );
            parts.insert(0, "at your prices".to_owned());
            figures.push(Figure {
                label: "Cost",
                value: words::cost(totals.cost),
                parts,
            });
        }
        figures.push(outcomes("Launches", &decisions.launches));
        figures.extend(
            Some(outcomes("Workflows", &decisions.workflows))
                .filter(|figure| !figure.parts.is_empty()),
        );
        figures.push(self.stopped());
        figures.extend((!decisions.loops.is_empty()).then(|| self.loops()));
        figures
    }

    fn stopped(&self) -> Figure {
        let mut refused = BTreeMap::<String, u64>::new();
        for row in self
            .decisions
            .refusals
            .values()
            .filter(|row| row.refused > 0)
        {
            *refused.entry(words::name_of(row.kind)).or_default() += row.refused;
        }
        let asked: u64 = self.decisions.refusals.values().map(|row| row.asked).sum();
        let value = grouped(refused.values().sum::<u64>() + asked);
        let of_kind = |(kind, &count): (&String, &u64)| {
            format!("{} {}", grouped(count), words::calls(kind, count))
        };
        let parts = refused
            .iter()
            .map(of_kind)
            .chain(parts([("asked about", asked)], grouped))
            .collect();
        Figure {
            label: "Stopped",
            value,
            parts,
        }
    }

    fn loops(&self) -> Figure {
        let loops = || self.decisions.loops.values();
        let commits = counted(loops().map(|run| run.commits.len() as u64).sum(), "commit");
        let mut outcomes = BTreeMap::<String, u64>::new();
        loops().for_each(|run| *outcomes.entry(outcome_of(run)).or_default() += 1);
        let mut parts = parts(
            outcomes.iter().map(|(name, &count)| (name.as_str(), count)),
            grouped,
        );
        parts.push(commits);
        Figure {
            label: "Loops",
            value: grouped(loops().len() as u64),
            parts,
        }
    }

    /// `split` adds a column for each kind of token to the table of models.
    pub(super) fn usage_tables(&self, split: bool) -> Vec<Table> {
        let spending = &self.spending;
        let largest =
            |title, groups: &Groups| self.usage_table(title, &groups.largest_first(), false);
        let mut projects = largest("Project", &spending.by_project);
        shorten_paths(&mut projects.rows);
        let mut days = spending.by_day.by_name();
        days.reverse();
        filled([
            self.usage_table(MODEL, &spending.by_model.largest_first(), split),
            largest("Agent type", &spending.by_agent_type),
            largest("Workflow", &spending.by_workflow),
            projects,
            self.usage_table("Day", &days, false),
        ])
    }

    fn usage_table(&self, title: &'static str, groups: &[Group<'_>], split: bool) -> Table {
        let kinds = if split { 4 } else { 0 };
        let priced = self.spending.totals.cost.dollars.is_some();
        let numbers = ["Agents"].into_iter().chain(
            ["Input", "Output", "Cache read", "Cache write"]
                .into_iter()
                .take(kinds),
        );
        let numbers = numbers.chain(["Tokens"]).chain(priced.then_some("Cost"));
        let row = |Group { name, sum }: &Group<'_>| {
            let usage = sum.usage;
            let counts = [
                usage.input_tokens,
                usage.output_tokens,
                usage.cache_read_tokens,
                usage.cache_write_tokens,
            ];
            let mut cells = vec![(*name).to_owned(), grouped(sum.agents())];
            cells.extend(
                counts
                    .into_iter()
                    .take(kinds)
                    .chain([usage.total()])
                    .map(compact),
            );
            cells.extend(priced.then(|| words::cost(sum.cost)));
            Row {
                cells,
                weight: usage.total(),
            }
        };
        let columns = [Column::Text(title)]
            .into_iter()
            .chain(numbers.map(Column::Number))
            .collect();
        Table {
            columns,
            rows: groups.iter().map(row).collect(),
        }
    }

    pub(super) fn rules_table(&self) -> Table {
        let row = |rule: &decisions::Refusals| Row {
            cells: vec![
                rule.rule.clone(),
                words::name_of(rule.kind),
                grouped(rule.refused),
                grouped(rule.asked),
            ],
            weight: rule.refused + rule.asked,
        };
        let mut rows: Vec<Row> = self.decisions.refusals.values().map(row).collect();
        rows.sort_by_key(|row| Reverse(row.weight));
        let columns = [
            Column::Text("Rule"),
            Column::Text("Call"),
            Column::Number("Refused"),
            Column::Number("Asked"),
        ];
        Table {
            columns: columns.into(),
            rows,
        }
    }

    pub(super) fn latest_refusals_table(&self) -> Table {
        let rows = self.decisions.latest_refusals.iter().map(|entry| {
            let (outcome, rule) = (
                words::name_of(entry.outcome),
                decisions::rule_of(entry).to_owned(),
            );
            Row {
                cells: vec![entry.subject.clone(), outcome, rule, minute(entry.time)],
                weight: 0,
            }
        });
        Table {
            columns: ["Latest", "Verdict", "Rule", "When"]
                .map(Column::Text)
                .into(),
            rows: rows.collect(),
        }
    }

    pub(super) fn grants_table(&self) -> Table {
        let mut grants: Vec<_> = self.decisions.grants.values().collect();
        grants.sort_by_key(|grant| Reverse(grant.last_used));
        let rows = grants.into_iter().map(|grant| Row {
            cells: vec![
                grant.id.clone(),
                grouped(grant.uses),
                grant.last_subject.clone(),
                minute(grant.last_used),
            ],
            weight: 0,
        });
        let columns = [
            Column::Text("Grant"),
            Column::Number("Uses"),
            Column::Text("Last for"),
            Column::Text("When"),
        ];
        Table {
            columns: columns.into(),
            rows: rows.collect(),
        }
    }

    pub(super) fn loops_table(&self) -> Table {
        let mut loops: Vec<_> = self.decisions.loops.values().collect();
        loops.sort_by_key(|run| Reverse(run.last_active));
        let rows = loops.into_iter().map(|run| {
            let project = words::folder_name(run.project.as_deref().unwrap_or_default()).to_owned();
            let (commits, outcome) = (grouped(run.commits.len() as u64), outcome_of(run));
            let ids: Vec<String> = run
                .commits
                .iter()
                .rev()
                .take(3)
                .map(|id| id.chars().take(7).collect())
                .collect();
            let cells = vec![
                run.id.clone(),
                project,
                outcome,
                commits,
                ids.join(" "),
                minute(run.last_active),
            ];
            Row { cells, weight: 0 }
        });
        let [name, project, outcome, ids, when] =
            ["Loop", "Project", "Outcome", "Latest", "When"].map(Column::Text);
        Table {
            columns: vec![name, project, outcome, Column::Number("Commits"), ids, when],
            rows: rows.collect(),
        }
    }
}

/// The tables that have rows.
pub fn filled(tables: impl IntoIterator<Item = Table>) -> Vec<Table> {
    tables
        .into_iter()
        .filter(|table| !table.rows.is_empty())
        .collect()
}

fn outcome_of(run: &decisions::Loop) -> String {
    run.outcome
        .as_deref()
        .unwrap_or("not ended")
        .replace('_', " ")
}

fn outcomes(label: &'static str, outcomes: &Outcomes) -> Figure {
    let counts = outcomes.named();
    let value = grouped(counts.iter().map(|(_, count)| count).sum());
    Figure {
        label,
        value,
        parts: parts(counts, grouped),
    }
}

fn parts<'a>(
    counts: impl IntoIterator<Item = (&'a str, u64)>,
    number: fn(u64) -> String,
) -> Vec<String> {
    counts
        .into_iter()
        .filter(|(_, count)| *count > 0)
        .map(|(name, count)| format!("{} {name}", number(count)))
        .collect()
}

/// A project goes by its folder's name, unless another has the same.
fn shorten_paths(rows: &mut [Row]) {
    let mut namesakes = HashMap::<String, u32>::new();
    for row in rows.iter() {
        *namesakes
            .entry(words::folder_name(&row.cells[0]).to_owned())
            .or_default() += 1;
    }
    for row in rows {
        let name = words::folder_name(&row.cells[0]).to_owned();
        if namesakes[&name] == 1 {
            row.cells[0] = name;
        }
    }
}
