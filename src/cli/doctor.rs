//! `gate doctor`

use std::path::Path;

use anyhow::Result;
use serde_json::json;

use crate::checks::init;
use crate::config::Config;
use crate::config::keys::{self, Owner};
use crate::domain::exit::Exit;
use crate::domain::text::{counted, one_line};
use crate::git::Repo;
use crate::install::health::{self, Check, Findings, Level};
use crate::store::grants;
use crate::sys::{clock, desktop, env, output, paths, places, program};
use crate::tint;

/// Check that gate is installed and works, by running its hooks as each host would
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gate doctor")]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<Exit> {
    let cwd = env::cwd()?;
    let config = Config::load(&cwd);
    let mut checks: Vec<Check> = Check::all("gate", binary()?).collect();
    checks.extend(health::of_hosts(&cwd, &config));
    let topics = [
        ("config", configuration(&config)),
        (
            "git",
            Repo::around(&cwd)
                .map(|repo| git_hooks(&repo, &config))
                .into_iter()
                .collect(),
        ),
        ("grants", grants_file()),
        (
            "state",
            vec![writable(
                &places::state_dir(),
                "budgets and the journal are not kept",
            )],
        ),
        ("notify", vec![notifications(&config)]),
        (
            "tint",
            tint::problems()
                .iter()
                .map(|problem| (Level::Warn, problem.to_string()))
                .collect(),
        ),
    ];
    checks.extend(
        topics
            .into_iter()
            .flat_map(|(topic, findings)| Check::all(topic, findings)),
    );

    let failures = checks
        .iter()
        .filter(|check| check.level == Level::Fail)
        .count();
    if args.json {
        output::json(&json!({"checks": checks, "failures": failures}))?;
    } else {
        for Check {
            level,
            topic,
            message,
        } in &checks
        {
            output::line(format!("{} {topic}: {}", tag(*level), one_line(message)));
        }
        output::line(format!("{failures} failure(s)."));
    }
    Ok(if failures == 0 {
        Exit::Fine
    } else {
        Exit::Failed
    })
}

fn tag(level: Level) -> String {
    let (style, tag) = match level {
        Level::Ok => (output::GOOD, "[ok]"),
        Level::Info => (output::FAINT, "[info]"),
        Level::Warn => (output::WARNING, "[warn]"),
        Level::Fail => (output::BAD, "[FAIL]"),
    };
    output::styled(style, format!("{tag:6}"))
}

/// Refusals tell a person to run `gate ...`, so that must be this one.
fn binary() -> Result<Findings> {
    let running = paths::real(&env::this_program()?);
    let mut found = vec![(
        Level::Info,
        format!("{} at {}", env!("CARGO_PKG_VERSION"), running.display()),
    )];
    match program::on_path("gate").first() {
        Some(first) if paths::real(first) == running => {}
        Some(first) => found.push((
            Level::Warn,
            format!("`gate` on PATH is another program, {}", first.display()),
        )),
        None => found.push((
            Level::Warn,
            "it is not on PATH, where the commands in its refusals expect it".to_owned(),
        )),
    }
    Ok(found)
}

fn configuration(config: &Config) -> Findings {
    let project = config
        .project
        .as_ref()
        .map(|project| (project.file.clone(), Owner::Project));
    let mut found = Findings::new();
    for (file, owner) in [(places::config_file(), Owner::User)]
        .into_iter()
        .chain(project)
    {
        let problems = config
            .problems
            .iter()
            .filter(|problem| problem.file == file);
        let mut failures = problems.map(|problem| {
            (
                Level::Fail,
                format!("{problem}; the defaults apply in its place"),
            )
        });
        found.push(match failures.next() {
            Some(first) => first,
            None if file.exists() => (Level::Ok, format!("{} parses", file.display())),
            None => (
                Level::Info,
                format!(
                    "the defaults apply; `gate init-config` writes {}",
                    file.display()
                ),
            ),
        });
        found.extend(failures);
        found.extend(
            keys::without_effect(&file, owner)
                .iter()
                .map(|problem| (Level::Warn, problem.to_string())),
        );
    }
    found
}

/// Hooks are not cloned, so a project that has a configuration can still lack them.
fn git_hooks(repo: &Repo, config: &Config) -> (Level, String) {
    match init::missing_hooks(repo) {
        Ok(missing) if missing.is_empty() => {
            (Level::Ok, "this repository's hooks call gate".to_owned())
        }
        Ok(missing) => {
            let level = if config.project.is_some() {
                Level::Warn
            } else {
                Level::Info
            };
            (
                level,
                format!(
                    "gate is not called by {}; `gate init` installs it there",
                    missing.join(", ")
                ),
            )
        }
        Err(error) => (
            Level::Warn,
            format!("cannot tell which hooks run: {error:#}"),
        ),
    }
}

fn grants_file() -> Findings {
    let file = places::grants_file();
    let folder = writable(
        file.parent().unwrap_or(&file),
        "no grant can be made or spent",
    );
    let content = match grants::load() {
        Ok(grants) => {
            let active = grants
                .iter()
                .filter(|grant| grant.is_active(clock::now()))
                .count();
            (
                Level::Ok,
                format!(
                    "{} in {}",
                    counted(active as u64, "active grant"),
                    file.display()
                ),
            )
        }
        Err(error) => (Level::Fail, format!("{error:#}")),
    };
    [content]
        .into_iter()
        .chain(Some(folder).filter(|(level, _)| *level == Level::Fail))
        .collect()
}

/// Tries the folder, or the one that it would be made in, with a file that has no name.
fn writable(folder: &Path, otherwise: &str) -> (Level, String) {
    let nearest = folder
        .ancestors()
        .find(|folder| folder.exists())
        .unwrap_or(Path::new("."));
    match tempfile::tempfile_in(nearest) {
        Ok(_) => (Level::Ok, format!("{} can be written", folder.display())),
        Err(error) => (
            Level::Fail,
            format!(
                "{} cannot be written, so {otherwise}: {}",
                folder.display(),
                error.kind()
            ),
        ),
    }
}

fn notifications(config: &Config) -> (Level, String) {
    let is_there = |name: &str| {
        program::is_runnable(&env::expand_home(name.into())) || !program::on_path(name).is_empty()
    };
    match config.user.notify_command.first() {
        _ if config.user.notify == Some(false) => (Level::Info, "turned off".to_owned()),
        Some(name) if is_there(name) => (Level::Ok, format!("sent through `{name}`")),
        Some(name) => (
            Level::Warn,
            format!("notify_command names `{name}`, and there is no such program"),
        ),
        None if desktop::has_desktop() => match desktop::try_out() {
            Ok(()) => (Level::Ok, "the desktop took a test notification".to_owned()),
            Err(error) => (
                Level::Warn,
                format!("the desktop did not take a test notification: {error:#}"),
            ),
        },
        None => (
            Level::Info,
            "there is no desktop to show them on; notify_command can send them elsewhere"
                .to_owned(),
        ),
    }
}
