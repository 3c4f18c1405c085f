//! The tables that the terminal and the page both show. Nothing here is escaped yet.

use std::cmp::Reverse;
use std::collections::HashMap;

use self::Column::{Number, Text};
use super::decisions::{self, Decisions};
use super::spending::{Group, Spending};
use super::words::{self, compact, minute};
use crate::domain::text::grouped;

pub const MODEL: &str = "Model";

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
    pub weight: f64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Tokens {
    Total,
    /// With a column for each kind of token.
    ByKind,
}

impl Column {
    pub fn heading(self) -> &'static str {
        let (Text(heading) | Number(heading)) = self;
        heading
    }
}

impl Table {
    fn new(columns: &[Column]) -> Self {
        Self {
            columns: columns.to_vec(),
            rows: Vec::new(),
        }
    }

    fn push(&mut self, cells: Vec<String>, weight: f64) {
        self.rows.push(Row { cells, weight });
    }

    /// The weight of a bar of full length. Zero for a table without bars.
    pub fn heaviest(&self) -> f64 {
        self.rows.iter().map(|row| row.weight).fold(0.0, f64::max)
    }
}

/// `of_models` applies to the first table, which lists the models.
pub fn usage(spending: &Spending, of_models: Tokens) -> Vec<Table> {
    let plain = |title, groups: Vec<Group<'_>>| usage_table(title, &groups, Tokens::Total);
    let mut projects = plain("Project", spending.by_project.dearest_first());
    shorten_paths(&mut projects.rows);
    let mut days = spending.by_day.by_name();
    days.reverse();
    vec![
        usage_table(MODEL, &spending.by_model.dearest_first(), of_models),
        plain("Host", spending.by_host.dearest_first()),
        projects,
        plain("Agent type", spending.by_agent_type.dearest_first()),
        plain("Workflow", spending.by_workflow.dearest_first()),
        plain("Session", spending.by_session.dearest_first()),
        plain("Day", days),
    ]
}

fn usage_table(title: &'static str, groups: &[Group<'_>], tokens: Tokens) -> Table {
    let mut table = Table::new(&[Text(title), Number("Agents")]);
    if tokens == Tokens::ByKind {
        let kinds = ["Input", "Output", "Cache read", "Cache write"];
        table.columns.extend(kinds.map(Number));
    }
    table.columns.extend([Number("Tokens"), Number("Cost")]);
    for Group { name, sum } in groups {
        let usage = sum.usage;
        let mut cells = vec![(*name).to_owned(), grouped(sum.agents())];
        if tokens == Tokens::ByKind {
            let kinds = [
                usage.input_tokens,
                usage.output_tokens,
                usage.cache_read_tokens,
                usage.cache_write_tokens,
            ];
            cells.extend(kinds.map(compact));
        }
        cells.extend([compact(usage.total()), words::cost(sum.cost)]);
        table.push(cells, sum.dollars());
    }
    table
}

pub fn rules(decisions: &Decisions) -> Table {
    let mut rules = Vec::from_iter(decisions.refusals.values());
    rules.sort_by_key(|rule| Reverse(rule.refused + rule.asked));
    let mut table = Table::new(&[
        Text("Rule"),
        Text("Call"),
        Number("Refused"),
        Number("Asked"),
    ]);
    for rule in rules {
        let cells = vec![
            rule.rule.clone(),
            words::name_of(rule.kind),
            grouped(rule.refused),
            grouped(rule.asked),
        ];
        table.push(cells, (rule.refused + rule.asked) as f64);
    }
    table
}

pub fn latest_refusals(decisions: &Decisions) -> Table {
    let mut table = Table::new(&["Latest", "Verdict", "Rule", "When"].map(Text));
    for entry in &decisions.latest_refusals {
        let cells = vec![
            entry.subject.clone(),
            words::name_of(entry.outcome),
            decisions::rule_of(entry).to_owned(),
            minute(entry.time),
        ];
        table.push(cells, 0.0);
    }
    table
}

pub fn grants(decisions: &Decisions) -> Table {
    let mut grants = Vec::from_iter(decisions.grants.values());
    grants.sort_by_key(|grant| Reverse(grant.last_used));
    let mut table = Table::new(&[
        Text("Grant"),
        Number("Uses"),
        Text("Last for"),
        Text("When"),
    ]);
    for grant in grants {
        let cells = vec![
            grant.id.clone(),
            grouped(grant.uses),
            grant.last_subject.clone(),
            minute(grant.last_used),
        ];
        table.push(cells, 0.0);
    }
    table
}

pub fn loops(decisions: &Decisions) -> Table {
    let mut loops = Vec::from_iter(decisions.loops.values());
    loops.sort_by_key(|run| Reverse(run.last_active));
    let mut table = Table::new(&[
        Text("Loop"),
        Text("Project"),
        Text("Outcome"),
        Number("Commits"),
        Text("Latest"),
        Text("When"),
    ]);
    for run in loops {
        let mut latest = Vec::new();
        for id in run.commits.iter().rev().take(3) {
            latest.push(id.get(..7).unwrap_or(id));
        }
        let cells = vec![
            run.id.clone(),
            words::folder_name(run.project.as_deref().unwrap_or_default()).to_owned(),
            run.outcome_in_words(),
            grouped(run.commits.len() as u64),
            latest.join(" "),
            minute(run.last_active),
        ];
        table.push(cells, 0.0);
    }
    table
}

/// A project goes by its folder's name, unless another has the same.
fn shorten_paths(rows: &mut [Row]) {
    let mut namesakes = HashMap::<String, u32>::new();
    for row in rows.iter() {
        let name = words::folder_name(&row.cells[0]).to_owned();
        *namesakes.entry(name).or_default() += 1;
    }
    for row in rows {
        let name = words::folder_name(&row.cells[0]).to_owned();
        if namesakes[&name] == 1 {
            row.cells[0] = name;
        }
    }
}
