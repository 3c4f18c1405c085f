//! `gate status`, and plain `gate`

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use super::status_line;
use crate::config::Config;
use crate::domain::exit::Exit;
use crate::domain::grant::{Grant, NEVER};
use crate::domain::text::one_line;
use crate::domain::time::Time;
use crate::git::Repo;
use crate::install::{self, Survey};
use crate::loops;
use crate::store::{activity, grants};
use crate::sys::{clock, env, output, places};

const VERSION: &str = env!("CARGO_PKG_VERSION");

const DETAIL_ROWS: &[&str] = &["models", "allow", "budget", "notify"];

const MODEL_KEYS: &[&str] = &[
    "superheavy_pattern",
    "light_pattern",
    "on_heavy",
    "downgrade_to",
];
const NOTIFY_KEYS: &[&str] = &["notify", "notify_command", "throttle_seconds"];
const BUDGET_KEYS: &[&str] = &[
    "window",
    "heavy_agents",
    "agents",
    "workflow_agents",
    "depth",
    "tokens",
];

/// Show where gate is installed, the limits in force here, the active grants and the loop
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gate status\n  gate status --line")]
pub struct Args {
    /// Print one line for a status bar. It takes the session from the JSON that a host sends to one
    #[arg(long, conflicts_with = "json")]
    line: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<Exit> {
    if args.line {
        output::line(one_line(&status_line::text()?));
    } else if args.json {
        output::json(&Status::at(&env::cwd()?).json())?;
    } else {
        for line in lines(&env::cwd()?) {
            output::line(line);
        }
    }
    Ok(Exit::Fine)
}

/// Plain `gate`: the status without the model and notification settings, and what to do next.
pub fn overview() -> Result<Exit> {
    let cwd = env::cwd()?;
    let status = Status::at(&cwd);
    for row in status.rows() {
        if !DETAIL_ROWS.contains(&row.0) {
            output::line(render(&row));
        }
    }
    output::line(format!("\nNext: {}", status.next_step(&cwd)));
    output::line("`gate --help` lists the commands.");
    Ok(Exit::Fine)
}

/// The report as plain text, for the terminal and for `/gate:status`.
pub(super) fn lines(cwd: &Path) -> Vec<String> {
    Status::at(cwd).rows().iter().map(render).collect()
}

fn render((label, text): &Row) -> String {
    format!("{label:7} {}", one_line(text))
}

/// A label, and the text beside it.
type Row = (&'static str, String);

struct Status {
    hosts: Vec<Survey>,
    config: Config,
    active_grants: Result<Vec<Grant>>,
    /// The open loop, or else the last one.
    loop_summary: Option<String>,
}

impl Status {
    fn at(cwd: &Path) -> Self {
        let mut active_grants = grants::load();
        if let Ok(grants) = &mut active_grants {
            grants.retain(|grant| grant.is_active(clock::now()));
        }
        Self {
            hosts: Survey::of_every_host(cwd),
            config: Config::load(cwd),
            active_grants,
            loop_summary: Repo::around(cwd).and_then(|repo| loops::summary(&repo)),
        }
    }

    fn rows(&self) -> Vec<Row> {
        let mut rows = vec![("gate", VERSION.to_owned())];
        for survey in &self.hosts {
            let is_unused = survey.installations.is_empty() && survey.problems.is_empty();
            if !is_unused || survey.host.install.always_in_all || install::is_present(survey.host) {
                rows.push((survey.host.name, describe_host(survey)));
            }
        }
        rows.extend(self.config_rows());
        let settings = self.settings();
        rows.push(("models", assignments(&settings, MODEL_KEYS)));
        rows.push(("allow", settings["allow"].to_string()));
        rows.push(("budget", assignments(&settings["budget"], BUDGET_KEYS)));
        rows.push(("spend", self.describe_caps()));
        rows.push(("notify", assignments(&settings, NOTIFY_KEYS)));
        match &self.active_grants {
            Ok(grants) if grants.is_empty() => rows.push(("grants", "none".to_owned())),
            Ok(grants) => {
                for grant in grants {
                    rows.push(("grant", describe_grant(grant)));
                }
            }
            Err(error) => rows.push(("grants", format!("{error:#}"))),
        }
        if let Some(summary) = &self.loop_summary {
            rows.push(("loop", summary.clone()));
        }
        rows
    }

    /// The first thing that is broken or not yet set up.
    fn next_step(&self, cwd: &Path) -> &'static str {
        let mut is_installed = false;
        let mut has_fired = false;
        for survey in &self.hosts {
            if survey.installations.is_empty() {
                continue;
            }
            if !is_working(survey) {
                return "run `gate doctor`, which says what is wrong with gate's hooks.";
            }
            is_installed = true;
            has_fired |= activity::last_fired(survey.host.name).is_some();
        }
        if !is_installed {
            return "run `gate register` to turn gate on in Claude Code. \
                    Add `--harness all` for your other agents.";
        }
        if !self.config.problems.is_empty() {
            return "fix the mistake in the config that is named above.";
        }
        if !has_fired {
            return "start a new session in your agent, so that it loads gate's hooks.";
        }
        if self.config.project.is_none() && Repo::around(cwd).is_some() {
            return "run `gate init` to have this repository's checks run before each commit.";
        }
        "nothing is left to set up. `gate report` shows what your agents cost, \
         and `gate undo` reverses their last change."
    }

    fn describe_caps(&self) -> String {
        let caps = self.config.spending_caps();
        let mut parts = Vec::new();
        for (key, cap) in [
            ("cost", caps.cost),
            ("daily_cost", caps.daily_cost),
            ("plan_percent", caps.plan_percent),
        ] {
            match cap {
                Some(cap) => parts.push(format!("{key} = {cap}")),
                None => parts.push(format!("{key} = \"unlimited\"")),
            }
        }
        parts.join(", ")
    }

    fn config_rows(&self) -> Vec<Row> {
        let user_file = places::config_file();
        let note = if user_file.exists() { "" } else { " (absent)" };
        let mut rows = vec![("config", format!("{}{note}", user_file.display()))];
        if let Some(project) = &self.config.project {
            rows.push(("", project.file.display().to_string()));
        }
        for problem in &self.config.problems {
            rows.push(("", format!("mistake: {problem}")));
        }
        rows
    }

    /// The values in force, under their keys in the config.
    fn settings(&self) -> Value {
        let policy = crate::policy::launches(&self.config, crate::hosts::Host::DEFAULT);
        let user = &self.config.user;
        let heavy: Vec<&str> = policy.heavy.iter().map(|it| it.as_str()).collect();
        json!({
            "superheavy_pattern": heavy.join("|"),
            "light_pattern": policy.light,
            "on_heavy": policy.on_heavy,
            "downgrade_to": policy.downgrade_to,
            "allow": policy.allow,
            "budget": policy.budget,
            "spending_caps": self.config.spending_caps(),
            "notify": user.notify != Some(false),
            "notify_command": user.notify_command,
            "throttle_seconds": self.config.throttle().as_secs(),
        })
    }

    fn json(&self) -> Value {
        let mut problems = Vec::new();
        for problem in &self.config.problems {
            problems.push(problem.to_string());
        }
        let mut grants = Vec::new();
        match &self.active_grants {
            Ok(active) => grants.extend(active.iter().map(grant_json)),
            Err(error) => problems.push(format!("{error:#}")),
        }
        let hosts: Vec<Value> = self.hosts.iter().map(host_json).collect();
        let project = self.config.project.as_ref();
        json!({
            "version": VERSION,
            "hosts": hosts,
            "config_file": places::config_file().to_string_lossy(),
            "project_config_file": project.map(|project| project.file.to_string_lossy()),
            "settings": self.settings(),
            "grants": grants,
            "loop": self.loop_summary,
            "problems": problems,
        })
    }
}

/// Such as `agents = 50, depth = 2`.
fn assignments(values: &Value, keys: &[&str]) -> String {
    let mut parts = Vec::new();
    for key in keys {
        parts.push(format!("{key} = {}", values[key]));
    }
    parts.join(", ")
}

fn is_working(survey: &Survey) -> bool {
    survey.is_on()
        && survey.is_trusted()
        && survey.problems.is_empty()
        && survey.outdated().is_none()
        && survey.installations.iter().all(|it| it.has_program)
}

fn describe_host(survey: &Survey) -> String {
    let mut parts = Vec::new();
    for installation in &survey.installations {
        parts.push(installation.to_string());
        if !installation.has_program {
            parts.push("the program that it names is missing".to_owned());
        }
    }
    parts.extend_from_slice(&survey.problems);
    if parts.is_empty() {
        return "not installed".to_owned();
    }
    if let Some(switch) = &survey.switched_off_by {
        parts.push(format!("turned off by {switch}"));
    }
    if survey.is_on() && !survey.is_trusted() {
        parts.push("skipped until you trust its hooks".to_owned());
    }
    if survey.outdated().is_some() {
        parts.push("its hook lines are out of date, see `gate doctor`".to_owned());
    }
    match activity::last_fired(survey.host.name) {
        Some(time) => parts.push(format!("last fired {}", clock::local_text(time))),
        None => parts.push("never fired".to_owned()),
    }
    parts.join("; ")
}

fn describe_grant(grant: &Grant) -> String {
    let uses = super::grant::allowance(grant);
    if grant.expires_at >= NEVER {
        return format!("{}: {uses} until it is revoked", grant.pattern);
    }
    let end = clock::local_text(Time::from_seconds(grant.expires_at));
    format!("{}: {uses} until {end}", grant.pattern)
}

fn host_json(survey: &Survey) -> Value {
    json!({
        "host": survey.host.name,
        "on": survey.is_on(),
        "installations": survey.installations,
        "switched_off_by": survey.switched_off_by,
        "problems": survey.problems,
        "last_fired": activity::last_fired(survey.host.name),
    })
}

fn grant_json(grant: &Grant) -> Value {
    json!({
        "id": grant.id,
        "pattern": grant.pattern,
        "remaining": grant.remaining,
        "cost": grant.cost,
        "expires_at": grant.expires_at,
    })
}
