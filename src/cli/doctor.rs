//! `gate doctor`

use std::path::Path;

use anyhow::Result;
use serde_json::json;

use crate::checks::init;
use crate::config::{Config, Settings};
use crate::domain::exit::Exit;
use crate::domain::text::{counted, one_line};
use crate::git::Repo;
use crate::install::health::{self, Level, Report};
use crate::store::grants;
use crate::sys::{clock, desktop, env, lasting, output, paths, places, program};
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
    let mut report = Report::default();
    check_binary(report.about("gate"))?;
    health::check_hosts(&mut report, &cwd);
    check_config(report.about("config"), &config);
    if let Some(repo) = Repo::around(&cwd) {
        check_git_hooks(report.about("git"), &repo, &config);
    }
    check_grants(report.about("grants"));
    check_state(report.about("state"));
    check_notifications(report.about("notify"), &config);
    check_tint(report.about("tint"));

    let failures = report.failures();
    if args.json {
        output::json(&json!({"checks": report.checks, "failures": failures}))?;
    } else {
        for check in &report.checks {
            let message = one_line(&check.message);
            output::line(format!("{} {}: {message}", tag(check.level), check.topic));
        }
        output::line(format!("{failures} failure(s)."));
    }
    if failures > 0 {
        return Ok(Exit::Failed);
    }
    Ok(Exit::Fine)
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

/// Denials tell a person to run `gate ...`, so that must be this one.
fn check_binary(report: &mut Report) -> Result<()> {
    let running = paths::real(&env::this_program()?);
    let version = env!("CARGO_PKG_VERSION");
    report.add(Level::Info, format!("{version} at {}", running.display()));
    match program::on_path("gate").first() {
        Some(first) if paths::real(first) == running || lasting::is_npm_launcher(first) => {}
        Some(first) => {
            let message = format!("`gate` on PATH is another program, {}", first.display());
            report.add(Level::Warn, message);
        }
        None => {
            let message = "it is not on PATH, where the commands in its refusals expect it";
            report.add(Level::Warn, message);
        }
    }
    Ok(())
}

fn check_config(report: &mut Report, config: &Config) {
    check_config_file(report, config, &places::config_file(), &config.user);
    for project in config.projects() {
        check_config_file(report, config, &project.file, &project.settings);
    }
}

fn check_config_file(report: &mut Report, config: &Config, file: &Path, settings: &Settings) {
    let level = if settings.has_errors {
        Level::Fail
    } else {
        Level::Warn
    };
    let mut is_valid = true;
    for problem in &config.problems {
        if problem.file == file {
            is_valid = false;
            report.add(level, problem.to_string());
        }
    }
    let path = file.display();
    if is_valid && file.exists() {
        report.add(Level::Ok, format!("{path} parses"));
    } else if is_valid {
        let message = format!("the defaults apply; `gate init-config` writes {path}");
        report.add(Level::Info, message);
    }
}

fn check_git_hooks(report: &mut Report, repo: &Repo, config: &Config) {
    match init::missing_hooks(repo) {
        Ok(missing) if missing.is_empty() => {
            report.add(Level::Ok, "this repository's hooks call gate");
        }
        Ok(missing) => {
            // Hooks are not cloned, so a project that has a config can still lack them.
            let level = match config.project {
                Some(_) => Level::Warn,
                None => Level::Info,
            };
            let missing = missing.join(", ");
            let message = format!("gate is not called by {missing}; `gate init` installs it there");
            report.add(level, message);
        }
        Err(error) => {
            let message = format!("cannot tell which hooks run: {error:#}");
            report.add(Level::Warn, message);
        }
    }
}

fn check_grants(report: &mut Report) {
    let file = places::grants_file();
    match grants::load() {
        Ok(mut grants) => {
            grants.retain(|grant| grant.is_active(clock::now()));
            let count = counted(grants.len() as u64, "active grant");
            report.add(Level::Ok, format!("{count} in {}", file.display()));
        }
        Err(error) => report.add(Level::Fail, format!("{error:#}")),
    }
    let folder = file.parent().unwrap_or(&file);
    if let Err(error) = try_writing(folder) {
        let message = format!(
            "{} cannot be written, so no grant can be made or spent: {}",
            folder.display(),
            error.kind()
        );
        report.add(Level::Fail, message);
    }
}

fn check_state(report: &mut Report) {
    let folder = places::state_dir();
    let path = folder.display();
    match try_writing(&folder) {
        Ok(()) => report.add(Level::Ok, format!("{path} can be written")),
        Err(error) => {
            let cause = error.kind();
            let message = format!(
                "{path} cannot be written, so budgets and the journal are not kept: {cause}"
            );
            report.add(Level::Fail, message);
        }
    }
}

/// Tries the folder, or the one that it would be made in, with a file that has no name.
fn try_writing(folder: &Path) -> std::io::Result<()> {
    let nearest = folder.ancestors().find(|folder| folder.exists());
    tempfile::tempfile_in(nearest.unwrap_or(Path::new(".")))?;
    Ok(())
}

fn check_notifications(report: &mut Report, config: &Config) {
    if config.user.notify == Some(false) {
        report.add(Level::Info, "turned off");
    } else if let Some(name) = config.user.notify_command.first() {
        check_notify_command(report, name);
    } else if !desktop::has_desktop() {
        let message = "there is no desktop to show them on; notify_command can send them elsewhere";
        report.add(Level::Info, message);
    } else if let Err(error) = desktop::try_out() {
        let message = format!("the desktop did not take a test notification: {error:#}");
        report.add(Level::Warn, message);
    } else {
        report.add(Level::Ok, "the desktop took a test notification");
    }
}

fn check_notify_command(report: &mut Report, name: &str) {
    let is_path = program::is_runnable(&env::expand_home(name.into()));
    if is_path || !program::on_path(name).is_empty() {
        report.add(Level::Ok, format!("sent through `{name}`"));
    } else {
        let message = format!("notify_command names `{name}`, and there is no such program");
        report.add(Level::Warn, message);
    }
}

fn check_tint(report: &mut Report) {
    let settings = tint::Settings::read(&tint::default_file());
    for problem in tint::problems(&settings) {
        report.add(Level::Warn, problem.to_string());
    }
}
