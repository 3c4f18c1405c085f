//! Tokens and dollars, in all and by each thing that they can be grouped by.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde::{Serialize, Serializer};

use super::history::Source;
use crate::domain::usage::{UNKNOWN, Usage, fingerprint};
use crate::spend::prices::Cost;

/// The agent type under which a session's own requests are listed.
const MAIN: &str = "main conversation";

#[derive(Default, Serialize)]
pub struct Spending {
    pub totals: Sum,
    pub main_conversations: Sum,
    pub subagents: Sum,
    pub unpriced_models: BTreeSet<String>,
    pub by_model: Groups,
    pub by_host: Groups,
    pub by_agent_type: Groups,
    pub by_workflow: Groups,
    pub by_project: Groups,
    pub by_session: Groups,
    #[serde(serialize_with = "in_order_of_name")]
    pub by_day: Groups,
}

#[derive(Clone, Copy, Default)]
pub struct Part {
    pub usage: Usage,
    pub cost: Cost,
}

#[derive(Default)]
pub struct Sum {
    /// A fingerprint of each session and agent id, so that an agent that was resumed counts once.
    agents: HashSet<u64>,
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
    /// Adds what one conversation used on one day with one model.
    pub fn add(&mut self, source: &Source, day: &str, model: &str, part: Part) {
        let conversation = &source.conversation;
        let session = conversation.session.as_deref().unwrap_or(UNKNOWN);
        let project = source.project.as_deref().unwrap_or(UNKNOWN);
        let mut sums = vec![
            &mut self.totals,
            self.by_model.named(model),
            self.by_host.named(&source.host),
            self.by_project.named(project),
            self.by_session.named(session),
            self.by_day.named(day),
        ];
        if conversation.agent.is_some() {
            let agent_type = conversation.agent_type.as_deref().unwrap_or(UNKNOWN);
            sums.extend([&mut self.subagents, self.by_agent_type.named(agent_type)]);
        } else {
            sums.extend([&mut self.main_conversations, self.by_agent_type.named(MAIN)]);
        }
        if let Some(workflow) = &conversation.workflow {
            sums.push(self.by_workflow.named(workflow));
        }
        for sum in sums {
            if let Some(agent) = &conversation.agent {
                sum.agents
                    .insert(fingerprint([session.as_bytes(), agent.as_bytes()]));
            }
            sum.usage += part.usage;
            sum.cost += part.cost;
        }
        if part.cost.unpriced_tokens > 0 {
            self.unpriced_models.insert(model.to_owned());
        }
    }
}

impl Sum {
    pub fn agents(&self) -> u64 {
        self.agents.len() as u64
    }

    pub fn dollars(&self) -> f64 {
        self.cost.dollars.unwrap_or(0.0)
    }
}

impl Groups {
    fn named(&mut self, name: &str) -> &mut Sum {
        self.0.entry(name.to_owned()).or_default()
    }

    pub fn by_name(&self) -> Vec<Group<'_>> {
        let groups = self.0.iter();
        groups.map(|(name, sum)| Group { name, sum }).collect()
    }

    fn most_tokens_first(&self) -> Vec<Group<'_>> {
        let mut groups = self.by_name();
        groups.sort_by_key(|group| Reverse(group.sum.usage.total()));
        groups
    }

    pub fn dearest_first(&self) -> Vec<Group<'_>> {
        let mut groups = self.most_tokens_first();
        groups.sort_by(|a, b| b.sum.dollars().total_cmp(&a.sum.dollars()));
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

        let mut printed = Printed {
            agents: self.agents(),
            usage: self.usage,
            total_tokens: self.usage.total(),
            cost: None,
            unpriced_tokens: None,
        };
        if let Some(dollars) = self.cost.dollars {
            printed.cost = Some((dollars * 1e6).round() / 1e6);
            printed.unpriced_tokens = Some(self.cost.unpriced_tokens);
        }
        printed.serialize(serializer)
    }
}

impl Serialize for Groups {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.most_tokens_first().serialize(serializer)
    }
}

fn in_order_of_name<S: Serializer>(groups: &Groups, serializer: S) -> Result<S::Ok, S::Error> {
    groups.by_name().serialize(serializer)
}
