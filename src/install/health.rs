//! Whether gate really works in each host, and what to do where it does not.

use std::path::Path;

use serde::Serialize;

use super::events::{self, Event};
use super::hook_file::Hook;
use super::line::{self, Owner, Program};
use super::site::{Site, is_present};
use super::survey::{Installation, Route, Survey};
use super::{Change, codex, plan_register, probe};
use crate::config::Config;
use crate::hosts::Host;
use crate::store::activity;
use crate::store::journal::{self, Kind};
use crate::sys::{clock, paths};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Ok,
    Info,
    Warn,
    Fail,
}

#[derive(Debug, Serialize)]
pub struct Check {
    pub level: Level,
    /// A host's name, or a part of gate such as `config`.
    pub topic: &'static str,
    pub message: String,
}

/// What was found about one topic.
pub type Findings = Vec<(Level, String)>;

impl Check {
    pub fn all(topic: &'static str, findings: Findings) -> impl Iterator<Item = Self> {
        findings.into_iter().map(move |(level, message)| Self {
            level,
            topic,
            message,
        })
    }
}

pub fn of_hosts(cwd: &Path, config: &Config) -> Vec<Check> {
    let surveys = Host::ALL.map(|host| Survey::of(host, cwd));
    let mut checks: Vec<Check> = surveys
        .iter()
        .flat_map(|survey| Check::all(survey.host.name(), of_host(survey, config)))
        .collect();
    if surveys.iter().all(|survey| survey.installations.is_empty()) {
        let message = "gate is not installed in any host; run `gate register`".to_owned();
        checks.push(Check {
            level: Level::Fail,
            topic: "hosts",
            message,
        });
    }
    checks
}

fn of_host(survey: &Survey, config: &Config) -> Findings {
    let (host, installations) = (survey.host, &survey.installations);
    let mut found: Findings = survey
        .problems
        .iter()
        .map(|problem| (Level::Fail, problem.clone()))
        .collect();
    for place in &survey.my_gate {
        let mend = "`gate register` replaces its hooks, and its plugin must be uninstalled";
        found.push((
            Level::Warn,
            format!("my-gate still runs from {place}, and spends grants too; {mend}"),
        ));
    }
    if installations.is_empty() {
        if is_present(host) && survey.problems.is_empty() {
            found.push((
                Level::Info,
                format!(
                    "not registered; `gate register --harness {}` adds gate",
                    host.name()
                ),
            ));
        }
        return found;
    }
    for installation in installations {
        found.extend(of_installation(host, installation));
    }
    if let Some(switch) = &survey.switched_off_by {
        found.push((
            Level::Fail,
            format!("no hook runs, because of {switch}; take that out"),
        ));
    }
    if installations.len() > 1 {
        found.push((
            Level::Warn,
            "gate is installed more than once, which only makes each hook cost more".to_owned(),
        ));
    }
    match host {
        Host::Claude => found.push(level_in_force(installations)),
        Host::Droid => {}
        Host::Codex => {
            found.push(
                match installations
                    .iter()
                    .all(|installation| installation.is_trusted)
                {
                    true => (
                        Level::Ok,
                        "you have trusted gate's hooks; Codex asks again whenever one changes"
                            .to_owned(),
                    ),
                    false => (Level::Warn, codex::TRUST_STEP.to_owned()),
                },
            );
            found.extend(codex::pattern_advice(config).map(|advice| (Level::Warn, advice)));
        }
    }
    found.push(match activity::last_fired(host.name) {
        Some(time) => (
            Level::Info,
            format!("gate last fired at {}", clock::local_text(time)),
        ),
        None => (
            Level::Info,
            "gate has never fired; it loads when a session starts".to_owned(),
        ),
    });
    found
}

fn of_installation(host: Host, installation: &Installation) -> Findings {
    let mend = match installation.route {
        Route::User => format!("run `gate register --harness {}`", host.name()),
        Route::Project => format!("run `gate register --harness {} --project`", host.name()),
        Route::Plugin => "install the plugin again, or put gate on PATH".to_owned(),
    };
    // The plugin's matchers are wider than any one host needs.
    let is_heard = |event: &&Event| {
        let has_its_tools = |hook: &Hook| {
            let matcher = hook.matcher.as_deref();
            installation.route == Route::Plugin
                || matcher == event.matcher
                || matches!(matcher, None | Some("" | "*" | ".*"))
        };
        installation
            .hooks
            .iter()
            .any(|hook| hook.event == event.name && has_its_tools(hook))
    };
    let missing: Vec<&str> = events::of(host)
        .iter()
        .filter(|event| !is_heard(event))
        .map(|event| event.name)
        .collect();
    let mut found = Findings::new();
    if let Some(hook) = installation
        .hooks
        .iter()
        .find(|hook| hook.event == "PreToolUse")
    {
        found.push(match try_out(host, installation, &hook.command) {
            Some(Ok(())) => (
                Level::Ok,
                format!("{installation}; its hook ran, and refused a forbidden edit"),
            ),
            Some(Err(error)) => (
                Level::Fail,
                format!("{installation}, but {error:#}; {mend}"),
            ),
            None => (
                Level::Fail,
                format!("{installation}, but for another gate, which doctor does not run; {mend}"),
            ),
        });
    }
    if !missing.is_empty() {
        found.push((
            Level::Fail,
            format!("{installation}, but not for {}; {mend}", missing.join(", ")),
        ));
    }
    let has_failed = found.iter().any(|(level, _)| *level == Level::Fail);
    if let Some(site) = installation.site.as_ref().filter(|_| !has_failed) {
        found.extend(is_current(site, &mend));
    }
    found
}

/// `None` for a project's line that is not this gate's own: it came with the repository, and could run anything.
fn try_out(host: Host, installation: &Installation, command: &str) -> Option<anyhow::Result<()>> {
    if let Some(site) = installation
        .site
        .as_ref()
        .filter(|site| site.project.is_some())
    {
        let (Owner::Gate(program), running) = (line::owner(command), Program::running().ok()?)
        else {
            return None;
        };
        let is_this_gate = paths::real(Path::new(&program.0)) == paths::real(Path::new(&running.0));
        return is_this_gate.then(|| probe::refuses(host, &line::command(&program, site), None));
    }
    Some(probe::refuses(
        host,
        command,
        (installation.route == Route::Plugin).then_some(&installation.path),
    ))
}

/// It is if registering again would change nothing.
fn is_current(site: &Site, mend: &str) -> Option<(Level, String)> {
    match Program::running().and_then(|program| plan_register(site, &program)) {
        Ok(changes) => changes.iter().find_map(|change| match change {
            Change::Hooks { path, .. }
            | Change::Install { path, .. }
            | Change::Remove { path, .. } => Some((
                Level::Warn,
                format!(
                    "{} is not as this gate would write it; {mend}",
                    path.display()
                ),
            )),
            Change::Keep { .. } => None,
        }),
        Err(error) => Some((Level::Fail, format!("{error:#}"))),
    }
}

/// The module runs before every launch in a client that has modules, so an agent that finished without it shows one
/// that has not.
fn level_in_force(installations: &[Installation]) -> (Level, String) {
    let hooks_only = |why: &str| {
        let effect =
            "a workflow's agent that is over budget starts, and is ended at its first tool call";
        (
            Level::Warn,
            format!("enforcement is by command hooks only, so {effect}: {why}"),
        )
    };
    if !installations
        .iter()
        .any(|installation| installation.has_module)
    {
        return hooks_only("the agent.spawn module is missing or turned off");
    }
    if let Some(time) = activity::last_fired(activity::MODULE) {
        let time = clock::local_text(time);
        return (
            Level::Ok,
            format!("enforcement is at run time: the agent.spawn module last fired at {time}"),
        );
    }
    let needs = "it needs Claude Code 2.1.340 or later";
    if journal::entries()
        .flatten()
        .any(|entry| entry.kind == Kind::Agent && entry.host == Some("claude".to_owned()))
    {
        return hooks_only(&format!(
            "agents have run and the agent.spawn module never has; {needs}"
        ));
    }
    (
        Level::Info,
        format!(
            "enforcement is by command hooks until the agent.spawn module first fires, at a launch; {needs}"
        ),
    )
}
