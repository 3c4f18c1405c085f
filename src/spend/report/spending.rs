//! Finished agents and their tokens, in all and by each thing that they can be grouped by.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use serde::{Serialize, Serializer};

use super::UNKNOWN;
use crate::config::prices::{Cost, Prices};
use crate::domain::usage::Usage;
use crate::store::journal::Entry;
use crate::sys::clock;

#[derive(Default, Serialize)]
pub struct Spending {
    pub totals: Sum,
    pub by_model: Groups,
    pub by_agent_type: Groups,
    pub by_workflow: Groups,
    pub by_project: Groups,
    pub by_session: Groups,
    #[serde(serialize_with = "in_order_of_name")]
    pub by_day: Groups,
    /// A number for each session and agent id, so that an agent that was resumed still counts once.
    #[serde(skip)]
    numbers: HashMap<(Option<String>, String), u32>,
    #[serde(skip)]
    added: u32,
}

#[derive(Default)]
pub struct Sum {
    agents: HashSet<u32>,
    pub usage: Usage,
    pub cost: Cost,
}

#[derive(Default)]
pub struct Groups(BTreeMap<String, Sum>);

#[derive(Serialize)]
pub struct Group<'a> {
    pub name: &'a str,
    #[serde(flatten)]
    pub sum: &'a Sum,
}

impl Spending {
    pub fn add(&mut self, entry: &Entry, prices: &Prices) {
        self.added += 1;
        let agent = match &entry.agent {
            Some(id) => *self
                .numbers
                .entry((entry.session.clone(), id.clone()))
                .or_insert(self.added),
            None => self.added,
        };
        let (model, usage) = (
            entry.model.as_deref().unwrap_or(UNKNOWN),
            entry.usage.unwrap_or_default(),
        );
        let cost = prices.cost(model, usage);
        let sums = [
            &mut self.totals,
            self.by_model.named(model),
            self.by_agent_type.named(&entry.subject),
            self.by_project
                .named(entry.project.as_deref().unwrap_or(UNKNOWN)),
            self.by_session
                .named(entry.session.as_deref().unwrap_or(UNKNOWN)),
            self.by_day
                .named(&clock::local(entry.time).date().to_string()),
        ];
        for sum in sums.into_iter().chain(
            entry
                .workflow
                .as_deref()
                .map(|name| self.by_workflow.named(name)),
        ) {
            sum.agents.insert(agent);
            sum.usage += usage;
            sum.cost += cost;
        }
    }
}

impl Sum {
    pub fn agents(&self) -> u64 {
        self.agents.len() as u64
    }
}

impl Groups {
    fn named(&mut self, name: &str) -> &mut Sum {
        self.0.entry(name.to_owned()).or_default()
    }

    pub fn by_name(&self) -> Vec<Group<'_>> {
        self.0
            .iter()
            .map(|(name, sum)| Group { name, sum })
            .collect()
    }

    pub fn largest_first(&self) -> Vec<Group<'_>> {
        let mut groups = self.by_name();
        groups.sort_by_key(|group| Reverse(group.sum.usage.total()));
        groups
    }
}

impl Serialize for Sum {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Printed {
            agents: u64,
            #[serde(flatten)]
            usage: Usage,
            total_tokens: u64,
            #[serde(skip_serializing_if = "Option::is_none")]
            cost: Option<f64>,
            #[serde(skip_serializing_if = "Option::is_none")]
            unpriced_tokens: Option<u64>,
        }

        let cost = self
            .cost
            .dollars
            .map(|dollars| (dollars * 1e6).round() / 1e6);
        let unpriced_tokens = cost.and(Some(self.cost.unpriced_tokens));
        Printed {
            agents: self.agents(),
            usage: self.usage,
            total_tokens: self.usage.total(),
            cost,
            unpriced_tokens,
        }
        .serialize(serializer)
    }
}

impl Serialize for Groups {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.largest_first().serialize(serializer)
    }
}

fn in_order_of_name<S: Serializer>(groups: &Groups, serializer: S) -> Result<S::Ok, S::Error> {
    groups.by_name().serialize(serializer)
}
