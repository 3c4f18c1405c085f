//! `gate status`

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::config::Config;
use crate::domain::exit::Exit;
use crate::domain::grant::Grant;
use crate::domain::text::{counted, one_line};
use crate::domain::time::Time;
use crate::git::Repo;
use crate::hosts::Host;
use crate::hosts::caller;
use crate::install::Survey;
use crate::loops;
use crate::rules::budget::Cap;
use crate::store::activity;
use crate::store::grants;
use crate::store::session::Session;
use crate::sys::{clock, env, output, places};

/// Show where gate is installed, the limits in force here, the active grants and the loop
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gate status\n  gate status --line")]
pub struct Args {
    /// Print one line for a status bar. It takes the session from the JSON that Claude Code sends to one
    #[arg(long, conflicts_with = "json")]
    line: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<Exit> {
    if args.line {
        let asker = Asker::from_stdin().unwrap_or_default();
        let cwd = asker.cwd.map_or_else(env::cwd, Ok)?;
        output::line(one_line(
            &Status::at(&cwd).line(asker.session_id.or_else(caller::session).as_deref()),
        ));
    } else if args.json {
        output::json(&Status::at(&env::cwd()?).json())?;
    } else {
        lines(&env::cwd()?).into_iter().for_each(output::line);
    }
    Ok(Exit::Fine)
}

/// The report as plain text, for the terminal and for `/gate:status`.
pub(super) fn lines(cwd: &Path) -> Vec<String> {
    Status::at(cwd)
        .rows()
        .into_iter()
        .map(|(label, text)| format!("{label:8}{}", one_line(&text)))
        .collect()
}

struct Status {
    hosts: [Survey; 3],
    config: Config,
    /// The active ones.
    grants: Result<Vec<Grant>>,
    repo: Option<Repo>,
}

impl Status {
    fn at(cwd: &Path) -> Self {
        let active = |all: Vec<Grant>| {
            all.into_iter()
                .filter(|grant| grant.is_active(clock::now()))
                .collect()
        };
        let hosts = Host::ALL.map(|host| Survey::of(host, cwd));
        Self {
            hosts,
            config: Config::load(cwd),
            grants: grants::load().map(active),
            repo: Repo::around(cwd),
        }
    }

    /// The open loop, or else the last one.
    fn any_loop(&self) -> Option<String> {
        loops::summary(self.repo.as_ref()?)
    }

    fn has_open_loop(&self) -> bool {
        let live = self
            .repo
            .as_ref()
            .and_then(|repo| loops::store::live(repo).ok()?);
        live.is_some_and(|state| state.is_open())
    }

    fn rows(&self) -> Vec<(&'static str, String)> {
        let mut rows = vec![("gate", env!("CARGO_PKG_VERSION").to_owned())];
        rows.extend(
            self.hosts
                .iter()
                .map(|survey| (survey.host.name(), describe(survey))),
        );

        let user = places::config_file();
        rows.push((
            "config",
            format!(
                "{}{}",
                user.display(),
                if user.exists() { "" } else { " (absent)" }
            ),
        ));
        rows.extend(
            self.config
                .project
                .iter()
                .map(|project| ("", project.file.display().to_string())),
        );
        rows.extend(
            self.config
                .problems
                .iter()
                .map(|problem| ("", format!("set aside: {problem}"))),
        );
        let settings = self.settings();
        let shown = |values: &Value, keys: &[&str]| {
            keys.iter()
                .map(|key| format!("{key} = {}", values[key]))
                .collect::<Vec<_>>()
                .join(", ")
        };
        rows.push((
            "models",
            shown(
                &settings,
                &[
                    "superheavy_pattern",
                    "light_pattern",
                    "on_heavy",
                    "downgrade_to",
                ],
            ),
        ));
        rows.push(("allow", settings["allow"].to_string()));
        rows.push((
            "budget",
            shown(
                &settings["budget"],
                &[
                    "window",
                    "heavy_agents",
                    "agents",
                    "workflow_agents",
                    "depth",
                    "tokens",
                ],
            ),
        ));
        rows.push((
            "notify",
            shown(&settings, &["notify", "notify_command", "throttle_seconds"]),
        ));

        match &self.grants {
            Ok(grants) if grants.is_empty() => rows.push(("grants", "none".to_owned())),
            Ok(grants) => rows.extend(grants.iter().map(|grant| {
                let (uses, end) = (
                    counted(grant.remaining as u64, "use"),
                    Time::from_seconds(grant.expires_at),
                );
                (
                    "grant",
                    format!("{}: {uses} until {}", grant.pattern, clock::local_text(end)),
                )
            })),
            Err(error) => rows.push(("grants", format!("{error:#}"))),
        }
        rows.extend(self.any_loop().map(|summary| ("loop", summary)));
        rows
    }

    /// The values in force, under their keys in the configuration.
    fn settings(&self) -> Value {
        let (policy, user) = (self.config.launch_policy(), &self.config.user);
        json!({
            "superheavy_pattern": policy.heavy.iter().map(|pattern| pattern.as_str()).collect::<Vec<_>>().join("|"),
            "light_pattern": policy.light, "on_heavy": policy.on_heavy, "downgrade_to": policy.downgrade_to,
            "allow": policy.allow, "budget": policy.budget, "notify": user.notify != Some(false),
            "notify_command": user.notify_command, "throttle_seconds": self.config.throttle().as_secs(),
        })
    }

    fn json(&self) -> Value {
        let host = |survey: &Survey| {
            json!({
                "host": survey.host, "on": survey.is_on(), "installations": survey.installations,
                "switched_off_by": survey.switched_off_by, "problems": survey.problems,
                "last_fired": activity::last_fired(survey.host.name),
            })
        };
        let grant = |grant: &Grant| json!({"id": grant.id, "pattern": grant.pattern, "remaining": grant.remaining, "expires_at": grant.expires_at});
        let files = [
            Some(places::config_file()),
            self.config
                .project
                .as_ref()
                .map(|project| project.file.clone()),
        ];
        let [user, project] = files.map(|file| file.map(|file| file.display().to_string()));
        let problems = self.config.problems.iter().map(ToString::to_string);
        let damage = self.grants.as_ref().err().map(|error| format!("{error:#}"));
        json!({
            "version": env!("CARGO_PKG_VERSION"),
            "hosts": self.hosts.iter().map(host).collect::<Vec<_>>(),
            "config_file": user,
            "project_config_file": project,
            "settings": self.settings(),
            "grants": self.grants.iter().flatten().map(grant).collect::<Vec<_>>(),
            "loop": self.any_loop(),
            "problems": problems.chain(damage).collect::<Vec<_>>(),
        })
    }

    /// Such as `gate on · agents 3/50 · heavy 1/4 · 1 grant`. What is at zero is left out.
    fn line(&self, session: Option<&str>) -> String {
        let mut parts = vec![
            if self.hosts.iter().any(Survey::is_on) {
                "gate on"
            } else {
                "gate off"
            }
            .to_owned(),
        ];
        let (budget, ledger) = (
            self.config.budget(),
            session
                .map(|id| Session::new(id).ledger())
                .unwrap_or_default(),
        );
        let recent = ledger.within(budget.window.0, clock::now());
        let spent = [
            ("agents", recent.clone().count() as u64, budget.agents),
            (
                "heavy",
                recent.filter(|launch| launch.inherits_heavy).count() as u64,
                budget.heavy_agents,
            ),
            ("tokens", ledger.tokens, budget.tokens),
        ];
        parts.extend(spent.into_iter().filter(|(_, used, _)| *used > 0).map(
            |(name, used, cap)| match cap {
                Cap::AtMost(most) => format!("{name} {used}/{most}"),
                Cap::Unlimited => format!("{name} {used}"),
            },
        ));
        let granted = self.grants.as_ref().map_or(0, Vec::len) as u64;
        parts.extend((granted > 0).then(|| counted(granted, "grant")));
        parts.extend(
            (!self.config.problems.is_empty() || self.grants.is_err())
                .then(|| "run gate doctor".to_owned()),
        );
        parts.extend(
            self.has_open_loop()
                .then(|| self.any_loop())
                .flatten()
                .map(|summary| format!("loop {summary}")),
        );
        parts.join(" · ")
    }
}

fn describe(survey: &Survey) -> String {
    let mut parts: Vec<String> = survey
        .installations
        .iter()
        .map(ToString::to_string)
        .collect();
    parts.extend(survey.problems.iter().cloned());
    if parts.is_empty() {
        return "not installed".to_owned();
    }
    parts.extend(
        survey
            .switched_off_by
            .iter()
            .map(|switch| format!("turned off by {switch}")),
    );
    let fired = activity::last_fired(survey.host.name);
    parts.push(fired.map_or_else(
        || "never fired".to_owned(),
        |time| format!("last fired {}", clock::local_text(time)),
    ));
    parts.join("; ")
}

/// The session whose status bar is being drawn.
#[derive(Default, Deserialize)]
struct Asker {
    session_id: Option<String>,
    cwd: Option<PathBuf>,
}

impl Asker {
    /// Another kind of bar may leave standard input open and send nothing, so this does not wait for long.
    fn from_stdin() -> Option<Self> {
        if std::io::stdin().is_terminal() {
            return None;
        }
        let (sender, asker) = mpsc::channel();
        let read = || {
            Self::deserialize(&mut serde_json::Deserializer::from_reader(
                std::io::stdin().lock(),
            ))
            .ok()
        };
        std::thread::spawn(move || sender.send(read()));
        asker.recv_timeout(Duration::from_secs(2)).ok()?
    }
}
