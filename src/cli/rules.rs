//! `gate rules`

use anyhow::Result;
use serde::Serialize;

use crate::config::{Config, Owner};
use crate::domain::exit::Exit;
use crate::domain::rule::{self, Rule};
use crate::domain::text::{clipped, one_line};
use crate::domain::verdict::Severity;
use crate::rules::catalog;
use crate::rules::packs::{self, Spec};
use crate::sys::{env, output, paths};

/// List every rule, or explain one
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  gate rules\n  gate rules database-reset\n  gate rules cloud")]
pub struct Args {
    /// A rule to explain, or a pack to list
    id: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
pub(super) struct Listed {
    pub id: String,
    /// `built-in`, a pack's name, `user` or `project`.
    source: &'static str,
    on: bool,
    pub verdict: Severity,
    summary: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub definition: Option<Spec>,
}

pub fn run(args: &Args) -> Result<Exit> {
    let mut rules = list(&Config::load(&paths::real(&env::cwd()?)));
    if let Some(name) = &args.id {
        if let Some(rule) = rules.iter().find(|rule| rule.id.eq_ignore_ascii_case(name)) {
            if args.json {
                output::json(rule)?;
            } else {
                explain(rule);
            }
            return Ok(Exit::Fine);
        }
        rules.retain(|rule| rule.source.eq_ignore_ascii_case(name));
        anyhow::ensure!(
            !rules.is_empty(),
            "there is no rule or pack `{name}`; `gate rules` lists them"
        );
    }
    if args.json {
        output::json(&rules)?;
        return Ok(Exit::Fine);
    }
    let rows = rules.iter().map(|rule| {
        let summary = clipped(&rule.summary, 110);
        [rule.id.as_str(), rule.source, state(rule), &summary]
            .map(|cell| one_line(cell).into_owned())
    });
    output::table(["rule", "source", "state", "what it stops"], rows);
    Ok(Exit::Fine)
}

pub(super) fn list(config: &Config) -> Vec<Listed> {
    let mut rules = Vec::new();
    for &rule in rule::ALL {
        let (verdict, summary) = catalog::describe(rule).unwrap_or((Severity::Deny, ""));
        rules.push(Listed {
            id: rule.id.to_owned(),
            source: rule.pack.unwrap_or("built-in"),
            on: config.is_on(rule),
            verdict,
            summary: summary.to_owned(),
            definition: None,
        });
    }
    for packed in packs::all() {
        rules.push(written(
            config,
            packed.rule,
            packed.rule.pack.unwrap_or_default(),
            packed.spec,
        ));
    }
    rules.sort_by_key(|rule| packs::names().position(|pack| pack == rule.source));
    for (owner, settings) in config.layers_by_owner() {
        let source = match owner {
            Owner::User => "user",
            Owner::Project => "project",
        };
        for spec in &settings.commands.rules {
            rules.push(written(config, spec.own_rule(), source, spec.clone()));
        }
    }
    rules
}

fn written(config: &Config, rule: Rule, source: &'static str, spec: Spec) -> Listed {
    let mut summary = [spec.words.join(" "), spec.commands.join(", ")].concat();
    if let Some(reason) = &spec.reason {
        summary.clone_from(reason);
    }
    Listed {
        id: rule.id.to_owned(),
        source,
        on: config.is_on(rule),
        verdict: spec.severity(),
        summary,
        definition: Some(spec),
    }
}

fn state(rule: &Listed) -> &'static str {
    match rule.verdict {
        _ if !rule.on => "off",
        Severity::Deny => "on, denies",
        Severity::Ask | Severity::Warn => "on, asks",
    }
}

fn explain(rule: &Listed) {
    let id = one_line(&rule.id);
    output::line(format!(
        "{id} ({}; {})\n{}",
        rule.source,
        state(rule),
        one_line(&rule.summary)
    ));
    if let Some(spec) = &rule.definition {
        let sections = [
            ("The agent is told", spec.instead.as_slice()),
            ("Words", &spec.words),
            ("Commands", &spec.commands),
            ("Statements", &spec.statements),
            ("Only after", &spec.after),
            ("Unless given", &spec.unless),
            ("Unless set", &spec.unless_env),
            ("Stops", &spec.stops),
            ("Passes", &spec.passes),
        ];
        for (heading, lines) in sections {
            if !lines.is_empty() {
                output::line(format!("\n{heading}:"));
            }
            for line in lines {
                output::line(format!("  {}", one_line(line)));
            }
        }
        if !spec.names.is_empty() {
            output::line(format!("\n@names: {}", one_line(&spec.names.join(", "))));
        }
    }
    output::line("");
    if rule.verdict == Severity::Ask {
        output::line(format!(
            "To admit it for a day in this project: gate grant rule:{id} --ttl 24h"
        ));
    }
    output::line(format!(
        "To turn it off, add \"{id}\" to `disable` under [commands] in your own config."
    ));
}
