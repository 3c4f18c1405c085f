//! `gate info`

use anyhow::Result;
use serde::Serialize;

use crate::checks::Check;
use crate::checks::rules::{Origin, Rules};
use crate::config::PROJECT_FILE;
use crate::config::commit::Behavior;
use crate::config::keys::Owner;
use crate::domain::exit::Exit;
use crate::domain::text::one_line;
use crate::git::Repo;
use crate::hosts::worker::{self, Agent};
use crate::rules::budget::Cap;
use crate::rules::paths::PROTECTED_NAMES;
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

pub fn run(args: &Args) -> Result<Exit> {
    let repo = Repo::here()?;
    let rules = Rules::in_force(&repo)?.or_detected(&repo);
    let project = match rules.origin {
        Origin::Commit => format!("{PROJECT_FILE} in HEAD"),
        Origin::WorkingTree => PROJECT_FILE.to_owned(),
        Origin::Default => BUILT_IN.to_owned(),
    };
    let checks_from = if rules.origin == Origin::Default {
        "detected"
    } else {
        &project
    };
    let commit = Commit {
        behavior: if rules.policy.blocks {
            Behavior::Fail
        } else {
            Behavior::Warn
        },
        max_diff_lines: rules.policy.max_diff_lines,
        forbidden_patterns: &rules.policy.patterns,
    };
    let info = Info {
        checks: rules
            .checks
            .iter()
            .map(|item| Sourced {
                item,
                from: checks_from.to_owned(),
            })
            .collect(),
        agents: agents(&rules, &project),
        paths: path_rules(&rules, &project),
        commit: Sourced {
            item: commit,
            from: project.clone(),
        },
        missing_hooks: crate::checks::init::missing_hooks(&repo)?,
    };
    if args.json {
        output::json(&info)?;
    } else {
        heading("Checks", checks_from);
        show_checks(&rules.checks);
        show(&info);
    }
    Ok(Exit::Fine)
}

fn agents(rules: &Rules, project: &str) -> Vec<Sourced<Agent>> {
    let from = |agent: &Agent| match agent.owner {
        None => BUILT_IN.to_owned(),
        Some(Owner::User) => places::config_file().to_string_lossy().into_owned(),
        Some(Owner::Project) => project.to_owned(),
    };
    worker::all(&rules.config)
        .into_iter()
        .map(|item| Sourced {
            from: from(&item),
            item,
        })
        .collect()
}

fn path_rules(rules: &Rules, project: &str) -> Vec<Sourced<PathRule>> {
    let policy = &rules.policy.paths;
    let named = PROTECTED_NAMES
        .iter()
        .map(|(name, _)| *name)
        .chain([".git/hooks", ".git/config"]);
    let places = named
        .map(|name| policy.root.join(name))
        .chain(policy.protected.iter().map(|(at, _)| at.clone()));
    let protected = places.filter(|place| policy.judge_change(place, place).is_some());
    let rule = |pattern, kind, from: &str| Sourced {
        item: PathRule { pattern, kind },
        from: from.to_owned(),
    };

    let user = places::config_file().to_string_lossy().into_owned();
    let layers = rules.config.layers().zip([&user, project]);
    let forbidden = layers.flat_map(|(layer, from)| {
        layer
            .files
            .forbidden
            .iter()
            .map(move |pattern| (pattern, from))
    });
    let forbidden = forbidden.map(|(pattern, from)| rule(pattern.clone(), "forbidden", from));
    forbidden
        .chain(protected.map(|place| rule(policy.name(&place), "protected", BUILT_IN)))
        .collect()
}

pub fn show_checks(checks: &[Check]) {
    if checks.is_empty() {
        return output::line(format!(
            "There are no checks yet; add some to {PROJECT_FILE}."
        ));
    }
    let row = |check: &Check| {
        let notes = [
            (!check.dir.as_os_str().is_empty()).then(|| format!("in {}", check.dir.display())),
            (!check.paths.is_empty()).then(|| format!("for {}", check.paths.join(" "))),
            (!check.blocking).then(|| "does not block".to_owned()),
        ];
        let notes = notes.into_iter().flatten().collect::<Vec<_>>().join(", ");
        [
            check.stage.name().to_owned(),
            check.name.clone(),
            check.run.to_string(),
            check.timeout.to_string(),
            notes,
        ]
    };
    output::table(
        ["STAGE", "CHECK", "COMMAND", "TIMEOUT", ""],
        checks.iter().map(row),
    );
}

fn show(info: &Info<'_>) {
    output::line("");
    let row = |Sourced { item, from }: &Sourced<Agent>| {
        [item.name.clone(), from.clone(), item.command.join(" ")]
    };
    output::table(["AGENT", "FROM", "COMMAND"], info.agents.iter().map(row));

    output::line("");
    let row = |Sourced { item, from }: &Sourced<PathRule>| {
        [item.pattern.clone(), item.kind.to_owned(), from.clone()]
    };
    output::table(["PATH", "RULE", "FROM"], info.paths.iter().map(row));

    output::line("");
    heading("An agent's commits", &info.commit.from);
    let Commit {
        behavior,
        max_diff_lines,
        forbidden_patterns,
    } = &info.commit.item;
    let patterns: Vec<String> = forbidden_patterns
        .iter()
        .map(|pattern| format!("`{}`", one_line(pattern)))
        .collect();
    output::line(format!("behavior            {}", behavior.name()));
    output::line(format!("max_diff_lines      {max_diff_lines}"));
    output::line(format!(
        "forbidden_patterns  {}",
        if patterns.is_empty() {
            "none".into()
        } else {
            patterns.join(" ")
        }
    ));

    output::line(match info.missing_hooks.as_slice() {
        [] => "\nThe git hooks are installed.".to_owned(),
        missing => format!(
            "\nThese git hooks do not call gate: {}. `gate init` installs them.",
            missing.join(", ")
        ),
    });
}

fn heading(title: &str, from: &str) {
    output::line(format!(
        "{} ({from})",
        output::styled(output::STRONG, title)
    ));
}
