//! `gate info`

use anyhow::Result;
use serde::Serialize;

use crate::checks::Check;
use crate::checks::rules::{Origin, Rules};
use crate::config::commit::Behavior;
use crate::config::{Owner, PROJECT_FILE};
use crate::domain::change::Change;
use crate::domain::exit::Exit;
use crate::domain::text::one_line;
use crate::git::Repo;
use crate::hosts::worker::{self, Agent};
use crate::rules::budget::Cap;
use crate::rules::paths::short_name;
use crate::rules::policy::Policy;
use crate::sys::{output, places};

/// Show the checks, agents and protected paths in force here, and where each came from
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gate info")]
pub struct Args {
    /// Print it as JSON
    #[arg(long)]
    json: bool,
}

const BUILT_IN: &str = "built in";

#[derive(Serialize)]
struct Info<'a> {
    checks: Vec<Sourced<&'a Check>>,
    agents: Vec<Sourced<Agent>>,
    paths: Vec<Sourced<PathRule>>,
    commit: Sourced<Commit<'a>>,
    /// The git hooks that would not call gate.
    missing_hooks: Vec<&'static str>,
}

#[derive(Serialize)]
struct Sourced<T> {
    #[serde(flatten)]
    item: T,
    from: String,
}

#[derive(Serialize)]
struct PathRule {
    pattern: String,
    /// `protected` or `forbidden`.
    kind: &'static str,
}

#[derive(Serialize)]
struct Commit<'a> {
    behavior: Behavior,
    max_diff_lines: Cap,
    forbidden_patterns: &'a [String],
}

impl<T> Sourced<T> {
    fn new(item: T, from: &str) -> Self {
        let from = from.to_owned();
        Self { item, from }
    }
}

pub fn run(args: &Args) -> Result<Exit> {
    let repo = Repo::here()?;
    let rules = Rules::in_force(&repo)?.or_detected(&repo);
    let project = match rules.origin {
        Origin::Commit => format!("{PROJECT_FILE} in HEAD"),
        Origin::WorkingTree => PROJECT_FILE.to_owned(),
        Origin::Default => BUILT_IN.to_owned(),
    };
    let checks_from = match rules.origin {
        Origin::Commit | Origin::WorkingTree => &project,
        Origin::Default => "detected",
    };
    let mut checks = Vec::new();
    for check in &rules.checks {
        checks.push(Sourced::new(check, checks_from));
    }
    let mut paths = forbidden_paths(&rules, &project);
    paths.extend(protected_paths(&rules));
    let info = Info {
        checks,
        agents: agents(&rules, &project),
        paths,
        commit: Sourced::new(commit_rules(&rules), &project),
        missing_hooks: crate::checks::init::missing_hooks(&repo)?,
    };

    if args.json {
        output::json(&info)?;
        return Ok(Exit::Fine);
    }
    heading("Checks", checks_from);
    show_checks(&rules.checks);
    output::line("");
    show_agents(&info.agents);
    output::line("");
    show_paths(&info.paths);
    output::line("");
    heading("An agent's commits", &info.commit.from);
    show_commit_rules(&info.commit.item);
    output::line("");
    show_git_hooks(&info.missing_hooks);
    Ok(Exit::Fine)
}

fn user_file() -> String {
    places::config_file().display().to_string()
}

fn agents(rules: &Rules, project: &str) -> Vec<Sourced<Agent>> {
    let user = user_file();
    let mut agents = Vec::new();
    for agent in worker::all(&rules.config) {
        let from = match agent.owner {
            None => BUILT_IN,
            Some(Owner::User) => &user,
            Some(Owner::Project) => project,
        };
        agents.push(Sourced::new(agent, from));
    }
    agents
}

fn forbidden_paths(rules: &Rules, project: &str) -> Vec<Sourced<PathRule>> {
    let user = user_file();
    let mut paths = Vec::new();
    let mut seen = Vec::new();
    for (owner, layer) in rules.config.layers_by_owner() {
        let from = match owner {
            Owner::User => &user,
            Owner::Project => project,
        };
        for pattern in &layer.files.forbidden {
            if seen.contains(&(owner, pattern)) {
                continue;
            }
            seen.push((owner, pattern));
            let rule = PathRule {
                pattern: pattern.clone(),
                kind: "forbidden",
            };
            paths.push(Sourced::new(rule, from));
        }
    }
    paths
}

fn protected_paths(rules: &Rules) -> Vec<Sourced<PathRule>> {
    let in_force = rules.policy_for(&Change::default());
    let root = in_force.root();
    let policy = in_force.paths(root);
    let mut paths = Vec::new();
    let mut seen = Vec::new();
    for path in policy.protected_places_in(root) {
        let objections = policy.objections(&path, &path);
        let is_on = objections
            .iter()
            .any(|finding| in_force.is_on(finding.rule));
        if is_on && !seen.contains(&path) {
            let rule = PathRule {
                pattern: short_name(root, &path),
                kind: "protected",
            };
            paths.push(Sourced::new(rule, BUILT_IN));
            seen.push(path);
        }
    }
    paths
}

fn commit_rules(rules: &Rules) -> Commit<'_> {
    let behavior = if rules.policy.blocks {
        Behavior::Fail
    } else {
        Behavior::Warn
    };
    Commit {
        behavior,
        max_diff_lines: rules.policy.max_diff_lines,
        forbidden_patterns: &rules.policy.patterns,
    }
}

pub fn show_checks(checks: &[Check]) {
    if checks.is_empty() {
        output::line(format!(
            "There are no checks yet; add some to {PROJECT_FILE}."
        ));
        return;
    }
    let columns = ["STAGE", "CHECK", "COMMAND", "TIMEOUT", ""];
    output::table(columns, checks.iter().map(check_row));
}

fn check_row(check: &Check) -> [String; 5] {
    let mut notes = Vec::new();
    if !check.dir.as_os_str().is_empty() {
        notes.push(format!("in {}", check.dir.display()));
    }
    if !check.paths.is_empty() {
        notes.push(format!("for {}", check.paths.join(" ")));
    }
    if !check.blocking {
        notes.push("does not block".to_owned());
    }
    [
        check.stage.name().to_owned(),
        check.name.clone(),
        check.run.to_string(),
        check.timeout.to_string(),
        notes.join(", "),
    ]
}

fn show_agents(agents: &[Sourced<Agent>]) {
    let mut rows = Vec::new();
    for Sourced { item, from } in agents {
        rows.push([item.name.clone(), from.clone(), item.command.join(" ")]);
    }
    output::table(["AGENT", "FROM", "COMMAND"], rows);
}

fn show_paths(paths: &[Sourced<PathRule>]) {
    let mut rows = Vec::new();
    for Sourced { item, from } in paths {
        rows.push([item.pattern.clone(), item.kind.to_owned(), from.clone()]);
    }
    output::table(["PATH", "RULE", "FROM"], rows);
}

fn show_commit_rules(commit: &Commit<'_>) {
    let mut patterns = Vec::new();
    for pattern in commit.forbidden_patterns {
        patterns.push(format!("`{}`", one_line(pattern)));
    }
    if patterns.is_empty() {
        patterns.push("none".to_owned());
    }
    output::line(format!("behavior            {}", commit.behavior.name()));
    output::line(format!("max_diff_lines      {}", commit.max_diff_lines));
    output::line(format!("forbidden_patterns  {}", patterns.join(" ")));
}

fn show_git_hooks(missing: &[&str]) {
    if missing.is_empty() {
        output::line("The git hooks are installed.");
    } else {
        output::line(format!(
            "These git hooks do not call gate: {}. `gate init` installs them.",
            missing.join(", ")
        ));
    }
}

fn heading(title: &str, from: &str) {
    output::line(format!(
        "{} ({from})",
        output::styled(output::STRONG, title)
    ));
}
